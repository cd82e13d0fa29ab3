"""Defines `Snapshot`, which gives the roots, deployments and plans for one version of the files and options."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Final

from tfkeys.config.deployments import Deployment
from tfkeys.config.module import is_config_file
from tfkeys.config.patterns import is_glob
from tfkeys.deployments.environments import Environments, unknown_environment
from tfkeys.deployments.memory import Memory
from tfkeys.deployments.modules import ModuleSources
from tfkeys.deployments.options import Options, StateOptions
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.repository.model import Repository
from tfkeys.deployments.repository.search import Extent
from tfkeys.deployments.repository.units import unit_at
from tfkeys.deployments.root import Root, load_root
from tfkeys.deployments.root_folders import root_folders
from tfkeys.deployments.root_inputs import RootInputs, inputs_of
from tfkeys.deployments.unit_plans import sources_for, unit_with_outputs
from tfkeys.evaluation.memo import Table, memoised_eagerly, memoised_lasting
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, RootFacts, RootInput, RootSetup
from tfkeys.evaluation.worlds import NewEnvironment
from tfkeys.faults import InternalError
from tfkeys.files.disk import InputError
from tfkeys.files.function_files import CopiedFiles, RootFiles
from tfkeys.files.view import Files
from tfkeys.paths import is_within, outermost, real_path, repository_of
from tfkeys.terragrunt.units import Unit, UnitName
from tfkeys.values.errors import LimitError


class Snapshot:
    """An unchanging view of the files and options, which gives their roots, deployments and plans on demand.

    `edited` gives a trial snapshot, to ask "what if". A trial shares all that its edits leave alone, and is valid until
    the `Workspace` takes in the next change.
    """

    def __init__(
        self, files: Files, extent: Extent, options: Options, memory: Memory, origin: Snapshot | None = None
    ) -> None:
        self.files: Final = files
        self.memo: Final = files.memo
        self.options: Final = options
        self.memory: Final = memory
        self.sources: Final = ModuleSources(files)
        # The folders that the user asked about.
        self.asked: Final = Repository(files, extent)
        # For a trial, the snapshot that has the files as they really are. Otherwise itself.
        self.origin: Final[Snapshot] = origin or self
        # The faults of tfkeys itself that were met, until a shell takes them to show.
        self.faults: Final[list[InternalError]] = origin.faults if origin else []
        # The snapshot under which its results are memoised, which is another only after `with_states`.
        self._owner: Final = self

    def edited(self, texts: Mapping[str, str | None]) -> Snapshot:
        """Return a trial snapshot in which some files have other texts.

        A text of None means that the file does not exist.
        """
        return Snapshot(self.files.edited(texts), self.asked.extent, self.options, self.memory, self.origin)

    def with_states(self, states: StateOptions) -> Snapshot:
        """Return a copy of this snapshot with other options about what is deployed. The two share every plan."""
        other = copy.copy(self)
        vars(other).update(options=self.options._replace(states=states))
        return other

    @property
    def folders(self) -> Sequence[str]:
        return self.asked.extent.tops

    @property
    def repository(self) -> Repository:
        """Return the index of the whole repository, including folders that the user did not ask about but an
        edit could affect.
        """
        return Repository(self.files, _whole_extent(self._owner))

    @property
    def roots(self) -> Sequence[str]:
        """Return the root modules in the folders that the user asked about."""
        return _roots(self._owner)

    def root(self, folder: str) -> Root:
        """Load any folder as a root module, and return what its deployments share. Raises InputError."""
        return _root(self._owner, None, folder)

    def deployments(self, root: str) -> Sequence[Deployment]:
        """Return the deployments of a root that the options select.

        `listing.py` finds the others. Raises InputError.
        """
        return _deployments(self._owner, root)

    def unit_of(self, deployment: Deployment) -> Unit | None:
        name = _unit_name(deployment)
        return name and unit_with_outputs(self._owner, name)

    def inputs(self, deployment: Deployment) -> RootInputs:
        """Return the values that a deployment gives the root's variables, and the var files that it uses.

        Raises InputError.
        """
        return _inputs(self._owner, deployment)

    def plan(self, deployment: Deployment) -> Plan:
        """Return the plan of any deployment, whether or not `deployments` lists it. Raises InputError."""
        return _plan(self._owner, deployment)

    def roots_using(self, path: str) -> Sequence[str]:
        """Return the root modules that use a file, and so may have findings in it.

        The file's own folder comes first.
        """
        return _roots_using(self._owner, path)

    def modules_in(self, folder: str, roots: Iterable[str]) -> Iterator[tuple[Deployment, Module]]:
        """Yield each call of the module in `folder` in the deployments of these roots, as the deployment and
        the called module.
        """
        for root in roots:
            with suppress(InputError, LimitError):
                for deployment in self.deployments(root):
                    yield from (
                        (deployment, module) for module in self.plan(deployment).modules if module.folder == folder
                    )

    @property
    def owners(self) -> tuple[object, ...]:
        """Return the objects that key this snapshot's lasting results in the cache, so that those can be kept
        or freed.
        """
        return self._owner, self.files, self.options.states

    def tidy(self) -> None:
        """Free the intermediate cached results that no file open in the editor needs."""
        self.memory.tidy(self.memo, also_keep=self.owners)


@memoised_eagerly
def _roots(snapshot: Snapshot) -> list[str]:
    return root_folders(snapshot.asked, snapshot.options)


@memoised_lasting
def _whole_extent(snapshot: Snapshot) -> Extent:
    """Return the folders to search for everything that an edit could affect: normally the whole git repository.

    Outside a repository the working directory is used, unless it holds the user's home folder.
    """
    named = {*snapshot.folders, *snapshot.asked.extent.lone_folders}
    tops = {repository_of(folder) or folder for folder in named}
    if not all(map(repository_of, named)):
        home = real_path(os.path.expanduser("~"))
        tops |= {folder for folder in snapshot.files.bounds.folders if not is_within(home, folder)}
    return Extent(outermost(tops), is_whole=True)


@memoised_eagerly
def _root(snapshot: Snapshot, unit: UnitName | None, folder: str) -> Root:
    files = snapshot.files
    return load_root(files, folder, snapshot.asked.units, snapshot.options, unit and unit_at(files, unit))


def _unit_name(deployment: Deployment) -> UnitName | None:
    return UnitName(deployment.unit, deployment.entry) if deployment.unit else None


@memoised_eagerly
def _deployments(snapshot: Snapshot, folder: str) -> list[Deployment]:
    root, units, options = snapshot.root(folder), snapshot.asked.units, snapshot.options
    # The folder of a unit whose module we lack may have nothing to plan.
    if units.listed_under(folder) and not (root.definitions.files or units.running(folder)):
        return []
    environments = root.settings.environments
    # Which names a glob or a unit gives shows only once every root is known.
    if options.environments and not (
        units.by_root or any(is_glob(var_file) for env in environments for var_file in env.var_files)
    ):
        for pattern in options.environments:
            if fault := unknown_environment(pattern, [environment.name for environment in environments]):
                raise InputError(fault)
    return Environments(folder, root.settings, snapshot.files).deployments(units.running(folder), options)


@memoised_eagerly
def _inputs(snapshot: Snapshot, deployment: Deployment) -> RootInputs:
    setup = _setup(snapshot, _unit_name(deployment), deployment.root)
    definitions = setup.sources.definitions(setup.folder, setup.engine)
    return inputs_of(deployment, snapshot.unit_of(deployment), definitions, snapshot.files, snapshot.options)


@memoised_eagerly
def _input_table(snapshot: Snapshot, deployment: Deployment) -> Table[str, RootInput]:
    """Return a deployment's variable values as a table.

    After an edit this updates the same table, so that only the readers of a changed variable run again.
    """
    table: Table[str, RootInput] = snapshot.memo.previous_result() or Table(snapshot.memo)
    table.replace(snapshot.inputs(deployment).values)
    return table


@memoised_eagerly
def _setup(snapshot: Snapshot, name: UnitName | None, folder: str) -> RootSetup:
    root, previous = _root(snapshot, name, folder), snapshot.memo.previous_result()
    facts = previous.facts if previous else RootFacts(snapshot.memo)
    facts.installed.replace(root.installed)
    facts.locked.replace(root.locked)
    own_files = RootFiles(folder, snapshot.files)
    setup = RootSetup(snapshot.sources, folder, root.engine, root.catalog, own_files, facts)
    if name and (unit := unit_at(snapshot.files, name)):
        return setup._replace(
            sources=sources_for(snapshot, name, folder), files=CopiedFiles(own_files, unit.own_folder)
        )
    return setup


@memoised_lasting
def _plan(snapshot: Snapshot, deployment: Deployment) -> Plan:
    setup = _setup(snapshot, _unit_name(deployment), deployment.root)
    return Plan(setup, _input_table(snapshot, deployment), NewEnvironment(), deployment.workspace)


@memoised_lasting
def _roots_using(snapshot: Snapshot, path: str) -> list[str]:
    folder = os.path.dirname(path)
    return sorted((root for root in snapshot.roots if _may_use(snapshot, root, path)), key=lambda root: root != folder)


def _may_use(snapshot: Snapshot, root: str, path: str) -> bool:
    if os.path.dirname(path) in _reached_from(snapshot, root) | snapshot.asked.units.folders_added_to(root):
        return True
    if snapshot.files.is_downloaded(path):
        return is_within(path, os.path.join(root, snapshot.options.data_folder)) or _borrows(snapshot, root, path)
    if is_config_file(os.path.basename(path)):
        return False
    if any(path in unit.files for unit in snapshot.asked.units.listed_under(root)):
        return True
    with suppress(InputError):
        return any(path in snapshot.inputs(deployment).var_files for deployment in snapshot.deployments(root))
    return False


@memoised_eagerly
def _reached_from(snapshot: Snapshot, root: str) -> set[str]:
    return folders_reached_from(snapshot.files, [root])


def _borrows(snapshot: Snapshot, root: str, path: str) -> bool:
    """Return whether a root uses a module at this path that another root or `tfkeys get` downloaded.

    Only roots with a file open in the editor are asked, because asking them all would be slow.
    """
    return root in snapshot.memory.warm_roots and any(snapshot.modules_in(os.path.dirname(path), [root]))
