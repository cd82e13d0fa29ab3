"""The rules on variables, conditions, module arguments, undeclared names and cycles."""

import re

from tfkeys.rules.advice import for_deferred_read
from tfkeys.rules.descriptions import failing_instance, is_secret, listed, may_be_from_state, path_text, raised, shown
from tfkeys.rules.rule import WARNING
from tfkeys.rules.values import MATCH_THE_REPETITION, ValueRule, did_you_mean
from tfkeys.syntax.outline import Attribute
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind
from tfkeys.values.value import HAS_MARKS

_MAX_AUTHORS_MESSAGE = 400


class _OfVariable(ValueRule):
    def last_step(self, error: PlanError) -> str:
        return f"{error.address} does not accept this value"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        return f"Change the value that {error.address} is given, or change the variable so that it accepts the value"


class VariableType(_OfVariable):
    def describe(self, error: PlanError) -> str:
        failure = raised(error)
        if is_secret(error):
            return f"{error.address} does not accept its value: {error.detail}"
        where = f" at {path_text(failure.path)}" if failure.path else ""
        given = shown(error, failure.subject) if failure.subject and not failure.subject.unresolved else "its value"
        return f"{error.address} does not accept {given}{where}: {error.detail}"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        declared = error.scope.module.declared_block(error.address).attributes.get("type")
        if declared is None or "same type" not in error.detail or not re.search(r"\(\s*any\s*\)", declared.text):
            return super().advice(error, blamed_file)
        return (
            f"Change the type of {error.address}, since `any` inside a collection stands for one type that all its "
            "elements share. Use object({ ... }) with optional() for the attributes that differ, or just `type = any`"
        )


def _authors_message(error: PlanError) -> str:
    """Return a failed condition's own `error_message`, to end a finding with.

    It is empty if it could reveal a secret.
    """
    message = raised(error).subject
    if message is None or message.flags & HAS_MARKS or may_be_from_state(error) or not isinstance(message.data, str):
        return ""
    # An `error_message` may quote the value that it is about.
    if raised(error).is_masked and not any(message.data in attribute.text for attribute in _error_messages(error)):
        return ""
    text = " ".join(message.data.split())
    return f": {text if len(text) <= _MAX_AUTHORS_MESSAGE else text[:_MAX_AUTHORS_MESSAGE] + '…'}"


def _error_messages(error: PlanError) -> list[Attribute]:
    block = error.scope.module.block(error.address)
    return [attribute for attribute in block.all_attributes() if attribute.name == "error_message"] if block else []


class FailedValidation(_OfVariable):
    def describe(self, error: PlanError) -> str:
        return f"{error.address} fails its validation{_authors_message(error)}"


class FailedCondition(ValueRule):
    def describe(self, error: PlanError) -> str:
        what = "an assertion" if error.kind is ErrorKind.FAILED_CHECK else "a condition"
        return f"{what} of {failing_instance(error)} is false{_authors_message(error)}"

    def last_step(self, error: PlanError) -> str:
        return "so the condition is false"


class _WithCause(ValueRule):
    def describe(self, error: PlanError) -> str:
        assert error.cause is not None
        if error.kind is ErrorKind.SENSITIVE_OUTPUT:
            problem = f"{error.address} exposes a sensitive value"
        elif error.kind is ErrorKind.UNKNOWN_IMPORT_ID:
            problem = f"the {error.attribute.name} of an import must be known at plan time"
        else:
            user = raised(error).key
            assert user is not None
            problem = f"{user.data} needs {error.address} during the plan, but its {error.attribute.name} is unknown"
        link = "but" if error.kind is ErrorKind.UNKNOWN_IMPORT_ID else "because"
        return f"{problem}, {link} {error.cause.origin.message}"

    def last_step(self, error: PlanError) -> str:
        if error.kind is ErrorKind.SENSITIVE_OUTPUT:
            return f"{error.address} is not declared sensitive"
        return f"{error.attribute.name} is needed at plan time"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        is_an_import = error.cause and error.kind is ErrorKind.UNKNOWN_IMPORT_ID
        about_the_read = for_deferred_read(error.cause.origin) if error.cause and is_an_import else None
        return about_the_read or super().advice(error, blamed_file)


class UndeclaredName(ValueRule):
    def describe(self, error: PlanError) -> str:
        return error.detail + did_you_mean(error)


class ModuleArgument(ValueRule):
    def describe(self, error: PlanError) -> str:
        if error.kind is ErrorKind.UNKNOWN_ARGUMENT:
            return (
                f"{error.address} sets {error.attribute.name}, but the module has no such variable{did_you_mean(error)}"
            )
        missing = raised(error).subject
        assert missing is not None
        arguments = "arguments" if len(missing.data) > 1 else "argument"
        return f"{error.address} does not set the required {arguments} {listed(list(missing.data))}"


class CycleRule(ValueRule):
    def describe(self, error: PlanError) -> str:
        return f"references form a cycle: {error.detail}"

    def last_step(self, error: PlanError) -> str:
        return "and so the cycle starts again"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        # A reference with a computed key, or one to a call as a whole, waits for everything in the module.
        for reader, call in re.findall(r"(\S+) -> (?=((?:module\.[\w-]+\.?)+) ->)", error.detail):
            if not reader.startswith(f"{call}."):
                return (
                    f"In {reader}, name each output that you need, with a literal key if the call has instances: "
                    f'{call}["KEY"].OUTPUT. Any other reference to {call} waits for the whole module'
                )
        return super().advice(error, blamed_file)


RULES = (
    VariableType(
        "variable-type", "A variable is given a value that does not fit its type.", "", ErrorKind.VARIABLE_TYPE
    ),
    FailedValidation("failed-validation", "A variable's value fails its validation.", "", ErrorKind.FAILED_VALIDATION),
    FailedCondition(
        "failed-condition",
        "A precondition or a postcondition is false.",
        "Change the values that the condition tests, so that it is true",
        ErrorKind.FAILED_CONDITION,
    ),
    FailedCondition(
        "failed-check",
        "An assertion of a check block is false.",
        "Change the values that the assertion tests, so that it is true",
        ErrorKind.FAILED_CHECK,
        level=WARNING,
    ),
    _WithCause(
        "sensitive-output",
        "A root output holds a sensitive value, and is not declared sensitive.",
        "Add sensitive = true to the output, or leave the sensitive part out of its value",
        ErrorKind.SENSITIVE_OUTPUT,
    ),
    UndeclaredName(
        "undeclared-name",
        "A reference names something that is not declared.",
        "Correct the name, or declare it",
        ErrorKind.UNDECLARED,
    ),
    ValueRule(
        "instance-key",
        "A reference lacks the instance key that its resource needs, or has one that it does not take.",
        MATCH_THE_REPETITION,
        ErrorKind.INSTANCE_KEY,
    ),
    ModuleArgument(
        "module-argument",
        "A module call lacks a required argument, or has one that the module does not declare.",
        "Make the call's arguments match the module's variables. If you changed its version, run init or `tfkeys get`",
        ErrorKind.UNKNOWN_ARGUMENT,
        ErrorKind.MISSING_ARGUMENT,
    ),
    CycleRule(
        "cycle",
        "References form a cycle.",
        "Remove one of the references, or move the argument that has it into a separate resource",
        ErrorKind.CYCLE,
    ),
    _WithCause(
        "unknown-import-id",
        "The id of an import block is not known until apply.",
        "Build the id to import from values that are known at plan time, such as variables or data sources",
        ErrorKind.UNKNOWN_IMPORT_ID,
    ),
    _WithCause(
        "unknown-provider-config",
        "A provider's configuration is not known until apply, and the plan needs that provider.",
        "Create what the provider connects to, such as the cluster, in another root module that is applied first. "
        "Or give the data source a depends_on, so that it is not read until apply",
        ErrorKind.UNKNOWN_PROVIDER_CONFIG,
        level=WARNING,
    ),
)
