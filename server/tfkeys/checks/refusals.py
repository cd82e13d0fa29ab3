"""Finds what makes a plan fail although every expression is fine: an invalid `moved` block, or a refused destroy."""

from collections.abc import Iterator

from tfkeys.checks.blame import own_place
from tfkeys.checks.model import Finding, Texts, locate
from tfkeys.checks.removed_providers import removed_providers
from tfkeys.config.addresses import Address, AddressKind, InstanceAddress
from tfkeys.config.moves import Move
from tfkeys.config.refused_moves import Declared, Refusal
from tfkeys.evaluation.deployed.changes import Action, arrivals, change_of
from tfkeys.evaluation.deployed.losses import lifecycle_argument, lifecycle_setting, surely_gone
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules, scopes_of
from tfkeys.evaluation.moves import declarations_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.rules.notes import PREVENTED_DESTROY, REFUSED_MOVE
from tfkeys.rules.rule import WARNING
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.wording import as_sentence, counted


def refusals_in(plan: Plan, texts: Texts, has_assumed_inputs: bool) -> list[Finding]:
    """Return findings for invalid `moved` blocks, for `prevent_destroy`, and for removed providers that are still
    needed.

    One that depends on which instances exist is only a warning if tfkeys has assumed some inputs.
    """
    found = []
    losses = refused_losses(plan, texts)
    for finding, hangs_on_inputs in (*_refused_moves(plan, texts), *((finding, True) for finding in losses)):
        if hangs_on_inputs and has_assumed_inputs:
            message = f"{as_sentence(finding.message)} This happens with inputs that tfkeys only assumed."
            finding = finding._replace(severity=WARNING, message=message)
        found.append(finding._replace(root=plan.setup.folder))
    return found


def refused_losses(plan: Plan, texts: Texts) -> list[Finding]:
    """Return a finding for each destroy that stops the plan, through `prevent_destroy` or a provider that is gone."""
    return [*_prevented(plan, texts), *removed_providers(plan, texts)]


def _refused_moves(plan: Plan, texts: Texts) -> Iterator[tuple[Finding, bool]]:
    declarations = declarations_of(plan)

    def is_own(block: Block | None) -> bool:
        return block is not None and not texts.is_downloaded(block.header_place.span.path)

    def finding(block: Block | None, source: InstanceAddress, message: str) -> Finding:
        assert block is not None
        where = locate(texts, block.header_place.span)
        return Finding(REFUSED_MOVE.code, REFUSED_MOVE.level, message, where, where, str(source), str(source))

    for removal in declarations.removals:
        if removal.source in declarations.blocks and is_own(removal.block):
            message = f"This `removed` block names {removal.source}, which the code still declares. Delete one of them."
            yield finding(removal.block, removal.source, message), False
    if any(is_own(move.block) for move in declarations.moves):
        for move, refusal in _refusals_by_move(plan).items():
            if is_own(move.block):
                message = f"The `moved` block from {move.source} makes the plan fail, because {refusal.value}."
                is_by_key = refusal is Refusal.STILL_DECLARED and move.source != move.source.without_keys
                yield finding(move.block, move.from_root[0], message), is_by_key


@memoised
def _refusals_by_move(plan: Plan) -> dict[Move, Refusal]:
    declarations = declarations_of(plan)
    certain = [instance.address for instance in plan.instances if instance.conditional_on is None]
    in_a_cycle = dict.fromkeys(arrivals(plan).moved.cycle, Refusal.CYCLE)
    return in_a_cycle | Declared(declarations, certain).refused(declarations.moves)


def _prevented(plan: Plan, texts: Texts) -> Iterator[Finding]:
    if not plan.prior:
        return
    for module in all_modules(plan.root.module):
        for address in module.definitions.of_kind(AddressKind.RESOURCE):
            guard = lifecycle_argument(module, address, "prevent_destroy")
            if guard and (lost := list(_guarded_losses(plan, module, address))):
                yield _prevented_at(module, guard, module.address_of(address), lost, texts)


def _guarded_losses(plan: Plan, module: Module, resource: Address) -> Iterator[str]:
    """Yield a sentence for each instance of a `prevent_destroy` resource that the plan would certainly destroy
    or replace.
    """

    def is_guarded(scope: Scope | None) -> bool:
        # OpenTofu takes an expression, which may differ between the instances of a module.
        if scope is None or lifecycle_setting(scope, resource, "destroy") is False:
            return False
        return lifecycle_setting(scope, resource, "prevent_destroy") is True

    for scope in (scope for scope, condition in scopes_of(module) if condition is None and is_guarded(scope)):
        for key, instance in expansion(scope, resource).instances.items():
            change = change_of(scope, resource, key)
            if change.surely is change.at_most is Action.REPLACE and instance.conditional_on is None:
                yield f"{scope.address_of(resource, key)} would be replaced, since {change.reason}"
    for address in surely_gone(plan).values():
        if address.without_keys == module.address_of(resource) and is_guarded(plan.scope_at(address.module)):
            yield f"{address} would be destroyed"


def _prevented_at(module: Module, guard: Attribute, block: InstanceAddress, lost: list[str], texts: Texts) -> Finding:
    where = locate(texts, guard.place.span)
    blame = own_place(where, module, texts)
    more = f", and {counted(len(lost) - 1, 'other instance')} would be lost too" if len(lost) > 1 else ""
    message = f"prevent_destroy stops this plan: {lost[0]}{more}."
    return Finding(PREVENTED_DESTROY.code, PREVENTED_DESTROY.level, message, where, blame, str(block), str(block))
