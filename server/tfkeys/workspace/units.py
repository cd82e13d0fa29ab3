"""The Terragrunt units among some files, and the module that each one runs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property

from tfkeys.config.module import is_config_file
from tfkeys.config.module_sources import terragrunt_request
from tfkeys.config.terragrunt import calls_folder
from tfkeys.evaluation.memo import Memo
from tfkeys.functions.context import Files, OutOfReach
from tfkeys.paths import real_path
from tfkeys.syntax.outline import SourceFile
from tfkeys.terragrunt.configs import Config
from tfkeys.terragrunt.files import UNIT_FILES
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.terragrunt.units import Unit, read_unit
from tfkeys.workspace.disk import canonical, is_within, repository_of
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.files import RootFiles
from tfkeys.workspace.module_cache import ModuleCache
from tfkeys.workspace.other_tools import unanalysed_tools


class Units:
    """Each unit is read when it is first asked for, and again once a file that it read has changed."""

    def __init__(self, documents: Documents, paths: Iterable[str] = (), modules: ModuleCache | None = None) -> None:
        """`paths` are the files to look among. `modules` may have a remote source that Terragrunt has not fetched."""
        self._modules = modules
        self._documents = documents
        self.paths = sorted(paths)
        self._read: dict[str, tuple[Unit | None, _UnitFiles]] = {}

    def without(self, changed: Iterable[str], documents: Documents) -> Units:
        """These units once some files have changed. It is this very object if none of them read one."""
        changed = list(changed)
        stale = {path for path, (_, files) in self._read.items() if any(map(files.has_read, changed))}
        if not stale and documents is self._documents:
            return self
        copy = Units(documents, self.paths, self._modules)
        copy._read = {path: entry for path, entry in self._read.items() if path not in stale}
        return copy

    def get(self, path: str) -> Unit | None:
        """Any unit, whether or not it is among `paths`."""
        if path not in self._read:
            files = _UnitFiles(self._documents)
            self._read[path] = read_unit(path, files), files
        return self._read[path][0]

    def files_read_by(self, unit: Unit) -> set[str]:
        """With those that it looked for and did not find."""
        return self._read[unit.path][1].paths()

    @cached_property
    def all(self) -> list[Unit]:
        found = [unit for path in self.paths if os.path.basename(path) in UNIT_FILES and (unit := self.get(path))]
        # The file that others include is often called terragrunt.hcl too.
        included = {canonical(path) for unit in found for path in unit.included}
        return [unit for unit in found if unit.path not in included and (unit.source.text != "." or self.root_of(unit))]

    @cached_property
    def folders(self) -> set[str]:
        return {unit.folder for unit in self.all}

    @cached_property
    def other_tools(self) -> dict[str, str]:
        """Those that `paths` show and tfkeys does not analyse, each with the first of its files."""
        return unanalysed_tools(self.paths)

    @cached_property
    def by_root(self) -> dict[str, list[Unit]]:
        """A unit whose module we do not have is listed under its own folder, so that a report can say so."""
        found: dict[str, list[Unit]] = {}
        for unit in self.all:
            found.setdefault(self.root_of(unit) or unit.folder, []).append(unit)
        return found

    def root_of(self, unit: Unit) -> str | None:
        """The folder of the module that a unit runs. None if we do not have it."""
        folder = unit.source.folder and real_path(unit.source.folder)
        if self._modules and unit.source.kind is SourceKind.NOT_INSTALLED:
            folder = self._modules.copy_of(terragrunt_request(unit.source.text), Config.engine)
        if folder and self._documents.may_read(folder) and any(map(is_config_file, self._documents.names(folder))):
            return folder
        return None

    def home_of(self, root: str) -> str:
        """The folder whose settings govern a root. A downloaded module takes those of the unit that runs it."""
        is_download = root in self.by_root and self._documents.is_downloaded(root)
        return self.by_root[root][0].folder if is_download else root

    def running(self, folder: str) -> list[Unit]:
        return [unit for unit in self.by_root.get(folder, ()) if self.root_of(unit)]

    def may_run(self, folder: str) -> bool:
        """Whether a file seems to name the folder as its source, though it is no part of a unit that we resolved."""
        resolved = {path for unit in self.all if self.root_of(unit) for path in (unit.path, *unit.included)}
        files = (self._documents.parsed(path) for path in self.paths if path not in resolved and ".hcl" in path)
        return any(file and calls_folder(file, folder) for file in files)


class _UnitFiles:
    """Implements `terragrunt.files.UnitFiles`, and records what one unit looked at."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._paths: set[str] = set()
        self._views: dict[str, RootFiles] = {}

    def paths(self) -> set[str]:
        return self._paths.union(*(view.paths for view in self._views.values()))

    def has_read(self, path: str) -> bool:
        views = self._views.values()
        return path in self._paths or any(
            path in it.paths or any(is_within(path, top) for top in it.trees) for it in views
        )

    def parsed(self, path: str) -> SourceFile | None:
        return self._documents.parsed(canonical(path)) if self.exists(path) else None

    def exists(self, path: str) -> bool:
        if "\0" in path or not self._documents.may_read(os.path.dirname(path := canonical(path))):
            raise OutOfReach
        self._paths.add(path)
        return self._documents.exists(path)

    def subfolders(self, folder: str) -> list[str]:
        return sorted(name for name, is_folder in self._documents.listing(folder).items() if is_folder)

    def repository(self, folder: str) -> str | None:
        return repository_of(folder)

    def seen_from(self, folder: str) -> Files:
        if folder not in self._views:
            # A unit is read again as a whole, so the plans' memo need not know what it reads.
            self._views[folder] = RootFiles(folder, self._documents, Memo())
        return self._views[folder]


class CopiedFiles:
    """What `file()` sees in a unit's plan. Terragrunt copies the unit's own files over those of the module."""

    def __init__(self, module: RootFiles, unit_folder: str) -> None:
        self._module = module
        self._unit_folder = unit_folder

    def absolute(self, path: str) -> str:
        return self._module.absolute(path)

    def read(self, path: str) -> bytes | None:
        for candidate in self._candidates(path):
            if (content := self._module.read(candidate)) is not None:
                return content
        # A `generate` block or a hook may write it.
        raise OutOfReach

    def walk(self, path: str) -> list[str]:
        names = {name for candidate in self._candidates(path) for name in self._module.walk(candidate)}
        return sorted(name for name in names if not name.startswith(".terragrunt-cache/"))

    def _candidates(self, path: str) -> list[str]:
        is_copied = not (os.path.isabs(path) or os.path.normpath(path).startswith(("..", "~")))
        return [os.path.join(self._unit_folder, path), path] if is_copied else [path]
