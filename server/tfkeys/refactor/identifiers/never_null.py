"""Fixes a null test of an unknown string by passing the string through format(), whose result is never null.

    tags = { cluster = random_string.suffix.result }

becomes

    tags = { cluster = format("%s", random_string.suffix.result) }

A plan knows that much from Terraform 1.6. It relies on the attribute never being null, where format() would fail.
"""

from collections.abc import Iterator

from tfkeys.edit.editor import Editor
from tfkeys.engines import Behaviour
from tfkeys.refactor.identifiers.reads import blocking_reads, respell
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import unsettled_attributes
from tfkeys.semantics.building import attribute, call
from tfkeys.semantics.claims import NeverNull
from tfkeys.semantics.facts import kind_of
from tfkeys.semantics.forms import Constant, shown
from tfkeys.semantics.presence import presence_tests
from tfkeys.validation.sites import Site

ACTION = "Pass it through format()"
_COMMENT = "format() lets a plan know that {} is not null."


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose passing an unknown string through `format()`, so that Terraform knows at plan time that it is not
    null.
    """
    tests = (test for whole in unsettled_attributes(site) for test in presence_tests(whole))
    if not site.scope.plan.engine.has(Behaviour.REFINEMENTS) or not any(test.blanks == {None} for test in tests):
        return
    reads = [found for found in blocking_reads(site, project) if kind_of(found.expr) == "string"]
    editor = Editor(project)
    for found in reads:
        respell(found, call("format", Constant("%s"), attribute(found.expr.owner, found.name)), _COMMENT, editor)
    if reads:
        claims = [NeverNull(found.expr, "and format() fails on a null") for found in reads]
        details = f"The module tests {shown(reads[0].expr)} for null. A plan knows that the result of format() is not."
        yield Proposal(ACTION, editor, claims, "assumes that it is never null", details)
