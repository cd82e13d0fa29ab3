import json
import shutil

from lsprotocol import types

FAILING = """
resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  for_each = toset([terraform_data.a.id])
}
"""

CALLER = """
resource "terraform_data" "a" {}

module "m" {
  source = "./m"
  ids    = [terraform_data.a.id]
}
-- m/main.tf --
variable "ids" {}

resource "terraform_data" "b" {
  for_each = toset(var.ids)
}
"""

REMOTE = """
resource "terraform_data" "a" {}

module "m" {
  source     = "acme/thing/aws"
  depends_on = [terraform_data.a]
}
"""

INSTALLED = """
data "aws_partition" "here" {}

resource "terraform_data" "b" {
  for_each = toset([data.aws_partition.here.partition])
}
"""

SWITCHED = """
variable "on" {
  default = false
}

resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  count = var.on ? length(terraform_data.a.id) : 0
}
"""


def install(folder):
    (folder / ".terraform/modules/m").mkdir(parents=True)
    (folder / ".terraform/modules/m/main.tf").write_text(INSTALLED)
    manifest = {"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}
    (folder / ".terraform/modules/modules.json").write_text(json.dumps(manifest))


async def test_a_squiggle_follows_the_unsaved_buffer(editor):
    await editor.start(FAILING)
    editor.open("main.tf")
    (found,) = await editor.shows("main.tf", (4, "unknown-for-each"))
    assert found.severity == types.DiagnosticSeverity.Error
    assert found.code_description.href.endswith("/rules/unknown-for-each.md")
    assert found.related_information[0].message == "terraform_data.a.id is known only after apply"

    editor.replace("main.tf", 'resource "terraform_data" "a"', '# moved\n\nresource "terraform_data" "a"')
    (found,) = await editor.shows("main.tf", (6, "unknown-for-each"))
    assert found.related_information[0].location.range.start.line == 2
    editor.replace("main.tf", "toset([terraform_data.a.id])", "{ a = terraform_data.a.id }")
    await editor.shows("main.tf")
    editor.close("main.tf")
    await editor.shows("main.tf", (4, "unknown-for-each"))


async def test_an_edit_to_a_caller_updates_the_module_and_back(editor):
    await editor.start(CALLER)
    await editor.shows("m/main.tf", (4, "unknown-for-each"))
    editor.open("main.tf")
    editor.replace(
        "main.tf", "[terraform_data.a.id]", '["a"]\n}\nresource "terraform_data" "c" {\n  count = module.m.n'
    )
    await editor.shows("m/main.tf")
    editor.open("m/main.tf")
    editor.type("m/main.tf", editor.texts["m/main.tf"] + 'output "n" {\n  value = length(uuid())\n}\n')
    await editor.shows("main.tf", (8, "unknown-count"))


async def test_a_half_typed_line_gives_one_error_and_keeps_the_rest(editor):
    await editor.start(FAILING)
    editor.open("main.tf")
    original = editor.texts["main.tf"]
    for half in ("input", "input =", 'input = "a', "input = toset([", "input = {", "input = var."):
        editor.type("main.tf", original.replace("id])\n", f"id])\n  {half}\n"))
        await editor.until(
            lambda: getattr(editor.published.get(editor.uri("main.tf")), "version", 0) == editor.versions["main.tf"]
        )
        codes = [it.code for it in editor.published[editor.uri("main.tf")].diagnostics]
        assert codes == ["unknown-for-each", "syntax-error"], half


async def test_init_moves_the_squiggle_to_the_callers_depends_on(editor):
    await editor.start(REMOTE)
    editor.open("main.tf")
    await editor.shows("main.tf", (3, "module-not-installed"))
    install(editor.folder)
    (found,) = await editor.shows("main.tf", (5, "unknown-for-each"))
    assert found.related_information[-1].location.uri == editor.uri(".terraform/modules/m/main.tf")
    assert [it.message.endswith(" (in m)") for it in found.related_information] == [False, True, False, False]
    editor.replace("main.tf", "  depends_on = [terraform_data.a]\n", "")
    await editor.shows("main.tf")


async def test_reported_changes_on_disk_apply(editor):
    await editor.start(SWITCHED)
    editor.open("main.tf")
    await editor.shows("main.tf")
    (editor.folder / "terraform.tfvars").write_text("on = true\n")
    created = types.FileEvent(editor.uri("terraform.tfvars"), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([created]))
    await editor.shows("main.tf", (8, "unknown-count"))


async def test_a_folder_that_goes_takes_its_findings_along(editor):
    await editor.start(CALLER)
    await editor.shows("m/main.tf", (4, "unknown-for-each"))
    shutil.rmtree(editor.folder / "m")
    await editor.shows("m/main.tf")
    await editor.shows("main.tf", (4, "invalid-structure"))


async def test_settings_apply_live_and_a_bad_one_is_named(editor):
    await editor.start(SWITCHED, settings={"variables": {"on": True}})
    await editor.shows("main.tf", (8, "unknown-count"))
    changed = {"tfkeys": {"engine": "tofu-1.9", "rules": {"unknown-cuont": "off"}}}
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(changed))
    await editor.shows("main.tf", (1, "not-analysed"))
    await editor.until(lambda: editor.statuses[-1].engines == ["tofu-1.9.0"])
    assert "did you mean 'unknown-count'" in editor.client.messages[0].message


async def test_folders_come_and_go_and_one_bad_root_stops_no_other(editor):
    fixture = (
        f"-- a/main.tf --{FAILING}-- b/main.tf --{FAILING}-- c/main.tf --{FAILING}-- c/.tfkeys.toml --\nengin = 1\n"
    )
    await editor.start(fixture, folders=("a", "c"))
    await editor.shows("a/main.tf", (4, "unknown-for-each"))
    await editor.until(lambda: editor.client.messages)
    event = types.WorkspaceFoldersChangeEvent(
        added=[types.WorkspaceFolder(editor.uri("b"), "b")], removed=[types.WorkspaceFolder(editor.uri("a"), "a")]
    )
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    await editor.shows("b/main.tf", (4, "unknown-for-each"))
    await editor.shows("a/main.tf")
    editor.open("c/main.tf")
    await editor.shows("c/.tfkeys.toml", (1, "not-analysed"))
    await editor.hover("c/main.tf", "for_each")
    (complaint,) = editor.client.messages
    assert "did you mean 'engine'" in complaint.message


async def test_a_single_file_needs_no_workspace(editor):
    await editor.start(CALLER, folders=())
    editor.open("main.tf")
    await editor.shows("m/main.tf", (4, "unknown-for-each"))


async def test_indexing_shows_progress_and_ends_in_a_status(editor):
    await editor.start(FAILING)
    reports = editor.client.progress_reports
    await editor.until(lambda: any(it.kind == "end" for it in reports.get("tfkeys/indexing", [])) and editor.statuses)
    assert reports["tfkeys/indexing"][0].kind == "begin"
    status = editor.statuses[-1]
    assert (status.roots, status.sites, status.modulesNotAnalysed, status.busy) == (1, 1, 0, False)


async def test_each_publication_is_true_of_its_version(editor):
    await editor.start(FAILING)
    editor.open("main.tf")
    original = editor.texts["main.tf"]
    for blank_lines in range(1, 200):
        editor.type("main.tf", "\n" * blank_lines + original)
    await editor.shows("main.tf", (203, "unknown-for-each"))
    for published in editor.history:
        assert published.diagnostics[0].range.start.line == 2 + (published.version or 1)
