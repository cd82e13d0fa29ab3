"""A trial is a snapshot over another, which it leaves as it is."""

from support import findings_in, open_workspace, write
from tfkeys.checks.reports import fresh_report, report_of
from tfkeys.config.deployments import Deployment

STACK = """
-- app/main.tf --
module "m" {
  source = "../m"
  size   = 1
}
-- m/main.tf --
variable "size" {}
resource "terraform_data" "it" {
  count = var.size
}
-- other/main.tf --
resource "terraform_data" "it" {}
"""


def opened(folder):
    files = {str(folder.resolve() / name): text for name, text in write(folder, STACK).items()}
    workspace = open_workspace(folder)
    assert findings_in(workspace) == []
    return workspace, files


def test_both_can_be_read_side_by_side(tmp_path):
    workspace, files = opened(tmp_path)
    path, app = next(iter(files)), Deployment(workspace.roots[0])
    report = report_of(workspace, app.root)
    trial = workspace.edited({path: "\n\n" + files[path].replace("size   = 1", "size   = -1")})
    assert [(it.code, it.call.line) for it in findings_in(trial)] == [("invalid-count", 5)]
    assert len(list(workspace.plan(app).instances)) == 1
    assert workspace.plan(app).root.module.declared_block(workspace.plan(app).modules[1].call).anchor.offset == 0
    assert fresh_report(workspace, app.root) is report
    assert workspace.files.overlay.texts == {}


def test_a_root_that_the_edit_leaves_alone_is_shared(tmp_path):
    workspace, files = opened(tmp_path)
    trial, (app, other) = workspace.edited({next(iter(files)): ""}), workspace.roots
    assert report_of(trial, other) is report_of(workspace, other)
    assert report_of(trial, app) is not report_of(workspace, app)


def test_files_can_go_and_come(tmp_path):
    workspace, files = opened(tmp_path)
    top = str(tmp_path.resolve())
    trial = workspace.edited({f"{top}/app/main.tf": None, f"{top}/old/main.tf": files[f"{top}/other/main.tf"]})
    assert trial.roots == [f"{top}/m", f"{top}/old", f"{top}/other"]
    assert workspace.roots == [f"{top}/app", f"{top}/other"]


def test_a_trials_results_are_let_go(tmp_path):
    workspace, files = opened(tmp_path)
    findings_in(workspace.edited({path: text + "\n\n" for path, text in files.items()}))
    workspace.tidy()
    size = len(workspace.memo)
    findings_in(workspace.edited({path: text + "\n" for path, text in files.items()}))
    assert len(workspace.memo) > size
    workspace.tidy()
    assert len(workspace.memo) == size
