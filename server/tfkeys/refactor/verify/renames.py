"""Checks that after a rename every deployment has the same inputs, instances and settings, under the new name."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from tfkeys.compare.configured import Path, has_failed
from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, call_address
from tfkeys.config.deployments import Deployment
from tfkeys.config.module import attributes_of
from tfkeys.config.moves import apply_moves
from tfkeys.deployments.names import described
from tfkeys.deployments.repository.search import TEST_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import ledger_of
from tfkeys.deployments.test_runs import runs_in
from tfkeys.evaluation.arguments import Role, arguments_of
from tfkeys.evaluation.graph import Vertex
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.moves import declarations_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import child_modules
from tfkeys.evaluation.variables import given_value, variable_value
from tfkeys.files.disk import InputError
from tfkeys.refactor.model import Renaming, Unsafe
from tfkeys.refactor.verify.new_errors import errors_by_block
from tfkeys.refactor.verify.trial import Trial, vertices_at
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.value import Value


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
    """Raise Unsafe unless a deployment has the same inputs, instances and settings after a rename as before."""
    addresses = _NewAddresses(trial.old, renaming)
    require_same_inputs(trial, renaming)
    _require_state_follows(trial, addresses)
    # If all that could name the definition keeps its value, then so does everything that reads those.
    users = list(_possible_users(trial.old, renaming))
    blocks = {(old := module.address_of(address)): addresses.of(old) for module, address in users}
    if errors := errors_by_block(trial.new, frozenset(blocks.values())):
        earlier = errors_by_block(trial.old, frozenset(blocks))
        for block, kind in errors - Counter({(blocks[block], kind): count for (block, kind), count in earlier.items()}):
            raise Unsafe(f"After the rename, {block} would have an error ({kind.value}).")
    before = _settings_of(trial.old, frozenset(blocks))
    after = _settings_of(trial.new, frozenset(blocks.values()))
    expected = {(addresses.of(instance), path): value for (instance, path), value in before.items()}
    for instance, path in expected | after:
        if not _is_alike(expected.get((instance, path)), after.get((instance, path))):
            raise Unsafe(f"The rename would change {path[0]} of {instance.without_keys}.")


def _possible_users(plan: Plan, renaming: Renaming) -> Iterator[Vertex]:
    """Yield the definitions whose text contains the old name.

    This is a plain text search, to check the index of uses.
    """
    name = renaming.old.name
    for module in plan.modules:
        is_near = renaming.folder in (module.folder, *(child.folder for child in child_modules(module)))
        if not is_near:
            continue
        for address in module.definitions.addresses:
            attributes = attributes_of(definition) if (definition := module.definitions.get(address)) else ()
            if address.name == name or any(name == part.name or name in part.text for part in attributes):
                yield module, address


def _settings_of(plan: Plan, blocks: frozenset[InstanceAddress]) -> dict[tuple[InstanceAddress, Path], Value]:
    """Return the value of each argument of each instance of these blocks, and the value of each variable among them."""
    found: dict[tuple[InstanceAddress, Path], Value] = {}
    for module, address in vertices_at(plan, blocks):
        for scope, _ in scopes_of(module):
            if address.kind is AddressKind.VARIABLE:
                found[scope.address_of(address), ("the value",)] = variable_value(scope, address)
            for key in expansion(scope, address).instances:
                # A dynamic block may run over whole instances of the module. Its content says what is made of them.
                arguments = (given for given in arguments_of(scope, address, key) if given.role is not Role.REPETITION)
                for position, argument in enumerate(arguments):
                    # The argument of a call, and a local, may be the very name that changes.
                    name = "a value" if address.kind in (AddressKind.MODULE, AddressKind.LOCAL) else argument.path[0]
                    found[scope.address_of(address, key), (name, position)] = argument.value
    return found


def _is_alike(old: Value | None, new: Value | None) -> bool:
    """Return whether an argument seems to have the same value before and after a rename.

    This finds a use that was missed inside `try()` or `lookup()`, where it is no error but gives the fallback.
    """
    if old is None or new is None:
        return old is new
    is_as_known = (old.wholly_known, has_failed(old)) == (new.wholly_known, has_failed(new))
    return is_as_known and sameness(old, new) is not Sameness.DIFFERENT


def sharing_inputs(snapshot: Snapshot, renaming: Renaming) -> Iterator[Deployment]:
    """Yield the deployments of other modules that have a variable with the old or the new name.

    They may read a var file that the rename edits.
    """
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
    """Raise Unsafe if a rename changes the value given to any root variable.

    A variable that loses its value falls back to its default with no error, so each one is compared.
    """
    deployment, old, new = trial.deployment, trial.old, trial.new
    for variable in old.root.module.definitions.variables:
        is_renamed = (deployment.root, variable) == (renaming.folder, renaming.old)
        before, after = given_value(old.root, variable), given_value(new.root, renaming.new if is_renamed else variable)
        if _is_alike(before, after):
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
    """Raise Unsafe unless every address that a state may have still leads to a declared block after the rename."""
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
