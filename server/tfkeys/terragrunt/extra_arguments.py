"""What a unit's `extra_arguments` blocks add to `terraform plan`."""

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.plan_arguments import VarFileOption, variable_options
from tfkeys.syntax.nodes import Literal, Node, Template, Tuple
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.terragrunt.configs import Config
from tfkeys.terragrunt.evaluation import not_understood
from tfkeys.values.marks import deep_marks
from tfkeys.values.types import ANY, MAPPINGS, SEQUENCES
from tfkeys.values.unresolved import opaque_cause
from tfkeys.values.value import Value, opaque, string


class ExtraVarFile(NamedTuple):
    # A relative one is looked for in the unit's folder, then in the module's.
    path: str
    place: Place
    optional: bool = False


class ExtraVariable(NamedTuple):
    """A `-var` option."""

    name: str
    text: Value
    place: Place


class UnseenArguments(NamedTuple):
    """Arguments for `terraform plan` that tfkeys cannot work out, and that could therefore set any variable."""

    value: Value


Argument = ExtraVarFile | ExtraVariable | UnseenArguments


class ExtraArguments(NamedTuple):
    # Weakest first.
    arguments: tuple[Argument, ...]
    environment: dict[str, tuple[Value, Place]]


def extra_arguments(unit: Config) -> ExtraArguments:
    """Collect the var files, variables and environment that a unit's `extra_arguments` blocks give to
    `terraform plan`.
    """
    # A block takes the place of an included one with the same label.
    blocks = {
        tuple(block.labels): (config, block)
        for config in unit.layers
        for terraform in config.file.body.nested("terraform")
        for block in terraform.nested("extra_arguments")
    }
    arguments: list[Argument] = []
    environment: dict[str, tuple[Value, Place]] = {}
    for config, block in blocks.values():
        commands = config.argument(block, "commands")
        if commands is None or not commands.wholly_known:
            arguments.append(UnseenArguments(not_understood("extra_arguments may apply to a plan", block.header_place)))
        elif any(command.data == "plan" for command in commands.parts):
            arguments += _arguments_of(config, block)
            variables = config.argument(block, "env_vars")
            if variables and variables.unresolved:
                arguments.append(_unseen(variables))
            elif variables and variables.kind in MAPPINGS and not variables.is_null:
                place = block.attributes["env_vars"].name_place
                environment |= {name: (value.marked(variables.marks), place) for name, value in variables.data.items()}
    return ExtraArguments(tuple(arguments), environment)


def _arguments_of(config: Config, block: Block) -> Iterator[Argument]:
    for name in ("arguments", "required_var_files", "optional_var_files"):
        words = config.argument(block, name)
        if words is None or words.is_null:
            continue
        place = block.attributes[name].name_place
        if words.unresolved or words.kind not in SEQUENCES:
            yield _unseen(words)
        elif name == "arguments":
            yield from _options([word.marked(words.marks) for word in words.parts], block.attributes[name])
        else:
            optional = name == "optional_var_files"
            yield from (
                ExtraVarFile(word.data, place, optional) if _is_text(word) else _unseen(word) for word in words.parts
            )


def _options(words: list[Value], attribute: Attribute) -> Iterator[Argument]:
    place = attribute.name_place
    # An opaque word is read by how it starts, with a mark where the rest would be.
    hidden = next((word for word in words if not _is_text(word)), None)
    texts = [
        word.data if _is_text(word) else f"{_written_start(attribute.tree, at)}\0" for at, word in enumerate(words)
    ]
    follows_option = [False, *(text.lstrip("-") in ("var", "var-file") for text in texts)]
    try:
        options = variable_options(texts)
    except ValueError:
        yield _unseen(hidden or words[0])
        return
    for option in options:
        if hidden and "\0" in option[0]:
            yield _unseen(hidden)
        elif isinstance(option, VarFileOption):
            yield ExtraVarFile(option.path, place)
        else:
            value = _unseen(hidden).value if hidden and "\0" in option.text else string(option.text)
            written = (word for word, text in zip(words, texts, strict=True) if f"{option.name}=" in text)
            value = value.marked(deep_marks(*written))
            yield ExtraVariable(option.name, value, place)
    for text, is_value in zip(texts, follows_option, strict=False):
        if hidden and not is_value and text.endswith("\0") and "var-file".startswith(text[:-1].lstrip("-")):
            yield _unseen(hidden)


def _is_text(value: Value) -> bool:
    return isinstance(value.data, str)


def _written_start(words: Node, position: int) -> str:
    """Return the literal text before the first `${` in one element of a written list of arguments."""
    word = words.items[position] if isinstance(words, Tuple) else None
    first = word.parts[0] if isinstance(word, Template) and word.parts else None
    return str(first.value) if isinstance(first, Literal) else ""


def _unseen(value: Value) -> UnseenArguments:
    if value.wholly_known:
        return UnseenArguments(not_understood("extra_arguments holds something other than options"))
    return UnseenArguments(opaque(ANY, opaque_cause(value)))
