"""The index of definitions and uses in `.tf` files: from a name to what defines it, and from there to its readers.

`mentions.py` adds the places outside a module's expressions, such as `moved` blocks, var files and tests.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from tfkeys.config.addresses import STAND_IN, Address, AddressKind, output_address, variable_address
from tfkeys.config.module import CALL_ARGUMENTS, attributes_of
from tfkeys.deployments.test_runs import ModuleTests
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.scopes import Module, Scope, called_module
from tfkeys.semantics.forms import (
    Access,
    Expr,
    FunctionCall,
    Iteration,
    Loop,
    LoopVariable,
    Reference,
    Repeats,
    is_variable,
    key_name,
    meaning,
    walk,
)
from tfkeys.semantics.lower import lowered, repetition_of
from tfkeys.syntax.outline import Attribute, SourceFile
from tfkeys.syntax.places import Span

_WORD = re.compile(r"[\w-]+")


class Codebase(Protocol):
    """The interface through which a rewrite sees the code around a module: its callers, var files and tests."""

    def modules_in(self, folder: str) -> Sequence[Module]:
        """Return the module in a folder, at each place where a deployment calls it or runs it as a root."""

    def input_files(self, folder: str) -> Sequence[SourceFile]:
        """Return the var files, tests and Terragrunt files that give inputs to the module in a folder when it
        is a root.
        """

    def places_that_set(self, folder: str, variable: str) -> Sequence[Span]:
        """Return each place where a deployment or test of the module in `folder` gives a variable a value."""

    def module_files(self, folder: str) -> Sequence[SourceFile]:
        """Return every Terraform file of a folder, including one that a `.tofu` file of the same name hides."""

    def tests_of(self, folder: str) -> Sequence[ModuleTests]:
        """Return the test files that run the module in a folder."""

    def why_published(self, folder: str) -> str | None:
        """Return a reason to think that the module in a folder has callers that tfkeys cannot see, or None."""


# From a name to its definition.


def attribute_at(scope: Scope, address: Address, name: str) -> Expr | None:
    """Return one of a block's attributes, such as `count` or an output's `value`, in normal form.

    None if it is not set.
    """
    block = scope.module.block(address)
    attribute = block.attributes.get(name) if block else None
    return lowered(scope, address, attribute) if attribute else None


def expressions_at(scope: Scope, address: Address) -> list[Expr]:
    """Return all the expressions of a definition in normal form: a local's value, or a block's attributes at
    any depth.
    """
    definition = scope.module.definitions.get(address)
    return [lowered(scope, address, attribute) for attribute in attributes_of(definition)] if definition else []


def local_value(expr: Expr) -> Expr | None:
    """Return the expression that defines a local, if this is a reference to one."""
    if isinstance(expr, Reference) and (local := expr.scope.module.definitions.local(expr.address)):
        return lowered(expr.scope, expr.address, local)
    return None


def through_locals(expr: Expr) -> Expr:
    """Return the expression that a local stands for, or the expression itself if it is no reference to a local."""
    seen = set()
    while expr not in seen and (defined := local_value(expr)):
        seen.add(expr)
        expr = defined
    return expr


def same(first: Expr, second: Expr) -> bool:
    """Return whether two expressions mean the same, also if one of them is reached through a local."""
    return meaning(through_locals(first)) == meaning(through_locals(second))


def refers_to(expr: Expr | None, *kinds: AddressKind) -> Reference | None:
    """Return the expression if it is a plain reference to a definition of one of these kinds, and otherwise None."""
    return expr if isinstance(expr, Reference) and expr.address.kind in kinds else None


def argument_for(scope: Scope, variable: Address) -> Expr | None:
    """Return what the call of this instance of a module passes for a variable."""
    return attribute_at(scope.parent, scope.module.call, variable.name) if scope.parent else None


def called_scope(scope: Scope, call: Address) -> Scope | None:
    """Return the first instance of a called module, or a stand-in if it has none.

    Return None if the module is unavailable.
    """
    module = called_module(scope.module, call) if call.kind is AddressKind.MODULE else None
    if not isinstance(module, Module):
        return None
    return scope.child(module, next(iter(expansion(scope, call).instances), STAND_IN))


def output_value(scope: Scope, call: Address, name: str) -> Expr | None:
    """Return the expression behind an output of a called module."""
    child = called_scope(scope, call)
    return attribute_at(child, output_address(name), "value") if child else None


def calls_of(scope: Scope, codebase: Codebase) -> list[Scope]:
    """Return one instance of the module for each `module` block that calls it, in any root.

    `scope` itself comes first.
    """
    found: dict[Span, Scope] = {}
    modules = codebase.modules_in(scope.module.folder)
    for instance in (scope, *(some_scopes_of(module)[0] for module in modules)):
        if call := instance.module.call_block:
            found.setdefault(call.header_place.span, instance)
    return list(found.values())


def in_every_call(expr: Expr, codebase: Codebase) -> list[Expr]:
    """Return a copy of an expression for each call of its module, so that it can be examined with each caller's
    inputs.
    """
    own = expr.where.scope
    others = (module for module in codebase.modules_in(own.module.folder) if module is not own.module)
    return [expr, *(_in_instance(expr, some_scopes_of(module)[0]) for module in others)]


def _in_instance(expr: Expr, scope: Scope) -> Expr:
    """Return the same written expression, in another instance or another call of its module."""
    whole = lowered(scope, expr.where.address, expr.where.attribute)
    return next(part for part in walk(whole) if type(part) is type(expr) and part.where.span == expr.where.span)


def arguments_for(scope: Scope, variable: Address, codebase: Codebase) -> list[Expr]:
    """Return what each call of the module passes for a variable."""
    passed = (argument_for(instance, variable) for instance in calls_of(scope, codebase))
    return [argument for argument in passed if argument]


# From a definition to its uses.


def uses_of(scope: Scope, address: Address) -> list[Reference]:
    """Return the references to a definition in its own module."""
    return [
        part
        for user, attribute in attributes_with_word(scope.module, address.name)
        for part in walk(lowered(scope, user, attribute))
        if isinstance(part, Reference) and part.address == address
    ]


def uses_of_variable(variable: LoopVariable) -> list[Expr]:
    """Return the reads of a variable of a written loop, or of `each.key`, `each.value` and the like in their block."""
    source = variable.iteration.written_source
    if source is None:
        return []
    if variable.iteration.is_in_expression:
        around = [lowered(source.scope, source.address, source.attribute)]
    else:
        around = expressions_at(source.scope, source.address)
    return [part for whole in around for part in walk(whole) if is_variable(part, variable)]


def iteration_over(source: Expr) -> Iteration | None:
    """Return the `for`, splat or `for_each` that loops over this expression, or None."""
    if isinstance(source.parent, Loop) and source.parent.source is source:
        return source.parent.iteration
    repetition = repetition_of(source.where.scope, source.where.address) if source.parent is None else None
    is_its_for_each = repetition and repetition.repeats is Repeats.FOR_EACH and repetition.source is source
    return repetition if is_its_for_each else None


def is_for_each(expr: Expr) -> bool:
    """Return whether the expression is the whole `for_each` value of a resource, a data source or a module call."""
    return expr.parent is None and iteration_over(expr) is not None


def reads_of_output(scope: Scope, name: str) -> list[Expr] | None:
    """Return each expression in a module's caller that reads this output, or None if the caller uses all the
    outputs at once.
    """
    assert scope.parent is not None
    instances: list[Expr] = [
        use for use in uses_of(scope.parent, scope.module.call) if use.where.attribute.name != "depends_on"
    ]
    if repetition_of(scope.parent, scope.module.call):
        picked = [element_reads(use) for use in instances]
        if None in picked:
            return None
        instances = [instance for reads in picked for instance in reads or ()]
    names = [key_name(read.parent.key) if isinstance(read.parent, Access) else None for read in instances]
    if None in names:
        return None
    return [read.parent for read, read_name in zip(instances, names, strict=True) if read.parent and read_name == name]


def element_reads(collection: Expr) -> list[Expr] | None:
    """Return the expressions that take single elements out of this collection, or None if it is used in some
    other way.
    """
    parent = collection.parent
    if isinstance(parent, Access) and parent.owner is collection:
        return [parent]
    if iteration := iteration_over(collection):
        return uses_of_variable(iteration.value)
    function = parent.name if isinstance(parent, FunctionCall) else ""
    if parent and function == "values":
        return element_reads(parent)
    return [] if function in ("keys", "length") else None


def next_readers(value: Expr, codebase: Codebase) -> list[Expr] | None:
    """Return the expressions that read this local, module argument or output next.

    None if the value leaves the code that tfkeys can follow, as a resource's argument or a root's output does.
    """
    scope, address, name = value.where.scope, value.where.address, value.where.attribute.name
    if address.kind is AddressKind.LOCAL:
        return list(uses_of(scope, address))
    if address.kind is AddressKind.OUTPUT and name == "value" and scope.parent:
        by_caller = [reads_of_output(instance, address.name) for instance in calls_of(scope, codebase)]
        return None if None in by_caller else [read for reads in by_caller for read in reads or ()]
    child = called_scope(scope, address) if name not in CALL_ARGUMENTS else None
    return list(uses_of(child, variable_address(name))) if child else None


def attributes_with_word(module: Module, word: str) -> Iterator[tuple[Address, Attribute]]:
    """Yield the attributes of a module whose text contains a word.

    Only these can refer to that name, and need parsing.
    """
    return iter(_attributes_by_word(module).get(word, ()))


@memoised
def _attributes_by_word(module: Module) -> dict[str, list[tuple[Address, Attribute]]]:
    found: dict[str, list[tuple[Address, Attribute]]] = {}
    for address in module.definitions.addresses:
        definition = module.definitions.get(address)
        if not definition:
            continue
        for attribute in attributes_of(definition):
            # A reference has at least one step.
            if "." in attribute.text or "[" in attribute.text:
                for word in set(_WORD.findall(attribute.text)):
                    found.setdefault(word, []).append((address, attribute))
    return found
