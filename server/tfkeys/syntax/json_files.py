"""Parses `.tf.json` and `.tfvars.json` files into the same blocks and attributes that HCL files give."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfkeys.backports import re
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression, parse_template
from tfkeys.syntax.files import problem_at
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.places import Anchor
from tfkeys.syntax.tokens import MAX_NESTING, STRAY_BYTE, ParseError, TooDeep

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[^\s,:\[\]{}]+|[\[\]{}]')
_WITH_BLOCKS = (".tf.json", ".tofu.json", ".hcl.json", ".tftest.json", ".tofutest.json")
_LABELS = {"resource": 2, "data": 2, "ephemeral": 2}
_LABELS |= dict.fromkeys(("module", "variable", "output", "provider", "check", "dynamic", "provisioner"), 1)
_ALWAYS_BLOCKS = {"dynamic", "lifecycle", "provisioner", "connection", "precondition", "postcondition"}
# JSON does not say what is a nested block, so in these an object is both an argument and a block.
_SCHEMA_DECIDES = {"resource", "data", "ephemeral", "provider", "terraform"}
_EVALUATED = {"resource", "data", "ephemeral", "module", "locals"}
# Strings that hold an expression instead of a template.
_BARE = {"depends_on", "provider", "providers", "iterator", "replace_triggered_by"}
_BARE_IN = {("variable", "type"), ("output", "type"), ("import", "to"), ("moved", "from"), ("moved", "to")}


class _Json(NamedTuple):
    start: int
    end: int
    # A token's text, an array's items, or an object's keys and values in turn.
    content: Any
    bracket: str = ""


def parse_json_file(path: str, text: str) -> SourceFile:
    """Parse a Terraform file in JSON syntax. Syntax errors are listed in the result's `problems`."""
    body = Block("", (), Anchor(path, 0), 0, 0)
    try:
        root = _read(text)
        # Terraform takes a var file of any name as JSON if it ends in `.json`.
        if not path.endswith(_WITH_BLOCKS):
            for key, value in _properties(root):
                body.attributes[_string(key)] = _attribute(body, key, value, text, "literal")
        else:
            for key, value in _properties(root):
                body.blocks += _blocks(body.anchor, key, value, text, _string(key), [])
    except ParseError as fault:
        return SourceFile(path, text, body, [problem_at(path, text, fault)])
    return SourceFile(path, text, body, [problem_at(path, text, fault) for fault in _template_faults(body)])


def _template_faults(body: Block) -> Iterator[ParseError]:
    """Yield the syntax errors in `${...}` templates inside JSON strings.

    Only strings that Terraform is sure to evaluate are checked. Elsewhere `${` may be plain text.
    """
    seen = set()
    for block in body.blocks:
        for attribute in block.all_attributes():
            evaluated = block.type in _EVALUATED or (block.type, attribute.name) == ("output", "value")
            if evaluated and attribute.name not in _BARE and "{" in attribute.text:
                for node in nodes.walk(attribute.tree):
                    # An object that may be a block is there twice.
                    if isinstance(node, nodes.Broken) and (offset := attribute.value_start + node.start) not in seen:
                        seen.add(offset)
                        yield TooDeep(offset) if node.too_deep else ParseError(node.message, offset)


def _read(text: str) -> _Json:
    """Parse JSON into nested values that know their offsets.

    The json module keeps no offsets, so it only validates the text, and this function finds the nesting.
    """
    opened: list[_Json] = [_Json(0, 0, [])]
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            opened.append(_Json(token.start(), 0, [], token[0]))
            if len(opened) > MAX_NESTING:
                raise TooDeep(token.start())
        elif token[0] in "]}" and len(opened) > 1:
            closed = opened.pop()._replace(end=token.end())
            opened[-1].content.append(closed)
        else:
            opened[-1].content.append(_Json(*token.span(), token[0]))

    def refuse(word: str) -> None:
        position = next(token.start() for token in _TOKEN.finditer(text) if token[0] == word)
        raise ParseError(f"this is not valid JSON, which has no {word}", position)

    try:
        json.loads(text, parse_int=str, parse_constant=refuse)
    except json.JSONDecodeError as error:
        raise ParseError(
            f"this is not valid JSON: {error.msg.lower().removesuffix(' at').removesuffix(' starting')}", error.pos
        ) from None
    root: _Json = opened[0].content[0]
    return root


def _string(token: _Json) -> str:
    return STRAY_BYTE.sub("\ufffd", json.loads(token.content))


def _properties(value: _Json) -> Iterator[tuple[_Json, _Json]]:
    for item in value.content if value.bracket == "[" else [value]:
        if item.bracket != "{":
            raise ParseError("expected a JSON object", item.start)
        pairs = zip(item.content[::2], item.content[1::2], strict=True)
        yield from ((key, inner) for key, inner in pairs if _string(key) != "//")


def _blocks(anchor: Anchor, header: _Json, value: _Json, text: str, top: str, path: list[str]) -> Iterator[Block]:
    """Yield the blocks that a JSON value stands for, reading nested object keys as their labels.

    `path` is the block's type and the labels found so far. `top` is the type of the top-level block around it.
    """
    nested = bool(path) and path[0] != top
    type_, *labels = path or [top]
    if len(labels) < (_LABELS.get(type_, 0) if not nested or type_ in _ALWAYS_BLOCKS else 0):
        for key, inner in _properties(value):
            yield from _blocks(anchor, key, inner, text, top, [type_, *labels, _string(key)])
        return
    for content in value.content if value.bracket == "[" else [] if value.content == "null" else [value]:
        block = Block(type_, labels, anchor, header.start, header.end)
        block.end = content.end
        for key, inner in _properties(content):
            name = _string(key)
            always = name in _ALWAYS_BLOCKS and top not in ("locals", "module")
            if always or (top in _SCHEMA_DECIDES and name not in ("for_each", top) and _may_be_block(inner)):
                block.blocks += (
                    _blocks(anchor, key, inner, text, top, [name]) if always else _guess(block, key, inner, text, top)
                )
            if not always:
                block.attributes[name] = _attribute(block, key, inner, text, _reading(type_, name, nested))
        yield block


def _guess(parent: Block, key: _Json, value: _Json, text: str, top: str) -> list[Block]:
    try:
        return list(_blocks(parent.anchor, key, value, text, top, [_string(key)]))
    except ParseError:
        return []


def _may_be_block(value: _Json) -> bool:
    return value.bracket == "{" or (value.bracket == "[" and all(item.bracket == "{" for item in value.content))


def _reading(block_type: str, name: str, nested: bool) -> str:
    is_meta = name in _BARE and block_type != "locals" and (not nested or block_type in _ALWAYS_BLOCKS)
    if is_meta or (block_type, name) in _BARE_IN:
        return "expression"
    return "literal" if block_type == "variable" and not nested else "template"


def _attribute(block: Block, key: _Json, value: _Json, text: str, reading: str) -> Attribute:
    tree = _tree(value, value.start, reading)
    return Attribute(_string(key), block.anchor, key.start + 1, value.start, text[value.start : value.end], tree)


def _tree(value: _Json, base: int, reading: str) -> Node:
    tree: Node
    if value.bracket:
        items = [_tree(item, base, reading) for item in value.content]
        tree = (
            nodes.Tuple(items)
            if value.bracket == "["
            else nodes.Object(list(zip(items[::2], items[1::2], strict=True)))
        )
    elif value.content in ("true", "false", "null"):
        tree = nodes.Literal(json.loads(value.content))
    elif not value.content.startswith('"'):
        tree = nodes.Numeral(value.content)
    elif reading == "literal":
        tree = nodes.Literal(_string(value))
    else:
        # Not the cached parser, since the tree is moved to its place in the file.
        tree = (parse_template if reading == "template" else parse_expression).__wrapped__(_string(value))
        for node in nodes.walk(tree):
            node.at(node.start + value.start + 1 - base, node.end + value.start + 1 - base)
        if isinstance(tree, nodes.Broken):
            return tree
    return tree.at(value.start - base, value.end - base)
