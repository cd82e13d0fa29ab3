import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest

FAILING = """
resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  for_each = toset([terraform_data.a.id])
}
"""


@pytest.mark.parametrize("folder", ["c#", "a%20b", "100%", "a b?", "é;x"])
async def test_a_folder_may_have_any_name(editor, folder):
    await editor.start(f"-- {folder}/main.tf --{FAILING}", folders=[folder])
    await editor.shows(f"{folder}/main.tf", (4, "unknown-for-each"))


async def test_a_request_before_initialize_is_refused(editor):
    editor.client.capabilities = editor.capabilities
    with pytest.raises(JsonRpcException) as refusal:
        await editor.client.text_document_hover_async(types.HoverParams(editor.document("a.tf"), types.Position(0, 0)))
    assert refusal.value.code == types.ErrorCodes.ServerNotInitialized
    await editor.start(FAILING)


async def test_an_edit_to_a_file_that_is_not_utf_8_is_still_unicode(editor):
    (editor.folder / "old.tf").write_bytes(FAILING.lstrip().replace("])", "]) # café").encode("cp1252"))
    await editor.start()
    site = types.Range(types.Position(3, 0), types.Position(3, 0))
    asked = types.CodeActionParams(editor.document("old.tf"), site, types.CodeActionContext([]))
    fix = (await editor.client.text_document_code_action_async(asked))[0]
    assert fix.edit.document_changes[0].edits[0].new_text.endswith(" # café\n")


async def test_a_request_after_shutdown_is_refused(editor):
    await editor.start(FAILING)
    editor.open("main.tf")
    await editor.shut_down()
    with pytest.raises(JsonRpcInvalidRequest):
        await editor.hover("main.tf", "toset")


async def test_an_editor_without_code_action_literals_gets_commands_that_make_the_edit(editor):
    editor.capabilities.text_document.code_action = None
    await editor.start(FAILING)
    editor.open("main.tf")
    offered = await editor.actions("main.tf", "toset")
    assert {type(it) for it in offered} == {types.Command}
    await editor.execute(offered[0])
    await editor.shows("main.tf")
    assert "{ a = terraform_data.a.id }" in editor.texts["main.tf"]


async def test_ignoring_selects_the_reason_in_an_editor_that_has_snippets(editor):
    editor.capabilities.workspace.workspace_edit.snippet_edit_support = True
    await editor.start(FAILING)
    editor.open("main.tf")
    (edit,) = (await editor.actions("main.tf", "toset"))[-1].edit.document_changes[0].edits
    assert edit.snippet.value == "  # tfkeys-ignore: unknown-for-each ${1:reason}\n"


async def test_an_editor_without_markdown_gets_plain_text(editor):
    editor.capabilities.text_document.hover.content_format = [types.MarkupKind.PlainText]
    await editor.start(FAILING)
    editor.open("main.tf")
    text = await editor.hover("main.tf", "toset")
    assert "1. terraform_data.a.id is known only after apply · main.tf:1" in text
    assert [mark for mark in ("**", "`", "\\", "](") if mark in text] == []
