"""The files that a unit's `generate` blocks write into its module."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tfkeys.syntax.files import parse_file
from tfkeys.terragrunt.configs import Config
from tfkeys.terragrunt.evaluation import fetched
from tfkeys.values.types import MAPPINGS
from tfkeys.values.value import NULL, Value

VAR_FILE_ENDINGS = (".tfvars", ".tfvars.json")


class Generated(NamedTuple):
    # None where it is opaque, or may not be written at all.
    text: str | None
    # False if a file of that name stays as it is.
    overwrites: bool
    # For a var file: an object of what it sets, which is opaque if the text is.
    variables: Value | None = None


def generated_files(unit: Config) -> dict[str, Generated]:
    """By path from the module's folder."""
    # A block takes the place of an included one with the same label.
    blocks = {label: arguments for config in unit.layers for label, arguments in _blocks_of(config)}
    found = {}
    for arguments in blocks.values():
        path, contents, disable, if_exists = (
            arguments.get(name, NULL) for name in ("path", "contents", "disable", "if_exists")
        )
        if isinstance(path.data, str) and disable.data is not True:
            name = path.data.removeprefix("./")
            text = contents.data if isinstance(contents.data, str) and not disable.unresolved else None
            variables = _variables(name, text, unit) if name.endswith(VAR_FILE_ENDINGS) else None
            found[name] = Generated(text, if_exists.data != "skip", variables)
    return found


def _blocks_of(config: Config) -> Iterator[tuple[str, Mapping[str, Value]]]:
    """Blocks, and the entries of `generate = { ... }`, which mean the same."""
    for block in config.file.body.nested("generate"):
        yield "".join(block.labels), {name: config.evaluate(it) for name, it in block.attributes.items()}
    for label, entry in _entries(config.argument(config.file.body, "generate") or NULL).items():
        yield label, _entries(entry)


def _entries(value: Value) -> Mapping[str, Value]:
    return value.data if value.kind in MAPPINGS and isinstance(value.data, dict) else {}


def _variables(name: str, text: str | None, unit: Config) -> Value:
    if text is None:
        return fetched(f"the generated {name}")
    return Config(parse_file(name, text), unit.reading).attributes_as_value()
