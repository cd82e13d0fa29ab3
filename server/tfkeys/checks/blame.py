"""Chooses the line of the user's own code to mark for an error, and builds the trace that explains it."""

from collections.abc import Sequence

from tfkeys.checks.model import Location, Step, Texts, locate
from tfkeys.evaluation.scopes import Module
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Span
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.errors import PlanError

_MAX_STEPS = 40


def blame_for(error: PlanError, texts: Texts) -> Location:
    """Return the place to mark for an error: where it happens, or for a downloaded module, the user's line that
    leads there.
    """
    attribute, where = error.attribute, locate(texts, error.place.span)
    if not texts.is_downloaded(where.path):
        # The first line of a long expression may be a lone bracket, which is too small to see.
        return locate(texts, attribute.place.span) if "\n" in attribute.text else where
    chain = error.cause.chain() if error.cause else []
    own = [step.place for step in chain if step.place and not texts.is_downloaded(step.place.anchor.path)]
    if own and own[-1].anchor.path:
        return locate(texts, own[-1].span)
    return own_call(error.scope.module, texts, _variables_in(attribute)) or where


def causing_argument(error: PlanError, texts: Texts) -> Location | None:
    """For an error inside a local module, return the place of the module argument that first passes the
    offending value in.
    """
    module = error.scope.module
    if error.in_validation or not module.call_block or texts.is_downloaded(error.place.anchor.path):
        return None
    arguments = [
        argument for inner in module.lineage() if inner.call_block for argument in inner.call_block.attributes.values()
    ]
    if error.cause:
        places = [step.place.span for step in error.cause.chain() if step.place]
        found = [argument for place in places for argument in arguments if _holds(argument.place.span, place)]
    else:
        # A known value has no chain, so only what the expression reads directly can be told.
        passed = module.call_block.attributes
        found = [passed[name] for name in _variables_in(error.attribute) if name in passed]
    return locate(texts, found[0].place.span) if found else None


def _holds(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer.start <= inner.start < outer.end


def own_place(where: Location, module: Module, texts: Texts) -> Location:
    """Return `where` if it is in the user's own code.

    If it is in a downloaded module, return the user's call of that module.
    """
    return (own_call(module, texts) if texts.is_downloaded(where.path) else None) or where


def own_call(module: Module, texts: Texts, arguments: Sequence[str] = ()) -> Location | None:
    """Return the place of the user's own `module` block that leads to a downloaded module, or of one of its
    `arguments`.
    """
    for inner in module.lineage():
        call = inner.call_block
        if call and not texts.is_downloaded(call.anchor.path):
            passed = [call.attributes[name] for name in arguments if name in call.attributes]
            return locate(texts, (passed[0].name_place if passed else call.header_place).span)
    return None


def _variables_in(attribute: Attribute) -> list[str]:
    references = map(dotted_names, free_references(attribute.tree))
    return [names[1] for names in references if names[0] == "var" and len(names) > 1]


def steps_to(error: PlanError, texts: Texts) -> list[Step]:
    """Return the steps of an error's trace, starting at the origin of the offending value.

    A long trace loses its middle.
    """
    where, chain = locate(texts, error.place.span), error.cause.chain() if error.cause else []
    if len(chain) > _MAX_STEPS:
        chain = chain[: _MAX_STEPS // 2] + chain[-_MAX_STEPS // 2 :]
    return [
        Step(locate(texts, step.place.span) if step.place and step.place.anchor.path else where, step.message)
        for step in chain
    ]
