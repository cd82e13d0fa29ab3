"""The types that come with the engine, and need no provider."""

from tfkeys.providers.schema import COMPUTED, MEASURED, OPTIONAL, UNKNOWN_NOT_NULL, UNSET, Block, Field
from tfkeys.values.types import ANY, STRING

BUILT_IN: dict[tuple[str, str], Block] = {
    ("resource", "terraform_data"): Block(
        {
            "id": Field(COMPUTED + MEASURED, STRING, facts={UNSET: UNKNOWN_NOT_NULL}),
            "input": Field(OPTIONAL + MEASURED, ANY),
            "output": Field(COMPUTED + MEASURED, ANY),
            "triggers_replace": Field(OPTIONAL + MEASURED, ANY),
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
