"""How a built-in function declares what it takes, so that one wrapper can do the rest."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from tfkeys.engines import ALL, Behaviour, Engine, Releases
from tfkeys.functions.context import Context
from tfkeys.functions.traits import Trait
from tfkeys.values.types import ANY, BOOL, NUMBER, STRING, Type, list_of
from tfkeys.values.value import Value, boolean, list_value, number, string

# Bits of `Parameter.takes`. Without them, a body sees arguments that are known at the top, not null and unmarked.
NULLS = 1
UNKNOWNS = 2
OPAQUES = 4
# A null or unknown of no type, which otherwise makes the result an unknown of no type.
UNTYPED = 8
# The wrapper moves the argument's own marks to the result, and leaves those of its parts in place.
INNER_MARKS = 16
MARKS = 32
# The body needs every part of the argument.
WHOLE = 64
# With INNER_MARKS: the argument's own marks reach the result even when an unknown keeps the body from running.
STICKY_MARKS = 128
# The marks are lost where an unknown of no type keeps the body from running.
UNTYPED_LOSES_MARKS = 256
ANYTHING = NULLS | UNKNOWNS | OPAQUES | UNTYPED | MARKS


class Parameter(NamedTuple):
    type: Type
    takes: int = 0
    # More bits, on the engines that have a behaviour.
    also: tuple[tuple[Behaviour, int], ...] = ()

    def on(self, engine: Engine) -> "Parameter":
        return Parameter(self.type, self.takes | sum(bits for behaviour, bits in self.also if engine.has(behaviour)))


STICKY = ((Behaviour.UNKNOWN_LOOKUPS_KEEP_MARKS, STICKY_MARKS),)
UNKNOWNS_IF_REFINED = ((Behaviour.REFINEMENTS, UNKNOWNS),)

TEXT, AMOUNT, VALUE = Parameter(STRING), Parameter(NUMBER), Parameter(ANY)
MARKED_TEXT = Parameter(STRING, INNER_MARKS, STICKY)
STRINGS = list_of(STRING)

ResultType = Type | Callable[..., Type]


class Function(NamedTuple):
    body: Callable[..., Value]
    parameters: tuple[Parameter, ...]
    rest: Parameter | None
    # Asked, with the arguments, only when the body cannot run. It raises EvalError for types that never work.
    result: ResultType
    # Whether an unknown result is left without the refinement that it is not null.
    nullable: bool
    # See `cases.for_each_case`.
    monotonic: bool
    releases: tuple[Releases, Releases]
    traits: Trait


# A name has several declarations where the engines have different functions by that name.
FUNCTIONS: dict[str, list[Function]] = {}

_Body = TypeVar("_Body", bound=Callable[..., Value])
_PlainBody = TypeVar("_PlainBody", bound=Callable[..., Any])


def since(*version: int) -> Releases:
    """Return the range of releases from this version on."""
    return Releases(version)


def builtin(
    name: str,
    *parameters: Parameter,
    result: ResultType,
    rest: Parameter | None = None,
    nullable: bool = False,
    monotonic: bool = False,
    terraform: Releases = ALL,
    tofu: Releases = ALL,
    traits: Trait = Trait.NONE,
) -> Callable[[_Body], _Body]:
    """Register the decorated function as the Terraform function `name`.

    It receives the context and the argument Values.
    """

    def declare(body: _Body) -> _Body:
        FUNCTIONS.setdefault(name, []).append(
            Function(body, parameters, rest, result, nullable, monotonic, (terraform, tofu), traits)
        )
        return body

    return declare


_WRAPPERS: dict[Type, Callable[[Any], Value]] = {
    STRING: string,
    NUMBER: number,
    BOOL: boolean,
    STRINGS: lambda texts: list_value(STRING, map(string, texts)),
}


def plain(
    name: str, *parameters: Parameter, result: Type = STRING, **options: Any
) -> Callable[[_PlainBody], _PlainBody]:
    """Register the decorated function as the Terraform function `name`. It receives and returns plain Python data."""
    wrap = _WRAPPERS[result]

    def declare(body: _PlainBody) -> _PlainBody:
        def on_values(context: Context, *arguments: Value) -> Value:
            return wrap(body(context, *[argument.data for argument in arguments]))

        builtin(name, *parameters, result=result, **options)(on_values)
        return body

    return declare
