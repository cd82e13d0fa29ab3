"""The editor never looks clean when nothing was checked."""

import pytest
from lsprotocol import types

SWITCHED = """
variable "by_id" {
  default = false
}

resource "terraform_data" "b" {
  count = var.by_id ? length(uuid()) : 0
}
"""


async def problems(editor, count=1):
    await editor.until(lambda: editor.statuses and len(editor.statuses[-1].problems) == count)
    return editor.statuses[-1].problems


async def test_a_mistake_in_the_settings_file_stays_marked_until_it_is_mended(editor):
    await editor.start(f"{SWITCHED}-- .tfkeys.toml --\n# Ours.\nengin = 1\n")
    (found,) = await editor.shows(".tfkeys.toml", (2, "not-analysed"))
    assert (found.severity, "did you mean 'engine'" in found.message) == (types.DiagnosticSeverity.Error, True)
    assert "did you mean 'engine'" in (await problems(editor))[0]
    (editor.folder / ".tfkeys.toml").write_text('engine = "tofu-1.9"\n')
    await editor.shows(".tfkeys.toml")
    await problems(editor, 0)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"varFiles": ["prd.tfvars"]}, "prd.tfvars"),
        ({"varFiles": ["${workspaceFolder}/prd.tfvars"]}, "prd.tfvars"),
        ({"stateFile": "gone.tfstate"}, "gone.tfstate"),
        ({"variables": {"by_di": True}}, "did you mean 'by_id'"),
        ({"environments": ["prod"]}, "prod"),
        ({"engine": "tofo"}, "tfkeys.engine"),
        ({"rules": {"unknown-cuont": "off"}}, "did you mean 'unknown-count'"),
        ({"varfiles": ["a"]}, "did you mean 'varFiles'"),
        ({"varFiles": "prod.tfvars"}, "a list of strings"),
    ],
)
async def test_a_setting_that_does_nothing_is_marked_until_it_is_mended(editor, settings, said):
    await editor.start(SWITCHED, settings=settings)
    editor.open("main.tf")
    (found,) = await editor.shows("main.tf", (1, "not-analysed"))
    assert said in found.message
    assert said in (await problems(editor))[0]
    editor.configure({})
    await editor.shows("main.tf")
    await problems(editor, 0)


async def test_the_mark_goes_on_the_setting_where_the_workspace_has_it(editor):
    written = '{\n  "editor.tabSize": 2,\n  "tfkeys.varFiles": ["prod.tfvars"]\n}\n'
    await editor.start(f"{SWITCHED}-- .vscode/settings.json --\n{written}", settings={"varFiles": ["prod.tfvars"]})
    await editor.shows(".vscode/settings.json", (3, "not-analysed"))
    (editor.folder / "prod.tfvars").write_text("by_id = true\n")
    await editor.shows(".vscode/settings.json")
    await editor.shows("main.tf", (6, "unknown-count"))


@pytest.mark.parametrize("spelling", ["${workspaceFolder}", "${workspaceFolder:shared}"])
async def test_workspace_folder_is_expanded(editor, spelling):
    fixture = f"-- live/main.tf --{SWITCHED}-- shared/prod.tfvars --\nby_id = true\n"
    await editor.start(fixture, settings={"varFiles": [f"{spelling}/prod.tfvars"]}, folders=("live", "shared"))
    await editor.shows("live/main.tf", (6, "unknown-count"))
    await problems(editor, 0)


@pytest.mark.parametrize(
    ("entry", "line", "said"),
    [
        ('var-files = ["prd.tfvars"]', 2, "environment prod applies to no root"),
        ("variables = { by_di = true }", 3, "sets by_di, which no root declares; did you mean 'by_id'"),
    ],
)
async def test_an_environment_that_does_nothing_is_marked_where_it_is_written(editor, entry, line, said):
    await editor.start(f"{SWITCHED}-- .tfkeys.toml --\n# Ours.\n[environments.prod]\n{entry}\n")
    (found,) = await editor.shows(".tfkeys.toml", (line, "not-analysed"))
    assert said in found.message
    assert said in (await problems(editor))[0]


async def test_an_environments_variable_may_be_for_one_of_its_roots(editor):
    settings = "[environments.prod]\nvariables = { by_id = true }\n"
    await editor.start(f"-- a/main.tf --\n-- b/main.tf --{SWITCHED}-- .tfkeys.toml --\n{settings}")
    await editor.shows("b/main.tf", (6, "unknown-count"))
    await editor.until(lambda: editor.statuses and not editor.statuses[-1].busy)
    assert editor.statuses[-1].problems == []


async def test_files_are_named_from_the_workspace_wherever_the_server_starts(editor):
    await editor.start(SWITCHED, settings={"providerSchemas": ["gone.json"]})
    assert await problems(editor) == ["cannot use the provider schema gone.json: there is no such file"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


async def test_a_path_may_start_at_home_and_a_blank_one_is_left_out(home, editor):
    settings = {"varFiles": ["", "~/prod.tfvars"], "providerSchemas": [""]}
    await editor.start(f"{SWITCHED}-- home/prod.tfvars --\nby_id = true\n", settings=settings)
    await editor.shows("main.tf", (6, "unknown-count"))
    assert await problems(editor, 0) == []
    assert list(editor.published) == [editor.uri("main.tf")]
