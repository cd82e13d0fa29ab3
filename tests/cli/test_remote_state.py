"""`tfkeys fix` on a root whose state is in a backend."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from deployments.deployed import BACKEND, ENVIRONMENTS, ZONED, zoned_state

REMOTE = ZONED + BACKEND
MOVED = 'from = terraform_data.route["id-a"]'


def source(project):
    return (project.folder / "main.tf").read_text()


def test_no_state_means_no_new_keys_and_the_ways_on_are_named(project):
    result = project.write(REMOTE).run("fix", "--unsafe")
    assert (result.status, source(project)) == (1, REMOTE)
    (line,) = [line for line in result.err.splitlines() if line.startswith("tfkeys: withheld main.tf:8: ")]
    assert all(flag in line for flag in ("--pull-state", "--state", "--not-deployed"))


@pytest.mark.parametrize("arguments", [["--not-deployed"], ["--not-deployed", "."], [".", "--not-deployed"]])
def test_not_deployed_allows_them(project, arguments):
    assert project.write(REMOTE).run("fix", "--unsafe", *arguments).status == 0
    assert source(project) != REMOTE


@pytest.mark.parametrize("arguments", [["--not-deployed", "prdo"], ["--state", "prdo=state.json"]])
def test_a_mistyped_name_stops_the_run(project, arguments):
    result = project.write(f"{REMOTE}{ENVIRONMENTS}-- state.json --\n{zoned_state('a')}").run(
        "fix", "--unsafe", *arguments
    )
    assert (result.status, source(project)) == (2, REMOTE)
    assert "there is no root or deployment 'prdo'; there are .:prod, .:staging" in result.err


def test_each_environment_gets_the_moves_of_its_own_state(project):
    project.write(
        f"{REMOTE}{ENVIRONMENTS}-- p.json --\n{zoned_state('abc')}-- s.json --\n{zoned_state('bc', prefix='s')}"
    )
    result = project.run("fix", "--unsafe", "--state", "p.json", "--state", "s.json")
    assert source(project) == REMOTE
    assert "s.json could belong to .:prod or .:staging" in result.err
    assert project.run("fix", "--unsafe", "--state", "p.json", "--state", "staging=s.json").status == 0
    assert MOVED in source(project) and 'from = terraform_data.route["s-b"]' in source(project)


@pytest.mark.parametrize(
    ("arguments", "is_fixed"),
    [(["--state", "p.json"], True), (["--not-deployed", "prod"], False), ([], False)],
    ids=["prod has its own state", "it may be an old state of prod", "prod has no state"],
)
def test_a_state_that_two_environments_fit_goes_to_the_one_with_exactly_its_instances(project, arguments, is_fixed):
    smaller = ENVIRONMENTS.replace(', "d"', "")
    project.write(f"{REMOTE}{smaller}-- p.json --\n{zoned_state('abc')}-- s.json --\n{zoned_state('bc', prefix='s')}")
    project.run("fix", "--unsafe", "--state", "s.json", *arguments)
    assert ('from = terraform_data.route["s-b"]' in source(project), source(project) != REMOTE) == (is_fixed, is_fixed)


def test_check_holds_each_environment_against_its_own_state(project):
    project.write(f"{REMOTE}{ENVIRONMENTS}-- p.json --\n{zoned_state('abcd')}")
    found = project.check("--state", "prod=p.json").json["diagnostics"]
    assert sorted((it["severity"], it["environments"]) for it in found) == [
        ("error", ["staging"]),
        ("warning", ["prod"]),
    ]


def test_check_refuses_a_state_that_fits_two_roots(project):
    project.write(f"-- a/main.tf --\n{REMOTE}-- b/main.tf --\n{REMOTE}-- s.json --\n{zoned_state('a')}")
    result = project.check("--state", "s.json")
    assert result.status == 2
    assert "a state belongs to one root, and s.json could belong to a:default or b:default" in result.err


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Installs a script as the only `tofu` or `terraform`, and returns the file that lists its runs."""

    def install(script, name="terraform"):
        program, log = tmp_path / "bin" / name, tmp_path / "runs.txt"
        program.parent.mkdir()
        log.touch()
        prelude = "import os, sys\nworkspace = os.environ.get('TF_WORKSPACE')\n"
        record = f"print(*sys.argv[1:], workspace, file=open({str(log)!r}, 'a'))\n"
        program.write_text(f"#!{sys.executable}\n{prelude}{record}{script}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent))
        return log

    return install


@pytest.mark.parametrize("name", ["terraform", "tofu"])
def test_every_workspace_that_exists_is_pulled_and_no_other(project, stand_in, name):
    states = {"default": zoned_state("a"), "blue": zoned_state("a", prefix="blue")}
    log = stand_in(f"print('* default\\n  blue\\n' if 'list' in sys.argv else {states!r}[workspace])", name)
    project.write(f'{REMOTE}locals {{\n  big = terraform.workspace == "prod"\n}}\n')
    project.run("fix", "--unsafe", "--diff")
    assert log.read_text() == ""
    assert "tfkeys sees no workspace prod" in project.run("fix", "--unsafe", "--pull-state").err
    assert log.read_text().splitlines() == ["workspace list None", "state pull default", "state pull blue"]
    assert project.run("fix", "--unsafe", "--pull-state", "--not-deployed", "prod").status == 0
    assert MOVED in source(project) and 'from = terraform_data.route["blue-a"]' in source(project)
    assert sorted(os.listdir(project.folder)) == [".git", "main.tf"]


@pytest.mark.parametrize(
    "script",
    [
        "sys.exit('hunter2')",
        "print('{hunter2')",
        "print('* default' if 'list' in sys.argv else '{hunter2')",
        "print('* default' if 'list' in sys.argv else '{}')",
        "sys.exit('hunter2') if 'list' in sys.argv else print()",
        "print('* default' * ('list' in sys.argv)); print('s3/ListObjects failed, hunter2', file=sys.stderr)",
    ],
    ids=["fails", "garbage", "garbage state", "foreign state", "listing fails", "listing fails in silence"],
)
def test_a_failed_pull_is_never_taken_for_an_empty_state(project, stand_in, script):
    stand_in(script)
    result = project.write(REMOTE).run("fix", "--unsafe", "--pull-state")
    assert (result.status, source(project)) == (2, REMOTE)
    assert " in . " in result.err.splitlines()[-1]
    assert "hunter2" not in result.out + result.err


def test_a_pulled_state_outranks_a_bare_not_deployed(project, stand_in):
    stand_in(f"print('* default' if 'list' in sys.argv else {zoned_state('a')!r})")
    assert project.write(REMOTE).run("fix", "--unsafe", "--pull-state", "--not-deployed").status == 0
    assert MOVED in source(project)


def test_a_root_with_no_backend_is_not_pulled_since_its_backend_may_come_from_outside(project, stand_in):
    log = stand_in("print('* default' if 'list' in sys.argv else '')")
    result = project.write(ZONED).run("fix", "--unsafe", "--pull-state")
    assert (result.status, source(project), log.read_text()) == (1, ZONED, "")


def test_a_pull_that_hangs_is_stopped(project, stand_in, monkeypatch):
    stand_in("import time; time.sleep(60)")
    monkeypatch.setattr("tfkeys.deployments.states.pulling._SECONDS_TO_WAIT", 1)
    result = project.write(REMOTE).run("fix", "--unsafe", "--pull-state")
    assert (result.status, source(project)) == (2, REMOTE)
    assert "did not finish" in result.err


def test_a_failed_pull_outranks_it_too(project, stand_in):
    stand_in("sys.exit(1)")
    result = project.write(REMOTE).run("fix", "--unsafe", "--pull-state", "--not-deployed")
    assert (result.status, source(project)) == (2, REMOTE)


def test_a_deployment_that_withholds_the_fix_of_two_roots_is_named_once(project):
    root = f'module "m" {{\n  source = "../m"\n}}\n{BACKEND}'
    result = project.write(f"-- a/main.tf --\n{root}-- b/main.tf --\n{root}-- m/main.tf --\n{ZONED}").run(
        "fix", "--unsafe"
    )
    assert result.err.count("withheld") == 1


def test_pulling_without_a_program(project, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = project.write(REMOTE).run("fix", "--unsafe", "--pull-state")
    assert (result.status, source(project)) == (2, REMOTE)
    assert "neither terraform nor tofu is on the PATH" in result.err


@pytest.mark.parametrize("state", [zoned_state("a"), ""], ids=["deployed", "empty"])
def test_a_real_engine_pulls_from_an_http_backend(project, monkeypatch, state):
    program = shutil.which("terraform") or shutil.which("tofu")
    if program is None:
        pytest.skip("needs terraform or tofu")

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if state else 404)
            self.end_headers()
            self.wfile.write(state.encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("CHECKPOINT_DISABLE", "1")
    with HTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/state"
        project.write(f'{ZONED}terraform {{\n  backend "http" {{\n    address = "{address}"\n  }}\n}}\n')
        subprocess.run([program, "init", "-input=false"], check=True, capture_output=True)
        result = project.run("fix", "--unsafe", "--pull-state")
        server.shutdown()
    assert result.status == 0, result.err
    assert (MOVED in source(project)) == bool(state)
    assert not [path for path in project.folder.rglob("*") if path.is_file() and b"route-a" in path.read_bytes()]


def test_a_program_in_the_working_directory_is_not_run(project, stand_in, monkeypatch, tmp_path):
    log = stand_in("")
    project.write(REMOTE)
    shutil.copy(tmp_path / "bin" / "terraform", project.folder)
    # Windows searches there without being told to.
    monkeypatch.setenv("PATH", os.curdir)
    result = project.run("fix", "--unsafe", "--pull-state")
    assert (result.status, log.read_text(), source(project)) == (2, "", REMOTE)
