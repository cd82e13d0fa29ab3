"""Finds the downloaded copies of remote modules: those that any root has installed, and those of `tfkeys get`."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.manifest import MANIFEST, InstalledModule, parse_manifest
from tfkeys.config.module import is_local_source
from tfkeys.config.module_sources import canonical_source, parse_module_version
from tfkeys.config.user_cache import cache_folder
from tfkeys.files.disk import Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import is_within, outermost
from tfkeys.terragrunt.sources import CACHE_FOLDER


class Copy(NamedTuple):
    module: InstalledModule
    # Real paths: its own, and that of the root that installed it.
    folder: str
    root: str
    installed_at: int
    # The folder and the name of the call that it was installed for.
    caller: str
    call_name: str


def copies_of(files: Files, source: str) -> Sequence[Copy]:
    """Return the downloaded copies of the module with this source, newest first.

    The search is made on the first call.
    """
    return _by_source(files).get(canonical_source(source), ())


@from_files
def _by_source(files: Files) -> dict[str, list[Copy]]:
    # A download in progress is in a hidden folder.
    cache = cache_folder("modules")
    roots = [os.path.join(cache, name) for name in files.subfolders(cache) if not name.startswith(".")]
    for top in outermost([folder for folder in files.bounds.folders if not is_within(folder, cache)]):
        roots += [folder for folder in files.walk(top, _may_hold_roots) if ".terraform" in files.subfolders(folder)]
    found: dict[str, list[Copy]] = {}
    copies = [copy for root in dict.fromkeys(roots) for copy in _copies_in(files, root)]
    for copy in sorted(copies, key=_newness, reverse=True):
        found.setdefault(canonical_source(copy.module.source), []).append(copy)
    return found


def _copies_in(files: Files, root: str) -> Iterator[Copy]:
    path = os.path.normpath(os.path.join(root, MANIFEST))
    # A link, which may have come with the repository, could lead anywhere.
    if (status := files.status(path)) is None or files.real(path) != path:
        return
    try:
        modules = parse_manifest(files.text(path) or "")
    except (Unreadable, ValueError):
        # A manifest that is corrupt is reported for its own root.
        return
    written = {key: module.folder for key, module in modules.items() if "\0" not in module.folder}
    folders = {key: files.real(os.path.join(root, folder)) for key, folder in written.items()}
    for key, folder in folders.items():
        module = modules[key]
        if module.source and not is_local_source(module.source) and is_within(folder, os.path.dirname(path)):
            parent, _, name = key.rpartition(".")
            yield Copy(module, folder, root, status.modified_ns, folders.get(parent, root), name)


def _newness(copy: Copy) -> tuple[tuple[tuple[int, ...], bool, str], int]:
    version = parse_module_version(copy.module.version)
    return version.order if version else ((), False, ""), copy.installed_at


def _may_hold_roots(folder: str) -> bool:
    name = os.path.basename(folder)
    return name == CACHE_FOLDER or not (name.startswith(".") or name == "node_modules")
