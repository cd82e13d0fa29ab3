"""Reads a Terragrunt unit: a folder with a `terragrunt.hcl`, which runs one module with one set of inputs."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.settings import Environment
from tfkeys.engines import TERRAFORM, TOFU
from tfkeys.functions.context import OutOfReach
from tfkeys.paths import relative
from tfkeys.syntax.places import Anchor, Place
from tfkeys.terragrunt.configs import Config, Reading, Surroundings
from tfkeys.terragrunt.environment import assumption_in, secret_in
from tfkeys.terragrunt.extra_arguments import ExtraArguments, extra_arguments
from tfkeys.terragrunt.faults import UnitFault
from tfkeys.terragrunt.files import STACK_FILE, UnitFiles
from tfkeys.terragrunt.generated.blocks import Generated, generated_files
from tfkeys.terragrunt.inputs import Inputs
from tfkeys.terragrunt.sources import Source, SourceKind, find_source, own_source_at_opaque_ref
from tfkeys.terragrunt.stacks import Omission, StackUnit
from tfkeys.values.cases import leaves
from tfkeys.values.provenance import Cause
from tfkeys.values.value import NULL, Value

# Repositories keep the units that are meant to be copied in folders with these names.
_TEMPLATE_FOLDERS = {"catalog", "units", "stacks", "templates", "_templates", "template"}
# A command such as `cp ../common.tf .`, with which teams shared code before Terragrunt had `generate`.
_WRITES_CODE = re.compile(r"(?:\b(?:cp|ln|mv|rsync)\b|>).*\.(?:tf|tofu)\b", re.DOTALL)


class UnitName(NamedTuple):
    """Identifies a Terragrunt unit by its file, together with the environment in which it is run."""

    # Its `terragrunt.hcl`. For a unit of a stack, that is where Terragrunt would create it.
    path: str
    # The environment of `.tfkeys.toml` whose `env` table it runs with, if any.
    environment: str = ""


class Unit(NamedTuple):
    name: UnitName
    # The `terragrunt.hcl` as it is written. It differs from `path` for a unit of a stack.
    file: str
    source: Source
    # The line that gives the source or, for a unit that is its own module, the top of its file.
    source_place: Place
    # Where its inputs are set: its `inputs`, or its block in a stack.
    inputs_place: Place
    inputs: Inputs = Inputs({})
    extra: ExtraArguments = ExtraArguments((), {})
    generated: Sequence[Generated] = ()
    included: tuple[str, ...] = ()
    # Every Terragrunt file that it reads, its own included.
    files: tuple[str, ...] = ()
    # The folders of the units whose outputs it may read.
    dependencies: tuple[str, ...] = ()
    # The environment that `name` names.
    environment: Environment = Environment()
    # The engine that `terraform_binary` names, if it names one, and `terraform_version_constraint`.
    product: str | None = None
    version_constraint: str | None = None
    # True if Terragrunt refuses to plan it, even when it is asked for directly.
    is_never_planned: bool = False
    # True if it makes sense only where a stack or a person copies it to.
    is_template: bool = False
    # True if its stack copies it from some revision of this repository, and tfkeys reads it as it is now.
    is_from_other_revision: bool = False
    has_unread_include: bool = False
    has_hooks: bool = False
    # The hooks whose command seems to put a Terraform file into the module.
    hooks_writing_code: tuple[Place, ...] = ()
    # The patterns of `exclude_from_copy`.
    not_copied: tuple[str, ...] = ()
    faults: tuple[UnitFault, ...] = ()
    # What tfkeys lacks, or only assumes, of the values that decide its source and its includes.
    deciding: tuple[Cause, ...] = ()
    # True if its source is one of several, of which tfkeys follows the only local one.
    is_source_guessed: bool = False
    # The local folders that it may run, if its source is opaque.
    possible_folders: tuple[str, ...] = ()
    # What reports show in place of a source that holds a value of the process.
    masked_source: str | None = None
    # Set if its stack could not be followed as far as its `terragrunt.hcl`.
    omission: Omission | None = None

    @property
    def path(self) -> str:
        return self.name.path

    @property
    def folder(self) -> str:
        return os.path.dirname(self.name.path)

    @property
    def written_in(self) -> list[str]:
        """Return the files that define this unit: its own, those that it includes, and those of its stacks."""
        return [self.file, *self.included, *(path for path in self.files if os.path.basename(path) == STACK_FILE)]

    @property
    def deciding_variables(self) -> list[str]:
        """Return the environment variables that decide its source or an include, and that the settings do not give."""
        return list(dict.fromkeys(cause.name for cause in self.deciding if cause.name))

    @property
    def own_folder(self) -> str:
        """Return the folder whose files Terragrunt copies over those of the module."""
        return os.path.dirname(self.file)


def read_unit(name: UnitName, files: UnitFiles, surroundings: Surroundings, stack: StackUnit | None) -> Unit | None:
    """Evaluate a Terragrunt unit: its module, inputs and generated files. Return None if its file cannot be read.

    Anything else that cannot be worked out becomes an opaque value.
    """
    if stack and stack.omission:
        unit = Unit(name, name.path, Source(SourceKind.OPAQUE), stack.place, stack.place, omission=stack.omission)
        faults = () if stack.lacks_values else stack.faults
        return unit._replace(files=stack.files, faults=faults, is_from_other_revision=stack.is_from_other_revision)
    with suppress(OutOfReach):
        if config := Reading(os.path.dirname(name.path), files, surroundings).config(name.path):
            return _read(name, config, stack)
    return None


def _read(name: UnitName, config: Config, stack: StackUnit | None) -> Unit:
    reading, layers = config.reading, config.layers
    included = tuple(include.config.file.path for include in config.includes if include.config)
    constraint = config.setting("terraform_version_constraint") or NULL
    terraform_blocks = [(layer, block) for layer in layers for block in layer.file.body.nested("terraform")]
    hooks = [hook for _, block in terraform_blocks for hook in block.blocks if "execute" in hook.attributes]
    exclusions = [(layer.argument(block, "exclude_from_copy") or NULL).parts for layer, block in terraform_blocks]
    unit = _with_source(name, config)._replace(
        inputs=config.inputs,
        extra=extra_arguments(config),
        generated=generated_files(config),
        included=(*included, *(layer.file.path for layer in layers if layer.is_autoinclude)),
        dependencies=tuple(dependency.folder for dependency in config.dependencies.values() if dependency.folder),
        product=_product(config),
        version_constraint=constraint.data if isinstance(constraint.data, str) else None,
        is_never_planned=_is_never_planned(config),
        has_unread_include=any(layer.file.problems for layer in layers) or len(included) < len(config.includes),
        has_hooks=any(hook.type == "before_hook" for hook in hooks),
        hooks_writing_code=tuple(
            hook.header_place for hook in hooks if _WRITES_CODE.search(hook.attributes["execute"].text)
        ),
        not_copied=tuple(each.data for patterns in exclusions for each in patterns if isinstance(each.data, str)),
    )
    # Terragrunt evaluates every local, whether or not anything reads it.
    for layer in layers:
        layer.all_locals()
    faults = (*(stack.faults if stack else ()), *(fault for layer in layers for fault in layer.faults))
    is_template = _is_template(config, stack)
    return unit._replace(
        files=tuple(dict.fromkeys((*reading.paths, *unit.included, *(stack.files if stack else ())))),
        inputs_place=stack.place if stack else unit.inputs_place,
        is_template=is_template,
        is_from_other_revision=bool(stack and stack.is_from_other_revision),
        faults=() if is_template else tuple(dict.fromkeys(faults)),
        deciding=(*unit.deciding, *_lacked_in(*(include.path for include in config.includes if include.path))),
    )


def _with_source(name: UnitName, unit: Config) -> Unit:
    top, inputs = Place(Anchor(unit.file.path, 0), 0, 0), unit.file.body.attributes.get("inputs")
    bare = Unit(name, unit.file.path, Source(SourceKind.OPAQUE), top, inputs.name_place if inputs else top)
    for config in reversed(unit.layers):
        for block in config.file.body.nested("terraform"):
            if (source := config.argument(block, "source")) and not source.is_null:
                found = _of_source(bare._replace(source_place=block.attributes["source"].value_place), source, unit)
                return found._replace(masked_source="a source that get_env() decides") if secret_in(source) else found
    # The part that does not parse may give a source, and so may a file that cannot be read.
    unread = [top for config in unit.layers if config.file.problems]
    unread += [include.place for include in unit.includes if not include.config and include.strategy != "no_merge"]
    if unread:
        return bare._replace(source_place=unread[0], possible_folders=(bare.own_folder,))
    return bare._replace(source=_found(".", unit))


def _of_source(unit: Unit, source: Value, config: Config) -> Unit:
    cases = [case.data for case in leaves(source) if isinstance(case.data, str) and "\0" not in case.data]
    found = [_found(text, config) for text in cases]
    unit = unit._replace(deciding=tuple(_lacked_in(source)))
    if not source.unresolved:
        return unit._replace(source=found[0]) if found else unit
    if own := own_source_at_opaque_ref(source, unit.source_place, config.folder, config.reading):
        return unit._replace(source=own)
    # Many teams run a released copy in production, and the module in the repository everywhere else.
    local = {case.folder: case for case in found if case.kind is SourceKind.LOCAL and case.folder}
    if len(local) == 1:
        return unit._replace(source=local.popitem()[1], is_source_guessed=True)
    return unit._replace(possible_folders=tuple(local))


def _found(source: str, unit: Config) -> Source:
    return find_source(source, unit.folder, unit.reading.files, unit.reading.surroundings.copies)


def _lacked_in(*values: Value) -> Iterator[Cause]:
    for value in values:
        yield from filter(None, (value.data.cause if value.is_opaque else None, assumption_in(value), secret_in(value)))


def _product(unit: Config) -> str | None:
    variables = unit.reading.surroundings.variables
    given = {**variables.process, **variables.chosen}
    binary = (
        given.get("TG_TF_PATH") or given.get("TERRAGRUNT_TFPATH") or (unit.setting("terraform_binary") or NULL).data
    )
    name = os.path.basename(binary) if isinstance(binary, str) else ""
    return TOFU if "tofu" in name else TERRAFORM if "terraform" in name else None


def _is_template(unit: Config, stack: StackUnit | None) -> bool:
    reading = unit.reading
    if stack.lacks_values if stack else reading.lacks_values:
        return True
    folders = relative(unit.folder, reading.files.repository(unit.folder) or os.path.dirname(unit.folder)).split("/")
    lacks_file = reading.lacks_file_above or not all(include.config for include in unit.includes)
    return lacks_file and not _TEMPLATE_FOLDERS.isdisjoint(folders)


def _is_never_planned(unit: Config) -> bool:
    """Return whether Terragrunt never plans a unit, because of an `exclude` block with `no_run`, or the older `skip`.

    Any other exclusion holds only for `run --all`. Only the unit's own `skip` counts: a shared file often has one just
    to keep Terragrunt from running that file.
    """
    blocks = [(config, block) for config in unit.layers for block in config.file.body.nested("exclude")]
    if not blocks:
        return (unit.argument(unit.file.body, "skip") or NULL).data is True
    config, block = blocks[-1]
    condition, no_run, actions = (config.argument(block, name) or NULL for name in ("if", "no_run", "actions"))
    is_for_plan = any(action.data in ("plan", "all", "all_except_output") for action in actions.parts)
    return condition.data is True and no_run.data is True and is_for_plan
