"""Works out where each variable of a root module gets its value in one deployment."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tfkeys.config.addresses import variable_address
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.plan_arguments import VarFileOption, options_from_environment
from tfkeys.deployments.environments import automatic_var_files
from tfkeys.deployments.options import Options
from tfkeys.evaluation.definitions import Definitions
from tfkeys.evaluation.scopes import RootInput
from tfkeys.files.disk import InputError
from tfkeys.files.view import Files
from tfkeys.paths import canonical, shown
from tfkeys.syntax.outline import Attribute, SourceFile
from tfkeys.terragrunt.delivery import parses_text, received
from tfkeys.terragrunt.environment import assumption_in, certain, secret_in, shown_value, with_secrets
from tfkeys.terragrunt.extra_arguments import ExtraVarFile, ExtraVariable
from tfkeys.terragrunt.units import Unit
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import HAS_MARKS, Value, opaque

_UNREAD = opaque(ANY, Cause(CauseKind.FAILED, "a var file cannot be read"))


class RootInputs(NamedTuple):
    values: dict[str, RootInput]
    var_files: tuple[str, ...]
    # Whether the user chose a var file, rather than leave it to those that Terraform loads unasked.
    has_chosen_file: bool
    # For the variables of a unit that rest on a default of `get_env()`: their values with those parts left open.
    without_assumptions: Mapping[str, RootInput] = {}
    # The environment variables whose defaults those are.
    assumed: tuple[str, ...] = ()
    # For those that hold a variable of the process, which `values` has as opaque: their real values.
    with_secrets: Mapping[str, RootInput] = {}


def inputs_of(
    deployment: Deployment, unit: Unit | None, definitions: Definitions, files: Files, options: Options
) -> RootInputs:
    """Collect a deployment's variable values from the environment, var files and options, in Terraform's order of
    precedence.

    Raises InputError.
    """
    gathered = _Gathered(deployment, unit, definitions, files, options)
    marked = {name: value for name, (value, given) in gathered.marked.items() if gathered.values[name] is given}
    assumed = {name: cause.name for name, value in marked.items() if (cause := assumption_in(value))}
    return RootInputs(
        gathered.values,
        tuple(gathered.var_files),
        gathered.has_chosen_file,
        {name: gathered.received(name, certain(marked[name])) for name in assumed},
        tuple(dict.fromkeys(assumed.values())),
        {name: gathered.received(name, with_secrets(value)) for name, value in marked.items() if secret_in(value)},
    )


class _Gathered:
    """Collects variable values from each source in turn, so that a later source overrides an earlier one."""

    def __init__(
        self,
        deployment: Deployment,
        unit: Unit | None,
        definitions: Definitions,
        files: Files,
        options: Options,
    ) -> None:
        self._definitions = definitions
        self._files = files
        # Where a relative path is looked for. Terragrunt copies a unit's files over those of its module.
        self._folders = [unit.own_folder, deployment.root] if unit else [deployment.root]
        self.values: dict[str, RootInput] = {}
        self.var_files: dict[str, SourceFile] = {}
        self.has_chosen_file = False
        # Each value that `get_env()` has marked, with what `values` got in its place.
        self.marked: dict[str, tuple[Value, RootInput]] = {}
        self._generated = {file.name: file for file in unit.generated if not file.is_disabled} if unit else {}
        # In Terraform's order, weakest first.
        for name in deployment.outside_variables:
            self.values[name] = opaque(ANY, Cause(CauseKind.UNSET_VARIABLE, str(variable_address(name))))
        if unit:
            self._add_inputs_of(unit)
        self._add_environment((name, text) for name, text in options.process_environment.items())
        if unit:
            self._add_environment((unit.environment.env or {}).items())
            self._add_environment((name, value) for name, (value, _) in unit.extra.environment.items())
        names = {name for folder in self._folders for name in files.names(folder)}
        for name in automatic_var_files(names.union(self._generated)):
            if not self._add_generated_file(name):
                self._add_file(self._find(name))
        self._add_plan_arguments(options)
        if unit:
            self._add_arguments_of(unit)
        for path in deployment.var_files:
            self._add_file(path)
        for given in (*deployment.variables, *options.inputs):
            if isinstance(given, Assignment):
                is_ready = isinstance(given.value, str | Attribute | Value)
                self.values[given.name] = given.value if is_ready else from_plain(given.value)
            elif deployment.takes_given_var_files:
                self._add_chosen_file(given)

    def _find(self, path: str) -> str | None:
        """Return where a var file is for this deployment, or None if it has no such file.

        An absolute path is returned even if nothing is there, so that the missing file is reported.
        """
        for folder in self._folders:
            found = canonical(os.path.join(folder, path))
            if os.path.isabs(path) or self._files.exists(found):
                return found
        return None

    def _add_file(self, path: str | None) -> bool:
        file = self._files.parsed(path) if path else None
        if file:
            self.var_files[file.path] = file
            if file.problems and not file.body.attributes:
                # It may have set any variable, so no default can be trusted.
                self._set_all(_UNREAD)
            self.values |= file.body.attributes
        return file is not None

    def _add_generated_file(self, path: str) -> bool:
        file = self._generated.get(path.removeprefix("./"))
        if file is None or file.variables is None or (file.action == "skip" and self._find(path)):
            return False
        if file.variables.unresolved:
            self._set_all(file.variables)
        else:
            self.values |= file.variables.data
        return True

    def _add_chosen_file(self, given: str) -> None:
        if path := self._find(given):
            if not self._add_file(path):
                raise InputError(f"cannot use the var file {shown(path)}: there is no such file")
            self.has_chosen_file = True

    def _set_all(self, value: Value) -> None:
        self.values |= {variable.name: value for variable in self._definitions.variables}

    def _set_text(self, name: str, value: Value | str) -> None:
        if not self._definitions.block(variable_address(name)):
            return
        self.values[name] = value if isinstance(value, str) else self.received(name, shown_value(value))
        if isinstance(value, Value) and value.flags & HAS_MARKS:
            self.marked[name] = value, self.values[name]

    def received(self, name: str, value: Value) -> RootInput:
        block = self._definitions.block(variable_address(name))
        return received(value, block is not None and parses_text(block))

    def _add_environment(self, variables: Iterable[tuple[str, Value | str]]) -> None:
        for name, value in variables:
            if name.startswith("TF_VAR_"):
                self._set_text(name.removeprefix("TF_VAR_"), value)

    def _add_plan_arguments(self, options: Options) -> None:
        try:
            arguments = options_from_environment(options.process_environment)
        except ValueError as error:
            raise InputError(str(error)) from None
        for argument in arguments:
            if isinstance(argument, VarFileOption):
                self._add_chosen_file(argument.path)
            else:
                self._set_text(*argument)

    def _add_inputs_of(self, unit: Unit) -> None:
        if unit.inputs.others:
            self._set_all(unit.inputs.others)
        for name, given in unit.inputs.named.items():
            self._set_text(name, given.value)

    def _add_arguments_of(self, unit: Unit) -> None:
        for argument in unit.extra.arguments:
            if isinstance(argument, ExtraVariable):
                self._set_text(argument.name, argument.text)
            elif not isinstance(argument, ExtraVarFile):
                self._set_all(argument.value)
            elif "\0" not in argument.path and not self._add_generated_file(argument.path):
                path = self._find(argument.path)
                is_in_reach = path is None or self._files.may_read(os.path.dirname(path))
                # A required file that is not here may be written just before the plan.
                if not (is_in_reach and (self._add_file(path) or argument.optional)):
                    self._set_all(_UNREAD)
