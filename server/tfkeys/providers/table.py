"""Reads tfkeys' built-in table of provider schemas, one resource type at a time. `tools/provider_table` writes it.

The file is one line of JSON, then zlib chunks. The JSON lists each provider's measured releases,
and the first key and the end of each chunk. A chunk holds sorted lines of `key TAB entry`.
An entry is `[roots, blocks]`: for each release, the position in `blocks` of the type, or null.
A block maps each name to `[flags, shape]` or `[flags, shape, facts]`. The shape is a type, or for nested objects
`[nesting, position in blocks]`, followed by `min_items` and `max_items` if there is either.
"""

import json
import os
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from tfkeys.engines import Version
from tfkeys.providers.schema import BlockSchema, Field
from tfkeys.values.types import type_from_json

PATH = os.path.join(os.path.dirname(__file__), "table.bin")


class _Index(NamedTuple):
    releases: dict[str, list[Version]]  # oldest first
    first_keys: list[str]
    bounds: list[int]


def key_of(provider: str, mode: str, type_name: str) -> str:
    # A data source sorts next to its resource, which it compresses well against.
    return f"{provider} {type_name} {mode}"


def releases(provider: str) -> list[Version]:
    """Return the measured releases of a provider, oldest first."""
    return _index().releases.get(provider, [])


@cache
def load(provider: str, mode: str, type_name: str, release: Version) -> BlockSchema | None:
    """Load one resource type's schema from the built-in table, for one of the provider's `releases`.

    None if it is not there.
    """
    key = key_of(provider, mode, type_name)
    lines = _chunk(max(bisect_right(_index().first_keys, key) - 1, 0))
    _, found, rest = lines.partition(f"\n{key}\t".encode())
    if not found:
        return None
    roots, blocks = json.loads(rest.partition(b"\n")[0])
    root = roots[releases(provider).index(release)]
    return None if root is None else _decode(blocks, root, {})


def type_names(provider: str, mode: str) -> list[str]:
    """Return the names of a provider's types, in all its releases together."""
    first_keys, start = _index().first_keys, f"{provider} "
    positions = range(max(bisect_right(first_keys, start) - 1, 0), bisect_right(first_keys, f"{start}~"))
    key = re.compile(rf"\n{re.escape(provider)} (\S+) {mode}\t".encode())
    return [name.decode() for position in positions for name in key.findall(_chunk(position))]


def all_types() -> Iterator[tuple[str, str, str]]:
    """Yield the provider, the mode (such as "resource" or "data") and the name of each type in the built-in table."""
    for position in range(len(_index().first_keys)):
        for line in _chunk(position).splitlines()[1:]:
            provider, type_name, mode = line.partition(b"\t")[0].decode().split()
            yield provider, mode, type_name


@cache
def _index() -> _Index:
    with open(PATH, "rb") as file:
        line = file.readline()
    header = json.loads(line)
    measured = {name: [tuple(version) for version in versions] for name, versions in header["releases"].items()}
    return _Index(measured, header["first_keys"], [len(line) + end for end in (0, *header["ends"])])


@lru_cache(maxsize=32)
def _chunk(position: int) -> bytes:
    start, end = _index().bounds[position : position + 2]
    with open(PATH, "rb") as file:
        file.seek(start)
        return zlib.decompress(file.read(end - start))


def _decode(blocks: list[dict[str, Any]], position: int, done: dict[int, BlockSchema]) -> BlockSchema:
    if position not in done:
        fields = {}
        for name, (flags, shape, *facts) in blocks[position].items():
            if isinstance(shape, list) and isinstance(shape[1], int):
                nesting, inner, *limits = shape
                fields[name] = Field(flags, _decode(blocks, inner, done), nesting, facts[0] if facts else {}, *limits)
            else:
                fields[name] = Field(flags, type_from_json(shape), "", *facts)
        done[position] = BlockSchema(fields)
    return done[position]
