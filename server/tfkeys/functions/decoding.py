"""Remembers what `jsondecode` and `yamldecode` made of a text.

Validation, each deployment and each trial of a fix decode the same files again, and a loop may decode one for each of
its elements. They all get the very same value, which also makes it quick to see that two such values are equal.
"""

from collections import OrderedDict
from collections.abc import Callable

from tfkeys.engines import Engine
from tfkeys.values.value import Value

# A part of a value, such as one string of a list, takes about 150 bytes. So this is about 25 MB for each decoder.
_MAX_PARTS_KEPT = 150_000
_CHARACTERS_PER_PART = 75
# So many are kept however large they are, since a large text is the one that costs most to decode again.
_ALWAYS_KEPT = 4


class RememberingDecoder:
    """Wraps a decoder, and keeps its latest results as far as they fit into a fixed amount of memory."""

    def __init__(self, decode: Callable[[str, Engine], Value]) -> None:
        self._decode = decode
        self._kept: OrderedDict[tuple[str, Engine], Value] = OrderedDict()
        self._parts = 0

    def __call__(self, text: str, engine: Engine) -> Value:
        if value := self._kept.get((text, engine)):
            self._kept.move_to_end((text, engine))
            return value
        value = self._kept[text, engine] = self._decode(text, engine)
        self._parts += _weight(text, value)
        while self._parts > _MAX_PARTS_KEPT and len(self._kept) > _ALWAYS_KEPT:
            (oldest_text, _), oldest = self._kept.popitem(last=False)
            self._parts -= _weight(oldest_text, oldest)
        return value


def _weight(text: str, value: Value) -> int:
    return value.size + len(text) // _CHARACTERS_PER_PART
