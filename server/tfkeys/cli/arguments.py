"""Parsed arguments to a workspace."""

import os
from argparse import Namespace
from collections.abc import Sequence

from tfkeys.engines import parse_engine
from tfkeys.workspace.disk import InputError, canonical, is_within, shown
from tfkeys.workspace.options import Assignment, Options, terraform_environment
from tfkeys.workspace.workspace import Workspace


def options_from(arguments: Namespace) -> Options:
    try:
        engine = parse_engine(arguments.engine) if arguments.engine is not None else None
    except ValueError as error:
        raise InputError(str(error)) from None
    inputs: list[str | Assignment] = []
    for kind, text in arguments.inputs or ():
        name, equals, value = text.partition("=")
        if kind == "var" and not equals:
            raise InputError("--var takes NAME=VALUE")
        inputs.append(Assignment(name, value) if kind == "var" else _existing(text))
    return Options(
        engine=engine,
        inputs=tuple(inputs),
        states=tuple(map(_existing, arguments.state or ())),
        provider_schemas=tuple(map(_existing, arguments.provider_schema or ())),
        environments=tuple(arguments.environment or ()),
        process_environment=terraform_environment(),
    )


def _existing(path: str) -> str:
    if not os.path.lexists(path):
        raise InputError(f"{path}: no such file or folder")
    return canonical(path)


def open_workspace(paths: Sequence[str], options: Options) -> Workspace:
    """A file stands for its folder, since Terraform reads whole folders."""
    given = [_existing(path) for path in paths]
    folders = list(
        dict.fromkeys(os.path.realpath(path) if os.path.isdir(path) else os.path.dirname(path) for path in given)
    )
    here = os.path.realpath(os.getcwd())
    workspace = Workspace(folders, options, [here] if any(is_within(folder, here) for folder in folders) else [])
    if not workspace.roots:
        raise InputError(f"no Terraform files in {', '.join(map(shown, folders))}")
    if options.states and len(workspace.roots) > 1:
        # A root's own examples and unused modules are roots too, but the state is not theirs.
        if len(folders) > 1 or folders[0] not in workspace.roots:
            raise InputError(f"a state belongs to one root, and there are {len(workspace.roots)}: name its folder")
        workspace.options = options._replace(state_root=folders[0])
    return workspace
