"""What release f58d90b offers an editor: capabilities, settings, actions and the status notification."""

import json
import re
from pathlib import Path

import pytest
from lsprotocol import types

from release.samples import FLAGGED, KEYED_BY_ID, OWN_PROVIDER, state_of

TOP = Path(__file__).parents[2]
SETTINGS = "engine varFiles variables stateFile providerSchemas environments rules inlayHints server.path"
SIDE_FILES = """
-- envs/off.tfvars --
by_id = false
-- .tfkeys.toml --
[environments.dev]
variables = { by_id = false }
[environments.prod]
"""
# A finding that no setting below removes, so that there is always something to wait for.
ALWAYS = 'resource "terraform_data" "always" {\n  count = length(timestamp())\n}\n'


def configure(editor, settings):
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"tfkeys": settings}))


async def test_capabilities_diagnostics_and_status(editor):
    await editor.start(KEYED_BY_ID, settings={"engine": "tofu-1.9"})
    offered = editor.result.capabilities
    assert editor.result.server_info.name == "tfkeys"
    assert offered.hover_provider and offered.inlay_hint_provider is not None
    assert {"quickfix", "source.fixAll.tfkeys"} <= set(offered.code_action_provider.code_action_kinds)
    assert offered.text_document_sync.open_close and offered.text_document_sync.save
    assert offered.workspace.workspace_folders.supported

    (shown,) = await editor.shows("main.tf", (3, "unknown-for-each"))
    assert (shown.source, shown.severity) == ("tfkeys", types.DiagnosticSeverity.Error)
    assert shown.code_description.href.endswith("unknown-for-each.md")
    assert shown.related_information[0].location.range.start.line == 0

    await editor.until(lambda: editor.statuses and not editor.statuses[-1].busy)
    status = editor.statuses[-1]
    assert (status.engines, status.roots, status.sites) == (["tofu-1.9.0"], 1, 1)
    assert (status.undecided, status.modulesNotAnalysed) == (0, 0)


async def test_each_setting_that_decides_a_finding(editor):
    await editor.start(FLAGGED + ALWAYS + SIDE_FILES)
    for settings in (
        {"varFiles": ["envs/off.tfvars"], "environments": ["prod"]},
        {"variables": {"by_id": False}},
        {"environments": ["dev"]},
        {"rules": {"unknown-for-each": "off"}},
    ):
        await editor.shows("main.tf", (6, "unknown-for-each"), (9, "unknown-count"))
        configure(editor, settings)
        await editor.shows("main.tf", (9, "unknown-count"))
        configure(editor, {})


async def test_provider_schemas_and_inlay_hints(editor):
    fixture = 'resource "terraform_data" "pair" {\n  count = 2\n}\n' + OWN_PROVIDER
    await editor.start(fixture, settings={"providerSchemas": ["schema.json"], "inlayHints": True})
    editor.open("main.tf")
    await editor.shows("main.tf", (6, "unknown-for-each"))
    top = types.Range(types.Position(0, 0), types.Position(2, 0))
    hints = await editor.client.text_document_inlay_hint_async(types.InlayHintParams(editor.document("main.tf"), top))
    assert "2" in hints[0].label


@pytest.mark.parametrize("absolute", [False, True])
async def test_the_state_file_softens_the_finding_and_gives_the_moved_block(editor, absolute):
    name = str(editor.folder / "prod.json") if absolute else "prod.json"
    await editor.start(f"{KEYED_BY_ID}-- prod.json --\n{state_of('id-1')}", settings={"stateFile": name})
    editor.open("main.tf")
    (shown,) = await editor.shows("main.tf", (3, "unknown-for-each"))
    assert shown.severity == types.DiagnosticSeverity.Warning
    actions = await editor.actions("main.tf", "toset")
    assert "Ignore this unknown-for-each" in [action.title for action in actions]
    editor.apply(actions[0])
    assert 'from = terraform_data.copy["id-1"]' in editor.texts["main.tf"]


def test_the_extension_keeps_its_settings_and_commands():
    offered = json.loads((TOP / "vscode-client/package.json").read_text())["contributes"]
    assert {f"tfkeys.{name}" for name in SETTINGS.split()} <= offered["configuration"]["properties"].keys()
    assert {"tfkeys.restart", "tfkeys.showLog"} <= {it["command"] for it in offered["commands"]}


def test_the_action_and_the_hook_keep_their_names():
    inputs = re.findall(r"^  ([a-z-]+):$", (TOP / "action.yml").read_text(), re.MULTILINE)
    assert {"paths", "engine", "environment", "baseline", "fail-on", "sarif-file"} <= set(inputs)
    assert "- id: tfkeys\n" in (TOP / ".pre-commit-hooks.yaml").read_text()
