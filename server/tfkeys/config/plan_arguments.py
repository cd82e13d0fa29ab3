"""Finds the `-var` and `-var-file` options among the arguments of `terraform plan`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class VarFileOption(NamedTuple):
    # As written. Terraform looks for a relative one in the root.
    path: str


class VarOption(NamedTuple):
    name: str
    text: str


def variable_options(words: Iterable[str]) -> list[VarFileOption | VarOption]:
    """Return the `-var` and `-var-file` options of a command line, in order.

    Raise ValueError for one that Terraform rejects.
    """
    found: list[VarFileOption | VarOption] = []
    remaining = iter(words)
    for word in remaining:
        flag, equals, joined = word.partition("=")
        if flag not in ("-var", "--var", "-var-file", "--var-file"):
            continue
        value = joined if equals else next(remaining, None)
        if not value:
            raise ValueError(f"{flag} has no value")
        name, equals, text = value.partition("=")
        if flag.endswith("-file"):
            found.append(VarFileOption(value))
        elif equals:
            found.append(VarOption(name, text))
        else:
            raise ValueError(f"{flag} takes NAME=VALUE")
    return found


def options_from_environment(environment: Mapping[str, str]) -> list[VarFileOption | VarOption]:
    """Return the `-var` and `-var-file` options that `TF_CLI_ARGS` and `TF_CLI_ARGS_plan` add to a plan.

    Raises ValueError, naming the environment variable, if one of them is invalid.
    """
    found = []
    # Terraform puts the command's own arguments first, so the general ones win.
    for name in ("TF_CLI_ARGS_plan", "TF_CLI_ARGS"):
        if text := environment.get(name):
            import shlex

            try:
                found += variable_options(shlex.split(text))
            except ValueError as error:
                raise ValueError(f"cannot use {name}: {str(error).lower()}") from None
    return found
