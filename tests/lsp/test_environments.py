"""The editor shows every environment, and says which ones it checks."""

SIZES = """
variable "name" {}
variable "zones" {}
locals {
  sizes = { staging = 1 }
  size  = local.sizes[var.name]
}
resource "terraform_data" "server" {
  for_each = toset(var.zones)
  input    = upper(each.key)
}
-- envs/dev.tfvars --
name  = "development"
zones = [THIRTY]
-- envs/prod.tfvars --
name  = "prod"
zones = ["live"]
-- .tfkeys.toml --
[environments.dev]
var-files = ["envs/dev.tfvars"]
[environments.prod]
var-files = ["envs/prod.tfvars"]
""".replace("THIRTY", ", ".join(f'"z{number}"' for number in range(30)))


async def test_two_causes_on_one_line_get_two_diagnostics_that_begin_with_their_environment(editor):
    await editor.start(SIZES)
    editor.open("main.tf")
    dev, prod = await editor.shows("main.tf", (5, "invalid-index"), (5, "invalid-index"))
    assert dev.message.startswith("In dev: ") and '"development"' in dev.message
    assert prod.message.startswith("In prod: ") and '"prod"' in prod.message


async def test_very_many_causes_share_a_diagnostic_that_says_so(editor):
    settings = "".join(f'[environments.e{n}]\nvariables = {{ name = "n{n}", zones = [] }}\n' for n in range(7))
    await editor.start(f"{SIZES.partition('-- envs')[0]}-- .tfkeys.toml --\n{settings}")
    *_, rest = await editor.shows("main.tf", *[(5, "invalid-index")] * 5)
    assert rest.message.startswith("In e4, e5, e6, this fails for other reasons, such as in e4: ")


async def test_a_hover_shows_a_value_of_every_environment(editor):
    await editor.start(SIZES)
    editor.open("main.tf")
    hover = await editor.hover("main.tf", "upper")
    assert '"Z0"' in hover and '"LIVE"' in hover and "are not shown" in hover


async def test_the_status_names_the_environments_that_are_checked_and_what_was_not_analysed(editor):
    await editor.start(f'module "m" {{\n  source = "acme/m/aws"\n}}{SIZES}', settings={"environments": ["dev"]})
    await editor.until(lambda: editor.statuses and not editor.statuses[-1].busy)
    status = editor.statuses[-1]
    assert (status.environments, status.checkedEnvironments) == (["dev", "prod"], ["dev"])
    assert status.notAnalysed == ["module.m was not analysed, because it is not installed. Run `tfkeys get`."]
    editor.configure({})
    await editor.until(lambda: editor.statuses[-1].checkedEnvironments == ["dev", "prod"])


async def test_a_var_file_has_hovers_and_marks_a_name_that_is_not_declared(editor):
    await editor.start(SIZES)
    editor.open("envs/prod.tfvars")
    assert '["live"]' in await editor.hover("envs/prod.tfvars", "zones")
    editor.replace("envs/prod.tfvars", "zones", "zone")
    (found,) = await editor.shows("envs/prod.tfvars", (2, "undeclared-input"))
    assert "did you mean 'zones'" in found.message
    editor.configure({"rules": {"undeclared-input": "off"}})
    await editor.shows("envs/prod.tfvars")


async def test_the_settings_take_a_family_of_rules(editor):
    await editor.start(SIZES, settings={"rules": {"value-errors": "off"}})
    editor.open("main.tf")
    await editor.shows("main.tf")
