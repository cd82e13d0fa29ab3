import pytest

from terragrunt_units import MODULE, unit

TEMPLATE = unit("inputs = { by_id = values.by_id }", "units/app", '"${get_repo_root()}/app"')


def block(type_="unit", source="../units/app", values="by_id = true", more="", name="app"):
    """`values` is on its fourth line."""
    return f'{type_} "{name}" {{\n  source = "{source}"\n  path = "{name}"\n  values = {{ {values} }}\n{more}}}\n'


def stack(*blocks, name="prod"):
    return f"-- {name}/terragrunt.stack.hcl --\n" + "".join(blocks)


def environments(result):
    return [found["environments"] for found in result.json["diagnostics"]]


def test_each_unit_of_a_stack_is_judged_with_its_values_and_the_template_is_not(project):
    result = project.write(MODULE + TEMPLATE + stack(block(), block(name="b", values="by_id = false"))).check()
    assert result.found == ["prod/terragrunt.stack.hcl:4 error unknown-for-each"]
    assert environments(result) == [["prod/.terragrunt-stack/app"]]
    assert result.json["summary"]["units_analysed"] == 2
    assert not (project.folder / "prod/.terragrunt-stack").exists()


def test_values_pass_through_a_nested_stack(project):
    inner = stack(block(source="${get_repo_root()}/units/app", values="by_id = values.on"), name="stacks/inner")
    result = project.write(
        MODULE + TEMPLATE + inner + stack(block("stack", "../stacks/inner", "on = true", name="s"))
    ).check()
    assert result.found == ["prod/terragrunt.stack.hcl:4 error unknown-for-each"]
    assert environments(result) == [["prod/.terragrunt-stack/s/.terragrunt-stack/app"]]
    assert result.json["summary"]["units_analysed"] == 1


def test_a_template_finds_files_from_where_it_is_copied_to(project):
    more = 'include { path = find_in_parent_folders("root.hcl") }\ninputs = { by_id = trimspace(file("on.txt")) }'
    project.write(
        MODULE + unit(more, "units/app", '"../../app"') + "-- units/app/on.txt --\ntrue\n-- prod/root.hcl --\n"
    )
    result = project.write(stack(block(more="no_dot_terragrunt_stack = true\n"))).check()
    assert (result.found, environments(result)) == (
        ["units/app/terragrunt.hcl:3 error unknown-for-each"],
        [["prod/app"]],
    )


def test_a_value_that_the_stack_does_not_give_is_an_error(project):
    result = project.write(MODULE + TEMPLATE + stack(block(values="byid = true"))).check()
    assert "units/app/terragrunt.hcl:2 error invalid-unit" in result.found


def test_a_template_that_no_stack_uses_has_no_errors_of_its_own(project):
    result = project.write(
        MODULE + unit('include { path = find_in_parent_folders("root.hcl") }', "units/app", '"../../app"')
    )
    assert result.check().found == ["units/app/terragrunt.hcl:1 information not-analysed"]


def test_a_remote_unit_is_a_gap_until_it_is_generated(project):
    project.write(MODULE + stack(block(source="git::https://example.com/catalog.git//units/app?ref=v1")))
    result = project.check()
    assert (result.status, result.found) == (3, ["prod/terragrunt.stack.hcl:2 information not-analysed"])
    assert project.write(TEMPLATE.replace("units/app", "prod/.terragrunt-stack/app")).check().status == 1


def test_a_url_of_this_repository_stands_for_its_folders(project):
    url = "github.com/acme/infra/"
    project.write(MODULE + TEMPLATE.replace("${get_repo_root()}/app", f"{url}/app?ref=v1"))
    project.write(stack(block(source=f"{url}/units/app?ref=v1")))
    assert project.check().json["summary"]["units_analysed"] == 0
    result = project.write('-- .git/config --\n[remote "origin"]\n\turl = git@github.com:acme/infra.git\n').check()
    assert result.found == ["prod/terragrunt.stack.hcl:4 warning unknown-for-each"]


@pytest.mark.parametrize("blocks", [block("stack", "${get_repo_root()}/prod"), block(source="../none"), "unit {{"])
def test_a_stack_that_cannot_be_followed_is_never_clean(project, blocks):
    result = project.write(MODULE + stack(blocks)).check()
    assert result.json["summary"]["units_not_analysed"] == 1 and not result.json["summary"]["complete"]


def test_an_autoinclude_is_stronger_than_the_unit(project):
    project.write(
        MODULE
        + unit("inputs = { by_id = false }")
        + "-- live/terragrunt.autoinclude.hcl --\ninputs = { by_id = true }\n"
    )
    assert project.check().found == ["live/terragrunt.autoinclude.hcl:1 error unknown-for-each"]


def test_an_autoinclude_in_a_stack_may_depend_on_another_of_its_units(project):
    base = '-- units/base/terragrunt.hcl --\n-- units/base/main.tf --\noutput "on" { value = true }\n'
    autoinclude = """autoinclude {
      dependency "base" { config_path = unit.base.path }
      inputs = { by_id = dependency.base.outputs.on && local.on }
    }
    """
    blocks = block(values="", more=autoinclude), block(source="../units/base", name="base"), "locals { on = true }\n"
    result = project.write(MODULE + TEMPLATE + base + stack(*blocks)).check()
    assert result.found == ["prod/terragrunt.stack.hcl:7 error unknown-for-each"]


OWN_URL = "github.com/acme/infra/"
OWN_REMOTE = '-- .git/config --\n[remote "origin"]\n\turl = git@github.com:acme/infra.git\n'
BRANCH = '${run_cmd("git", "branch")}'


def test_a_url_of_this_repository_is_followed_though_its_ref_is_opaque(project):
    project.write(MODULE + TEMPLATE.replace("${get_repo_root()}/app", f"{OWN_URL}/app?ref=${{values.version}}"))
    values = f'by_id = true, version = "{BRANCH}"'
    project.write(stack(block(source=f"{OWN_URL}/units/app?ref={BRANCH}", values=values)))
    assert project.check().json["summary"]["units_analysed"] == 0
    assert project.write(OWN_REMOTE).check().found == ["prod/terragrunt.stack.hcl:4 warning unknown-for-each"]


def test_a_url_of_this_repository_is_not_followed_if_its_folder_is_opaque(project):
    project.write(MODULE + OWN_REMOTE + unit(source=f'"{OWN_URL}/app{BRANCH}?ref=v1"'))
    assert project.check().found == ["live/terragrunt.hcl:1 information not-analysed"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("", "units/app/terragrunt.hcl:2 warning invalid-unit"),
        ("by_id = true", "prod/terragrunt.stack.hcl:4 warning unknown-for-each"),
    ],
)
def test_a_template_at_a_ref_may_differ_from_the_one_here_so_it_can_only_warn(project, values, expected):
    project.write(MODULE + TEMPLATE + OWN_REMOTE + stack(block(source=f"{OWN_URL}/units/app?ref=v1", values=values)))
    result = project.check()
    assert expected in result.found and result.status == 0


def test_a_missing_value_is_named_and_try_may_stand_in_for_it(project):
    out = project.write(MODULE + TEMPLATE + stack(block(values="byid = true"))).run("check").out
    assert "`values.by_id` is not set" in out and "Did you mean `byid`?" in out
    project.write(TEMPLATE.replace("values.by_id", "try(values.by_id, true)"))
    assert project.check().found == ["units/app/terragrunt.hcl:2 error unknown-for-each"]


@pytest.mark.parametrize("source", ['"../../app"', '"git::https://example.com/catalog.git//app?ref=v1"'])
def test_an_undeclared_name_is_a_warning_in_the_module_of_a_template_that_no_stack_uses(project, source):
    project.write('-- app/main.tf --\noutput "a" { value = var.nmaes }\n')
    project.write(unit('include { path = find_in_parent_folders("root.hcl") }', "units/app", source))
    assert "app/main.tf:1 warning undeclared-name" in project.check().found
