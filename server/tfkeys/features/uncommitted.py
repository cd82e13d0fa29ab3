"""Finds the instances that the edits since the last commit would replace, or destroy and create again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from tfkeys.checks.model import Finding, Location, note
from tfkeys.compare.deployments import compared_with_base
from tfkeys.compare.instances import plan_of_the_change
from tfkeys.compare.judging import judged, texts_with
from tfkeys.compare.report import DeploymentDiff, InstanceChange, MovedBlock
from tfkeys.deployments.base import Base
from tfkeys.deployments.memory import MAX_WARM_PLANS
from tfkeys.features.analysis import Analysis
from tfkeys.files.checkout import differences_from
from tfkeys.files.disk import InputError
from tfkeys.files.revisions import Revision
from tfkeys.rules.notes import RECREATED_INSTANCE, REPLACED_INSTANCE
from tfkeys.syntax.lines import split_lines
from tfkeys.values.errors import LimitError
from tfkeys.wording import counted, some_of

_MAX_WARM_COMPARISONS = 200


class LastCommit:
    """Treats a repository's `HEAD` as the deployed code, to warn of uncommitted edits that would replace instances.

    It has an analysis of its own, which edits do not invalidate.
    """

    def __init__(self, analysis: Analysis, top: str) -> None:
        self.analysis = analysis
        self._top = top
        self._commit_id: str | None = None
        self._texts: dict[str, str | None] | None = None
        self._base: Base | None = None
        self._comparisons = 0

    def has_moved(self) -> bool:
        """Return whether there has been a commit or a checkout since `read`."""
        return self._current_id() != self._commit_id

    def _current_id(self) -> str | None:
        with suppress(InputError):
            return Revision(self._top, "HEAD").commit_id
        return None

    def read(self) -> None:
        """Load `HEAD` and its differences from the disk again. If there is no commit, there will be no warnings."""
        self._commit_id = self._current_id()
        try:
            label, differences = differences_from("HEAD", [self._top])
        except InputError:
            self._replace_base(None)
            self._texts = None
            return
        if differences.texts != self._texts:
            self._replace_base(Base(self.analysis._snapshot, label, differences, is_being_edited=True))
            self._texts = differences.texts

    def _replace_base(self, base: Base | None) -> None:
        if self._base:
            self._base.close()
        self._base = base

    def _diff(self, root: str) -> tuple[list[DeploymentDiff], list[MovedBlock]]:
        # While a file is being typed, it often does not parse.
        with suppress(InputError, LimitError):
            if self._base and self._is_edited(self._base, root):
                self._keep_warm(self._base, root)
                own, others = compared_with_base(self._base, root)
                diffs, blocks = judged(self._base.current, own + others)
                return diffs[: len(own)], blocks
        return [], []

    def _keep_warm(self, base: Base, root: str) -> None:
        """Keep a root's comparison with `HEAD` in memory for the next edit.

        Now and then, free it all to drop stale results.
        """
        self._comparisons += 1
        deployments = (
            base.current.deployments(root)[:MAX_WARM_PLANS] if self._comparisons % _MAX_WARM_COMPARISONS else []
        )
        warm: set[object] = set()
        for deployment in deployments:
            prior, earlier = base.prior(deployment), base.earlier(deployment)
            warm |= {prior, plan_of_the_change(base.current.plan(deployment), prior)}
            warm |= {base.snapshot.plan(earlier)} if earlier else set()
        base.current.memory.warm_comparisons = warm

    def _is_edited(self, base: Base, root: str) -> bool:
        buffers = self.analysis.buffers
        unsaved = (path for path, text in buffers.items() if text != base.snapshot.files.lines(path).text)
        return any(root in self.analysis.roots_using(path) for path in {*base.texts, *unsaved})

    def warnings(self, root: str) -> list[Finding]:
        return [finding._replace(root=root) for diff in self._diff(root)[0] for finding in _warnings(diff)]

    def has_edit_on(self, path: str, lines: range) -> bool:
        """Return whether one of some lines, counted from 0, is new since the commit, or follows lines that were
        deleted.
        """
        if self._base is None:
            return False
        old, new = (
            split_lines(files.lines(path).text) for files in (self._base.snapshot.files, self._base.current.files)
        )
        opcodes = SequenceMatcher(None, [line.rstrip() for line in old], [line.rstrip() for line in new]).get_opcodes()
        edited = [range(start, max(end, start + 1)) for change, _, _, start, end in opcodes if change != "equal"]
        return any(line in lines for stretch in edited for line in stretch)

    def with_moved_blocks(self, finding: Finding) -> dict[str, str]:
        """Return the new file texts with the `moved` blocks that fix a warning, preferably placed in the
        warning's own file.
        """
        diffs, blocks = self._diff(finding.root)
        helps = any(
            change.can_be_kept and change.location == finding.blame for diff in diffs for change in diff.changes
        )
        return texts_with(self.analysis._snapshot, blocks if helps else [], finding.blame.path)


def _warnings(diff: DeploymentDiff) -> Iterator[Finding]:
    recreated: dict[Location, list[InstanceChange]] = {}
    replaced: dict[Location, list[InstanceChange]] = {}
    for change in diff.changes:
        # While a name is half typed, the keys that come from it are not known. They may well be the old ones.
        if (change.same_as or change.successor or "").count("[*]") > change.address.count("[*]"):
            continue
        if change.same_as and change.location and change.action in ("destroy", "replace"):
            recreated.setdefault(change.location, []).append(change)
        elif change.successor and change.edit and (change.certain or "[*]" in change.address):
            recreated.setdefault(change.edit, []).append(change)
        elif change.action == "replace" and change.edit and change.certain:
            replaced.setdefault(change.edit, []).append(change)
    # A rename also replaces what reads the renamed resource, and a shifted list its first element. One warning will do.
    created = {change.same_as or change.successor for changes in recreated.values() for change in changes} - {None}
    findings = [note(RECREATED_INSTANCE, f"{_of_recreated(changes)}.", place) for place, changes in recreated.items()]
    for place, changes in replaced.items():
        if not all(change.follows in created or change.location in recreated for change in changes):
            findings.append(note(REPLACED_INSTANCE, _of_replaced(changes, diff.changes), place))
    environments = (diff.deployment.name,) if diff.deployment.name else ()
    return (finding._replace(environments=environments) for finding in findings)


def _of_recreated(changes: Sequence[InstanceChange]) -> str:
    first = next((change for change in changes if change.same_as), changes[0])
    more = f". The same goes for {counted(len(changes) - 1, 'other instance')}" if len(changes) > 1 else ""
    if first.same_as:
        message = f"This edit would destroy {first.address} and create it again as {first.same_as}{more}"
        is_kept = any(change.can_be_kept for change in changes)
        return message if is_kept else f"{message}. A `moved` block cannot keep it, because {first.obstacle}"
    if first.certain:
        return f"This edit would destroy {first.address} and create {first.successor} in its place{more}"
    return (
        f"This edit would destroy {first.address}, whose keys are deployed ids, and create new instances such as "
        f"{first.successor}. To keep them, run `tfkeys diff --state FILE --write-moved`"
    )


def _of_replaced(changes: Sequence[InstanceChange], everything: Sequence[InstanceChange]) -> str:
    addresses = [change.address for change in changes]
    subject = "its" if len(changes) == 1 else "their"
    message = f"This edit would replace {some_of(addresses)}, because {changes[0].reason.replace('its', subject, 1)}"
    starts = set(addresses)
    following = [change for change in everything if change.follows in starts and change.certain]
    for action in ("replace", "update"):
        if others := [change.address for change in following if change.action == action]:
            message += f". That also {action}s {some_of(others)}"
    return f"{message}."
