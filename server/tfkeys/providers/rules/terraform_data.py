"""Plans `terraform_data`, the resource type that is built into Terraform."""

from tfkeys.providers.resource import Resource
from tfkeys.values.cases import for_each_case, perhaps
from tfkeys.values.provenance import CauseKind
from tfkeys.values.value import Value, unknown


def argument(resource: Resource, name: str) -> Value | None:
    """Return an argument of `terraform_data` unchanged.

    No provider handles it, so facts such as "not null" are kept.
    """
    return resource.request.body.argument(name)


def output(resource: Resource, name: str) -> Value:
    """Plan the `output` of `terraform_data`: an unknown value of the input's type, or null if the input is null."""

    def planned(given: Value) -> Value:
        result = given if given.is_null else unknown(given.type, resource.origin(CauseKind.COMPUTED, name))
        # Terraform will have the type that we lack, and an object's type alone gives its keys.
        return perhaps(given.data.cause, result) if given.is_opaque and given.kind == "any" else result

    return for_each_case(planned, resource.given("input"))
