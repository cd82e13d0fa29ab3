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
          text  = join(",", local.sizes) # error: function-call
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


def test_merge_checks_no_types_after_a_null_that_has_none(tmp_path):
    check(
        tmp_path,
        """
        variable "absent" { default = null }

        locals {
          empty  = merge({ a = 1 }, var.absent, []).a
          names  = merge(var.absent, toset(["a"])).a
          list   = merge(var.absent, ["a"]) # error: function-call behind
          before = merge([], null) # error: function-call
        }
        """,
    )


def test_a_for_ignores_the_type_of_an_unknown_element_except_in_the_filter_of_a_map(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "new" { input = tomap({ a = "b" }) }
        locals {
          key    = { for it in [terraform_data.new.output] : it => 1 }
          list   = [for it in [terraform_data.new.output] : 1 if it]
          always = [for it in ["a"] : 1 if terraform_data.new.output] # error: wrong-type
          of_map = { for it in [terraform_data.new.output] : "a" => 1 if it } # error: wrong-type
        }
        """,
    )


def test_an_operand_that_fails_and_still_decides_keeps_its_error(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "new" {}

        locals {
          decides = terraform_data.new.id == "a" && [false, tonumber("x")][0] # error: function-call
          open    = terraform_data.new.id == "a" && [true, tonumber("x")][0]
        }
        """,
    )


def test_flatten_refuses_a_map_only_if_all_of_it_is_known(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "new" {}
        resource "other_thing" "no_schema" {}

        locals {
          unknown = flatten({ a = [terraform_data.new.id] })[0]
          perhaps = flatten({ a = [other_thing.no_schema.name] })
          known   = flatten({ a = ["b"] }) # error: function-call
        }
        """,
    )


def test_sum_refuses_a_map_though_its_values_are_unknown(tmp_path):
    new = 'resource "terraform_data" "new" {}\n'
    check(tmp_path, new + "locals { it = sum({ a = terraform_data.new.id }) } # error: function-call\n")


def test_older_engines_give_the_length_of_an_unknown_secret_no_mark(tmp_path):
    fixture = 'resource "random_password" "it" {}\noutput "size" { value = length(random_password.it.result) } %s\n'
    check(tmp_path, fixture % "", "terraform-1.5")
    check(tmp_path, fixture % "# error: sensitive-output")


def test_older_engines_cannot_tell_a_string_from_an_unknown_set_of_no_type(tmp_path):
    fixture = """
        resource "terraform_data" "new" {}
        locals { maybe = terraform_data.new.id == "a" ? toset([]) : null }
        resource "terraform_data" "it" { count = "a" == local.maybe ? 1 : 0 } %s
        """
    check(tmp_path, fixture % "# error: unknown-count", "terraform-1.5")
    check(tmp_path, fixture % "")


def test_older_engines_drop_the_mark_of_an_empty_list_in_a_splat(tmp_path):
    fixture = """
        locals { users = sensitive(slice(tolist([{ name = "a" }]), 0, 0)) }
        resource "terraform_data" "it" { for_each = toset(local.users[*].name) } %s
        """
    check(tmp_path, fixture % "", "terraform-1.5")
    check(tmp_path, fixture % "# error: sensitive-keys")
