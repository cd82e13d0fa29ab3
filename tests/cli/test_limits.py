"""Past a limit the answer is "not analysed". Each case runs in a process with capped memory and CPU time."""

import json
import subprocess
import sys

import pytest

from cli.samples import FAILS, files
from tfkeys.evaluation import memo

resource = pytest.importorskip("resource")


def counted(expression):
    return f'resource "terraform_data" "site" {{\n  count = {expression}\n}}\n'


def doubled(first, step, times):
    lines = [f"  v{n + 1} = {step.replace('@', f'local.v{n}')}\n" for n in range(times)]
    return f"locals {{\n  v0 = {first}\n{''.join(lines)}}}\n"


def many(expression):
    block = f'resource "terraform_data" "many" {{\n  count = 10000\n  input = {expression}\n}}\n'
    return block + counted("length(terraform_data.many[*].input)")


LONG_TEXT = doubled('"ha"', '"${@}${@}"', 22)
PAST_A_LIMIT = {
    "size": (lambda: "#" * 9_000_000, "it is larger than 8 MB"),
    "brackets": (lambda: counted("(" * 5000 + "1" + ")" * 5000), "nested more than 150 levels"),
    "templates": (lambda: counted('"${' * 5000 + "1" + '}"' * 5000), "nested more than 150 levels"),
    "blocks": (lambda: "a {\n" * 5000 + "}\n" * 5000, "nested more than 150 levels"),
    "operators": (lambda: counted("0+" * 20_000 + "0"), "nested too deeply"),
    "instances": (lambda: counted("1e12"), "more than 20,000 instances"),
    "number": (lambda: counted("1e999999999"), "a number is too large"),
    "product": (lambda: counted("length(setproduct(range(999), range(999), range(999)))"), "500,000 steps"),
    "padding": (lambda: counted('length(format("%2000000000d", 1))'), "500,000 steps"),
    "string": (lambda: doubled('"ha"', '"${@}${@}"', 64) + counted("length(local.v64)"), "16,000,000 characters"),
    "parts": (lambda: doubled("[1]", "[@, @]", 21) + counted("length(flatten(local.v21))"), "1,000,000 parts"),
    "strings": (lambda: LONG_TEXT + counted('length([for n in range(999) : "${local.v22}${n}"])'), "500,000 steps"),
    "root": (lambda: LONG_TEXT + many('"${local.v22}${count.index}"'), "5,000,000 steps"),
}


def capped_check(project, text):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    project.write(files(ok=FAILS))
    (project.folder / "main.tf").write_text(text)
    command = [sys.executable, "-m", "tfkeys", "check", "--format", "json"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert (result.returncode, result.stderr) == (1, "")
    *found, other = json.loads(result.stdout)["diagnostics"]
    assert other["file"] == "ok/main.tf"
    return found


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(project, name):
    text, cause = PAST_A_LIMIT[name]
    (found,) = capped_check(project, text())
    assert (found["code"], found["severity"]) == ("not-analysed", "information")
    assert cause in found["message"]


def test_a_regular_expression_cannot_run_away(project):
    assert capped_check(project, counted(f'length(regexall("(a+)+$", "{"a" * 200}b"))')) == []


def test_a_range_stops_where_terraform_stops_it(project):
    (found,) = capped_check(project, counted("length(range(1e9))"))
    assert (found["code"], found["severity"]) == ("function-call", "error")
    assert "1024" in found["message"]


@pytest.mark.parametrize("line", ["x = [\n", "/*\n", "x = <<E\n"])
def test_a_file_of_nothing_but_faults(project, line):
    assert {found["code"] for found in capped_check(project, line * 10_000)} == {"syntax-error"}


def test_a_long_chain_of_locals_is_within_the_limits(project):
    project.write(doubled("uuid()", "@", 5000) + counted("length(local.v5000)"))
    assert project.check().found == ["main.tf:5005 error unknown-count"]


def test_nested_module_instances_share_one_budget(project, monkeypatch):
    monkeypatch.setattr(memo, "MAX_TOTAL_STEPS", 50_000)
    call = 'module "m" {\n  source = "./m"\n  count  = 500\n}\noutput "all" {\n  value = module.m\n}\n'
    project.write(call + counted("length(module.m[*].all)") + files(m=call, **{"m/m": call, "m/m/m": ""}))
    (message,) = project.check().messages
    assert message.startswith("This root was not analysed, because it takes more than 50,000 steps.")
