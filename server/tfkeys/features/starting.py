"""Writes a first `.tfkeys.toml`, for `tfkeys init`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE, parse_settings
from tfkeys.config.starter import Survey, account_of, may_be_deployed_with, starter_settings, workspaces_by_ending
from tfkeys.config.workspace_names import workspaces_named_in
from tfkeys.deployments.environments import automatic_var_files
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.engines import NEWEST, TERRAFORM, Engine
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError, Unreadable
from tfkeys.files.writing import overwrite
from tfkeys.paths import is_within, relative, shown


def write_first_settings(analysis: Analysis) -> str:
    """Write a first `.tfkeys.toml` in the analysis' first folder, and return its path. Raises InputError."""
    snapshot = analysis._snapshot
    path = os.path.join(snapshot.folders[0], SETTINGS_FILE)
    if os.path.lexists(path):
        raise InputError(f"{shown(path)} exists already; edit it, or delete it to start again")
    text = starter_settings(_survey(snapshot, snapshot.folders[0]))
    overwrite(path, _without_idle_environments(snapshot, path, text))
    return path


def _without_idle_environments(snapshot: Snapshot, path: str, text: str) -> str:
    """Remove the environments that apply to no real root from the guessed text of a new `.tfkeys.toml`."""
    trial, used = snapshot.edited({path: text}), set()
    for root in _real_roots(snapshot):
        with suppress(InputError):
            used |= {deployment.entry for deployment in trial.deployments(root)}

    def is_used(paragraph: str) -> bool:
        return all(environment.name in used for environment in parse_settings(paragraph, "", ()).environments)

    return "\n\n".join(filter(is_used, text.rstrip().split("\n\n"))) + "\n"


def _real_roots(snapshot: Snapshot) -> list[str]:
    """Return the roots that Terragrunt does not run, less the folders that only hold declarations for others to
    link to.
    """
    asked = snapshot.asked
    return [root for root in snapshot.roots if root not in asked.units.by_root and asked.deploys_anything(root)]


def _fits_roots_near_it(snapshot: Snapshot, path: str, roots: list[str]) -> bool:
    """Return whether the roots beside or below a var file's folder declare all that it sets."""
    top, declared = snapshot.folders[0], set()
    account = os.path.join(top, account_of(relative(path, top), [relative(root, top) for root in roots]))
    for root in (root for root in roots if is_within(root, os.path.normpath(account))):
        with suppress(InputError):
            declared |= {variable.name for variable in snapshot.root(root).definitions.variables}
    file = snapshot.files.parsed(path)
    return bool(file and file.body.attributes) and file is not None and file.body.attributes.keys() <= declared


def _survey(snapshot: Snapshot, top: str) -> Survey:
    from_top = partial(relative, start=top)
    roots = _real_roots(snapshot)
    run_by_terragrunt = snapshot.asked.units.folders.union(*(unit.files for unit in snapshot.asked.units.all))
    var_files = [
        path
        for folder, names in snapshot.asked.folders.items()
        # Beside a module that is not a root they are examples, and beside a unit they are Terragrunt's business.
        if folder in roots or not (any(map(is_config_file, names)) or folder in run_by_terragrunt)
        for name in names
        if name.endswith(VAR_FILE_SUFFIXES) and not (folder in roots and automatic_var_files([name]))
        if (path := os.path.join(folder, name)) not in run_by_terragrunt and may_be_deployed_with(name)
    ]
    named = {from_top(root): _workspaces_of(snapshot, root, from_top(root)) for root in roots}
    workspaces = {root: names for root, names in named.items() if names is not None}
    engine = str(Engine(TERRAFORM, NEWEST[TERRAFORM]))
    fitting = [
        path for path in var_files if os.path.dirname(path) not in roots and _fits_roots_near_it(snapshot, path, roots)
    ]
    units = snapshot.asked.units.all
    return Survey(
        roots=list(map(from_top, roots)),
        var_files=sorted(map(from_top, var_files)),
        workspaces=workspaces,
        units=len(units),
        engine=engine,
        deciding_variables=sorted({name for unit in units for name in unit.deciding_variables}),
        fitting_var_files=list(map(from_top, fitting)),
    )


def _workspaces_of(snapshot: Snapshot, root: str, relative_root: str) -> list[str] | None:
    """Return the workspaces that a root seems to be deployed in, or None if its code never reads
    `terraform.workspace`.
    """
    folders = sorted(folders_reached_from(snapshot.files, [root]))
    paths = [os.path.join(folder, name) for folder in folders for name in snapshot.asked.folders.get(folder, ())]
    paths = [path for path in paths if is_config_file(os.path.basename(path))]
    text = "\n".join(_texts(snapshot, paths))
    if "terraform.workspace" not in text:
        return None
    # The search for whole names parses every expression, so it comes second.
    named = workspaces_by_ending(text, relative_root)
    named = named or sorted(
        workspaces_named_in([file for code_path in paths if (file := snapshot.files.parsed(code_path))])
    )
    return [*snapshot.files.subfolders(os.path.join(root, "terraform.tfstate.d")), *named]


def _texts(snapshot: Snapshot, paths: list[str]) -> Iterator[str]:
    for path in paths:
        with suppress(Unreadable):
            yield snapshot.files.text(path) or ""
