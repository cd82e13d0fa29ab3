"""Works out what a change destroys, creates and moves, and which `moved` blocks would keep instances."""

import re
from collections.abc import Iterator, Sequence

from tfkeys.checks.combining import combined
from tfkeys.checks.model import Finding, Report
from tfkeys.checks.reports import gap_report_of
from tfkeys.compare.deployments import compared_with_base, compared_with_states, require_readable
from tfkeys.compare.judging import Compared, judged, texts_with
from tfkeys.compare.report import DeploymentDiff, Diff, InstanceChange, MovedBlock, Note
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.base import Base, base_of
from tfkeys.faults import noting_faults
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError
from tfkeys.paths import shown
from tfkeys.values.errors import LimitError

__all__ = ["DeploymentDiff", "Diff", "InstanceChange", "MovedBlock", "Note", "diff_of", "write_moved"]

# An instance's key in an address, such as `["a"]` or `[0]`.
_KEY = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]')


def diff_of(analysis: Analysis) -> Diff:
    """Compare the code with the `--base` revision or the given states, and return what would change.

    Raises InputError.
    """
    snapshot = analysis._snapshot
    base = base_of(snapshot)
    reports = []
    compared: list[Compared] = []
    asked_for: set[Deployment] = set()
    undeclared: set[Deployment] = set()
    failures = []
    for root in analysis.judged_roots:
        with noting_faults(snapshot.faults, f"{shown(root)} was not compared"):
            try:
                own, others = compared_with_base(base, root) if base else compared_with_states(snapshot, root)
                if base and own:
                    undeclared.update(base.undeclared(root))
                    others += _compared_as_well(base, root, others)
            except (InputError, LimitError) as error:
                failures.append(f"{shown(root)} was not compared: {error}")
                continue
            compared += own + others
            asked_for.update(selected.deployment for selected in own)
            if base or own:
                reports.append(gap_report_of(snapshot, root))
                failures += reports[-1].failures
        if root != analysis.judged_roots[-1]:
            snapshot.tidy()
    if not (base or asked_for or failures):
        failures.append("the state fits none of the roots that were named; say whose it is with --state WHO=FILE")
    diffs, blocks = judged(snapshot, compared)
    gaps = [finding for finding in combined(reports, with_unused_ignores=False) if finding.gap]
    accepted = _accepted_gaps(reports, gaps)
    own_diffs = [diff for diff in diffs if diff.deployment in asked_for]
    news = [_beyond(diff, own_diffs, base) for diff in diffs if base and diff.deployment in undeclared]
    diffs = _with_gaps(sorted([*own_diffs, *news], key=lambda diff: diff.deployment.root), [*gaps, *accepted])
    return Diff(
        against=base.label if base else "the state",
        is_against_revision=base is not None,
        deployments=(*diffs, *(_of_gone_roots(base) if base else ())),
        blocks=tuple(blocks),
        roots_compared=len({deployment.root for deployment in asked_for}),
        roots=len(snapshot.roots),
        failures=(*dict.fromkeys(failures), *(fault.message for fault in snapshot.faults)),
        unread=tuple(f"{shown(path)} was taken as unchanged: {why}" for path, why in base.unread.items())
        if base
        else (),
        gaps=tuple(gaps),
        reports=tuple(reports),
        has_accepted_gaps=bool(accepted),
    )


def _accepted_gaps(reports: Sequence[Report], counted_gaps: Sequence[Finding]) -> list[Finding]:
    """Return the gaps that an ignore comment or a setting hides. They fail no run, but a reviewer must hear of them."""
    counted = {(finding.site, finding.gap) for finding in counted_gaps}
    cure = "An ignore comment or a setting accepts that, so what the change does there is not listed."
    return [
        finding._replace(gap=finding.gap._replace(cure=cure))
        for report in reports
        for finding in report.findings
        if finding.gap and (finding.site, finding.gap) not in counted
    ]


def _compared_as_well(base: Base, root: str, compared: Sequence[Compared]) -> Iterator[Compared]:
    """Compare the root's deployments that `.tfkeys.toml` does not list, skipping those that are compared already."""
    done = [each.deployment for each in compared]
    for deployment in base.undeclared(root):
        if deployment not in done:
            with base.current.memo.budget():
                require_readable(base.current, deployment)
                found = Compared(base.current, deployment, base.prior(deployment))
            yield found


def _beyond(undeclared: DeploymentDiff, shown_diffs: Sequence[DeploymentDiff], base: Base) -> DeploymentDiff:
    """Reduce an unlisted deployment's diff to the changes and notes that its root's own diff does not show already."""
    own = [diff for diff in shown_diffs if diff.deployment.root == undeclared.deployment.root]
    # After an edit to the code, each deployment has the same change under its own keys, and once is enough.
    with_keys = base.changes_var_file_of(undeclared.deployment)

    def gist(change: InstanceChange) -> object:
        return change if with_keys else (_KEY.sub("", change.address), change.action)

    gists = {gist(change) for diff in own for change in diff.changes}
    notes = {(note.kind, note.location) for diff in own for note in diff.notes}
    return DeploymentDiff(
        undeclared.deployment,
        tuple(change for change in undeclared.changes if gist(change) not in gists),
        tuple(note for note in undeclared.notes if (note.kind, note.location) not in notes),
    )


def _with_gaps(diffs: Sequence[DeploymentDiff], gaps: Sequence[Finding]) -> list[DeploymentDiff]:
    """Add a `not-compared` note to the diffs for each part of the code that was not analysed."""
    by_deployment = {diff.deployment: diff for diff in diffs}
    for finding in gaps:
        deployment = finding.deployment or Deployment(finding.root)
        diff = by_deployment.get(deployment, DeploymentDiff(deployment))
        note = Note("not-compared", str(finding.gap), finding.blame)
        by_deployment[deployment] = diff._replace(notes=(*diff.notes, note))
    return list(by_deployment.values())


def _of_gone_roots(base: Base) -> Iterator[DeploymentDiff]:
    renamed = {base.former_root(root) for root in base.reached_roots}
    for root in base.gone_roots:
        if root not in renamed:
            message = "this root has been deleted. If it was deployed, that destroys nothing, and leaves it unmanaged"
            yield DeploymentDiff(Deployment(root), notes=(Note("deleted-root", message),))


def write_moved(analysis: Analysis, blocks: Sequence[MovedBlock]) -> None:
    """Add `moved` blocks to the user's files: all of them, or none. Raises InputError."""
    from tfkeys.edit.editor import Edited
    from tfkeys.files.writing import FileChange, write_all
    from tfkeys.refactor.model import Proposal
    from tfkeys.refactor.project import Project
    from tfkeys.refactor.verify.verification import verify

    snapshot = analysis._snapshot
    texts = texts_with(snapshot, blocks)
    if texts and (reason := verify(Proposal("Write the moved blocks", Edited(texts, ())), Project(snapshot)).reason):
        raise InputError(f"no moved block was written. {reason}")
    before = {path: snapshot.files.parsed(path) for path in texts}
    write_all({path: FileChange(file.text if (file := before[path]) else None, text) for path, text in texts.items()})
