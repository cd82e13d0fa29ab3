"""A unit: a folder with a `terragrunt.hcl`, which runs one module with one set of inputs."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.module import is_config_file
from tfkeys.functions.context import OutOfReach
from tfkeys.syntax.places import Anchor, Place
from tfkeys.terragrunt.configs import Config, Reading
from tfkeys.terragrunt.extra_arguments import ExtraArguments, extra_arguments
from tfkeys.terragrunt.files import UnitFiles
from tfkeys.terragrunt.inputs import Inputs
from tfkeys.terragrunt.sources import Source, SourceKind, find_source


class Unit(NamedTuple):
    # Its `terragrunt.hcl`.
    path: str
    source: Source
    # The line that gives the source or, for a unit that is its own module, the top of its file.
    source_place: Place
    inputs: Inputs
    extra: ExtraArguments
    # The text of each Terraform file that a `generate` block adds to the module, or None where it is opaque.
    generated: Mapping[str, str | None]
    included: tuple[str, ...]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)


def read_unit(path: str, files: UnitFiles) -> Unit | None:
    """None if the file is gone or out of reach. Whatever else cannot be worked out is opaque."""
    with suppress(OutOfReach):
        if config := Reading(os.path.dirname(path), files).config(path):
            included = tuple(it.config.file.path for it in config.includes if it.config)
            return Unit(path, *_source(config), config.inputs, extra_arguments(config), _generated(config), included)
    return None


def _source(unit: Config) -> tuple[Source, Place]:
    for config in reversed(unit.layers):
        for block in config.file.body.nested("terraform"):
            if (source := config.argument(block, "source")) and not source.is_null:
                place = block.attributes["source"].value_place
                if not isinstance(source.data, str) or "\0" in source.data:
                    return Source(SourceKind.OPAQUE), place
                return find_source(source.data, unit.folder, unit.reading.files), place
    for include in unit.includes:
        # The file that we could not read may give one.
        if include.config is None and include.strategy != "no_merge":
            return Source(SourceKind.OPAQUE), include.place
    return find_source(".", unit.folder, unit.reading.files), Place(Anchor(unit.file.path, 0), 0, 0)


def _generated(unit: Config) -> dict[str, str | None]:
    blocks = {tuple(it.labels): (config, it) for config in unit.layers for it in config.file.body.nested("generate")}
    generated: dict[str, str | None] = {}
    for config, block in blocks.values():
        path, contents, disabled = (config.argument(block, name) for name in ("path", "contents", "disable"))
        if (
            path
            and isinstance(path.data, str)
            and is_config_file(path.data)
            and not (disabled and disabled.data is True)
        ):
            is_known = contents and isinstance(contents.data, str) and not (disabled and disabled.unresolved)
            generated[path.data] = contents.data if contents and is_known else None
    return generated
