import pytest

STACK = """
    variable "zones" {
      type = list(string)
    }
    variable "password" {
      default   = { user = "hunter2" }
      sensitive = true
    }
    resource "terraform_data" "a" {}
    locals {
      sizes = { a = 1, b = 2.5 }
    }
    -- dev.tfvars --
    zones = ["a"]
    -- prod.tfvars --
    zones = ["a", "c"]
    -- .tfkeys.toml --
    [environments.dev]
    var-files = ["dev.tfvars"]
    [environments.prod]
    var-files = ["prod.tfvars"]
    workspace = "live"
"""


@pytest.fixture
def evaluate(project):
    project.write(STACK)
    return lambda *arguments: project.run("eval", *arguments)


def test_every_environment_is_answered(evaluate):
    assert evaluate("var.zones", "--format", "json").json == {
        "values": [
            {"root": ".", "environment": "dev", "type": "list(string)", "value": ["a"]},
            {"root": ".", "environment": "prod", "type": "list(string)", "value": ["a", "c"]},
        ]
    }
    assert evaluate("terraform.workspace") == (0, '# dev\n"default"\n# prod\n"live"\n', "")


def test_one_deployment_prints_a_bare_value_and_takes_the_options_of_check(evaluate):
    assert evaluate("var.zones", "--environment", "dev", "--var", 'zones=["z"]').out == '["z"]\n'
    assert evaluate("[local.sizes, null]", "--format", "json").json["values"][0]["value"] == [{"a": 1, "b": 2.5}, None]


def test_a_long_value_is_not_cut(evaluate):
    out = evaluate('[[[[range(40), format("%0100d", 7)]]]]', "--environment", "dev").out
    assert "39" in out and "0" * 99 + "7" in out and "…" not in out


def test_a_value_that_is_not_wholly_known_has_only_a_display(evaluate):
    first = evaluate("[1, terraform_data.a.id]", "--format", "json").json["values"][0]
    assert first["display"] == "[1, (known after apply)]" and "value" not in first


@pytest.mark.parametrize("format_", ["text", "json"])
@pytest.mark.parametrize(
    "expression", ["var.password", "{ a = var.password }", "var.password.other", "local.sizes[var.password.user]"]
)
def test_a_sensitive_value_and_its_keys_stay_hidden(evaluate, expression, format_):
    result = evaluate(expression, "--format", format_)
    assert result.out and "hunter2" not in result.out + result.err and "user" not in result.out + result.err


def test_an_expression_that_fails_in_one_environment_exits_with_1(evaluate):
    result = evaluate("var.zones[1]")
    assert result.status == 1
    assert result.out == (
        '# dev\n(no value: there is no such element: 1 was looked up in a list with 1 element)\n# prod\n"c"\n'
    )
    assert evaluate("local.missing", "--format", "json").json["values"][0]["error"] == "local.missing is not declared"


def test_bad_input_exits_with_2(evaluate):
    assert evaluate("1 +")[::2] == (
        2,
        "tfkeys: the expression is not valid HCL at character 3: expected an expression, found the end of the line\n",
    )
    assert evaluate("1", "--state", "main.tf").status == 2
    assert evaluate("1", "--environment", "staging").status == 2


def test_a_root_that_lacks_the_name_is_left_out(project):
    project.write("-- a/main.tf --\nlocals {\n  x = 1\n}\n-- b/main.tf --\nlocals {\n  y = 2\n}\n")
    assert project.run("eval", "local.y") == (0, "2\n", "")
    assert project.run("eval", "path.module").out == '# a\n"."\n# b\n"."\n'


def test_it_says_what_was_not_analysed(project):
    result = project.write('module "vpc" {\n  source = "acme/vpc/aws"\n}\n').run("eval", "module.vpc.id")
    assert result.out == "(depends on module.vpc)\n"
    assert "module.vpc was not analysed, because it is not installed" in result.err
