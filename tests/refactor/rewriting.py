"""Running one rewrite by itself. Its preconditions must hold without the proof, which is only a net."""

import re

from second_reader import assert_still_read
from support import findings_in, open_workspace, write
from tfkeys.checks.findings import error_of
from tfkeys.refactor.editing import applied
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.project import Project

SOURCES = """
resource "aws_subnet" "private" {}
resource "aws_subnet" "public" {}
resource "aws_subnet" "zonal" {
  for_each = toset(var.zones)
}
resource "aws_subnet" "spare" {
  count = 2
}
resource "aws_subnet" "optional" {
  count = var.off ? 1 : 0
}
variable "on" {
  default = true
}
variable "off" {
  default = false
}
variable "zones" {
  type    = list(string)
  default = ["a", "b"]
}
variable "ports" {
  default = [80, 443]
}
variable "services" {
  default = { api = "a", cron = "b" }
}
variable "rules" {
  default = [{ port = 80, note = "web" }, { port = 22, note = "admin" }]
}
"""


def site(for_each, more="", name="it"):
    return f'resource "terraform_data" "{name}" {{\n  for_each = {for_each}\n{more}\n}}\n'


def holds(text, *pieces):
    """Assert that the text has each piece, however it is laid out."""
    for piece in pieces:
        assert re.sub(r"[\s,]", "", piece) in re.sub(r"[\s,]", "", text), (
            f"{piece}\nis not in\n{text.removeprefix(SOURCES[1:])}"
        )


def unproved(folder, rewrite, fixture, engine="terraform-1.15"):
    """The edited files of each of a rewrite's proposals, and its reasons for withholding others."""
    write(folder, fixture)
    workspace = open_workspace(folder, engine)
    finding = next(it for it in findings_in(workspace) if it.trace and not it.behind)
    project, error = Project(workspace), error_of(finding, workspace.plan(finding.deployment))
    found = list(rewrite.propose(error.site, project))
    texts = [applied(it.edits, project) for it in found if isinstance(it, Proposal)]
    for path, text in (entry for it in texts for entry in it.items()):
        assert_still_read(path, project.text(path), text)
    files = [{path.removeprefix(f"{folder.resolve()}/"): text for path, text in it.items()} for it in texts]
    return files, [it.reason for it in found if isinstance(it, Withheld)]
