"""Finds the folder on disk that holds the module which a unit runs."""

import os
import posixpath
import re
from contextlib import suppress
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from tfkeys.config.module_sources import canonical_source
from tfkeys.functions.context import OutOfReach
from tfkeys.syntax.places import Place
from tfkeys.terragrunt.configs import Reading
from tfkeys.terragrunt.files import Copies, UnitFiles, joined
from tfkeys.terragrunt.generated.pieces import pieces_of
from tfkeys.values.value import Value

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
    # None if we do not have the module. A remote source has one if it names this very repository.
    folder: str | None = None


def find_source(text: str, unit_folder: str, files: UnitFiles, copies: Copies) -> Source:
    """Work out where the module that a unit's `source` names is on disk, if it is.

    A relative source starts at the unit's folder, even if an included file gives it.
    """
    forced = _FORCED_GETTER.fullmatch(text)
    getter, address = forced.groups() if forced else ("", text)
    address, _, query = address.partition("?")
    scheme = re.match(r"[a-z][a-z0-9+]+:///?", address)
    package, _, inner = address[scheme.end() if scheme else 0 :].partition("//")
    package, inner = (scheme[0] if scheme else "") + package, inner.strip("/")
    path = package.removeprefix("file://")
    is_remote = bool(_REMOTE.match(path))
    is_pinned = getter not in ("", "file") and bool(query)
    if is_remote or is_pinned:
        urls = _spellings(getter, package if is_remote else f"file://{os.path.join(unit_folder, path)}")
        if cached := _cached_copy(unit_folder, urls, inner, query, files):
            return Source(SourceKind.INSTALLED, text, cached)
    if is_remote:
        return Source(SourceKind.NOT_INSTALLED, text, _in_this_repository(package, inner, unit_folder, files))
    kind = SourceKind.PINNED if is_pinned else SourceKind.LOCAL
    return Source(kind, text, copies.original(joined(joined(unit_folder, path), inner)))


def own_source_at_opaque_ref(source: Value, place: Place, unit_folder: str, reading: Reading) -> Source | None:
    """Return the folder of this repository that an opaque source names, if only what follows its `?` is opaque.

    A catalog writes `git::URL//modules/vpc?ref=${values.version}`, which names the same folder whatever the version.
    """
    pieces = pieces_of(source, place, reading.derivations)
    known_start = "".join(piece.text for piece in takewhile(lambda piece: piece.text or not piece.lacks, pieces))
    if "?" not in known_start or "\0" in known_start:
        return None
    # With the identities, `tfkeys diff` sees an edit to the opaque part.
    text = "".join(piece.text or (piece.lacks and f"<{piece.identity}>") for piece in pieces)
    found = find_source(text, unit_folder, reading.files, reading.surroundings.copies)
    if found.kind is SourceKind.NOT_INSTALLED:
        # Without its ref, there is nothing that `tfkeys get` could download.
        found = found._replace(kind=SourceKind.PINNED)
    return found if found.folder else None


def _in_this_repository(package: str, inner: str, unit_folder: str, files: UnitFiles) -> str | None:
    top = files.repository(unit_folder)
    is_own = top and canonical_source(package) in map(canonical_source, files.remotes(top))
    return joined(top, inner) if top and is_own else None


def _spellings(getter: str, package: str) -> list[str]:
    """Return the full URLs that Terragrunt may turn a module's source into before it downloads it."""
    if scp_like := re.fullmatch(r"([\w.-]+@[\w.-]+):/?(.*)", package):
        return [f"git::ssh://{scp_like[1]}/{scp_like[2]}"]
    if "://" not in package:
        return [
            f"{getter or 'git'}::https://{package.removesuffix('.git')}.git",
            f"{getter or 's3'}::https://{package}",
        ]
    url = f"{getter}::{package}" if getter else package
    # It spells a registry address that has no host, and the path of a local repository, in more ways than one.
    scheme, _, path = url.partition("://")
    return [url, f"{scheme}:{path}", f"{scheme}://{posixpath.normpath(path)}"]


def _cached_copy(unit_folder: str, urls: list[str], inner: str, query: str, files: UnitFiles) -> str | None:
    """Return the folder in `.terragrunt-cache` that holds this source at this version, or None unless there is
    exactly one.
    """
    cache = os.path.join(unit_folder, CACHE_FOLDER)
    with suppress(OutOfReach):
        runs = [os.path.join(cache, name) for name in files.subfolders(cache)]
        found = [
            joined(copy, inner)
            for copy in {os.path.join(run, _hashed(url)) for run in runs for url in urls}
            if files.exists(joined(copy, inner))
            and files.seen_from(unit_folder).read(os.path.join(copy, _VERSION_FILE)) == _version_stamp(query)
        ]
        return found[0] if len(found) == 1 else None
    return None


def _version_stamp(query: str) -> bytes:
    """Return the hash of a source's `?ref=` or `?version=` that Terragrunt writes beside a download."""
    from urllib.parse import parse_qsl, urlencode

    return _hashed(urlencode(sorted(parse_qsl(query, keep_blank_values=True), key=lambda pair: pair[0]))).encode()


def _hashed(text: str) -> str:
    import base64
    import hashlib

    return base64.urlsafe_b64encode(hashlib.sha1(text.encode(), usedforsecurity=False).digest()).decode().rstrip("=")
