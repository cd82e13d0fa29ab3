"""One root: its engine, its inputs, and a plan for each of its deployments."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from tfkeys.config.deployments import Deployment
from tfkeys.config.engine_choice import VERSION_FILES, detect_engine
from tfkeys.config.manifest import InstalledModule, parse_manifest
from tfkeys.config.patterns import is_glob
from tfkeys.config.settings import Settings
from tfkeys.config.versions import locked_versions
from tfkeys.engines import NEWEST, TOFU, Engine
from tfkeys.evaluation.definitions import Definitions
from tfkeys.evaluation.memo import Table
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import RootFacts, RootInput, RootSetup
from tfkeys.evaluation.worlds import NewEnvironment
from tfkeys.providers.catalog import Catalog
from tfkeys.syntax.outline import SourceFile
from tfkeys.terragrunt.units import Unit
from tfkeys.workspace.deployments import DeploymentList, inside_repository, unknown_environment
from tfkeys.workspace.disk import InputError, Unreadable, is_within, lineage, load
from tfkeys.workspace.files import RootFiles
from tfkeys.workspace.module_cache import ModuleCache
from tfkeys.workspace.options import Options
from tfkeys.workspace.root_inputs import RootInputs
from tfkeys.workspace.units import CopiedFiles, Units

LOCK_FILE = ".terraform.lock.hcl"
MAX_WARM_PLANS = 8


class Root:
    def __init__(self, folder: str, modules: ModuleCache, options: Options) -> None:
        self.folder = folder
        self._documents = modules.documents
        self._modules = modules
        self._options = options
        # What it was loaded with. None until `load`, and again once a file that it read has changed.
        self.settings: Settings | None = None
        self.files = RootFiles(folder, modules.documents, modules.memo)
        self.deployments: list[Deployment] = []
        self.units = Units(self._documents)
        # The units that would run from here, if we had their modules.
        self.units_without_module: list[Unit] = []
        # Whether the user has said which var files apply.
        self.selects_var_files = False
        self.engine_reason = ""
        self._setup = RootSetup(
            modules, folder, Engine(TOFU, NEWEST[TOFU]), modules.catalog, self.files, RootFacts(modules.memo)
        )
        self._plans: dict[Deployment, Plan] = {}
        # Those that its listed deployments read.
        self.var_files: dict[str, SourceFile] = {}
        # Files that could not be used, each with the cause.
        self.unreadable: dict[str, str] = {}
        # Every file whose change, or appearance, would matter.
        self.watched: set[str] = set()
        # The folders in which a glob looked for var files.
        self.globbed: set[str] = set()
        self._catalog: tuple[object, Catalog] = ((), modules.catalog)

    def load(self, settings: Settings, units: Units) -> None:
        """Read the inputs again. Only those that differ invalidate anything. Raises InputError."""
        self.var_files, self.unreadable, self.watched = {}, {}, set()
        self.units, here = units, units.by_root.get(self.folder, [])
        self.watched.update(*map(units.files_read_by, here))
        running = units.running(self.folder)
        self.units_without_module = [unit for unit in here if unit not in running]
        engine, self.engine_reason = self._choose_engine(settings, running[0].folder if running else self.folder)
        setup = self._setup._replace(engine=engine, catalog=self._load_catalog(settings))
        kept = self._plans if setup == self._setup else {}
        self._setup = setup
        self._load_facts()
        # The folder of a unit whose module we lack may have nothing to plan.
        is_empty = bool(here) and not self.definitions.files
        self.deployments = [] if is_empty else self._list_deployments(settings, running)
        self.selects_var_files = any(deployment.name for deployment in self.deployments)
        self._plans = {it: kept[it] for it in self.deployments if it in kept}
        for deployment in self.deployments:
            inputs = self._inputs(deployment)
            self.var_files |= inputs.var_files
            self.selects_var_files |= inputs.has_chosen_file
            self._plans.setdefault(deployment, self._new_plan(deployment, {})).inputs.replace(inputs.values)
        self.settings = settings

    def plan(self, deployment: Deployment) -> Plan:
        if deployment not in self._plans:
            self._plans[deployment] = self._new_plan(deployment, self._inputs(deployment).values)
        return self._plans[deployment]

    def _new_plan(self, deployment: Deployment, inputs: Mapping[str, RootInput]) -> Plan:
        setup, unit_folder = self._setup, os.path.dirname(deployment.unit)
        if deployment.unit:
            setup = setup._replace(files=CopiedFiles(self.files, unit_folder))
        return Plan(setup, Table(self._modules.memo, inputs), NewEnvironment(), deployment.workspace)

    @property
    def warm_plans(self) -> list[Plan]:
        """Those whose intermediate results are worth their memory while the root is being edited."""
        return list(islice(self._plans.values(), MAX_WARM_PLANS))

    @property
    def engine(self) -> Engine:
        return self._setup.engine

    @property
    def definitions(self) -> Definitions:
        return self._modules.definitions(self.folder, self.engine)

    @property
    def selected_workspace(self) -> str:
        return (self._left_by_init(os.path.join(self._options.data_folder, "environment")) or "").strip()

    def reads(self, path: str) -> bool:
        """Whether its inputs, or a function such as `file()`, looked at a file."""
        if os.path.dirname(path) in self.globbed:
            return True
        return path in self.watched or path in self.files.paths or any(is_within(path, it) for it in self.files.trees)

    def _text(self, path: str) -> str | None:
        self.watched.add(path)
        try:
            return self._documents.text(path)
        except Unreadable as error:
            self.unreadable[path] = str(error)
            return None

    def _left_by_init(self, name: str) -> str | None:
        """`.terraform` may be a link that came with the repository."""
        path = os.path.join(self.folder, name)
        return self._text(path) if self._documents.may_read(os.path.realpath(os.path.dirname(path))) else None

    def _choose_engine(self, settings: Settings, working_folder: str) -> tuple[Engine, str]:
        """A version manager looks upward from the folder in which the user works."""
        if self._options.engine:
            return self._options.engine, "as asked"
        if settings.engine:
            return settings.engine, ".tfkeys.toml"
        paths = [os.path.join(folder, name) for folder in lineage(working_folder) for name in VERSION_FILES]
        version_files = {path: text for path in paths if (text := self._text(path))}
        lock, names = self._text(os.path.join(working_folder, LOCK_FILE)) or "", self._documents.names(self.folder)
        uses_tofu = any(name.endswith((".tofu", ".tofu.json")) for name in names) or '"tofu init"' in lock
        blocks = self._modules.definitions(self.folder, Engine(TOFU, NEWEST[TOFU] if uses_tofu else (0, 0, 0)))
        return detect_engine(version_files, blocks.settings, uses_tofu)

    def _load_catalog(self, settings: Settings) -> Catalog:
        paths = [inside_repository(settings, path, self._documents) for path in settings.provider_schemas]
        paths = [*self._options.provider_schemas, *paths]
        self.watched.update(paths)
        stamps = tuple((path, os.path.exists(path) and os.path.getmtime(path)) for path in paths)
        if stamps != self._catalog[0]:
            self._catalog = stamps, _catalog_of(stamps) if stamps else self._modules.catalog
        return self._catalog[1]

    def _load_facts(self) -> None:
        installed: dict[str, InstalledModule] = {}
        manifest = os.path.normpath(os.path.join(self.folder, self._options.data_folder, "modules", "modules.json"))
        try:
            if (text := self._text(manifest)) is not None:
                installed = parse_manifest(text)
        except ValueError as error:
            self.unreadable[manifest] = f"it is corrupt ({error}); delete it and run `{self.engine.product} init`"
        self._setup.facts.installed.replace(installed)
        self.watched.add(lock_path := os.path.join(self.folder, LOCK_FILE))
        lock = self._documents.parsed(lock_path)
        self._setup.facts.locked.replace(locked_versions(lock) if lock else {})

    def _list_deployments(self, settings: Settings, units: Sequence[Unit]) -> list[Deployment]:
        environments = settings.environments
        # Which names a glob or a unit gives shows only once every root is known.
        if not self.units.paths and not any(is_glob(path) for it in environments for path in it.var_files):
            for pattern in self._options.environments:
                if fault := unknown_environment(pattern, [it.name for it in environments]):
                    raise InputError(fault)
        listing = DeploymentList(self.folder, settings, self._documents)
        self.globbed = listing.listed
        try:
            return listing.deployments(units, self._options, self.selected_workspace)
        finally:
            self.watched |= listing.watched

    def unit_of(self, deployment: Deployment) -> Unit | None:
        return self.units.get(deployment.unit) if deployment.unit else None

    def _inputs(self, deployment: Deployment) -> RootInputs:
        inputs = RootInputs(deployment, self.unit_of(deployment), self.definitions, self._documents, self._options)
        self.watched |= inputs.watched
        return inputs


@lru_cache(maxsize=4)
def _catalog_of(stamps: tuple[tuple[str, object], ...]) -> Catalog:
    def checked(text: str) -> Any:
        document = json.loads(text)
        Catalog([document])
        return document

    return Catalog([load(path, "provider schema", checked) for path, _ in stamps])
