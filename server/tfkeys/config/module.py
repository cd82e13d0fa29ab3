"""A folder's files as one module."""

from collections.abc import Iterable, Sequence
from typing import Any

from tfkeys.syntax.outline import Block, SourceFile

CONFIG_SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")
REPETITION = ("for_each", "count")
META_ARGUMENTS = frozenset({*REPETITION, "depends_on", "provider"})
META_BLOCKS = frozenset({"lifecycle", "provisioner", "connection"})
CALL_ARGUMENTS = frozenset({*REPETITION, "depends_on", "providers", "source", "version"})

# Keys of a module's definitions that are not addresses. Each holds a tuple.
ADDRESSES, CALLS, WITH_SITES, FILES = "addresses", "calls", "with sites", "files"
SETTINGS, MOVES, IMPORTS = "terraform", "moved", "import"

_PREFIXES = {
    ("resource", 2): "",
    ("data", 2): "data.",
    ("ephemeral", 2): "ephemeral.",
    ("module", 1): "module.",
    ("variable", 1): "var.",
    ("output", 1): "output.",
    ("provider", 1): "provider.",
}


def is_config_file(name: str) -> bool:
    return name.endswith(CONFIG_SUFFIXES) and not name.startswith(".")


def visible_files(names: Iterable[str], reads_tofu: bool) -> list[str]:
    """The files of a folder that an engine loads, in its order."""
    found = {name for name in names if is_config_file(name)}
    tofu = {name for name in found if name.removesuffix(".json").endswith(".tofu")}
    hidden = {".tf".join(name.rsplit(".tofu", 1)) for name in tofu} if reads_tofu else tofu
    return sorted(found - hidden)


def address_of(block: Block) -> str | None:
    prefix = _PREFIXES.get((block.type, len(block.labels)))
    if prefix is None:
        return None
    alias = block.literal("alias") if block.type == "provider" else None
    return prefix + ".".join(block.labels) + (f".{alias}" if alias else "")


def definitions_of(files: Sequence[SourceFile]) -> dict[str, Any]:
    """Each Block, and each local's Attribute, by address, with override files merged in."""
    found: dict[str, Any] = {}
    unnamed: dict[str, list[Block]] = {SETTINGS: [], MOVES: [], IMPORTS: []}
    for file in sorted(files, key=_is_override):
        overrides = _is_override(file)
        for block in file.body.blocks:
            if block.type == "locals":
                for name, local in block.attributes.items():
                    if overrides or f"local.{name}" not in found:
                        found[f"local.{name}"] = local
            elif block.type in unnamed:
                unnamed[block.type].append(block)
            elif (address := address_of(block)) is None:
                continue
            elif address not in found:
                found[address] = block
            elif overrides:
                found[address] = _overridden(found[address], block)
    found |= {f"import.{position}": block for position, block in enumerate(unnamed[IMPORTS])}
    blocks = {address: block for address, block in found.items() if isinstance(block, Block)}
    return {
        **found,
        **{key: tuple(listed) for key, listed in unnamed.items()},
        ADDRESSES: tuple(found),
        CALLS: tuple(address for address, block in blocks.items() if block.type == "module"),
        WITH_SITES: tuple(address for address, block in blocks.items() if _has_sites(block)),
        FILES: tuple(file.path for file in files),
    }


def _is_override(file: SourceFile) -> bool:
    stem = file.path.replace("\\", "/").rpartition("/")[2].removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def nested_type(block: Block) -> str:
    """The type of block that a nested block is or, if it is dynamic, makes."""
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type


def _overridden(base: Block, override: Block) -> Block:
    merged = Block(base.type, base.labels, base.anchor, base.start, base.header_end)
    merged.end = base.end
    merged.attributes = base.attributes | override.attributes
    replaced = {nested_type(block) for block in override.blocks}
    merged.blocks = [block for block in base.blocks if nested_type(block) not in replaced]
    for block in override.blocks:
        # Only `lifecycle` is merged argument by argument; other nested blocks are replaced.
        earlier = base.nested("lifecycle") if block.type == "lifecycle" else []
        merged.blocks.append(_overridden(earlier[0], block) if earlier else block)
    return merged


def _has_sites(block: Block) -> bool:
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
