"""Finds the Terragrunt units under some folders, and the module that each one runs.

Here the outputs of every dependency are opaque, so finding the units evaluates no module. `Snapshot.unit_of` reads a
unit again with those outputs.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.module import is_config_file
from tfkeys.config.module_sources import terragrunt_request
from tfkeys.config.settings import Environment
from tfkeys.config.terragrunt import calls_folder, ends_in_folder
from tfkeys.deployments.modules import borrowed_copy
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.repository.search import HCL_SUFFIXES, Extent, pattern_rule, search
from tfkeys.deployments.settings import settings_for
from tfkeys.deployments.unit_modules import folders_called_by_additions, templates_of, unit_module
from tfkeys.evaluation.memo import key_of
from tfkeys.files.checkout import remote_urls
from tfkeys.files.disk import InputError
from tfkeys.files.function_files import RootFiles
from tfkeys.files.view import Files, from_files
from tfkeys.functions.context import FileAccess, OutOfReach
from tfkeys.paths import canonical, lineage, repository_of
from tfkeys.syntax.outline import SourceFile
from tfkeys.terragrunt.configs import Config, Surroundings
from tfkeys.terragrunt.dependencies import OutputsOf
from tfkeys.terragrunt.environment import Variables
from tfkeys.terragrunt.files import STACK_FILE, STACK_FOLDER, UNIT_FILES
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.terragrunt.stacks import StackUnit, units_of_stack
from tfkeys.terragrunt.units import Unit, UnitName, read_unit

# A unit with no source is its own module if it generates one of these. A file that units include seldom does.
_MAKE_A_MODULE = ("resource", "data", "module", "output")


class Units(NamedTuple):
    files: Files
    extent: Extent

    @property
    def all(self) -> list[Unit]:
        return [self.at(name) for names in self.by_root.values() for name in names]

    @property
    def by_root(self) -> dict[str, tuple[UnitName, ...]]:
        """Return the units that run each folder. A unit whose module we lack is under its own folder or its stack's."""
        return _by_root(self.files, self.extent)

    @property
    def folders(self) -> set[str]:
        return {folder for unit in self.all for folder in (unit.folder, unit.own_folder)}

    @property
    def parts_of_modules(self) -> set[str]:
        """Return the folders whose Terraform files reach a plan only through a unit, and so make no root of
        their own.
        """
        return _parts_of_modules(self.files, self.extent)

    @property
    def giving_generated_code(self) -> set[str]:
        """Return the Terragrunt files and the templates in which the text of generated files is written."""
        return _giving_generated_code(self.files, self.extent)

    def at(self, name: UnitName) -> Unit:
        """Return the unit with this name, which must exist."""
        unit = unit_at(self.files, name)
        assert unit is not None, "no such unit"
        return unit

    def listed_under(self, folder: str) -> list[Unit]:
        return [self.at(name) for name in _listed_under(self.files, self.extent, folder)]

    def running(self, folder: str) -> list[Unit]:
        """Return the units that run the module in a folder."""
        return [unit for unit in self.listed_under(folder) if self.root_of(unit)]

    def root_of(self, unit: Unit) -> str | None:
        """Return the folder of the module that a Terragrunt unit runs, or None if tfkeys cannot find it."""
        return root_of_unit(self.files, unit.name)

    def stands_in(self, unit: Unit) -> bool:
        """Return whether the unit's source is a `ref` of this repository, for which today's files stand in."""
        is_versioned = unit.source.kind in (SourceKind.PINNED, SourceKind.NOT_INSTALLED)
        return (
            is_versioned
            and unit.source.folder is not None
            and self.root_of(unit) == self.files.real(unit.source.folder)
        )

    def home_of(self, root: str) -> str:
        """Return the folder whose settings govern a root. A downloaded module takes those of the unit that runs it."""
        names = _listed_under(self.files, self.extent, root) if self.files.is_downloaded(root) else ()
        return os.path.dirname(names[0].path) if names else root

    def perhaps_running(self, folder: str) -> list[Unit]:
        """Return the units that tfkeys could not follow, and that may run the module in a folder."""
        return [self.at(name) for name in _perhaps_running(self.files, self.extent, folder)]

    def running_neighbours(self, folder: str) -> list[Unit]:
        """Return, for each module in the same parent folder as `folder`, the first Terragrunt unit that runs it."""
        beside = (root for root in self.by_root if os.path.dirname(root) == os.path.dirname(folder))
        return [unit for root in beside for unit in self.running(root)[:1]]

    def may_run(self, folder: str) -> bool:
        """Return whether some Terragrunt file outside the resolved units seems to name this folder as its source."""
        parsed = map(self.files.parsed, _unresolved_files(self.files, self.extent))
        return any(file and calls_folder(file, folder) for file in parsed)

    def folders_added_to(self, root: str) -> set[str]:
        """Return the folders of the code that units add to a root, and of the modules that this code calls."""
        return _folders_added_to(self.files, self.extent, root)


@from_files
def unit_at(files: Files, name: UnitName) -> Unit | None:
    """Return the Terragrunt unit with this name, or None if there is none. Its dependencies' outputs are opaque."""
    return read_with_outputs(files, name, lambda _: None)


def read_with_outputs(files: Files, name: UnitName, outputs_of: OutputsOf) -> Unit | None:
    """Read a Terragrunt unit, taking the outputs of each of its dependencies from `outputs_of`."""
    folder = os.path.dirname(name.path)
    stack = _in_stack(files, folder, name.environment)
    surroundings = stack.surroundings if stack else Surroundings(_variables(files, folder, name.environment))
    unit = read_unit(name, _UnitFiles(files), surroundings._replace(outputs_of=outputs_of), stack)
    return unit and unit._replace(environment=_environments(files, folder).get(name.environment, Environment()))


@from_files
def dependency_in(files: Files, folder: str, environment: str) -> UnitName | None:
    """Return the unit in a folder, as a unit that runs in the environment sees it."""
    folder = files.real(folder)
    environment = environment if environment in _environments(files, folder) else ""
    names = (UnitName(os.path.join(folder, name), environment) for name in UNIT_FILES)
    return next((name for name in names if unit_at(files, name)), None)


@from_files
def _direct_dependencies(files: Files, name: UnitName) -> list[UnitName]:
    unit = unit_at(files, name)
    if unit is None:
        return []
    found = (dependency_in(files, folder, name.environment) for folder in unit.dependencies)
    return [dependency for dependency in found if dependency]


@from_files
def dependencies_of(files: Files, name: UnitName) -> set[UnitName]:
    """Return the units whose outputs a unit may read, at any depth. It is among them itself if they form a cycle."""
    found: set[UnitName] = set()
    pending = [name]
    while pending:
        new = set(_direct_dependencies(files, pending.pop())) - found
        found |= new
        pending += new
    return found


@from_files
def root_of_unit(files: Files, name: UnitName) -> str | None:
    """Return the folder of the module that a Terragrunt unit runs, or None if tfkeys does not have that module."""
    unit = unit_at(files, name)
    if unit is None:
        return None
    folder = unit.source.folder and files.real(unit.source.folder)
    if unit.source.kind is SourceKind.NOT_INSTALLED:
        folder = borrowed_copy(files, terragrunt_request(unit.source.text), Config.engine) or folder
    if not (folder and files.may_read(folder) and files.entries(folder).is_folder):
        return None
    if any(map(is_config_file, files.names(folder))):
        return folder
    module = unit_module(files, unit, folder)
    blocks = (block for file in module.generated.values() for block in file.code.file.body.blocks)
    return folder if module.copied or any(block.type in _MAKE_A_MODULE for block in blocks) else None


def _environments(files: Files, folder: str) -> Mapping[str, Environment]:
    """Return, by name, the environments that have an `env` table in the tfkeys settings for a folder."""
    # A faulty settings file is reported by the roots that it governs.
    with suppress(InputError):
        return {each.name: each for each in settings_for(files, folder).environments if each.env is not None}
    return {}


def _environments_for(files: Files, folder: str) -> list[str]:
    """Return the names of the environments in which the unit in a folder runs.

    If no environment applies to it, it runs once, under the empty name.
    """
    names = [
        name
        for name, environment in _environments(files, folder).items()
        if not environment.roots or pattern_rule(settings_for(files, folder).folder, environment.roots)(folder + os.sep)
    ]
    return names or [""]


def _variables(files: Files, folder: str, environment: str) -> Variables:
    chosen = _environments(files, folder).get(environment, Environment()).env
    return Variables(chosen or {}, files.bounds.process_environment)


@from_files
def _stack_units(files: Files, path: str, environment: str) -> dict[str, StackUnit]:
    """Return the units that a Terragrunt stack file creates, keyed by their folders."""
    variables = _variables(files, os.path.dirname(path), environment)
    return {unit.folder: unit for unit in units_of_stack(path, _UnitFiles(files), variables)}


def _in_stack(files: Files, folder: str, environment: str) -> StackUnit | None:
    """Return the unit that a Terragrunt stack file in a folder above creates in `folder`, or None.

    The outermost stack comes first, since an inner one may be a copy that Terragrunt has left on the disk.
    """
    for above in reversed(lineage(folder)):
        path = os.path.join(above, STACK_FILE)
        if (
            files.may_read(above)
            and files.exists(path)
            and (unit := _stack_units(files, path, environment).get(folder))
        ):
            return unit
    return None


def _hcl_files(files: Files, extent: Extent) -> list[str]:
    listed = search(files, extent).folders.items()
    return sorted(
        os.path.join(folder, name) for folder, names in listed for name in names if name.endswith(HCL_SUFFIXES)
    )


def _unit_names(files: Files, extent: Extent) -> Iterator[UnitName]:
    """Yield the name of every Terragrunt unit, once for each environment that it runs in.

    A folder that a stack copies is only a template, so its copies are yielded and it is not.
    """
    paths = _hcl_files(files, extent)
    created = [
        (path, UnitName(os.path.join(folder, UNIT_FILES[0]), environment), unit)
        for path in paths
        if os.path.basename(path) == STACK_FILE
        for environment in ("", *_environments(files, os.path.dirname(path)))
        for folder, unit in _stack_units(files, path, environment).items()
        if environment in _environments_for(files, folder)
    ]
    copied = {
        files.real(folder)
        for path, _, unit in created
        for pair in unit.surroundings.copies.folders
        for folder in pair
        if folder != os.path.dirname(path)
    }
    yield from (name for path, name, _ in created if os.path.dirname(path) not in copied)
    for path in paths:
        if os.path.basename(path) in UNIT_FILES and os.path.dirname(path) not in copied:
            yield from (UnitName(path, name) for name in _environments_for(files, os.path.dirname(path)))


@from_files
def _by_root(files: Files, extent: Extent) -> dict[str, tuple[UnitName, ...]]:
    units = [unit for name in sorted(set(_unit_names(files, extent))) if (unit := unit_at(files, name))]
    # The file that others include is often called terragrunt.hcl too.
    included = {canonical(path) for unit in units for path in unit.included}
    found: dict[str, list[UnitName]] = {}
    for unit in units:
        if unit.path not in included and ((root := root_of_unit(files, unit.name)) or unit.source.text != "."):
            found.setdefault(root or "".join(unit.folder.partition(os.sep + STACK_FOLDER)[:2]), []).append(unit.name)
    return {root: tuple(names) for root, names in found.items()}


# It reads every unit, to learn which module each runs. That does not make every root depend on every unit's inputs.
UNIT_INDEX = key_of(_by_root)[0]


@from_files
def _listed_under(files: Files, extent: Extent, folder: str) -> tuple[UnitName, ...]:
    """Return the unit files of one root.

    This is cached apart, so a change to another root's units does not invalidate it.
    """
    return _by_root(files, extent).get(folder, ())


@from_files
def _folders_added_to(files: Files, extent: Extent, root: str) -> set[str]:
    found: set[str] = set()
    for unit in Units(files, extent).running(root):
        module = unit_module(files, unit, root)
        found |= set(map(os.path.dirname, [*module.copied, *templates_of(unit)]))
        found |= folders_reached_from(files, folders_called_by_additions(files, module))
    return found


@from_files
def _parts_of_modules(files: Files, extent: Extent) -> set[str]:
    units = Units(files, extent)
    templates = {path for unit in units.all for path in templates_of(unit)}
    found = {
        folder
        for folder in set(map(os.path.dirname, templates))
        if all(os.path.join(folder, name) in templates for name in files.names(folder) if is_config_file(name))
    }
    for root in units.by_root:
        for unit in units.running(root):
            found |= folders_called_by_additions(files, unit_module(files, unit, root))
    return found | units.folders


@from_files
def _giving_generated_code(files: Files, extent: Extent) -> set[str]:
    generated = (file for unit in Units(files, extent).all for file in unit.generated if file.label != "remote_state")
    return {piece.span.path for file in generated for piece in file.pieces}


@from_files
def _unfollowed(files: Files, extent: Extent) -> list[UnitName]:
    units = Units(files, extent)
    return [unit.name for unit in units.all if not units.root_of(unit)]


@from_files
def _perhaps_running(files: Files, extent: Extent, folder: str) -> list[UnitName]:
    def may_run(unit: Unit) -> bool:
        if unit.source.kind is SourceKind.NOT_INSTALLED:
            return ends_in_folder(unit.source.text, folder)
        if unit.possible_folders:
            return folder in map(files.real, unit.possible_folders)
        return unit.source.kind is SourceKind.OPAQUE and ends_as_written(unit)

    def ends_as_written(unit: Unit) -> bool:
        """Return whether the unit's source, which tfkeys could not evaluate, may be the module in `folder`.

        It may be any module, unless its text shows how it ends.
        """
        file = files.parsed(unit.source_place.anchor.path)
        return file is not None and not unit.omission and calls_folder(file, folder, if_unsure=True)

    return [name for name in _unfollowed(files, extent) if may_run(Units(files, extent).at(name))]


@from_files
def _unresolved_files(files: Files, extent: Extent) -> Sequence[str]:
    units = Units(files, extent)
    resolved = {path for unit in units.all if units.root_of(unit) for path in (unit.file, *unit.included)}
    return [path for path in _hcl_files(files, extent) if path not in resolved]


class _UnitFiles(NamedTuple):
    """Gives Terragrunt evaluation its access to files. Implements `terragrunt.files.UnitFiles`."""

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

    def remotes(self, repository: str) -> list[str]:
        return remote_urls(self.files, repository)

    def seen_from(self, folder: str) -> FileAccess:
        return RootFiles(folder, self.files)
