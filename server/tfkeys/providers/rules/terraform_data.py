"""The `output` of `terraform_data`."""

from tfkeys.providers.resource import Resource
from tfkeys.values.cases import for_each_case
from tfkeys.values.provenance import Why
from tfkeys.values.value import Value, unknown


def output(resource: Resource, name: str) -> Value:
    """An unknown of the input's type, or null for a null input."""

    def planned(given: Value) -> Value:
        return given if given.is_null else unknown(given.type, resource.origin(Why.COMPUTED, name))

    return for_each_case(planned, resource.given("input"))
