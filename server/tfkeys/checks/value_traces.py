"""Chooses the line to mark, and builds the trace, for an error in a value, such as a bad index or a wrong type."""

from collections.abc import Sequence

from tfkeys.checks.blame import own_call, steps_to
from tfkeys.checks.model import Finding, Location, Step, Texts, locate
from tfkeys.checks.origins import OriginStep, origins_of
from tfkeys.rules.descriptions import failing_node, is_secret, raised, reads_root_inputs, shown
from tfkeys.syntax import nodes
from tfkeys.validation.errors import PlanError
from tfkeys.values.display import outline
from tfkeys.values.errors import ErrorKind
from tfkeys.values.value import HAS_MARKS

# These are about names, and no value causes them.
_ABOUT_NAMES = (ErrorKind.UNDECLARED, ErrorKind.INSTANCE_KEY, ErrorKind.UNKNOWN_ARGUMENT, ErrorKind.MISSING_ARGUMENT)
_OF_VARIABLES = (ErrorKind.VARIABLE_TYPE, ErrorKind.FAILED_VALIDATION)


def with_trace(finding: Finding, error: PlanError, texts: Texts) -> Finding:
    """Complete a value error's finding with the line to mark and the steps that lead to the offending value."""
    origins = [] if error.cause or error.kind in _ABOUT_NAMES else origins_of(error)
    # What goes into a sensitive value is as secret as the value, though it has no mark yet.
    hides = is_secret(error) or any(origin.value.flags & HAS_MARKS for origin in origins)
    steps = steps_to(error, texts) + [
        _step(error, source, hides, texts) for source in origins if source.place.anchor.path
    ]
    steps += _arguments_on_other_lines(error, finding.site, texts)
    steps += _operation_on_earlier_line(error, finding.site, texts)
    last = finding.trace[-1]
    if error.kind in _OF_VARIABLES:
        block = error.scope.module.declared_block(error.address)
        last = last._replace(location=locate(texts, block.header_place.span))
    blame = _blame(error, finding.site, origins, steps, texts)
    finding = finding._replace(call=_causing_argument(error, origins, texts) or finding.call)
    # A module cannot help what its caller passes straight on to a provider.
    blame = finding.call if finding.call and error.kind is ErrorKind.REFUSED_BY_SCHEMA else blame
    is_about_secrets = hides or error.kind is ErrorKind.SENSITIVE_OUTPUT
    return finding._replace(blame=blame, trace=tuple(dict.fromkeys([*steps, last])), is_about_secrets=is_about_secrets)


def _causing_argument(error: PlanError, origins: Sequence[OriginStep], texts: Texts) -> Location | None:
    """For an error inside a local module, return the place of the module argument that passes the offending
    value in.
    """
    first = next((origin for origin in origins if origin.is_argument), None)
    is_inside = (
        error.scope.parent and error.kind not in _OF_VARIABLES and not texts.is_downloaded(error.place.anchor.path)
    )
    return locate(texts, first.place.span) if first and is_inside else None


def _step(error: PlanError, origin: OriginStep, hides: bool, texts: Texts) -> Step:
    """Build one step of a trace, which shows a definition and its value.

    An input's value is shown only in outline unless it is the failing value itself, as in Terraform's own errors.
    """
    failure = raised(error)
    failing = [value.data for value in (failure.subject, failure.key, *failure.arguments) if value and not value.parts]
    if hides:
        value = "(sensitive value)"
    elif origin.value.data not in failing and reads_root_inputs(error):
        value = outline(origin.value)
    else:
        value = shown(error, origin.value)
    return Step(locate(texts, origin.place.span), f"{origin.said} {value}")


def _arguments_on_other_lines(error: PlanError, site: Location, texts: Texts) -> list[Step]:
    call, failure = failing_node(error), raised(error)
    if not isinstance(call, nodes.Call) or call.name != failure.function or is_secret(error):
        return []
    steps = [
        Step(locate(texts, error.attribute.place_of(node).span), f"{call.name}() is given {shown(error, value)}")
        for node, value in zip(call.arguments, failure.arguments, strict=False)
    ]
    return [step for step in steps if step.location.line != site.line]


def _operation_on_earlier_line(error: PlanError, site: Location, texts: Texts) -> list[Step]:
    """Return a trace step at the start of an operation whose null operand is on a later line, where Terraform
    reports it.
    """
    operand = failing_node(error) if error.kind is ErrorKind.NULL_VALUE else None
    steps = [
        Step(locate(texts, error.attribute.place_of(node).span), f"{node.operator} needs a value on both sides")
        for node in nodes.walk(error.attribute.tree)
        if isinstance(node, nodes.Binary) and node.right is operand
    ]
    return [step for step in steps if step.location.line != site.line]


def _blame(
    error: PlanError, site: Location, origins: Sequence[OriginStep], steps: Sequence[Step], texts: Texts
) -> Location:
    """Return the place to mark for a value error.

    For a downloaded module, that is the user's var file line or argument.
    """
    if not texts.is_downloaded(site.path):
        if error.kind is ErrorKind.VARIABLE_TYPE and origins and origins[-1].place.anchor is error.place.anchor:
            # The part of a long value that does not fit.
            return locate(texts, origins[-1].place.span)
        return _with_whole_reference(error, site, texts)
    own = [
        source for source in origins if source.place.anchor.path and not texts.is_downloaded(source.place.anchor.path)
    ]
    if own:
        return locate(texts, max(reversed(own), key=lambda origin: origin.rank).place.span)
    own_steps = [step.location for step in steps if not texts.is_downloaded(step.location.path)]
    return own_steps[-1] if own_steps else own_call(error.scope.module, texts) or site


def _with_whole_reference(error: PlanError, site: Location, texts: Texts) -> Location:
    """Widen an error's place from a step such as `[0]`, which is too small to see, back to the start of its
    reference.
    """
    step = failing_node(error)
    for node in nodes.walk(error.attribute.tree):
        if isinstance(node, nodes.Traversal) and step in node.steps:
            whole = locate(texts, error.attribute.place_of(node)._replace(end=error.place.end).span)
            return whole if whole.line == site.line else site
    return site
