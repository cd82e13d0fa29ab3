"""What gives each variable of a root its value in one deployment."""

import os
from collections.abc import Iterable

from tfkeys.config.addresses import variable_address
from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.plan_arguments import VarFileOption, options_from_environment
from tfkeys.evaluation.definitions import Definitions
from tfkeys.evaluation.scopes import RootInput
from tfkeys.syntax.outline import Attribute, SourceFile
from tfkeys.terragrunt.delivery import parses_text, received
from tfkeys.terragrunt.extra_arguments import ExtraVarFile, ExtraVariable
from tfkeys.terragrunt.units import Unit
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import Value, opaque
from tfkeys.workspace.deployments import automatic_var_files
from tfkeys.workspace.disk import InputError, canonical, shown
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.options import Options

_UNREAD = opaque(ANY, Cause(CauseKind.FAILED, "a var file cannot be read"))


class RootInputs:
    """Raises InputError."""

    def __init__(
        self,
        deployment: Deployment,
        unit: Unit | None,
        definitions: Definitions,
        documents: Documents,
        options: Options,
    ) -> None:
        self._definitions = definitions
        self._documents = documents
        # Where a relative path is looked for. Terragrunt copies a unit's files over those of its module.
        self._folders = [unit.folder, deployment.root] if unit else [deployment.root]
        self.values: dict[str, RootInput] = {}
        self.var_files: dict[str, SourceFile] = {}
        # Whether the user chose a var file, rather than leave it to those that Terraform loads unasked.
        self.has_chosen_file = False
        self.watched: set[str] = set()
        # In Terraform's order, weakest first.
        if unit:
            self._add_inputs_of(unit)
        self._add_environment((name, text) for name, text in options.process_environment.items())
        if unit:
            self._add_environment((name, value) for name, (value, _) in unit.extra.environment.items())
        names = {name for folder in self._folders for name in documents.names(folder)}
        for name in automatic_var_files(names.union(unit.generated if unit else ())):
            if not (unit and self._add_generated_file(unit, name)):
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
        """An absolute path always applies, so that a missing file is reported."""
        for folder in self._folders:
            found = canonical(os.path.join(folder, path))
            self.watched.add(found)
            if os.path.isabs(path) or self._documents.exists(found):
                return found
        return None

    def _add_file(self, path: str | None, named_by_user: bool = False) -> bool:
        file = self._documents.parsed(path, named_by_user) if path else None
        if file:
            self.var_files[file.path] = file
            self.watched.add(file.path)
            if file.problems and not file.body.attributes:
                # It may have set any variable, so no default can be trusted.
                self._set_all(_UNREAD)
            self.values |= file.body.attributes
        return file is not None

    def _add_generated_file(self, unit: Unit, path: str) -> bool:
        file = unit.generated.get(path.removeprefix("./"))
        if file is None or file.variables is None or (not file.overwrites and self._find(path)):
            return False
        if file.variables.unresolved:
            self._set_all(file.variables)
        else:
            self.values |= file.variables.data
        return True

    def _add_chosen_file(self, given: str) -> None:
        if path := self._find(given):
            if not self._add_file(path, named_by_user=True):
                raise InputError(f"cannot use the var file {shown(path)}: there is no such file")
            self.has_chosen_file = True

    def _set_all(self, value: Value) -> None:
        self.values |= {variable.name: value for variable in self._definitions.variables}

    def _set_text(self, name: str, value: Value | str) -> None:
        block = self._definitions.block(variable_address(name))
        if block:
            self.values[name] = value if isinstance(value, str) else received(value, parses_text(block))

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
            elif "\0" not in argument.path and not self._add_generated_file(unit, argument.path):
                path = self._find(argument.path)
                is_in_reach = path is None or self._documents.may_read(os.path.dirname(path))
                # A required file that is not here may be written just before the plan.
                if not (is_in_reach and (self._add_file(path) or argument.optional)):
                    self._set_all(_UNREAD)
