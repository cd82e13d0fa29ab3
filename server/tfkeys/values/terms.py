"""Symbols for values that tfkeys does not have, so that two such values can still be compared.

For example, `lower(var.name)` has the same symbol wherever it is written, even if `var.name` has no value. Such a
symbol is called a term. It records the value's origin and the operations applied to it. Values with equal terms are
equal.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tfkeys.values.value import HAS_UNKNOWN, HAS_UNRESOLVED, MAY_BE_UNKNOWN, Opaque, Value, string

# From the private use area, so that no real text is mistaken for a placeholder.
_PLACEHOLDER_START, _PLACEHOLDER_END = "\ue000", "\ue001"
# Before its start, a placeholder has one character that decides how it sorts, and the 24 of a digest.
_RANK_LENGTH = 25
# For a value with this many parts, an answer is quicker to remember than to find again.
_LARGE = 16


class Term(NamedTuple):
    """A symbol that identifies a value which tfkeys does not have. Two values with equal terms are equal."""

    digest: str
    # For a string template: its known stretches, and the terms between them.
    pieces: tuple[str | Term, ...] = ()
    # For the id of a resource: its type. Two instances of one type have different ids.
    id_of: str = ""
    # For a call such as `sha1(text)`, whose results differ whenever the texts do: the function, and the text's term.
    encoded: tuple[str, Term] | None = None


def term(*parts: object) -> Term:
    """Make the symbol for a missing value by hashing `parts`. Their `repr` must describe them completely."""
    from hashlib import blake2b

    return Term(blake2b(repr(parts).encode(errors="surrogatepass"), digest_size=12).hexdigest())


def term_of(value: Value) -> Term | None:
    """Return the symbol that identifies an unknown or opaque value, or None if it has none or is known."""
    found: Term | None = value.data.term if value.unresolved else None
    return found


def derived_term(operation: object, operands: Iterable[Value]) -> Term | None:
    """Make the symbol for the result of an operation whose operands are partly missing.

    Return None if a missing part of an operand has no symbol of its own.
    """
    prints = [_digest(operand) if operand.parts else fingerprint(operand) for operand in operands]
    return None if None in prints else term(operation, prints)


def _digest(collection: Value) -> str | None:
    """Return a hash of a collection's fingerprint. A loop may look up each of its elements in the same large map."""

    def hashed() -> str | None:
        found = fingerprint(collection)
        return None if found is None else term(found).digest

    return collection.remembered(_digest, hashed)


def fingerprint(value: Value) -> object | None:
    """Return a key such that two values with the same key are surely equal, ignoring sensitive marks.

    Return None if the value has a missing part with no symbol to identify it.
    """
    if value.unresolved:
        found = _by_cases(value) or term_of(value)
        return found and ("term", found.digest)
    data = value.data
    if type(data) is dict:
        parts = [fingerprint(data[key]) for key in sorted(data)]
        return None if None in parts else (value.kind, *sorted(data), *parts)
    if type(data) is tuple:
        parts = [fingerprint(item) for item in data]
        if None in parts:
            return None
        # The order of a set's elements is not settled while some are missing.
        return value.kind, *(sorted(parts, key=repr) if value.kind == "set" and value.flags else parts)
    return ("null",) if data is None else (value.kind, data)


def _by_cases(value: Value) -> Term | None:
    """Make the symbol for `c ? a : b` when tfkeys lacks `c`, from the symbols of `c`, `a` and `b`.

    This lets `(c ? [a] : [b])[0]` compare equal to `c ? a : b`.
    """
    condition = value.data.choice if value.is_opaque else None
    if isinstance(condition, Opaque) and condition.term:
        return derived_term(("cases", condition.term), value.data.cases)
    return None


def template_term(parts: Iterable[str | Term | Value]) -> Term | None:
    """Make the symbol for a string that is joined from known and missing parts.

    The same text gives the same symbol, however it was put together.
    """
    pieces: list[str | Term] = []
    for part in parts:
        found = part if isinstance(part, str | Term) else term_of(part)
        if found is None:
            return None
        for piece in found.pieces or [found] if isinstance(found, Term) else filter(None, [found]):
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                pieces[-1] += piece
            else:
                pieces.append(piece)
    return Term(term("template", pieces).digest, tuple(pieces))


def part_of(whole: Value, step: object, part: Value) -> Value:
    """Return `part`, labelled with a symbol that says it is the attribute or element `step` of the missing
    value `whole`.
    """
    identity = term_of(whole)
    return with_term(part, identity and step_term(identity, step))


def with_term(value: Value, identity: Term | None) -> Value:
    """Return an unknown or opaque value labelled with the symbol `identity`. A known value is returned as it is."""
    if identity is None or not value.unresolved:
        return value
    return Value(value.kind, value.type, value.data._replace(term=identity), value.flags, value.size, value.marks)


def lacks_term(value: Value) -> bool:
    """Return whether the value has a missing part with no symbol to identify it."""
    if not value.flags & HAS_UNRESOLVED:
        return False
    if value.unresolved:
        return value.data.term is None or (value.is_opaque and any(map(lacks_term, value.data.cases)))
    if value.size < _LARGE:
        return any(map(lacks_term, value.parts))
    return value.remembered(lacks_term, lambda: any(map(lacks_term, value.parts)))


def identified(value: Value, whole: Term, name: Callable[[Value, Term], Value] = with_term) -> Value:
    """Give a symbol to each missing part of the value that has none, made from `whole` and the part's path inside it.

    `name` is the function that attaches a symbol to a part.
    """
    if not lacks_term(value):
        return value
    if value.unresolved:
        return _with_identified_cases(value if value.data.term else name(value, whole), name)
    steps = value.data if type(value.data) is dict else range(len(value.data))
    return value.with_parts(
        [identified(part, step_term(whole, step), name) for step, part in zip(steps, value.parts, strict=True)]
    )


def json_escaped(text: Term) -> Term:
    """Return the term of a missing string as it stands between quotes in JSON, where escaping may have changed it."""
    return term("escaped", text.digest)


def _with_identified_cases(value: Value, name: Callable[[Value, Term], Value]) -> Value:
    """Return an opaque value with a term (a symbolic name) on each of its possible cases.

    A loop or a `for_each` works on each case by itself, so the cases need terms too.
    """
    if not (value.is_opaque and value.data.cases and (whole := term_of(value))):
        return value
    cases = [identified(case, step_term(whole, ["case", at]), name) for at, case in enumerate(value.data.cases)]
    return Value(value.kind, value.type, value.data._replace(cases=tuple(cases)), value.flags, value.size, value.marks)


def made_from(value: Value, operation: object, *operands: Value) -> Value:
    """Return the value with its opaque parts named as the result of `operation` on `operands`.

    Two values with the same name (term) count as equal, so the operation and operands must decide the whole value. A
    part that already has a term keeps it.
    """
    whole = derived_term(operation, operands) if lacks_term(value) else None
    return identified(value, whole, if_known_at_plan) if whole else value


def if_known_at_plan(value: Value, identity: Term) -> Value:
    """Return the value with the term (symbolic name) `identity`, unless it may be unknown at plan time.

    Terraform treats each unknown as a new value, so two of them must not share a name.
    """
    return value if value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN) else with_term(value, identity)


def step_term(whole: Term, step: object) -> Term:
    """Make the symbol for one attribute or element of the missing value whose symbol is `whole`."""
    return term("step", whole.digest, step)


def placeholder(identity: Term, label: str = "", descending: bool = False) -> Value:
    """Make a dummy string to use in place of one that tfkeys does not have, so that it can still serve as a map key.

    With `descending`, any two placeholders sort the other way round, and after most other text instead of before it.
    """
    rank = f"z{int(identity.digest, 16) ^ (16**24 - 1):024x}" if descending else f"0{identity.digest}"
    # With no punctuation in it, it passes through JSON, YAML and split() in one piece.
    return string(f"{rank}{_PLACEHOLDER_START}{label.encode(errors='replace').hex()}{_PLACEHOLDER_END}")


def holds_placeholder(text: object) -> bool:
    """Return whether this is a string that contains a dummy made by `placeholder`."""
    return isinstance(text, str) and _PLACEHOLDER_START in text


def has_placeholder(value: Value) -> bool:
    """Return whether any string inside the value contains a dummy made by `placeholder`."""
    return holds_placeholder(value.data) or any(map(has_placeholder, value.parts))


def readable(text: str) -> str:
    """Return the text as users should see it, with each dummy made by `placeholder` shown as `<label>`."""
    pieces = pieces_of(text)
    return "".join(
        piece if isinstance(piece, str) else f"<{bytes.fromhex(str(piece.pieces[0])).decode() or 'computed'}>"
        for piece in pieces
    )


def pieces_of(text: str) -> list[str | Term]:
    """Split a string into its real text and, between those stretches, a Term for each dummy made by `placeholder`."""
    first, *rest = text.split(_PLACEHOLDER_END)
    pieces: list[str | Term] = []
    for stretch in (first, *rest):
        before, found, label = stretch.partition(_PLACEHOLDER_START)
        pieces += [before[:-_RANK_LENGTH], Term(before[-_RANK_LENGTH:], (label,))] if found else [before]
    return [piece for piece in pieces if piece]
