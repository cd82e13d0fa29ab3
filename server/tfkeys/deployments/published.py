"""Judges whether a module is published, and so may have callers outside this repository."""

import os

from tfkeys.config.terragrunt import ends_in_folder
from tfkeys.deployments.root_folders import is_deployed_by_itself
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.paths import is_kept_with_modules, relative, shown

_SHOWS_USE = {"example", "examples", "test", "tests", "fixtures"}


def why_published(snapshot: Snapshot, folder: str) -> str | None:
    """Return a reason to think that a module has callers outside this repository, or None if nothing suggests so."""
    repository = snapshot.repository
    for path, signs in repository.signs():
        if any(ends_in_folder(source, folder) for source in signs.remote_sources):
            return f"{shown(path)} calls {shown(folder)} through a remote source"
    if is_deployed_by_itself(snapshot.files, folder) or repository.units.running(folder):
        return None
    callers = [caller for caller in repository.folders_calling([folder]) if caller != folder]
    if callers and all(_only_shows_use(caller, folder) for caller in callers):
        return "only examples and tests call the module, so its real callers are elsewhere"
    if not callers and is_kept_with_modules(folder):
        return f"nothing here calls {shown(folder)}, so its callers are elsewhere"
    return None


def _only_shows_use(caller: str, module: str) -> bool:
    return not _SHOWS_USE.isdisjoint(relative(caller, os.path.commonpath([caller, module])).split("/"))
