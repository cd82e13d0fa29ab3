"""The flags that several commands share, and the analysis that they ask for."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from tfkeys.api.analysis import Analysis, Recipe
from tfkeys.api.data import (
    Assignment,
    InputError,
    Options,
    canonical,
    is_within,
    parse_engine,
    shown,
    terraform_environment,
)
from tfkeys.api.environments import workspace_fault


def add_input_flags(parser: ArgumentParser, of_a_root: bool = True) -> None:
    add = parser.add_argument
    add("--engine", help="terraform-X.Y or tofu-X.Y; by default, the newest that the project's files allow")
    # One list for both, since the later of a --var and a --var-file wins.
    add(
        "--var",
        dest="inputs",
        action="append",
        type=lambda text: ("var", text),
        metavar="NAME=VALUE",
        help="set a root variable",
    )
    add(
        "--var-file",
        dest="inputs",
        action="append",
        type=lambda text: ("file", text),
        metavar="FILE",
        help="read root variables from a file",
    )
    if of_a_root:
        add("--environment", action="append", metavar="NAME", help="judge only the environments that match")
        add("--workspace", metavar="NAME", help="the value of terraform.workspace; {root} is the root's folder")
        add("--state", action="append", metavar="FILE", help="a state file, or the output of `show -json`")
    else:
        parser.set_defaults(environment=None, workspace=None, state=None)
    add("--provider-schema", action="append", metavar="FILE", help="the output of `providers schema -json`")


def add_report_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="folders to search for root modules (default: .)")
    add("--format", choices=("text", "json", "sarif", "github"), default="text")
    add("--baseline", metavar="FILE", help="leave out the findings that this file lists")
    add(
        "--fail-on",
        choices=("error", "warning", "information", "never"),
        default="error",
        help="the lowest level that gives exit code 1 (default: error)",
    )
    add_input_flags(parser)


def options_from(arguments: Namespace) -> Options:
    try:
        engine = parse_engine(arguments.engine) if arguments.engine is not None else None
    except ValueError as error:
        raise InputError(str(error)) from None
    if fault := arguments.workspace is not None and workspace_fault(arguments.workspace):
        raise InputError(f"--workspace: {fault}")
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
        workspace=arguments.workspace,
    )


def _existing(path: str) -> str:
    if not os.path.lexists(path):
        raise InputError(f"{path}: no such file or folder")
    return canonical(path)


def open_analysis(paths: Sequence[str], options: Options) -> Analysis:
    """A file stands for its folder, since Terraform reads whole folders."""
    given = [_existing(path) for path in paths]
    folders = list(
        dict.fromkeys(os.path.realpath(path) if os.path.isdir(path) else os.path.dirname(path) for path in given)
    )
    here = os.path.realpath(os.getcwd())
    recipe = Recipe(folders, options, [here] if any(is_within(folder, here) for folder in folders) else [])
    analysis = Analysis(recipe)
    if not analysis.roots:
        raise InputError(f"no Terraform files in {', '.join(map(shown, folders))}")
    if options.states and len(analysis.roots) > 1:
        # A root's own examples and unused modules are roots too, but the state is not theirs.
        if len(folders) > 1 or folders[0] not in analysis.roots:
            raise InputError(f"a state belongs to one root, and there are {len(analysis.roots)}: name its folder")
        return Analysis(recipe._replace(options=options._replace(state_root=folders[0])))
    return analysis
