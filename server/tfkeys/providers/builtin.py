"""The types that come with the engine, and need no provider."""

from tfkeys.providers import schema
from tfkeys.providers.request import Request
from tfkeys.providers.schema import COMPUTED, MEASURED, ON_CHANGE, ON_UPDATE, OPTIONAL, UNSET, Block, Field
from tfkeys.values.types import ANY, STRING

BUILT_IN: dict[tuple[str, str], Block] = {
    ("resource", "terraform_data"): Block(
        {
            "id": Field(COMPUTED + MEASURED, STRING, facts={UNSET: schema.UNKNOWN_NOT_NULL, ON_UPDATE: schema.KEPT}),
            "input": Field(OPTIONAL + MEASURED, ANY, facts={ON_CHANGE: schema.IN_PLACE}),
            "output": Field(COMPUTED + MEASURED, ANY, facts={ON_UPDATE: schema.UNKNOWN}),
            "triggers_replace": Field(OPTIONAL + MEASURED, ANY, facts={ON_CHANGE: schema.REPLACES}),
        }
    ),
    ("data", "terraform_remote_state"): Block(
        {
            "backend": Field("", STRING),
            "config": Field(OPTIONAL, ANY),
            "defaults": Field(OPTIONAL, ANY),
            "outputs": Field(COMPUTED, ANY),
            "workspace": Field(OPTIONAL, STRING),
        }
    ),
}


def lacks_attribute(request: Request, name: str) -> bool:
    """Only for these types is it certain, and only in the releases that we know."""
    block = BUILT_IN.get((request.mode, request.type_name))
    return block is not None and name not in block.fields and not request.engine.is_newer_than_known
