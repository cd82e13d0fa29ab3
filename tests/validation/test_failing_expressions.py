"""Errors in expressions: which are reported, and what they say."""

import pytest

from support import check, findings_in, open_workspace, write


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (
            'var.sizes["stagin"]',
            'var.sizes has no key "stagin": it has only "prod", "staging". Did you mean "staging"? Terraform reports "Invalid index".',
        ),
        ("var.zones[2]", 'var.zones has no element 2: it has 2 elements. Terraform reports "Invalid index".'),
        (
            "var.zones.name",
            'var.zones is a tuple, which has no attribute "name". Terraform reports "Unsupported attribute".',
        ),
        ("var.nothing.name", "var.nothing is null, but an attribute cannot be read from null."),
        (
            "{ for zone in var.zones : length(zone) => zone }",
            'This for expression gives two elements the same key, "1". Terraform reports "Duplicate object key".',
        ),
        (
            "slice(var.zones, 0, 3)",
            'slice(a tuple with 2 elements, 0, 3) fails on argument 3: the index is outside the list. Terraform reports "Invalid function argument".',
        ),
        ('"in ${var.zones}"', "A string is required, not a tuple: var.zones is a tuple with 2 elements."),
        (
            "true ? { a = var.zones } : { a = var.sizes }",
            'The two results of this conditional cannot be converted to one type: at .a, one is a tuple and the other an object. Terraform reports "Inconsistent conditional result types".',
        ),
    ],
)
def test_a_message_shows_the_offending_value(tmp_path, expression, message):
    inputs = """
        variable "sizes" { default = { prod = 3, staging = 1 } }
        variable "zones" { default = ["a", "b"] }
        variable "nothing" { default = null }
        """
    write(tmp_path, f"{inputs}locals {{ it = {expression} }}\n")
    assert [finding.message for finding in findings_in(open_workspace(tmp_path))] == [message]


def test_what_terraform_does_not_evaluate_is_not_reported(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }

        locals {
          untaken = length(var.none) > 0 ? var.none[0] : null
          tried   = try(var.none[0], null)
          later   = terraform_data.it.id == "" ? var.none[0] : null
        }

        resource "terraform_data" "it" {
          provisioner "local-exec" { command = var.none[0] }
        }

        resource "terraform_data" "absent" {
          count = 0
          input = var.none[0]
        }

        resource "tls_cert_request" "it" {
          private_key_pem = ""
          dynamic "subject" {
            for_each = terraform_data.it.id == "" ? [1] : []
            content { common_name = var.none[0] }
          }
        }

        provider "random" { alias = "unused" }
        provider "tls" {
          alias = "unused"
          proxy { url = var.none[0] }
        }
        """,
    )


def test_validation_reaches_a_block_with_no_instances_and_comes_first(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }
        variable "team" {
          type    = object({ name = string })
          default = { name = "web" }
        }

        resource "terraform_data" "absent" {
          count = 0
          input = var.team.owner # error: missing-attribute
        }

        locals {
          first = var.none[0] # error: invalid-index behind
        }
        """,
    )


def test_an_error_for_only_some_values_of_an_opaque_input_is_not_reported(tmp_path):
    check(
        tmp_path,
        """
        variable "on" { type = bool }

        resource "terraform_data" "it" {
          count = var.on ? 1 : 0
        }

        locals {
          first  = terraform_data.it[0].id
          second = terraform_data.it[1].id # error: invalid-index
        }
        """,
    )


def test_an_error_is_reported_once_and_what_follows_it_waits(tmp_path):
    check(
        tmp_path,
        """
        variable "none" { default = [] }

        locals {
          broken = {
            a = var.none[0] # error: invalid-index
            b = var.none[1] # error: invalid-index
          }
          user  = local.broken.a.name
          other = [local.broken, var.none[2]] # error: invalid-index behind
        }

        resource "terraform_data" "it" {
          count = length(local.user)
          input = var.none[3]
        }
        """,
    )


def test_an_attribute_that_a_newer_provider_may_have_is_not_reported(tmp_path):
    check(
        tmp_path,
        """
        resource "random_pet" "it" { count = 1 }
        resource "terraform_data" "it" { count = 1 }

        locals {
          pets  = [for pet in random_pet.it : pet.species]
          built = [for data in terraform_data.it : data.species] # error: missing-attribute
        }
        """,
    )


def test_a_template_names_the_variable_that_it_lacks(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        locals {
          text = templatefile("hello.tftpl", { user = "ana" }) # error: template-variable
        }
        -- hello.tftpl --
        %{ if false }${name}%{ endif }
        """,
    )
    assert (
        finding.message
        == 'On line 1 of the template, the variable name is used, but templatefile() is given only these: user. Terraform reports "Invalid function argument".'
    )


def test_the_steps_of_a_splat_must_fit_the_elements_of_an_empty_list(tmp_path):
    check(
        tmp_path,
        """
        variable "teams" {
          type    = list(object({ name = string }))
          default = []
        }

        locals {
          owners = slice(var.teams, 0, 0)[*].owner # error: missing-attribute
          names  = var.teams[*].name
        }
        """,
    )


def test_a_filter_or_a_key_is_not_checked_after_an_unknown_one(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "new" {}

        locals {
          key_after     = { for it in [terraform_data.new.id, null] : it => 1 }
          filter_after  = [for it in [terraform_data.new.id == "a", "maybe"] : 1 if it]
          key_before    = { for it in [null, terraform_data.new.id] : it => 1 }        # error: null-value
          filter_before = [for it in ["maybe", terraform_data.new.id == "a"] : 1 if it] # error: wrong-type
        }
        """,
    )


def test_a_failing_operand_is_not_skipped_if_it_could_never_be_a_bool(tmp_path):
    check(
        tmp_path,
        """
        locals {
          skipped = true || jsondecode("[")
          checked = true || [[1], jsondecode("[")][0] # error: function-call
        }
        """,
    )


def test_messages_say_which_instance_and_which_value_fail(tmp_path):
    instance, split, tried = check(
        tmp_path,
        """
        variable "apps" { default = { web = { port = 80 }, worker = {} } }
        variable "name" { default = "web" }

        resource "terraform_data" "app" {
          for_each = var.apps
          input    = each.value.port # error: missing-attribute
        }

        locals {
          split = split("-", var.name)[1]                     # error: invalid-index
          tried = try(tonumber(var.name), var.apps[var.name].x) # error: function-call
        }
        """,
    )
    assert instance.trace[-1].message == 'terraform_data.app["worker"] fails here'
    assert split.message == 'The value has no element 1: it has 1 element. Terraform reports "Invalid index".'
    assert "every one of its arguments fails, the last since there is no such attribute." in tried.message


def test_a_reference_that_does_not_match_its_repetition_says_so(tmp_path):
    (tmp_path / "child").mkdir()
    (tmp_path / "child/main.tf").write_text('output "id" { value = 1 }\n')
    findings = check(
        tmp_path,
        """
        variable "names" { default = { a = 1 } }

        module "one" { source = "./child" }

        module "counted" {
          source = "./child"
          count  = 1
        }

        resource "terraform_data" "keyed" { for_each = var.names }

        locals {
          stray   = module.one[0].id           # error: invalid-index
          lacking = module.counted.id          # error: missing-attribute
          splat   = terraform_data.keyed[*].id # error: missing-attribute behind
        }
        """,
    )
    assert [finding.message for finding in findings] == [
        'module.one has neither count nor for_each, so it takes no instance key. Terraform reports "Invalid index".',
        'module.counted has count, so a reference must pick one instance, as in module.counted[0].id. Terraform reports "Unsupported attribute".',
        'terraform_data.keyed has for_each, so it is a map, and [*] does not list its instances. Write values(terraform_data.keyed)[*]. Terraform reports "Unsupported attribute".',
    ]


def test_each_place_in_a_loop_that_fails_for_some_element_is_found(tmp_path):
    check(
        tmp_path,
        """
        variable "hosts" { default = [{ name = "a", on = true }, { zone = "b", on = true }, { on = false }] }

        locals {
          hosts = [
            for host in var.hosts : {
              name = host.name # error: missing-attribute
              zone = host.zone # error: missing-attribute
              kept = host.on ? 1 : host.size
              only = [1][host.on ? 0 : 1]
            } if host.on
          ]
        }
        """,
    )


def test_a_missing_file_stays_a_warning_inside_try_and_waits_behind_an_error(tmp_path):
    check(
        tmp_path,
        """
        locals {
          tried  = try(file("built.txt"), {}.a)    # warning: missing-file
          failed = [][0]                           # error: invalid-index
          after  = [local.failed, file("built.txt")] # warning: missing-file behind
        }
        """,
    )


def test_what_terraform_does_and_does_not_check_of_an_unknown(tmp_path):
    check(
        tmp_path,
        """
        resource "terraform_data" "new" { input = { name = "a" } }

        locals {
          no_text  = tostring(null)
          template = templatestring(local.no_text, terraform_data.new.output)
          untyped  = tolist([1])[terraform_data.new.id == "" ? sensitive(null) : { a = 1 }]
          splat    = terraform_data.new.output[*].name[0] # error: invalid-index
        }
        """,
    )


def test_a_missing_file_is_an_error_where_no_build_step_can_be_meant_to_write_it(tmp_path):
    _, written, *_ = check(
        tmp_path,
        """
        variable "both" { default = true }

        resource "local_file" "config" { filename = "out/config.json" }

        locals {
          stop    = var.both ? file("ERROR: set only one of these.") : "" # error: function-call
          written = filemd5(local_file.config.filename) # error: function-call
          built   = filemd5("out/handler.zip") # warning: missing-file
          worded  = file("Terms of use 2024.txt") # warning: missing-file
        }
        """,
    )
    assert "local_file.config writes this file only during the apply." in written.message


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("%{ for port in ports }${port}%{ endfor }", "On line 2 of the template, a value is null"),
        ("${upper(ports)}", "On line 2 of the template, upper(null) fails"),
        (
            "${HOME:-/root}",
            'templatefile("start.tftpl", an object with 1 attribute) fails: line 2 of the template does not parse',
        ),
    ],
)
def test_an_error_in_a_template_gives_its_line(tmp_path, line, start):
    code = 'locals { it = templatefile("start.tftpl", { ports = null }) }\n'
    write(tmp_path, f"{code}-- start.tftpl --\n#!/bin/sh\n{line}\nexit\n")
    (finding,) = findings_in(open_workspace(tmp_path))
    assert finding.message.startswith(start)


@pytest.mark.parametrize("call", ["toset()", "concat()", "one([]...)"])
def test_a_call_with_no_arguments_yet_is_one_finding(tmp_path, call):
    check(tmp_path, f"locals {{ it = {call} }} # error: function-call\n")


def test_a_providers_resource_is_no_excuse_for_errors_that_no_release_would_mend(tmp_path):
    stray, *_ = check(
        tmp_path,
        """
        resource "random_pet" "single" {}
        resource "random_pet" "counted" { count = 1 }

        resource "terraform_data" "keyed" {
          for_each = toset(["a"])
          input    = random_pet.single[each.key].id # error: invalid-index
        }

        locals {
          joined = join(",", random_pet.counted) # error: function-call
          newer  = [for pet in random_pet.counted : [pet.nickname, pet["nickname"], lookup(pet, "nickname")]]
        }
        """,
    )
    assert (
        stray.message
        == 'random_pet.single has neither count nor for_each, so it takes no instance key. Terraform reports "Invalid index".'
    )


def test_the_trace_of_a_null_operand_has_the_line_that_terraform_gives(tmp_path):
    fixture = 'variable "extra" { default = null }\nlocals {\n  it = (1 +\n  var.extra) # error: null-value\n}\n'
    (finding,) = check(tmp_path, fixture)
    assert (finding.trace[-2].location.line, finding.trace[-2].message) == (3, "+ needs a value on both sides")


@pytest.mark.parametrize(("engine", "marker"), [("terraform-1.15", ""), ("tofu-1.11", "# error: sensitive-output")])
def test_terraform_drops_the_mark_of_template_variables_that_have_no_type(tmp_path, engine, marker):
    fixture = f"""
        resource "terraform_data" "new" {{}}
        locals {{ variables = sensitive(jsondecode(terraform_data.new.id)) }}
        output "it" {{ value = templatefile("it.tftpl", local.variables) }} {marker}
        -- it.tftpl --
        """
    check(tmp_path, fixture, engine)
