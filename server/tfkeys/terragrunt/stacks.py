"""The units that `terragrunt stack generate` would create from a `terragrunt.stack.hcl`. Nothing is written."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tfkeys.functions.context import OutOfReach
from tfkeys.syntax.outline import Block
from tfkeys.syntax.places import Anchor, Place
from tfkeys.terragrunt.configs import Autoinclude, Config, Reading, Surroundings
from tfkeys.terragrunt.environment import Variables, secret_in
from tfkeys.terragrunt.faults import UnitFault
from tfkeys.terragrunt.files import STACK_FILE, STACK_FOLDER, UNIT_FILES, UnitFiles, joined
from tfkeys.terragrunt.inputs import entries_of
from tfkeys.terragrunt.sources import Source, SourceKind, find_source, own_source_at_opaque_ref
from tfkeys.values.value import Value, object_value, string

# A stack may name itself as a source, and then nests without end.
_MAX_DEPTH = 10
_MAX_UNITS = 5000


class Omission(NamedTuple):
    """Why a unit, or a whole stack, cannot be read."""

    cause: str
    cure: str


_GENERATE = "Run `terragrunt stack generate`, and tfkeys reads the copy that it makes."
_CORRECT = "Correct the source."


class StackUnit(NamedTuple):
    # The folder in which Terragrunt would create it.
    folder: str
    # Its `source` in the stack.
    place: Place
    surroundings: Surroundings = Surroundings()
    # The files of the stacks that lead to it, with what those read.
    files: tuple[str, ...] = ()
    # The mistakes in those stacks.
    faults: tuple[UnitFault, ...] = ()
    # True if the outermost stack is itself a template, which reads values that nothing gives it.
    lacks_values: bool = False
    # True if it, or a stack above it, is copied from some revision of this repository, and is read as it is now.
    is_from_other_revision: bool = False
    omission: Omission | None = None


def units_of_stack(path: str, files: UnitFiles, variables: Variables) -> list[StackUnit]:
    """Return the units that a `terragrunt.stack.hcl` would generate, including those of nested stacks.

    A block that cannot be followed gives one unit, whose `omission` says why.
    """
    top = StackUnit(os.path.dirname(path), Place(Anchor(path, 0), 0, 0), Surroundings(variables))
    found: list[StackUnit] = []
    for unit in _expanded(top, files, 0):
        if len(found) == _MAX_UNITS:
            return [*found, _omitted(top, f"its stack has more than {_MAX_UNITS:,} units", "Split the stack.")]
        found.append(unit)
    return found


def _omitted(stack: StackUnit, cause: str, cure: str) -> StackUnit:
    return stack._replace(folder=os.path.join(stack.folder, STACK_FOLDER), omission=Omission(cause, cure))


def _expanded(stack: StackUnit, files: UnitFiles, depth: int) -> Iterator[StackUnit]:
    reading, config = Reading(stack.folder, files, stack.surroundings), None
    with suppress(OutOfReach):
        config = reading.config(os.path.join(stack.folder, STACK_FILE))
    if config is None or depth == _MAX_DEPTH:
        cause = f"stacks are nested more than {_MAX_DEPTH} deep" if config else f"its source has no {STACK_FILE}"
        yield _omitted(stack, cause, _CORRECT)
        return
    # A block takes the place of an included one with the same label.
    blocks = {
        (block.type, "".join(block.labels)): (layer, block)
        for layer in config.layers
        for block in layer.file.body.blocks
        if block.type in ("unit", "stack")
    }
    folders = {key: _folder_of(*written, stack.folder) for key, written in blocks.items()}
    names = {
        type_: object_value({name: _with_path(at) for (kind, name), at in folders.items() if kind == type_ and at})
        for type_ in ("unit", "stack")
    }
    for layer in config.layers:
        layer.names = {**layer.names, **names}
        layer.all_locals()
    members = [(block.type, _member(layer, block, folders[key], stack)) for key, (layer, block) in blocks.items()]
    if any(layer.file.problems for layer in config.layers) or not all(include.config for include in config.includes):
        members.append(("unit", _omitted(stack, "part of its stack cannot be read", "Correct the stack's file.")))
    read = (*stack.files, *reading.paths, *(layer.file.path for layer in config.layers))
    faults = (*stack.faults, *(fault for layer in config.layers for fault in layer.faults))
    for type_, member in members:
        if member.omission:
            member = member._replace(surroundings=stack.surroundings)
        member = member._replace(
            files=read,
            faults=faults,
            lacks_values=stack.lacks_values or reading.lacks_values,
            is_from_other_revision=stack.is_from_other_revision or member.is_from_other_revision,
        )
        yield from _expanded(member, files, depth + 1) if type_ == "stack" and not member.omission else [member]


def _with_path(folder: str) -> Value:
    return object_value({"path": string(folder.replace(os.sep, "/"))})


def _folder_of(config: Config, block: Block, stack_folder: str) -> str | None:
    path, is_beside = config.argument(block, "path"), config.argument(block, "no_dot_terragrunt_stack")
    if not (path and isinstance(path.data, str)) or "\0" in path.data or secret_in(path):
        return None
    return joined(
        stack_folder if is_beside and is_beside.data is True else joined(stack_folder, STACK_FOLDER), path.data
    )


def _member(config: Config, block: Block, folder: str | None, stack: StackUnit) -> StackUnit:
    """Work out the folder, source and values of one `unit` or `stack` block of a Terragrunt stack."""
    written, outer = block.attributes.get("source"), stack.surroundings
    place = written.value_place if written else block.header_place
    found = _source_of(config, block, place, stack)
    if folder is None or found is None:
        cure = "If it reads an environment variable, set that in the env table of an environment in .tfkeys.toml."
        omission = Omission("its source or its path in the stack cannot be worked out without running Terragrunt", cure)
        return StackUnit(
            folder or joined(stack.folder, f"{STACK_FOLDER}/{''.join(block.labels)}"), place, omission=omission
        )
    files, wanted = config.reading.files, UNIT_FILES if block.type == "unit" else [STACK_FILE]
    # Of a remote source, an earlier `terragrunt stack generate` may have left a copy.
    candidates = [found.folder] if found.kind is SourceKind.LOCAL else [folder, found.folder]
    original = next((at for at in candidates if at and any(_exists(files, at, name) for name in wanted)), None)
    if original is None and found.kind is SourceKind.LOCAL:
        return StackUnit(folder, place, omission=Omission(f"its source in the stack has no {wanted[0]}", _CORRECT))
    if original is None:
        return StackUnit(folder, place, omission=Omission("its source in the stack is remote", _GENERATE))
    values = entries_of(config, block.attributes["values"]) if "values" in block.attributes else None
    copies = outer.copies.with_copy(folder, original)
    surroundings = Surroundings(outer.variables, copies, values, _autoinclude(config, block))
    is_from_other_revision = found.kind is not SourceKind.LOCAL and original != folder
    return StackUnit(folder, place, surroundings, is_from_other_revision=is_from_other_revision)


def _source_of(config: Config, block: Block, place: Place, stack: StackUnit) -> Source | None:
    """Return where a `unit` or `stack` block is copied from, or None if that cannot be worked out."""
    source, copies = config.argument(block, "source"), stack.surroundings.copies
    # With this setting, a relative source starts where the stack is written, and not where it is copied to.
    start = copies.original(stack.folder) if block.literal("update_source_with_cas") else stack.folder
    if source and source.unresolved:
        return own_source_at_opaque_ref(source, place, start, config.reading)
    if source and isinstance(source.data, str) and "\0" not in source.data:
        return find_source(source.data, start, config.reading.files, copies)
    return None


def _exists(files: UnitFiles, folder: str, name: str) -> bool:
    with suppress(OutOfReach):
        return files.exists(os.path.join(folder, name))
    return False


def _autoinclude(config: Config, block: Block) -> Autoinclude | None:
    for inner in block.nested("autoinclude"):
        names = {"local": config.all_locals(), **config.names}
        values = {"values": config.values.as_value()} if config.values else {}
        return Autoinclude(config.file._replace(body=inner), names | values)
    return None
