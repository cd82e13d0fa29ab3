"""`terraform_data`, which the engine plans itself."""

from tfkeys.providers.resource import Resource
from tfkeys.values.cases import for_each_case, perhaps
from tfkeys.values.provenance import CauseKind
from tfkeys.values.value import Value, unknown


def argument(resource: Resource, name: str) -> Value | None:
    """It passes through no provider, so it keeps its refinements."""
    return resource.request.body.argument(name)


def output(resource: Resource, name: str) -> Value:
    """An unknown of the input's type, or null for a null input."""

    def planned(given: Value) -> Value:
        result = given if given.is_null else unknown(given.type, resource.origin(CauseKind.COMPUTED, name))
        # Terraform will have the type that we lack, and an object's type alone gives its keys.
        return perhaps(given.data.cause, result) if given.is_opaque and given.kind == "any" else result

    return for_each_case(planned, resource.given("input"))
