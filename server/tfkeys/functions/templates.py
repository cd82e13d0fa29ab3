"""Terraform's `templatefile` and `templatestring` functions."""

import re

from tfkeys.engines import NEVER, Behaviour
from tfkeys.functions.arguments import require
from tfkeys.functions.context import Context
from tfkeys.functions.files import file
from tfkeys.functions.signature import (
    INNER_MARKS,
    MARKED_TEXT,
    NULLS,
    UNTYPED,
    UNTYPED_LOSES_MARKS,
    VALUE,
    Parameter,
    builtin,
    since,
)
from tfkeys.functions.traits import Trait
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import ANY, MAPPINGS, STRING
from tfkeys.values.value import Value

_IDENTIFIER = re.compile(r"[^\W\d][\w-]*")
_VARIABLES = Parameter(ANY, also=((Behaviour.UNKNOWN_LOOKUPS_KEEP_MARKS, UNTYPED_LOSES_MARKS),))


def _render(context: Context, template: str, variables: Value) -> Value:
    require(variables, MAPPINGS)
    if not all(map(_IDENTIFIER.fullmatch, variables.data)):
        raise EvalError(ErrorKind.FUNCTION_CALL, "a template variable's name is not an identifier")
    return context.render(template, variables.data)


@builtin("templatefile", MARKED_TEXT, _VARIABLES, result=ANY, nullable=True, traits=Trait.READS_FILES)
def templatefile(context: Context, path: Value, variables: Value) -> Value:
    try:
        template = file(context, path.data)
    except EvalError as error:
        # Unlike an archive or a key, a template is not something that a build step writes before the plan.
        error.kind = ErrorKind.FUNCTION_CALL
        raise
    result = _render(context, template, variables)
    if result.is_null and context.engine.has(Behaviour.TEMPLATEFILE_REJECTS_NULL):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the template's result is null")
    return result


@builtin(
    "templatestring",
    Parameter(ANY, INNER_MARKS | UNTYPED | NULLS),
    VALUE,
    result=STRING,
    terraform=since(1, 9),
    tofu=NEVER,
)
def templatestring(context: Context, template: Value, variables: Value) -> Value:
    # Terraform looks at the template only once it has the variables.
    if template.is_null:
        raise EvalError(ErrorKind.FUNCTION_CALL, "it cannot be null", subject=template).of_argument(0)
    require(template, ("string",))
    return convert(_render(context, template.data, variables), STRING)


@builtin(
    "templatestring",
    Parameter(STRING, INNER_MARKS),
    Parameter(ANY, INNER_MARKS),
    result=ANY,
    nullable=True,
    terraform=NEVER,
    tofu=since(1, 7),
)
def tofu_templatestring(context: Context, template: Value, variables: Value) -> Value:
    return _render(context, template.data, variables)
