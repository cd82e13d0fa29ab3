"""The instances that the edits since the last commit would destroy and create again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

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
from tfkeys.rules.notes import RECREATED_INSTANCE
from tfkeys.values.errors import LimitError
from tfkeys.wording import counted

_MAX_WARM_COMPARISONS = 200


class LastCommit:
    """`HEAD` of one repository, as what is deployed. It has a model of its own, which no edit disturbs."""

    def __init__(self, analysis: Analysis, top: str) -> None:
        self.analysis = analysis
        self._top = top
        self._commit_id: str | None = None
        self._texts: dict[str, str | None] | None = None
        self._base: Base | None = None
        self._comparisons = 0

    def has_moved(self) -> bool:
        """Whether there has been a commit or a checkout since `read`."""
        return self._current_id() != self._commit_id

    def _current_id(self) -> str | None:
        with suppress(InputError):
            return Revision(self._top, "HEAD").commit_id
        return None

    def read(self) -> None:
        """Compare the commit with the disk again. Without a commit to read, nothing is ever reported."""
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
        """What is kept includes the results for names that have gone, so now and then it is all let go."""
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

    def with_moved_blocks(self, finding: Finding) -> dict[str, str]:
        """The new text of each file that gets blocks, which is the finding's own where that may have them."""
        return texts_with(self.analysis._snapshot, self._diff(finding.root)[1], finding.blame.path)


def _warnings(diff: DeploymentDiff) -> Iterator[Finding]:
    by_block: dict[Location, list[InstanceChange]] = {}
    for change in diff.changes:
        if change.same_as and change.location and change.action in ("destroy", "replace"):
            by_block.setdefault(change.location, []).append(change)
    environments = (diff.deployment.name,) if diff.deployment.name else ()
    for location, changes in by_block.items():
        yield note(RECREATED_INSTANCE, _message(changes), location)._replace(environments=environments)


def _message(changes: Sequence[InstanceChange]) -> str:
    first = changes[0]
    more = f", and likewise {counted(len(changes) - 1, 'other instance')}" if len(changes) > 1 else ""
    message = f"this edit would destroy {first.address} and create it again as {first.same_as}{more}"
    return message if any(it.can_be_kept for it in changes) else f"{message}. No moved block helps: {first.obstacle}"
