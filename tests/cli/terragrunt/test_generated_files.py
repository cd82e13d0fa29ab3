import json

import pytest

from terragrunt_units import MODULE, generate, heredoc, unit

FAILING = 'resource "terraform_data" "c" { for_each = toset([terraform_data.a.id]) }'
READS_STAGE = '-- app/stage.tf --\noutput "stage" {\n  value = var.stage\n}\n'
DECLARES_STAGE = json.dumps('variable "stage" { default = 1 }')
ACCOUNT = "${get_aws_account_id()}"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_finding_in_generated_code_is_on_its_line_and_column_in_the_block(project, newline):
    lines = [f'locals {{ role = "arn:{ACCOUNT}:$${{path.module}}" }}', "%{ if true }", FAILING, "%{ endif }"]
    project.write(MODULE + unit(generate(heredoc(*lines))))
    path = project.folder / "live/terragrunt.hcl"
    path.write_bytes(path.read_bytes().replace(b"\n", newline.encode()))
    [found] = project.check().json["diagnostics"]
    assert (found["severity"], found["file"], found["line"]) == ("error", "live/terragrunt.hcl", 8)
    assert found["column"] == 5 + FAILING.index("toset")


def test_a_column_in_quoted_text_allows_for_its_escapes(project):
    written = json.dumps("locals {}\n" + FAILING)
    [found] = project.write(MODULE + unit(generate(written))).check().json["diagnostics"]
    assert (found["line"], found["column"]) == (5, len("  contents = ") + written.index("toset") + 1)


@pytest.mark.parametrize(
    ("contents", "name"),
    [
        ('file("../shared/more.tf")', "more.tf"),
        ('templatefile("../shared/more.tpl", { id = run_cmd("a") })', "more.tpl"),
    ],
)
def test_a_finding_in_a_file_that_a_block_reads_is_in_that_file(project, contents, name):
    first = 'locals { id = "${id}" }' if name.endswith("tpl") else "locals {}"
    result = project.write(MODULE + unit(generate(contents)) + f"-- shared/{name} --\n{first}\n{FAILING}\n").check()
    assert result.found == [f"shared/{name}:2 error unknown-for-each"]
    assert [root["path"] for root in result.json["roots"]] == ["app"]


def test_text_keeps_its_lines_through_a_local_and_another_file(project):
    common = f"-- common.hcl --\n{generate(heredoc(f'# {ACCOUNT}', FAILING))}"
    more = 'locals { common = read_terragrunt_config("../common.hcl") }\ngenerate = local.common.generate'
    assert project.write(MODULE + common + unit(more)).check().found == ["common.hcl:6 error unknown-for-each"]


def test_a_generated_variable_is_declared_and_a_misspelt_one_is_not(project):
    project.write(MODULE + READS_STAGE + unit(generate(DECLARES_STAGE)))
    assert project.check().found == []
    assert project.write(READS_STAGE.replace("var.stage", "var.stgae")).check().found == [
        "app/stage.tf:2 error undeclared-name"
    ]


def test_each_unit_has_only_its_own_generated_files(project):
    result = project.write(MODULE + READS_STAGE + unit(generate(DECLARES_STAGE)) + unit(name="other")).check()
    assert [found["environments"] for found in result.json["diagnostics"]] == [["other"]]


@pytest.mark.parametrize(
    ("value", "count"),
    [(f'{{ a = "{ACCOUNT}", b = {ACCOUNT} }}', 2), (f'toset(["{ACCOUNT}"])', 1), (f"toset([{ACCOUNT}])", None)],
)
def test_an_opaque_string_leaves_the_keys_around_it_known(project, value, count):
    code = heredoc(f'resource "terraform_data" "c" {{ for_each = {value} }}')
    project.write("-- app/main.tf --\n" + unit(generate(code)))
    assert project.check().status == 0
    instances = project.run("list", "--format", "json").json["instances"]
    assert [each["certain"] for each in instances] == ([True, True] if count == 2 else [False])


def test_json_keeps_what_is_around_an_opaque_value(project):
    code = 'jsonencode({ locals = { ids = { a = get_aws_account_id(), b = jsondecode(run_cmd("a")) } } })'
    module = '-- app/main.tf --\noutput "a" {\n  value = [local.ids.b.any, local.ids.c]\n}\n'
    assert project.write(module + unit(generate(code, "more.tf.json"))).check().found == [
        "app/main.tf:2 error missing-attribute"
    ]


@pytest.mark.parametrize(
    ("contents", "path", "expected"),
    [
        ('run_cmd("a")', "more.tf", ["not-analysed"]),
        ('run_cmd("a")', "provider.tf", ["undeclared-name", "not-analysed"]),
        (heredoc(f'variable "{ACCOUNT}" {{}}'), "more.tf", ["not-analysed"]),
        (heredoc(f'variable "{ACCOUNT}" {{}}'), "provider.tf", ["not-analysed"]),
        (heredoc(f'%{{ if "{ACCOUNT}" == "1" }}', 'variable "a" {}', "%{ endif }"), "provider.tf", ["not-analysed"]),
        (heredoc(f'%{{ if "{ACCOUNT}" == "1" }}', 'variable "a" {}', "%{ endif }"), "more.tf", ["not-analysed"]),
        (heredoc(f'%{{ if "{ACCOUNT}" == "1" }}', 'provider "aws" {}', "%{ endif }"), "more.tf", ["undeclared-name"]),
        (heredoc('provider "aws" {', '  ${run_cmd("a")}', "}"), "more.tf", ["undeclared-name"]),
        (heredoc("locals {", '  ${run_cmd("a")}', "}"), "more.tf", ["not-analysed"]),
    ],
)
def test_text_that_may_declare_anything_is_a_gap_and_hides_undeclared_names(project, contents, path, expected):
    result = project.write(MODULE + READS_STAGE + unit(generate(contents, path))).check()
    assert [found["code"] for found in result.json["diagnostics"]] == expected
    assert result.status == (1 if "undeclared-name" in expected else 3)


@pytest.mark.parametrize(
    ("reference", "severity"),
    [
        ("var.nmaes", "error"),
        *((name, "warning") for name in ("var.region", "var.role", "local.tags", "data.a_b.c.id")),
    ],
)
def test_a_file_of_providers_with_opaque_text_may_declare_what_providers_need(project, reference, severity):
    project.write(f'-- app/main.tf --\noutput "a" {{ value = {reference} }}\n-- live/terraform.tfvars --\nrole = 1\n')
    project.write(unit(generate('run_cmd("a")', "provider.tf") + 'inputs = { region = "a" }'))
    assert f"app/main.tf:1 {severity} undeclared-name" in project.check().found


SIGNED = "# Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa\n"


@pytest.mark.parametrize(
    ("if_exists", "more", "first_line", "expected"),
    [
        ("overwrite", "", "", []),
        ("skip", "", "", ["unknown-for-each"]),
        ("overwrite_terragrunt", "", SIGNED, []),
        ("overwrite_terragrunt", "", "", ["unknown-for-each", "invalid-unit"]),
        ("error", "", SIGNED, ["unknown-for-each", "invalid-unit"]),
        ("error", "", "", ["unknown-for-each", "invalid-unit"]),
        ("overwrite", "disable = true\n", "", ["unknown-for-each"]),
        ("overwrite", 'disable = true\nif_disabled = "remove"\n', "", []),
        ("overwrite", 'disable = true\nif_disabled = "remove_terragrunt"\n', SIGNED, []),
    ],
)
def test_what_happens_to_a_file_that_is_there(project, if_exists, more, first_line, expected):
    project.write(
        f"{MODULE}-- app/more.tf --\n{first_line}{FAILING}\n" + unit(generate('""', "more.tf", if_exists, more))
    )
    assert [found["code"] for found in project.check().json["diagnostics"]] == expected


OVERRIDE = 'resource "terraform_data" "b" { for_each = {} }'


@pytest.mark.parametrize(
    ("more", "severities"),
    [
        (generate(json.dumps(OVERRIDE), "a_override.tf"), []),
        (f"-- live/override.tf --\n{OVERRIDE}", []),
        ("-- live/main.tf --\n", []),
        (generate('"locals {}"', "a_override.tf"), ["error"]),
        (generate('run_cmd("a")', "a_override.tf"), ["warning", "information"]),
    ],
)
def test_overrides_and_the_files_beside_a_unit_change_the_module(project, more, severities):
    result = project.write(MODULE + unit(f"inputs = {{ by_id = true }}\n{more}")).check()
    assert [found["severity"] for found in result.json["diagnostics"]] == severities


def test_a_unit_with_no_source_may_generate_its_whole_module(project):
    call = heredoc('module "app" {', '  source = "${get_repo_root()}/app"', "  by_id  = true", "}")
    result = project.write(f"{MODULE}-- live/terragrunt.hcl --\n{generate(call)}").check()
    assert result.found == ["app/main.tf:7 error unknown-for-each"]
    assert [root["path"] for root in result.json["roots"]] == ["live"]


def test_generated_text_that_is_not_valid_is_a_syntax_error_in_the_block(project):
    result = project.write(MODULE + unit(generate(heredoc("locals {", "  a = = 1", "}")))).check()
    assert result.found == ["live/terragrunt.hcl:7 error syntax-error"]


def test_a_module_beside_those_that_units_run_may_use_what_they_generate(project):
    spare = '-- spare/main.tf --\noutput "a" {\n  value = var.stage\n}\noutput "b" {\n  value = var.stgae\n}\n'
    result = project.write(MODULE + spare + unit(generate(DECLARES_STAGE))).check()
    assert result.found == ["spare/main.tf:5 error undeclared-name"]


COUNTS_BY_ID = """-- app/main.tf --
resource "terraform_data" "a" { count = 2 }
resource "terraform_data" "b" {
  for_each = toset(terraform_data.a[*].id)
  input    = each.value
}
"""


@pytest.mark.parametrize(
    ("added", "is_fixed"),
    [
        (generate('"locals {}"'), True),
        (generate('run_cmd("a")'), False),
        (generate(heredoc('output "b" { value = terraform_data.b[terraform_data.a[0].id].id }')), False),
    ],
)
def test_a_fix_allows_for_generated_code_and_never_edits_it(project, added, is_fixed):
    project.write(COUNTS_BY_ID + unit(added))
    before = {
        path: path.read_text() for path in (project.folder / "app/main.tf", project.folder / "live/terragrunt.hcl")
    }
    project.run("fix", "--unsafe", "--not-deployed")
    assert [path.read_text() != text for path, text in before.items()] == [is_fixed, False]


def test_a_failing_block_in_generated_code_is_left_as_it_is(project):
    project.write("-- app/main.tf --\n" + unit(generate(heredoc(*COUNTS_BY_ID.splitlines()[1:]))))
    before = {path: path.read_text() for path in project.folder.rglob("*") if path.is_file()}
    assert project.run("fix", "--unsafe", "--not-deployed").status == 1
    assert {path: path.read_text() for path in project.folder.rglob("*") if path.is_file()} == before


USES_ALIAS = '-- app/main.tf --\nresource "aws_sqs_queue" "a" {\n  provider = aws.other\n}\n'


@pytest.mark.parametrize(
    ("contents", "has_error"),
    [
        (heredoc('provider "aws" { alias = "other" }'), False),
        (heredoc('provider "aws" { alias = "another" }'), True),
        (heredoc(f'provider "aws" {{ alias = "{ACCOUNT}" }}'), False),
        (heredoc(f'%{{ if "{ACCOUNT}" == "1" }}', 'provider "aws" { alias = "other" }', "%{ endif }"), False),
        ('run_cmd("a")', False),
    ],
)
def test_a_provider_is_missing_only_if_no_generated_text_may_configure_it(project, contents, has_error):
    assert (project.write(USES_ALIAS + unit(generate(contents, "provider.tf"))).check().status == 1) == has_error


def test_an_opaque_part_is_no_mistake_where_terraform_wants_plain_text(project):
    code = heredoc(
        "terraform {",
        f'  required_version = "{ACCOUNT}"',
        f'  required_providers {{ aws = {{ source = "hashicorp/aws", version = "{ACCOUNT}" }} }}',
        f'  backend "s3" {{ bucket = "{ACCOUNT}" }}',
        "}",
        f'variable "a" {{ default = "{ACCOUNT}" }}',
    )
    assert project.write(MODULE + unit(generate(code))).check().found == []


def test_a_report_quotes_generated_code_without_its_strings_and_numbers(project):
    code = heredoc('resource "terraform_data" "c" {', '  for_each = toset([terraform_data.a.id, "hunter2", 4711])', "}")
    out = project.write(MODULE + unit(generate(code))).run("check").out
    assert 'for_each = toset([terraform_data.a.id, "*******", ****])' in out and "hunter2" not in out


def test_a_local_that_is_generated_again_has_its_own_mistakes_reported(project):
    module = "-- app/z.tf --\nlocals {\n  name = var.nmae\n}\n"
    result = project.write(module + unit(generate('"locals { name = 1 }"'))).check()
    assert result.found == ["app/z.tf:2 error invalid-structure", "app/z.tf:2 error undeclared-name"]


def test_a_unit_in_json_generates_files_too(project):
    block = {"path": "more.tf", "if_exists": "skip", "contents": FAILING}
    written = json.dumps({"terraform": {"source": "../app"}, "generate": {"more": block}})
    result = project.write(f"{MODULE}-- live/terragrunt.hcl.json --\n{written}\n").check()
    assert result.found == ["live/terragrunt.hcl.json:1 error unknown-for-each"]


READS_LOCAL = 'output "a" { value = local.a }\n'


def codes(result):
    return [f"{found['severity']} {found['code']}" for found in result.json["diagnostics"]]


def with_terraform_block(*lines):
    return "\n".join(["-- live/terragrunt.hcl --", "terraform {", 'source = "../app"', *lines, "}\n"])


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ('["cp", "${get_repo_root()}/common.tf", "."]', "information not-analysed"),
        ('["sh", "-c", "./render > common.tf"]', "information not-analysed"),
        ('["cp", "a.tfplan", "b.tfplan"]', "error undeclared-name"),
        ('["tflint", "--filter", "main.tf"]', "error undeclared-name"),
    ],
)
def test_a_hook_that_writes_a_terraform_file_may_declare_anything(project, command, expected):
    hook = with_terraform_block('after_hook "a" {', 'commands = ["init-from-module"]', f"execute = {command}", "}")
    assert codes(project.write(f"-- app/main.tf --\n{READS_LOCAL}{hook}").check()) == [expected]


@pytest.mark.parametrize("folder", ["app", "live"])
@pytest.mark.parametrize(("pattern", "status"), [("old.tf", 0), ("**/old*", 0), ("other.tf", 1)])
def test_a_file_that_is_excluded_from_the_copy_is_no_part_of_the_module(project, folder, pattern, status):
    project.write(MODULE + f"-- {folder}/old.tf --\n{READS_LOCAL}")
    assert project.write(with_terraform_block(f'exclude_from_copy = ["{pattern}"]')).check().status == status


def test_a_file_that_a_block_may_or_may_not_replace_may_declare_anything(project):
    project.write(f"-- app/main.tf --\n{READS_LOCAL}-- app/more.tf --\nlocals {{ a = 1 }}\n")
    project.write(unit(generate('"terraform {}"', more='disable = run_cmd("a") == "yes"\n')))
    assert codes(project.check()) == ["information not-analysed"]


def test_a_file_that_is_generated_into_a_called_module_may_mend_that_module(project):
    project.write(f'-- app/main.tf --\nmodule "a" {{ source = "./inner" }}\n-- app/inner/main.tf --\n{READS_LOCAL}')
    project.write(unit(generate('"locals { a = 1 }"', "inner/more.tf")))
    assert codes(project.check()) == ["warning undeclared-name", "information not-analysed"]
