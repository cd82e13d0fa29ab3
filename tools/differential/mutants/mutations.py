"""The ways to change one part of a file: drop it, duplicate it, misspell it, retype it or misplace it."""

import re
from collections.abc import Iterator, Mapping
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from tfkeys.syntax import nodes
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.outline import Attribute, Block

_VALUES = ('"text"', '""', "7", "-1", "1.5", "true", "null", "[]", '["a"]', "[1, 2]", "{}", '{ a = "b" }', "[{}]")
_WRAPPINGS = ("[{}]", "{{ a = {} }}", "tostring({})", "{}.id", "{}[0]", "{}[*]")
_WORD = re.compile(r"[a-z][a-z0-9_]+")
# A slip in this part of a type names another provider. Only a registry can say whether that one exists.
_PROVIDER_PREFIX = re.compile(r"(?:aws|google|kubernetes|local|null|random|terraform|time|tls)_(?=.)")


class Mutant(NamedTuple):
    seed: str
    # The text of each file, by its path from the top of the seed.
    files: Mapping[str, str]
    # The file that differs from the seed's.
    changed: str


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def mutant_of(seed: str, files: Mapping[str, str], random: Random) -> Mutant:
    """The seed with one change. Most changes are mistakes, but many leave it valid."""
    parts = [(path, part) for path, text in files.items() for part in _parts(parse_file(path, text).body)]
    while True:
        path, part = random.choice(parts)
        text = files[path]
        blocks = [other for other_path, other in parts if other_path == path and isinstance(other, Block)]
        start, end, replacement = _edit(text, part, blocks, random)
        if text[start:end] != replacement:
            return Mutant(seed, {**files, path: text[:start] + replacement + text[end:]}, path)


def _parts(body: Block) -> Iterator[Block | Attribute]:
    yield from body.attributes.values()
    for block in body.blocks:
        yield block
        yield from _parts(block)


def _edit(text: str, part: Block | Attribute, blocks: list[Block], random: Random) -> _Edit:
    _, start, end = part.place.span
    kind = random.choice(("drop", "duplicate", "misspell", "misspell", "retype", "retype", "misplace"))
    if kind == "drop":
        return _Edit(start, end, "")
    if kind == "duplicate" and isinstance(part, Block):
        return _Edit(end, end, f"\n{text[start:end]}")
    # A duplicate argument is only a syntax error, so an argument is copied into another block.
    if kind in ("duplicate", "misplace"):
        before_the_brace = random.choice(blocks).place.span.end - 1
        return _Edit(before_the_brace, before_the_brace, f"\n{text[start:end]}\n")
    if kind == "misspell":
        return _misspelt(text, start, part.header_place.span.end if isinstance(part, Block) else end, random)
    return _retyped_block(part, random) if isinstance(part, Block) else _retyped_argument(part, random)


def _misspelt(text: str, start: int, end: int, random: Random) -> _Edit:
    word = random.choice(list(_WORD.finditer(text, start, end)))
    prefix = _PROVIDER_PREFIX.match(word[0])
    at = random.randrange(word.start() + (prefix.end() if prefix else 0), word.end())
    letter = random.choice(ascii_lowercase)
    return random.choice((_Edit(at, at + 1, ""), _Edit(at, at + 1, letter), _Edit(at + 1, at + 1, letter)))


def _retyped_block(block: Block, random: Random) -> _Edit:
    """Written as an argument, or with one label more or fewer."""
    _, start, end = block.header_place.span
    labels = [f'"{label}"' for label in block.labels]
    header = random.choice(([block.type, "="], [block.type, *labels, '"extra"'], [block.type, *labels[:-1]]))
    return _Edit(start, end, " ".join(header))


def _retyped_argument(attribute: Attribute, random: Random) -> _Edit:
    """Written as a block, or with another type of value for the whole or for a part."""
    tree = attribute.tree
    if isinstance(tree, nodes.Object) and random.random() < 0.2:
        return _Edit(attribute.name_place.span.end, attribute.value_place.span.start, " ")
    inner = [node for node in nodes.walk(tree) if isinstance(node, nodes.Literal | nodes.Numeral | nodes.Traversal)]
    node = random.choice(inner) if inner and random.random() < 0.4 else tree
    written = attribute.text_of(node)
    requoted = written[1:-1] if written.startswith('"') else f'"{written}"'
    _, start, end = attribute.place_of(node).span
    choices = (random.choice(_VALUES), random.choice(_VALUES), random.choice(_WRAPPINGS).format(written), requoted)
    return _Edit(start, end, random.choice(choices))
