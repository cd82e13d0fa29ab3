"""After any action and one save, the disk is consistent, or the user is looking at what is unsaved."""

from history import commit

RENAMED = 'resource "terraform_data" "old" {}\n-- moved.tf --\n# Moves.\n'


async def add_moved_blocks(editor):
    commit(editor.folder, RENAMED)
    await editor.start()
    editor.open("main.tf")
    editor.replace("main.tf", "old", "new")
    await editor.shows("main.tf", (1, "recreated-instance"))
    (action,) = await editor.actions("main.tf", "new")
    editor.apply(action)
    assert "terraform_data.new" in editor.texts["moved.tf"]
    await editor.execute(action.command)


async def test_an_editor_that_can_save_is_asked_to(editor):
    saved = []
    editor.capabilities.experimental = {"tfkeysSaveFiles": True}
    editor.client.feature("tfkeys/saveFiles")(lambda files: saved.extend(files.uris))
    await add_moved_blocks(editor)
    await editor.until(lambda: saved == [editor.uri("moved.tf"), editor.uri("main.tf")])


async def test_any_other_editor_shows_the_unsaved_file(editor):
    await add_moved_blocks(editor)
    assert [shown.uri for shown in editor.client.shown_documents] == [editor.uri("moved.tf")]
    assert "also changed moved.tf" in editor.client.messages[-1].message


ACROSS = """
resource "terraform_data" "a" {}
module "m" {
  source = "./m"
  id     = terraform_data.a.id
}
-- m/main.tf --
variable "id" {}
resource "terraform_data" "b" {
  for_each = { for pair in tolist(toset([["a", var.id], ["b", var.id]])) : pair[0] => pair }
}
"""


async def test_fixing_on_save_leaves_other_files_alone(editor):
    await editor.start(ACROSS)
    editor.open("main.tf")
    editor.open("m/main.tf")
    await editor.shows("main.tf", (4, "unknown-for-each"))
    assert not await editor.actions("main.tf", "module", only=["source.fixAll"])
    assert await editor.actions("m/main.tf", "variable", only=["source.fixAll"])
