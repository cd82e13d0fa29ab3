import pytest

from cli.samples import DOWNLOADED
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import Options
from tfkeys.features.inputs import fragile_inputs
from tfkeys.inputs import search


def module(site, more="", **variables):
    blocks = [f'variable "{name}" {{\n  {body}\n}}\n' for name, body in variables.items()]
    return "".join(blocks) + f'resource "terraform_data" "site" {{\n  {site}\n}}\n{more}'


def needs(project, *arguments, secrecy=False):
    """Each need as `path what`, with its first site's condition."""
    result = project.run("inputs", "--format", "json", *(arguments or ["."]))
    assert (result.status, result.err) == (0, "")
    return [
        f"{need['path']} {need['need']}" + (f" when {when}" if (when := need["sites"][0]["when"]) else "")
        for fragile in result.json["inputs"]
        for need in fragile["needs"]
        if ("sensitive" in need["need"]) == secrecy
    ]


OBJECTS = "type = list(object({ name = string, id = string, note = optional(string) }))"
FROM_TWO = "var.x elements when var.x has 2 elements"


@pytest.mark.parametrize(
    ("declared", "site", "expected"),
    [
        ("type = string", "for_each = { only = var.x }", []),
        ("type = string", "count = length([var.x])", []),
        ("type = string", "for_each = toset([var.x])", ["var.x value"]),
        ("type = string", 'count = var.x == "" ? 0 : 1', ["var.x value"]),
        ("type = string", "count = var.x == null ? 0 : 1", ["var.x nullness"]),
        ("type = number", "count = var.x", ["var.x value"]),
        ("type = map(string)", "for_each = var.x", ["var.x keys"]),
        ("type = list(string)", "count = length(var.x)", ["var.x length"]),
        ("type = list(string)", "for_each = toset(var.x)", ["var.x elements"]),
        ("type = set(string)", "count = length(var.x)", [FROM_TWO]),
        ("type = tuple([string])", "for_each = toset(var.x)", ["var.x elements"]),
        ("type = object({ id = string })", "count = var.x == null ? 0 : 1", ["var.x nullness"]),
        ("type = object({ on = bool, id = string })", "count = var.x.on ? 1 : 0", ["var.x.on value"]),
        (OBJECTS, "for_each = { for it in var.x : it.name => it }", ["var.x length", "var.x[*].name value"]),
        (OBJECTS, "for_each = toset(var.x[*].id)", ["var.x length", "var.x[*].id value"]),
        (OBJECTS, "for_each = { for it in distinct(var.x) : it.name => it }", ["var.x elements"]),
        (
            "type = list(map(string))",
            "for_each = zipmap([for p in toset(var.x) : p.name], tolist(toset(var.x)))",
            [FROM_TWO],
        ),
        ("type = any", "for_each = var.x", ["var.x keys"]),
        ("type = any", "count = var.x.net.size", ["var.x.net.size value"]),
        ("default = []", "count = length(try(var.x, []))", ["var.x elements"]),
        (
            "default = {}",
            "for_each = { for k, v in var.x : k => v if try(v.create, true) }",
            ["var.x keys", "var.x[*].create value"],
        ),
        (
            "type = any",
            "for_each = toset(flatten([for team in values(var.x) : [for user in team.users : user.email]]))",
            ["var.x keys", "var.x[*].users keys", "var.x[*].users[*].email value"],
        ),
    ],
)
def test_what_must_be_known(project, declared, site, expected):
    assert needs(project.write(module(site, x=declared))) == expected


@pytest.mark.parametrize(
    ("declared", "site", "expected"),
    [
        ("type = bool", "count = var.x ? 1 : 0", []),
        ("type = map(string)", "for_each = var.x", ["var.x not-sensitive"]),
        ("type = list(string)", "for_each = toset(var.x)", ["var.x nothing-sensitive"]),
        ("type = list(string)", "for_each = toset(nonsensitive(var.x))", ["var.x nothing-sensitive"]),
        (
            OBJECTS,
            "for_each = { for it in var.x : it.name => it }",
            ["var.x not-sensitive", "var.x[*].name not-sensitive"],
        ),
    ],
)
def test_what_must_not_be_sensitive(project, declared, site, expected):
    assert needs(project.write(module(site, x=declared)), secrecy=True) == expected


def test_the_engine_matters(project):
    dynamic = 'dynamic "rule" {\n    for_each = var.rules\n    content {}\n  }'
    project.write(module(f"count = var.id == null ? 0 : 1\n  {dynamic}", id="type = string", rules="type = list(any)"))
    assert needs(project, secrecy=True) == []
    assert needs(project, ".", "--engine", "terraform-1.5") == ["var.id value"]
    assert needs(project, ".", "--engine", "terraform-1.5", secrecy=True) == ["var.rules not-sensitive"]


@pytest.mark.parametrize(
    ("guard", "when"),
    [
        ("var.a", "var.a is true"),
        ("!var.c", "var.c is false"),
        ("var.a && var.b && !var.c", "var.a is true and var.b is true and var.c is false"),
        ('var.mode == "private" && var.a && !var.b', 'var.mode is "private" and var.a is true'),
        ('contains(["x", "y"], var.mode) && !var.c', 'var.mode is "x" and var.c is false'),
        ('startswith(var.mode, "p") && !var.c', "var.c is false and var.mode is set"),
        ("length(var.zones) > 2 && var.a", "var.zones has 3 elements and var.a is true"),
        ("var.a && !var.a", None),
    ],
)
def test_flags_are_tried_in_combination(project, guard, when):
    flags = {"a": "default = false", "b": "default = false", "c": "default = true", "mode": 'default = ""'}
    site = f"for_each = toset({guard} ? [var.id] : [])"
    project.write(module(site, id="type = string", zones="default = []", **flags))
    found = [need for need in needs(project) if need.startswith("var.id")]
    assert found == ([f"var.id value when {when}"] if when else [])


def test_a_sensitive_inputs_values_are_not_quoted(project):
    site = 'for_each = toset(nonsensitive(var.key == "hunter2") ? [var.id] : [])'
    project.write(module(site, id="type = string", key='sensitive = true\n  default = ""'))
    assert needs(project)[0] == "var.id value when var.key is set"


def test_fields_are_followed_into_called_modules(project):
    project.write(f"""\
variable "groups" {{
  default = {{}}
}}
variable "defaults" {{
  default = {{}}
}}
module "group" {{
  source   = "./group"
  for_each = var.groups
  policies = try(each.value.policies, var.defaults.policies, [])
  label    = each.value.label
}}
-- group/main.tf --
{module("for_each = toset(var.policies)", policies="type = list(string)", label="type = string")}""")
    assert needs(project) == [
        "var.groups keys",
        "var.groups[*].policies elements",
        "var.defaults.policies elements when var.groups is set",
    ]
    assert needs(project, "group") == ["var.policies elements"]


READS = 'data "aws_iam_role" "found" {\n  name = var.role\n}\n'


def test_depends_on_and_an_unknown_argument_defer_a_read(project):
    project.write(module("for_each = toset([data.aws_iam_role.found.arn])", READS, role="type = string"))
    assert needs(project) == ["var.role value", "depends_on no-depends-on"]
    project.write(module("for_each = { only = data.aws_iam_role.found.arn }", READS, role="type = string"))
    assert needs(project) == []


def test_the_modules_own_error_is_not_blamed_on_an_input(project):
    project.write(module("for_each = toset([uuid(), { a = var.x, b = 1 }.b])", x="type = string"))
    assert needs(project) == []


def test_a_given_value_stands_in_for_the_default(project):
    project.write(
        module("for_each = toset(var.on ? [var.id] : [])", id="type = string", on="type = bool\ndefault = false")
    )
    assert needs(project, ".", "--var", "on=true")[0] == "var.id value"


def test_a_downloaded_module_takes_given_values_too(project):
    text = module("for_each = toset(var.on ? [var.id] : [])", id="type = string", on="type = bool\ndefault = false")
    project.write(f"{DOWNLOADED}-- .terraform/modules/copies/main.tf --\n{text}")
    assert needs(project, ".terraform/modules/copies")[0] == "var.id value when var.on is true"
    assert needs(project, ".terraform/modules/copies", "--var", "on=true")[0] == "var.id value"


def test_text_and_markdown(project):
    project.write(module("for_each = var.on ? var.ids : {}", ids="type = map(string)", on="default = false", x=""))
    assert project.run("inputs", ".", "--all").out.splitlines()[:3] == [
        "ids  main.tf:1",
        "  the keys of var.ids must be known at plan time",
        "    used by the for_each of terraform_data.site, when var.on is true  main.tf:11",
    ]
    assert (
        "2 of 3 inputs must be known at plan time, or must not be sensitive." in project.run("inputs", ".", "--all").out
    )
    assert project.run("inputs", ".", "--all", "--format", "markdown").out.splitlines() == [
        "| Input | Must be known at plan time | Must not be sensitive | Used by |",
        "|---|---|---|---|",
        "| `ids` | the keys of `ids` | `ids` | `terraform_data.site` |",
        "| `on` | `on` | `on` | `terraform_data.site` |",
    ]


def test_by_default_only_what_may_take_an_id_is_listed_the_likeliest_first(project):
    variables = {
        "on": "default = true",
        "tier": 'default = ""',
        "flavour": 'default = ""',
        "labels": "type = list(string)",
        "subnets": "type = map(string)",
        "vnet_subnet": "type = object({ id = string })",
        "role_arns": "type = list(string)",
    }
    keys = 'concat(var.labels, var.role_arns, keys(var.subnets), [var.tier], var.flavour == "big" ? ["b"] : [])'
    project.write(module(f"for_each = toset(var.on && var.vnet_subnet != null ? {keys} : [])", **variables))
    lines = project.run("inputs", ".").out.splitlines()
    assert [line for line in lines if "plan time" in line] == [
        "every element of var.role_arns must be known at plan time",
        "every element of var.labels must be known at plan time",
    ]
    assert "2 of 7 inputs would fail the plan if given something like a new resource's id." in lines
    table = project.run("inputs", ".", "--format", "markdown").out.splitlines()[2:]
    assert [row.split("`")[1] for row in table] == ["role_arns", "labels"]
    assert [it["variable"] for it in project.run("inputs", ".", "--format", "json").json["inputs"]] == list(variables)


def test_the_default_report_fits_one_screen(project):
    variables = {f"set{n}_ids": "type = list(string)" for n in range(15)}
    project.write(module(f"for_each = toset(concat({', '.join(f'var.{it}' for it in variables)}))", **variables))
    lines = project.run("inputs", ".").out.splitlines()
    assert len(lines) < 24
    assert "--all lists every use, and 6 more inputs that must be known or not sensitive." in lines


def test_a_constant_is_found_through_locals_and_a_shape_through_any_function(project):
    more = 'locals {\n  modes = split(",", "x,y")\n}\n'
    site = "for_each = toset(contains(local.modes, var.mode) ? [for it in chunklist(var.ids, 1) : it[0].id] : [])"
    project.write(module(site, more, mode='default = ""', ids="type = any"))
    assert 'var.ids[*].id value when var.mode is "x"' in needs(project)


@pytest.mark.parametrize("name", ["text", "json", "markdown"])
def test_a_module_that_is_not_installed_is_mentioned(project, name):
    project.write('module "m" {\n  source = "example/m/null"\n}\n')
    assert "module.m was not analysed: it is not installed" in project.run("inputs", ".", "--format", name).out


def test_past_the_limit_the_simpler_sites_are_still_reported(project, monkeypatch):
    monkeypatch.setattr(search, "MAX_STEPS", 400)
    harder = 'resource "terraform_data" "harder" {\n  for_each = toset(var.on ? var.ids : [])\n}\n'
    project.write(harder + module("count = var.n", n="", on="default = false", ids="type = list(string)"))
    assert needs(project) == ["var.n value"]
    assert (
        "1 of 2 for_each and count arguments were not analysed: the trials take more than 400 steps"
        in project.run("inputs", ".").out
    )


@pytest.mark.parametrize(
    ("fixture", "message"),
    [("locals {\n  a =\n}\n", "main.tf:2: expected an expression"), ("-- m/main.tf --\n", "name one module's folder")],
)
def test_half_a_module_is_refused(project, fixture, message):
    result = project.write(fixture).run("inputs", ".")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_cycles_and_long_chains_end(project):
    chain = "".join(f"  v{n + 1} = local.v{n}\n" for n in range(5000))
    cycle = "  a = [local.b]\n  b = flatten([local.a, var.x])\n"
    project.write(module("count = length(local.b)", f"locals {{\n{cycle}}}\n", x=""))
    assert project.run("inputs", ".").status == 0
    project.write(module("count = local.v5000", f"locals {{\n  v0 = var.x\n{chain}}}\n", x=""))
    assert needs(project) == ["var.x value"]


def test_the_editor_may_pause_and_tidy_while_it_asks_about_a_downloaded_module(project):
    project.write(DOWNLOADED + 'module "inner" {\n  source = "example/inner/null"\n  n = length(var.ids)\n}\n')
    project.write(f"""\
-- .terraform/modules/modules.json --
{{"Modules": [{{"Key": "copies", "Dir": ".terraform/modules/copies"}},
             {{"Key": "copies.inner", "Dir": ".terraform/modules/copies.inner"}}]}}
-- .terraform/modules/copies.inner/main.tf --
{module("count = var.n", n="")}""")
    workspace = Analysis(Recipe([str(project.folder)], Options()))
    steps = fragile_inputs(workspace, str(project.folder / ".terraform/modules/copies"))
    with pytest.raises(StopIteration) as stop:
        while next(steps) is None:
            workspace.tidy()
    (fragile,) = stop.value.value
    assert fragile.variable == "ids"
    assert fragile.summary == (
        "Every element of var.ids must be known at plan time, "
        "because the for_each of terraform_data.copy and 1 more block use it."
    )
    assert [site.line for site in fragile.sites] == [3, 5]
