"""The model as an editor sees it: open documents, and which root to analyse next. Runs on the worker's thread."""

import os
import time
from collections.abc import Callable, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple, Protocol

from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import (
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
from tfkeys.features.obstacles import Obstacle, of_failed_roots, of_idle_settings
from tfkeys.lsp.obstacles import as_findings
from tfkeys.lsp.polling import LAYOUT_FILES
from tfkeys.lsp.settings import EditorSettings
from tfkeys.lsp.squiggles import Squiggle, marked_places, squiggles_of

_SECONDS_BETWEEN_UPDATES = 0.3
# An update takes longer with each root that is done, so they come less often: this many times what the last took.
_WORK_PER_UPDATE = 20


class Update(NamedTuple):
    # Those of every file that has some, or is open.
    squiggles: dict[str, list[Squiggle]]
    # Files whose findings are not settled. What the editor shows for them is left alone.
    unsettled: set[str]
    versions: dict[str, int]
    engines: list[str]
    coverage: Coverage
    done: int
    total: int
    # What keeps the check from being complete.
    problems: list[str]
    # Goes up when the quick fixes may have changed, though the findings have not.
    refreshes: int
    diagnostics_in_hover: bool


class Editor(Protocol):
    def update(self, update: Update) -> None: ...

    def log_fault(self, fault: InternalError) -> None: ...


class Session:
    def __init__(self, editor: Editor, heartbeat: Callable[[], None]) -> None:
        self._editor = editor
        self._heartbeat = heartbeat
        self._folders: list[str] = []
        self.settings = EditorSettings()
        self.analysis = Analysis(Recipe([], Options()))
        # The version of each open document, the one edited last at the end.
        self.versions: dict[str, int] = {}
        # The texts of the open documents that are on disk, and of those that were until they were moved or deleted.
        self._on_disk: dict[str, str] = {}
        self.hints: dict[str, list[Finding]] = {}
        # By root: where the edits since the last commit would destroy an instance and create it again.
        self.recreations: dict[str, list[Finding]] = {}
        # For each root, the files that its last report marks.
        self._marked: dict[str, set[str]] = {}
        self._idle_settings: list[Obstacle] = []
        self._urgent: list[str] | None = None
        self._update_due_at = self._tidy_due_at = 0.0
        self._needs_update = False
        self._refreshes = 0
        self.disk_changes = 0
        # Told of each file that changes, or of None when any may have.
        self.on_change: Callable[[str | None], None] = lambda path: None

    def configure(self, folders: Sequence[str], settings: EditorSettings) -> None:
        is_same_model = (list(folders), settings.options) == (self._folders, self.settings.options)
        self._folders, self.settings = list(folders), settings
        self.refresh_actions()
        if not (is_same_model and folders):
            self.reopen(settings.options)

    def reopen(self, options: Options) -> None:
        """Analyse everything afresh, with these options."""
        buffers = self.analysis.buffers
        self.analysis = Analysis(Recipe(self._folders, options), self._heartbeat)
        for path, text in buffers.items():
            self._set_buffer(path, text)
        self._touched(None)

    def set_document(self, path: str, text: str, version: int) -> None:
        self.versions.pop(path, None)
        self.versions[path] = version
        self._set_buffer(path, text)
        self._on_disk.pop(path, None)
        if os.path.lexists(path):
            self._on_disk[path] = text
        self._touched(path)

    def _set_buffer(self, path: str, text: str) -> None:
        analysis, folder = self.analysis, os.path.dirname(path)
        is_own = is_config_file(os.path.basename(path)) and not analysis.is_downloaded(path)
        if is_own and not analysis.is_discovered(folder):
            if self._is_outside(folder):
                analysis.add_lone_folder(folder)
            elif path not in analysis.buffers:
                analysis.discover()
        if analysis.buffers.get(path) != text:
            analysis.set_buffer(path, text)

    def _is_outside(self, folder: str) -> bool:
        return not any(is_within(folder, top) for top in self._folders)

    def close_document(self, path: str) -> None:
        self.versions.pop(path, None)
        self._on_disk.pop(path, None)
        self.analysis.set_buffer(path, None)
        folder = os.path.dirname(path)
        if self._is_outside(folder) and folder not in map(os.path.dirname, self.versions):
            self.analysis.remove_lone_folder(folder)
        self._touched(path)

    def changed_on_disk(self, paths: Sequence[str], layout: bool) -> None:
        self._needs_update = True
        self.disk_changes += 1
        self._follow_moved_documents()
        for path in paths:
            self.analysis.file_changed(path)
            self._touched(path)
        # Such a file may be a state, which changes the fixes and not the findings.
        if any(path not in self.versions and not is_config_file(os.path.basename(path)) for path in paths):
            self.refresh_actions()
        if layout or any(os.path.basename(path) in LAYOUT_FILES for path in paths):
            revision = self.analysis.revision
            self.analysis.layout_changed()
            self._urgent = None
            if self.analysis.revision != revision:
                self._touched(None)

    def _follow_moved_documents(self) -> None:
        """An editor keeps a file open after `mv`, but Terraform no longer reads it. Typing in it brings it back."""
        buffers = self.analysis.buffers
        self._on_disk |= {path: text for path, text in buffers.items() if os.path.lexists(path)}
        for path, text in self._on_disk.items():
            if (exists := os.path.lexists(path)) != (path in buffers):
                self.analysis.set_buffer(path, text if exists else None)
                self._touched(path)

    def refresh_actions(self) -> None:
        """An editor asks for the quick fixes again only when it is sent diagnostics."""
        self._refreshes += 1
        self._needs_update = True

    def show_hints(self, folder: str, hints: list[Finding]) -> None:
        self.hints[folder], self._needs_update = hints, True

    def show_recreations(self, root: str, warnings: list[Finding]) -> None:
        self._needs_update |= warnings != self.recreations.get(root, [])
        self.recreations[root] = warnings

    def _touched(self, path: str | None) -> None:
        self._urgent, self._needs_update = None, True
        self.on_change(path)

    def catch_up(self) -> None:
        """Send the diagnostics of the last edit, so that a slow request does not hold them up."""
        if self._needs_update:
            self.step()

    def step(self) -> bool:
        """Analyse one root, the ones behind open files first. False if there was nothing to do."""
        analysis = self.analysis
        if self._urgent is None:
            self._urgent = self._roots_of_open_files()
            analysis.keep_warm(self._urgent)
        stale = filterfalse(analysis.reports.__contains__, chain(self._urgent, analysis.roots))
        root = next(stale, None)
        if not (root or self._needs_update):
            return False
        if root:
            self.report(root)
        is_last = next(stale, None) is None
        if is_last or root in self._urgent or self._needs_update or time.monotonic() > self._update_due_at:
            self._update()
        # Tidying looks at every root, so after each of thousands it would take longer than they do.
        if is_last or root in self._urgent or time.monotonic() > self._tidy_due_at:
            analysis.tidy()
            self._tidy_due_at = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        return True

    def report(self, root: str) -> Report:
        report = self.analysis.report(root)
        self.log_faults()
        return report

    def log_faults(self) -> None:
        for fault in self.analysis.take_faults():
            self._editor.log_fault(fault)

    def findings_in(self, path: str, wanted: Callable[[Finding], bool]) -> list[Finding]:
        """From the roots that are up to date. While none has any, those that marked the file before are analysed."""
        roots = self.analysis.roots_using(path)
        reports = [self.report(root) for root in roots if root == roots[0] or root in self.analysis.reports]
        stale = [root for root in roots if root not in self.analysis.reports and path in self._marked.get(root, ())]
        reports += self._hint_reports()
        while not (found := list(filter(wanted, combined(reports)))) and stale:
            reports = [self.report(stale.pop(0))]
            # That root's findings have yet to be sent.
            self._needs_update = True
        return found

    def _roots_of_open_files(self) -> list[str]:
        own: list[str] = []
        marking: list[str] = []
        for path in reversed(self.versions):
            roots = self.analysis.roots_using(path)
            marked_by = [root for root in roots if path in self._marked.get(root, ())]
            own += [root for root in roots[:1] if root == os.path.dirname(path)]
            marking += (marked_by or roots)[:1]
        return list(dict.fromkeys([*marking[:1], *own, *marking]))

    def _update(self) -> None:
        analysis, started = self.analysis, time.monotonic()
        reports = [analysis.reports[root] for root in analysis.roots if root in analysis.reports]
        stale = {root for root in analysis.roots if root not in analysis.reports}
        if not stale:
            self._idle_settings = list(of_idle_settings(analysis, reports, self.settings.files))
        obstacles = [*self.settings.problems, *self._idle_settings, *of_failed_roots(analysis, reports)]
        findings = [
            *as_findings(obstacles, analysis, self.versions),
            *combined([*reports, *self._hint_reports()], with_unused_ignores=not stale),
        ]
        squiggles: dict[str, list[Squiggle]] = {path: [] for path in self.versions}
        for squiggle in squiggles_of(findings):
            squiggles.setdefault(squiggle.location.path, []).append(squiggle)
        update = Update(
            squiggles,
            self._unsettled(reports, stale),
            dict(self.versions),
            sorted({report.engine for report in reports if report.engine}),
            total_coverage(reports),
            len(reports),
            len(analysis.roots),
            list(dict.fromkeys(obstacle.message for obstacle in obstacles)),
            self._refreshes,
            self.settings.diagnostics_in_hover,
        )
        self._editor.update(update)
        now, self._needs_update = time.monotonic(), False
        self._update_due_at = now + max(_SECONDS_BETWEEN_UPDATES, _WORK_PER_UPDATE * (now - started))

    def _hint_reports(self) -> list[Report]:
        """Hints go in as findings of their root, so that levels and ignore comments apply to them too."""
        reports = self.analysis.reports
        hints = (hint for hint in chain(*self.hints.values(), *self.recreations.values()) if hint.root in reports)
        return [reports[hint.root]._replace(findings=(hint,), ignores=()) for hint in hints]

    def _unsettled(self, reports: Sequence[Report], stale: set[str]) -> set[str]:
        self._marked = {root: paths for root, paths in self._marked.items() if root in stale}
        unsettled = {path for paths in self._marked.values() for path in paths} - self.versions.keys()
        for report in reports:
            self._marked[report.root] = {place.path for it in report.findings for place in marked_places(it)}
        for path in self.versions if stale else ():
            if (roots := self.analysis.roots_using(path)) and stale.issuperset(roots):
                unsettled.add(path)
        return unsettled
