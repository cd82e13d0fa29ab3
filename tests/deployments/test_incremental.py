"""After any sequence of edits, the incremental model says what a fresh one would."""

import random

import pytest

from support import write
from tfkeys.checks.combining import combined
from tfkeys.deployments.options import Options
from tfkeys.evaluation.memo import Interrupted
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.refactor.engine import fixes_for
from tfkeys.refactor.project import Project

VALUES = [
    '["a", "b"]',
    "[]",
    "null",
    "[terraform_data.u.id]",
    "local.a",
    "local.b",
    "var.in",
    "module.m.out",
    "[data.local_file.f.content]",
    "sensitive([])",
    "keys(terraform_data.each)",
    "var.on ? local.a : []",
    'split(",", file("${path.module}/list.txt"))',
    'fileset(path.module, "*.txt")',
    "toset([",
    "local.",
]
BLOCKS = [
    "locals {\n  a = VALUE\n  b = VALUE\n}",
    "locals {\n  b = VALUE\n}",
    'variable "in" {\n  default = ["d"]\n}',
    'variable "in" {\n  type = list(string)\n}',
    'variable "on" {\n  default = true\n}',
    'resource "terraform_data" "u" {}',
    'resource "terraform_data" "each" {\n  for_each = toset(VALUE)\n}',
    'resource "terraform_data" "counted" {\n  count = length(VALUE)\n  input = VALUE\n}',
    'resource "acme_thing" "it" {\n  dynamic "rule" {\n    for_each = VALUE\n    content {}\n  }\n}',
    'data "local_file" "f" {\n  filename = "x"\n}',
    'module "m" {\n  source = "../FOLDER"\n  in     = VALUE\n}',
    'module "m" {\n  source     = "../FOLDER"\n  depends_on = [terraform_data.u]\n}',
    'module "n" {\n  source   = "../FOLDER"\n  for_each = toset(VALUE)\n  in       = [each.key]\n}',
    'output "out" {\n  value = VALUE\n}',
    "# a comment",
    "# tfkeys-ignore: unknown-for-each for now",
]
FOLDERS = ["app", "mid", "leaf"]
NAMES = ["main.tf", "more.tf", "x_override.tf", "terraform.tfvars", "list.txt"]


def open_workspace(folder):
    return Analysis(Recipe([str(folder)], Options()))


def block(rng):
    text = rng.choice(BLOCKS).replace("FOLDER", rng.choice(FOLDERS[1:]))
    while "VALUE" in text:
        text = text.replace("VALUE", rng.choice(VALUES[: 14 if rng.random() < 0.8 else None]), 1)
    return text


def edited(rng, name, text):
    if not name.endswith(".tf"):
        return rng.choice(["on = false\n", 'in = ["v"]\n', "in = null\n", "in = ["])
    blocks = text.split("\n\n")
    at = rng.randrange(len(blocks) + 1)
    match rng.randrange(5):
        case 0:
            del blocks[at : at + 1]
        case 1:
            rng.shuffle(blocks)
        case 2:
            cut = rng.randrange(len(text) + 1)
            return text[:cut] + text[cut + 1 :]
        case 3:
            return text.replace(rng.choice(VALUES), rng.choice(VALUES), 1)
        case _:
            blocks.insert(at, block(rng))
    return "\n\n".join(blocks)


def results(workspace):
    reports = [workspace.report(root) for root in workspace.roots]
    findings = combined(reports)
    return list(workspace.roots), findings, [report.coverage for report in reports]


def change_something(rng, workspace, folder):
    path = folder / rng.choice(FOLDERS) / rng.choice(NAMES)
    text = workspace.buffers.get(str(path)) or (path.read_text() if path.exists() else "")
    action = rng.choice(["type"] * 5 + ["write", "write", "close", "delete", "rename"])
    if action == "type" and (path.exists() or path.suffix == ".tf"):
        workspace.set_buffer(str(path), edited(rng, path.name, text))
    elif action == "close":
        workspace.set_buffer(str(path), None)
    elif action == "write":
        path.write_text(edited(rng, path.name, text))
        workspace.look_at_disk(rng.choice([[str(path)], None]))
    elif path.exists():
        target = folder / rng.choice(FOLDERS) / rng.choice(NAMES[:3] if path.suffix == ".tf" else [path.name])
        path.unlink() if action == "delete" else path.replace(target)
        workspace.look_at_disk(rng.choice([[str(path), str(target)], None]))


def interrupt(rng, workspace):
    beats = iter(range(rng.randrange(30), -1, -1))

    def heartbeat():
        if not next(beats):
            raise Interrupted

    workspace._snapshot.memo.heartbeat = heartbeat
    try:
        results(workspace)
    except Interrupted:
        return
    finally:
        workspace._snapshot.memo.heartbeat = lambda: None


@pytest.mark.parametrize("seed", range(25))
def test_random_edits(tmp_path, seed):
    rng, folder = random.Random(seed), tmp_path.resolve()
    for name in FOLDERS:
        write(folder, f"-- {name}/main.tf --\n" + "\n\n".join(block(rng) for _ in range(14)) + "\n")
    workspace = open_workspace(folder)
    for _ in range(40):
        change_something(rng, workspace, folder)
        if rng.random() < 0.3:
            interrupt(rng, workspace)
            change_something(rng, workspace, folder)
        fresh = open_workspace(folder)
        for path, text in workspace.buffers.items():
            fresh.set_buffer(path, text)
        assert results(workspace) == results(fresh)
        if rng.random() < 0.2 and workspace.roots:
            # Trials share the memo, and must leave no trace in it.
            for finding in workspace.report(workspace.roots[0]).findings[:5]:
                list(fixes_for(finding, Project(workspace._snapshot)))
        assert workspace.take_faults() == []
        workspace.keep_warm([root for root in workspace.roots if rng.random() < 0.6])
        workspace.tidy()


STACK = """
locals {
  names = ["a"]
  other = 1
}
resource "terraform_data" "a" {
  for_each = toset(local.names)
  input    = "x"
}
resource "terraform_data" "b" {
  count = local.other
}
"""


def warm(folder):
    path, workspace = str(folder.resolve() / "main.tf"), open_workspace(folder)
    workspace.keep_warm(workspace.roots)
    results(workspace)
    return path, workspace


def test_an_edit_redoes_only_what_read_it(tmp_path):
    text = write(tmp_path, STACK)["main.tf"]
    path, workspace = warm(tmp_path)

    def work_after(edit):
        beats = []
        workspace._snapshot.memo.heartbeat = lambda: beats.append(1)
        workspace.set_buffer(path, edit)
        results(workspace)
        return len(beats)

    assert work_after("# moved down\n\n" + text) == 0
    assert 0 < work_after(text.replace("other = 1", "other = 2")) < len(workspace._snapshot.memo) / 3


def test_results_that_nothing_reads_any_more_are_forgotten(tmp_path):
    text = write(tmp_path, STACK)["main.tf"]
    path, workspace = warm(tmp_path)
    sizes = set()
    for number in range(20):
        workspace.set_buffer(path, text.replace("names", f"names{number}").replace('"a" {', f'"a{number}" {{'))
        results(workspace)
        workspace.tidy()
        sizes.add(len(workspace._snapshot.memo))
    assert len(sizes) == 1


def test_opening_and_saving_a_file_invalidates_nothing(tmp_path):
    text = write(tmp_path, STACK)["main.tf"]
    path, workspace = warm(tmp_path)
    report = workspace.fresh_report(workspace.roots[0])
    workspace.set_buffer(path, text)
    (tmp_path / ".main.tf.swp").touch()
    workspace.look_at_disk([path])
    workspace.set_buffer(path, None)
    workspace.look_at_disk()
    assert workspace.fresh_report(report.root) is report
