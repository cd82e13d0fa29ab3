"""Defines the flags that several commands share, and turns them into options for the analysis."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from tfkeys.cli.completeness import add_allow_incomplete
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import (
    Assignment,
    InputError,
    Options,
    StateOptions,
    Who,
    canonical,
    is_within,
    parse_engine,
    shown,
    terraform_environment,
)
from tfkeys.features.environments import workspace_fault
from tfkeys.paths import real_path

_STATE_HELP = "a state file, or the output of `show -json`; WHO is a root's folder, an environment, or ROOT:ENVIRONMENT"


def add_paths(parser: ArgumentParser) -> None:
    purpose = "folders to search for root modules (default: .)"
    parser.add_argument("paths", nargs="*", default=["."], metavar="PATH", help=purpose)


def add_input_flags(parser: ArgumentParser, of_a_root: bool = True) -> None:
    """Add the flags that choose a root's inputs and Terraform release, such as `--var-file` and `--engine`."""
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
        add("--state", action="append", metavar="[WHO=]FILE", help=_STATE_HELP)
    else:
        parser.set_defaults(environment=None, workspace=None, state=None)
    add("--provider-schema", action="append", metavar="FILE", help="the output of `providers schema -json`")


def add_report_flags(parser: ArgumentParser) -> None:
    """Add the flags that `check` and `fix` share, such as `--format`, `--baseline` and `--fail-on`."""
    add_paths(parser)
    add = parser.add_argument
    add("--format", choices=("text", "json", "sarif", "github"), default="text")
    add("--baseline", metavar="FILE", help="leave out the findings that this file lists")
    add(
        "--fail-on",
        choices=("error", "warning", "information", "never"),
        default="error",
        help="the lowest level that gives exit code 1 (default: error)",
    )
    add_allow_incomplete(parser)
    add_input_flags(parser)


def options_from(arguments: Namespace) -> Options:
    """Turn the parsed command line into analysis options. Raise InputError for an invalid one."""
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
        states=StateOptions(given=tuple(map(_owner_and_file, arguments.state or ()))),
        names_roots=True,
        provider_schemas=tuple(map(_existing, arguments.provider_schema or ())),
        environments=tuple(arguments.environment or ()),
        process_environment=terraform_environment(),
        workspace=arguments.workspace,
    )


def _owner_and_file(text: str) -> tuple[Who, str]:
    """Split `WHO=FILE`. If the whole text names a file, it is all FILE."""
    who, equals, path = text.partition("=")
    return (
        (Who(who, os.getcwd()), _existing(path)) if equals and not os.path.lexists(text) else (Who(), _existing(text))
    )


def _existing(path: str) -> str:
    if not os.path.lexists(path):
        raise InputError(f"{path}: no such file or folder")
    return canonical(path)


def open_analysis(paths: Sequence[str], options: Options, strict_states: bool = True) -> Analysis:
    """Open the folders that the user named for analysis. Raise InputError if they hold no Terraform files.

    A file stands for its folder, since Terraform reads whole folders. With `strict_states`, a state that fits several
    roots stops the run.
    """
    given = [_existing(path) for path in paths]
    folders = list(dict.fromkeys(real_path(path) if os.path.isdir(path) else os.path.dirname(path) for path in given))
    here = real_path(os.getcwd())
    readable = [here] if any(is_within(folder, here) for folder in folders) else []
    # A downloaded module needs the modules that were downloaded beside it.
    readable += [root for folder in folders for root in folder.split(f"{os.sep}.terraform{os.sep}")[:-1][:1]]
    recipe = Recipe(folders, options, readable)
    analysis = Analysis(recipe)
    if not analysis.roots:
        raise InputError(f"no Terraform files in {', '.join(map(shown, folders))}")
    if strict_states and options.states.given and len(analysis.roots) > 1:
        from tfkeys.features.states import require_one_root_for_each_state

        require_one_root_for_each_state(analysis)
    return analysis
