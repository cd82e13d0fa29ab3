"""The files that are given to `terraform init -backend-config`. They may have any name, so their content tells."""

import os
from collections.abc import Set

from tfkeys.config.module import is_config_file
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.files.disk import Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import is_within, relative
from tfkeys.syntax.files import parse_file

# The settings that say where a backend keeps its state. A file that sets one of these chooses a state.
_CHOOSES_A_STATE = {
    *("address", "bucket", "conn_str", "container_name", "key", "organization", "path", "prefix", "schema_name"),
    *("secret_suffix", "storage_account_name", "workspace_key_prefix", "workspaces"),
}
_MAX_BYTES = 8192


def backend_files_of(snapshot: Snapshot, root: str) -> list[str]:
    """Those in or below the root, and those above or beside it whose path has the word `backend`."""
    files, repository = snapshot.files, snapshot.repository
    definitions = snapshot.root(root).definitions
    variables = {variable.name for variable in definitions.variables}
    found = []
    for folder in repository.folders:
        owner = repository.module_around(folder)
        is_shared = definitions.has_backend and (owner is None or is_within(root, owner))
        if owner != root and not is_shared:
            continue
        for path in (os.path.join(folder, name) for name in sorted(files.names(folder)) if not is_config_file(name)):
            is_named_so = "backend" in relative(path, os.path.commonpath([root, folder]))
            if (owner == root and path.endswith(".tfbackend")) or (
                (owner == root or is_named_so) and _chooses_a_state(files, path, variables, is_named_so)
            ):
                found.append(path)
    return found


def _chooses_a_state(files: Files, path: str, variables: Set[str], is_named_so: bool) -> bool:
    names = _names_set_by(files, path)
    if names is None:
        return is_named_so
    is_var_file = path.endswith(VAR_FILE_SUFFIXES) and (names <= variables or (not is_named_so and names & variables))
    return not is_var_file and not names.isdisjoint(_CHOOSES_A_STATE)


@from_files
def _names_set_by(files: Files, path: str) -> frozenset[str] | None:
    """The settings in a small file of `name = value` lines. Empty for any other file, and None if it cannot be read."""
    status = files.status(path)
    if (status and status.size > _MAX_BYTES) or ".tfstate" in os.path.basename(path):
        return frozenset()
    try:
        file = parse_file(path if path.endswith(".json") else "", files.text(path) or "")
    except Unreadable:
        return None
    blocks = {block.type for block in file.body.blocks}
    return frozenset() if file.problems or blocks - {"workspaces"} else frozenset({*file.body.attributes, *blocks})
