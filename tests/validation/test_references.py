"""Names, instance keys, module arguments and cycles: what Terraform rejects before it evaluates anything."""

from support import check


def test_an_undeclared_name_is_found_wherever_it_is(tmp_path):
    findings = check(
        tmp_path,
        """
        variable "region" { default = "a" }

        locals {
          tried   = try(var.regoin, 1)           # error: undeclared-name
          untaken = true ? 1 : local.nothing     # error: undeclared-name
          bare    = production                   # error: undeclared-name
          index   = count.index                  # error: undeclared-name
          fine    = [for name in [] : name.zone]
        }

        resource "terraform_data" "absent" {
          count      = 0
          depends_on = [terraform_data.gone] # error: undeclared-name
        }
        """,
    )
    assert (
        findings[0].message
        == 'var.regoin is not declared. Did you mean var.region? Terraform reports "Reference to undeclared input variable".'
    )
    assert (
        findings[1].message == 'local.nothing is not declared. Terraform reports "Reference to undeclared local value".'
    )


def test_keywords_and_iterators_are_no_references(tmp_path):
    check(
        tmp_path,
        """
        variable "ports" {
          type    = list(number)
          default = [1]
        }

        resource "terraform_data" "counted" { count = 1 }

        provider "tls" { alias = "other" }

        resource "tls_cert_request" "it" {
          provider        = tls.other
          private_key_pem = convert(1, string)
          depends_on      = [terraform_data.counted]

          dynamic "subject" {
            for_each = var.ports
            iterator = port
            content { common_name = port.value }
          }
          provisioner "local-exec" {
            when       = destroy
            on_failure = continue
            command    = self.id
          }
          lifecycle {
            ignore_changes       = [subject]
            replace_triggered_by = [terraform_data.counted.id]
          }
        }
        -- other.tf.json --
        {"resource": {"tls_cert_request": {"json": {
          "private_key_pem": "key",
          "dynamic": {"subject": {"for_each": [1], "content": {"common_name": "${subject.value}"}}}
        }}}}
        """,
    )


def test_the_content_of_a_dynamic_block_is_checked_only_if_it_has_elements(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }
        variable "one" { default = [1] }

        resource "tls_cert_request" "it" {
          private_key_pem = "key"

          dynamic "subject" {
            for_each = var.none
            content { common_name = each.key }
          }
          dynamic "subject" {
            for_each = var.one
            content { common_name = each.key } # error: undeclared-name
          }
        }
        """,
    )


def test_a_line_that_is_being_typed_gives_one_finding(tmp_path):
    check(
        tmp_path,
        """
        module "part" {
          source = "./part"
          name   = local.name
        }

        output "id" { value = module.part.id }
        locals { name = "a" }
        -- part/main.tf --
        variable name = { # error: syntax-error
        }
        locals { title = upper(var.name) }
        """,
    )


def test_instance_keys(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "one" {}
        resource "terraform_data" "many" { for_each = toset(["a"]) }

        locals {
          stray   = try(terraform_data.one[0].id, null) # error: instance-key
          missing = terraform_data.many.a               # error: instance-key
          fine    = [terraform_data.one[*].id, terraform_data.many["a"].id, terraform_data.many]
        }
        """,
    )


def test_module_arguments_and_outputs(tmp_path):
    misspelt, missing, output = check(
        tmp_path,
        """
        module "misspelt" {
          source = "./part"
          nmae   = "a" # error: module-argument
        }

        module "missing" { # error: module-argument
          source = "./part"
          count  = 0
        }

        module "fine" {
          source = "./part"
          name   = "a"
        }

        locals {
          tried = try(module.fine.titel, null)
          title = module.fine.titel # error: missing-attribute
        }
        -- part/main.tf --
        variable "name" {}
        output "title" { value = var.name }
        """,
    )
    assert (
        misspelt.message
        == 'module.misspelt sets nmae, but the module has no such variable. Did you mean name? Terraform reports "Unsupported argument".'
    )
    assert (
        missing.message
        == 'module.missing does not set the required argument name. Terraform reports "Missing required argument".'
    )
    assert (
        output.message
        == 'module.fine has no attribute "titel": it has only "title". Did you mean "title"? Terraform reports "Unsupported attribute".'
    )


PASSING_THROUGH = """
-- part/main.tf --
variable "a" {}
variable "b" {}
output "a" { value = var.a }
output "b" { value = var.b }
"""


def test_a_cycle_through_a_module_has_its_path(tmp_path):
    fixture = """
locals {
  seed = false ? module.part.a : 1 # error: cycle
}

module "part" {
  source = "./part"
  a      = local.seed
  b      = 1
}
"""
    (finding,) = check(tmp_path, fixture + PASSING_THROUGH)
    path = "local.seed -> module.part.output.a -> module.part.var.a -> local.seed"
    assert finding.message == f'References form a cycle: {path}. Terraform reports "Cycle".'
    assert [step.location.line for step in finding.trace] == [2, 3, 7, 2]


def test_what_only_looks_like_a_cycle(tmp_path):
    fixture = """
module "part" {
  source = "./part"
  a      = module.part.b
  b      = 1
}

module "remote" { # information: module-not-installed
  source = "example/remote/aws"
  a      = module.remote.b
}

resource "terraform_data" "it" {
  provisioner "local-exec" { command = terraform_data.it.id }
}
"""
    check(tmp_path, fixture + PASSING_THROUGH)


def test_a_description_in_json_is_plain_text(tmp_path):
    (tmp_path / "more.tf.json").write_text(
        '{"variable": {"a": {"default": 1, "description": "As in ${var.other}"}},'
        ' "output": {"b": {"value": 1, "description": "As in ${local.other}"}}}'
    )
    check(tmp_path, "locals { a = var.a }")


def test_a_bool_names_no_instance_though_a_key_spells_it(tmp_path):
    resource = 'resource "terraform_data" "it" { for_each = toset(["true"]) }\n'
    check(tmp_path, resource + "locals { it = terraform_data.it[true].id } # error: instance-key\n")
