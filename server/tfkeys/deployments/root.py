"""Loads what all deployments of a root module share: its engine, its providers, and what `init` left in it."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from tfkeys.config.engine_choice import VERSION_FILES, detect_engine, engine_of_unit
from tfkeys.config.manifest import InstalledModule, parse_manifest
from tfkeys.config.settings import Settings
from tfkeys.config.versions import locked_versions
from tfkeys.deployments.modules import ModuleSources, catalog_for
from tfkeys.deployments.options import Options
from tfkeys.deployments.repository.units import Units
from tfkeys.deployments.settings import inside_repository, settings_for
from tfkeys.deployments.unit_modules import unit_module
from tfkeys.engines import NEWEST, TOFU, Engine, Version
from tfkeys.evaluation.definitions import Definitions
from tfkeys.files.disk import Unreadable
from tfkeys.files.view import Files
from tfkeys.paths import lineage
from tfkeys.providers.catalog import Catalog
from tfkeys.terragrunt.units import Unit

LOCK_FILE = ".terraform.lock.hcl"


class Root(NamedTuple):
    folder: str
    settings: Settings
    engine: Engine
    # What decided the engine, such as "required_version".
    engine_reason: str
    definitions: Definitions
    catalog: Catalog
    # The downloaded modules, by the names of the calls that lead to each, as in `eks.kms`.
    installed: Mapping[str, InstalledModule]
    # The lock file's version of each provider, by its source.
    locked: Mapping[str, Version]
    # The files that could not be used, each with the reason.
    unreadable: Mapping[str, str]


def load_root(files: Files, folder: str, units: Units, options: Options, unit: Unit | None = None) -> Root:
    """Read the settings, engine, lock file and provider schemas of the root module in `folder`. Raises InputError.

    Under Terragrunt, the root is read as `unit` runs it or, if none is given, as the first of its units does.
    """
    unit = unit or next(iter(units.running(folder)), None)
    unreadable: dict[str, str] = {}

    def text_of(path: str) -> str | None:
        try:
            return files.text(path)
        except Unreadable as error:
            unreadable[path] = str(error)
            return None

    settings, sources = settings_for(files, units.home_of(folder)), ModuleSources(files)
    if options.engine:
        engine, reason = options.engine, "as asked"
    elif settings.engine:
        engine, reason = settings.engine, ".tfkeys.toml"
    else:
        # A version manager looks upward from the folder in which the user works.
        working = unit.folder if unit else folder
        paths = [os.path.join(above, name) for above in lineage(working) for name in VERSION_FILES]
        version_files = {path: text for path in paths if (text := text_of(path))}
        has_tofu_files = any(name.endswith((".tofu", ".tofu.json")) for name in files.names(folder))
        lock_text = text_of(os.path.join(working, LOCK_FILE)) or ""
        uses_tofu = has_tofu_files or '"tofu init"' in lock_text
        uses_terraform = '"terraform init"' in lock_text
        if unit:
            blocks = unit_module(files, unit, folder).contents(files, uses_tofu or unit.product == TOFU).settings
            engine, reason = engine_of_unit(
                version_files, blocks, uses_tofu, uses_terraform, unit.product, unit.version_constraint
            )
        else:
            blocks = sources.definitions(folder, Engine(TOFU, NEWEST[TOFU] if uses_tofu else (0, 0, 0))).settings
            engine, reason = detect_engine(version_files, blocks, uses_tofu, uses_terraform)

    installed: dict[str, InstalledModule] = {}
    manifest = os.path.normpath(os.path.join(folder, options.data_folder, "modules", "modules.json"))
    try:
        if (text := text_of(manifest)) is not None:
            installed = parse_manifest(text)
    except ValueError as error:
        unreadable[manifest] = f"it is corrupt ({error}); delete it and run `{engine.product} init`"

    # Terragrunt keeps a unit's lock file beside the unit.
    lock = (unit and files.parsed(os.path.join(unit.own_folder, LOCK_FILE))) or files.parsed(
        os.path.join(folder, LOCK_FILE)
    )
    schemas = (
        *options.provider_schemas,
        *(inside_repository(settings, schema, files) for schema in settings.provider_schemas),
    )
    definitions, catalog = sources.definitions(folder, engine), catalog_for(files, schemas)
    locked = locked_versions(lock) if lock else {}
    return Root(folder, settings, engine, reason, definitions, catalog, installed, locked, unreadable)
