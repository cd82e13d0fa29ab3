"""Expressions in Terragrunt files: Terraform's language, with Terragrunt's own functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.evaluation.expressions.evaluator import Evaluator
from tfkeys.functions.context import OutOfReach
from tfkeys.functions.json_text import jsonencode
from tfkeys.paths import canonical
from tfkeys.syntax.nodes import Call, Conditional, Joined, Literal, Name, Node, Template, Traversal
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Place, Span
from tfkeys.terragrunt.environment import as_assumed, as_public, assumption_in, secret_in
from tfkeys.terragrunt.files import UNIT_FILES, joined
from tfkeys.values.cases import for_each_case
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.marks import deep_marks, deep_unmarked
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.terms import Term, derived_term, term, term_of, with_term
from tfkeys.values.types import ANY, STRING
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
_MAKE_TEXT = (Literal, Template, Joined, Conditional, Call)


def fetched(name: str) -> Value:
    """Return an opaque value for something that Terragrunt gets from outside the repository, such as `run_cmd()`."""
    return with_term(opaque(ANY, Cause(CauseKind.TERRAGRUNT, name), NOT_NULL), term(name))


def not_understood(why: str, place: Place | None = None) -> Value:
    """Return the opaque value that stands for a Terragrunt expression which tfkeys cannot evaluate, with the reason."""
    return opaque(ANY, Cause(CauseKind.UNSUPPORTED, f"in Terragrunt, {why}", place))


class Derivation(NamedTuple):
    """How a string was made. With this, generated text is traced to its lines, and kept where a part is opaque."""

    node: Node
    # The value of each part of the node.
    operands: Mapping[Node, Value]
    # The text that the node was parsed from, and where that text is. A `Span` is a whole template file.
    text: str
    origin: Place | Span
    # For a call of `file()`: the file that it read. For `templatefile()`, the last operand is what that rendered.
    path: str = ""


class UnitEvaluator(Evaluator):
    knows_every_function = False

    def __init__(self, config: Config, attribute: Attribute) -> None:
        super().__init__(config, attribute, {})
        self.config = config
        # The values that the node being evaluated has been given so far.
        self._operands: dict[Node, Value] = {}
        self._text: tuple[str, Place | Span] = attribute.text, attribute.value_place
        # Where the call of one of Terragrunt's own functions is, while that function runs.
        self.place_of_call = attribute.value_place

    def run(self, node: Node | None = None) -> Value:
        value = super().run(node)
        if not (value.is_opaque and value.data.cause.kind is CauseKind.FAILED):
            return value
        if error := value.data.cause.error:
            self.config.note_failure(self.attribute, error)
        # A fault here stops Terragrunt, and must not pass for an error of the plan.
        return not_understood(f"{self.attribute.name} cannot be evaluated", value.data.cause.place)

    def evaluate(self, node: Node) -> Value:
        outer, self._operands = self._operands, {}
        operands = self._operands
        try:
            value = self._call(node) if type(node) is Call else super().evaluate(node)
        finally:
            self._operands = outer
        if type(node) is Traversal and operands:
            # Terraform drops the marks of a key, but what an assumed key selects is assumed too.
            value = as_assumed(value, assumption_in(*(key for at, key in operands.items() if at is not node.source)))
        if value.unresolved and term_of(value) is None:
            value = with_term(value, self._term(node, operands))
        if value.kind == "bool":
            value = as_public(value)
        elif (value.kind == "string" or value.is_opaque) and type(node) in _MAKE_TEXT:
            path = self._file_given(operands) if type(node) is Call and node.name == "file" else ""
            self.config.reading.derivations.setdefault(value, Derivation(node, operands, *self._text, path))
        outer[node] = value
        return value

    def _term(self, node: Node, operands: Mapping[Node, Value]) -> Term | None:
        """Make a symbol for how an opaque value is computed, so that `tfkeys diff` can tell whether an edit has
        changed it.
        """
        given = list(operands.values())
        if type(node) is Traversal and type(node.source) is Name:
            given.append(self.bindings.get(node.source.name) or self.config.resolve(node.source.name, node.steps)[0])
        return derived_term("".join(self._text[0][node.start : node.end].split()), given)

    def render(self, template: str, variables: dict[str, Value]) -> Value:
        outer, path = self._text, self._file_given(self._operands)
        self._text = template, Span(path, 0, len(template))
        try:
            return super().render(template, variables)
        finally:
            self._text = outer

    def _file_given(self, operands: Mapping[Node, Value]) -> str:
        """Return the file that the first argument of a call names."""
        path = next(iter(operands.values())).data
        return canonical(self.config.files.original(path)) if isinstance(path, str) and "\0" not in path else ""

    def _call(self, node: Call) -> Value:
        place = self.attribute.place_of(self.call if self.template_depth else node)
        if node.name in ("sensitive", "nonsensitive") and len(node.arguments) == 1:
            return self.evaluate(node.arguments[0])
        if node.name == "templatestring":
            return not_understood("templatestring() is not known to work", place)
        if node.name in _FETCHED:
            # Which value it gives depends on its arguments, which `_term` takes from the text.
            value = opaque(STRING, Cause(CauseKind.TERRAGRUNT, f"{node.name}()", place), NOT_NULL)
        elif node.name in _FUNCTIONS:
            value = self._call_of_terragrunt(node, place)
        else:
            value = super().evaluate(node)
            return as_public(value) if node.name == "file" else value
        self.unchecked_operations += bool(value.flags & HAS_OPAQUE)
        return value

    def _call_of_terragrunt(self, node: Call, place: Place) -> Value:
        function, fewest, most = _FUNCTIONS[node.name]
        if node.expands or not fewest <= len(node.arguments) <= most:
            return not_understood(f"{node.name}() has other arguments than tfkeys knows", place)

        def apply(*arguments: Value) -> Value:
            if arguments and arguments[0].unresolved:
                return blocked(ANY, arguments[0])
            if arguments and not isinstance(arguments[0].data, str):
                raise EvalError(ErrorKind.FUNCTION_CALL, f"{node.name}() takes a string", place)
            # These two would repeat their argument, in a message or in their result.
            if node.name in ("get_env", "mark_as_read") and (secret := secret_in(arguments[0])):
                return opaque(STRING, secret)
            self.place_of_call = place
            try:
                result = function(self, *(first.data for first in arguments[:1]), *arguments[1:])
            except OutOfReach:
                return not_understood(f"{node.name}() looks outside the repository", place)
            result = string(result.replace(os.sep, "/")) if isinstance(result, str) else result
            return as_assumed(result, assumption_in(*arguments[:1]))

        return for_each_case(apply, *map(self.evaluate, node.arguments))


def _find_in_parent_folders(at: UnitEvaluator, name: str = UNIT_FILES[0], fallback: Value | None = None) -> Value | str:
    reading, folder = at.config.reading, at.config.working_folder
    top = reading.files.repository(folder)
    while folder not in (top, os.path.dirname(folder)):
        folder = os.path.dirname(folder)
        if reading.exists(joined(folder, name)):
            return joined(folder, name)
    if fallback is None:
        reading.lacks_file_above = True
        raise EvalError(ErrorKind.MISSING_FILE, "no folder above has such a file")
    return fallback


def _included_folder(at: UnitEvaluator, name: str = "") -> str:
    """Return the folder of the included file, for functions such as `path_relative_to_include()`."""
    config = at.config
    if config.is_autoinclude and config.included_by:
        config = config.included_by
    if config.included_by or not config.includes:
        return config.folder
    chosen = [include.config for include in config.includes if include.name == name or len(config.includes) == 1]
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
    config = reading.config(unit if reading.exists(unit) else path)
    if config:
        value = config.as_value()
        if config.faults:
            # A mistake in the file fails the call, so `try()` can catch it.
            raise EvalError(ErrorKind.UNDECLARED, *config.faults[0])
        return value
    if default is None:
        raise EvalError(ErrorKind.MISSING_FILE, "there is no such file")
    return default


def _read_var_file(at: UnitEvaluator, path: str) -> Value:
    config = at.config.reading.config(joined(at.config.working_folder, path))
    if config is None:
        raise EvalError(ErrorKind.MISSING_FILE, "there is no such file")
    variables = config.attributes_as_value()
    return jsonencode(at, deep_unmarked(variables)).marked(deep_marks(variables))


def _environment_variable(at: UnitEvaluator, name: str, default: Value | None = None) -> Value:
    return at.config.reading.surroundings.variables.value(name, default, at.place_of_call)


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
