"""The schemas of `provider` blocks that come with tfkeys. `tools/provider_table/provider_blocks.py` records them."""

import json
import os
from functools import cache
from typing import Any

from tfkeys.engines import Version
from tfkeys.providers.documents import read_block
from tfkeys.providers.schema import BlockSchema

PATH = os.path.join(os.path.dirname(__file__), "provider_blocks.json")


def key_of(provider: str, release: Version) -> str:
    return f"{provider} {'.'.join(map(str, release))}"


@cache
def load(provider: str, release: Version) -> BlockSchema | None:
    """Return the schema of the `provider` block of one provider release, or None if it was not recorded."""
    document = _documents().get(key_of(provider, release))
    return None if document is None else read_block(document, provider)


@cache
def _documents() -> Any:
    with open(PATH, encoding="utf-8") as file:
        return json.load(file)
