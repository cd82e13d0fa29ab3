"""Running one rewrite by itself. Its claims must be enough without the comparison of plans, which is only a net."""

import re

from second_reader import assert_still_read
from support import findings_in, open_workspace, write
from tfkeys.checks.findings import error_of
from tfkeys.edit.printer import CannotWrite
from tfkeys.refactor.model import DoesNotApply, Unsafe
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


def proposed(folder, rewrite, fixture, engine="terraform-1.15"):
    """The edited files of each proposal whose claims hold, and the reasons for withholding the others."""
    write(folder, fixture)
    workspace = open_workspace(folder, engine)
    finding = next(it for it in findings_in(workspace) if it.trace and not it.behind)
    project, error = Project(workspace), error_of(finding, workspace.plan(finding.deployment))
    texts, reasons = [], []
    try:
        for proposal in rewrite.propose(error.site, project):
            try:
                edited = proposal.edited()
            except CannotWrite as obstacle:
                reasons.append(str(obstacle))
                continue
            doubts = [doubt for claim in (*proposal.relies_on, *edited.claims) if (doubt := claim.doubt(project))]
            reasons += doubts[:1]
            if not doubts and edited.texts and edited.texts not in texts:
                texts.append(edited.texts)
    except DoesNotApply:
        pass
    except (Unsafe, CannotWrite) as obstacle:
        reasons.append(str(obstacle))
    for path, text in (entry for it in texts for entry in it.items()):
        assert_still_read(path, project.text(path), text)
    files = [{path.removeprefix(f"{folder.resolve()}/"): text for path, text in it.items()} for it in texts]
    return files, list(dict.fromkeys(reasons))
