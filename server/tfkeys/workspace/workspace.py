"""The incremental model of some folders: their roots, and a report for each."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE, Settings
from tfkeys.config.terragrunt import calls_folder
from tfkeys.planning.memo import CellKey
from tfkeys.planning.scopes import Plan, Scope
from tfkeys.workspace.analysis import Report, Supplier, analyse
from tfkeys.workspace.callers import Callers
from tfkeys.workspace.discovery import VAR_FILE_SUFFIXES, Discovery
from tfkeys.workspace.disk import InputError, is_within, repository_of
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.module_cache import ModuleCache
from tfkeys.workspace.options import Options, SettingsFiles
from tfkeys.workspace.root import Root

# Room for the deepest expression, in the deepest module, that the limits allow.
_RECURSION_LIMIT = 6000


class Workspace:
    def __init__(self, folders: Sequence[str], options: Options, also_readable: Sequence[str] = ()) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.folders = [os.path.realpath(folder) for folder in folders]
        self.options = options
        repositories = filter(None, map(repository_of, self.folders))
        self.documents = Documents([*self.folders, *repositories, *map(os.path.realpath, also_readable)])
        self.modules = ModuleCache(self.documents)
        self.settings = SettingsFiles(self.documents)
        self.callers = Callers(self.documents)
        # Only these roots keep their intermediate results, since a large workspace has no room for all.
        self.warm: set[str] = set()
        self.reports: dict[str, Report] = {}
        self._roots: dict[str, Root] = {}
        self._settings_used: dict[str, Settings | None] = {}
        self._terragrunt: list[str] = []
        # Goes up with each change to a file.
        self.revision = 0
        self._lone: set[str] = set()
        self.discovery = Discovery([], self.settings)
        self.discover()

    @property
    def roots(self) -> list[str]:
        return self.callers.roots

    def discover(self) -> None:
        """Walk the folders again, for files that have appeared or gone."""
        self.discovery = Discovery(self.folders, self.settings)
        for folder in self._lone:
            self.discovery.folders.setdefault(folder, sorted(self.documents.names(folder)))
        listed = self._listed()
        unsaved = [path for path in self.documents.buffers if os.path.dirname(path) in self.discovery.folders]
        paths = {path for path in (*listed, *unsaved) if is_config_file(os.path.basename(path))}
        self.callers.keep_only(paths)
        for path in paths:
            if not self.callers.has(path):
                self.callers.update(path)
        self._terragrunt = sorted(path for path in listed if path.endswith(".hcl") and ".lock." not in path)

    def add_lone_folder(self, folder: str) -> None:
        """Take in the module of a file that was opened by itself, but not the folders below it."""
        self._lone.add(folder)
        self.documents.areas |= {folder, repository_of(folder) or folder}
        self.reports.clear()
        self.layout_changed()

    def root(self, folder: str) -> Root:
        """A root with its inputs as they are now. Raises InputError."""
        if folder not in self._roots:
            self._roots[folder] = Root(folder, self.modules, self.options)
        if folder not in self.reports or not self._roots[folder].plans:
            self._settings_used[folder] = self._settings_now(folder)
            self._roots[folder].load(self.settings.nearest(folder))
        return self._roots[folder]

    def report(self, folder: str) -> Report:
        if folder not in self.reports:
            memo = self.modules.memo
            was_fresh = not len(memo)
            report = self._analyse(folder)
            if memo.saw_cycle and not was_fresh:
                memo.clear()
                report = self._analyse(folder)
            if memo.saw_cycle:
                memo.clear()
            self.reports[folder] = report
        return self.reports[folder]

    def _analyse(self, folder: str) -> Report:
        # A called folder that has no files yet is no module, but will matter once it has.
        called = frozenset(self.callers.reach([folder]))
        try:
            report = analyse(self.root(folder), self.documents, lambda: list(self._suppliers(folder)))
            rules = {**self.settings.nearest(folder).rules, **self.options.rules}
            return report._replace(rules=rules, folders=report.folders | called)
        except InputError as error:
            return Report(folder, folders=called, failures=(str(error),))

    def _suppliers(self, folder: str) -> Iterator[Supplier]:
        if any((file := self.documents.parsed(path)) and calls_folder(file, folder) for path in self._terragrunt):
            yield Supplier("Terragrunt", None)
        root, listing = self._roots[folder], self.discovery.folders
        for inner, names in listing.items():
            if inner == folder or (is_within(inner, folder) and not any(map(is_config_file, names))):
                for path in sorted(os.path.join(inner, name) for name in names if name.endswith(VAR_FILE_SUFFIXES)):
                    root.watched.add(path)
                    if path not in root.var_files and (file := self.documents.parsed(path)):
                        yield Supplier(os.path.relpath(path, folder), frozenset(file.body.attributes))

    def tidy(self) -> None:
        """Let go of the results that no warm root needs."""
        roots = set(self.roots)
        self._roots = {folder: root for folder, root in self._roots.items() if folder in roots}
        self.reports = {folder: report for folder, report in self.reports.items() if folder in roots}
        plans = {plan for folder in self.warm & self._roots.keys() for plan in self._roots[folder].plans.values()}
        self.modules.memo.sweep(lambda key: _is_worth_keeping(key, plans))

    def set_buffer(self, path: str, text: str | None) -> None:
        """An unsaved buffer's text, or None to go back to the disk."""
        if text is None:
            self.documents.buffers.pop(path, None)
        else:
            self.documents.buffers[path] = text
        self.changed(path)

    def changed(self, path: str) -> None:
        """Take in a change to one file. Call `layout_changed` too if files may have appeared or gone on disk."""
        # Opening or saving a shared module must not send all its callers through analysis again.
        if self.documents.is_as_parsed(path):
            return
        self.revision += 1
        for affected in self.documents.forget(path):
            folder, name = os.path.split(affected)
            self.modules.refresh(affected)
            if is_config_file(name) and folder in self.discovery.folders:
                self.callers.update(affected)
            if name == SETTINGS_FILE:
                self.settings.clear()
            for root in list(self.reports):
                if name == SETTINGS_FILE or affected in self._terragrunt or self._reads(root, folder, affected):
                    del self.reports[root]

    def _reads(self, root: str, folder: str, path: str) -> bool:
        if folder in self.reports[root].folders:
            return True
        if root not in self._roots:
            return False
        loaded = self._roots[root]
        trees = [tree for tree in loaded.files.trees if is_within(path, tree)]
        return bool(trees) or path in loaded.watched or path in loaded.files.paths

    def layout_changed(self) -> None:
        """Files or folders may have appeared or gone. Editors that save by renaming cause this on every save."""
        listed, terragrunt = self._listed(), self._terragrunt
        self.settings.clear()
        self.discover()
        # An editor reports a folder that comes or goes as one change, whatever was in it.
        for path in (listed ^ self._listed()) | self.modules.out_of_date():
            self.changed(path)
            if path.endswith(VAR_FILE_SUFFIXES):
                self.reports = {root: it for root, it in self.reports.items() if not is_within(path, root)}
        if self.modules.relocate() or terragrunt != self._terragrunt:
            self.reports.clear()
        for folder, root in self._roots.items():
            for tree in root.files.trees:
                self.modules.memo.touch(("tree", tree))
            if root.files.trees or self._settings_used.get(folder) != self._settings_now(folder):
                self.reports.pop(folder, None)

    def _listed(self) -> set[str]:
        return {os.path.join(folder, name) for folder, names in self.discovery.folders.items() for name in names}

    def _settings_now(self, folder: str) -> Settings | None:
        with suppress(InputError):
            return self.settings.nearest(folder)
        return None

    def files_of_interest(self) -> set[str]:
        """Every file that was read or looked for."""
        found = self.documents.loaded() | {os.path.join(top, SETTINGS_FILE) for top in (*self.folders, *self.roots)}
        for root in self._roots.values():
            found |= root.watched | root.files.paths
        return found | self._listed()

    def folders_of_interest(self) -> set[str]:
        """Every folder in which a new file could matter."""
        found = {folder for report in self.reports.values() for folder in report.folders}
        return found.union(self.discovery.folders, *(root.files.trees for root in self._roots.values()))

    def roots_using(self, path: str) -> list[str]:
        """The roots whose findings may lie in a file, its own folder first."""
        folder = os.path.dirname(path)
        found = [root for root in self.roots if self._may_use(root, folder, path)]
        return sorted(found, key=lambda root: root != folder)

    def _may_use(self, root: str, folder: str, path: str) -> bool:
        if root in self.reports:
            return self._reads(root, folder, path)
        return is_within(path, os.path.join(root, ".terraform")) or folder in self.callers.reach([root])


def _is_worth_keeping(key: CellKey, plans: set[Plan]) -> bool:
    owner = key[1] if len(key) > 1 else None
    if isinstance(owner, Plan):
        return owner in plans
    # A module's validation is shared by all the roots that call it.
    return isinstance(owner, Scope) and owner.plan.validating and len(key) == 2
