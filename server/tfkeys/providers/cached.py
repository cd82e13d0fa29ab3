"""The schemas that `tfkeys get` has cached: a zip file for each release, so that one type loads alone."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from tfkeys.config.user_cache import cache_folder
from tfkeys.config.versions import parse_version
from tfkeys.engines import Version
from tfkeys.providers.documents import read_block, type_documents
from tfkeys.providers.request import Provider
from tfkeys.providers.schema import Block


def schema_path(namespace: str, name: str, version: Version) -> str:
    return os.path.join(_folder(namespace, name), f"{'.'.join(map(str, version))}.zip")


def write_schema(path: str, provider_schema: Mapping[str, Any]) -> None:
    """`provider_schema` is one provider's part of `terraform providers schema -json`. Raises ValueError."""
    import zipfile

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for (mode, type_name), block in type_documents(provider_schema, "the provider").items():
            archive.writestr(f"{mode}/{type_name}", json.dumps(block))


def cached_block(provider: Provider, mode: str, type_name: str) -> Block | None:
    release = _nearest_release(provider)
    if release is None:
        return None
    import zipfile
    import zlib

    # A damaged file says no more than a missing one. `tfkeys get --update` writes it again.
    with (
        suppress(KeyError, OSError, ValueError, zipfile.BadZipFile, zlib.error),
        zipfile.ZipFile(schema_path(provider.namespace, provider.name, release)) as archive,
    ):
        return read_block(json.loads(archive.read(f"{mode}/{type_name}")), type_name)
    return None


def _nearest_release(provider: Provider) -> Version | None:
    """The newest that the root allows, or failing that the next. Another major version is another schema."""
    try:
        names = os.listdir(_folder(provider.namespace, provider.name))
    except (OSError, ValueError):
        return None
    releases = sorted(filter(None, map(parse_version, names)))
    wanted = provider.version
    if wanted is None:
        return max(releases, default=None)
    same_major = [release for release in releases if release[0] == wanted[0]]
    return max((it for it in same_major if it <= wanted), default=min(same_major, default=None))


def _folder(namespace: str, name: str) -> str:
    return cache_folder("schemas", f"{namespace}+{name}".lower())
