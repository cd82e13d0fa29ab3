"""The workspace as the fixes see it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from tfkeys.checks.model import Finding
from tfkeys.config.state import State
from tfkeys.planning.scopes import Module, Plan
from tfkeys.workspace.disk import InputError
from tfkeys.workspace.inspection import modules_in
from tfkeys.workspace.workspace import Workspace


class WorkspaceProject:
    """Implements `fixes.model.Project`."""

    def __init__(self, workspace: Workspace, only_root: str | None = None) -> None:
        """With `only_root`, a shared module's other roots are not tried. That is for listing fixes, never applying."""
        self._workspace = workspace
        self._only_root = only_root
        self._states: dict[str, Sequence[State] | None] = {}

    def text(self, path: str) -> str:
        return self._workspace.documents.lines(path).text

    def why_read_only(self, path: str) -> str | None:
        documents = self._workspace.documents
        if documents.is_downloaded(path) or documents.is_downloaded(os.path.realpath(path)):
            return "in the downloaded module itself"
        # Its other callers were not looked for, and new keys would reach them unannounced.
        if os.path.dirname(path) not in self._workspace.discovery.folders:
            return "in a module outside the folders being checked"
        return "in a file that is linked from elsewhere" if os.path.islink(path) else None

    def roots_using(self, path: str) -> Sequence[str]:
        return [self._only_root] if self._only_root else self._workspace.roots_using(path)

    def modules_at(self, path: str) -> Sequence[Module]:
        return [module for _, module in modules_in(self._workspace, path, self.roots_using(path))]

    def plans(self, root: str) -> Sequence[Plan]:
        with suppress(InputError):
            return list(self._workspace.root(root).plans.values())
        return []

    def findings(self, root: str) -> Sequence[Finding]:
        return self._workspace.report(root).findings

    def states(self, root: str) -> Sequence[State] | None:
        if root not in self._states:
            self._states[root] = None
            with suppress(InputError):
                self._states[root] = self._workspace.root(root).states(with_local=True)
        return self._states[root]

    @contextmanager
    def trying(self, texts: Mapping[str, str]) -> Iterator[None]:
        with restoring(self._workspace):
            for path, text in texts.items():
                self._workspace.set_buffer(path, text)
            yield


@contextmanager
def restoring(workspace: Workspace) -> Iterator[None]:
    """Whatever is done to the buffers inside is undone, and the reports from before hold again."""
    buffers, reports = dict(workspace.documents.buffers), dict(workspace.reports)
    try:
        yield
    finally:
        for path, text in list(workspace.documents.buffers.items()):
            if text is not buffers.get(path):
                workspace.set_buffer(path, buffers.get(path))
        workspace.reports = reports
