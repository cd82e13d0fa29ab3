"""The `to*` functions."""

from tfkeys.functions.context import Context
from tfkeys.functions.signature import INNER_MARKS, NULLS, OPAQUES, STICKY, UNTYPED, Parameter, builtin
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, Type, list_of, map_of, set_of
from tfkeys.values.unify import convertible
from tfkeys.values.value import Value

_ANY = Parameter(ANY, NULLS | OPAQUES | UNTYPED | INNER_MARKS, STICKY)


def _declare(target: Type) -> None:
    def result(value: Value) -> Type:
        if not convertible(value.type, target):
            raise EvalError(ErrorKind.FUNCTION_CALL, f"cannot convert {value.kind} to {target.kind}")
        return target

    @builtin(f"to{target.kind}", _ANY, result=result, nullable=True, monotonic=True)
    def to(context: Context, value: Value) -> Value:
        context.spend(value.size // 4)
        return convert(value, target)


for _target in (STRING, NUMBER, BOOL, list_of(ANY), set_of(ANY), map_of(ANY)):
    _declare(_target)
