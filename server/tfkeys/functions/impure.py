"""Terraform's functions whose result differs from run to run, such as `uuid` and `timestamp`."""

from tfkeys.functions.context import Context
from tfkeys.functions.signature import AMOUNT, OPAQUES, TEXT, Parameter, builtin, since
from tfkeys.functions.traits import Trait
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import STRING
from tfkeys.values.value import Value, opaque, unknown


def _declare(name: str, *parameters: Parameter, rest: Parameter | None = None) -> None:
    @builtin(name, *parameters, rest=rest, result=STRING, traits=Trait.UNSTEADY | Trait.NEVER_EMPTY)
    def impure(context: Context, *_: Value) -> Value:
        return unknown(STRING, context.origin(CauseKind.IMPURE, f"{name}() is computed during apply"))


_declare("uuid")
_declare("timestamp")
_declare("bcrypt", TEXT._replace(takes=OPAQUES), rest=AMOUNT._replace(takes=OPAQUES))


@builtin("plantimestamp", result=STRING, terraform=since(1, 5))
def plantimestamp(context: Context) -> Value:
    return opaque(STRING, context.origin(CauseKind.ENVIRONMENT, "plantimestamp(), the time of the plan"))
