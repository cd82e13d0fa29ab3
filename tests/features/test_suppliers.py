"""Each line that go to definition should reach ends in `# here`, or holds "here" in JSON."""

import os
import textwrap

import pytest

from tfkeys.features.values.suppliers import suppliers_at

SERVERS = """
    resource "terraform_data" "server" {
      for_each = %s
      input    = each.value.si‸ze
    }
"""

CASES = {
    "a YAML file, through a loop and a merge": """
        locals {
          config  = yamldecode(file("${path.module}/config.yaml"))
          servers = { for s in local.config.servers : s.name => merge({ size = "none" }, s) if s.name != "old" }
        }
        resource "terraform_data" "server" {
          for_each = local.servers
          input    = each.value.si‸ze
        }
        -- config.yaml --
        note: é🙂
        defaults: &defaults
          size: small  # here
        servers:
          - name: old
            size: large
          - name: web
            <<: *defaults
          - name: db
            size: large  # here
    """,
    "a JSON file": SERVERS % 'jsondecode(file("servers.json"))'
    + '    -- servers.json --\n    {"web": {\n    \t"name": "x",\n    \t"size": "here"\n    }}\n',
    "flatten, with equal values": """
        locals {
          groups = [
            [{ name = "a", size = 1 }],
            [{ name = "b", size = 1 }], # here
          ]
        }
    """
    + textwrap.indent(textwrap.dedent(SERVERS), " " * 8)
    % '{ for s in flatten(local.groups) : s.name => s if s.name == "b" }',
    "an element of a set": """
        variable "zones" {
          type = set(string)
          default = [
            "b", # here
            "a",
          ]
        }
        resource "terraform_data" "zone" {
          for_each = toset([for zone in var.zones : zone if zone != "a"])
          input    = each.val‸ue
        }
    """,
    "the var file, the settings or the default of each environment": """
        variable "region" {
          default = "eu" # here
        }
        output "x" {
          value = var.reg‸ion
        }
        -- envs/prod.tfvars --
        region = "us" # here
        -- .tfkeys.toml --
        [environments.dev]
        [environments.prod]
        var-files = ["envs/prod.tfvars"]
        [environments.test.variables]
        region = "ap" # here
    """,
    "each call, and an optional attribute": """
        module "a" {
          source = "./m"
          disk = {
            size = 5 # here
          }
        }
        module "b" {
          source = "./m"
          disk   = {}
        }
        -- m/main.tf --
        variable "disk" {
          type = object({
            size = optional(number, 1) # here
          })
        }
        output "x" {
          value = var.disk.si‸ze
        }
    """,
    "a Terragrunt input": """
        -- modules/app/main.tf --
        variable "disk" {
          type = any
        }
        output "x" {
          value = var.disk.si‸ze
        }
        -- root.hcl --
        inputs = {
          disk = {
            size = 1 # here
          }
        }
        -- live/dev/terragrunt.hcl --
        include "root" {
          path = find_in_parent_folders("root.hcl")
        }
        terraform {
          source = "../../modules/app"
        }
    """,
    "an output, a lookup and the branch that is taken": """
        module "m" {
          source   = "./m"
          for_each = toset(["x"])
        }
        output "x" {
          value = module.m["x"].si‸ze
        }
        -- m/main.tf --
        locals {
          sizes = {
            a = 1
            b = 1 # here
          }
        }
        output "size" {
          value = 1 > 2 ? 0 : try(local.sizes.c, lookup(local.sizes, "b", 1))
        }
    """,
    "a dynamic block's iterator": """
        locals {
          rules = [
            { port = 80 }, # here
          ]
        }
        resource "aws_security_group" "a" {
          dynamic "ingress" {
            for_each = local.rules
            content {
              from_port = ingress.value.po‸rt
            }
          }
        }
    """,
    "a computed value ends at its definition": """
        locals {
          name  = "a"
          upper = upper(local.name) # here
          x     = [for n in [local.upper] : ‸n]
        }
    """,
    "a cycle ends": "locals {\n  a = local.‸a # here\n}\n",
    "plain text leads nowhere": 'locals {\n  a = 1\n  b = "local.‸a"\n}\n',
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", CASES)
def test_a_value_leads_to_the_lines_that_supply_it(at_cursor, tmp_path, name, newline):
    found = suppliers_at(*at_cursor(CASES[name], newline))
    marked = {
        (str(path), number)
        for path in tmp_path.resolve().rglob("*")
        if os.path.isfile(path)
        for number, line in enumerate(path.read_text("utf-8").split("\n"), 1)
        if "here" in line
    }
    assert {(location.path, location.line) for location in found} == marked
