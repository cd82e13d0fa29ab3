import pytest

from support import check
from tfkeys.config.deployments import Assignment


def test_values_and_types_decide_not_references(tmp_path):
    check(
        tmp_path,
        """
        resource "aws_vpc" "x" {
          cidr_block = "10.0.0.0/16"
        }
        resource "terraform_data" "t" {}
        locals {
          pools = toset([{ name = "a", id = aws_vpc.x.id }, { name = "b", id = "b" }])
        }
        resource "terraform_data" "a" { for_each = { a = aws_vpc.x.id } }
        resource "terraform_data" "b" { for_each = toset([aws_vpc.x.id]) } # error: unknown-for-each
        resource "terraform_data" "c" { count = length([aws_vpc.x.id]) }
        resource "terraform_data" "d" { count = length(compact([aws_vpc.x.id])) } # error: unknown-count
        resource "terraform_data" "e" { for_each = { for p in local.pools : p.name => p } }
        resource "terraform_data" "f" { for_each = { for p in tolist(local.pools) : p.name => p } } # error: unknown-for-each
        resource "terraform_data" "g" { count = terraform_data.t.id != null ? 1 : 0 }
        resource "terraform_data" "h" { count = aws_vpc.x.id != null ? 1 : 0 } # error: unknown-count
        resource "terraform_data" "i" { for_each = toset([aws_vpc.x.cidr_block]) }
    """,
    )


def test_an_opaque_input_gives_a_warning_unless_every_case_fails(tmp_path):
    warning, *_ = check(
        tmp_path,
        """
        variable "on" {}
        variable "names" {}
        variable "off" { default = false }
        resource "terraform_data" "u" {}
        resource "terraform_data" "a" { count = var.on ? length(terraform_data.u.id) : 0 } # warning: unknown-count
        resource "terraform_data" "b" { count = var.on ? length(terraform_data.u.id) : length(uuid()) } # error: unknown-count
        resource "terraform_data" "c" { for_each = toset([for n in var.names : "${n}${uuid()}"]) } # warning: unknown-for-each
        resource "terraform_data" "d" { for_each = { for n in var.names : n => terraform_data.u.id } }
        resource "terraform_data" "e" { for_each = var.off ? var.names : [] }
        locals {
          id = var.on ? terraform_data.u.id : "fixed"
        }
        resource "terraform_data" "f" { for_each = var.on ? toset([]) : toset([local.id]) }
    """,
    )
    assert "This happens only for some values of var.on, " in warning.message


def test_errors_wait_behind_the_head_of_their_chain(tmp_path):
    head, *rest = check(
        tmp_path,
        """
        resource "terraform_data" "a" { for_each = toset([uuid()]) } # error: unknown-for-each
        resource "terraform_data" "follows" { for_each = terraform_data.a }
        resource "terraform_data" "b" {
          count = length(uuid()) # error: unknown-count behind
          input = false ? terraform_data.follows : null
        }
        resource "terraform_data" "c" {
          count      = length(uuid()) # error: unknown-count behind
          depends_on = [terraform_data.b]
        }
    """,
    )
    assert {finding.behind for finding in rest} == {head.site}


def test_validation_comes_first_even_in_a_module_with_no_instances(tmp_path):
    check(
        tmp_path,
        """
        module "m" {
          source = "./m"
          count  = 0
        }
        resource "terraform_data" "a" { count = length(uuid()) } # error: unknown-count behind
        -- m/main.tf --
        resource "terraform_data" "b" { for_each = ["x"] } # error: invalid-for-each
        resource "terraform_data" "c" { count = length(uuid()) }
    """,
    )


def test_a_module_is_judged_for_each_instance_with_its_types_and_defaults(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        resource "terraform_data" "u" {}
        module "m" {
          source   = "./m"
          for_each = { plain = { name = null }, fresh = { name = terraform_data.u.id } }
          pool     = each.value
          zones    = null
        }
        -- m/main.tf --
        variable "pool" {
          type = object({ name = optional(string, "default") })
        }
        variable "zones" {
          type     = set(string)
          default  = ["a"]
          nullable = false
        }
        resource "terraform_data" "a" { for_each = toset([var.pool.name]) } # error: unknown-for-each
        resource "terraform_data" "b" { for_each = var.zones }
    """,
    )
    assert finding.address == 'module.m["fresh"].terraform_data.a'
    assert [(step.location.line, step.message) for step in finding.trace[:2]] == [
        (1, "terraform_data.u.id is known only after apply"),
        (5, "it is passed to module.m as pool"),
    ]


def test_two_modules_may_read_each_others_outputs(tmp_path):
    check(
        tmp_path,
        """
        module "a" {
          source = "./m"
          size   = module.b.fixed
        }
        module "b" {
          source = "./m"
          size   = module.a.echo
        }
        -- m/main.tf --
        variable "size" {}
        resource "terraform_data" "it" { count = var.size }
        output "fixed" { value = 1 }
        output "echo" { value = var.size }
    """,
    )


def test_a_downloaded_site_is_blamed_on_the_callers_argument(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        resource "terraform_data" "u" {}
        module "m" {
          source = "acme/m/aws"
          ids    = [terraform_data.u.id] # error: unknown-for-each
        }
        -- .terraform/modules/modules.json --
        {"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}
        -- .terraform/modules/m/main.tf --
        variable "ids" {}
        module "inner" {
          source = "./inner"
          keys   = var.ids
        }
        -- .terraform/modules/m/inner/main.tf --
        variable "keys" {}
        resource "terraform_data" "it" {
          for_each = (
            toset(var.keys)
          )
        }
    """,
    )
    assert finding.site.path.endswith("inner/main.tf")
    assert (finding.site.line, finding.site.column) == (3, 14)


@pytest.mark.parametrize(
    ("engine", "marker"), [("terraform-1.9", "# error: sensitive-keys behind"), ("terraform-1.10", "")]
)
def test_dynamic_blocks(tmp_path, engine, marker):
    check(
        tmp_path,
        f"""
        data "aws_ssm_parameter" "secret" {{}}
        resource "terraform_data" "u" {{}}
        resource "acme_thing" "it" {{
          dynamic "unknown_is_fine" {{
            for_each = toset([terraform_data.u.id])
            content {{}}
          }}
          dynamic "secret" {{
            for_each = split(",", data.aws_ssm_parameter.secret.value) {marker}
            content {{}}
          }}
          dynamic "outer" {{
            for_each = [{{ inner = [] }}, {{ inner = null }}]
            iterator = rule
            content {{
              dynamic "inner" {{
                for_each = rule.value.inner # error: invalid-for-each
                content {{}}
              }}
            }}
          }}
        }}
    """,
        engine,
    )


@pytest.mark.parametrize(
    ("arguments", "waits"),
    [
        ("", False),
        ("filename = terraform_data.new.id", True),
        ("filename = terraform_data.new.input", True),
        ("filename = local.known", False),
        ("depends_on = [terraform_data.new]", True),
        ("depends_on = [local.known]", True),
        ("depends_on = [terraform_data.none]", False),
        ("depends_on = [data.local_file.waiting]", False),
        (
            'filename = local.known\nlifecycle {\npostcondition {\ncondition = self.id != ""\n'
            'error_message = "None."\n}\n}',
            True,
        ),
    ],
)
def test_when_a_read_waits(tmp_path, arguments, waits):
    check(
        tmp_path,
        f"""
resource "terraform_data" "new" {{ input = "x" }}
resource "terraform_data" "none" {{
  count      = 0
  depends_on = [terraform_data.new]
}}
data "local_file" "waiting" {{ depends_on = [terraform_data.new] }}
locals {{ known = terraform_data.new.input }}
data "local_file" "it" {{
{arguments}
}}
resource "terraform_data" "a" {{ count = length(data.local_file.it.content) }} {"# error: unknown-count" * waits}
""",
    )


def test_a_calls_depends_on_reaches_through_what_it_names(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        resource "terraform_data" "new" {}
        resource "terraform_data" "none" {
          count      = 0
          depends_on = [terraform_data.new]
        }
        module "m" {
          source     = "./m"
          depends_on = [terraform_data.none]
        }
        -- m/main.tf --
        data "aws_partition" "here" {}
        resource "terraform_data" "a" { for_each = toset([data.aws_partition.here.partition]) } # error: unknown-for-each
    """,
    )
    assert finding.trace[0].location.line == 8


def test_imports(tmp_path):
    check(
        tmp_path,
        """
        resource "random_uuid" "it" { for_each = toset(["old", "new"]) }
        import {
          for_each = ["old"]
          to       = random_uuid.it[each.value]
          id       = "x"
        }
        resource "terraform_data" "a" { for_each = toset([random_uuid.it["old"].id]) }
        resource "terraform_data" "b" { for_each = toset([random_uuid.it["new"].id]) } # error: unknown-for-each
        resource "random_uuid" "other" { count = 1 }
        import {
          for_each = { (uuid()) = 0 } # error: unknown-for-each
          to       = random_uuid.other[each.value]
          id       = "x"
        }
    """,
    )


@pytest.mark.parametrize(
    ("options", "marker"),
    [
        ({}, ""),
        ({"process_environment": {"TF_VAR_size": "-1"}}, ""),
        ({"inputs": (Assignment("size", "-1"),)}, "# error: invalid-count"),
        ({"inputs": (Assignment("size", "-1"), "a.auto.tfvars")}, "# error: invalid-count"),
        ({"inputs": (Assignment("size", "-1"), "b.auto.tfvars.json")}, ""),
    ],
)
def test_the_last_source_of_a_variable_wins(tmp_path, options, marker):
    check(
        tmp_path,
        f"""
        variable "size" {{ default = -1 }}
        resource "terraform_data" "a" {{ count = var.size }} {marker}
        -- terraform.tfvars --
        size = -1
        -- a.auto.tfvars --
        size = -1
        -- b.auto.tfvars.json --
        {{"size": 1}}
    """,
        **options,
    )


def test_override_files_replace_arguments_and_locals(tmp_path):
    check(
        tmp_path,
        """
        locals { size = -1 }
        resource "terraform_data" "a" { count = local.size }
        resource "terraform_data" "b" { count = 1 }
        -- a_override.tf --
        locals { size = 1 }
        resource "terraform_data" "b" { count = -1 } # error: invalid-count
    """,
    )


@pytest.mark.parametrize("engine", ["terraform-1.15", "tofu-1.7", "tofu-1.8"])
def test_a_tofu_file_hides_its_twin(tmp_path, engine):
    tf, tofu = ("", "# error: invalid-count") if engine == "tofu-1.8" else ("# error: invalid-count", "")
    site = 'resource "terraform_data" "a" { count = -1 }'
    check(tmp_path, f"{site} {tf}\n-- main.tofu --\n{site} {tofu}\n", engine)


def test_paths_workspace_remote_state_and_ephemeral_resources(tmp_path):
    check(
        tmp_path,
        """
        module "m" { source = "./m" }
        data "terraform_remote_state" "net" { backend = "local" }
        ephemeral "random_password" "it" { length = 8 }
        resource "terraform_data" "a" { for_each = toset(data.terraform_remote_state.net.outputs.ids) }
        resource "terraform_data" "b" { count = terraform.workspace == "default" ? 0 : -1 }
        resource "terraform_data" "c" { count = ephemeral.random_password.it.length } # error: ephemeral-keys
        -- m/main.tf --
        resource "terraform_data" "a" { count = trimspace(file("${path.module}/size")) } # error: invalid-count
        -- m/size --
        -1
    """,
    )


def test_a_chain_of_five_thousand_locals(tmp_path):
    chain = "".join(f"  l{n} = [for it in local.l{n - 1} : it]\n" for n in range(1, 5000))
    site = 'resource "terraform_data" "a" { for_each = toset(local.l4999) } # error: unknown-for-each\n'
    (finding,) = check(tmp_path, f"locals {{\n  l0 = [uuid()]\n{chain}}}\n{site}")
    assert finding.trace[0].location.line == 2


def test_modules_that_call_themselves_or_each_other(tmp_path):
    check(
        tmp_path,
        """
        module "again" { source = "./" } # information: not-analysed
        -- a/main.tf --
        module "b" { source = "../b" }
        -- b/main.tf --
        module "a" { source = "../a" } # information: not-analysed
        resource "terraform_data" "it" { count = -1 } # error: invalid-count
    """,
    )
