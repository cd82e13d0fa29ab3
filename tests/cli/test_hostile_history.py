"""Reading a repository's history runs nothing and writes nothing. Each program here only touches a marker file."""

import subprocess

import pytest
from dulwich.objects import Blob, Tree
from dulwich.repo import Repo

from history import commit, git

RESOURCE = 'resource "terraform_data" "{}" {{\n  input = "x"\n}}\n'
COMMANDS = [("diff",), ("diff", "--format=markdown"), ("check",), ("diff", "--write-moved")]
HOOKS = ("post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc", "fsmonitor-watchman")
PROGRAMS = (
    *("core.fsmonitor", "core.pager", "core.editor", "core.askPass", "core.sshCommand", "core.alternateRefsCommand"),
    *("filter.x.clean", "filter.x.smudge", "filter.x.process", "filter.lfs.clean", "filter.lfs.smudge"),
    *("diff.x.textconv", "diff.x.command", "diff.external", "merge.x.driver", "gpg.program", "credential.helper"),
)


def run_all(project, base):
    return [project.run(*command, f"--base={base}").status for command in COMMANDS]


def files_under(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("is_included", [False, True])
def test_no_program_that_a_repository_names_is_run(project, tmp_path, is_included):
    top, marker, program = project.folder, tmp_path / "ran", tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {marker}\nexit 1\n")
    program.chmod(0o755)
    git(top, "init")
    commit(top / "vendor", "-- notes.txt --\none\n")
    commit(top, RESOURCE.format("old") + "-- .gitattributes --\n* filter=x diff=x merge=x\n*.txt filter=lfs\n")
    project.write(RESOURCE.format("new") + "-- vendor/notes.txt --\ntwo\n")
    for repository in (top, top / "vendor"):
        settings = repository / ".git" / ("more" if is_included else "config")
        git(repository, "config", "include.path", "more")
        (repository / ".git" / "info" / "attributes").write_text("* filter=x diff=x\n")
        for name in PROGRAMS:
            git(tmp_path, "config", "--file", settings, name, program)
        for hook in HOOKS:
            (repository / ".git" / "hooks" / hook).symlink_to(program)

    assert run_all(project, "HEAD") == [1, 1, 0, 0]
    assert not marker.exists()
    subprocess.run(["git", "status"], cwd=top, capture_output=True)
    assert marker.exists()


def test_odd_entries_of_a_tree_are_written_nowhere(project, tmp_path):
    top = project.folder
    git(top, "init")
    commit(top, RESOURCE.format("old"))
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "main.tf").write_text(RESOURCE.format("private"))
    with Repo(str(top)) as repository:
        planted, link = Blob.from_string(RESOURCE.format("planted").encode()), Blob.from_string(b"../outside/main.tf")
        inner, tree = Tree(), repository[repository[b"HEAD"].tree]
        inner.add(b"main.tf", 0o100644, planted.id)
        for name in (b"..", b".", b".git", b"../outside"):
            tree.add(name, 0o40000, inner.id)
        for name in (b"../planted.tf", b"./planted.tf", bytes(top / "planted.tf")):
            tree.add(name, 0o100755, planted.id)
        tree.add(b"link.tf", 0o120000, link.id)
        tree.add(b"submodule", 0o160000, b"1" * 40)
        for it in (planted, link, inner, tree):
            repository.object_store.add_object(it)
    base = git(top, "commit-tree", "-m", "Odd", tree.id.decode()).strip()
    before = files_under(tmp_path)

    # The link and the submodule cannot be read from history, which leaves each run incomplete.
    assert run_all(project, base) == [3, 3, 3, 3]
    assert project.run("diff", "--format=json", f"--base={base}").json["changes"] == []
    assert files_under(tmp_path) == before
