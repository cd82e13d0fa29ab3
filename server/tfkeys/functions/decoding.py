"""Remembers what `jsondecode` and `yamldecode` made of a text.

Validation, each deployment and each trial of a fix decode the same files again, and a loop may decode one for each of
its elements. They all get the very same value, which also makes it quick to see that two such values are equal.
"""

import math
from collections.abc import Callable
from functools import lru_cache

from tfkeys.engines import Engine
from tfkeys.values.value import Value

Decoder = Callable[[str, Engine], Value]

# Of the texts that are shorter than the first number, the second is how many are remembered.
_HOW_MANY_BY_LENGTH = ((20_000, 1024), (200_000, 32), (math.inf, 4))


def remembering(decode: Decoder) -> Decoder:
    """Cache the results of a decoder: many for short texts, and few for long ones, so that memory stays bounded."""
    caches = [(length, lru_cache(maxsize=count)(decode)) for length, count in _HOW_MANY_BY_LENGTH]
    return lambda text, engine: next(cached for length, cached in caches if len(text) < length)(text, engine)
