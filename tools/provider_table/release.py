"""Finding provider releases in a mirror, and measuring all the types of one."""

import argparse
import json
import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfkeys.engines import Version
from tfkeys.providers.documents import ProviderSchema, read_document
from tfkeys.providers.schema import BlockSchema
from tools.provider_table import offline
from tools.provider_table.changes.measuring import measure_changes, with_facts
from tools.provider_table.changes.outline import Outline
from tools.provider_table.changes.starting_values import starting_values
from tools.provider_table.choices import find_choices
from tools.provider_table.measure import measure
from tools.provider_table.packing import Types
from tools.provider_table.plugin import Plugin, PluginResource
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
    types: dict[tuple[str, str], BlockSchema]
    # Why each resource type could not be planned, as a new resource or as one that exists.
    refusals: dict[str, str]


def find_releases(mirror: Path) -> Iterator[Release]:
    """The programs in an unpacked mirror: HOST/hashicorp/NAME/VERSION/PLATFORM/PROGRAM."""
    for program in sorted(mirror.resolve().glob("*.terraform.io/hashicorp/*/*/*/terraform-provider-*")):
        name, number = program.parts[-4:-2]
        major, minor, patch = map(int, number.split("."))
        yield Release(name, (major, minor, patch), mirror.resolve(), program)


def parse_with_releases(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[Release]]:
    """Parse the command line of a tool that runs providers. It exits if there is a network that they could reach."""
    parser.add_argument("mirrors", nargs="+", type=Path, help="folders as `terraform init -plugin-dir` takes them")
    parser.add_argument("--terraform", default="terraform", help="the program that prints the schemas")
    options = parser.parse_args()
    if any(name != "lo" for _, name in socket.if_nameindex()):
        parser.error("providers must not reach a network: run this in a network namespace with only loopback")
    terraform = shutil.which(options.terraform) or parser.error(f"{options.terraform} is not a program")
    options.terraform = str(Path(terraform).absolute())
    releases = [release for mirror in options.mirrors for release in find_releases(mirror)]
    if not releases:
        parser.error("the mirrors hold no provider")
    return options, releases


@contextmanager
def running(release: Release, terraform: str) -> Iterator[tuple[ProviderSchema, Plugin]]:
    """Start a release against the mock cloud, and give its schema and the running provider."""
    with tempfile.TemporaryDirectory() as home, offline.mock_cloud() as url:
        environment = offline.environment(url, home)
        offline.lay_out_files(Path(home))
        schema = _schema(release, terraform, Path(home), environment)
        settings = completed(schema.configuration, offline.settings(release.name, url))
        with closing(Plugin(release.program, settings, environment)) as plugin:
            yield schema, plugin


def measure_release(release: Release, terraform: str, known: Types | None, chosen: str) -> Measurement:
    """Measure the resource types that the regular expression `chosen` matches.

    `known` is what an earlier run found for this release. Only edits are then measured, and other types stay as known.
    """
    with running(release, terraform) as (schema, plugin):
        result = Measurement(dict(known or schema.types), {})
        telltales = offline.TELLTALES.get(release.name, {})
        # Terraform itself plans a deferred data source, from its schema alone.
        for key in [key for key in result.types if key[0] == "resource" and re.search(chosen, key[1])]:
            name, block = key[1], result.types[key]
            resource = PluginResource(plugin, name)
            try:
                if not known:
                    block = measure(block, resource.plan_new, telltales, find_choices(block, resource.complaints))
                # What an earlier run found about edits goes, so that no fact outlives a type that no longer plans.
                result.types[key] = with_facts(Outline(block), {})
                result.types[key] = measure_changes(release.name, block, resource, starting_values(name))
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
