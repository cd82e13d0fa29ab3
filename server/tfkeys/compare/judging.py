"""Builds the diff of a root's deployments, with one set of `moved` blocks for them all."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from tfkeys.compare.instances import InstanceChanges
from tfkeys.compare.moves import MoveObstacle, NewBlock, Transition, fewest_blocks
from tfkeys.compare.notes import notes_on
from tfkeys.compare.report import DeploymentDiff, MovedBlock
from tfkeys.compare.secrets import generator_of_secret_in
from tfkeys.compare.successors import successors_in
from tfkeys.compare.twins import twins_in
from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.deployments import Deployment
from tfkeys.config.moves import address_at, steps_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.edit.moved import file_for_moves, with_ending
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.moves import declarations_of


class Compared:
    """The result of comparing one deployment with what it has deployed. It holds no plan, so the plan can be freed."""

    def __init__(self, snapshot: Snapshot, deployment: Deployment, prior: Prior) -> None:
        self.deployment = deployment
        changes = InstanceChanges(snapshot.plan(deployment), prior, snapshot.files)
        twins = twins_in(changes)
        self._relies_on = twins.relies_on
        folders = {tuple(step.name for step in module.path): module.folder for module in changes.plan.modules}
        self.transition = Transition(
            declarations_of(changes.plan),
            list(prior.addresses),
            changes.declared,
            twins.pairs,
            {path: folder for path, folder in folders.items() if not path or folder in snapshot.asked.folders},
        )
        state = prior.state if isinstance(prior, PriorState) else {}
        with_secrets = [origin for origin in self.transition.pairs if generator_of_secret_in(origin, state)]
        self.transition.ruled_out = {
            **self.transition.ruled_out,
            **dict.fromkeys(with_secrets, MoveObstacle.SECRET_KEY),
        }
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

    def rule_out_dependents(self, left: Mapping[InstanceAddress, MoveObstacle]) -> bool:
        """Give up moving each instance that reads one in `left`, which cannot be kept. Return whether there were any.

        Such an instance would be replaced anyway.
        """
        lost = {self.transition.pairs[origin].without_keys for origin in left}
        found = [
            origin for origin, blocks in self._relies_on.items() if origin not in left and lost.intersection(blocks)
        ]
        self.transition.ruled_out = {**self.transition.ruled_out, **dict.fromkeys(found, MoveObstacle.READS_LOST)}
        return bool(found)

    def report(self, left: Mapping[InstanceAddress, MoveObstacle]) -> DeploymentDiff:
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
    """Return the outermost part of a new address whose name or key differs from the old one, where the edit
    most likely is.
    """
    old, new = steps_of(origin), steps_of(twin)
    shared = next((at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), len(new) - 1)
    return address_at(new[: shared - shared % 2 + 1])


def judged(snapshot: Snapshot, compared: Sequence[Compared]) -> tuple[list[DeploymentDiff], list[MovedBlock]]:
    """Choose the `moved` blocks that suit all these deployments. Return each deployment's diff, and the blocks."""
    transitions = [deployment.transition for deployment in compared]
    for transition in transitions:
        if snapshot.files.is_downloaded(transition.folders[()] + os.sep):
            transition.ruled_out = dict.fromkeys(transition.pairs, MoveObstacle.DOWNLOADED)
    solution = fewest_blocks(transitions)
    while sum(deployment.rule_out_dependents(left) for deployment, left in zip(compared, solution.left, strict=True)):
        solution = fewest_blocks(transitions)
    diffs = [deployment.report(left) for deployment, left in zip(compared, solution.left, strict=True)]
    return diffs, [_placed(snapshot, block) for block in solution.blocks]


def _placed(snapshot: Snapshot, block: NewBlock) -> MovedBlock:
    return MovedBlock(file_for_moves(snapshot, block.folder), str(block.source), str(block.target), str(block))


def texts_with(snapshot: Snapshot, blocks: Sequence[MovedBlock], rather_than_new: str = "") -> dict[str, str]:
    """Return the new text of each file after the `moved` blocks are added.

    A new file gets its neighbours' line endings.

    `rather_than_new` is a file that takes its own module's blocks, if they would otherwise need a new one.
    """
    texts: dict[str, str] = {}
    for folder in dict.fromkeys(os.path.dirname(block.path) for block in blocks):
        written = "\n\n".join(block.text for block in blocks if os.path.dirname(block.path) == folder)
        texts = with_ending(snapshot, texts, file_for_moves(snapshot, folder, [rather_than_new]), written)
    return texts
