"""Terraform's type conversion functions: `tostring`, `tonumber`, `tobool`, `tolist`, `toset` and `tomap`."""

from tfkeys.functions.context import Context
from tfkeys.functions.signature import INNER_MARKS, NULLS, OPAQUES, STICKY, UNTYPED, Parameter, builtin
from tfkeys.functions.traits import Trait
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, Type, list_of, map_of, set_of
from tfkeys.values.unify import convertible
from tfkeys.values.value import Value

_ANY = Parameter(ANY, NULLS | OPAQUES | UNTYPED | INNER_MARKS, STICKY)


def _declare(target: Type, traits: Trait) -> None:
    def result(value: Value) -> Type:
        if not convertible(value.type, target):
            raise EvalError(ErrorKind.FUNCTION_CALL, f"cannot convert {value.kind} to {target.kind}")
        return target

    @builtin(f"to{target.kind}", _ANY, result=result, nullable=True, monotonic=True, traits=traits)
    def to(context: Context, value: Value) -> Value:
        context.spend(value.size // 4)
        return convert(value, target)


_declare(STRING, Trait.KEEPS_VALUE | Trait.KEEPS_DIFFERENCES)
_declare(NUMBER, Trait.READS_TEXT)
_declare(BOOL, Trait.READS_TEXT)
_declare(list_of(ANY), Trait.TAKES_LISTS | Trait.GIVES_LIST | Trait.KEEPS_ELEMENTS | Trait.PASSES_ORDER_ON)
_declare(
    set_of(ANY), Trait.TAKES_LISTS | Trait.GIVES_SET | Trait.KEEPS_ELEMENTS | Trait.DROPS_REPEATS | Trait.IGNORES_ORDER
)
_declare(map_of(ANY), Trait.TAKES_MAPS | Trait.GIVES_MAP | Trait.KEEPS_ELEMENTS | Trait.KEEPS_KEYS)
