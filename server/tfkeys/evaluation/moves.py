"""Collects what a plan's modules declare about addresses: their blocks, `moved` blocks and `removed` blocks."""

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.config.moves import Declarations, Move, Removal, Repetition, move_in, removal_in
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.scopes import Module, PlanContext, Unavailable, called_module, is_downloaded
from tfkeys.syntax.outline import Block


@memoised
def declarations_of(plan: PlanContext) -> Declarations:
    """Collect the resources, data sources, module calls, `moved` blocks and `removed` blocks of every module in
    a plan.
    """
    blocks: dict[InstanceAddress, Repetition] = {}
    moves: list[Move] = []
    removals: list[Removal] = []
    for module in all_modules(plan.root.module):
        own = _declarations_in(module)
        blocks |= own.blocks
        moves += own.moves
        removals += own.removals
    return Declarations(plan.engine, blocks, tuple(moves), tuple(removals))


@memoised
def _declarations_in(module: Module) -> Declarations:
    definitions, engine, path = module.definitions, module.plan.engine, tuple([step.name for step in module.path])
    blocks = {
        module.address_of(address): _repetition(module.declared_block(address))
        for kind in (AddressKind.RESOURCE, AddressKind.DATA, AddressKind.MODULE)
        for address in definitions.of_kind(kind)
    }
    moves = [move for block in definitions.moves if (move := move_in(block, path))]
    removals = [removal for block in definitions.removals if (removal := removal_in(block, path, engine))]
    return Declarations(engine, blocks, tuple(moves), tuple(removals))


def has_own_moves(plan: PlanContext) -> bool:
    """Return whether a module that is not downloaded has a `moved` or a `removed` block."""
    own = [module.definitions for module in all_modules(plan.root.module) if not is_downloaded(module)]
    return any(definitions.moves or definitions.removals for definitions in own)


def _repetition(block: Block) -> Repetition:
    if "for_each" in block.attributes:
        return Repetition.FOR_EACH
    return Repetition.COUNT if "count" in block.attributes else Repetition.NONE


def unavailable_calls(plan: PlanContext) -> dict[InstanceAddress, Unavailable]:
    """Return the module calls whose code tfkeys cannot read, such as those not installed, each with the reason."""
    calls = ((module, call) for module in all_modules(plan.root.module) for call in module.definitions.calls)
    return {
        module.address_of(call): why
        for module, call in calls
        if isinstance(why := called_module(module, call), Unavailable)
    }
