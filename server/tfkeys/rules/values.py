"""The rules on expressions that fail for the values that they are given."""

from tfkeys.config.addresses import AddressKind
from tfkeys.rules.descriptions import (
    block_read,
    contents,
    failing_instance,
    is_secret,
    listed,
    misread_instances,
    nearest_name,
    offending_reference,
    offending_text,
    raised,
    shown,
    type_clash,
)
from tfkeys.rules.rule import ERROR, WARNING, PlanRule
from tfkeys.syntax.quoting import quoted
from tfkeys.validation.errors import PlanError
from tfkeys.values.display import in_a_report
from tfkeys.values.errors import ErrorKind
from tfkeys.values.types import MAPPINGS, SEQUENCES, with_article

# Under `[rules]`, this name sets the level of every ValueRule at once.
FAMILY = "value-errors"
MATCH_THE_REPETITION = "Give the reference an index, such as [0], only if the block that it names has count or for_each"


class ValueRule(PlanRule):
    """The base class of the rules for plan errors other than those of `for_each` and `count`."""

    def __init__(self, code: str, summary: str, advice: str, *kinds: ErrorKind, level: str = ERROR) -> None:
        super().__init__(code, summary, *kinds, level=level)
        self.family = FAMILY
        self._advice = advice

    def describe(self, error: PlanError) -> str:
        return error.detail

    def message(self, error: PlanError, block: str) -> str:
        path, line = error.scope.module.path, raised(error).template_line
        where = f"in {'.'.join(map(str, path))}, " if path else ""
        if line:
            where += f"on line {line} of the template, "
        return where + self.describe(error)

    def last_step(self, error: PlanError) -> str:
        return f"{failing_instance(error)} fails here"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        if blamed_file != error.place.anchor.path and error.scope.module.path:
            return f"Change the arguments of {error.scope.module.path[0]}, or report this error to the module's author"
        return self._advice


def did_you_mean(error: PlanError, quote: bool = False) -> str:
    name = nearest_name(error)
    return f". Did you mean {quoted(name) if quote else name}?" if name else ""


class MissingPart(ValueRule):
    def describe(self, error: PlanError) -> str:
        failure = raised(error)
        subject, key = failure.subject, failure.key
        assert subject is not None and key is not None
        reference = None if failure.function else offending_reference(error)
        text = reference or "the value"
        is_attribute = error.kind is ErrorKind.MISSING_ATTRIBUTE
        part = "attribute" if is_attribute else "key" if subject.kind in MAPPINGS else "element"
        if is_secret(error):
            return f"{text} has no such {part}"
        if misread := misread_instances(error):
            return misread
        lacks = (
            f"has no such {part}"
            if failure.is_masked and not _is_spelled_out(error)
            else f"has no {part} {in_a_report(key)}"
        )
        if subject.kind not in (MAPPINGS if is_attribute else (*MAPPINGS, "list", "tuple")):
            return f"{text} is {with_article(subject.kind)}, which {lacks}"
        return f"{text} {lacks}: {contents(error, subject)}{did_you_mean(error, quote=True)}"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        subject = raised(error).subject
        if blamed_file == error.place.anchor.path:
            if misread_instances(error):
                return MATCH_THE_REPETITION
            if nearest_name(error):
                return "Correct the name, or add the key or attribute that is missing"
            if (
                (block := block_read(error))
                and error.kind is ErrorKind.INVALID_INDEX
                and subject
                and subject.data == ()
            ):
                return f"Write one({block}[*].ATTRIBUTE), which gives null when the block has no instances"
            if block and block.kind is AddressKind.MODULE and error.kind is ErrorKind.MISSING_ATTRIBUTE:
                return "Read an output that the module declares, or add this output to the module"
            if subject and subject.kind == "set":
                return "A set has no indexes. Read its only element with one(), or convert it to a list with tolist()"
        return super().advice(error, blamed_file)


def _is_spelled_out(error: PlanError) -> bool:
    """Return whether the key is written in the code, as in `var.sizes["small"]`, and so is no part of an input."""
    key = raised(error).key
    return key is not None and str(key.data) in error.attribute.text


class DuplicateKey(ValueRule):
    def describe(self, error: PlanError) -> str:
        if is_secret(error) or raised(error).is_masked:
            return error.detail
        return f"this for expression gives two elements the same key, {shown(error, raised(error).key)}"


class NullValue(ValueRule):
    def describe(self, error: PlanError) -> str:
        return f"{'a value' if raised(error).function else offending_text(error)} is null, but {error.detail}"


class WrongType(ValueRule):
    def describe(self, error: PlanError) -> str:
        subject = raised(error).subject
        return (
            error.detail if subject is None else f"{error.detail}: {offending_text(error)} is {shown(error, subject)}"
        )


class FunctionCallRule(ValueRule):
    def describe(self, error: PlanError) -> str:
        failure = raised(error)
        if not failure.function:
            return error.detail
        if is_secret(error) or not failure.arguments:
            return f"{failure.function}() fails: {error.detail}"
        call = (
            f"{failure.function}({', '.join(shown(error, argument) for argument in failure.arguments[:_MAX_ARGUMENTS])}"
        )
        call += ", …)" if len(failure.arguments) > _MAX_ARGUMENTS else ")"
        which = f" on argument {failure.argument + 1}" if failure.argument is not None and failure.arguments[1:] else ""
        return f"{call} fails{which}: {error.detail}{did_you_mean(error, quote=True)}"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        failure = raised(error)
        is_one_list = [argument.kind in SEQUENCES for argument in failure.arguments] == [True]
        if failure.function in _TAKE_SEVERAL and is_one_list and blamed_file == error.place.anchor.path:
            return f"To pass each element as an argument, write ... after the list: {failure.function}(list...)"
        return super().advice(error, blamed_file)


class TemplateVariable(FunctionCallRule):
    def describe(self, error: PlanError) -> str:
        failure = raised(error)
        assert failure.subject is not None and failure.key is not None
        # The names of the variables are code, and no secret. A template that is itself sensitive is one.
        if failure.arguments and failure.arguments[0].marks:
            return error.detail
        if is_secret(error) or not failure.subject.data:
            return f"the variable {failure.key.data} is used, but it is not passed to {failure.function}()"
        given = listed(sorted(failure.subject.data))
        return f"the variable {failure.key.data} is used, but {failure.function}() is given only these: {given}"


class InconsistentConditional(ValueRule):
    def describe(self, error: PlanError) -> str:
        both = raised(error).subject
        assert both is not None
        if is_secret(error) or any(result.marks for result in both.parts):
            return error.detail
        return f"{error.detail}: {type_clash(*(result.type for result in both.parts))}"

    def advice(self, error: PlanError, blamed_file: str) -> str:
        both = raised(error).subject
        results = list(both.parts) if both else []
        for empty, other in zip(results, reversed(results), strict=True):
            if empty.kind == "tuple" and not empty.parts and other.kind in ("map", "object"):
                return "Change [] to {} in this conditional, since its other result is a map"
            if empty.kind == "object" and empty.data == {} and other.kind in ("list", "set", "tuple"):
                return "Change {} to [] in this conditional, since its other result is a list"
        return super().advice(error, blamed_file)


_MAX_ARGUMENTS = 4
_TAKE_SEVERAL = ("merge", "max", "min")

RULES = (
    MissingPart(
        "invalid-index",
        "A map has no such key, or a list has no such element.",
        "Add the missing key or element. If it is allowed to be absent, read it with lookup(), one() or try()",
        ErrorKind.INVALID_INDEX,
    ),
    MissingPart(
        "missing-attribute",
        "An object has no such attribute, or a module has no such output.",
        "Add the attribute. If it is allowed to be absent, declare it with optional() or read it with try()",
        ErrorKind.MISSING_ATTRIBUTE,
    ),
    DuplicateKey(
        "duplicate-key",
        "A for expression gives two elements the same key.",
        "Use a key that differs for each element. Or write `...` after the value, to group those that share a key",
        ErrorKind.DUPLICATE_KEY,
    ),
    NullValue(
        "null-value",
        "A null is used where a value is needed.",
        "Set a value that is not null, or use a conditional to test for null first",
        ErrorKind.NULL_VALUE,
    ),
    WrongType(
        "wrong-type",
        "A value cannot be converted to the type that an expression needs.",
        "Use a value of the required type, or convert this one with a function such as join() or jsonencode()",
        ErrorKind.WRONG_TYPE,
    ),
    FunctionCallRule(
        "function-call",
        "A function rejects its arguments.",
        "Change the arguments, or use a conditional to call the function only when they are valid",
        ErrorKind.FUNCTION_CALL,
    ),
    InconsistentConditional(
        "inconsistent-conditional",
        "The two results of a conditional cannot be converted to one type.",
        "Give both results of the conditional the same type, or use a for expression with an `if` clause instead",
        ErrorKind.INCONSISTENT_BRANCHES,
    ),
    TemplateVariable(
        "template-variable",
        "A template uses a variable that it is not given.",
        "Pass the variable to the template. If the template should keep the text ${...} as it is, write $${...} there",
        ErrorKind.TEMPLATE_VARIABLE,
    ),
    FunctionCallRule(
        "missing-file",
        "A function reads a file that does not exist.",
        "Correct the path, or create the file before you run the plan",
        ErrorKind.MISSING_FILE,
        level=WARNING,
    ),
)
