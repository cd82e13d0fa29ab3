"""A fix must not have a file read, or anything looked up, before what it waited for has been applied."""

import pytest

from refactor.rewriting import holds

SCRIPT = """
resource "terraform_data" "script" {
  input = "made.txt"
  provisioner "local-exec" {
    command = "COMMAND"
  }
}
"""
WRITES = SCRIPT.replace("COMMAND", "date > made.txt")
CALL = 'module "m" {\n  source     = "./m"\n  depends_on = [AWAITED]\n}\n'
NAMES = """\
-- m/names.txt --
a
-- m/main.tf --
data "local_file" "names" {
  filename = "${path.module}/names.txt"
}
resource "terraform_data" "it" {
  for_each = toset(split(",", data.local_file.names.content))
}
"""


def waiting_for(awaited):
    return CALL.replace("AWAITED", awaited)


def reason(fixes):
    assert not any(fix.texts for fix in fixes)
    return fixes[-1].reason


@pytest.mark.parametrize(
    "repetition",
    [
        'for_each = fileset(terraform_data.script.output, "*")',
        "count = fileexists(terraform_data.script.output) ? 1 : 0",
    ],
)
def test_a_path_stays_unknown_while_a_script_may_make_the_file(stack, repetition):
    site = f'resource "terraform_data" "it" {{\n  {repetition}\n}}\n'
    assert reason(stack.fixes(WRITES + site)).endswith("would run before terraform_data.script is applied.")
    assert stack.fixes('resource "terraform_data" "script" {\n  input = "made.txt"\n}\n' + site)[0].texts


@pytest.mark.parametrize(
    ("command", "is_fixed"),
    [("sleep 1 && touch ready", True), ("sh generate.sh", False), ("true; make", False), ("touch m/*", False)],
)
def test_only_plain_commands_are_taken_to_spare_a_modules_file(stack, command, is_fixed):
    fixes = stack.fixes(SCRIPT.replace("COMMAND", command) + waiting_for("terraform_data.script") + NAMES)
    assert bool(fixes[0].texts) == is_fixed


def test_an_external_program_may_write_it_too(stack):
    program = 'resource "terraform_data" "a" {}\ndata "external" "script" {\n  program = ["./generate.sh"]\n}\n'
    fixes = stack.fixes(program + waiting_for("data.external.script, terraform_data.a") + NAMES)
    assert "would be read before data.external.script" in reason(fixes)


PATHS = """\
-- m/main.tf --
data "null_data_source" "paths" {
  inputs = { all = "made.txt" }
}
resource "terraform_data" "it" {
  for_each = toset(split(",", data.null_data_source.paths.outputs.all))
}
output "path" {
  value = data.null_data_source.paths.outputs.all
}
"""


def test_a_reader_outside_the_module_goes_on_waiting(stack):
    reader = 'data "local_file" "made" {\n  filename = module.m.path\n}\n'
    assert "data.local_file.made" in reason(stack.fixes(WRITES + waiting_for("terraform_data.script") + reader + PATHS))


def test_an_awaited_instance_need_not_exist(stack):
    optional = 'resource "terraform_data" "a" {\n  count = 1\n}\n'
    _, files = stack.fix(optional + waiting_for("terraform_data.a[0]") + PATHS)
    holds(files["main.tf"], "wait_for = [try(terraform_data.a[0], null)]")


def test_an_ephemeral_resource_goes_on_waiting(stack):
    secret = 'ephemeral "random_password" "it" {\n  length = 8\n}\n'
    _, files = stack.fix(WRITES + waiting_for("terraform_data.script") + PATHS + secret)
    holds(files["m/main.tf"], "length = 8 depends_on = [var.wait_for]")


def writer(body, type_="local_file"):
    return f'resource "{type_}" "w" {{\n  {body}\n}}\n'


def provisioned(body):
    return writer(f'provisioner "local-exec" {{\n    {body}\n  }}', "terraform_data")


EACH_FILE = NAMES.replace(
    'filename = "${path.module}/names.txt"',
    'for_each = toset(["names.txt", "other.txt"])\n  filename = "${path.module}/${each.key}"',
).replace("names.content", 'names["other.txt"].content')


@pytest.mark.parametrize(
    ("awaited", "module"),
    [
        (provisioned('command = "echo b > m/other.txt"'), EACH_FILE + "-- m/other.txt --\na\n"),
        (provisioned('command = "sleep 1"'), EACH_FILE),
        (provisioned('command = "sleep ${terraform_data.n.id}"') + 'resource "terraform_data" "n" {}\n', NAMES),
        (provisioned('command = "sleep 1"\n    interpreter = ["./generate.sh"]'), NAMES),
        (writer('output_path = "m/names.txt"', "archive_file"), NAMES),
        (writer('for_each = toset(["a.txt", "names.txt"])\n  filename = "m/${each.key}"'), NAMES),
        (writer("filename = terraform_data.n.id") + 'resource "terraform_data" "n" {}\n', NAMES),
    ],
)
def test_no_instance_reads_a_file_that_what_it_waited_for_may_write(stack, awaited, module):
    fixes = stack.fixes(awaited + waiting_for(awaited.split('"')[1] + ".w") + module)
    assert not any(fix.texts for fix in fixes)
    assert any("may read what" in fix.reason or "is not there" in fix.reason for fix in fixes)


ZONES = """\
-- m/main.tf --
data "aws_availability_zones" "all" {}
resource "terraform_data" "it" {
  for_each = toset(data.aws_availability_zones.all.names)
}
"""


@pytest.mark.parametrize(("awaited", "is_fixed"), [("aws_vpc", True), ("aws_ec2_availability_zone_group", False)])
def test_zones_are_not_listed_before_an_opt_in(stack, awaited, is_fixed):
    fixes = stack.fixes(f'resource "{awaited}" "a" {{}}\n' + waiting_for(f"{awaited}.a") + ZONES)
    assert any(fix.texts for fix in fixes) == is_fixed
