"""Finds the files for `terraform init -backend-config`.

They may have any name, so they are recognised by their content.
"""

import os
from collections.abc import Collection, Set

from tfkeys.config.module import is_config_file
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.files.disk import Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import is_within, relative
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.outline import Block

# The settings that say where a backend keeps its state. A file that sets one of these chooses a state.
_CHOOSES_A_STATE_IN = {
    "azurerm": {"container_name", "key", "storage_account_name"},
    "consul": {"address", "path"},
    "gcs": {"bucket", "prefix"},
    "http": {"address"},
    "kubernetes": {"secret_suffix"},
    "local": {"path"},
    "pg": {"conn_str", "schema_name"},
    "remote": {"organization", "workspaces"},
    "s3": {"bucket", "key", "workspace_key_prefix"},
}
_CHOOSES_A_STATE = set().union(*_CHOOSES_A_STATE_IN.values())
_MAX_BYTES = 8192
# How deep a folder beside the root may lie, as `config/prod` does, for its files to be opened whatever their names.
_MAX_DEPTH_BESIDE = 2


def backend_files_of(snapshot: Snapshot, root: str) -> list[str]:
    """Return the `-backend-config` files that seem to be for a root module, whether below, above or beside its folder.

    One that is not the root's own must have the word `backend` in its path, or else set what the root's `backend`
    block leaves open.
    """
    files, repository = snapshot.files, snapshot.repository
    definitions = snapshot.root(root).definitions
    variables = {variable.name for variable in definitions.variables}
    backends = _backends_of(snapshot, root)
    left_open = set().union(*(_CHOOSES_A_STATE_IN.get("".join(block.labels), _CHOOSES_A_STATE) for block in backends))
    left_open -= _names_in(backends)
    found = []
    for folder in repository.folders:
        owner = folder if folder in repository.module_folders else repository.owner_of(folder, root)
        is_shared = definitions.has_backend and (owner is None or is_within(root, owner))
        if owner != root and not is_shared:
            continue
        for path in (os.path.join(folder, name) for name in sorted(files.names(folder)) if not is_config_file(name)):
            nearby_path = relative(path, os.path.commonpath([root, folder]))
            is_named_so = "backend" in nearby_path
            if owner == root or is_named_so:
                settings = _CHOOSES_A_STATE
            else:
                settings = left_open if nearby_path.count("/") <= _MAX_DEPTH_BESIDE else set()
            if (owner == root and path.endswith(".tfbackend")) or (
                settings and _sets_any(files, path, settings, variables, is_named_so)
            ):
                found.append(path)
    return found


def has_a_state_without(snapshot: Snapshot, root: str, paths: Collection[str]) -> bool:
    """Return whether the root's `backend` block names a state by itself, because these backend files only
    override it.
    """
    given = {name for path in paths for name in _names_set_by(snapshot.files, path) or ()} & _CHOOSES_A_STATE
    return bool(given) and given <= _names_in(_backends_of(snapshot, root))


def _backends_of(snapshot: Snapshot, root: str) -> list[Block]:
    return [backend for block in snapshot.root(root).definitions.settings for backend in block.nested("backend")]


def _names_in(backends: Collection[Block]) -> set[str]:
    """Return the names of the settings that `backend` blocks give.

    An empty string is only a blank for `-backend-config`.
    """
    given = {name for block in backends for name in block.attributes if block.literal(name) != ""}
    return given | {inner.type for block in backends for inner in block.blocks}


def _sets_any(files: Files, path: str, settings: Set[str], variables: Set[str], is_named_so: bool) -> bool:
    """Return whether a file sets one of these backend settings, and is not a var file of the root."""
    names = _names_set_by(files, path)
    if names is None:
        return is_named_so
    is_var_file = path.endswith(VAR_FILE_SUFFIXES) and (names <= variables or (not is_named_so and names & variables))
    return not is_var_file and not names.isdisjoint(settings)


@from_files
def _names_set_by(files: Files, path: str) -> frozenset[str] | None:
    """Return the names that a small file of `name = value` lines sets.

    The set is empty for any other kind of file. Return None if the file cannot be read.
    """
    status = files.status(path)
    if (status and status.size > _MAX_BYTES) or ".tfstate" in os.path.basename(path):
        return frozenset()
    try:
        file = parse_file(path if path.endswith(".json") else "", files.text(path) or "")
    except Unreadable:
        return None
    blocks = {block.type for block in file.body.blocks}
    return frozenset() if file.problems or blocks - {"workspaces"} else frozenset({*file.body.attributes, *blocks})
