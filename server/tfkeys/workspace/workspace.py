"""The snapshot that follows the disk and the editor, and what each change invalidates."""

import gc
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE, Settings
from tfkeys.paths import real_path
from tfkeys.terragrunt.sources import Source
from tfkeys.workspace.callers import Callers
from tfkeys.workspace.discovery import TOOL_FILE_SUFFIXES, VAR_FILE_SUFFIXES, Discovery
from tfkeys.workspace.disk import InputError, is_within, repository_of, without_byte_order_mark
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.module_cache import ModuleCache
from tfkeys.workspace.options import Options
from tfkeys.workspace.snapshot import Snapshot
from tfkeys.workspace.units import Units

# Room for the deepest expression, in the deepest module, that the limits allow.
# Python 3.10 puts every call on the C stack, of which Windows gives it 2 MB. More would crash it there.
_RECURSION_LIMIT = 3000 if sys.platform == "win32" and sys.version_info < (3, 11) else 6000
# Each takes about 60 bytes, with its trees and its validation.
_MAX_PARSED_CHARACTERS = 1_000_000


class Workspace(Snapshot):
    """Only what the user really did comes through here. To ask "what if", use `edited`."""

    def __init__(self, folders: Sequence[str], options: Options, also_readable: Sequence[str] = ()) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        tops = [real_path(folder) for folder in folders]
        repositories = filter(None, map(repository_of, tops))
        documents = Documents([*tops, *repositories, *map(real_path, also_readable)])
        data_folder = os.path.normpath(options.data_folder)
        if os.path.isabs(data_folder):
            documents.areas.add(data_folder := real_path(data_folder))
        if ".." not in data_folder.split(os.sep) and data_folder != ".":
            documents.downloads += (os.path.join(os.sep, data_folder, "modules", ""),)
        super().__init__(tops, options, ModuleCache(documents), Callers(documents))
        # Goes up with each change to a file.
        self.revision = 0
        self._lone: set[str] = set()
        self.discover()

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
        hcl_files = [path for path in listed if path.endswith(TOOL_FILE_SUFFIXES) and ".lock." not in path]
        self.units = Units(self.documents, hcl_files, self.modules)

    def add_lone_folder(self, folder: str) -> None:
        """Take in the module of a file that was opened by itself, but not the folders below it."""
        self._lone.add(folder)
        self.documents.areas |= {folder, repository_of(folder) or folder}
        self._outdate([*self._roots, *self.reports])
        self.layout_changed()

    def remove_lone_folder(self, folder: str) -> None:
        if folder in self._lone:
            self._lone.remove(folder)
            self.layout_changed()

    def tidy(self) -> None:
        roots = set(self.roots)
        for folder in (self._roots.keys() | self.reports.keys()) - roots:
            self._roots.pop(folder, None)
            self.reports.pop(folder, None)
        super().tidy()

    def free_memory(self) -> None:
        """Like `tidy`, but past a limit the parsed files go too. Changes to files are not followed after that."""
        # A base revision shares them with this snapshot.
        if self.documents.parsed_characters < _MAX_PARSED_CHARACTERS or self.options.base:
            self.tidy()
            return
        self._roots.clear()
        self.modules.forget_all()
        self.documents.forget_all()
        gc.collect()
        # What is left lasts for the whole run, so later collections need not walk it again.
        gc.freeze()

    def set_buffer(self, path: str, text: str | None) -> None:
        """An unsaved buffer's text, or None to go back to the disk."""
        if text is None:
            self.documents.buffers.pop(path, None)
        else:
            self.documents.buffers[path] = without_byte_order_mark(text)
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
            self._take_units(self.units, self.units.without([affected], self.documents))
            # A root that has no report cannot say what it read.
            known = self._roots.keys() | self.reports.keys()
            self._outdate(root for root in known if root not in self.reports or self._is_affected(root, affected))

    def _take_units(self, before: Units, now: Units) -> None:
        """A unit may have left one root for another."""
        self.units = now
        if now is not before:
            self._outdate(
                root for root in before.by_root.keys() | now.by_root.keys() if _runs(before, root) != _runs(now, root)
            )

    def _outdate(self, folders: Iterable[str]) -> None:
        for folder in list(folders):
            self.reports.pop(folder, None)
            if folder in self._roots:
                self._roots[folder].settings = None

    def layout_changed(self) -> None:
        """Files or folders may have appeared or gone. Editors that save by renaming cause this on every save."""
        listed, units = self._listed(), self.units
        self.settings.clear()
        self.discover()
        self._take_units(units, self.units)
        # An editor reports a folder that comes or goes as one change, whatever was in it.
        for path in (listed ^ self._listed()) | self.modules.out_of_date():
            self.changed(path)
            if path.endswith(VAR_FILE_SUFFIXES):
                self._outdate(root for root in self._roots if is_within(path, root))
        if has_moved := self.modules.relocate():
            self.units = Units(self.documents, self.units.paths, self.modules)
        if has_moved or units.paths != self.units.paths:
            self._outdate([*self._roots, *self.reports])
        for folder, root in self._roots.items():
            for tree in root.files.trees:
                self.modules.memo.touch(("tree", tree))
            if root.files.trees or root.globbed or root.settings is None or root.settings != self._settings_now(folder):
                self._outdate([folder])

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
        return found.union(self.discovery.folders, *(root.files.trees | root.globbed for root in self._roots.values()))


def _runs(units: Units, root: str) -> list[tuple[str, Source]]:
    return [(unit.path, unit.source) for unit in units.by_root.get(root, ())]
