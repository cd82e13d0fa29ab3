"""Plans an `aws_acm_certificate`, whose domains are known at plan time and so can key its validation records."""

from tfkeys.providers.resource import Resource
from tfkeys.providers.schema import WHEN_SET
from tfkeys.values.cases import for_each_case
from tfkeys.values.provenance import CauseKind
from tfkeys.values.sets import set_value
from tfkeys.values.types import STRING
from tfkeys.values.value import HAS_UNKNOWN, Value, object_value, unknown

_DOMAIN, _OTHERS = "domain_name", "subject_alternative_names"


def validation_options(resource: Resource, name: str) -> Value | None:
    """Plan `domain_validation_options`: an object for each domain, in which only `domain_name` is known."""
    element = resource.fields[name].type.element

    def option(domain: Value) -> Value:
        fields = {key: unknown(STRING, resource.origin(CauseKind.COMPUTED, f"{name}.{key}")) for key in element.names}
        return object_value(fields | {_DOMAIN: domain})

    def planned(method: Value, domain: Value, others: Value) -> Value:
        if not method.is_opaque and method.data != "DNS":
            return resource.unknown(name, method)
        if method.is_opaque or others.is_opaque:
            return resource.opaque(name)
        if domain.is_unknown and not _seen(others):
            return resource.unknown(name, domain)
        return set_value(element, map(option, set_value(STRING, [domain, *_seen(others)]).parts))

    return for_each_case(planned, *map(resource.given, ("validation_method", _DOMAIN, _OTHERS)))


def alternative_names(resource: Resource, name: str) -> Value | None:
    """Plan a certificate's `subject_alternative_names`, which include its own domain from AWS provider 4 on."""
    domain, others = resource.given(_DOMAIN), resource.given(name)
    if WHEN_SET + _DOMAIN not in resource.fields[name].facts or not isinstance(domain.data, str):
        return None
    return set_value(STRING, [domain, *others.parts]) if others.wholly_known else None


def _seen(others: Value) -> list[Value]:
    """Return the alternative domain names as the provider sees them. It treats a set that holds an unknown as empty."""
    return [] if others.flags & HAS_UNKNOWN else list(others.parts)
