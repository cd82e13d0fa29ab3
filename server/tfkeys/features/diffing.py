"""What a change destroys, creates and moves, and the `moved` blocks that keep what can be kept."""

from collections.abc import Iterator, Sequence

from tfkeys.compare.deployments import compared_with_base, compared_with_states
from tfkeys.compare.judging import Compared, judged, texts_with
from tfkeys.compare.report import DeploymentDiff, Diff, InstanceChange, MovedBlock, Note
from tfkeys.config.deployments import Deployment
from tfkeys.features.analysis import Analysis
from tfkeys.values.errors import LimitError
from tfkeys.workspace.base import Base
from tfkeys.workspace.disk import InputError, shown
from tfkeys.workspace.faults import noting_faults

__all__ = ["DeploymentDiff", "Diff", "InstanceChange", "MovedBlock", "Note", "diff_of", "write_moved"]


def diff_of(analysis: Analysis) -> Diff:
    """Against the base revision in the options, or else against their states. Raises InputError."""
    snapshot = analysis._workspace
    base = snapshot.base
    compared: list[Compared] = []
    asked_for: set[Deployment] = set()
    failures = []
    for root in analysis.judged_roots:
        try:
            with noting_faults(snapshot.faults, f"{shown(root)} was not compared"):
                own, others = compared_with_base(base, root) if base else compared_with_states(snapshot, root)
                compared += own + others
                asked_for.update(it.deployment for it in own)
        except (InputError, LimitError) as error:
            failures.append(f"{shown(root)} was not compared: {error}")
        if root != analysis.judged_roots[-1]:
            snapshot.tidy()
    if not (base or asked_for or failures):
        failures.append("the state fits none of the roots that were named; say whose it is with --state WHO=FILE")
    diffs, blocks = judged(snapshot, compared)
    diffs = [it for it in diffs if it.deployment in asked_for]
    return Diff(
        against=base.label if base else "the state",
        is_against_revision=base is not None,
        deployments=(*diffs, *(_of_gone_roots(base) if base else ())),
        blocks=tuple(blocks),
        roots_compared=len({it.root for it in asked_for}),
        roots=len(snapshot.roots),
        failures=(*dict.fromkeys(failures), *(it.message for it in snapshot.faults)),
        unread=tuple(f"{shown(path)} was taken as unchanged: {why}" for path, why in base.unread.items())
        if base
        else (),
    )


def _of_gone_roots(base: Base) -> Iterator[DeploymentDiff]:
    renamed = {base.former_root(root) for root in base.reached_roots}
    for root in base.gone_roots:
        if root not in renamed:
            message = "this root has been deleted. If it was deployed, that destroys nothing, and leaves it unmanaged"
            yield DeploymentDiff(Deployment(root), notes=(Note("deleted-root", message),))


def write_moved(analysis: Analysis, blocks: Sequence[MovedBlock]) -> None:
    """All the blocks or none. Raises InputError."""
    from tfkeys.workspace.writing import Change, write_all

    snapshot = analysis._workspace
    texts = texts_with(snapshot, blocks)
    before = {path: snapshot.documents.parsed(path) for path in texts}
    write_all({path: Change(file.text if (file := before[path]) else None, text) for path, text in texts.items()})
