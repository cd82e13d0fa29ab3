"""The Terragrunt units among some folders, and the module that each one runs."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from tfkeys.config.module import is_config_file
from tfkeys.config.module_sources import terragrunt_request
from tfkeys.config.terragrunt import calls_folder
from tfkeys.deployments.modules import borrowed_copy
from tfkeys.deployments.repository.search import HCL_SUFFIXES, Extent, search
from tfkeys.evaluation.memo import key_of
from tfkeys.files.function_files import RootFiles
from tfkeys.files.view import Files, from_files
from tfkeys.functions.context import FileAccess, OutOfReach
from tfkeys.paths import canonical, repository_of
from tfkeys.syntax.outline import SourceFile
from tfkeys.terragrunt.configs import Config
from tfkeys.terragrunt.files import UNIT_FILES
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.terragrunt.units import Unit, read_unit


class Units(NamedTuple):
    files: Files
    extent: Extent

    @property
    def all(self) -> list[Unit]:
        return [self.at(path) for paths in self.by_root.values() for path in paths]

    @property
    def by_root(self) -> dict[str, tuple[str, ...]]:
        """The files of the units that run each folder. A unit whose module we lack is under its own folder."""
        return _by_root(self.files, self.extent)

    @property
    def folders(self) -> set[str]:
        return {os.path.dirname(path) for paths in self.by_root.values() for path in paths}

    def at(self, path: str) -> Unit:
        """The unit of a `terragrunt.hcl` that is known to be there."""
        unit = unit_at(self.files, path)
        assert unit is not None, "no such unit"
        return unit

    def listed_under(self, folder: str) -> list[Unit]:
        return [self.at(path) for path in _listed_under(self.files, self.extent, folder)]

    def running(self, folder: str) -> list[Unit]:
        """The units that run the module in a folder."""
        return [unit for unit in self.listed_under(folder) if self.root_of(unit)]

    def root_of(self, unit: Unit) -> str | None:
        """The folder of the module that a unit runs. None if we do not have it."""
        return _root_of(self.files, unit.path)

    def home_of(self, root: str) -> str:
        """The folder whose settings govern a root. A downloaded module takes those of the unit that runs it."""
        paths = _listed_under(self.files, self.extent, root) if self.files.is_downloaded(root) else ()
        return os.path.dirname(paths[0]) if paths else root

    def may_run(self, folder: str) -> bool:
        """Whether a file seems to name the folder as its source, though it is no part of a unit that we resolved."""
        parsed = map(self.files.parsed, _unresolved_files(self.files, self.extent))
        return any(file and calls_folder(file, folder) for file in parsed)


@from_files
def unit_at(files: Files, path: str) -> Unit | None:
    return read_unit(path, _UnitFiles(files))


@from_files
def _root_of(files: Files, path: str) -> str | None:
    unit = unit_at(files, path)
    folder = unit and unit.source.folder and files.real(unit.source.folder)
    if unit and unit.source.kind is SourceKind.NOT_INSTALLED:
        folder = borrowed_copy(files, terragrunt_request(unit.source.text), Config.engine)
    return folder if folder and files.may_read(folder) and any(map(is_config_file, files.names(folder))) else None


def _hcl_files(files: Files, extent: Extent) -> list[str]:
    listed = search(files, extent).folders.items()
    return sorted(
        os.path.join(folder, name) for folder, names in listed for name in names if name.endswith(HCL_SUFFIXES)
    )


@from_files
def _by_root(files: Files, extent: Extent) -> dict[str, tuple[str, ...]]:
    paths = (path for path in _hcl_files(files, extent) if os.path.basename(path) in UNIT_FILES)
    units = [unit for path in paths if (unit := unit_at(files, path))]
    # The file that others include is often called terragrunt.hcl too.
    included = {canonical(path) for unit in units for path in unit.included}
    found: dict[str, list[str]] = {}
    for unit in units:
        root = _root_of(files, unit.path)
        if unit.path not in included and (root or unit.source.text != "."):
            found.setdefault(root or unit.folder, []).append(unit.path)
    return {root: tuple(paths) for root, paths in found.items()}


# It reads every unit, to learn which module each runs. That does not make every root depend on every unit's inputs.
UNIT_INDEX = key_of(_by_root)[0]


@from_files
def _listed_under(files: Files, extent: Extent, folder: str) -> tuple[str, ...]:
    """One root's part of `_by_root`, so that a change to another root's units leaves this one's results alone."""
    return _by_root(files, extent).get(folder, ())


@from_files
def _unresolved_files(files: Files, extent: Extent) -> Sequence[str]:
    units = Units(files, extent)
    resolved = {path for unit in units.all if units.root_of(unit) for path in (unit.path, *unit.included)}
    return [path for path in _hcl_files(files, extent) if path not in resolved]


class _UnitFiles(NamedTuple):
    """Implements `terragrunt.files.UnitFiles`."""

    files: Files

    def parsed(self, path: str) -> SourceFile | None:
        return self.files.parsed(canonical(path)) if self.exists(path) else None

    def exists(self, path: str) -> bool:
        if "\0" in path or not self.files.may_read(os.path.dirname(path := canonical(path))):
            raise OutOfReach
        return self.files.exists(path)

    def subfolders(self, folder: str) -> list[str]:
        return self.files.subfolders(folder)

    def repository(self, folder: str) -> str | None:
        return repository_of(folder)

    def seen_from(self, folder: str) -> FileAccess:
        return RootFiles(folder, self.files)
