"""The commands, flags and exit codes of release f58d90b. Scripts depend on them, so add here but never remove."""

import json
import re
import subprocess
import sys

import pytest

from release.samples import FLAGGED, KEYED_BY_ID, LISTED, state_of

INPUTS = "--engine --var --var-file --provider-schema"
REPORTING = f"{INPUTS} --environment --state --format --baseline --fail-on"
FLAGS = {
    "check": f"{REPORTING} --write-baseline",
    "fix": f"{REPORTING} --unsafe --diff",
    "explain": f"{INPUTS} --environment --state",
    "inputs": f"{INPUTS} --format",
    "serve": "--stdio",
}
BY_ID_ONLY_IN_PROD = """
-- off.tfvars --
by_id = false
-- .tfkeys.toml --
[environments.dev]
variables = { by_id = false }
[environments.prod]
variables = { by_id = true }
"""


@pytest.mark.parametrize("command", FLAGS)
def test_help_lists_the_command_and_its_flags(tfkeys, command):
    assert re.search(rf"^ +{command} ", tfkeys("--help").out, re.MULTILINE)
    result = tfkeys(command, "--help")
    assert result.status == 0
    assert set(FLAGS[command].split()) <= set(re.findall(r"--[a-z-]+", result.out))


def test_the_program_prints_its_version():
    done = subprocess.run([sys.executable, "-m", "tfkeys", "--version"], capture_output=True, text=True, check=True)
    assert re.fullmatch(r"tfkeys \d+\.\d+\.\d+\S*\n", done.stdout)


@pytest.mark.parametrize("arguments", [[], ["chekc"], ["check", "--no-such-flag"], ["explain"], ["inputs"]])
def test_wrong_usage_exits_with_2(tfkeys, arguments):
    result = tfkeys(*arguments)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("tfkeys: ")


@pytest.mark.parametrize("command", ["check", "fix"])
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 1),
        (["--environment", "dev"], 0),
        (["--environment", "dev", "--environment", "prod"], 1),
        (["--var", "by_id=false"], 0),
        (["--var-file", "off.tfvars"], 0),
        (["--var-file", "off.tfvars", "--var", "by_id=true"], 1),
        (["--fail-on", "never"], 0),
        (["--fail-on", "warning"], 1),
        (["--fail-on", "information"], 1),
        (["--engine", "terraform-0.13"], 1),
        (["--engine", "tofu-1.6.2"], 1),
        (["--engine", "pulumi"], 2),
        (["nowhere"], 2),
    ],
)
def test_check_and_fix_take_the_same_options(tfkeys, command, arguments, status):
    tfkeys.write(FLAGGED + BY_ID_ONLY_IN_PROD)
    assert tfkeys(command, *arguments).status == status


@pytest.mark.parametrize(("name", "mark"), [("json", '"diagnostics"'), ("sarif", '"runs"'), ("github", "::error ")])
def test_fix_reports_what_is_left_in_every_format(tfkeys, name, mark):
    tfkeys.write(KEYED_BY_ID)
    result = tfkeys("fix", "--format", name)
    assert result.status == 1
    assert mark in result.out


def test_fix_takes_several_paths(tfkeys):
    tfkeys.write("".join(f"-- {name}/main.tf --\n{LISTED}" for name in "abc"))
    assert tfkeys("fix", "--unsafe", "a", "b", "--not-deployed").status == 0
    assert [tfkeys.read(f"{name}/main.tf") == LISTED for name in "abc"] == [False, False, True]


def test_fix_leaves_a_baselined_finding_alone(tfkeys):
    tfkeys.write(KEYED_BY_ID)
    assert tfkeys("check", "--write-baseline", "accepted.json").status == 0
    assert tfkeys("fix", "--unsafe", "--baseline", "accepted.json").status == 0
    assert tfkeys.read("main.tf") == KEYED_BY_ID


def test_the_diff_is_a_patch_on_standard_output(tfkeys):
    tfkeys.write(KEYED_BY_ID)
    result = tfkeys("fix", "--unsafe", "--diff", "--not-deployed")
    assert (result.status, tfkeys.read("main.tf")) == (1, KEYED_BY_ID)
    assert result.out.startswith("--- a/main.tf\n+++ b/main.tf\n@@ ")
    assert all(line[0] in "-+@ " for line in result.out.splitlines())


def shown_state(key):
    resources = [
        {"address": "terraform_data.source", "values": {"id": key}},
        {"address": f'terraform_data.copy["{key}"]', "values": {"id": "copy"}},
    ]
    return json.dumps({"format_version": "1.0", "values": {"root_module": {"resources": resources}}})


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("terraform.tfstate", state_of("id-1"), []),
        ("terraform.tfstate.d/prod/terraform.tfstate", state_of("id-1"), []),
        ("pulled.json", state_of("id-1"), ["--state", "pulled.json"]),
        ("shown.json", shown_state("id-1"), ["--state", "shown.json"]),
        ("env=prod.json", state_of("id-1"), ["--state", "env=prod.json"]),
    ],
    ids=["local", "workspace", "pulled", "shown", "equals-sign"],
)
def test_fix_moves_the_instances_of_a_state(tfkeys, name, text, arguments):
    tfkeys.write(f"{KEYED_BY_ID}-- {name} --\n{text}")
    assert tfkeys("fix", "--unsafe", *arguments).status == 0
    assert 'from = terraform_data.copy["id-1"]' in tfkeys.read("main.tf")


def test_fix_takes_several_states_of_one_root(tfkeys):
    tfkeys.write(f"{KEYED_BY_ID}-- dev.json --\n{state_of('id-1')}\n-- prod.json --\n{state_of('id-2')}")
    assert tfkeys("fix", "--unsafe", "--state", "prod.json", "--state", "dev.json").status == 0
    assert all(f'from = terraform_data.copy["{key}"]' in tfkeys.read("main.tf") for key in ("id-1", "id-2"))


@pytest.mark.parametrize("subject", ["main.tf:6", "main.tf:6:14"])
def test_explain_takes_a_place_and_the_inputs(tfkeys, subject):
    tfkeys.write(f"{FLAGGED}{BY_ID_ONLY_IN_PROD}-- state.json --\n{state_of('id-1')}")

    def finds(*arguments):
        result = tfkeys("explain", subject, *arguments)
        assert result.status == 0
        return re.findall(r"(\w+)\[unknown-for-each\]", result.out)

    assert finds("--engine", "tofu-1.9") == ["error"]
    assert finds("--environment", "prod", "--state", "state.json") == ["warning"]
    assert finds("--environment", "dev") == finds("--var", "by_id=false") == finds("--var-file", "off.tfvars") == []
