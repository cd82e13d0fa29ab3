"""Defines the plain data that describes what a change does to one deployment."""

from typing import Literal, NamedTuple

from tfkeys.checks.model import Finding, Location, Report
from tfkeys.config.deployments import Deployment

ActionName = Literal["destroy", "replace", "forget", "create", "update", "move"]
NoteKind = Literal[
    "shifted-list",
    "unmatched-move",
    "refused-move",
    "not-compared",
    "import",
    "fails",
    "deleted-root",
    "deferred-read",
    "other-destination",
]


class InstanceChange(NamedTuple):
    address: str
    action: ActionName
    # False where an opaque value decides, or where it is not known whether an argument forces a replacement.
    certain: bool
    # The header of its block. For a block that has gone, that of its twin, or else None.
    location: Location | None = None
    # The address that it is deployed at, if a move brings it here.
    moved_from: str | None = None
    # For one that is destroyed or replaced: the new address with the same configuration or identifier.
    same_as: str | None = None
    # Why no `moved` block can take it to `same_as`. Empty if one can.
    obstacle: str = ""
    reason: str = ""
    # The address of the change that this one follows from, at any remove.
    follows: str | None = None
    # For one that is not certain: why not. All the changes that are uncertain for one cause have the same text.
    doubt: str = ""
    # For one that is destroyed: a new instance that seems to take its place, though it may be another thing.
    successor: str | None = None
    # The line whose edit replaces it, or the block of its successor.
    edit: Location | None = None

    @property
    def can_be_kept(self) -> bool:
        return self.same_as is not None and not self.obstacle


class Note(NamedTuple):
    kind: NoteKind
    message: str
    location: Location | None = None


class DeploymentDiff(NamedTuple):
    deployment: Deployment
    changes: tuple[InstanceChange, ...] = ()
    notes: tuple[Note, ...] = ()


class MovedBlock(NamedTuple):
    # The file that it belongs in.
    path: str
    source: str
    target: str
    text: str


class Diff(NamedTuple):
    # Such as "HEAD (1a2b3c4)", or "the state".
    against: str
    is_against_revision: bool
    deployments: tuple[DeploymentDiff, ...]
    # The blocks that would keep instances.
    blocks: tuple[MovedBlock, ...]
    roots_compared: int
    roots: int
    failures: tuple[str, ...] = ()
    # The files that differ, and could not be read from history.
    unread: tuple[str, ...] = ()
    # What the change reaches and was not analysed, and the reports of the roots that say so.
    gaps: tuple[Finding, ...] = ()
    reports: tuple[Report, ...] = ()
    # True if more code was not analysed, and an ignore comment or a rule that is off accepts that.
    has_accepted_gaps: bool = False

    @property
    def changes(self) -> list[InstanceChange]:
        return [change for deployment in self.deployments for change in deployment.changes]
