"""Verification withholds a harmful edit whichever rewrite proposes it. Each test spells out its proposal."""

import re
from contextlib import suppress

import pytest

from support import findings_in, not_deployed_without_a_backend, open_workspace, write
from tfkeys.checks.findings import error_of
from tfkeys.config.addresses import parse_address
from tfkeys.edit.editor import Edited
from tfkeys.refactor.model import DoesNotApply, Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.verify import verification
from tfkeys.refactor.verify.verification import Cure, verify
from tfkeys.values.errors import LimitError

SOURCES = """
resource "terraform_data" "a" {}
resource "terraform_data" "b" {}
"""
BY_ID = "toset([terraform_data.a.id, terraform_data.b.id])"
BY_NAME = "{ a = terraform_data.a.id, b = terraform_data.b.id }"


def site(for_each=BY_ID, body="input = each.value", more=""):
    return f'{SOURCES}resource "terraform_data" "it" {{\n  for_each = {for_each}\n  {body}\n}}\n{more}\n'


def variable(name, type_, default):
    return f'variable "{name}" {{\n  type = {type_}\n  default = {default}\n}}\n'


@pytest.fixture
def prove(tmp_path):
    def outcome(fixture, *replacements, **fields):
        files = write(tmp_path, fixture)
        workspace = open_workspace(tmp_path, states=not_deployed_without_a_backend(tmp_path))
        finding = next(it for it in findings_in(workspace) if it.trace and not it.behind)
        error = error_of(finding, workspace.plan(finding.deployment))
        texts = {}
        for old, new in replacements:
            (name,) = [name for name, text in files.items() if old in text]
            path = str(tmp_path.resolve() / name)
            texts[path] = texts.get(path, files[name]).replace(old, new, 1)
        with suppress(DoesNotApply):
            proposal = Proposal("Edit it", Edited(texts, ()), **fields)
            return verify(proposal, Project(workspace), Cure(error, finding.deployment))

    return outcome


def test_a_sound_edit_passes_and_new_keys_are_never_safe(prove):
    fix = prove(site(), (BY_ID, BY_NAME))
    assert (fix.safety, fix.title) == ("unsafe", "Edit it (only if nothing is deployed yet)")


@pytest.mark.parametrize("new", ["toset([terraform_data.a.id])", "{ a = "])
def test_an_edit_that_does_not_cure_the_error_or_does_not_parse_is_no_fix(prove, new):
    assert prove(site(), (BY_ID, new)) is None


LOOKUP = "terraform_data.it[terraform_data.a.id]"
STILL_BY_OLD_KEY = {
    "an argument": ("input = each.key", ""),
    "a provisioner": ('provisioner "local-exec" {\n command = each.key\n }', ""),
    "a connection": ("connection {\n host = each.key\n }", ""),
    "a precondition": (
        'lifecycle {\n precondition {\n condition = length(each.key) > 1\n error_message = "x"\n }\n }',
        "",
    ),
    "a check": ("", f'check "c" {{\n assert {{\n condition = {LOOKUP}.id != ""\n error_message = "x"\n }}\n}}'),
    "an output": ("", 'output "o" {\n value = keys(terraform_data.it)\n}'),
    "a local that nothing reads": ("", f"locals {{\n first = {LOOKUP}\n}}"),
    "a provider": ("", 'provider "aws" {\n token = join("", keys(terraform_data.it))\n}'),
    "a function that tfkeys cannot run": (
        "input = provider::aws::arn_parse(each.key)",
        'terraform {\n  required_providers {\n    aws = { source = "hashicorp/aws" }\n  }\n}\n',
    ),
    "a text that is taken apart": ("input = substr(each.key, 0, 0)", ""),
}


@pytest.mark.parametrize("name", STILL_BY_OLD_KEY)
def test_whatever_reads_the_old_keys_is_seen(prove, name):
    fix = prove(site(BY_ID, *STILL_BY_OLD_KEY[name]), (BY_ID, BY_NAME))
    assert fix.reason and not fix.texts


@pytest.mark.parametrize("keys", ["ab", "ba"])
def test_an_order_that_came_from_the_ids_must_not_come_from_the_names(prove, keys):
    named = f"{{ {keys[0]} = terraform_data.a.id, {keys[1]} = terraform_data.b.id }}"
    fixture = site(more='output "o" {\n value = [for it in terraform_data.it : it.input]\n}')
    assert prove(fixture, (BY_ID, named)).reason.endswith("would change value of output.o.")


def test_what_cannot_be_told_is_not_the_same(prove):
    fixture = site(body='input = each.value\n triggers_replace = "${var.env}-a"', more='variable "env" {}')
    assert prove(fixture, (BY_ID, BY_NAME), ('"${var.env}-a"', '"${var.env}-${"a"}"')).texts
    fix = prove(fixture, (BY_ID, BY_NAME), ("var.env}", "lower(var.env)}"))
    assert "cannot" in fix.reason


@pytest.mark.parametrize(
    ("declaration", "old", "when"),
    [
        (variable("on", "bool", "true"), f"var.on ? {BY_ID} : []", "with var.on the other way"),
        (variable("on", "string", '"x"'), f'var.on != "" ? {BY_ID} : []', "with var.on empty"),
        (variable("on", "string", '"x"'), f"var.on != null ? {BY_ID} : []", "with var.on null"),
        (variable("on", "string", '"dev"'), f'var.on != "prod" ? {BY_ID} : []', "with var.on set to another value"),
        (variable("on", "number", "1"), f"var.on < 5 ? {BY_ID} : []", "with var.on set to another value"),
        (
            variable("on", "string", '"dev"') + "locals {\n by_stage = { dev = true, prod = false }\n}",
            f"local.by_stage[var.on] ? {BY_ID} : []",
            "with var.on set to another value",
        ),
        (variable("on", "any", "{}"), f"length(var.on) == 0 ? {BY_ID} : []", "with var.on set"),
        (variable("on", "list(any)", "[]"), f"length(var.on) == 0 ? {BY_ID} : []", "with var.on set"),
        (variable("on", "list(string)", '["x"]'), f"length(var.on) > 0 ? {BY_ID} : []", "with var.on empty"),
        (variable("on", "object({ a = bool })", "{ a = true }"), f"var.on.a ? {BY_ID} : []", "the other way"),
        (
            variable("x", "bool", "true") + variable("y", "bool", "true"),
            f"var.x || var.y ? {BY_ID} : []",
            "with var.x and var.y the other way",
        ),
        (variable("on", "string", '"dev"'), f'!can(regex("^prod", var.on)) ? {BY_ID} : []', "set to another value"),
        (
            variable("x", "string", '"dev"') + variable("y", "bool", "true"),
            f'var.x != "prod" || var.y ? {BY_ID} : []',
            "with var.x set to another value and with var.y the other way",
        ),
        (
            'variable "on" {\n default = true\n}',
            f"var.on == true || var.on == false || var.on == null ? {BY_ID} : []",
            "TF_VAR_ give it",
        ),
        (
            "-- envs/default.json --\ntrue\n-- envs/prod.json --\nfalse",
            f'jsondecode(file("${{path.module}}/envs/${{terraform.workspace}}.json")) ? {BY_ID} : []',
            "in another workspace",
        ),
        ("", f'terraform.workspace != "prod" ? {BY_ID} : []', "in another workspace"),
    ],
)
def test_an_edit_that_suits_only_todays_inputs_is_refused(prove, declaration, old, when):
    assert prove(site(old, more=declaration), (old, BY_NAME)).reason.endswith(f"{when}.")


TIERS = variable("tiers", "map(string)", '{ api = "a" }') + "locals {\n ids = " + BY_NAME + "\n}"
ZONES = variable("zones", "set(string)", '["x", "y"]')
ZONES += 'resource "terraform_data" "net" {\n for_each = var.zones\n}'


def test_duplicates_that_a_set_merged_must_stay_merged(prove):
    old = 'toset([for tier in var.tiers : lookup(local.ids, tier, "other")])'
    new = '{ for name, tier in var.tiers : name => lookup(local.ids, tier, "other") }'
    assert prove(site(old, more=TIERS), (old, new)).reason.endswith("with var.tiers holding a duplicate.")


def test_new_keys_must_outlive_an_insertion_that_the_old_ones_did(prove):
    old = "toset([for net in terraform_data.net : net.id])"
    by_position = "{ for at, net in values(terraform_data.net) : at => net.id }"
    assert "another element at its front" in prove(site(old, more=ZONES), (old, by_position)).reason
    assert prove(site(old, more=ZONES), (old, "{ for zone, net in terraform_data.net : zone => net.id }")).texts


def test_no_other_error_may_appear(prove):
    other = 'resource "terraform_data" "other" {\n count = 1\n}'
    fix = prove(site(more=other), (BY_ID, BY_NAME), ("count = 1", 'count = terraform_data.a.id == "" ? 0 : 1'))
    assert fix.reason.startswith("After the fix, terraform_data.other would have another error")


def test_no_other_error_may_appear_for_other_inputs(prove):
    other = variable("on", "bool", "true") + 'resource "terraform_data" "other" {\n count = var.on ? 1 : 0\n}'
    fix = prove(site(more=other), (BY_ID, BY_NAME), ("? 1 : 0", '? 1 : (terraform_data.a.id == "" ? 1 : 0)'))
    assert fix.reason.startswith(
        "After the fix, terraform_data.other would have another error with var.on the other way"
    )


def test_a_destroy_provisioner_may_not_read_each_value(prove):
    fixture = site(body='provisioner "local-exec" {\n when = destroy\n command = each.key\n }')
    assert "destroy provisioner" in prove(fixture, (BY_ID, BY_NAME), ("each.key", "each.value")).reason


def test_an_import_must_name_the_same_instance(prove):
    old, imported = 'toset(["old", terraform_data.a.id])', 'import {\n to = terraform_data.it["old"]\n id = "x"\n}'
    assert "import" in prove(site(old, more=imported), (old, '{ new = "old", a = terraform_data.a.id }')).reason
    assert prove(site(old, more=imported), (old, '{ old = "old", a = terraform_data.a.id }')).texts


def test_a_resource_must_go_on_waiting_unless_the_proposal_owns_up(prove):
    fixture = f'{SOURCES}resource "terraform_data" "it" {{\n count = terraform_data.a.id != "" ? 1 : 0\n}}'
    edit = 'terraform_data.a.id != "" ? 1 : 0', "1"
    assert prove(fixture, edit).reason == "After the fix, terraform_data.it would no longer wait for terraform_data.a."
    assert prove(fixture, edit, risk="loosens ordering", stops_waiting_for=[parse_address("terraform_data.a")]).texts


@pytest.mark.parametrize("path", ["local.path", '"out.json"'])
def test_a_data_source_is_not_read_before_what_it_reads_exists(prove, path):
    fixture = f"""
        resource "local_file" "out" {{
          filename = "out.json"
        }}
        locals {{
          path = "${{local_file.out.filename}}.copy"
        }}
        data "local_file" "in" {{
          filename   = {path}
          depends_on = [local_file.out]
        }}
        resource "terraform_data" "it" {{
          for_each   = toset(jsondecode(data.local_file.in.content))
          depends_on = [local_file.out, data.local_file.in]
        }}
    """
    reason = prove(fixture, ("depends_on = [local_file.out]", ""), risk="loosens ordering").reason
    assert reason == "After the fix, data.local_file.in would be read before local_file.out exists."


def test_the_apply_must_find_what_was_planned(prove):
    fixture = f"""{SOURCES}
locals {{
  rules = [for it in tolist(toset([{{ id = terraform_data.a.id, port = 1 }}, {{ id = terraform_data.b.id, port = 2 }}])) : it.port]
}}
resource "terraform_data" "it" {{
  count = length(local.rules)
  input = local.rules[count.index]
}}"""
    assert "contradict the plan" in prove(fixture, ("tolist(", "(")).reason


def test_a_forgotten_root_variable_must_go_on_failing(prove):
    fixture = site("var.names", more=variable("names", "set(string)", "null"))
    assert "left unset" in prove(fixture, ("var.names", "coalesce(var.names, [])")).reason


def test_a_value_stays_as_sensitive_as_it_was(prove):
    fixture = site(body="input = sensitive(each.value)")
    assert "sensitive" in prove(fixture, (BY_ID, BY_NAME), ("sensitive(each", "(each")).reason


POOLS = 'toset([{ name = "a", id = terraform_data.a.id }, { name = "b", id = "x" }])'


def test_safe_means_that_what_failed_goes_on_failing(prove):
    loop = f"{{ for pool in tolist({POOLS}) : pool.name => pool.id }}"
    fixture = site(loop, "input = [each.value, var.tags[0]]", variable("tags", "list(string)", '["x"]'))
    assert prove(fixture, ("tolist(", "(")).safety == "safe"
    fix = prove(fixture, ("tolist(", "("), ("var.tags[0]", 'try(var.tags[0], "")'))
    assert (fix.safety, fix.title) == ("unsafe", "Edit it (accepts inputs that fail today)")


def test_every_environment_of_the_root_must_be_cured(prove):
    fixture = site(f"var.on ? {BY_ID} : toset([terraform_data.a.id])", more=variable("on", "bool", "true"))
    fixture += "-- .tfkeys.toml --\n[environments.dev]\n[environments.prod.variables]\non = false\n"
    still_unknown = '{ (terraform_data.a.id == "" ? "none" : "a") = terraform_data.a.id }'
    fix = prove(fixture, (BY_ID, BY_NAME), ("toset([terraform_data.a.id])", still_unknown))
    assert re.fullmatch(r"After the fix, terraform_data.it would still fail. This was found in .*prod\.", fix.reason)


def test_what_would_fail_only_in_the_apply_is_named(prove):
    fix = prove(site(more=f"locals {{\n first = {LOOKUP}\n}}"), (BY_ID, BY_NAME))
    assert fix.reason == "After the fix, local.first would fail once its values are known."


def test_no_moved_block_is_written_to_a_key_that_is_not_known(prove, stack):
    stack.deploy({("", "terraform_data", "a", None): {"id": "x"}, ("", "terraform_data", "it", "x"): {}})
    old = "toset([terraform_data.a.id])"
    fix = prove(site(old, more='data "aws_vpc" "main" {}'), (old, "{ (data.aws_vpc.main.id) = terraform_data.a.id }"))
    assert fix.reason == "The new keys of terraform_data.it depend on a value that tfkeys was not given."


def test_a_json_file_is_not_edited(prove):
    fixture = site() + '-- more.tf.json --\n{"locals": {"name": "before"}}\n'
    assert prove(fixture, (BY_ID, BY_NAME), ("before", "after")).reason.startswith("The change would be in a JSON file")


def test_a_verification_that_is_cut_short_withholds_the_fix(prove, monkeypatch):
    def past_the_limit(*_):
        raise LimitError("it is too large")

    monkeypatch.setattr(verification, "same_behaviour", past_the_limit)
    fix = prove(site(), (BY_ID, BY_NAME))
    assert (fix.texts, fix.reason) == ({}, "tfkeys cannot verify the fix: it is too large.")


RETYPED = site(
    f"{{ for pool in tolist({POOLS}) : pool.name => pool.id }}", more=variable("tags", "list(string)", '["x"]')
)


def test_a_variable_of_another_type_is_never_safe(prove):
    fix = prove(RETYPED, ("tolist(", "("), ("list(string)", "set(string)"))
    assert (fix.safety, fix.title) == ("unsafe", "Edit it (changes a module's inputs)")


def test_a_root_that_may_be_deployed_keeps_the_types_of_its_inputs(prove):
    fixture = RETYPED + 'terraform {\n backend "s3" {}\n}\n'
    assert prove(fixture, ("tolist(", "(")).texts
    assert prove(fixture, ("tolist(", "("), ("list(string)", "set(string)")).needs_state


def test_nothing_new_may_fail_on_the_oldest_release_that_is_allowed(prove):
    declared = variable("logs", "object({ on = bool })", "{ on = true }")
    old = f"(var.logs == null ? false : var.logs.on == true) ? {BY_ID} : []"
    edit = old, f"var.logs != null && var.logs.on == true ? {BY_NAME} : {{}}"
    assert "would fail on Terraform 1.5.0 with var.logs null" in prove(site(old, more=declared), edit).reason
    assert prove(site(old, more=declared + 'terraform {\n  required_version = ">= 1.12"\n}\n'), edit).texts


def test_no_cycle_may_appear(prove):
    fixture = site(more='locals {\n  first = "x"\n  second = local.first\n}\n')
    assert "cycle of references" in prove(fixture, (BY_ID, BY_NAME), ('"x"', "local.second")).reason


def test_one_instance_that_never_planned_does_not_excuse_the_others(prove):
    call = (
        'module "m" {\n  source = "./m"\n  for_each = { web = { public = 443 }, api = [80] }\n  rules = each.value\n}\n'
    )
    module = '-- m/main.tf --\nvariable "rules" {}\n' + site("var.rules", "input = [each.key, each.value]")
    fix = prove(call + module, ("for_each = var.rules", "for_each = { for port in var.rules : port => port }"))
    assert "keeps the same instances" in fix.reason
