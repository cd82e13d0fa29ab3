"""A report shows no more of an input than Terraform's own error would, and nothing of a value that it masks."""

import pytest

FORMATS = ["text", "json", "sarif", "github"]
MODULE = 'variable "it" {\n  type = %s\n}\nresource "terraform_data" "it" {\n  input = %s\n}\n'
IN_A_UNIT = '-- live/terragrunt.hcl --\nterraform {\n  source = "../app"\n}\ninputs = {\n  it = %s\n}\n'
IN_A_VAR_FILE = "-- app/terraform.tfvars --\nit = %s\n"


def reports(project):
    results = [project.run("check", "--format", name) for name in FORMATS]
    assert [result.status for result in results] == [1] * len(FORMATS)
    return "".join(result.out + result.err for result in results)


@pytest.mark.parametrize("given", [IN_A_UNIT, IN_A_VAR_FILE])
@pytest.mark.parametrize(
    ("type_", "expression", "value"),
    [
        ("map(string)", 'var.it["regoin"]', '{ region = "eu", token = "hunter2", hunter2 = "x" }'),
        ("map(string)", 'lookup(var.it, "regoin")', '{ region = "eu", token = "hunter2" }'),
        ("list(string)", "var.it[2]", '["a", "hunter2"]'),
        ("list(string)", "one(var.it)", '["a", "hunter2"]'),
        ("list(string)", '"a-${var.it}"', '["a", "hunter2"]'),
        ("list(number)", "var.it", '[1, "hunter2"]'),
        ("number", "var.it", '"hunter2"'),
        ("string", "[1][length(var.it)]", '"hunter2"'),
    ],
)
def test_the_values_beside_a_fault_are_not_shown(project, given, type_, expression, value):
    if (given, type_) == (IN_A_UNIT, "number"):
        expression = "tonumber(var.it)"
    assert "hunter2" not in reports(project.write("-- app/main.tf --\n" + MODULE % (type_, expression) + given % value))


@pytest.mark.parametrize(
    "expression", ["tonumber(var.it)", "{ a = 1 }[var.it]", "tonumber(upper(var.it))", "var.it + 1"]
)
def test_an_input_that_is_masked_in_its_line_is_not_in_the_message(project, expression):
    project.write("-- app/main.tf --\n" + MODULE % ("string", expression) + IN_A_UNIT % '"hunter2"')
    assert "hunter2" not in reports(project).lower()


@pytest.mark.parametrize(("message", "is_shown"), [("Too short.", True), ("${var.it} is too short.", False)])
def test_nor_in_an_error_message_that_quotes_it(project, message, is_shown):
    validation = f'  validation {{\n    condition     = length(var.it) > 9\n    error_message = "{message}"\n  }}\n'
    text = reports(
        project.write(f'-- app/main.tf --\nvariable "it" {{\n{validation}}}\n' + IN_A_VAR_FILE % '"hunter2"')
    )
    assert ("hunter2" in text, "oo short" in text) == (False, is_shown)


def test_the_keys_of_a_table_in_the_code_are_still_listed(project):
    code = "locals {\n  sizes = { dev = 1, production = 2 }\n}\n" + MODULE % ("string", "local.sizes[var.it]")
    (message,) = project.write("-- app/main.tf --\n" + code + IN_A_VAR_FILE % '"prod"').check().messages
    assert 'has no key "prod": it has only "dev", "production"' in message


def test_masking_leaves_code_readable(project):
    unit = IN_A_UNIT % 'format("%s-hunter2", "${local.a.b}-${local.a.c}")' + 'locals {\n  a = { b = "x", c = "y" }\n}\n'
    text = project.write("-- app/main.tf --\n" + MODULE % ("string", "tonumber(var.it)") + unit).run("check").out
    assert 'it = format("**********", "${local.a.b}*${local.a.c}")' in text


def test_a_password_in_a_source_is_never_printed(project):
    project.write('module "m" { source = "git::https://me:hun/ter2@example.com/m.git?ref=v1&sshkey=hunter2" }\n')
    project.write('-- b/main.tf --\nmodule "m" { source = "git::https://me:hunter2@example.com/m.git" x }\n')
    assert "ter2" not in reports(project)


@pytest.mark.parametrize(
    "block",
    [
        'resource "aws_db_instance" "it" {\n  password = "hunter2"\n  a = 1\n}\n',
        'resource "aws_ssm_parameter" "it" {\n  value = "hunter2"\n  a = 1\n}\n',
        'provider "aws" {\n  secret_key = "hunter2"\n  a = 1\n}\n',
        'module "m" {\n  source = "git::https://me:hunter2@example.com/m.git"\n  a = 1\n}\n',
    ],
)
def test_the_context_of_a_patch_stops_short_of_a_sensitive_argument(project, capsys, block):
    from tfkeys.cli.patches import print_patch

    print_patch({str(project.folder / "main.tf"): (block, block.replace("a = 1", "a = 2"))})
    patch = capsys.readouterr().out
    assert ("+  a = 2" in patch, "hunter2" in patch) == (True, False)
