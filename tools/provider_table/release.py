"""Finding provider releases in a mirror, and measuring all the types of one."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfkeys.engines import Version
from tfkeys.providers.documents import ProviderSchema, read_document
from tfkeys.providers.schema import Block
from tools.provider_table import offline
from tools.provider_table.choices import find_choices
from tools.provider_table.measure import measure
from tools.provider_table.plugin import Plugin
from tools.provider_table.samples import Refused, completed


class Release(NamedTuple):
    name: str
    version: Version
    mirror: Path
    program: Path

    @property
    def number(self) -> str:
        return ".".join(map(str, self.version))


class Measurement(NamedTuple):
    types: dict[tuple[str, str], Block]
    # Why each resource type that kept its bare schema could not be planned.
    refusals: dict[str, str]


def find_releases(mirror: Path) -> Iterator[Release]:
    """The programs in an unpacked mirror: HOST/hashicorp/NAME/VERSION/PLATFORM/PROGRAM."""
    for program in sorted(mirror.resolve().glob("*.terraform.io/hashicorp/*/*/*/terraform-provider-*")):
        name, number = program.parts[-4:-2]
        major, minor, patch = map(int, number.split("."))
        yield Release(name, (major, minor, patch), mirror.resolve(), program)


def measure_release(release: Release, terraform: str) -> Measurement:
    with tempfile.TemporaryDirectory() as home, offline.mock_cloud() as url:
        environment = offline.environment(url, home)
        schema = _schema(release, terraform, Path(home), environment)
        settings = completed(schema.configuration, offline.settings(release.name, url))
        result = Measurement(dict(schema.types), {})
        telltales = offline.TELLTALES.get(release.name, {})
        with closing(Plugin(release.program, settings, environment)) as plugin:
            # Terraform itself plans a deferred data source, from its schema alone.
            for name in [name for mode, name in schema.types if mode == "resource"]:
                try:
                    block = schema.types["resource", name]
                    choices = find_choices(block, partial(plugin.complaints, name))
                    result.types["resource", name] = measure(block, partial(plugin.plan, name), telltales, choices)
                except Refused as refusal:
                    result.refusals[name] = " ".join(str(refusal).split())
    return result


def _schema(release: Release, terraform: str, folder: Path, environment: dict[str, str]) -> ProviderSchema:
    requirement = {release.name: {"source": f"hashicorp/{release.name}", "version": release.number}}
    (folder / "main.tf.json").write_text(json.dumps({"terraform": {"required_providers": requirement}}))
    run = partial(subprocess.run, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE)
    run([terraform, "init", "-input=false", f"-plugin-dir={release.mirror}"])
    (schema,) = read_document(json.loads(run([terraform, "providers", "schema", "-json"]).stdout))
    return schema
