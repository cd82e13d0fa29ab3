"""Finds the position in a YAML or JSON file at which a part of its data is written."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml

_MERGE_KEY = "tag:yaml.org,2002:merge"


def extent_in_data(text: str, keys: Sequence[object], is_json: bool) -> tuple[int, int]:
    """Return the start and end offsets of the entry at a path of keys in YAML or JSON text, or of its nearest
    existing parent.
    """
    extent = 0, 0
    with suppress(yaml.YAMLError, RecursionError):
        # JSON is YAML, apart from tabs between its tokens.
        node = yaml.compose(text.replace("\t", " ") if is_json else text, yaml.SafeLoader)
        for key in keys:
            if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
                marked = node = node.value[key]
            elif entry := next((entry for entry in _entries(node) if _is_named(entry[0], key)), None):
                marked, node = entry
            else:
                break
            extent = marked.start_mark.index, marked.end_mark.index
    return extent


def _entries(node: yaml.Node | None) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """Yield the keys and values of a mapping, with those that `<<` merges in.

    Of two equal keys, the later comes first.
    """
    if not isinstance(node, yaml.MappingNode):
        return
    for key, value in reversed(node.value):
        if key.tag != _MERGE_KEY:
            yield key, value
        else:
            for merged in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                yield from _entries(merged)


def _is_named(node: yaml.Node, key: object) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.value in (key, json.dumps(key))
