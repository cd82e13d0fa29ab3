"""Corners of conversion and of failed branches, as Terraform 1.15.5 and 1.5.7 and OpenTofu 1.11.5 plan them."""

from support import check


def test_an_empty_collection_keeps_its_type_though_the_variable_has_defaults(tmp_path):
    check(
        tmp_path,
        """
        variable "labels" {
          type    = map(string)
          default = {}
        }

        module "typed" {
          source = "./part"
          rules  = var.labels # error: variable-type
        }

        module "untyped" {
          source = "./part"
          rules  = {}
        }
        -- part/main.tf --
        variable "rules" { type = map(object({ name = optional(string, "all") })) }
        """,
    )


def test_a_set_of_unknown_length_keeps_its_element_type_in_a_set_but_not_in_a_list(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "new" {}

        locals {
          sizes = toset([length(terraform_data.new.id), length(terraform_data.new.id)])
          list  = tolist([tolist(["a"]), local.sizes])
          set   = toset([tolist(["a"]), local.sizes]) # error: function-call
        }
        """,
    )


def test_a_branch_whose_key_fails_keeps_the_mark_of_its_collection(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "new" {}
        locals { open = terraform_data.new.id == "a" }

        output "bad_key" { value = local.open ? sensitive(["a"])[tonumber("x")] : null } # error: sensitive-output
        output "no_element" { value = local.open ? sensitive(["a"])[3] : null }
        """,
    )
