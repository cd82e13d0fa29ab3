"""Decides whether Terraform accepts a value as a `for_each`, a `count` or an `enabled`."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from tfkeys.engines import Behaviour, Engine
from tfkeys.values.cases import leaves, minimum_of
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.provenance import Cause
from tfkeys.values.types import BOOL, NUMBER, PRIMITIVES, with_article
from tfkeys.values.unresolved import first_with, possible_unknown
from tfkeys.values.value import HAS_OPAQUE, HAS_UNKNOWN, Value

UNKNOWN_UNTIL_APPLY = frozenset({ErrorKind.UNKNOWN_FOR_EACH, ErrorKind.UNKNOWN_COUNT, ErrorKind.UNKNOWN_ENABLED})


class SiteKind(Enum):
    """The kinds of argument that decide how many instances a block has. The code calls such an argument a "site"."""

    FOR_EACH = "for_each"
    COUNT = "count"
    ENABLED = "enabled"
    DYNAMIC = "dynamic"
    IMPORT = "import"


class Fault(NamedTuple):
    kind: ErrorKind
    # The provenance of the unknown or the mark. An invalid value has a `detail` instead.
    cause: Cause | None = None
    detail: str = ""


class Verdict(NamedTuple):
    """Whether Terraform rejects a `for_each` or `count`.

    With `conditional_on`, it does so only for some values of that input.
    """

    fault: Fault | None = None
    # An opaque input: with a fault, the site fails for some of its values; without, it is undecided.
    conditional_on: Cause | None = None

    @property
    def fails(self) -> bool:
        return self.fault is not None and self.conditional_on is None


PASSES = Verdict()


def judge(kind: SiteKind, value: Value, engine: Engine, validating: bool) -> Verdict:
    """Decide whether Terraform accepts a value as a `for_each`, `count` or `enabled`, in each alternative that
    it may be.
    """
    if value.flags == 0 or not value.unresolved or value.is_unknown or not value.data.cases:
        return judge_case(kind, value, engine, validating)
    if minimum := minimum_of(value):
        verdict = judge(kind, minimum, engine, validating)
        if verdict.fails and verdict.fault and verdict.fault.kind is ErrorKind.UNKNOWN_FOR_EACH:
            return verdict
    verdicts = [judge_case(kind, leaf, engine, validating) for leaf in leaves(value)]
    if all(verdict.fails for verdict in verdicts):
        # An invalid type may rest on a guess, so prefer a fault that has a cause.
        return max(verdicts, key=lambda verdict: bool(verdict.fault and verdict.fault.cause))
    if faults := [verdict.fault for verdict in verdicts if verdict.fault]:
        return Verdict(faults[0], value.data.cause)
    return next((verdict for verdict in verdicts if verdict.conditional_on), PASSES)


def judge_case(kind: SiteKind, value: Value, engine: Engine, validating: bool) -> Verdict:
    """Decide whether Terraform accepts one value, which has no alternatives, as a `for_each`, `count` or `enabled`."""
    verdict = _RULES[kind](value, engine, validating)
    if validating and verdict.fault and verdict.fault.kind in UNKNOWN_UNTIL_APPLY:
        return PASSES
    return verdict


def _marked(value: Value, sensitive: bool = True, ephemeral: bool = True) -> Verdict | None:
    if value.marks and sensitive and value.marks.sensitive:
        return Verdict(Fault(ErrorKind.SENSITIVE_KEYS, value.marks.sensitive))
    if value.marks and ephemeral and value.marks.ephemeral:
        return Verdict(Fault(ErrorKind.EPHEMERAL_KEYS, value.marks.ephemeral))
    return None


def _needs_all(value: Value, kind: ErrorKind) -> Verdict:
    if found := first_with(HAS_UNKNOWN, [value]):
        return Verdict(Fault(kind, found.data.cause))
    if possible := possible_unknown([value]):
        return Verdict(Fault(kind, possible[1]), possible[0])
    if found := first_with(HAS_OPAQUE, [value]):
        return Verdict(None, found.data.cause)
    return PASSES


def _invalid(kind: ErrorKind, detail: str) -> Verdict:
    return Verdict(Fault(kind, None, detail))


def _for_each(value: Value, engine: Engine, validating: bool) -> Verdict:
    if verdict := _marked(value):
        return verdict
    if value.is_null:
        return _invalid(ErrorKind.INVALID_FOR_EACH, "null")
    checks_type = not value.is_unknown or engine.has(Behaviour.VALIDATES_TYPE_OF_UNKNOWN_FOR_EACH)
    if checks_type and value.kind not in ("map", "object", "set", "any"):
        return _invalid(ErrorKind.INVALID_FOR_EACH, with_article(value.kind))
    if value.unresolved or (value.kind == "set" and value.flags & HAS_UNKNOWN):
        return _needs_all(value, ErrorKind.UNKNOWN_FOR_EACH)
    if value.kind != "set" or not value.data:
        return PASSES
    if value.type.element.kind not in ("string", "any"):
        return _invalid(ErrorKind.INVALID_FOR_EACH, f"a set of {value.type.element.kind}s")
    if any(item.is_null for item in value.data):
        return _invalid(ErrorKind.INVALID_FOR_EACH, "a set that holds null")
    return _needs_all(value, ErrorKind.UNKNOWN_FOR_EACH)


def _count(value: Value, engine: Engine, validating: bool) -> Verdict:
    try:
        amount = convert(value, NUMBER)
    except (EvalError, LimitError):
        return _invalid(ErrorKind.INVALID_COUNT, f"{with_article(value.kind)}, not a number")
    if verdict := _marked(value, sensitive=False, ephemeral=not engine.has(Behaviour.EPHEMERAL_COUNT)):
        return verdict
    if amount.unresolved:
        return _needs_all(amount, ErrorKind.UNKNOWN_COUNT)
    if amount.is_null:
        return _invalid(ErrorKind.INVALID_COUNT, "null")
    if not isinstance(amount.data, int):
        return _invalid(ErrorKind.INVALID_COUNT, "not a whole number")
    return _invalid(ErrorKind.INVALID_COUNT, "negative") if amount.data < 0 else PASSES


def _enabled(value: Value, engine: Engine, validating: bool) -> Verdict:
    if validating:
        return PASSES
    try:
        truth = convert(value, BOOL)
    except EvalError:
        return _invalid(ErrorKind.INVALID_COUNT, f"{with_article(value.kind)}, not a bool")
    if truth.is_null:
        return _invalid(ErrorKind.INVALID_COUNT, "null")
    return _marked(value) or _needs_all(truth, ErrorKind.UNKNOWN_ENABLED)


def _dynamic(value: Value, engine: Engine, validating: bool) -> Verdict:
    rejects_marks = not engine.has(Behaviour.SENSITIVE_DYNAMIC_FOR_EACH) and not (
        value.is_unknown and value.kind == "any"
    )
    if rejects_marks and (verdict := _marked(value)):
        return verdict
    if value.is_null or value.kind in PRIMITIVES:
        return _invalid(ErrorKind.INVALID_FOR_EACH, "null" if value.is_null else with_article(value.kind))
    return Verdict(None, value.data.cause) if value.is_opaque else PASSES


def _import(value: Value, engine: Engine, validating: bool) -> Verdict:
    if engine.has(Behaviour.IMPORTS_EXPAND_LIKE_RESOURCES):
        if value.kind != "tuple":
            return _for_each(value, engine, validating)
        return _marked(value) or (_needs_all(value, ErrorKind.UNKNOWN_FOR_EACH) if value.unresolved else PASSES)
    if value.is_null or (validating and value.unresolved):
        return PASSES
    if value.kind in PRIMITIVES:
        return _invalid(ErrorKind.INVALID_FOR_EACH, with_article(value.kind))
    return _marked(value, sensitive=False) or _needs_all(value, ErrorKind.UNKNOWN_FOR_EACH)


_RULES: dict[SiteKind, Callable[[Value, Engine, bool], Verdict]] = {
    SiteKind.FOR_EACH: _for_each,
    SiteKind.COUNT: _count,
    SiteKind.ENABLED: _enabled,
    SiteKind.DYNAMIC: _dynamic,
    SiteKind.IMPORT: _import,
}
