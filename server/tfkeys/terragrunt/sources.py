"""Where the module that a unit runs is on disk."""

import os
import re
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.functions.context import OutOfReach
from tfkeys.terragrunt.files import UnitFiles, joined

CACHE_FOLDER = ".terragrunt-cache"
_VERSION_FILE = ".terragrunt-source-version"
_FORCED_GETTER = re.compile(r"([a-z0-9]+)::(.*)", re.DOTALL)
_REMOTE = re.compile(
    r"[a-z][a-z0-9+]+://|[\w.-]+@[\w.-]+:|(github\.com|gitlab\.com|bitbucket\.org)/|[\w.-]+\.(amazonaws|googleapis)\.com/"
)


class SourceKind(Enum):
    # A folder of the repository, or the unit's own.
    LOCAL = auto()
    # A folder of the repository as it was at some git ref. We have it only as it is now.
    PINNED = auto()
    # A remote module that Terragrunt has downloaded.
    INSTALLED = auto()
    NOT_INSTALLED = auto()
    OPAQUE = auto()


class Source(NamedTuple):
    kind: SourceKind
    text: str = ""
    # None if we do not have the module.
    folder: str | None = None


def find_source(text: str, unit_folder: str, files: UnitFiles) -> Source:
    """A relative source starts at the unit's folder, even if an included file gives it."""
    forced = _FORCED_GETTER.fullmatch(text)
    getter, address = forced.groups() if forced else ("", text)
    address, _, query = address.partition("?")
    scheme = re.match(r"[a-z][a-z0-9+]+:///?", address)
    package, _, inner = address[scheme.end() if scheme else 0 :].partition("//")
    package, inner = (scheme[0] if scheme else "") + package, inner.strip("/")
    path = package.removeprefix("file://")
    is_remote = bool(_REMOTE.match(path))
    is_pinned = getter not in ("", "file") and bool(query)
    if (is_remote or is_pinned) and (cached := _cached_copy(unit_folder, inner, query, files)):
        return Source(SourceKind.INSTALLED, text, cached)
    if is_remote:
        return Source(SourceKind.NOT_INSTALLED, text)
    kind = SourceKind.PINNED if is_pinned else SourceKind.LOCAL
    return Source(kind, text, joined(joined(unit_folder, path), inner))


def _cached_copy(unit_folder: str, inner: str, query: str, files: UnitFiles) -> str | None:
    """The one copy that fits. The cache keeps those of earlier sources too, under names that are hashes."""
    cache = os.path.join(unit_folder, CACHE_FOLDER)
    with suppress(OutOfReach):
        runs = [os.path.join(cache, name) for name in files.subfolders(cache)]
        copies = [os.path.join(run, name) for run in runs for name in files.subfolders(run)]
        if copies:
            read, wanted = files.seen_from(unit_folder).read, _version_stamp(query)
            copies = [copy for copy in copies if read(os.path.join(copy, _VERSION_FILE)) == wanted]
        found = [joined(copy, inner) for copy in copies if files.exists(joined(copy, inner))]
        return found[0] if len(found) == 1 else None
    return None


def _version_stamp(query: str) -> bytes:
    """What Terragrunt writes beside a download, from the `?ref=` or `?version=` of its source."""
    import base64
    import hashlib
    from urllib.parse import parse_qsl, urlencode

    ordered = urlencode(sorted(parse_qsl(query, keep_blank_values=True), key=lambda pair: pair[0]))
    return base64.urlsafe_b64encode(hashlib.sha1(ordered.encode(), usedforsecurity=False).digest()).rstrip(b"=")
