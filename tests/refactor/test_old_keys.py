"""When keys change, everything that used the old ones keeps its meaning."""

import pytest

from refactor.rewriting import SOURCES, holds, proposed, site
from tfkeys.refactor.keys import static_keys

NAMED = "toset([aws_subnet.private.id])"
ZONAL = "toset([for s in aws_subnet.zonal : s.id])"


@pytest.mark.parametrize(
    ("for_each", "before", "after"),
    [
        (NAMED, "terraform_data.it[aws_subnet.private.id].id", 'terraform_data.it["private"].id'),
        (ZONAL, 'terraform_data.it[aws_subnet.zonal["a"].id].id', 'terraform_data.it["a"].id'),
        (
            NAMED,
            "{ for k, v in terraform_data.it : k => v.id }",
            "{ for k, v in terraform_data.it : local.private_ids[k] => v.id }",
        ),
        (
            ZONAL,
            "values(terraform_data.it)[*].id",
            "values({ for key, it in terraform_data.it : aws_subnet.zonal[key].id => it })[*].id",
        ),
        (ZONAL, "toset(values(terraform_data.it)[*].id)", "toset(values(terraform_data.it)[*].id)"),
        (ZONAL, "length(terraform_data.it)", "length(terraform_data.it)"),
    ],
)
def test_an_output_keeps_its_value(stack, for_each, before, after):
    _, files = stack.fix(SOURCES + site(for_each) + f'output "it" {{\n  value = {before}\n}}\n')
    holds(files["main.tf"], f"value = {after} }}")


def test_a_block_that_takes_the_keys_gets_the_new_ones(stack):
    follower = site("terraform_data.it", "  input = [each.key, terraform_data.it[each.key].id]", "alarm")
    _, files = stack.fix(SOURCES + "# Attaches things.\n" + site(NAMED, '  input = "to-${each.key}"') + follower)
    assert (
        "locals {\n  private_ids = { private = aws_subnet.private.id }\n}\n\n# Attaches things.\n" in files["main.tf"]
    )
    holds(files["main.tf"], '"to-${each.value}"', "[local.private_ids[each.key], terraform_data.it[each.key].id]")


def test_the_old_order_is_rebuilt(stack):
    _, files = stack.fix(
        SOURCES
        + site(ZONAL)
        + 'resource "terraform_data" "all" {\n  input = [for it in terraform_data.it : it.id]\n}\n'
    )
    holds(
        files["main.tf"],
        "for it in { for key, it in terraform_data.it : aws_subnet.zonal[key].id => it }",
        "=> it } : it.id]",
    )


def test_blocks_with_one_for_each_that_read_each_other_change_together(stack):
    _, files = stack.fix(SOURCES + site(NAMED) + site(NAMED, "  input = terraform_data.it[each.value].id", "other"))
    holds(files["main.tf"], "input = terraform_data.it[each.key].id")


def test_a_cascade_through_modules_is_one_fix(stack):
    _, files = stack.fix(
        SOURCES
        + 'module "nat" {\n  source = "./nat"\n  subnet_ids = [for s in aws_subnet.zonal : s.id]\n}\n'
        + 'module "alarms" {\n  source = "./alarms"\n  gateways = module.nat.gateways\n}\n'
        + 'output "first" {\n  value = module.nat.gateways[aws_subnet.zonal["a"].id]\n}\n'
        + '-- nat/main.tf --\nvariable "subnet_ids" {}\n'
        + site("toset(var.subnet_ids)")
        + 'output "gateways" {\n  description = "Gateway by subnet id"\n  value = { for k, it in terraform_data.it : k => it.id }\n}\n'
        + '-- alarms/main.tf --\nvariable "gateways" {}\n'
        + site("var.gateways", "  input = each.key"),
    )
    holds(files["main.tf"], 'module.nat.gateways["a"]', "subnet_ids = module.nat.subnet_ids")
    holds(files["nat/main.tf"], '"Gateway by subnet key"', "k => it.id")
    holds(files["alarms/main.tf"], "input = lookup(var.subnet_ids, each.key, each.key)")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("toset([for it in terraform_data.it : it.id])", "{ for key, it in terraform_data.it : key => it.id }"),
        ("toset(keys(terraform_data.it))", "{ for key in keys(terraform_data.it) : key => local.private_ids[key] }"),
        ('merge([for k, it in terraform_data.it : { for p in var.ports : "${k}-${p}" => p }]...)', '"${k}/${p}" => p'),
    ],
)
def test_an_error_that_the_first_one_hid_is_fixed_with_it(stack, before, after):
    _, files = stack.fix(SOURCES + site(NAMED) + site(before, "  input = each.value", "next"))
    holds(files["main.tf"], after)


ON_DESTROY = '  provisioner "local-exec" {\n    when    = destroy\n    command = "drain ${each.key}"\n  }'


def test_a_destroy_provisioner_reads_the_old_key_from_self(tmp_path):
    (files,), _ = proposed(
        tmp_path, static_keys, SOURCES + site(ZONAL, f"  input = {{ node = each.key }}\n{ON_DESTROY}")
    )
    holds(files["main.tf"], "{ node = each.value }", '"drain ${self.input.node}"')


@pytest.mark.parametrize(
    ("fixture", "reason"),
    [
        (site(ZONAL, ON_DESTROY), "destroy provisioner"),
        (
            site(NAMED)
            + 'resource "terraform_data" "b" {\n  lifecycle {\n    replace_triggered_by = [terraform_data.it["subnet-1"]]\n  }\n}\n',
            "replace_triggered_by",
        ),
    ],
)
def test_a_use_that_cannot_get_the_old_key_withholds_the_fix(tmp_path, fixture, reason):
    proposals, reasons = proposed(tmp_path, static_keys, SOURCES + fixture)
    assert proposals == []
    assert reason in reasons[0]


def test_an_import_of_a_key_that_stays_is_left_alone(tmp_path):
    block = 'import {\n  to = terraform_data.it["old"]\n  id = "x"\n}\n'
    (files,), _ = proposed(tmp_path, static_keys, SOURCES + site('toset(["old", aws_subnet.private.id])') + block)
    assert files["main.tf"].endswith(block)
