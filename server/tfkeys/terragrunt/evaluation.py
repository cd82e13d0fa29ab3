"""Expressions in Terragrunt files: Terraform's language, with Terragrunt's own functions."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from tfkeys.evaluation.expressions.evaluator import Evaluator
from tfkeys.functions.context import OutOfReach
from tfkeys.functions.json_text import jsonencode
from tfkeys.syntax.nodes import Call, Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place
from tfkeys.terragrunt.files import UNIT_FILES, joined
from tfkeys.values.cases import for_each_case, perhaps
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, STRING, Type
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import HAS_OPAQUE, NOT_NULL, Value, opaque, string

if TYPE_CHECKING:
    from tfkeys.terragrunt.configs import Config

# Terragrunt has each of these strings before Terraform starts. Getting it takes a program, a clock or a login.
_FETCHED = frozenset(
    {"run_cmd", "sops_decrypt_file", "get_platform", "get_working_dir", "get_terragrunt_source_cli_flag"}
    | {"get_aws_account_id", "get_aws_account_alias", "get_aws_caller_identity_arn", "get_aws_caller_identity_user_id"}
    | {"timestamp", "uuid", "bcrypt"}
)


def fetched(name: str, type_: Type = ANY, place: Place | None = None) -> Value:
    """A value that Terragrunt gets from outside the repository, such as a dependency's output."""
    return opaque(type_, Cause(CauseKind.TERRAGRUNT, name, place), NOT_NULL)


def not_understood(why: str, place: Place | None = None) -> Value:
    return opaque(ANY, Cause(CauseKind.UNSUPPORTED, f"in Terragrunt, {why}", place))


class UnitEvaluator(Evaluator):
    knows_every_function = False

    def __init__(self, config: Config, attribute: Attribute) -> None:
        super().__init__(config, attribute, {})
        self.config = config

    def run(self, node: Node | None = None) -> Value:
        value = super().run(node)
        # A fault here is Terragrunt's to report, and must not pass for an error of the plan.
        if value.is_opaque and value.data.cause.kind is CauseKind.FAILED:
            return not_understood(f"{self.attribute.name} cannot be evaluated", value.data.cause.place)
        return value

    def evaluate(self, node: Node) -> Value:
        if type(node) is not Call or not (node.name in _FUNCTIONS or node.name in _FETCHED):
            return super().evaluate(node)
        value = self._call(node)
        self.unchecked_operations += bool(value.flags & HAS_OPAQUE)
        return value

    def _call(self, node: Call) -> Value:
        place = self.attribute.place_of(self.call if self.template_depth else node)
        if node.name in _FETCHED:
            return fetched(f"{node.name}()", STRING, place)
        function, fewest, most = _FUNCTIONS[node.name]
        if node.expands or not fewest <= len(node.arguments) <= most:
            return not_understood(f"{node.name}() has other arguments than tfkeys knows", place)

        def apply(*arguments: Value) -> Value:
            if arguments and arguments[0].unresolved:
                return blocked(ANY, arguments[0])
            if arguments and not isinstance(arguments[0].data, str):
                raise EvalError(ErrorKind.FUNCTION_CALL, f"{node.name}() takes a string")
            try:
                result = function(self, *(it.data for it in arguments[:1]), *arguments[1:])
            except OutOfReach:
                return not_understood(f"{node.name}() looks outside the repository", place)
            return string(result.replace(os.sep, "/")) if isinstance(result, str) else result

        return for_each_case(apply, *map(self.evaluate, node.arguments))


def _find_in_parent_folders(at: UnitEvaluator, name: str = UNIT_FILES[0], fallback: Value | None = None) -> Value | str:
    files, folder = at.config.reading.files, at.config.working_folder
    top = files.repository(folder)
    while folder not in (top, os.path.dirname(folder)):
        folder = os.path.dirname(folder)
        if files.exists(joined(folder, name)):
            return joined(folder, name)
    if fallback is None:
        raise EvalError(ErrorKind.FUNCTION_CALL, "no folder above has such a file")
    return fallback


def _included_folder(at: UnitEvaluator, name: str = "") -> str:
    """The folder of the included file that a path function is about."""
    config = at.config
    if config.included_by or not config.includes:
        return config.folder
    chosen = [it.config for it in config.includes if it.name == name or len(config.includes) == 1]
    if not (chosen and chosen[0]):
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is no such include")
    return chosen[0].folder


def _path_to_include(at: UnitEvaluator, name: str = "") -> str:
    return os.path.relpath(at.config.working_folder, _included_folder(at, name))


def _path_from_include(at: UnitEvaluator, name: str = "") -> str:
    return os.path.relpath(_included_folder(at, name), at.config.working_folder)


def _repository(at: UnitEvaluator) -> str:
    top = at.config.reading.files.repository(at.config.working_folder)
    if top is None:
        raise OutOfReach
    return top


def _read_config(at: UnitEvaluator, path: str, default: Value | None = None) -> Value:
    reading, path = at.config.reading, joined(at.config.working_folder, path)
    # A folder stands for the unit in it.
    unit = os.path.join(path, UNIT_FILES[0])
    config = reading.config(unit if reading.files.exists(unit) else path)
    if config:
        return config.as_value()
    if default is None:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is no such file")
    return default


def _read_var_file(at: UnitEvaluator, path: str) -> Value:
    config = at.config.reading.config(joined(at.config.working_folder, path))
    if config is None:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is no such file")
    return jsonencode(at, config.attributes_as_value())


def _environment_variable(at: UnitEvaluator, name: str, default: Value | None = None) -> Value:
    # Where the unit really runs it may be set, whatever it is here.
    value = fetched(f"the environment variable {name}", STRING)
    return perhaps(value.data.cause, default) if default else value


def _commands(*names: str) -> Callable[[UnitEvaluator], Value]:
    return lambda _: from_plain(names)


# Each with the fewest and the most arguments. The first argument is always a string.
_FUNCTIONS: dict[str, tuple[Callable[..., Value | str], int, int]] = {
    "find_in_parent_folders": (_find_in_parent_folders, 0, 2),
    "get_terragrunt_dir": (lambda at: at.config.working_folder, 0, 0),
    "get_original_terragrunt_dir": (lambda at: at.config.reading.unit_folder, 0, 0),
    "get_parent_terragrunt_dir": (_included_folder, 0, 1),
    "path_relative_to_include": (_path_to_include, 0, 1),
    "path_relative_from_include": (_path_from_include, 0, 1),
    "get_repo_root": (_repository, 0, 0),
    "get_path_from_repo_root": (lambda at: os.path.relpath(at.config.working_folder, _repository(at)), 0, 0),
    "get_path_to_repo_root": (lambda at: os.path.relpath(_repository(at), at.config.working_folder), 0, 0),
    "read_terragrunt_config": (_read_config, 1, 2),
    "read_tfvars_file": (_read_var_file, 1, 1),
    "mark_as_read": (lambda _, path: path, 1, 1),
    "get_env": (_environment_variable, 1, 2),
    "get_terraform_command": (lambda _: "plan", 0, 0),
    "get_terraform_commands_that_need_vars": (
        _commands("apply", "console", "destroy", "import", "plan", "push", "refresh"),
        0,
        0,
    ),
    "get_terraform_commands_that_need_input": (_commands("apply", "import", "init", "plan", "refresh"), 0, 0),
    "get_terraform_commands_that_need_locking": (
        _commands("apply", "destroy", "import", "plan", "refresh", "taint", "untaint"),
        0,
        0,
    ),
    "get_terraform_commands_that_need_parallelism": (_commands("apply", "plan", "destroy"), 0, 0),
}
