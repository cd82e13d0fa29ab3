"""Describes the plan-time value of the code under the cursor, for each call of its module."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from tfkeys.checks.display import display_keys, instance_count
from tfkeys.config.addresses import (
    RESOURCE_KINDS,
    Address,
    AddressKind,
    Key,
    local_address,
    path_prefix,
    variable_address,
)
from tfkeys.config.deployments import Deployment
from tfkeys.config.module import CALL_ARGUMENTS, REPETITION, address_of, is_config_file
from tfkeys.config.references import target_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.arguments import arguments_of
from tfkeys.evaluation.expressions.evaluator import Bindings
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import output_value, scopes_of
from tfkeys.evaluation.probing import bindings_at, values_at
from tfkeys.evaluation.references import local_value
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.evaluation.variables import variable_value
from tfkeys.features.analysis import Analysis
from tfkeys.features.values.evaluations import BLOCKS_WITHOUT_VALUES, MAX_ROOTS, deployment_labels
from tfkeys.files.disk import InputError
from tfkeys.syntax.nodes import Attr, Broken, For, Index, Literal, Name, Node, Numeral, Splat, Traversal, walk
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.places import Span
from tfkeys.syntax.references import traversal_of
from tfkeys.values.display import display, display_type
from tfkeys.values.errors import LimitError
from tfkeys.values.value import Value
from tfkeys.wording import counted

_MAX_READINGS = 24
_MAX_SUBJECT = 60
_MAX_ADDRESSES = 20

# These hold addresses and keywords, which look like expressions and have no value.
_ARGUMENTS_WITHOUT_VALUES = ("provider", "providers", "ignore_changes", "iterator")
_KEYWORDS = ("create", "destroy", "continue", "fail")


class ShownValue(NamedTuple):
    # The calls and instances in which it has this value.
    labels: tuple[str, ...]
    text: str
    type: str


class Inspection(NamedTuple):
    span: Span
    subject: str
    readings: list[ShownValue]
    # Whether there are calls or instances that were not looked at.
    partial: bool = False
    # For a variable or a module argument: the folder of the module that declares it, and its name.
    input: tuple[str, str] | None = None
    # How many of the first readings it takes to show one value of every deployment.
    leading: int = 0


# Gives a label's prefix, the value's text and its type.
_Reader = Callable[[Scope], Iterator[tuple[str, str, str]]]


def inspect(analysis: Analysis, path: str, offset: int) -> Inspection | None:
    """Return the plan-time values of the expression, variable or block at an offset in a file, for a hover, or None."""
    workspace = analysis._snapshot
    file = workspace.files.parsed(path)
    if file is None:
        return None
    if not is_config_file(os.path.basename(path)):
        return _root_input(workspace, file, offset)
    for block in file.body.blocks:
        if _covers(block.place.span, offset) and block.type not in BLOCKS_WITHOUT_VALUES:
            return _in_block(workspace, path, block, offset)
    return None


def _root_input(workspace: Snapshot, file: SourceFile, offset: int) -> Inspection | None:
    """Return the values of the root variable that is set at this offset of a var file or of Terragrunt's
    `inputs`, or None.
    """
    roots, name, span = [], "", None
    for root in workspace.roots_using(file.path):
        with suppress(InputError):
            for deployment in workspace.deployments(root):
                for given, place in _inputs_set_in(workspace, deployment, file):
                    module = workspace.plan(deployment).root.module
                    if _covers(place, offset) and module.block(variable_address(given)):
                        roots.append((deployment, module))
                        name, span = given, place
    if span is None:
        return None
    address = variable_address(name)
    found = _read_in(roots, span, str(address), lambda scope: _one(scope, variable_value(scope, address)))
    return found and found._replace(input=(roots[0][1].folder, name))


def _inputs_set_in(workspace: Snapshot, deployment: Deployment, file: SourceFile) -> list[tuple[str, Span]]:
    if file.path in workspace.inputs(deployment).var_files:
        return [(name, attribute.name_place.span) for name, attribute in file.body.attributes.items()]
    unit = workspace.unit_of(deployment)
    named = unit.inputs.named.items() if unit else ()
    return [(name, given.place.span) for name, given in named if given.place.anchor.path == file.path]


def _covers(span: Span, offset: int) -> bool:
    return span.start <= offset < span.end


def _in_block(workspace: Snapshot, path: str, block: Block, offset: int) -> Inspection | None:
    # A block with no name of its own has no instances, like a local.
    address = address_of(block) or local_address("")
    if _covers(block.header_place.span, offset) and address.name:
        span = block.header_place.span
        if block.type == "variable":
            return _variable(workspace, span, block.labels[0])
        if block.type == "output":
            return _read(workspace, span, str(address), lambda scope: _one(scope, output_value(scope, address)))
        return _read(workspace, span, str(address), lambda scope: _addresses(scope, address))
    attribute = next((candidate for candidate in block.all_attributes() if _covers(candidate.place.span, offset)), None)
    if attribute is None or attribute.name in _ARGUMENTS_WITHOUT_VALUES:
        return None
    if attribute.name in ("when", "on_failure") and attribute.text in _KEYWORDS:
        return None
    # A variable's own arguments are a type, or literals that may be secret. Only its validations are evaluated.
    is_declaration = block.type == "variable" and attribute in block.attributes.values()
    if is_declaration or (attribute.name == "depends_on" and block.type != "module"):
        return None
    span = attribute.name_place.span
    if not _covers(span, offset):
        return _expression(workspace, address, attribute, offset - attribute.value_place.span.start)
    if block.type == "locals":
        local = local_address(attribute.name)
        return _read(workspace, span, str(local), lambda scope: _one(scope, local_value(scope, local)))
    if attribute.name in REPETITION and block.attributes.get(attribute.name) is attribute:
        return _read(workspace, span, str(address), lambda scope: _instances(scope, address))
    if block.type == "module" and (attribute.name == "depends_on" or attribute.name not in CALL_ARGUMENTS):
        return _argument(workspace, span, address, attribute.name)
    if _is_literal(attribute.tree):
        return None
    return _read(workspace, span, attribute.name, lambda scope: _node(scope, address, attribute, attribute.tree))


def _variable(workspace: Snapshot, span: Span, name: str) -> Inspection | None:
    address = variable_address(name)
    found = _read(workspace, span, str(address), lambda scope: _one(scope, variable_value(scope, address)))
    return (found or Inspection(span, str(address), []))._replace(input=(os.path.dirname(span.path), name))


def _argument(workspace: Snapshot, span: Span, call: Address, name: str) -> Inspection | None:
    folders = []

    def read(scope: Scope) -> Iterator[tuple[str, str, str]]:
        module = called_module(scope.module, call)
        if isinstance(module, Module):
            folders.append(module.folder)
            if name != "depends_on":
                for key in expansion(scope, call).instances:
                    child = scope.child(module, key)
                    yield from _one(child, variable_value(child, variable_address(name)))

    found = _read(workspace, span, name, read) or Inspection(span, name, [])
    return found._replace(input=(folders[0], name)) if folders else None


def _expression(workspace: Snapshot, address: Address, attribute: Attribute, offset: int) -> Inspection | None:
    """Return the values of the expression under the cursor. With the cursor on `b` in `var.b.c`, that is `var.b`."""
    around = [node for node in walk(attribute.tree) if node.start <= offset < node.end]
    whole = [node for node in around if not (_is_literal(node) or isinstance(node, Attr | Index | Splat))]
    if not whole:
        return None
    node = whole[-1]
    if isinstance(node, Name) and len(whole) > 1 and isinstance(outer := whole[-2], Traversal) and outer.source is node:
        node = outer
    shown = _up_to(node, offset, around) if isinstance(node, Traversal) else node
    subject = " ".join(attribute.text_of(shown).split())
    subject = subject if len(subject) <= _MAX_SUBJECT else subject[: _MAX_SUBJECT - 1] + "…"
    span = attribute.place_of(shown).span
    return _read(workspace, span, subject, lambda scope: _node(scope, address, attribute, node, shown))


def _is_literal(node: Node) -> bool:
    return isinstance(node, Literal | Numeral | Broken)


def _up_to(node: Traversal, offset: int, around: list[Node]) -> Node:
    # `local` has no value, and `local.a` has.
    least = 0
    if isinstance(source := node.source, Name):
        looped = any(isinstance(outer, For) and source.name in (outer.key_name, outer.value_name) for outer in around)
        target = target_of(source.name, node.steps)
        least = 0 if looped else len(node.steps) - len(target.rest) if target else 1
    return traversal_of(source, node.steps[: max(least, sum(step.start <= offset for step in node.steps))])


def _label(scope: Scope) -> str:
    return path_prefix(scope.path).removesuffix(".")


def _one(scope: Scope, value: Value) -> Iterator[tuple[str, str, str]]:
    yield _label(scope), display(value), display_type(value)


def _node(
    scope: Scope, address: Address, attribute: Attribute, node: Node, instead: Node | None = None
) -> Iterator[tuple[str, str, str]]:
    # An import block has no name, so only its module knows its address.
    imports = ((imported, scope.module.declared_block(imported)) for imported in scope.module.definitions.imports)
    address = next((imported for imported, block in imports if attribute in block.attributes.values()), address)
    for key, bindings in _bindings_with_self(scope, address, attribute) or bindings_at(scope, address, attribute):
        label = _label(scope) if key is None else str(scope.address_of(address, key))
        for value in values_at(scope, attribute, bindings, node, instead):
            yield label, display(value), display_type(value)


def _bindings_with_self(scope: Scope, address: Address, attribute: Attribute) -> list[tuple[Key, Bindings]]:
    """Return the names in scope, including `self`, for each instance of an attribute in a postcondition or a
    provisioner.

    The list is empty for any other attribute.
    """
    if address.kind not in RESOURCE_KINDS or "self" not in attribute.text:
        return []
    return [
        (key, argument.bindings)
        for key in islice(expansion(scope, address).instances, _MAX_READINGS + 1)
        for argument in arguments_of(scope, address, key, wanted=lambda _: False)
        if argument.attribute is attribute
    ]


def _instances(scope: Scope, address: Address) -> Iterator[tuple[str, str, str]]:
    expanded = expansion(scope, address)
    if expanded.kind is None:
        return
    amount = instance_count(expanded)
    if amount is None:
        yield _label(scope), display(expanded.value), expanded.kind.value
    else:
        yield _label(scope), display_keys(expanded.instances), counted(amount, "instance")


def _addresses(scope: Scope, address: Address) -> Iterator[tuple[str, str, str]]:
    expanded = expansion(scope, address)
    if instance_count(expanded) is None and expanded.kind:
        yield from _instances(scope, address)
    elif expanded.kind or (scope.parent and address.kind in (*RESOURCE_KINDS, AddressKind.MODULE)):
        listed = [str(scope.address_of(address, key)) for key in islice(expanded.instances, _MAX_ADDRESSES)]
        more = len(expanded.instances) - len(listed)
        yield "", "\n".join([*listed, *[f"… {more:,} more"] * bool(more)]), counted(len(expanded.instances), "instance")


def _read(workspace: Snapshot, span: Span, subject: str, reader: _Reader) -> Inspection | None:
    roots = workspace.roots_using(span.path)
    modules = workspace.modules_in(os.path.dirname(span.path), roots[:MAX_ROOTS])
    found = _read_in(modules, span, subject, reader)
    return found and found._replace(partial=found.partial or len(roots) > MAX_ROOTS)


def _read_in(
    modules: Iterable[tuple[Deployment, Module]], span: Span, subject: str, reader: _Reader
) -> Inspection | None:
    """Collect the values for a hover from every instance of these modules.

    The deployments take turns, so that the many instances of one cannot push another out.
    """
    by_deployment: dict[Deployment, list[Module]] = {}
    for deployment, module in modules:
        by_deployment.setdefault(deployment, []).append(module)
    names = deployment_labels(list(by_deployment))

    def readings(deployment: Deployment) -> Iterator[tuple[str, str, str]]:
        for module in by_deployment[deployment]:
            with suppress(LimitError):
                for scope, _ in scopes_of(module):
                    for label, text, type_ in reader(scope):
                        yield ": ".join(filter(None, [names[deployment], label])), text, type_

    shown = list(by_deployment)[:_MAX_READINGS]
    share = _MAX_READINGS // max(len(shown), 1)
    found = [list(islice(readings(deployment), share + 1)) for deployment in shown]
    alike: dict[tuple[str, str], dict[str, None]] = {}
    for label, text, type_ in filter(None, chain(*islice(zip_longest(*found), share))):
        alike.setdefault((text, type_), {})[label] = None
    partial = len(shown) < len(by_deployment) or any(len(own) > share for own in found)
    merged = [ShownValue(tuple(filter(None, labels)), *value) for value, labels in alike.items()]
    leading = len({own[0][1:] for own in found if own})
    return Inspection(span, subject, merged, partial, leading=leading) if merged else None
