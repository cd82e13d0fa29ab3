"""A fault that a call passes to a local module is marked at the call too."""

import pytest

TWO_CALLS = """
resource "terraform_data" "a" {}

module "one" {
  source = "./m"
  ids    = [terraform_data.a.id]
}

module "two" {
  source = "./m"
  ids    = [terraform_data.a.output]
}

module "fine" {
  source = "./m"
  ids    = ["x"]
}
-- m/main.tf --
variable "ids" {}

resource "terraform_data" "b" {
  for_each = toset(var.ids)
}
""".replace(".output]", ".id, 'y']".replace("'", '"'))

CALL = 'resource "terraform_data" "a" {{}}\nmodule "m" {{\n  source = "./m"\n  {}\n}}\n-- m/main.tf --\nvariable "x" {{\n  default = 1\n}}\n{}'


async def test_each_argument_is_marked_explained_and_ignored_by_itself(editor):
    await editor.start(TWO_CALLS)
    editor.open("main.tf")
    first, _ = await editor.shows("main.tf", (5, "unknown-for-each"), (10, "unknown-for-each"))
    assert first.related_information[-1].location.uri == editor.uri("m/main.tf")
    await editor.shows("m/main.tf", (4, "unknown-for-each"))
    assert "terraform apply" in await editor.hover("main.tf", "[terraform_data.a.id]")

    editor.apply((await editor.actions("main.tf", "[terraform_data.a.id]"))[-1])
    await editor.shows("main.tf", (11, "unknown-for-each"))
    await editor.shows("m/main.tf", (4, "unknown-for-each"))
    editor.apply((await editor.actions("main.tf", '[terraform_data.a.id, "y"]'))[-1])
    await editor.shows("main.tf")
    await editor.shows("m/main.tf")


async def test_the_fixes_are_offered_at_the_call(editor):
    await editor.start(
        CALL.format("x = terraform_data.a.id", 'resource "terraform_data" "b" {\n  count = var.x != "" ? 1 : 0\n}\n')
    )
    editor.open("main.tf")
    editor.open("m/main.tf")
    at_call, at_site = await editor.actions("main.tf", "x = "), await editor.actions("m/main.tf", "var.x")
    assert [it.title for it in at_call[:-1]] == [it.title for it in at_site[:-1]] != []


@pytest.mark.parametrize(
    ("argument", "module", "marked"),
    [
        ("x = -1", 'resource "terraform_data" "b" {\n  count = var.x\n}\n', ["invalid-count"]),
        ("x = 2", 'resource "terraform_data" "b" {\n  count = var.x + length(uuid())\n}\n', []),
        (
            "depends_on = [terraform_data.a]",
            'data "aws_partition" "p" {}\nresource "terraform_data" "b" {\n  count = length(data.aws_partition.p.id)\n}\n',
            ["unknown-count"],
        ),
        (
            "x = terraform_data.a.id",
            'module "n" {\n  source = "./n"\n  y = var.x\n}\n-- m/n/main.tf --\nvariable "y" {}\nresource "terraform_data" "b" {\n  count = length(var.y)\n}\n',
            ["unknown-count"],
        ),
    ],
)
async def test_a_call_is_marked_only_for_what_it_causes(editor, argument, module, marked):
    await editor.start(CALL.format(argument, module))
    editor.open("main.tf")
    await editor.until(lambda: any(it.diagnostics for it in editor.history))
    await editor.shows("main.tf", *((4, code) for code in marked))
