import os
import sys

import pytest

from workspace.deployed import BACKEND, ENVIRONMENTS, ZONED, zoned_state

REMOTE = ZONED + BACKEND
MOVED = 'from = terraform_data.route["id-a"]'


@pytest.fixture
def terraform(tmp_path_factory, monkeypatch):
    """Must come before `editor`, whose server inherits PATH."""
    program = tmp_path_factory.mktemp("bin") / "terraform"
    program.write_text(f"#!{sys.executable}\nprint({zoned_state('a')!r})\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")


async def menu(editor):
    """The actions that rewrite the site, and the others by their first word."""
    actions = await editor.actions("main.tf", "toset([for")
    rewrites = [it for it in actions if it.edit and not it.title.startswith("Ignore")]
    return rewrites, {it.title.split()[0]: it for it in actions}


@pytest.mark.parametrize(("choice", "moves"), [("Pull", True), ("Not", False)])
async def test_each_way_on_is_one_quick_fix_away(terraform, editor, choice, moves):
    await editor.start(REMOTE, settings={"trusted": True})
    editor.open("main.tf")
    rewrites, others = await menu(editor)
    assert rewrites == []
    assert any(it.disabled and "may be deployed" in it.disabled.reason for it in others.values())
    await editor.execute(others[choice].command)
    rewrites, others = await menu(editor)
    assert not {"Pull", "Not"} & others.keys()
    editor.apply(rewrites[0])
    assert (MOVED in editor.texts["main.tf"]) == moves


async def test_the_editor_names_its_own_ways_on_and_lists_advice_after_them(editor):
    await editor.start(REMOTE, settings={"trusted": True})
    editor.open("main.tf")
    _, others = await menu(editor)
    assert list(others) == ["Withheld", "Pull", "Not", "Advice:", "Ignore"]
    hover = await editor.hover("main.tf", "toset([for")
    assert "once the state is known" in hover
    assert "--pull-state" not in hover + others["Withheld"].title


async def test_an_untrusted_workspace_cannot_pull(editor):
    await editor.start(REMOTE, settings={"trusted": False})
    editor.open("main.tf")
    _, others = await menu(editor)
    assert "trusted" in others["Pull"].disabled.reason
    assert others["Not"].command


async def test_the_settings_name_each_deployments_state(editor):
    settings = {"states": {"prod": "prod.json"}, "notDeployed": ["staging"]}
    await editor.start(f"{REMOTE}{ENVIRONMENTS}-- prod.json --\n{zoned_state('abc')}", settings=settings)
    editor.open("main.tf")
    rewrites, _ = await menu(editor)
    editor.apply(rewrites[0])
    assert MOVED in editor.texts["main.tf"]
