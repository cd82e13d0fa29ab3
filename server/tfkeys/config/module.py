"""Merges the Terraform files of a folder into one module."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import TYPED_KINDS, Address, AddressKind, local_address
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.references import dotted_names

CONFIG_SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")
REPETITION = ("for_each", "count")
META_ARGUMENTS = frozenset({*REPETITION, "depends_on", "provider"})
META_BLOCKS = frozenset({"lifecycle", "provisioner", "connection"})
CALL_ARGUMENTS = frozenset({*REPETITION, "depends_on", "providers", "source", "version"})

_KINDS = {kind.value: kind for kind in AddressKind}
_LABEL_COUNTS = {kind.value: 2 if kind in TYPED_KINDS else 1 for kind in AddressKind}
del _LABEL_COUNTS[AddressKind.LOCAL], _LABEL_COUNTS[AddressKind.IMPORT]

# A local is an attribute of a `locals` block. Everything else is a block.
Definition = Block | Attribute


class ModuleContents(NamedTuple):
    """What a module's files declare, with override files merged in."""

    definitions: Mapping[Address, Definition]
    files: tuple[str, ...]
    # The blocks that have no address: `terraform` and OpenTofu's `language`, then `moved`, then `removed`.
    settings: tuple[Block, ...]
    moves: tuple[Block, ...]
    removals: tuple[Block, ...]
    # False if part of a file does not parse, so that a declaration may be missing here.
    is_complete: bool = True
    # Everything at the top level of the files, as it is written and in the order in which Terraform loads it.
    written: tuple[Block | Attribute, ...] = ()


def is_a_whole_download(file_names: Iterable[str], subfolders: Iterable[str]) -> bool:
    """Return whether a downloaded folder has Terraform files or, as a repository of several modules may, only
    subfolders.
    """
    return any(map(is_config_file, file_names)) or any(not name.startswith(".") for name in subfolders)


def is_config_file(name: str) -> bool:
    return name.endswith(CONFIG_SUFFIXES) and not name.startswith(".")


def visible_files(names: Iterable[str], reads_tofu: bool) -> list[str]:
    """Pick the configuration files that Terraform or OpenTofu loads from a folder's names, in the order it
    loads them.
    """
    found = {name for name in names if is_config_file(name)}
    tofu = {name for name in found if name.removesuffix(".json").endswith(".tofu")}
    hidden = {".tf".join(name.rsplit(".tofu", 1)) for name in tofu} if reads_tofu else tofu
    return sorted(found - hidden)


def address_of(block: Block) -> Address | None:
    """Return the address that a top-level block declares, or None for a block with no name, such as `terraform`
    or `moved`.
    """
    if _LABEL_COUNTS.get(block.type) != len(block.labels):
        return None
    kind = _KINDS[block.type]
    if kind in TYPED_KINDS:
        return Address(kind, block.labels[1], block.labels[0])
    alias = block.literal("alias") if kind is AddressKind.PROVIDER else None
    return Address(kind, f"{block.labels[0]}.{alias}" if alias else block.labels[0])


def contents_of(files: Sequence[SourceFile]) -> ModuleContents:
    """Collect what the files of one module declare, and merge its override files in."""
    found: dict[Address, Definition] = {}
    unnamed: dict[str, list[Block]] = {"terraform": [], "moved": [], "removed": [], "import": []}
    unnamed["language"] = unnamed["terraform"]
    written: list[Block | Attribute] = []
    for file in sorted(files, key=lambda file: is_override_file(file.path)):
        overrides = is_override_file(file.path)
        written += [*file.body.attributes.values(), *file.body.blocks]
        for block in map(_unescaped, file.body.blocks):
            if block.type in unnamed:
                unnamed[block.type].append(block)
            for address, definition in declared_by(block):
                earlier = found.setdefault(address, definition)
                if overrides and earlier is not definition:
                    found[address] = _overridden(earlier, block) if isinstance(earlier, Block) else definition
    found |= {Address(AddressKind.IMPORT, str(position)): block for position, block in enumerate(unnamed["import"])}
    paths = tuple(file.path for file in files)
    settings, moves, removals = (tuple(unnamed[type_]) for type_ in ("terraform", "moved", "removed"))
    is_complete = not any(file.problems for file in files)
    return ModuleContents(found, paths, settings, moves, removals, is_complete, tuple(written))


def _unescaped(block: Block) -> Block:
    """Return the block with the contents of its `_` escape block merged into it.

    Terraform takes nothing inside `_` as a meta-argument, so what has the name of one stays there.
    """
    if not block.blocks or not (escapes := block.nested("_")):
        return block
    escape, merged, rest = escapes[0], _without_contents(block), _without_contents(escapes[0])
    reserved = CALL_ARGUMENTS if block.type == "module" else META_ARGUMENTS
    merged.attributes = dict(block.attributes)
    merged.blocks = [inner for inner in block.blocks if inner is not escape]
    for name, attribute in escape.attributes.items():
        (rest if name in reserved else merged).attributes[name] = attribute
    for inner in escape.blocks:
        (rest if inner.type in META_BLOCKS else merged).blocks.append(inner)
    if rest.attributes or rest.blocks:
        merged.blocks.append(rest)
    return merged


def _without_contents(block: Block) -> Block:
    empty = Block(block.type, block.labels, block.anchor, block.start, block.header_end)
    empty.end = block.end
    return empty


def declared_by(block: Block) -> Iterator[tuple[Address, Definition]]:
    """Yield the address and definition of each thing that a top-level block declares.

    A `locals` block declares several.
    """
    if block.type == "locals":
        yield from ((local_address(name), local) for name, local in block.attributes.items())
    elif address := address_of(block):
        yield address, block
        # A check may have a data source of its own.
        if address.kind is AddressKind.CHECK:
            for source in block.nested("data"):
                yield from declared_by(source)


def is_override_file(path: str) -> bool:
    stem = path.replace("\\", "/").rpartition("/")[2].removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def attributes_of(definition: Definition) -> Iterator[Attribute]:
    """Yield every attribute of a block, including those in nested blocks. For a local value, yield the local itself."""
    return definition.all_attributes() if isinstance(definition, Block) else iter([definition])


def iterator_name(dynamic: Block) -> str:
    """Return the name by which a `dynamic` block's content refers to the current element: its `iterator`, or
    its label.
    """
    iterator = dynamic.attributes.get("iterator")
    written = dotted_names(iterator.tree) if iterator else []
    return written[0] if written else nested_type(dynamic)


def nested_type(block: Block) -> str:
    """Return a nested block's type. For `dynamic "ingress"`, that is the type it generates, `ingress`."""
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type


def _overridden(base: Block, override: Block) -> Block:
    merged = _without_contents(base)
    merged.attributes = base.attributes | override.attributes
    replaced = {nested_type(block) for block in override.blocks}
    merged.blocks = [block for block in base.blocks if nested_type(block) not in replaced]
    for block in override.blocks:
        # Only `lifecycle` is merged argument by argument; other nested blocks are replaced.
        earlier = base.nested("lifecycle") if block.type == "lifecycle" else []
        merged.blocks.append(_overridden(earlier[0], block) if earlier else block)
    return merged


def repetition_name(block: Block) -> str | None:
    """Return "count" or "for_each" if the block has that argument, and otherwise None."""
    return "count" if "count" in block.attributes else "for_each" if "for_each" in block.attributes else None


def has_sites(block: Block) -> bool:
    """Return whether the block has an argument that decides its instances, such as `count` or a dynamic block's
    `for_each`.
    """
    attributes = block.attributes
    return "count" in attributes or "for_each" in attributes or (bool(block.blocks) and _has_nested_sites(block))


def _has_nested_sites(block: Block) -> bool:
    return any(
        inner.type == "dynamic"
        or (inner.type == "lifecycle" and "enabled" in inner.attributes)
        or _has_nested_sites(inner)
        for inner in block.blocks
    )


def is_local_source(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\"))
