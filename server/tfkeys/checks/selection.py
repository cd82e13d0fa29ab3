"""Which of a plan's errors are worth a finding."""

from collections.abc import Iterable, Sequence

from tfkeys.config.addresses import RESOURCE_KINDS
from tfkeys.evaluation.graph import ancestors, attribute_targets
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.requests import schema_type
from tfkeys.evaluation.scopes import Module
from tfkeys.rules.descriptions import failing_node, is_instance_key
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import CauseKind

# An opaque value of these kinds is a gap in what we know, not an input, so it is no reason to warn.
_GAPS = (CauseKind.FAILED, CauseKind.UNSUPPORTED, CauseKind.LIMIT, CauseKind.NOT_INSTALLED)

_BAD_REFERENCES = (ErrorKind.UNDECLARED, ErrorKind.INSTANCE_KEY)
_LOOK_UPS = (ErrorKind.MISSING_ATTRIBUTE, ErrorKind.INVALID_INDEX, ErrorKind.FUNCTION_CALL)

# Where an error is, whatever the instance.
Spot = tuple[Module, Attribute, Place | None]


def spot_of(error: PlanError) -> Spot:
    return error.scope.module, error.attribute, None if error.site else error.place


def rests_on_gap(error: PlanError) -> bool:
    return error.conditional_on is not None and error.conditional_on.kind in _GAPS


def worth_reporting(value_errors: Sequence[PlanError]) -> list[PlanError]:
    """Only the certain ones. Nearly any expression fails for some value of an opaque input."""
    certain = [it for it in value_errors if not (it.is_hidden or _is_speculative(it) or _may_be_in_a_newer_schema(it))]
    # An attribute with a bad reference is never evaluated.
    unread = {
        (it.scope.module, it.attribute)
        for it in value_errors
        if it.kind in _BAD_REFERENCES and it.raised and it.raised.place
    }
    return [it for it in certain if it.kind in _BAD_REFERENCES or (it.scope.module, it.attribute) not in unread]


def _is_speculative(error: PlanError) -> bool:
    """An exposed secret is worth a warning even where it is not certain."""
    return error.conditional_on is not None and (error.kind is not ErrorKind.SENSITIVE_OUTPUT or rests_on_gap(error))


def _may_be_in_a_newer_schema(error: PlanError) -> bool:
    """The user's release of a provider may have attributes that ours lacks."""
    subject, key = (error.raised.subject, error.raised.key) if error.raised else (None, None)
    if error.kind not in _LOOK_UPS or subject is None or subject.kind != "object" or subject.is_null:
        return False
    if key is None or is_instance_key(failing_node(error)):
        return False
    # An object comes from a schema only if the expression reads a provider's block that has such an object in it.
    names, module = set(subject.type.names), error.scope.module
    for owner, address in ancestors([(module, error.address), *attribute_targets(module, error.attribute)]):
        if address.kind in RESOURCE_KINDS and not address.type.startswith("terraform_"):
            types = list(filter(None, [schema_type(some_scopes_of(owner)[0], address)]))
            for type_ in types:
                if type_.names and set(type_.names) == names:
                    return True
                types += type_.parts
    return False


def one_for_each_spot(errors: Iterable[PlanError]) -> list[PlanError]:
    """Of the errors that the instances of a block have at one attribute, the most certain."""
    found: dict[Spot, PlanError] = {}
    for error in errors:
        if rests_on_gap(error) and not _is_inside_failed_block(error):
            continue
        kept = found.setdefault(spot_of(error), error)
        # The plan knows more of the value than validation does.
        is_better_known = kept.in_validation and kept.kind is error.kind
        if error.conditional_on is None and (kept.conditional_on or is_better_known):
            found[spot_of(error)] = error
    return list(found.values())


def _is_inside_failed_block(error: PlanError) -> bool:
    """Whether it will surely fail, once the block around it no longer does."""
    site = error.site
    return bool(site and site.verdict.fails and site.conditional_on and site.conditional_on.kind is CauseKind.FAILED)
