import os
import sys

import pytest

from deployments.deployed import BACKEND, ENVIRONMENTS, ZONED, zoned_state

REMOTE = ZONED + BACKEND
MOVED = 'from = terraform_data.route["id-a"]'


@pytest.fixture
def terraform(tmp_path_factory, monkeypatch):
    """Must come before `editor`, whose server inherits PATH."""
    program = tmp_path_factory.mktemp("bin") / "terraform"
    program.write_text(
        f"#!{sys.executable}\nimport sys\nprint('* default' if 'list' in sys.argv else {zoned_state('a')!r})\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")


async def menu(editor):
    """The actions that rewrite the site, and the others by their first word."""
    actions = await editor.actions("main.tf", "toset([for")
    rewrites = [it for it in actions if it.edit and not it.title.startswith("Ignore")]
    return rewrites, {it.title.split()[0]: it for it in actions}


async def test_the_first_rewrite_of_a_stack_that_is_not_deployed_takes_one_step(editor):
    await editor.start(ZONED)
    editor.open("main.tf")
    (rewrite,), others = await menu(editor)
    assert (rewrite.title, rewrite.is_preferred) == ("Use static keys (only if nothing is deployed yet)", False)
    assert "Pull" not in others
    editor.apply(rewrite)
    await editor.shows("main.tf")


async def test_a_pulled_state_serves_the_one_action_that_asked_for_it(terraform, editor):
    await editor.start(REMOTE, settings={"trusted": True})
    editor.open("main.tf")
    _, others = await menu(editor)
    await editor.execute(others["Pull"].command)
    assert MOVED in editor.texts["main.tf"]

    editor.type("main.tf", REMOTE)
    rewrites, others = await menu(editor)
    assert [it.title for it in rewrites] == ["Use static keys (only if nothing is deployed yet)"]
    assert "cannot see the state of the root module" in others["Withheld"].disabled.reason


async def test_the_editor_names_its_own_ways_on_and_lists_advice_after_them(editor):
    await editor.start(REMOTE, settings={"trusted": True})
    editor.open("main.tf")
    _, others = await menu(editor)
    assert list(others) == ["Pull", "Use", "Withheld", "Advice:", "Ignore"]
    hover = await editor.hover("main.tf", "toset([for")
    assert "Possible fix:" in hover
    assert "--pull-state" not in hover + others["Withheld"].title


async def test_an_untrusted_workspace_cannot_pull(editor):
    await editor.start(REMOTE, settings={"trusted": False})
    editor.open("main.tf")
    _, others = await menu(editor)
    assert "trusted" in others["Pull"].disabled.reason
    assert others["Use"].edit


async def test_the_settings_name_each_deployments_state(editor):
    settings = {"states": {"prod": "prod.json"}, "notDeployed": ["staging"]}
    await editor.start(f"{REMOTE}{ENVIRONMENTS}-- prod.json --\n{zoned_state('abc')}", settings=settings)
    editor.open("main.tf")
    rewrites, _ = await menu(editor)
    editor.apply(rewrites[0])
    assert MOVED in editor.texts["main.tf"]
