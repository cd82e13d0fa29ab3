"""What the editor shows follows the disk, with no file watcher."""

import os
import shutil

import pytest

FAILING = 'resource "terraform_data" "b" {\n  count = length(uuid())\n}\n'
FOUND = 2, "unknown-count"


async def test_closing_a_file_from_outside_the_workspace_clears_its_folder(editor):
    await editor.start(f"-- inside/main.tf --\n-- outside/a.tf --\n{FAILING}-- outside/b.tf --\n", folders=["inside"])
    editor.open("outside/a.tf")
    editor.open("outside/b.tf")
    await editor.shows("outside/a.tf", FOUND)
    editor.close("outside/a.tf")
    await editor.shows("outside/a.tf", FOUND)
    editor.close("outside/b.tf")
    await editor.shows("outside/a.tf")


async def test_an_open_file_that_is_renamed_counts_once_and_again_when_it_returns(editor):
    await editor.start(FAILING)
    editor.open("main.tf")
    await editor.shows("main.tf", FOUND)
    (editor.folder / "main.tf").rename(editor.folder / "other.tf")
    await editor.shows("other.tf", FOUND)
    await editor.shows("main.tf")
    (editor.folder / "other.tf").rename(editor.folder / "main.tf")
    await editor.shows("main.tf", FOUND)
    await editor.shows("other.tf")


@pytest.mark.parametrize(("name", "leaving_out"), [(".gitignore", "old/\n"), (".tfkeys.toml", 'exclude = ["old/"]\n')])
async def test_an_edit_to_what_is_left_out_applies(editor, name, leaving_out):
    await editor.start(f"-- {name} --\n\n-- new/main.tf --\n-- old/main.tf --\n{FAILING}")
    await editor.shows("old/main.tf", FOUND)
    (editor.folder / name).write_text(leaving_out)
    await editor.shows("old/main.tf")
    (editor.folder / name).write_text("\n")
    await editor.shows("old/main.tf", FOUND)


async def test_a_new_state_sends_the_diagnostics_again_so_that_the_editor_asks_for_the_fixes_again(editor):
    await editor.start(FAILING)
    editor.open("main.tf")
    await editor.shows("main.tf", FOUND)
    sent = len(editor.history)
    (editor.folder / "terraform.tfstate").write_text('{"version": 4, "resources": []}')
    await editor.until(lambda: len(editor.history) > sent)
    await editor.shows("main.tf", FOUND)


@pytest.mark.skipif(os.name == "nt", reason="a working directory cannot be deleted there")
async def test_the_first_folder_may_be_deleted(editor):
    await editor.start(f"-- first/main.tf --\n{FAILING}-- second/main.tf --\n", folders=["first", "second"])
    await editor.shows("first/main.tf", FOUND)
    shutil.rmtree(editor.folder / "first")
    await editor.shows("first/main.tf")
    editor.open("second/main.tf", FAILING)
    await editor.shows("second/main.tf", (1, "not-analysed"), FOUND)
    assert "uuid" in await editor.hover("second/main.tf", "uuid")
    assert await editor.actions("second/main.tf", "uuid")
    (editor.folder / "second/.tfkeys.toml").write_text("[environments.prod]\nengin = 1\n")
    await editor.shows("second/.tfkeys.toml", (2, "not-analysed"))
