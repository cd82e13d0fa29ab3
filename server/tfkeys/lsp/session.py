"""The model as an editor sees it: open documents, and which root to analyse next. Runs on the worker's thread."""

import os
import time
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

from tfkeys.api.analysis import Analysis, Recipe
from tfkeys.api.data import (
    Coverage,
    Finding,
    InternalError,
    Options,
    Report,
    combined,
    is_config_file,
    is_within,
    total_coverage,
)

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
    # Goes up when the quick fixes may have changed, though the findings have not.
    refreshes: int


class Editor(Protocol):
    def update(self, update: Update) -> None: ...

    def complain(self, message: str) -> None: ...

    def log_fault(self, fault: InternalError) -> None: ...


class Session:
    def __init__(self, editor: Editor, heartbeat: Callable[[], None]) -> None:
        self._editor = editor
        self._heartbeat = heartbeat
        self._folders: list[str] = []
        self.analysis = Analysis(Recipe([], Options()))
        # The version of each open document, the one edited last at the end.
        self.versions: dict[str, int] = {}
        self.hints: dict[str, list[Finding]] = {}
        self._blamed: dict[str, set[str]] = {}
        self._urgent: list[str] | None = None
        self._updated_at = 0.0
        self._needs_update = False
        self._refreshes = 0
        # Told of each file that changes, or of None when any may have.
        self.on_change: Callable[[str | None], None] = lambda path: None

    def configure(self, folders: Sequence[str], options: Options) -> None:
        buffers = self.analysis.buffers
        self._folders = list(folders)
        self.analysis = Analysis(Recipe(folders, options), self._heartbeat)
        for path, text in buffers.items():
            self.set_document(path, text, self.versions[path])
        self._touched(None)

    def set_document(self, path: str, text: str, version: int) -> None:
        self.versions.pop(path, None)
        self.versions[path] = version
        analysis, folder = self.analysis, os.path.dirname(path)
        is_own = is_config_file(os.path.basename(path)) and not analysis.is_downloaded(path)
        if is_own and not analysis.is_discovered(folder):
            if not any(is_within(folder, top) for top in self._folders):
                analysis.add_lone_folder(folder)
            elif path not in analysis.buffers:
                analysis.discover()
        if analysis.buffers.get(path) != text:
            analysis.set_buffer(path, text)
        self._touched(path)

    def close_document(self, path: str) -> None:
        self.versions.pop(path, None)
        self.analysis.set_buffer(path, None)
        self._touched(path)

    def changed_on_disk(self, paths: Sequence[str], layout: bool) -> None:
        self._needs_update = True
        for path in paths:
            self.analysis.file_changed(path)
            self._touched(path)
        if layout:
            revision = self.analysis.revision
            self.analysis.layout_changed()
            self._urgent = None
            if self.analysis.revision != revision:
                self._touched(None)

    def refresh_actions(self) -> None:
        """An editor asks for the quick fixes again only when it is sent diagnostics."""
        self._refreshes += 1
        self._needs_update = True

    def catch_up(self) -> None:
        """Send the diagnostics of the last edit, so that a slow request does not hold them up."""
        if self._needs_update:
            self.step()

    def show_hints(self, folder: str, hints: list[Finding]) -> None:
        self.hints[folder], self._needs_update = hints, True

    def _touched(self, path: str | None) -> None:
        self._urgent, self._needs_update = None, True
        self.on_change(path)

    def step(self) -> bool:
        """Analyse one root, the ones behind open files first. False if there was nothing to do."""
        analysis = self.analysis
        if self._urgent is None:
            self._urgent = self._roots_of_open_files()
            analysis.keep_warm(self._urgent)
        stale = [root for root in (*self._urgent, *analysis.roots) if root not in analysis.reports]
        if not (stale or self._needs_update):
            return False
        if stale:
            self.report(stale[0])
        was_urgent = bool(stale) and stale[0] in self._urgent
        is_due = time.monotonic() - self._updated_at > _SECONDS_BETWEEN_UPDATES
        if was_urgent or is_due or self._needs_update or len(stale) == 1:
            self._update()
        analysis.tidy()
        return True

    def report(self, root: str) -> Report:
        report = self.analysis.report(root)
        self.log_faults()
        for failure in report.failures:
            self._editor.complain(failure)
        return report

    def log_faults(self) -> None:
        for fault in self.analysis.take_faults():
            self._editor.log_fault(fault)

    def findings_in(self, path: str) -> list[Finding]:
        """What is known now of a file, with at least its own root up to date."""
        roots = self.analysis.roots_using(path)
        reports = [self.report(root) for root in roots if root == roots[0] or root in self.analysis.reports]
        return [finding for finding in combined(reports) if path in (finding.blame.path, finding.site.path)]

    def _roots_of_open_files(self) -> list[str]:
        own: list[str] = []
        blaming: list[str] = []
        for path in reversed(self.versions):
            roots = self.analysis.roots_using(path)
            blamed_by = [root for root in roots if path in self._blamed.get(root, ())]
            own += [root for root in roots[:1] if root == os.path.dirname(path)]
            blaming += (blamed_by or roots)[:1]
        return list(dict.fromkeys([*blaming[:1], *own, *blaming]))

    def _update(self) -> None:
        analysis = self.analysis
        reports = [analysis.reports[root] for root in analysis.roots if root in analysis.reports]
        stale = {root for root in analysis.roots if root not in analysis.reports}
        self._blamed = {root: paths for root, paths in self._blamed.items() if root in stale}
        unsettled = {path for paths in self._blamed.values() for path in paths} - self.versions.keys()
        self._blamed |= {report.root: {finding.blame.path for finding in report.findings} for report in reports}
        for path in self.versions if stale else ():
            roots = analysis.roots_using(path)
            if roots and all(root in stale for root in roots):
                unsettled.add(path)
        findings: dict[str, list[Finding]] = {path: [] for path in self.versions}
        # Hints go in as findings of their root, so that levels and ignore comments apply to them too.
        hinted = [
            analysis.reports[hint.root]._replace(findings=(hint,), ignores=())
            for hint in chain(*self.hints.values())
            if hint.root in analysis.reports
        ]
        for finding in combined([*reports, *hinted], with_unused_ignores=not stale):
            findings.setdefault(finding.blame.path, []).append(finding)
        coverage = total_coverage(reports)
        engines = sorted({report.engine for report in reports if report.engine})
        total = len(analysis.roots)
        self._editor.update(
            Update(findings, unsettled, dict(self.versions), engines, coverage, len(reports), total, self._refreshes)
        )
        self._updated_at, self._needs_update = time.monotonic(), False
