"""A slice of an opaque list has a known length, as in the usual way of taking three availability zones."""

from support import check, open_workspace
from tfkeys.checks.reports import report_of

ZONES = """
data "aws_availability_zones" "all" {}
resource "aws_vpc" "main" {}
locals { zones = slice(data.aws_availability_zones.all.names, 0, 3) }
"""


def test_a_count_of_zones_is_decided(tmp_path):
    check(tmp_path, ZONES + 'resource "aws_subnet" "zone" { count = length([for zone in local.zones : zone]) }')
    workspace = open_workspace(tmp_path)
    assert not report_of(workspace, workspace.roots[0]).coverage.undecided


def test_an_unknown_key_for_each_zone_is_certain(tmp_path):
    site = """
resource "aws_subnet" "zone" { count = length(local.zones) }
resource "aws_route_table_association" "zone" {
  for_each = toset(aws_subnet.zone[*].id)  # error: unknown-for-each
}
"""
    check(tmp_path, ZONES + site)


def test_the_list_may_be_too_short(tmp_path):
    site = """
variable "zones" { type = list(string) }
resource "aws_subnet" "zone" {
  for_each = toset(can(slice(var.zones, 0, 9)) ? [] : [aws_vpc.main.id])  # warning: unknown-for-each
}
"""
    check(tmp_path, ZONES + site)


def test_the_elements_may_differ(tmp_path):
    site = """
resource "aws_subnet" "zone" {
  count = local.zones[0] == "a" ? (local.zones[1] == "a" ? 0 : aws_vpc.main.id) : 0  # warning: unknown-count
}
"""
    check(tmp_path, ZONES + site)
