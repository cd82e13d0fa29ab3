"""After a rename, every deployment must have the same inputs, instances and settings, under the new name."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from tfkeys.compare.applied import as_applied
from tfkeys.compare.configured import configured_in
from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, call_address
from tfkeys.config.deployments import Deployment
from tfkeys.config.moves import apply_moves
from tfkeys.deployments.names import described
from tfkeys.deployments.repository.search import TEST_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import ledger_of
from tfkeys.deployments.test_runs import runs_in
from tfkeys.evaluation.moves import declarations_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.variables import given_value
from tfkeys.files.disk import InputError
from tfkeys.refactor.model import Renaming, Unsafe
from tfkeys.refactor.verify.behaviour import failing_blocks
from tfkeys.refactor.verify.new_errors import errors_by_block
from tfkeys.refactor.verify.trial import Trial
from tfkeys.values.sameness import Sameness, sameness


class _NewAddresses:
    """The address that each block and instance of the old plan has in the new one."""

    def __init__(self, old: Plan, renaming: Renaming) -> None:
        self._renaming = renaming
        # The calls that lead to each place where the module with the renamed definition is used.
        self._homes = {
            tuple(step.name for step in module.path) for module in old.modules if module.folder == renaming.folder
        }

    def of(self, address: InstanceAddress) -> InstanceAddress:
        calls = tuple(step.name for step in address.module)
        steps = [
            step._replace(name=self._at(calls[:depth], call_address(step.name)).name)
            for depth, step in enumerate(address.module)
        ]
        return InstanceAddress(tuple(steps), self._at(calls, address.block), address.key)

    def _at(self, calls: tuple[str, ...], block: Address) -> Address:
        return self._renaming.new if block == self._renaming.old and calls in self._homes else block


def require_same_under_new_name(trial: Trial, renaming: Renaming) -> None:
    """Raises Unsafe."""
    addresses = _NewAddresses(trial.old, renaming)
    require_same_inputs(trial, renaming)
    _require_state_follows(trial, addresses)
    blocks = {
        old: new
        for module in trial.old.modules
        for old in map(module.address_of, module.definitions.addresses)
        if (new := addresses.of(old)) in trial.reach.everything
    }
    errors = errors_by_block(trial.new, frozenset(blocks.values()))
    if errors:
        earlier = errors_by_block(trial.old, frozenset(blocks))
        for block, kind in errors - Counter({(blocks[block], kind): count for (block, kind), count in earlier.items()}):
            raise Unsafe(f"After the rename, {block} would have an error ({kind.value}).")
    _require_same_settings(trial, addresses, {old for old, new in blocks.items() if new in trial.reach.values})


def sharing_inputs(snapshot: Snapshot, renaming: Renaming) -> Iterator[Deployment]:
    """The deployments of other modules that have a variable of either name, and so may read a file that is edited."""
    repository, ledger = snapshot.repository, ledger_of(snapshot)
    if renaming.old.kind is not AddressKind.VARIABLE:
        return
    runs = [run.deployment for path in repository.paths(TEST_SUFFIXES) for run in runs_in(path, repository)]
    for folder in repository.module_folders:
        with suppress(InputError):
            if folder != renaming.folder and any(map(snapshot.root(folder).definitions.get, renaming[1:])):
                yield from ledger.listed(folder).real if ledger.is_root(folder) else ()
                yield from (run for run in runs if run.root == folder)


def require_same_inputs(trial: Trial, renaming: Renaming) -> None:
    """A variable that loses its value falls back to its default without a word, so each is looked at."""
    deployment, old, new = trial.deployment, trial.old, trial.new
    for variable in old.root.module.definitions.variables:
        is_renamed = (deployment.root, variable) == (renaming.folder, renaming.old)
        before, after = given_value(old.root, variable), given_value(new.root, renaming.new if is_renamed else variable)
        if (before is None) == (after is None) and not (
            before and after and sameness(before, after) is Sameness.DIFFERENT
        ):
            continue
        where = described(deployment)
        if not is_renamed:
            raise Unsafe(f"The rename would change the value of {variable} in {where}, which reads an edited file too.")
        if after:
            raise Unsafe(f"A value for {renaming.new} is already given in {where}, and the variable would take it.")
        raise Unsafe(
            f"In {where}, {variable} gets its value in a way that tfkeys cannot edit, such as from a YAML file, the "
            "environment or the editor's settings. It would lose that value."
        )


def _require_state_follows(trial: Trial, addresses: _NewAddresses) -> None:
    """Whatever a state may have, at a declared address or at one that a `moved` block leaves, must end up declared."""
    before, after = declarations_of(trial.old), declarations_of(trial.new)
    for old in before.blocks:
        if addresses.of(old) not in after.blocks:
            raise Unsafe(f"The rename would also take {old} away, since its module shares a file with this one.")
    if apply_moves(after, ()).cycle and not apply_moves(before, ()).cycle:
        raise Unsafe("The moved blocks would form a cycle, which Terraform rejects.")
    # Large published modules have dozens of blocks, and only those that lead to the renamed block can be affected.
    moves = [move.from_root for move in before.moves if move.source.block.kind is AddressKind.RESOURCE]
    sources = [source for source, target in moves if addresses.of(target) != target]
    for source in sources:
        expected = addresses.of(apply_moves(before, [source]).addresses[source])
        # A whole block stands for its instances here, and with `count` it would be taken to move to [0].
        if apply_moves(after, [source]).addresses[source].without_keys != expected.without_keys:
            raise Unsafe(f"The moved blocks would no longer take {source} to {expected}.")


def _require_same_settings(trial: Trial, addresses: _NewAddresses, blocks: set[InstanceAddress]) -> None:
    """This finds a use that was missed inside `try()` or `lookup()`, where it is no error."""
    before = configured_in(as_applied(trial.old, {}), blocks)
    former = {addresses.of(instance.address): instance.address for instance in as_applied(trial.old, {}).instances}
    after = configured_in(as_applied(trial.new, {}, former), set(map(addresses.of, blocks)))
    for block in failing_blocks(after) - set(map(addresses.of, failing_blocks(before))):
        raise Unsafe(f"After the rename, {block} would fail once its values are known.")
    for address in after.keys() ^ set(map(addresses.of, before)):
        raise Unsafe(f"The rename would change the instances of {address.without_keys}.")
    for address, configured in before.items():
        arguments = after[addresses.of(address)].arguments
        for path in configured.arguments | arguments:
            with suppress(KeyError):
                if sameness(configured.arguments[path], arguments[path]) is not Sameness.DIFFERENT:
                    continue
            raise Unsafe(f"The rename would change {path[0]} of {address.without_keys}.")
