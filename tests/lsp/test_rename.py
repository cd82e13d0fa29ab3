import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

STACK = """
variable "size" {}
resource "terraform_data" "old" {
  input = "🙂 ${var.size}"
}
-- outputs.tf --
output "id" {
  value = terraform_data.old.id
}
"""


async def started(editor):
    await editor.start(STACK)
    editor.open("main.tf")


async def rename(editor, needle, name):
    asked = types.RenameParams(editor.document("main.tf"), editor.position("main.tf", needle), name)
    return await editor.client.text_document_rename_async(asked)


async def test_a_rename_uses_unsaved_text_and_the_disks_latest_text_of_a_closed_file(editor):
    await started(editor)
    editor.replace("main.tf", "variable", "# Unsaved.\nvariable")
    asked = types.PrepareRenameParams(editor.document("main.tf"), editor.position("main.tf", "old", 1))
    assert (await editor.client.text_document_prepare_rename_async(asked)).start == editor.position("main.tf", "old")
    (editor.folder / "outputs.tf").write_text('# Pulled.\noutput "id" {\n  value = [terraform_data.old.id]\n}\n')

    editor.apply(types.ApplyWorkspaceEditParams(await rename(editor, "old", "new")))
    assert editor.texts["outputs.tf"] == '# Pulled.\noutput "id" {\n  value = [terraform_data.new.id]\n}\n'
    assert "# Unsaved." in editor.texts["main.tf"] and "from = terraform_data.old" in editor.texts["main.tf"]
    assert "outputs.tf" in editor.client.messages[-1].message


async def test_a_refusal_is_an_error_with_the_reason(editor):
    await started(editor)
    with pytest.raises(JsonRpcException, match="not a valid name"):
        await rename(editor, "old", "a b")


async def test_an_editor_that_has_annotations_asks_for_confirmation_itself(editor):
    editor.capabilities.workspace.workspace_edit.change_annotation_support = types.ChangeAnnotationsSupportOptions()
    await started(editor)
    ((key, annotation),) = (edit := await rename(editor, "size}", "n")).change_annotations.items()
    assert annotation.needs_confirmation and "TF_VAR_size" in annotation.description
    assert {part.annotation_id for change in edit.document_changes for part in change.edits} == {key}


@pytest.mark.parametrize("answer", ["Rename", "Cancel"])
async def test_any_other_editor_is_sent_a_question(editor, answer):
    editor.capabilities.workspace.workspace_edit.change_annotation_support = None
    editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda _: types.MessageActionItem(answer))
    await started(editor)
    assert bool(await rename(editor, "size}", "n")) == (answer == "Rename")
