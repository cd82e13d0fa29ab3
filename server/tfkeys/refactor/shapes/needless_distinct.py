"""Removes a distinct() or toset() whose elements cannot be equal, since unknown elements make its length unknown.

    distinct([aws_subnet.a.id, aws_subnet.b.id])       becomes    tolist([aws_subnet.a.id, aws_subnet.b.id])
    distinct([for n in var.names : [n, local.id]])     becomes    tolist([for n in distinct(var.names) : [n, local.id]])
    length(toset(aws_subnet.private[*].id))            becomes    length(aws_subnet.private[*].id)

It relies on no two elements being equal: they are the ids of different resources, or differ in a part that is known.
For a set it also relies on no reader seeing the order, since a set sorts its elements.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of, inlined, unsettled_parts
from tfkeys.semantics.building import call
from tfkeys.semantics.claims import Claim, DistinctElements, OrderUnobserved
from tfkeys.semantics.elements import elements_of
from tfkeys.semantics.facts import likely_kind, may_be_unknown
from tfkeys.semantics.forms import Expr, argument_of, enclosing
from tfkeys.semantics.origins import Wildcard, origins
from tfkeys.semantics.references import Codebase, refers_to, uses_of_variable
from tfkeys.semantics.repeats import may_ever_repeat
from tfkeys.semantics.values import holds_unknown
from tfkeys.validation.sites import Site

ACTION = "Remove the search for repeats"


class _NotChosenByCallers(NamedTuple):
    """The claim that no caller supplies a list's unknown elements. A future caller could pass one value twice."""

    listed: Expr

    def doubt(self, codebase: Codebase) -> str | None:
        for origin in origins(self.listed, (Wildcard.ELEMENT,), stop_at=[AddressKind.VARIABLE]):
            variable = refers_to(origin.expr, AddressKind.VARIABLE)
            if variable and not origin.calls and may_be_unknown(variable, origin.path):
                return (
                    f"A caller could pass the same value twice through {variable.address}. The module drops such a "
                    "repeat today, and after the fix it would not."
                )
        return None


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose dropping a `distinct()` or `toset()` that makes the length of a partly unknown list unknown."""
    for part in unsettled_parts(site):
        listed = argument_of(part, "distinct", "toset")
        if listed is None or not holds_unknown(listed) or _becomes_keys(part, site):
            continue
        is_a_set, editor = bool(argument_of(part, "toset")), Editor(project)
        sources = _known_lists_looped_over(listed)
        for source in sources:
            editor.replace(source, call("distinct", source))
        claims: list[Claim] = [DistinctElements(listed, without_repeats=sources)]
        claims.append(_NotChosenByCallers(listed))
        if is_a_set:
            claims.append(OrderUnobserved(part))
        editor.replace(part, listed if argument_of(part.parent, "length") else call("tolist", listed))
        name = "toset" if is_a_set else "distinct"
        details = (
            f"{name}() cannot tell how many elements it keeps until all are known, but no two of these can be equal."
        )
        yield Proposal(f"Remove {name}()", editor, claims, "assumes that ids differ", details)


def _becomes_keys(collection: Expr, site: Site) -> bool:
    """Return whether the failing `for_each` is a set or list, whose elements are its keys.

    Another rewrite handles that.
    """
    return site.kind is SiteKind.FOR_EACH and likely_kind(expression_of(site)) in ("set", "list")


def _known_lists_looped_over(listed: Expr) -> list[Expr]:
    """Return the known lists that a collection loops over and that may hold duplicates, so that distinct() can
    move there.
    """
    loops = {loop.source: loop for element in elements_of(listed) if element.is_written_out for loop in element.loops}
    return [
        source
        for source, loop in loops.items()
        if source.written and likely_kind(source) == "list" and not may_be_unknown(source) and may_ever_repeat(source)
        if not uses_of_variable(loop.key) and inlined(listed) in enclosing(source)
    ]
