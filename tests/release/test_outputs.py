"""The rule codes, output fields and written files of release f58d90b. More may be added, and none may go."""

import json
from types import NoneType

import pytest

from release.samples import FLAGGED, KEYED_BY_ID, OWN_PROVIDER

POSITION = {"file": str, "line": int, "column": int}
CHECK = {
    "diagnostics": [
        {
            **POSITION,
            **dict.fromkeys(["code", "severity", "message", "address", "root"], str),
            "blame": POSITION,
            "behind": dict | NoneType,
            "trace": [{**POSITION, "message": str}],
            "fixes": [{"title": str, "safety": str}],
            "commands": [str],
            "environments": [str],
        }
    ],
    "roots": [{"path": str, "engine": str, "engine_from": str}],
    "summary": {
        **dict.fromkeys(["sites", "undecided", "modules_not_analysed", "in_baseline"], int),
        "undecided_by_cause": dict,
    },
}
REGION = dict.fromkeys(["startLine", "startColumn", "endColumn"], int)
LOCATION = {"physicalLocation": {"artifactLocation": {"uri": str}, "region": REGION}}
SARIF_RULE = {"id": str, "shortDescription": {"text": str}, "help": {"text": str, "markdown": str}}
SARIF_RESULT = {
    "ruleId": str,
    "ruleIndex": int,
    "level": str,
    "message": {"text": str},
    "locations": [LOCATION],
    "partialFingerprints": {"tfkeys/v1": str},
    "codeFlows": [{"threadFlows": [{"locations": [{"location": {**LOCATION, "message": {"text": str}}}]}]}],
}
SARIF_RUN = {
    "tool": {"driver": {"name": str, "version": str, "rules": [SARIF_RULE]}},
    "invocations": [{"executionSuccessful": bool, "toolExecutionNotifications": list}],
    "columnKind": str,
    "results": [SARIF_RESULT],
}
SITE = {**POSITION, "address": str, "argument": str, "when": str | NoneType}
NEED = {"path": str, "need": str, "message": str, "sites": [SITE]}
INPUTS = {
    "module": str,
    "engine": str,
    "inputs": [{"variable": str, "summary": str, "declared": POSITION, "needs": [NEED]}],
    "not_analysed": list,
    "summary": {"variables": int, "sites": int},
}

FRAGILE = (
    'variable "ids" {\n  type = list(string)\n}\nresource "terraform_data" "a" {\n  for_each = toset(var.ids)\n}\n'
)
SOURCE = 'resource "terraform_data" "source" {}\n'


def site(argument):
    return f'resource "terraform_data" "it" {{\n  {argument}\n}}\n'


def marked(mark):
    return f'variable "on" {{\n  default = true\n  {mark} = true\n}}\n' + site("for_each = var.on ? { a = 1 } : {}")


# For each code that `check` reports: its level, and a configuration that has it.
RULES = {
    "unknown-for-each": ("error", KEYED_BY_ID),
    "unknown-count": ("error", SOURCE + site("count = length(terraform_data.source.id)")),
    "unknown-enabled": ("error", SOURCE + site('lifecycle { enabled = terraform_data.source.id == "a" }')),
    "sensitive-keys": ("error", marked("sensitive")),
    "ephemeral-keys": ("error", marked("ephemeral")),
    "invalid-for-each": ("error", site('for_each = ["a"]')),
    "invalid-count": ("error", site("count = -1")),
    "module-not-installed": ("information", 'module "m" {\n  source = "example/m/null"\n}\n'),
    "not-analysed": ("information", 'module "m" {\n  source = "../../elsewhere"\n}\n'),
    "syntax-error": ("error", "locals {\n  a = [\n"),
    "unreadable-file": ("error", SOURCE),
    "unused-ignore": ("warning", f"# tfkeys-ignore: unknown-count\n{SOURCE}"),
}


def assert_has(value, shape, path="document"):
    """A dict is the fields that it must have, a list is the shape of each item, and anything else is a type."""
    if isinstance(shape, dict):
        for name, inner in shape.items():
            assert name in value, f"{path} has no {name}"
            assert_has(value[name], inner, f"{path}.{name}")
    elif isinstance(shape, list):
        assert isinstance(value, list) and value, f"{path} has no items"
        for item in value:
            assert_has(item, shape[0], f"{path}[]")
    else:
        assert isinstance(value, shape), f"{path} is {value!r}"


def test_the_fields_of_check(tfkeys):
    tfkeys.write(f"{KEYED_BY_ID}-- .tfkeys.toml --\n[environments.prod]\n")
    document = tfkeys.json("check", "--format", "json", "--engine", "terraform-1.9")
    assert_has(document, CHECK)
    (found,) = document["diagnostics"]
    assert (found["root"], found["environments"], found["fixes"][0]["safety"]) == (".", ["prod"], "unsafe")
    assert found["commands"] == ["terraform apply -target terraform_data.source"]
    assert document["roots"][0]["engine"] == "terraform-1.9.0"


def test_an_error_behind_another_names_its_place(tfkeys):
    tfkeys.write(KEYED_BY_ID + site("count = length(terraform_data.copy) + length(terraform_data.source.id)"))
    first, second = tfkeys.json("check", "--format", "json")["diagnostics"]
    assert (first["behind"], second["behind"]["file"], second["behind"]["line"]) == (None, "main.tf", 3)


def test_undecided_sites_are_counted_by_cause(tfkeys):
    tfkeys.write(FRAGILE)
    summary = tfkeys.json("check", "--format", "json")["summary"]
    assert (summary["sites"], summary["undecided"], list(summary["undecided_by_cause"].values())) == (1, 1, [1])


def test_the_fields_of_sarif(tfkeys):
    tfkeys.write(KEYED_BY_ID)
    document = tfkeys.json("check", "--format", "sarif")
    assert_has(document, {"$schema": str, "version": str, "runs": [SARIF_RUN]})
    (run,) = document["runs"]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} >= {*RULES, "fragile-input"}
    # Code scanning would reopen every dismissed alert if this changed.
    assert run["results"][0]["partialFingerprints"]["tfkeys/v1"] == ". terraform_data.copy unknown-for-each"


def test_the_fields_of_inputs(tfkeys):
    tfkeys.write(FRAGILE)
    document = tfkeys.json("inputs", ".", "--format", "json")
    assert_has(document, INPUTS)
    assert document["inputs"][0]["variable"] == "ids"
    assert [tfkeys("inputs", ".", "--format", name).status for name in ("text", "markdown")] == [0, 0]


@pytest.mark.parametrize("code", RULES)
def test_a_rule_keeps_its_code_and_level(tfkeys, code):
    level, fixture = RULES[code]
    tfkeys.write(fixture)
    if code == "unreadable-file":
        (tfkeys.folder / "linked.tf").symlink_to("gone.tf")
    engine = "tofu-1.11" if code == "unknown-enabled" else "terraform-1.15"
    found = tfkeys.json("check", "--format", "json", "--engine", engine)["diagnostics"]
    assert (code, level) in [(it["code"], it["severity"]) for it in found]


@pytest.mark.parametrize("code", [*RULES, "fragile-input"])
def test_a_rule_has_a_page_and_can_be_set(tfkeys, code):
    assert tfkeys("explain", code).out.startswith(f"# {code}\n")
    tfkeys.write(f'{SOURCE}-- .tfkeys.toml --\n[rules]\n{code} = "warning"\n')
    assert tfkeys("check").status == 0


@pytest.mark.parametrize("command", ["check", "fix"])
def test_a_provider_schema_is_used(tfkeys, command):
    tfkeys.write(OWN_PROVIDER)
    assert [tfkeys(command).status, tfkeys(command, "--provider-schema", "schema.json").status] == [0, 1]


def test_terraforms_environment_variables_are_read(tfkeys, monkeypatch):
    tfkeys.write(FLAGGED.replace("var.by_id ?", 'var.by_id && terraform.workspace == "prod" ?'))
    monkeypatch.setenv("TF_WORKSPACE", "prod")
    assert tfkeys("check").status == 1
    monkeypatch.setenv("TF_VAR_by_id", "false")
    assert tfkeys("check").status == 0


def test_a_written_baseline_is_still_version_1(tfkeys):
    tfkeys.write(KEYED_BY_ID)
    tfkeys("check", "--write-baseline", "accepted.json")
    written = json.loads(tfkeys.read("accepted.json"))
    assert written["version"] == 1
    (entry,) = written["findings"]
    assert entry.items() >= {"root": ".", "address": "terraform_data.copy", "code": "unknown-for-each"}.items()
