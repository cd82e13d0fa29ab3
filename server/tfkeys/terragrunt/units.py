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
from tfkeys.terragrunt.generated import Generated, generated_files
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
    generated: Mapping[str, Generated]
    included: tuple[str, ...]
    is_excluded: bool
    # Every Terragrunt file that it reads, its own included.
    files: tuple[str, ...]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def generated_code(self) -> dict[str, Generated]:
        return {name: file for name, file in self.generated.items() if is_config_file(name)}


def read_unit(path: str, files: UnitFiles) -> Unit | None:
    """None if the file is gone or out of reach. Whatever else cannot be worked out is opaque."""
    with suppress(OutOfReach):
        if config := Reading(os.path.dirname(path), files).config(path):
            included = tuple(it.config.file.path for it in config.includes if it.config)
            extra, generated = extra_arguments(config), generated_files(config)
            source, inputs, is_excluded = _source(config), config.inputs, _is_excluded(config)
            read = (*config.reading.paths, *included)
            return Unit(path, *source, inputs, extra, generated, included, is_excluded, read)
    return None


def _source(unit: Config) -> tuple[Source, Place]:
    for config in reversed(unit.layers):
        for block in config.file.body.nested("terraform"):
            if (source := config.argument(block, "source")) and not source.is_null:
                place = block.attributes["source"].value_place
                if not isinstance(source.data, str) or "\0" in source.data:
                    return Source(SourceKind.OPAQUE), place
                return find_source(source.data, unit.folder, unit.reading.files), place
    for config in unit.layers:
        # The part that does not parse may give one.
        if config.file.problems:
            return Source(SourceKind.OPAQUE), Place(Anchor(unit.file.path, 0), 0, 0)
    for include in unit.includes:
        # The file that we could not read may give one.
        if include.config is None and include.strategy != "no_merge":
            return Source(SourceKind.OPAQUE), include.place
    return find_source(".", unit.folder, unit.reading.files), Place(Anchor(unit.file.path, 0), 0, 0)


def _is_excluded(unit: Config) -> bool:
    """By an `exclude` block, or by the older `skip`."""
    blocks = [(config, block) for config in unit.layers for block in config.file.body.nested("exclude")]
    if not blocks:
        skips = [value for config in unit.layers if (value := config.argument(config.file.body, "skip"))]
        return bool(skips) and skips[-1].data is True
    config, block = blocks[-1]
    condition, actions = config.argument(block, "if"), config.argument(block, "actions")
    if not (condition and condition.data is True and actions and actions.wholly_known):
        return False
    return any(action.data in ("plan", "all", "all_except_output") for action in actions.parts)
