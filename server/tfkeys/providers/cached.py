"""Stores the provider schemas that `tfkeys get` fetches: a zip file for each release, so that one type loads alone."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tfkeys.config.user_cache import cache_folder
from tfkeys.config.versions import parse_version
from tfkeys.engines import Version
from tfkeys.providers.documents import read_block, type_documents
from tfkeys.providers.schema import BlockSchema

if TYPE_CHECKING:
    from zipfile import ZipFile


def schema_path(namespace: str, name: str, version: Version) -> str:
    return os.path.join(_folder(namespace, name), f"{'.'.join(map(str, version))}.zip")


def write_schema(path: str, provider_schema: Mapping[str, Any]) -> None:
    """Save one provider's part of `terraform providers schema -json` as a zip file.

    Raise ValueError if it is malformed.
    """
    import zipfile

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for (mode, type_name), block in type_documents(provider_schema, "the provider").items():
            archive.writestr(f"{mode}/{type_name}", json.dumps(block))


def cached_versions(namespace: str, name: str) -> list[Version]:
    """Return the releases of a provider that are in the cache, oldest first."""
    try:
        names = os.listdir(_folder(namespace, name))
    except (OSError, ValueError):
        return []
    return sorted(filter(None, map(parse_version, names)))


class CachedRelease:
    """The schema of one release in the cache. Implements `releases.ReleaseSchema`."""

    def __init__(self, archive: ZipFile, version: Version) -> None:
        self._archive = archive
        self.version = version

    @staticmethod
    def open(namespace: str, name: str, version: Version) -> CachedRelease | None:
        """Open the cached schema of a provider release, or return None if its file is missing or damaged.

        `tfkeys get --update` writes a damaged file again.
        """
        import zipfile

        # It is read into memory, because forked workers would share the position in an open file.
        with (
            suppress(OSError, ValueError, zipfile.BadZipFile),
            open(schema_path(namespace, name, version), "rb") as file,
        ):
            return CachedRelease(zipfile.ZipFile(io.BytesIO(file.read())), version)
        return None

    def load(self, mode: str, type_name: str) -> BlockSchema | None:
        import zipfile
        import zlib

        with suppress(KeyError, ValueError, zipfile.BadZipFile, zlib.error):
            return read_block(json.loads(self._archive.read(f"{mode}/{type_name}")), type_name)
        return None

    def type_names(self, mode: str) -> list[str]:
        return [name.partition("/")[2] for name in self._archive.namelist() if name.startswith(f"{mode}/")]


def _folder(namespace: str, name: str) -> str:
    return cache_folder("schemas", f"{namespace}+{name}".lower())
