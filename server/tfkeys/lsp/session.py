"""The model as an editor sees it: open documents, and which root to analyse next. Runs on the worker's thread."""

import os
import time
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

from tfkeys.checks.model import Coverage, Finding
from tfkeys.config.module import is_config_file
from tfkeys.planning.memo import Interrupted
from tfkeys.workspace.analysis import Report, combined, total_coverage
from tfkeys.workspace.disk import is_within
from tfkeys.workspace.options import Options
from tfkeys.workspace.workspace import Workspace

_SECONDS_BETWEEN_UPDATES = 0.3


class Update(NamedTuple):
    # The findings of every file that has some, or is open.
    findings: dict[str, list[Finding]]
    # Files whose findings are not settled. What the editor shows for them is left alone.
    unsettled: set[str]
    versions: dict[str, int]
    engines: list[str]
    coverage: Coverage
    done: int
    total: int


class Editor(Protocol):
    def update(self, update: Update) -> None: ...

    def complain(self, message: str, error: Exception | None = None) -> None: ...


class Session:
    def __init__(self, editor: Editor, heartbeat: Callable[[], None]) -> None:
        self._editor = editor
        self._heartbeat = heartbeat
        self._folders: list[str] = []
        self.workspace = Workspace([], Options())
        # The version of each open document, the one edited last at the end.
        self.versions: dict[str, int] = {}
        self.hints: dict[str, list[Finding]] = {}
        self._blamed: dict[str, set[str]] = {}
        self._urgent: list[str] | None = None
        self._updated_at = 0.0
        self._needs_update = False
        # Told of each file that changes, or of None when any may have.
        self.on_change: Callable[[str | None], None] = lambda path: None

    def configure(self, folders: Sequence[str], options: Options) -> None:
        buffers = self.workspace.documents.buffers
        self._folders = list(folders)
        self.workspace = Workspace(folders, options)
        self.workspace.modules.memo.heartbeat = self._heartbeat
        for path, text in buffers.items():
            self.set_document(path, text, self.versions[path])
        self._touched(None)

    def set_document(self, path: str, text: str, version: int) -> None:
        self.versions.pop(path, None)
        self.versions[path] = version
        workspace, folder = self.workspace, os.path.dirname(path)
        is_own = is_config_file(os.path.basename(path)) and not workspace.documents.is_downloaded(path)
        if is_own and folder not in workspace.discovery.folders:
            if not any(is_within(folder, top) for top in self._folders):
                workspace.add_lone_folder(folder)
            elif path not in workspace.documents.buffers:
                workspace.discover()
        if workspace.documents.buffers.get(path) != text:
            workspace.set_buffer(path, text)
        self._touched(path)

    def close_document(self, path: str) -> None:
        self.versions.pop(path, None)
        self.workspace.set_buffer(path, None)
        self._touched(path)

    def changed_on_disk(self, paths: Sequence[str], layout: bool) -> None:
        self._needs_update = True
        for path in paths:
            self.workspace.changed(path)
            self._touched(path)
        if layout:
            revision = self.workspace.revision
            self.workspace.layout_changed()
            self._urgent = None
            if self.workspace.revision != revision:
                self._touched(None)

    def show_hints(self, folder: str, hints: list[Finding]) -> None:
        self.hints[folder], self._needs_update = hints, True

    def _touched(self, path: str | None) -> None:
        self._urgent, self._needs_update = None, True
        self.on_change(path)

    def step(self) -> bool:
        """Analyse one root, the ones behind open files first. False if there was nothing to do."""
        workspace = self.workspace
        if self._urgent is None:
            self._urgent = self._roots_of_open_files()
            workspace.warm = set(self._urgent)
        stale = [root for root in (*self._urgent, *workspace.roots) if root not in workspace.reports]
        if not (stale or self._needs_update):
            return False
        if stale:
            self.report(stale[0])
        was_urgent = bool(stale) and stale[0] in self._urgent
        is_due = time.monotonic() - self._updated_at > _SECONDS_BETWEEN_UPDATES
        if was_urgent or is_due or self._needs_update or len(stale) == 1:
            self._update()
        workspace.tidy()
        return True

    def report(self, root: str) -> Report:
        try:
            report = self.workspace.report(root)
        except Interrupted:
            raise
        except Exception as error:
            self._editor.complain(f"{root} was not analysed because of an internal error; see the log", error)
            report = self.workspace.reports[root] = Report(
                root, folders=frozenset(self.workspace.callers.reach([root]))
            )
        for failure in report.failures:
            self._editor.complain(failure)
        return report

    def findings_in(self, path: str) -> list[Finding]:
        """What is known now of a file, with at least its own root up to date."""
        roots = self.workspace.roots_using(path)
        reports = [self.report(root) for root in roots if root == roots[0] or root in self.workspace.reports]
        return [finding for finding in combined(reports) if path in (finding.blame.path, finding.site.path)]

    def _roots_of_open_files(self) -> list[str]:
        own, blaming = [], []
        for path in reversed(self.versions):
            roots = self.workspace.roots_using(path)
            blamed_by = [root for root in roots if path in self._blamed.get(root, ())]
            own += [root for root in roots[:1] if root == os.path.dirname(path)]
            blaming += (blamed_by or roots)[:1]
        return list(dict.fromkeys([*blaming[:1], *own, *blaming]))

    def _update(self) -> None:
        workspace = self.workspace
        reports = [workspace.reports[root] for root in workspace.roots if root in workspace.reports]
        stale = {root for root in workspace.roots if root not in workspace.reports}
        self._blamed = {root: paths for root, paths in self._blamed.items() if root in stale}
        unsettled = {path for paths in self._blamed.values() for path in paths} - self.versions.keys()
        self._blamed |= {report.root: {finding.blame.path for finding in report.findings} for report in reports}
        for path in self.versions if stale else ():
            roots = workspace.roots_using(path)
            if roots and all(root in stale for root in roots):
                unsettled.add(path)
        findings: dict[str, list[Finding]] = {path: [] for path in self.versions}
        # Hints go in as findings of their root, so that levels and ignore comments apply to them too.
        hinted = [
            workspace.reports[hint.root]._replace(findings=(hint,), ignores=())
            for hint in chain(*self.hints.values())
            if hint.root in workspace.reports
        ]
        for finding in combined([*reports, *hinted], with_unused_ignores=not stale):
            findings.setdefault(finding.blame.path, []).append(finding)
        coverage = total_coverage(reports)
        engines = sorted({report.engine for report in reports if report.engine})
        total = len(workspace.roots)
        self._editor.update(Update(findings, unsettled, dict(self.versions), engines, coverage, len(reports), total))
        self._updated_at, self._needs_update = time.monotonic(), False
