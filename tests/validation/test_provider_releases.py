"""A finding from a schema is an error only with the schema of the user's own release of the provider."""

import json
import os

import pytest

from support import open_workspace, write
from tfkeys.checks.reports import report_of
from tfkeys.providers.cached import schema_path, write_schema

SLIP = 'resource "aws_vpc" "a" { cidr_blok = "10.0.0.0/16" }\n'
NEW_NAME = 'resource "aws_vpc" "a" { quantum_routing = true }\n'
MISSING = 'resource "aws_subnet" "a" {}\n'
WRONG_TYPE = 'resource "aws_vpc" "a" { cidr_block = ["10.0.0.0/16"] }\n'
SITE_SCHEMA = {"resource_schemas": {"acme_site": {"block": {"attributes": {"url": {"type": "string"}}}}}}


def requiring(constraint, source="hashicorp/aws"):
    entry = f'{source.partition("/")[2]} = {{ source = "{source}", version = "{constraint}" }}'
    return f"-- versions.tf --\nterraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n"


def locking(version):
    return (
        f'-- .terraform.lock.hcl --\nprovider "registry.terraform.io/hashicorp/aws" {{\n  version = "{version}"\n}}\n'
    )


def cache_acme(schema):
    path = schema_path("acme", "acme", (1, 2, 0))
    os.makedirs(os.path.dirname(path))
    write_schema(path, schema)


def findings(folder, fixture, **options):
    """All of them. `support.findings_in` leaves out the warnings about missing arguments."""
    write(folder, fixture)
    snapshot = open_workspace(folder, **options)
    return report_of(snapshot, snapshot.roots[0]).findings


def levels(folder, fixture, **options):
    return [finding.severity for finding in findings(folder, fixture, **options)]


@pytest.mark.parametrize("mistake", [SLIP, NEW_NAME, MISSING, WRONG_TYPE])
@pytest.mark.parametrize(
    ("release", "level"),
    [
        pytest.param(requiring("5.100.0"), "error", id="pinned"),
        pytest.param(requiring("~> 5.0"), "error", id="the last of a major version that has ended"),
        pytest.param(requiring(">= 4.0") + locking("5.100.0"), "error", id="locked"),
        pytest.param(requiring("~> 5.0") + locking("5.31.0"), "warning", id="locked to an earlier release"),
        pytest.param(requiring("5.31.0") + locking("5.100.0"), "warning", id="locked above the constraint"),
    ],
)
def test_only_the_users_own_release_gives_an_error(tmp_path, mistake, release, level):
    assert levels(tmp_path, mistake + release) == [level]


@pytest.mark.parametrize("mistake", [SLIP, WRONG_TYPE])
def test_a_warning_names_both_releases(tmp_path, mistake):
    (finding,) = findings(tmp_path, mistake + locking("5.31.0"))
    assert "tfkeys has the schema of aws 5.100.0, and you use 5.31.0." in finding.message


@pytest.mark.parametrize(("text", "expected"), [(SLIP, ["warning"]), (NEW_NAME, []), (MISSING, ["warning"])])
def test_a_later_release_may_have_added_a_name_but_not_a_slip(tmp_path, text, expected):
    assert levels(tmp_path, text + locking("6.900.0")) == expected


@pytest.mark.parametrize(("text", "expected"), [(SLIP, ["warning"]), (NEW_NAME, []), (MISSING, []), (WRONG_TYPE, [])])
def test_another_major_version_may_differ_in_anything_but_a_slip(tmp_path, text, expected):
    assert levels(tmp_path, text + locking("99.0.0")) == expected


def test_helm_2_is_not_judged_by_helm_3(tmp_path):
    release = """
resource "helm_release" "a" {
  name  = "a"
  chart = "a"
  set {
    name  = "a"
    value = "a"
  }
}
output "revision" { value = helm_release.a.metadata[0].revision }
"""
    assert levels(tmp_path, release + requiring("~> 2.12", "hashicorp/helm")) == []
    assert set(levels(tmp_path, release + requiring("3.1.2", "hashicorp/helm"))) == {"error"}


@pytest.mark.parametrize(("provider", "expected"), [("google", ["error"]), ("google-beta", [])])
def test_google_beta_keeps_what_google_has_dropped(tmp_path, provider, expected):
    cluster = f"""
resource "google_container_cluster" "a" {{
  provider = {provider}
  name     = "a"
  pod_security_policy_config {{ enabled = true }}
}}
"""
    assert levels(tmp_path, cluster + requiring("7.33.0", f"hashicorp/{provider}")) == expected


def test_a_constraint_in_another_module_decides_the_release(tmp_path):
    other = requiring("5.100.0").replace("versions.tf", "other/main.tf")
    assert levels(tmp_path, NEW_NAME + 'module "other" { source = "./other" }\n' + other) == ["error"]


@pytest.mark.parametrize(("constraint", "expected"), [("1.2.0", ["error"]), ("1.1.0", ["warning"]), ("2.0.0", [])])
def test_a_cached_schema_is_exact_only_for_its_own_release(tmp_path, constraint, expected):
    cache_acme(SITE_SCHEMA)
    assert levels(tmp_path, 'resource "acme_site" "a" {}\n' + requiring(constraint, "acme/acme")) == expected


def test_a_schema_that_the_user_gives_is_their_own(tmp_path):
    document = json.dumps({"provider_schemas": {"registry.terraform.io/acme/acme": SITE_SCHEMA}})
    settings = f'-- .tfkeys.toml --\nprovider-schemas = ["schemas.json"]\n-- schemas.json --\n{document}\n'
    assert levels(tmp_path, 'resource "acme_site" "a" {}\n' + requiring(">= 1.0", "acme/acme") + settings) == ["error"]


def test_a_provider_of_another_publisher_is_not_judged_by_the_table(tmp_path):
    assert levels(tmp_path, SLIP + requiring("5.100.0", "fork/aws")) == []


def test_an_empty_provider_block_of_a_called_module_needs_no_nested_block(tmp_path):
    features = {"features": {"nesting_mode": "list", "block": {}, "min_items": 1}}
    cache_acme({"provider": {"block": {"block_types": features}}, **SITE_SCHEMA})
    site = 'provider "acme" {}\nresource "acme_site" "a" { url = "a" }\n' + requiring("1.2.0", "acme/acme")
    assert levels(tmp_path / "root", site) == ["error"]
    called = site.replace("versions.tf", "a/versions.tf")
    assert levels(tmp_path / "caller", f'module "a" {{ source = "./a" }}\n-- a/main.tf --\n{called}') == []


@pytest.mark.parametrize(("release", "level"), [("5.100.0", "error"), ("5.90.0", "warning")])
def test_a_whole_resource_in_place_of_its_id_is_judged_by_the_release_too(tmp_path, release, level):
    fixture = 'resource "aws_vpc" "a" {}\nresource "aws_subnet" "a" { vpc_id = aws_vpc.a }\n'
    assert levels(tmp_path, fixture + locking(release)) == [level]
