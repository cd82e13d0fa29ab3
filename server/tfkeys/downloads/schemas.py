"""Caches the schema of a provider release that a root has installed, if tfkeys' built-in table lacks it."""

import glob
import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.versions import parse_version
from tfkeys.downloads.program import DownloadError, Program, scratch_root
from tfkeys.providers.cached import schema_path, write_schema
from tfkeys.providers.releases import is_in_table


class InstalledProvider(NamedTuple):
    source: str  # HOST/NAMESPACE/NAME
    version: str
    # The root's folder of providers, and the file in the cache that the schema goes to.
    plugins: str
    schema_file: str

    def __str__(self) -> str:
        return f"{self.source.partition('/')[2]} {self.version}"


def unmeasured_providers(data_folder: str) -> Iterator[InstalledProvider]:
    """Yield the installed releases that are not in the table. `data_folder` is a root's `.terraform`."""
    plugins = os.path.join(data_folder, "providers")
    for found in sorted(glob.glob("*/*/*/*/", root_dir=plugins)):
        host, namespace, name, number = os.path.normpath(found).split(os.sep)
        if (version := parse_version(number)) and not is_in_table(namespace, name, version):
            source = f"{host}/{namespace}/{name}"
            yield InstalledProvider(source, number, plugins, schema_path(namespace, name, version))


def cache_schema(provider: InstalledProvider, program: Program) -> None:
    """Get an installed provider's schema with `terraform providers schema`, and save it in the cache.

    This runs in a temporary root, because the user's own root would need its backend and all its modules.
    """
    required = {"wanted": {"source": provider.source, "version": provider.version}}
    with scratch_root(os.path.dirname(provider.schema_file), {"terraform": {"required_providers": required}}) as root:
        output = program.run(root, "init", "-input=false", "-backend=false", f"-plugin-dir={provider.plugins}")
        if output.succeeded:
            output = program.run(root, "providers", "schema", "-json")
        if not output.succeeded:
            raise DownloadError(output.complaint)
        draft = os.path.join(root, "schema.zip")
        try:
            (schema,) = json.loads(output.text)["provider_schemas"].values()
            write_schema(draft, schema)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DownloadError(f"{program.path} did not print its schema") from None
        os.replace(draft, provider.schema_file)
