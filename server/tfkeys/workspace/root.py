"""One root: its engine, its inputs, and a plan for each of its deployments."""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.manifest import MANIFEST, parse_manifest
from tfkeys.config.settings import Settings, nearest
from tfkeys.config.state import State, parse_state
from tfkeys.config.versions import VERSION_FILES, detect_engine, locked_versions
from tfkeys.engines import NEWEST, TOFU, Engine
from tfkeys.planning.definitions import Definitions
from tfkeys.planning.memo import Table
from tfkeys.planning.plan import Plan
from tfkeys.planning.scopes import PlanOptions, RootFacts, RootInput, RootSetup
from tfkeys.providers.catalog import Catalog
from tfkeys.syntax.outline import SourceFile
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import opaque
from tfkeys.workspace.discovery import VAR_FILE_SUFFIXES, pattern_rule
from tfkeys.workspace.disk import InputError, Unreadable, canonical, is_within, lineage, load, shown
from tfkeys.workspace.files import RootFiles
from tfkeys.workspace.module_cache import ModuleCache
from tfkeys.workspace.options import Options

LOCK_FILE = ".terraform.lock.hcl"
_SELECTED_WORKSPACE = os.path.join(".terraform", "environment")
_UNREAD = opaque(ANY, Cause(CauseKind.FAILED, "a var file cannot be read"))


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
        self._catalog: tuple[object, Catalog] = ((), modules.catalog)

    def load(self, settings: Settings) -> None:
        """Read the inputs again. Only those that differ invalidate anything. Raises InputError."""
        self.var_files, self.unreadable, self.watched = {}, {}, set()
        engine, self.engine_reason = self._choose_engine(settings, self._documents.names(self.folder))
        setup = self._setup._replace(engine=engine, catalog=self._load_catalog(settings))
        kept = self._plans if setup == self._setup else {}
        self._setup = setup
        self._load_facts()
        self.deployments = self._list_deployments(settings)
        self._plans = {it: kept[it] for it in self.deployments if it in kept}
        for deployment in self.deployments:
            inputs, var_files = self._inputs(deployment)
            self.var_files |= var_files
            self._plans.setdefault(deployment, self._new_plan(deployment, {})).inputs.replace(inputs)
        self.settings = settings

    def plan(self, deployment: Deployment) -> Plan:
        if deployment not in self._plans:
            self._plans[deployment] = self._new_plan(deployment, self._inputs(deployment)[0])
        return self._plans[deployment]

    def _new_plan(self, deployment: Deployment, inputs: Mapping[str, RootInput]) -> Plan:
        return Plan(self._setup, Table(self._modules.memo, inputs), PlanOptions(workspace=deployment.workspace))

    @property
    def plans(self) -> Collection[Plan]:
        return self._plans.values()

    @property
    def engine(self) -> Engine:
        return self._setup.engine

    @property
    def definitions(self) -> Definitions:
        return self._modules.definitions(self.folder, self.engine)

    @property
    def selects_var_files(self) -> bool:
        has_environments = any(deployment.name for deployment in self.deployments)
        return has_environments or any(isinstance(it, str) and self._find(it) for it in self._options.inputs)

    def reads(self, path: str) -> bool:
        """Whether its inputs, or a function such as `file()`, looked at a file."""
        return path in self.watched or path in self.files.paths or any(is_within(path, it) for it in self.files.trees)

    def states(self, with_local: bool) -> list[State]:
        """The states that were given; failing those, and if asked, the root's local ones. Raises InputError."""
        named = self._options.states if self._options.state_root in (None, self.folder) else ()
        paths = [path for given in named if (path := self._find(given))]
        if with_local and not paths:
            others = os.path.join(self.folder, "terraform.tfstate.d")
            folders = [self.folder, *(os.path.join(others, name) for name in _listed(others))]
            paths = [os.path.join(folder, "terraform.tfstate") for folder in folders]
            # Terraform leaves an empty file behind when state moves to a backend.
            paths = [path for path in paths if os.path.isfile(path) and os.path.getsize(path)]
            paths = [path for path in paths if self._documents.may_read(os.path.realpath(path))]
        return [load(path, "state", parse_state) for path in paths]

    def _find(self, path: str, *bases: str) -> str | None:
        """An absolute path always applies, so that a missing file is reported."""
        for base in (self.folder, *bases):
            found = canonical(os.path.join(base, path))
            self.watched.add(found)
            if os.path.isabs(path) or os.path.lexists(found):
                return found
        return None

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

    def _choose_engine(self, settings: Settings, names: set[str]) -> tuple[Engine, str]:
        if self._options.engine:
            return self._options.engine, "as asked"
        if settings.engine:
            return settings.engine, ".tfkeys.toml"
        version_files: dict[str, str] = {}
        for folder in lineage(self.folder):
            for name in VERSION_FILES:
                if name not in version_files and (text := self._text(os.path.join(folder, name))):
                    version_files[name] = text
        lock = self._text(os.path.join(self.folder, LOCK_FILE)) or ""
        uses_tofu = any(name.endswith((".tofu", ".tofu.json")) for name in names) or '"tofu init"' in lock
        blocks = self._modules.definitions(self.folder, Engine(TOFU, NEWEST[TOFU] if uses_tofu else (0, 0, 0)))
        return detect_engine(version_files, blocks.settings, uses_tofu)

    def _load_catalog(self, settings: Settings) -> Catalog:
        paths = [*self._options.provider_schemas, *(self._inside(settings, it) for it in settings.provider_schemas)]
        self.watched.update(paths)
        stamps = tuple((path, os.path.exists(path) and os.path.getmtime(path)) for path in paths)
        if stamps != self._catalog[0]:
            self._catalog = stamps, _catalog_of(stamps) if stamps else self._modules.catalog
        return self._catalog[1]

    def _inside(self, settings: Settings, path: str) -> str:
        """A path from `.tfkeys.toml`, which comes with the repository and is trusted no further."""
        found = canonical(os.path.join(settings.folder, path))
        if not self._documents.may_read(os.path.realpath(found)):
            raise InputError(f"{shown(settings.folder)}/.tfkeys.toml names {path}, which is outside the repository")
        return found

    def _load_facts(self) -> None:
        installed: dict[str, str] = {}
        manifest = os.path.normpath(os.path.join(self.folder, MANIFEST))
        try:
            if (text := self._text(manifest)) is not None:
                installed = parse_manifest(text)
        except ValueError as error:
            self.unreadable[manifest] = f"it is corrupt ({error}); delete it and run `{self.engine.product} init`"
        self._setup.facts.installed.replace(installed)
        self.watched.add(lock_path := os.path.join(self.folder, LOCK_FILE))
        lock = self._documents.parsed(lock_path)
        self._setup.facts.locked.replace(locked_versions(lock) if lock else {})

    def _list_deployments(self, settings: Settings) -> list[Deployment]:
        selected = (self._left_by_init(_SELECTED_WORKSPACE) or "").strip()
        workspace = self._options.process_environment.get("TF_WORKSPACE") or selected or None
        defined = [environment.name for environment in settings.environments]
        for name in self._options.environments:
            if name not in defined:
                raise InputError(f"no environment {name!r} is defined in .tfkeys.toml{nearest(name, defined)}")
        found = []
        for environment in settings.environments:
            if self._options.environments and environment.name not in self._options.environments:
                continue
            own = self.folder + os.sep
            if environment.roots and not pattern_rule(settings.folder, environment.roots)(own):
                continue
            paths = [self._find(path, settings.folder) for path in environment.var_files]
            if None in paths and environment.roots:
                missing = environment.var_files[paths.index(None)]
                raise InputError(f"environment {environment.name}: {shown(self.folder)} has no var file {missing}")
            if None not in paths:
                var_files = tuple(self._inside(settings, path) for path in paths if path)
                variables = tuple(Assignment(*entry) for entry in environment.variables.items())
                found.append(Deployment(self.folder, environment.name, workspace, var_files, variables))
        return found or [Deployment(self.folder, workspace=workspace)]

    def _inputs(self, deployment: Deployment) -> tuple[dict[str, RootInput], dict[str, SourceFile]]:
        """What gives each variable its value, and the var files that were read."""
        inputs: dict[str, RootInput] = {}
        var_files = {}
        for source in self._sources(deployment):
            if isinstance(source, Assignment):
                inputs[source.name] = source.value if isinstance(source.value, str) else from_plain(source.value)
                continue
            file = self._documents.parsed(source, named_by_user=source in self._options.inputs)
            if file is None and source in self._options.inputs:
                raise InputError(f"cannot use the var file {shown(source)}: there is no such file")
            if file:
                var_files[source] = file
                if file.problems and not file.body.attributes:
                    # It may have set any variable, so no default can be trusted.
                    inputs |= {variable.name: _UNREAD for variable in self.definitions.variables}
                inputs |= file.body.attributes
        return inputs, var_files

    def _sources(self, deployment: Deployment) -> Iterator[str | Assignment]:
        """In Terraform's order, weakest first."""
        for name, value in self._options.process_environment.items():
            if name.startswith("TF_VAR_"):
                yield Assignment(name.removeprefix("TF_VAR_"), value)
        names = self._documents.names(self.folder)
        automatic = [f"terraform{suffix}" for suffix in VAR_FILE_SUFFIXES if f"terraform{suffix}" in names]
        automatic += sorted(name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json")))
        yield from (os.path.join(self.folder, name) for name in automatic)
        yield from deployment.var_files
        yield from deployment.variables
        for given in self._options.inputs:
            if source := self._find(given) if isinstance(given, str) else given:
                yield source


def _listed(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []


@lru_cache(maxsize=4)
def _catalog_of(stamps: tuple[tuple[str, object], ...]) -> Catalog:
    def checked(text: str) -> Any:
        document = json.loads(text)
        Catalog([document])
        return document

    return Catalog([load(path, "provider schema", checked) for path, _ in stamps])
