"""Checks that each deployed instance whose key a fix changes can get a `moved` block, which takes a state."""

from collections.abc import Sequence
from typing import NamedTuple

from tfkeys.compare.applied import as_applied
from tfkeys.compare.comparison import Comparison
from tfkeys.compare.moves import NewBlock, Transition, fewest_blocks
from tfkeys.compare.pairing import Pairs
from tfkeys.compare.secrets import generator_of_secret_in
from tfkeys.config.addresses import STAND_IN, Address, AddressKind, InstanceAddress, call_address
from tfkeys.config.moves import apply_moves
from tfkeys.config.state import State
from tfkeys.deployments.names import who_is
from tfkeys.deployments.states.binding import call_around
from tfkeys.deployments.states.ledger import Deployed
from tfkeys.evaluation.moves import declarations_of, unavailable_calls
from tfkeys.evaluation.plan import Plan
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.verify.behaviour import NeverPlanned, TrialOutcome, compared
from tfkeys.refactor.verify.trial import Trial
from tfkeys.values.errors import ErrorKind
from tfkeys.values.terms import holds_placeholder


class Migration(NamedTuple):
    """What a fix does to the instances of one deployment."""

    trial: Trial
    state: State
    # From addresses in the state.
    pairs: Pairs
    # The new code, played through on top of the state.
    applied: Plan


def migration_of(trial: Trial, outcome: TrialOutcome, deployed: Deployed, cured: ErrorKind | None) -> Migration:
    """Work out which deployed instances a fix gives new keys in one deployment. Raise Unsafe if any could be lost."""
    # A deployment that tfkeys has not seen may also be passed a value of the old type.
    if deployed.why_unsettled and (outcome.rekeyed or trial.retyped_inputs):
        change = "instance keys" if outcome.rekeyed else "the type of an input"
        raise Unsafe(f"The fix changes {change}, and {deployed.why_unsettled}.", needs_state=True)
    _require_no_first_trigger(trial, deployed)
    if not deployed.state:
        return Migration(trial, {}, {}, as_applied(trial.today.of(trial.new), {}))
    # Moves that are written already, and not yet applied, come first.
    moved = apply_moves(declarations_of(trial.old), deployed.state).addresses
    state = {moved[address]: attributes for address, attributes in deployed.state.items()}
    comparison = compared(trial, trial.today, cured, state)
    pairs = comparison.pairs | _from_count(comparison, state, cured)
    _require_accounted_for(trial, state, comparison, pairs, outcome.rekeyed | NeverPlanned(comparison, cured).blocks)
    managed = {was: pairs[now] for was, now in moved.items() if now in pairs and now.block.kind is AddressKind.RESOURCE}
    for target in managed.values():
        if any(map(holds_placeholder, target.keys)):
            raise Unsafe(f"The new keys of {target.without_keys} depend on a value that tfkeys was not given.")
    for source in managed:
        if generator := generator_of_secret_in(source, deployed.state):
            raise Unsafe(
                f"The old keys of {source.without_keys} hold a secret that {generator} generated, and moved blocks "
                "would put it in your code. Change the keys by hand, and use `terraform state mv`."
            )
    former = {now: was for was, now in pairs.items()}
    return Migration(trial, deployed.state, managed, as_applied(trial.today.of(trial.new), state, former))


def _require_no_first_trigger(trial: Trial, deployed: Deployed) -> None:
    for address in deployed.state or ():
        if name := trial.added_triggers.get(address.without_keys):
            raise Unsafe(
                f"With static keys, {address.without_keys} needs {name} to be replaced when its old key changes. "
                "Adding that argument would replace the deployed instances once, so add it yourself at a good time."
            )


def _from_count(comparison: Comparison, state: State, cured: ErrorKind | None) -> Pairs:
    """Pair instances deployed under `count` with the same positions as string keys, for a block that fails as
    it is now.
    """
    unlisted = NeverPlanned(comparison, cured)
    counted = [address for address in state if isinstance(address.key, int) and address in unlisted]
    return {old: new for old in counted if (new := old._replace(key=str(old.key))) in comparison.new}


def _require_accounted_for(
    trial: Trial, state: State, comparison: Comparison, pairs: Pairs, rekeyed: frozenset[InstanceAddress]
) -> None:
    """Raise Unsafe if the state has instances that the code does not declare with these inputs.

    The state may then be another deployment's, or the inputs may be wrong.
    """
    given = {instance.address for instance in as_applied(trial.today.of(trial.old), state).instances}
    # Where its instances cannot be listed and its keys stay, a block accounts for any.
    unlisted = {instance.without_keys for instance in given if _is_vague(instance)} - rekeyed
    forgets = declarations_of(trial.old).forgets
    gaps = list(unavailable_calls(trial.old))
    for address in (
        deployed for deployed in state if deployed.block.kind is AddressKind.RESOURCE and not forgets(deployed)
    ):
        call = call_around(address, gaps)
        if call in rekeyed:
            raise Unsafe(
                f"The fix would give {call} new keys, and its module is not installed. Run `terraform init` first."
            )
        is_there = address in given or address in pairs or address in comparison.new or address.without_keys in unlisted
        if not (is_there or call):
            raise Unsafe(
                f"The state has instances of {address.without_keys} that these inputs do not give. "
                "Pass the var file or workspace that it was applied with, or apply first."
            )


def _is_vague(address: InstanceAddress) -> bool:
    return any(key is STAND_IN or holds_placeholder(key) for key in address.keys)


def moved_blocks(migrations: Sequence[Migration]) -> list[NewBlock]:
    """Return the fewest `moved` blocks that keep the instances of every deployment.

    Raise Unsafe if some cannot be kept.
    """
    if not any(migration.pairs or _reaches_written_moves(migration.trial) for migration in migrations):
        return []
    roots = {migration.trial.deployment.root for migration in migrations}
    transitions = [_transition(migration, roots) for migration in migrations]
    for migration, transition in zip(migrations, transitions, strict=True):
        _require_written_moves_hold(migration, transition)
    solution = fewest_blocks(transitions)
    for address, obstacle in (entry for left in solution.left for entry in left.items()):
        raise Unsafe(f"No moved block can keep {address.without_keys}: {obstacle.value}.")
    return solution.blocks


def _reaches_written_moves(trial: Trial) -> bool:
    """Return whether a fix affects a block that an existing `moved` block names.

    Only then is the slow check of those needed.
    """
    reached = set(map(_block_in_root, trial.reach.values))
    moves = declarations_of(trial.new).moves
    return _adds_moves(trial) or any(_block_in_root(move.from_root[0]) in reached for move in moves)


def _adds_moves(trial: Trial) -> bool:
    return len(declarations_of(trial.new).moves) > len(declarations_of(trial.old).moves)


def _block_in_root(address: InstanceAddress) -> Address:
    return call_address(address.module[0].name) if address.module else address.block


def _transition(migration: Migration, roots: set[str]) -> Transition:
    declared = [instance.address for instance in migration.applied.instances]
    # One deployment's root may be a module of another, which then gets its blocks too.
    folders = {
        tuple(step.name for step in module.path): module.folder
        for module in migration.applied.modules
        if module.folder in roots
    }
    return Transition(declarations_of(migration.trial.new), list(migration.state), declared, migration.pairs, folders)


def _require_written_moves_hold(migration: Migration, transition: Transition) -> None:
    """Raise Unsafe if one of the fix's new keys is the `from` of an existing `moved` block."""
    if refused := transition.refused(transition.declarations.moves):
        before = as_applied(migration.trial.today.of(migration.trial.old), {})
        declarations = declarations_of(migration.trial.old)
        old = Transition(declarations, [], [instance.address for instance in before.instances], {}, {})
        if len(refused) > len(old.refused(declarations.moves)):
            if _adds_moves(migration.trial):
                raise Unsafe(
                    f"Terraform would reject one of the new moved blocks in {who_is(migration.trial.deployment)}."
                )
            raise Unsafe("A moved block that is already there names one of the new keys as its `from`.")
