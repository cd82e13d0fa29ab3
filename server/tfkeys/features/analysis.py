"""Defines `Analysis`, through which the command line and the editor pass in changes and ask for reports."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from tfkeys.checks.model import Report
from tfkeys.checks.reports import DeploymentReport, deployment_report_of, fresh_report, report_of, take_over_report
from tfkeys.checks.turns import EnvironmentsInTurn
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.base import base_of
from tfkeys.deployments.memory import MAX_WARM_PLANS, has_parsed_too_much
from tfkeys.deployments.options import Options, StateOptions
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.workspace import Workspace
from tfkeys.faults import InternalError
from tfkeys.files.disk import InputError
from tfkeys.syntax.lines import Lines
from tfkeys.values.errors import LimitError

T = TypeVar("T")


class Recipe(NamedTuple):
    """The folders and options of an analysis, which are enough to open the same one in another process."""

    folders: Sequence[str]
    options: Options
    # Other folders that a configuration may lead us to read.
    also_readable: Sequence[str] = ()
    # The folders of files that were opened by themselves, outside `folders`.
    lone_folders: Sequence[str] = ()


class Analysis:
    """The analysis of some folders, which takes in file changes and gives out reports.

    The modules of `features` reach its internals through `_snapshot`. Nothing outside them may.
    """

    def __init__(self, recipe: Recipe, heartbeat: Callable[[], None] = lambda: None) -> None:
        """Open the folders for analysis.

        `heartbeat` is called often during work, and can stop it by raising Interrupted.
        """
        self.recipe = recipe
        self._workspace = Workspace(*recipe)
        self._workspace.memo.heartbeat = heartbeat
        self._snapshot = self._workspace.snapshot
        self._in_turn: EnvironmentsInTurn | None = None

    def with_states(self, states: StateOptions) -> "Analysis":
        """Return a copy of this analysis with other options about what is deployed, to use for one action."""
        other = copy.copy(self)
        other.recipe = self.recipe._replace(options=self.recipe.options._replace(states=states))
        other._snapshot = self._snapshot.with_states(states)
        return other

    @property
    def folders(self) -> Sequence[str]:
        return self._snapshot.folders

    @property
    def roots(self) -> Sequence[str]:
        return self._snapshot.roots

    @property
    def base(self) -> str | None:
        """Return a label for the `--base` revision, such as "HEAD (1a2b3c4)", or None if there is none.

        Raises InputError.
        """
        return base.label if (base := base_of(self._snapshot)) else None

    @property
    def judged_roots(self) -> Sequence[str]:
        """Return the root modules to check: all of them, or with `--base` only those that the change affects.

        Raises InputError.
        """
        return base.reached_roots if (base := base_of(self._snapshot)) else self.roots

    def roots_using(self, path: str) -> Sequence[str]:
        return self._snapshot.roots_using(path)

    def folders_called_from(self, folder: str) -> set[str]:
        """Return the folder itself, and the local modules that it calls at any depth."""
        return folders_reached_from(self._snapshot.files, [folder])

    def lines(self, path: str) -> Lines:
        return self._snapshot.files.lines(path)

    def exists(self, path: str) -> bool:
        return self._snapshot.files.exists(path)

    def is_downloaded(self, path: str) -> bool:
        return self._snapshot.files.is_downloaded(path)

    # Reports.

    def report(self, root: str) -> Report:
        return report_of(self._snapshot, root)

    def fresh_report(self, root: str) -> Report | None:
        """Return a root's cached report if it is up to date, and otherwise None. This does no analysis."""
        return fresh_report(self._snapshot.origin, root)

    def deployments_to_share_out(self, root: str) -> Sequence[Deployment]:
        """Return the deployments of a root that `deployment_report` may check, in this process or in others.

        There are none if files may still change, or if listing them fails. The root's report describes that failure.
        """
        with suppress(Exception):
            return () if self._snapshot.memo.follows_changes else self._snapshot.deployments(root)
        return ()

    def deployment_report(self, deployment: Deployment) -> DeploymentReport | None:
        """Check one deployment, reusing what it shares with the one that was checked before. None if that fails.

        The root's report then meets the same failure, and describes it.
        """
        with suppress(Exception):
            # Terragrunt gives each unit its own copy of the code, so units have nothing to share.
            if deployment.unit:
                self.tidy()
                return deployment_report_of(self._snapshot, deployment)
            # Reuse needs to know what each result has read, which this analysis no longer records.
            self._in_turn = self._in_turn or EnvironmentsInTurn(Workspace(*self.recipe).snapshot)
            return self._in_turn.report(deployment)
        return None

    def take_over(self, deployment: Deployment, report: DeploymentReport) -> None:
        """Use a result of `deployment_report` in the root's report, in place of working it out again."""
        take_over_report(self._snapshot, deployment, report)

    def take_faults(self) -> list[InternalError]:
        """Return the internal errors that have occurred since the last call, and forget them."""
        faults, self._snapshot.faults[:] = list(self._snapshot.faults), []
        return faults

    def within_limits(self, question: Callable[[], T]) -> T | None:
        """Run `question` and return its answer, or None if it exceeds the limit on evaluation steps."""
        with suppress(LimitError), self._snapshot.memo.budget():
            return question()
        return None

    # Memory.

    def keep_warm(self, roots: Iterable[str]) -> None:
        """Choose the roots whose intermediate results stay in memory, so that an edit to them is answered quickly."""
        memory = self._snapshot.memory
        memory.warm_roots, memory.warm_deployments = set(roots), set()
        for root in memory.warm_roots:
            with suppress(InputError):
                memory.warm_deployments.update(self._snapshot.deployments(root)[:MAX_WARM_PLANS])

    def tidy(self) -> None:
        self._snapshot.tidy()

    def stop_following_changes(self) -> None:
        """Stop tracking what each result depends on, which makes reports cheaper.

        Call this before any report is made, and only if no file will change afterwards.
        """
        self._snapshot.memo.stop_following_changes()

    def free_memory(self) -> None:
        """Free the cached results that are no longer needed, if there are enough. Call this after a root or an edit."""
        if has_parsed_too_much(self._snapshot.files):
            self._in_turn = None
        # A base revision shares its parsed files with this snapshot, and is slow to read again.
        if self.recipe.options.base:
            self.tidy()
        else:
            self._snapshot.memory.free(self._snapshot.files)

    # Changes.

    @property
    def buffers(self) -> Mapping[str, str]:
        return self._workspace.buffers

    def set_buffer(self, path: str, text: str | None) -> None:
        """Use the editor's unsaved text for a file. With None, go back to the text on the disk."""
        self._workspace.set_buffer(path, text)

    def look_at_disk(self, paths: Iterable[str] | None = None) -> list[str]:
        """Check the disk for changes to these files, or to any that were read. Return the paths that have changed."""
        return self._workspace.look_at_disk(paths)
