"""Writing the table in the form that `tfkeys.providers.table` reads."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tfkeys.engines import Version
from tfkeys.providers import table
from tfkeys.providers.schema import BlockSchema
from tfkeys.values.types import COLLECTIONS, Type

# Larger chunks compress better, and take longer to load one type from.
_CHUNK_BYTES = 128_000

Types = Mapping[tuple[str, str], BlockSchema]


def pack(providers: Mapping[str, Mapping[Version, Types]]) -> bytes:
    lines: dict[str, str] = {}
    for provider, by_release in providers.items():
        variants: dict[tuple[str, str], list[BlockSchema | None]] = defaultdict(list)
        for key in {key for types in by_release.values() for key in types}:
            variants[key] = [by_release[release].get(key) for release in sorted(by_release)]
        lines |= {table.key_of(provider, *key): _entry(blocks) for key, blocks in variants.items()}
    first_keys, ends, body = [], [], b""
    for keys in _chunks(lines):
        body += zlib.compress("".join(f"\n{key}\t{lines[key]}" for key in keys).encode(), 9)
        first_keys.append(keys[0])
        ends.append(len(body))
    releases = {provider: sorted(by_release) for provider, by_release in providers.items()}
    return _compact({"releases": releases, "first_keys": first_keys, "ends": ends}).encode() + b"\n" + body


def unpack() -> dict[str, dict[Version, Types]]:
    """Everything in the packaged table."""
    found: dict[str, dict[Version, dict[tuple[str, str], BlockSchema]]] = defaultdict(lambda: defaultdict(dict))
    for provider, mode, name in table.all_types():
        for release in table.releases(provider):
            if block := table.load(provider, mode, name, release):
                found[provider][release][mode, name] = block
    return {provider: dict(by_release) for provider, by_release in found.items()}


def _chunks(lines: Mapping[str, str]) -> Iterable[list[str]]:
    keys: list[str] = []
    size = 0
    for key in sorted(lines):
        if keys and size + len(lines[key]) > _CHUNK_BYTES:
            yield keys
            keys, size = [], 0
        keys.append(key)
        size += len(lines[key])
    yield keys


def _entry(variants: Sequence[BlockSchema | None]) -> str:
    """Equal blocks are stored once, within a release and across them."""
    positions: dict[str, int] = {}

    def store(block: BlockSchema) -> int:
        encoded = {}
        for name, (flags, content, nesting, facts, min_items, max_items) in block.fields.items():
            limits = [min_items, max_items] if min_items or max_items else []
            shape = [nesting, store(content), *limits] if isinstance(content, BlockSchema) else _type_as_json(content)
            encoded[name] = [flags, shape, facts] if facts else [flags, shape]
        return positions.setdefault(_compact(encoded), len(positions))

    roots = [block and store(block) for block in variants]
    return f"[{_compact(roots)},[{','.join(positions)}]]"


def _type_as_json(type_: Type) -> Any:
    if type_.kind in COLLECTIONS:
        return [type_.kind, _type_as_json(type_.element)]
    if type_.kind == "object":
        return ["object", {name: _type_as_json(part) for name, part in type_.attributes.items()}]
    return ["tuple", [_type_as_json(part) for part in type_.parts]] if type_.kind == "tuple" else type_.kind


def _compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), sort_keys=True)
