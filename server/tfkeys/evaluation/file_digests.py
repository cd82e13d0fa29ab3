"""Hashes of the files behind a value that tfkeys lacks, so that an edit to one of those files changes its symbol.

For example, tfkeys cannot work out `file("policies/${var.team}.json")` without `var.team`. But the result is the same
in two revisions only if the JSON files in `policies/` are.
"""

import glob
from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

from tfkeys.config.module import is_config_file
from tfkeys.functions.context import FileAccess, OutOfReach
from tfkeys.values.errors import EvalError, LimitError
from tfkeys.values.terms import term, term_of
from tfkeys.values.value import Value

# A path such as "${path.module}/${var.name}" fits every file of the module, but it is not meant for these.
_SELDOM_READ = (".md", ".tfvars", ".tfvars.json")


def digest_of_files(files: FileAccess, paths: Mapping[str, str]) -> str | None:
    """Return a hash of some files, given their paths by name. Return None if one of them cannot be read."""
    from hashlib import sha256

    with suppress(OutOfReach, EvalError, LimitError):
        return term([(name, sha256(files.read(path) or b"").digest()) for name, path in paths.items()]).digest
    return None


def digest_of_folder(files: FileAccess, folder: str, is_wanted: Callable[[str], bool] = bool) -> str | None:
    """Return a hash of the wanted files at any depth in a folder, or None if they cannot be listed or read."""
    with suppress(OutOfReach, EvalError, LimitError):
        return digest_of_files(files, {name: f"{folder}/{name}" for name in files.walk(folder) if is_wanted(name)})
    return None


def digest_of_possible_files(files: FileAccess, path: Value) -> str | None:
    """Return a hash of the files that a partly missing path may name, or None if not even its start is known.

    Each missing part is taken to stay within the name of one file or folder.
    """
    identity = term_of(path)
    if identity is None or not identity.pieces or not isinstance(start := identity.pieces[0], str):
        return None
    folder, slash, first = start.rpartition("/")
    pattern = "".join(glob.escape(piece) if isinstance(piece, str) else "*" for piece in (first, *identity.pieces[1:]))

    def is_possible(name: str) -> bool:
        base_name = name.rpartition("/")[2]
        is_for_others = is_config_file(base_name) or base_name.startswith(".") or base_name.endswith(_SELDOM_READ)
        return not is_for_others and name.count("/") == pattern.count("/") and fnmatchcase(name, pattern)

    return digest_of_folder(files, folder + slash or ".", is_possible)
