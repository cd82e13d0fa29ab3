"""Keeps an instance being replaced when its old key would have changed.

An instance that was keyed by a server's id was replaced along with the server, which ran its provisioner again. Under
a static key it would only be updated. So it gets an argument that forces the replacement:

    for_each = toset(values(aws_instance.web)[*].id)
                                                        for_each         = { for key, web in ... : key => web.id }
                                                        triggers_replace = each.value

`replace_triggered_by` would not do: it does not fire if the server is replaced in an apply of its own, as with -target.
"""

from __future__ import annotations

from collections.abc import Iterator

from tfkeys.config.addresses import STAND_IN, Address, AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.providers.traits import trigger_argument
from tfkeys.refactor.keys.followers import RekeyedBlock
from tfkeys.refactor.verify.replacements import lost_replacement
from tfkeys.semantics.effects import effect_of_replacement, forcing_arguments
from tfkeys.semantics.forms import (
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    LoopVariable,
    ObjectOf,
    Repeats,
    is_variable,
    meaning,
    split_access,
    walk,
)
from tfkeys.semantics.lower import lowered
from tfkeys.syntax.outline import Attribute


def keep_replacement(block: RekeyedBlock, editor: Editor, may_add_a_trigger: bool) -> bool:
    """Add a trigger argument if a block needs one to go on being replaced when its old key changes.

    Return whether it did.

    Raises Unsafe if the block needs one and cannot have it.
    """
    if block.address.kind is not AddressKind.RESOURCE or _is_replaced_through_an_argument(block):
        return False
    module, address = block.scope.module, block.address
    effect = effect_of_replacement(module, address)
    if effect is None:
        return False
    name, declared = trigger_argument(address.type), module.declared_block(address)
    if not (name and may_add_a_trigger) or name in declared.attributes or _is_ignored(block.scope, address, name):
        raise lost_replacement(address, "the resources behind its keys", effect)
    old_key = block.keys.of(block.iteration.key, block.iteration.value)
    value = old_key if name == "triggers_replace" else ObjectOf([(Constant("key"), old_key)])
    editor.add_argument(block.scope, address, name, value, after=block.iteration.source)
    return True


def _is_replaced_through_an_argument(block: RekeyedBlock) -> bool:
    """Return whether all that could change in the old key goes into arguments that force a replacement."""
    iteration = block.iteration
    forcing = [
        lowered(block.scope, block.address, attribute) for attribute in _forcing_arguments(block.scope, block.address)
    ]
    reads = [read for argument in forcing for read in _reads_on_every_branch(iteration, argument)]
    if any(is_variable(read, iteration.key) for read in reads) or (block.is_chained and reads):
        return True
    old_key = block.keys.spell(iteration.key, iteration.value)
    if old_key is None or not reads:
        return False
    covered = {meaning(read) for read in reads}
    needed = [read for read in _reads_of(iteration, old_key) if not is_variable(read, iteration.key)]
    return bool(needed) and all(any(meaning(owner) in covered for owner in walk(read)) for read in needed)


def _reads_of(iteration: Iteration, expr: Expr) -> Iterator[Expr]:
    """Yield the reads of `each` in an expression, each with all its steps. A dynamic block counts as its source."""
    root = split_access(expr)[0]
    if isinstance(root, LoopVariable) and root.of(iteration):
        yield expr
    elif isinstance(root, LoopVariable) and root.iteration.repeats is Repeats.DYNAMIC:
        yield from _reads_of(iteration, root.iteration.source)
    else:
        for child in expr.children:
            yield from _reads_of(iteration, child)


def _reads_on_every_branch(iteration: Iteration, expr: Expr) -> list[Expr]:
    """`var.follow ? each.key : null` stops forcing a replacement once somebody switches `follow` off."""
    if isinstance(expr, Choice):
        otherwise = set(map(meaning, _reads_on_every_branch(iteration, expr.if_false)))
        return [read for read in _reads_on_every_branch(iteration, expr.if_true) if meaning(read) in otherwise]
    if isinstance(split_access(expr)[0], LoopVariable):
        return list(_reads_of(iteration, expr))
    chooses = isinstance(expr, FunctionCall) and Trait.CHOOSES in traits_of(expr.name)
    parts = expr.children[:1] if chooses else expr.children
    return [read for part in parts for read in _reads_on_every_branch(iteration, part)]


def _forcing_arguments(scope: Scope, address: Address) -> list[Attribute]:
    return [written for same_path in forcing_arguments(scope.module, address).values() for written in same_path]


def _is_ignored(scope: Scope, address: Address, name: str) -> bool:
    return configuration_of(scope, address, STAND_IN).ignores(name)
