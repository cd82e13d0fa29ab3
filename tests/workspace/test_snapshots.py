"""A trial is a snapshot over another, which it leaves as it is."""

from support import findings_in, open_workspace, write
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
    reports, revision = dict(workspace.reports), workspace.revision
    trial = workspace.edited({path: "\n\n" + files[path].replace("size   = 1", "size   = -1")})
    assert [(it.code, it.call.line) for it in findings_in(trial)] == [("invalid-count", 5)]
    assert len(list(workspace.plan(app).instances)) == 1
    assert workspace.plan(app).root.module.declared_block(workspace.plan(app).modules[1].call).anchor.offset == 0
    assert (workspace.reports, workspace.revision, workspace.documents.buffers) == (reports, revision, {})


def test_a_root_that_the_edit_leaves_alone_is_shared(tmp_path):
    workspace, files = opened(tmp_path)
    path, other = next(iter(files)), Deployment(workspace.roots[1])
    assert workspace.edited({path: ""}).plan(other) is workspace.plan(other)


def test_files_can_go_and_come(tmp_path):
    workspace, files = opened(tmp_path)
    top = str(tmp_path.resolve())
    trial = workspace.edited({f"{top}/app/main.tf": None, f"{top}/old/main.tf": files[f"{top}/other/main.tf"]})
    assert trial.roots == [f"{top}/m", f"{top}/old", f"{top}/other"]
    assert workspace.roots == [f"{top}/app", f"{top}/other"]


def test_a_trials_results_are_let_go(tmp_path):
    workspace, files = opened(tmp_path)
    workspace.warm = set(workspace.roots)
    workspace.tidy()
    size = len(workspace.modules.memo)
    findings_in(workspace.edited({path: text + "\n" for path, text in files.items()}))
    assert len(workspace.modules.memo) > size
    workspace.tidy()
    assert len(workspace.modules.memo) == size
