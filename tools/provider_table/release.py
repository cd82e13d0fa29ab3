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
from tools.provider_table.packing import Types
from tools.provider_table.plugin import Plugin
from tools.provider_table.samples import Refused, completed
from tools.provider_table.updates import measure_updates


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


def measure_release(release: Release, terraform: str, known: Types | None) -> Measurement:
    """`known` is what an earlier run found for new resources of this release. Only updates are then measured."""
    with tempfile.TemporaryDirectory() as home, offline.mock_cloud() as url:
        environment = offline.environment(url, home)
        offline.lay_out_files(Path(home))
        schema = _schema(release, terraform, Path(home), environment)
        settings = completed(schema.configuration, offline.settings(release.name, url))
        result = Measurement(dict(known or schema.types), {})
        telltales = offline.TELLTALES.get(release.name, {})
        with closing(Plugin(release.program, settings, environment)) as plugin:
            # Terraform itself plans a deferred data source, from its schema alone.
            for name in [name for mode, name in result.types if mode == "resource"]:
                block = result.types["resource", name]
                choices = find_choices(block, partial(plugin.complaints, name))
                create, update = partial(plugin.plan, name), partial(plugin.plan_update, name)
                try:
                    block = block if known else measure(block, create, telltales, choices)
                except Refused as refusal:
                    result.refusals[name] = " ".join(str(refusal).split())
                else:
                    result.types["resource", name] = measure_updates(block, create, update, choices)
    return result


def _schema(release: Release, terraform: str, folder: Path, environment: dict[str, str]) -> ProviderSchema:
    requirement = {release.name: {"source": f"hashicorp/{release.name}", "version": release.number}}
    (folder / "main.tf.json").write_text(json.dumps({"terraform": {"required_providers": requirement}}))
    run = partial(subprocess.run, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE)
    run([terraform, "init", "-input=false", f"-plugin-dir={release.mirror}"])
    (schema,) = read_document(json.loads(run([terraform, "providers", "schema", "-json"]).stdout))
    return schema
