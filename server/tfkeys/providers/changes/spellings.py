"""Recognises values that are written differently, but that a provider treats as the same."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

from tfkeys.providers import schema
from tfkeys.providers.changes import json_documents
from tfkeys.providers.request import Provider, Request
from tfkeys.providers.schema import Field
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.sameness import Sameness, all_of, any_of, sameness
from tfkeys.values.types import ANY, COLLECTIONS, STRING, Type
from tfkeys.values.value import Value, object_value

# By type: two names for one argument.
SYNONYMS = dict.fromkeys(("random_password", "random_string"), ("number", "numeric"))

_HASH = re.compile(r"[0-9a-f]{32,}")
_SECONDS: dict[str, Decimal | int] = {"ms": Decimal("0.001"), "s": 1, "m": 60, "h": 3600}
_MULTIPLES: dict[str, Decimal | int] = {
    "m": Decimal("0.001"),
    "": 1,
    **{
        f"{letter}{binary}": (1024 if binary else 1000) ** power
        for power, letter in enumerate("KMGTP", 1)
        for binary in ("", "i")
    },
}


def _duration(text: str) -> str:
    if not re.fullmatch(r"(\d+(\.\d+)?(ms|s|m|h))+", text):
        return text
    seconds = sum(Decimal(amount) * _SECONDS[unit] for amount, unit in re.findall(r"([\d.]+)(ms|s|m|h)", text))
    return f"{Decimal(seconds).normalize():f}s"


def _quantity(text: str) -> str:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(m|[KMGTP]i?|)", text.replace("k", "K"))
    return f"{(Decimal(found[1]) * _MULTIPLES[found[2]]).normalize():f}" if found else text


# The table names these for each argument. Each turns all the spellings of a value into one.
SPELLINGS: dict[str, Callable[[str], str]] = {
    "case": str.lower,
    "space": str.strip,
    "dot": lambda text: text.removesuffix("."),  # DNS names
    "location": lambda text: text.lower().replace(" ", ""),  # Azure's "West Europe"
    "link": lambda text: re.sub(r"^https://.*?/(?=projects/)", "", text),  # Google's self links
    "duration": _duration,  # "1m" and "60s"
    "quantity": _quantity,  # Kubernetes' "1Gi" and "1024Mi"
}
_PROTOCOLS = {"all": "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}
_NAMES_A_PROTOCOL = re.compile(r"aws_\w*(security_group|network_acl)\w* (\w+\.)?protocol")


def keeps_arguments_as_written(provider: Provider) -> bool:
    """Return whether the provider stores each argument just as it is written.

    Any other may respell it, or fill it in.
    """
    return provider.name in ("terraform", "null", "random", "time", "local")


def sameness_to_provider(request: Request, path: str, field: Field | None, old: Value, new: Value) -> Sameness:
    """Return whether the provider would take two values of an argument for the same."""
    type_ = field.type if field else None
    if keeps_arguments_as_written(request.provider):
        return _as_typed(old, new, type_, sameness)
    if field is None or schema.ON_CHANGE not in field.facts:
        outcome = _as_typed(old, new, type_, _without_facts)
        return Sameness.CANNOT_TELL if field is None and outcome is Sameness.SAME else outcome
    names = field.facts.get(schema.SPELLINGS, ())
    if "order" in names and type_:
        type_ = Type("set", type_.parts)

    def of_primitives(was: Value, now: Value) -> Sameness:
        return _with_facts(f"{request.type_name} {path}", list(names), was, now)

    return _as_typed(_without_nulls(old), _without_nulls(new), type_, of_primitives)


def _with_facts(argument: str, names: list[str], old: Value, new: Value) -> Sameness:
    outcome = sameness(old, new)
    if outcome is Sameness.SAME:
        return outcome
    if schema.NOT_PROBED in names:
        answers = {_with_facts(argument, [name], old, new) for name in (*SPELLINGS, "name", "json")}
        return outcome if answers == {outcome} else Sameness.CANNOT_TELL
    if (of_documents := json_documents.sameness_of(argument, names, old, new)) is not None:
        return of_documents
    first, second = old.data, new.data
    if not isinstance(first, str) or not isinstance(second, str):
        return outcome
    for name in names:
        if name in SPELLINGS:
            first, second = SPELLINGS[name](first), SPELLINGS[name](second)
    if _NAMES_A_PROTOCOL.fullmatch(argument):
        first, second = _PROTOCOLS.get(first, first), _PROTOCOLS.get(second, second)
    short, long = sorted((first, second), key=len)
    if first == second or ("name" in names and long.endswith(f"/{short}")):
        return Sameness.SAME
    # No probe tries these: a name beside its ARN, a version beside its latest patch, or a document in two layouts.
    is_name_of_long = long.startswith(("arn:", "https://", "projects/", "/")) and long.endswith(
        (f"/{short}", f":{short}")
    )
    is_same_version = "version" in argument and long.startswith(f"{short}.")
    is_same_document = long.lstrip().startswith(("<", "-----")) and "".join(first.split()) == "".join(second.split())
    return Sameness.CANNOT_TELL if is_name_of_long or is_same_version or is_same_document else outcome


def _without_facts(old: Value, new: Value) -> Sameness:
    outcome = sameness(old, new)
    return (
        as_providers_see(old, new)
        if outcome is Sameness.DIFFERENT and old.wholly_known and new.wholly_known
        else outcome
    )


def as_providers_see(old: Value, new: Value) -> Sameness:
    """Decide whether a typical provider would plan a change between two unequal known values, when nothing is
    known of it.
    """
    if all(value.is_null or value.data in ("", (), {}) for value in (old, new)):
        return Sameness.SAME
    if isinstance(old.data, str) and isinstance(new.data, str) and _may_be_respelled(old.data, new.data):
        return Sameness.CANNOT_TELL
    return Sameness.DIFFERENT


def _may_be_respelled(first: str, second: str) -> bool:
    """Return whether two strings may be the same value in two forms, such as a name and its ARN, or a text and
    its hash.
    """
    short, long = sorted((text.strip().lower().rstrip("./") for text in (first, second)), key=len)
    if short == long or (short and long.endswith((f"/{short}", f":{short}"))) or long.startswith(f"{short}."):
        return True
    return long.startswith(("{", "[")) or "\n" in long or bool(_HASH.fullmatch(first))


def _without_nulls(value: Value) -> Value:
    """Drop the keys whose value is null from a map, as providers do with `tags = { Team = null }`."""
    if not isinstance(value.data, dict):
        return value
    return object_value({key: item for key, item in value.data.items() if not item.is_null})


def _as_typed(
    old: Value, new: Value, type_: Type | None, of_primitives: Callable[[Value, Value], Sameness]
) -> Sameness:
    """Compare two values as the schema's type. With no schema, they are as alike as any type could make them."""
    if type_ == ANY:
        return sameness(old, new)
    element = type_.element if type_ and type_.kind in COLLECTIONS else None
    if type(old.data) is type(new.data) is dict:
        types = type_.attributes if type_ and type_.kind == "object" else {}
        shared = [key for key in old.data if key in new.data]
        found = [_as_typed(old.data[key], new.data[key], types.get(key, element), of_primitives) for key in shared]
        if old.data.keys() != new.data.keys():
            # What an object leaves out may have that very value by default.
            found.append(Sameness.CANNOT_TELL if types else Sameness.DIFFERENT)
        return all_of(found)
    if type(old.data) is type(new.data) is tuple:
        if type_ is None or type_.kind == "set":
            rows = [[_as_typed(was, now, element, of_primitives) for now in new.data] for was in old.data]
            columns = [[row[position] for row in rows] for position in range(len(new.data))]
            return all_of(map(any_of, rows + columns))
        if any(value.kind == "set" and not value.wholly_known for value in (old, new)):
            # Neither its order nor its length is settled.
            return Sameness.CANNOT_TELL
        if len(old.data) != len(new.data):
            return Sameness.DIFFERENT
        return all_of(_as_typed(was, now, element, of_primitives) for was, now in zip(old.data, new.data, strict=True))
    if sameness(old, new) is Sameness.SAME:
        return Sameness.SAME
    with suppress(EvalError):
        old, new = convert(old, type_ or STRING), convert(new, type_ or STRING)
    return of_primitives(old, new)
