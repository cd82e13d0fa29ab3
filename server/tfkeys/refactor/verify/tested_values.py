"""Finds the values that the code compares its inputs with, so that a fix is tried on each branch."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.config.module import attributes_of
from tfkeys.config.workspace_names import choices_in
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.graph import Vertex
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.scopes import Module
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import dotted_names, free_references

# Each costs one more comparison for every input of its type.
_MAX_STRINGS, _MAX_NUMBERS = 8, 4
# A greater number could be the `count` of more instances than can be compared.
_MAX_DIGITS = 2
_PART_TESTS = ("startswith", "endswith", "strcontains")
# `prod-` and `live` in "^prod-|live$". Not what is in brackets, or after a backslash.
_WORD_IN_PATTERN = re.compile(r"(?:^|[\^(|*+])([\w-]{2,})")
_PATH_WITH_A_NAME = re.compile(r'"(?:\$\{(path\.\w+)\}/|\./)?([\w./-]*)\$\{[^{}]+\}([\w./-]*)"')


class Tested(NamedTuple):
    strings: Sequence[str]
    numbers: Sequence[int]


def tested_values(upstream: Collection[Vertex]) -> Tested:
    """Collect the strings and numbers that the code compares its inputs with, as values worth trying for those
    inputs.
    """
    strings: dict[str, None] = {}
    numbers: dict[int, None] = {}
    # The nearer a test is to the root, the likelier it is about one of the root's inputs.
    for module, attribute in sorted(attributes_at(upstream), key=lambda entry: len(entry[0].path)):
        if not any(sign in attribute.text for sign in "=<>(["):
            continue
        for node in nodes.walk(attribute.tree):
            if len(strings) < _MAX_STRINGS:
                strings |= dict.fromkeys(filter(None, _strings(module, attribute, node)))
            numbers |= dict.fromkeys(_numbers(node))
    return Tested(list(strings)[:_MAX_STRINGS], list(numbers)[:_MAX_NUMBERS])


def attributes_at(vertices: Collection[Vertex]) -> Iterator[tuple[Module, Attribute]]:
    """Yield every attribute of these definitions with its module. For a variable, include the argument that sets it."""
    for module, address in vertices:
        if definition := module.definitions.get(address):
            yield from ((module, attribute) for attribute in attributes_of(definition))
        call = module.call_block if address.kind is AddressKind.VARIABLE else None
        if module.parent and call and address.name in call.attributes:
            yield module.parent, call.attributes[address.name]


def _strings(module: Module, attribute: Attribute, node: nodes.Node) -> Iterator[str]:
    """Yield the strings that this expression tests a value against: by comparing, matching, or looking it up in
    a map.
    """
    options = [options for subject, options in choices_in(node) if next(free_references(subject), None)]
    if isinstance(node, nodes.Call) and node.name in _PART_TESTS:
        options += node.arguments[1:]
    if isinstance(node, nodes.Call) and node.name in ("regex", "regexall"):
        patterns = [argument.value for argument in node.arguments[:1] if isinstance(argument, nodes.Literal)]
        yield from (word for pattern in patterns for word in _WORD_IN_PATTERN.findall(str(pattern)))
    if isinstance(node, nodes.Call) and node.name in ("file", "templatefile") and node.arguments:
        yield from _names_of_files(module, attribute, node.arguments[0])
    for option in options:
        # A resource has no constants, and is costly to evaluate.
        if all(dotted_names(reference)[0] in ("var", "local") for reference in free_references(option)):
            value = evaluate(some_scopes_of(module)[0], attribute, {}, option)
            found = value.data if isinstance(value.data, dict) else [part.data for part in (value, *value.parts)]
            yield from (text for text in found if isinstance(text, str))


def _names_of_files(module: Module, attribute: Attribute, path: nodes.Node) -> list[str]:
    """Return the names that fit the gap in a file path: `dev` and `prod` for `"envs/${var.env}.yaml"`, if those
    files exist.
    """
    named = _PATH_WITH_A_NAME.fullmatch(attribute.text_of(path))
    if named is None:
        return []
    folder, before, after = named.groups()
    listing = parse_expression(f'fileset({folder or "path.root"}, "{before}*{after}")')
    files = evaluate(some_scopes_of(module)[0], attribute, {}, listing).parts
    return [file.data.removeprefix(before).removesuffix(after) for file in files if isinstance(file.data, str)]


def _numbers(node: nodes.Node) -> Iterator[int]:
    """Yield N and N + 1 for a comparison with a small number N. 0 and 1 are left out, because they are always tried."""
    if isinstance(node, nodes.Binary) and node.operator[0] in "=!<>":
        for operand in node.children():
            if isinstance(operand, nodes.Numeral) and operand.digits.isdigit() and len(operand.digits) <= _MAX_DIGITS:
                yield from (number for number in (int(operand.digits), int(operand.digits) + 1) if number > 1)
