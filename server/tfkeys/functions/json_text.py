"""Terraform's `jsonencode` and `jsondecode` functions."""

import json
from collections.abc import Iterator
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any, NoReturn

from tfkeys.engines import Behaviour, Engine
from tfkeys.functions.context import TEXT_PER_STEP, Context
from tfkeys.functions.decoding import RememberingDecoder
from tfkeys.functions.signature import NULLS, OPAQUES, UNKNOWNS_IF_REFINED, UNTYPED, Parameter, builtin
from tfkeys.functions.traits import Trait
from tfkeys.values.cases import has_cases
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.numbers import format_number
from tfkeys.values.plain import from_plain
from tfkeys.values.terms import Term, fingerprint, json_escaped, lacks_term, template_term, term, term_of
from tfkeys.values.types import ANY, BOOL, MAPPINGS, NUMBER, SEQUENCES, STRING
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import Refinement, Value, string

_ESCAPES = {character: f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}
_OPENERS = {"string": '"'} | dict.fromkeys(SEQUENCES, "[") | dict.fromkeys(MAPPINGS, "{")
_TYPE_BY_OPENER = {'"': STRING} | dict.fromkeys("tf", BOOL) | dict.fromkeys("-.0123456789", NUMBER)


@builtin(
    "jsonencode",
    Parameter(ANY, NULLS | OPAQUES | UNTYPED, UNKNOWNS_IF_REFINED),
    result=STRING,
    traits=Trait.NEVER_EMPTY | Trait.KEEPS_DIFFERENCES,
)
def jsonencode(context: Context, value: Value) -> Value:
    if value.wholly_known:
        return string(encode(context, value))
    prefix = _OPENERS.get(value.kind, "") if value.never_null else ""
    return blocked(STRING, value, refinement=Refinement(True, prefix))


def encoded_term(value: Value) -> Term | None:
    """Make the symbol for `jsonencode(value)` when parts of the value are missing, so that two such texts can be
    compared.

    Return None if the whole value is missing, or if a missing part of it has no symbol.
    """
    return None if value.unresolved or lacks_term(value) else template_term(_pieces(value))


def _pieces(value: Value) -> Iterator[str | Term]:
    """Yield a value's JSON in pieces: text for what is known, and a symbol for each missing part."""
    data, identity = value.data, term_of(value)
    if identity and value.kind == "string" and not has_cases(value):
        yield '"'
        for piece in identity.pieces or [identity]:
            yield _quoted(piece)[1:-1] if isinstance(piece, str) else json_escaped(piece)
        yield '"'
    elif identity or (value.kind == "set" and not value.wholly_known):
        yield term("jsonencode", fingerprint(value))
    elif isinstance(data, dict | tuple):
        is_object = isinstance(data, dict)
        yield "{" if is_object else "["
        for position, key in enumerate(sorted(data) if is_object else range(len(data))):
            yield ("," if position else "") + (f"{_primitive(key)}:" if is_object else "")
            yield from _pieces(data[key])
        yield "}" if is_object else "]"
    else:
        yield _primitive(data)


def _quoted(text: str) -> str:
    return _safe_in_html(encode_basestring(text))


def _safe_in_html(text: str) -> str:
    """Escape the characters that Terraform escapes beyond what JSON asks for. They occur only inside strings."""
    for character, escape in _ESCAPES.items():
        text = text.replace(character, escape)
    return text


def _primitive(data: Any) -> str:
    if isinstance(data, str):
        return _quoted(data)
    return json.dumps(data) if data is None or isinstance(data, bool) else format_number(data)


def encode(context: Context, value: Value) -> str:
    """Write a wholly known value as JSON, exactly as Terraform's `jsonencode` does."""
    context.spend(value.size - 1)
    return _safe_in_html(_written(context, value.data))


def _written(context: Context, data: Any) -> str:
    if type(data) is str:
        if len(data) >= TEXT_PER_STEP:
            context.spend(len(data) // TEXT_PER_STEP)
        return encode_basestring(data)
    if type(data) is tuple:
        return "[" + ",".join([_written(context, item.data) for item in data]) + "]"
    if type(data) is dict:
        entries = [f"{_written(context, key)}:{_written(context, data[key].data)}" for key in sorted(data)]
        return "{" + ",".join(entries) + "}"
    return _primitive(data)


@builtin(
    "jsondecode",
    Parameter(STRING, 0, UNKNOWNS_IF_REFINED),
    result=ANY,
    nullable=True,
    traits=Trait.READS_TEXT | Trait.PARSES,
)
def jsondecode(context: Context, text: Value) -> Value:
    if text.unresolved:
        opener = text.data.refinement.prefix.strip()[:1]
        if opener not in _TYPE_BY_OPENER and opener not in "{[n":
            raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not valid JSON")
        return blocked(_TYPE_BY_OPENER.get(opener, ANY), text)
    context.spend(len(text.data) // TEXT_PER_STEP + text.data.count(","))
    try:
        return _decoded(text.data, context.engine)
    except ValueError:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not valid JSON") from None
    except (RecursionError, ArithmeticError):
        raise LimitError("the JSON is too deep, or a number in it too large") from None


@RememberingDecoder
def _decoded(text: str, engine: Engine) -> Value:
    hook = _checked_object if engine.has(Behaviour.JSON_DUPLICATES_MUST_SHARE_A_TYPE) else None
    data = json.loads(text, parse_float=Decimal, parse_int=Decimal, parse_constant=_reject, object_pairs_hook=hook)
    return from_plain(data)


def _checked_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        types = {key: from_plain(item).type for key, item in entries.items()}
        if any(from_plain(item).type != types[key] for key, item in pairs):
            raise ValueError
    return entries


def _reject(_: str) -> NoReturn:
    raise ValueError
