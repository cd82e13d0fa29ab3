"""Keeps the state of one editor session: the open documents, and which root to analyse next.

It runs on the worker's thread.
"""

import os
import time
from collections import deque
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
    repository_of,
    total_coverage,
)
from tfkeys.features.environments import environment_names
from tfkeys.features.obstacles import Obstacle, of_failed_roots, of_idle_settings
from tfkeys.features.var_files import undeclared_inputs
from tfkeys.lsp.obstacles import as_findings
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
    # A sentence for each part of the code that was not analysed.
    not_analysed: list[str]
    # The names of all the environments, and of those that the settings select.
    environments: list[str]
    checked_environments: list[str]


class EditorClient(Protocol):
    def update(self, update: Update) -> None: ...

    def log_fault(self, fault: InternalError) -> None: ...


class Session:
    def __init__(self, editor: EditorClient, heartbeat: Callable[[], None]) -> None:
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
        self._environments: list[str] = []
        self._checked_environments: list[str] = []
        self._urgent: list[str] | None = None
        self._unreported: deque[str] = deque()
        self._update_due_at = 0.0
        self._needs_update = self._needs_tidying = False
        self._refreshes = 0
        self.disk_changes = 0
        # Told of each file that changes, or of None when any may have.
        self.on_change: Callable[[str | None], None] = lambda path: None

    def configure(self, folders: Sequence[str], settings: EditorSettings) -> None:
        is_same_model = (list(folders), settings.options) == (self._folders, self.settings.options)
        self._folders, self.settings = list(folders), settings
        self.refresh_actions()
        if not (is_same_model and folders):
            self.reopen()

    def reopen(self) -> None:
        """Analyse everything afresh."""
        buffers = self.analysis.buffers
        recipe = Recipe(self._folders, self.settings.options, lone_folders=self._lone_folders())
        self.analysis = Analysis(recipe, self._heartbeat)
        for path, text in buffers.items():
            self.analysis.set_buffer(path, text)
        self._touched(None)

    def _lone_folders(self) -> list[str]:
        """Return the modules of the open Terraform files that lie outside the workspace."""
        code = [path for path in self.versions if is_config_file(os.path.basename(path))]
        outside = [path for path in code if not any(is_within(path, top) for top in self._folders)]
        return sorted({os.path.dirname(path) for path in outside if not self.analysis.is_downloaded(path)})

    def set_document(self, path: str, text: str, version: int) -> None:
        is_new = self.versions.pop(path, None) is None
        self.versions[path] = version
        # An editor restores the tab of a file that a branch switch has removed. A file that is really new opens empty.
        is_removed = is_new and bool(text) and not os.path.lexists(path) and repository_of(os.path.dirname(path))
        self.analysis.set_buffer(path, None if is_removed else text)
        self._on_disk.pop(path, None)
        if is_removed or os.path.lexists(path):
            self._on_disk[path] = text
        self._touched(path)
        if is_new:
            self._follow_lone_folders()

    def close_document(self, path: str) -> None:
        self.versions.pop(path, None)
        self._on_disk.pop(path, None)
        self.analysis.look_at_disk([path])
        self.analysis.set_buffer(path, None)
        self._touched(path)
        self._follow_lone_folders()

    def _follow_lone_folders(self) -> None:
        if self._lone_folders() != list(self.analysis.recipe.lone_folders):
            self.reopen()

    def look_at_disk(self, paths: Sequence[str] | None = None) -> bool:
        """Check the disk for changes to these files, or to any that were read. Return whether there were any."""
        changed = [*self.analysis.look_at_disk(paths), *self._follow_moved_documents()]
        if not (changed or paths):
            return False
        self.disk_changes += 1
        for path in dict.fromkeys([*changed, *(paths or ())]):
            self._touched(os.path.join(path, "") if os.path.isdir(path) else path)
            # It may be a state or hold a new one, which changes the fixes and not the findings.
            if path not in self.versions and not is_config_file(os.path.basename(path)):
                self.refresh_actions()
        return True

    def _follow_moved_documents(self) -> list[str]:
        """Stop using the text of open files that have been moved or deleted on disk, and return the paths that changed.

        An editor keeps a file open after `mv`, but Terraform no longer reads it. Typing in it brings it back.
        """
        buffers = self.analysis.buffers
        self._on_disk |= {path: text for path, text in buffers.items() if os.path.lexists(path)}
        moved = [path for path in self._on_disk if os.path.lexists(path) != (path in buffers)]
        for path in moved:
            self.analysis.set_buffer(path, None if path in buffers else self._on_disk[path])
        return moved

    def refresh_actions(self) -> None:
        """Make the editor ask for its quick fixes again, which it does only when it is sent diagnostics."""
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
        """Analyse one more root, starting with those that use open files. Return False if there was nothing to do."""
        analysis = self.analysis
        if self._urgent is None:
            self._urgent = self._roots_of_open_files()
            self._unreported = deque(analysis.roots)
            analysis.keep_warm(self._urgent)
        stale = filterfalse(analysis.fresh_report, chain(self._urgent, self._waiting()))
        root = next(stale, None)
        if not (root or self._needs_update):
            return False
        if root:
            self.report(root)
        is_last = next(stale, None) is None
        if is_last or root in self._urgent or self._needs_update or time.monotonic() > self._update_due_at:
            self._update()
        analysis.free_memory()
        self._needs_tidying = True
        return True

    def tidy(self) -> None:
        """Free the cached results that the edits have left unused. Call this once the user has stopped typing.

        Until then they are worth keeping, because the next keystroke often needs what the last one did not.
        """
        if self._needs_tidying:
            self._needs_tidying = False
            self.analysis.tidy()

    def _waiting(self) -> deque[str]:
        """Return the queue of roots still to analyse, after dropping those at its front whose reports are up to
        date.
        """
        while self._unreported and self.analysis.fresh_report(self._unreported[0]):
            self._unreported.popleft()
        return self._unreported

    def report(self, root: str) -> Report:
        report = self.analysis.report(root)
        self.log_faults()
        return report

    def log_faults(self) -> None:
        for fault in self.analysis.take_faults():
            self._editor.log_fault(fault)

    def findings_in(self, path: str, wanted: Callable[[Finding], bool]) -> list[Finding]:
        """Return the wanted findings from the roots that use a file, preferring roots whose reports are up to date.

        If those have none, the roots that had findings in this file before are analysed again, one at a time.
        """
        roots = self.analysis.roots_using(path)
        reports = [self.report(root) for root in roots if root == roots[0] or self.analysis.fresh_report(root)]
        stale = [root for root in roots if not self.analysis.fresh_report(root) and path in self._marked.get(root, ())]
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
        reports = list(filter(None, map(analysis.fresh_report, analysis.roots)))
        stale = set(analysis.roots) - {report.root for report in reports}
        if not stale:
            self._idle_settings = list(of_idle_settings(analysis, reports, self.settings.files))
            self._environments = environment_names(analysis)
            checked = {deployment.name for report in reports for deployment in report.deployments}
            # Without a choice, an environment that is missing here has a root that failed, which is reported.
            is_chosen = bool(self.settings.options.environments)
            self._checked_environments = [name for name in self._environments if name in checked or not is_chosen]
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
            list(dict.fromkeys(str(finding.gap) for finding in findings if finding.gap)),
            self._environments,
            self._checked_environments,
        )
        self._editor.update(update)
        now, self._needs_update = time.monotonic(), False
        self._update_due_at = now + max(_SECONDS_BETWEEN_UPDATES, _WORK_PER_UPDATE * (now - started))

    def _hint_reports(self) -> list[Report]:
        """Wrap each hint in a report of its root, so that the configured levels and ignore comments apply to it too."""
        undeclared = (undeclared_inputs(self.analysis, path) for path in self.versions)
        hints = chain(*self.hints.values(), *self.recreations.values(), *undeclared)
        with_reports = ((hint, self.analysis.fresh_report(hint.root)) for hint in hints)
        return [report._replace(findings=(hint,), ignores=()) for hint, report in with_reports if report]

    def _unsettled(self, reports: Sequence[Report], stale: set[str]) -> set[str]:
        self._marked = {root: paths for root, paths in self._marked.items() if root in stale}
        unsettled = {path for paths in self._marked.values() for path in paths} - self.versions.keys()
        for report in reports:
            self._marked[report.root] = {place.path for finding in report.findings for place in marked_places(finding)}
        if stale:
            for path in self.versions:
                if (roots := self.analysis.roots_using(path)) and stale.issuperset(roots):
                    unsettled.add(path)
        return unsettled
