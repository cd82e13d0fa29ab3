"""`tfkeys init`: a first `.tfkeys.toml`."""

import os
from collections.abc import Iterator
from contextlib import suppress

from tfkeys.api.analysis import Analysis
from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.config.starter import Survey, starter_settings, workspaces_named_in
from tfkeys.engines import NEWEST, TERRAFORM, Engine
from tfkeys.workspace.deployments import automatic_var_files
from tfkeys.workspace.discovery import VAR_FILE_SUFFIXES
from tfkeys.workspace.disk import InputError, Unreadable, shown
from tfkeys.workspace.snapshot import Snapshot
from tfkeys.workspace.writing import overwrite


def write_first_settings(analysis: Analysis) -> str:
    """Gives the path of the new file, which is in the analysis' first folder. Raises InputError."""
    snapshot = analysis._workspace
    path = os.path.join(snapshot.folders[0], SETTINGS_FILE)
    if os.path.lexists(path):
        raise InputError(f"{shown(path)} exists already; edit it, or delete it to start again")
    overwrite(path, starter_settings(_survey(snapshot, snapshot.folders[0])))
    return path


def _survey(snapshot: Snapshot, top: str) -> Survey:
    def relative(path: str) -> str:
        return os.path.relpath(path, top).replace(os.sep, "/")

    roots = [root for root in snapshot.roots if root not in snapshot.units.by_root]
    run_by_terragrunt = {unit.folder for unit in snapshot.units.all}.union(
        *(snapshot.units.files_read_by(unit) for unit in snapshot.units.all)
    )
    var_files = [
        path
        for folder, names in snapshot.discovery.folders.items()
        # Beside a module that is not a root they are examples, and beside a unit they are Terragrunt's business.
        if folder in roots or not (any(map(is_config_file, names)) or folder in run_by_terragrunt)
        for name in names
        if name.endswith(VAR_FILE_SUFFIXES) and not (folder in roots and automatic_var_files([name]))
        if (path := os.path.join(folder, name)) not in run_by_terragrunt
    ]
    workspaces = {}
    for root in roots:
        if "terraform.workspace" in (text := "\n".join(_texts_under(snapshot, root))):
            local_states = snapshot.documents.listing(os.path.join(root, "terraform.tfstate.d"))
            workspaces[relative(root)] = [*local_states, *workspaces_named_in(text, relative(root))]
    engine = str(Engine(TERRAFORM, NEWEST[TERRAFORM]))
    return Survey(
        list(map(relative, roots)), sorted(map(relative, var_files)), workspaces, len(snapshot.units.all), engine
    )


def _texts_under(snapshot: Snapshot, root: str) -> Iterator[str]:
    """Those of a root's files, and of the local modules that it calls."""
    for folder in sorted(snapshot.callers.reach([root])):
        for name in filter(is_config_file, snapshot.discovery.folders.get(folder, ())):
            with suppress(Unreadable):
                yield snapshot.documents.text(os.path.join(folder, name)) or ""
