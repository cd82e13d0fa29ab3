"""Finding a copy of a module that a root has not installed: another root's, or one that `tfkeys get` has cached."""

import glob
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tfkeys.config.manifest import MANIFEST, InstalledModule, parse_manifest
from tfkeys.config.module import is_config_file, is_local_source
from tfkeys.config.module_sources import ModuleRequest, allows_later_major, canonical_source, parse_module_version
from tfkeys.config.user_cache import cache_folder
from tfkeys.paths import real_path
from tfkeys.terragrunt.sources import CACHE_FOLDER
from tfkeys.workspace.disk import Unreadable, is_within, read_text
from tfkeys.workspace.documents import Documents

# From a module's folder and the name of one of its calls, to what that call asks for.
CallReader = Callable[[str, str], ModuleRequest | None]


class Copy(NamedTuple):
    module: InstalledModule
    # Real paths: its own, and that of the root that installed it.
    folder: str
    root: str
    installed_at: float
    # The call that it was installed for.
    caller: str
    call_name: str

    @property
    def downloads(self) -> str:
        return os.path.dirname(os.path.normpath(os.path.join(self.root, MANIFEST)))


class ModuleCopies:
    """Nothing is read until a module is missing."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._by_source: dict[str, list[Copy]] | None = None

    def find(self, request: ModuleRequest, read_call: CallReader) -> Copy | None:
        """The newest copy that stands for the request."""
        if self._by_source is None:
            self._by_source = self._index()
        for copy in self._by_source.get(canonical_source(request.source), ()):
            is_there = copy.module.answers(request) and any(map(is_config_file, self._documents.names(copy.folder)))
            if is_there and self._is_recent_enough(copy, request, read_call):
                return copy
        return None

    def forget(self) -> None:
        self._by_source = None

    def _is_recent_enough(self, copy: Copy, request: ModuleRequest, read_call: CallReader) -> bool:
        """A call that allows any release gets the newest, which an old copy that was pinned elsewhere is not."""
        version = parse_module_version(copy.module.version)
        if version is None or not allows_later_major(request.constraint, version):
            return True
        is_readable = is_within(copy.caller, copy.root) or self._documents.may_read(copy.caller)
        original = read_call(copy.caller, copy.call_name) if is_readable else None
        return original is not None and allows_later_major(original.constraint, version)

    def _index(self) -> dict[str, list[Copy]]:
        cache = cache_folder("modules")
        # A download in progress is in a hidden folder, which `*` leaves out.
        roots = sorted(glob.glob(os.path.join(glob.escape(cache), "*")))
        roots += _initialised_roots(sorted(area for area in self._documents.areas if not is_within(area, cache)))
        found: dict[str, list[Copy]] = defaultdict(list)
        for copy in sorted(
            (copy for root in dict.fromkeys(roots) for copy in _copies_in(root)), key=_age, reverse=True
        ):
            found[canonical_source(copy.module.source)].append(copy)
        return found


def _copies_in(root: str) -> Iterator[Copy]:
    path = os.path.normpath(os.path.join(root, MANIFEST))
    try:
        # A link, which may have come with the repository, could lead anywhere.
        text = read_text(path) if real_path(path) == path else None
        modules, installed_at = parse_manifest(text or ""), os.path.getmtime(path)
    except (Unreadable, ValueError, OSError):
        # A manifest that is corrupt is reported for its own root.
        return
    downloads = os.path.dirname(path)
    folders = {key: real_path(os.path.join(root, it.folder)) for key, it in modules.items() if "\0" not in it.folder}
    for key, folder in folders.items():
        module = modules[key]
        if module.source and not is_local_source(module.source) and is_within(folder, downloads):
            parent, _, name = key.rpartition(".")
            yield Copy(module, folder, root, installed_at, folders.get(parent, root), name)


def _age(copy: Copy) -> tuple[tuple[tuple[int, ...], bool, str], float]:
    version = parse_module_version(copy.module.version)
    return version.order if version else ((), False, ""), copy.installed_at


def _initialised_roots(areas: Iterable[str]) -> Iterator[str]:
    walked: list[str] = []
    for area in areas:
        if not any(is_within(area, earlier) for earlier in walked):
            walked.append(area)
            for folder, names, _ in os.walk(area):
                if ".terraform" in names:
                    yield folder
                names[:] = sorted(name for name in names if _may_hold_roots(name))


def _may_hold_roots(name: str) -> bool:
    return name == CACHE_FOLDER or not (name.startswith(".") or name == "node_modules")
