"""The diff of some deployments, with one set of `moved` blocks for them all."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from tfkeys.compare.instances import InstanceChanges
from tfkeys.compare.moves import NewBlock, Obstacle, Transition, fewest_blocks
from tfkeys.compare.notes import notes_on
from tfkeys.compare.report import DeploymentDiff, MovedBlock
from tfkeys.compare.successors import successors_in
from tfkeys.compare.twins import twins_in
from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.config.module import is_override_file
from tfkeys.config.moves import address_at, steps_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.moves import declarations_of
from tfkeys.syntax.lines import newline_of


class Compared:
    """One deployment against what it has deployed. It keeps nothing of the plan, which can then be let go."""

    def __init__(self, snapshot: Snapshot, deployment: Deployment, prior: Prior) -> None:
        self.deployment = deployment
        changes = InstanceChanges(snapshot.plan(deployment), prior, snapshot.files)
        twins = twins_in(changes)
        self._relies_on = twins.relies_on
        folders = {tuple(step.name for step in it.path): it.folder for it in changes.plan.modules}
        self.transition = Transition(
            declarations_of(changes.plan),
            list(prior.addresses),
            changes.declared,
            twins.pairs,
            {path: folder for path, folder in folders.items() if not path or folder in snapshot.asked.folders},
        )
        self._entries = changes.by_address()
        self._lookalikes = twins.lookalikes
        self._twin_locations = {
            twin: changes.location(_first_changed(origin, twin)) for origin, twin in twins.pairs.items()
        }
        self._successors = {
            origin: (successor, changes.location(_first_changed(origin, successor)))
            for origin, successor in successors_in(changes, set(twins.pairs.values())).items()
            if origin not in twins.pairs
        }
        self._notes = tuple(notes_on(changes, self.transition, snapshot.files))

    def rule_out_dependents(self, left: Mapping[InstanceAddress, Obstacle]) -> bool:
        """A twin that reads an instance which cannot be kept would only be replaced. True if any was found."""
        lost = {self.transition.pairs[origin].without_keys for origin in left}
        found = [
            origin for origin, blocks in self._relies_on.items() if origin not in left and lost.intersection(blocks)
        ]
        self.transition.ruled_out = {**self.transition.ruled_out, **dict.fromkeys(found, Obstacle.READS_LOST)}
        return bool(found)

    def report(self, left: Mapping[InstanceAddress, Obstacle]) -> DeploymentDiff:
        entries, moved = dict(self._entries), self.transition.as_written.addresses
        for origin, other in self._lookalikes.items():
            if (entry := entries.get((moved[origin], "destroy"))) and not origin.has_stand_in:
                reason = f"configured like {other}, but nothing shows that they are one; if so, write the moved block"
                entries[moved[origin], "destroy"] = entry._replace(reason=reason)
        for origin, (successor, location) in self._successors.items():
            if entry := entries.get((moved[origin], "destroy")):
                entries[moved[origin], "destroy"] = entry._replace(successor=str(successor), edit=location)
        for origin, twin in self.transition.pairs.items():
            obstacle = left[origin].value if origin in left else ""
            for action in ("destroy", "forget", "replace", "update"):
                if entry := entries.get((moved[origin], action)):
                    location = self._twin_locations[twin]
                    entries[moved[origin], action] = entry._replace(
                        same_as=str(twin), obstacle=obstacle, location=location
                    )
        return DeploymentDiff(self.deployment, tuple(entries.values()), self._notes)


def _first_changed(origin: InstanceAddress, twin: InstanceAddress) -> InstanceAddress:
    """The outermost block whose name or key differs, which is where the edit most likely is."""
    old, new = steps_of(origin), steps_of(twin)
    shared = next((at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), len(new) - 1)
    return address_at(new[: shared - shared % 2 + 1])


def judged(snapshot: Snapshot, compared: Sequence[Compared]) -> tuple[list[DeploymentDiff], list[MovedBlock]]:
    transitions = [it.transition for it in compared]
    for transition in transitions:
        if snapshot.files.is_downloaded(transition.folders[()] + os.sep):
            transition.ruled_out = dict.fromkeys(transition.pairs, Obstacle.DOWNLOADED)
    solution = fewest_blocks(transitions)
    while sum(it.rule_out_dependents(left) for it, left in zip(compared, solution.left, strict=True)):
        solution = fewest_blocks(transitions)
    diffs = [it.report(left) for it, left in zip(compared, solution.left, strict=True)]
    return diffs, [_placed(snapshot, block) for block in solution.blocks]


def _placed(snapshot: Snapshot, block: NewBlock) -> MovedBlock:
    # OpenTofu skips a `.tf` file that has a `.tofu` file of the same name beside it.
    name = "moved.tofu" if "moved.tofu" in snapshot.files.names(block.folder) else "moved.tf"
    path = os.path.join(block.folder, name)
    while _is_shared(snapshot, path):
        path = os.path.join(block.folder, f"own_{os.path.basename(path)}")
    return MovedBlock(path, str(block.source), str(block.target), str(block))


def _is_shared(snapshot: Snapshot, path: str) -> bool:
    """Whether other modules read it too, through a link."""
    return os.path.islink(path) or len(snapshot.origin.repository.with_links([path])) > 1


def texts_with(snapshot: Snapshot, blocks: Sequence[MovedBlock], rather_than_new: str = "") -> dict[str, str]:
    """The new text of each file that gets blocks. A new file has the line endings of its neighbours.

    `rather_than_new` is a file that takes its own module's blocks, if they would otherwise need a new one.
    """
    documents, texts, near = snapshot.files, {}, rather_than_new
    if near.endswith((".tf", ".tofu")) and not (is_override_file(near) or _is_shared(snapshot, near)):
        new = {
            it.path
            for it in blocks
            if os.path.dirname(it.path) == os.path.dirname(near) and not documents.parsed(it.path)
        }
        blocks = [it._replace(path=near) if it.path in new else it for it in blocks]
    for path in dict.fromkeys(block.path for block in blocks):
        old, folder = documents.lines(path).text, os.path.dirname(path)
        neighbour = min((it for it in documents.names(folder) if it.endswith((".tf", ".tofu"))), default=path)
        newline = newline_of(old or documents.lines(os.path.join(folder, neighbour)).text)
        added = "\n\n".join(block.text for block in blocks if block.path == path).replace("\n", newline)
        texts[path] = (old.rstrip("\r\n") + newline * 2 if old.strip() else "") + added + newline
    return texts
