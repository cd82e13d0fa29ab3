"""Avoids turning a set with unknown parts into a list, because that list's length is unknown at plan time.

    for pool in tolist(var.pools)                               becomes     for pool in var.pools
    zipmap([for pool in pools : pool.name], tolist(pools))      becomes     { for pool in pools : pool.name => pool }

It relies on the value being a set for every input, and on no reader seeing its order, which can change in the apply.
"""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import inlined, unsettled_parts
from tfkeys.semantics.claims import AlwaysOfKind, OrderUnobserved
from tfkeys.semantics.forms import Expr, Loop, Repeats, argument_of, arguments_of
from tfkeys.semantics.references import same, through_locals, uses_of
from tfkeys.semantics.values import is_unknown, value_of
from tfkeys.validation.sites import Site

ACTION = "Loop over the set itself"
_WHY = "tolist() hides from a plan how many elements a set has, if some part of them is not known until apply."


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose dropping a `tolist()` or `zipmap()` that makes the length of a partly unknown set unknown."""
    for part in unsettled_parts(site):
        inner = argument_of(part, "tolist")
        if inner and value_of(inner).kind == "set" and is_unknown(part) and not value_of(inner).unresolved:
            yield from _without_conversion(part, inner, Editor(project))
        elif len(arguments := arguments_of(part, "zipmap")) == 2:
            yield from _without_zipmap(part, arguments[0], arguments[1], Editor(project))


def _without_conversion(conversion: Expr, elements: Expr, editor: Editor) -> Iterator[Proposal]:
    reads = [conversion]
    for read in reads:
        if read.parent is None and read.where.address.kind is AddressKind.LOCAL:
            reads += uses_of(read.where.scope, read.where.address)
            continue
        # Only a `for` takes a set just as it takes a list. Its key would be the element, and not a position.
        loop = read.parent
        if not (
            isinstance(loop, Loop) and loop.iteration.repeats is Repeats.FOR and loop.source is read
        ) or loop.reads_of(loop.iteration.key):
            return
    editor.replace(conversion, elements)
    yield Proposal(ACTION, editor, [AlwaysOfKind(elements, "set"), OrderUnobserved(conversion)], details=_WHY)


def _without_zipmap(zipped: Expr, keys: Expr, values: Expr, editor: Editor) -> Iterator[Proposal]:
    names, elements = inlined(keys), argument_of(through_locals(values), "tolist")
    if not (isinstance(names, Loop) and elements and same(names.source, elements)):
        return
    if not (names.key or names.condition or names.reads_of(names.iteration.key)):
        editor.replace(zipped, Loop(names.iteration, names.iteration.value, names.value))
        yield Proposal(ACTION, editor, (), "a repeated key becomes an error", _WHY)
