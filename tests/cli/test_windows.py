"""Windows and macOS, by simulation."""

import builtins
import io
import ntpath
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cli.samples import FAILS, FLAGGED, files
from tfkeys import paths
from tfkeys.cli.patches import print_patch
from tfkeys.deployments import options


def test_the_commands_have_no_option_that_powershell_would_cut(project):
    (found,) = project.write(FAILS).check("--engine", "tofu-1.11").json["diagnostics"]
    assert found["commands"] == ["tofu apply -target terraform_data.source", "tofu apply -exclude terraform_data.copy"]


def test_a_variable_from_the_environment_keeps_its_case(project, monkeypatch):
    monkeypatch.setattr(options, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "nt", SimpleNamespace(environ={"TF_VAR_by_id": "false"}))
    monkeypatch.setenv("TF_VAR_BY_ID", "false")
    variables = {name: value for name, value in options.terraform_environment().items() if name.startswith("TF_VAR_")}
    assert variables == {"TF_VAR_by_id": "false"}
    assert project.write(FLAGGED).check().found == []


def test_a_patch_keeps_its_line_ends(project, monkeypatch):
    output = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output, newline="\r\n"))
    print_patch({str(project.folder / "a.tf"): ("a = 1\r\nb = 1\n", "a = 2\r\nb = 1\n")})
    assert output.getvalue() == b"--- a/a.tf\n+++ b/a.tf\n@@ -1,2 +1,2 @@\n-a = 1\r\n+a = 2\r\n b = 1\n"


@pytest.mark.parametrize(
    ("path", "expected"), [(r"c:\work\live\main.tf", "live/main.tf"), (r"D:\modules\main.tf", "D:/modules/main.tf")]
)
def test_a_drive_letter_has_no_case_and_another_drive_stays_absolute(monkeypatch, path, expected):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, sep="\\"))
    assert paths.relative(path, r"C:\work") == expected


def test_no_path_is_made_relative_in_a_way_that_fails_across_drives(project, monkeypatch):
    def relpath(path, start=os.curdir, original=os.path.relpath):
        if len({"drive_d" in os.path.abspath(it) for it in (path, start)}) > 1:
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return original(path, start)

    project.write(files(drive_d=FAILS))
    monkeypatch.setattr(os.path, "relpath", relpath)
    for name in ("text", "json", "sarif", "github"):
        result = project.run("check", "drive_d", "--format", name)
        assert (result.status, str(project.folder / "drive_d/main.tf") in result.out) == (1, True)
    assert project.run("check", "drive_d", "--write-baseline", "accepted.json").status == 0
    assert project.run("check", "drive_d", "--baseline", "accepted.json").status == 0


def test_a_pool_works_where_its_workers_are_not_forked(project):
    project.write(files(**{f"root{n}": FLAGGED for n in range(8)}))
    script = (
        "import multiprocessing, os; from tfkeys.__main__ import run\n"
        "multiprocessing.set_start_method('spawn'); os.sched_getaffinity = lambda _: {0, 1}; run()"
    )
    done = subprocess.run([sys.executable, "-c", script, "check", "--var", "by_id=true"], capture_output=True)
    assert (done.returncode, done.stderr, done.stdout.count(b"error[unknown-for-each]")) == (1, b"", 8)


def test_a_pool_has_no_more_workers_than_windows_allows(project, monkeypatch):
    def pool(workers, *_):
        raise SystemExit(workers)

    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", pool)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(128)), raising=False)
    with pytest.raises(SystemExit, match="61"):
        project.write(files(**{f"root{n}": "locals {}\n" for n in range(256)})).run("check")


@pytest.fixture
def disk_that_ignores_case(monkeypatch):
    listdir, lstat = os.listdir, os.lstat

    def stored(path):
        if not isinstance(path, str) or path == os.sep or not os.path.isabs(path):
            return path
        parent, name = os.path.split(path)
        parent = stored(parent)
        try:
            lstat(os.path.join(parent, name))
        except OSError:
            names = listdir(parent) if os.access(os.path.join(parent, ""), os.R_OK) else []
            name = next((it for it in names if it.lower() == name.lower()), name)
        return os.path.join(parent, name)

    for owner, name in [(os, "stat"), (os, "lstat"), (os, "listdir"), (os, "scandir"), (builtins, "open")]:
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda path, *rest, real=real, **named: real(stored(path), *rest, **named))


def test_a_source_in_another_case_makes_no_second_root(project, disk_that_ignores_case):
    project.write('module "m" {\n  source = "./Modules/NET"\n  by_id = false\n}\n' + files(**{"modules/net": FLAGGED}))
    document = project.check().json
    assert ([it["path"] for it in document["roots"]], document["diagnostics"]) == (["."], [])
    assert document["summary"]["sites"] == 1
