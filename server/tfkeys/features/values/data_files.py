"""Where a part of a YAML or JSON file is written."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml

_MERGE_KEY = "tag:yaml.org,2002:merge"


def extent_in_data(text: str, keys: Sequence[object], is_json: bool) -> tuple[int, int]:
    """The start and end of the key or element that the keys lead to, or of the last one on the way that is there."""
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
    """The keys and values of a mapping, with those that `<<` merges in. Of two equal keys, the later comes first."""
    for key, value in reversed(node.value) if isinstance(node, yaml.MappingNode) else ():
        if key.tag != _MERGE_KEY:
            yield key, value
        else:
            for merged in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                yield from _entries(merged)


def _is_named(node: yaml.Node, key: object) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.value in (key, json.dumps(key))
