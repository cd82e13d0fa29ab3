"""Chooses which deployments of a root module to compare, and the state or revision to compare each with.

A root's `moved` blocks apply to all its deployments. So where there are blocks to write, those that nobody asked
about are compared too, and have their say.
"""

from tfkeys.compare.judging import Compared
from tfkeys.compare.moves import MoveObstacle
from tfkeys.compare.naming import IDENTIFIER_ATTRIBUTES
from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.config.state import State
from tfkeys.deployments.base import Base
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import deployed, given_states, ledger_of
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.files.disk import InputError
from tfkeys.files.view import EncryptedFile
from tfkeys.paths import shown


def compared_with_base(base: Base, root: str) -> tuple[list[Compared], list[Compared]]:
    """Compare a root's deployments with the base revision. Return those that the options select, and then the others.

    Raises InputError and LimitError.
    """
    snapshot = base.current

    def compared(deployment: Deployment) -> Compared:
        if earlier := base.earlier(deployment):
            require_readable(base.snapshot, earlier, f" at {base.label}", snapshot)
        return _compared(snapshot, deployment, base.prior(deployment))

    own = [compared(other) for other in snapshot.deployments(root) if not base.lacks_module_of(other)]
    return own, [compared(other) for other in _others(snapshot, root, own)]


def compared_with_states(snapshot: Snapshot, root: str) -> tuple[list[Compared], list[Compared]]:
    """Compare a root's deployments with their states. Return those that were given a state, and then the others.

    Raises InputError and LimitError.
    """
    for binding in ledger_of(snapshot).given:
        if binding.problem and len(binding.owners) > 1 and any(owner.root == root for owner in binding.owners):
            raise InputError(binding.problem)
    given = [(other, state) for other in snapshot.deployments(root) for state in given_states(snapshot, other)]
    own, others = [_compared(snapshot, deployment, PriorState(state)) for deployment, state in given], []
    for deployment in _others(snapshot, root, own):
        state = deployed(snapshot, deployment).state
        # Without its state, it can still say which addresses it declares.
        prior = PriorRevision(snapshot.plan(deployment)) if state is None else PriorState(state)
        others.append(_compared(snapshot, deployment, prior))
        if state is not None:
            continue
        for selected, (_, its_state) in zip(own, given, strict=True):
            shared = [origin for origin in selected.transition.pairs if not _is_its_own(origin, selected, its_state)]
            selected.transition.ruled_out = dict.fromkeys(shared, MoveObstacle.OTHER_STATES)
    return own, others


def _is_its_own(origin: InstanceAddress, compared: Compared, state: State) -> bool:
    """Return whether an instance's old key holds an id from this state, so that a move cannot affect another
    deployment.
    """
    old, new = origin.keys, compared.transition.pairs[origin].keys
    identifiers = [
        attributes[name]
        for attributes in state.values()
        for name in IDENTIFIER_ATTRIBUTES
        if isinstance(attributes.get(name), str)
    ]
    lost = [key for key in old if key is not None and key not in new]
    return all(
        isinstance(key, str) and any(identifier and identifier in key for identifier in identifiers) for key in lost
    )


def _others(snapshot: Snapshot, root: str, own: list[Compared]) -> list[Deployment]:
    if not any(selected.transition.pairs for selected in own):
        return []
    compared = [selected.deployment for selected in own]
    return [other for other in ledger_of(snapshot).listed(root).real if other not in compared]


def _compared(snapshot: Snapshot, deployment: Deployment, prior: Prior) -> Compared:
    with snapshot.memo.budget():
        require_readable(snapshot, deployment)
        return Compared(snapshot, deployment, prior)


def require_readable(snapshot: Snapshot, deployment: Deployment, when: str = "", now: Snapshot | None = None) -> None:
    """Raise InputError if a file of the deployment is broken, because what it declares would look deleted.

    A var file that git-crypt has locked on disk passes: it declares nothing, and the report names it as not analysed.
    If `snapshot` is an earlier revision, `when` names it in the message, and `now` has the files on disk.
    """
    documents = snapshot.files
    paths = [path for module in snapshot.plan(deployment).modules for path in module.definitions.files]
    paths += unit.files if (unit := snapshot.unit_of(deployment)) else ()
    paths += (path for path in snapshot.inputs(deployment).var_files if not _is_locked(now or snapshot, path))
    for file in map(documents.parsed, paths):
        if file:
            for problem in file.problems:
                line = documents.lines(problem.span.path).position(problem.span.start)[0] + 1
                raise InputError(f"{shown(problem.span.path)}:{line}{when}: {problem.message}")


def _is_locked(snapshot: Snapshot, path: str) -> bool:
    file = snapshot.files.parsed(path)
    return file is not None and any(isinstance(problem, EncryptedFile) for problem in file.problems)
