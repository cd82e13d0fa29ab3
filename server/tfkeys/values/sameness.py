"""Decides whether two values are the same when parts of them are missing: "same", "different" or "cannot tell"."""

from collections.abc import Iterable
from enum import Enum, auto

from tfkeys.values.terms import Term, fingerprint, has_placeholder, pieces_of, term_of
from tfkeys.values.value import Value


class Sameness(Enum):
    SAME = auto()
    DIFFERENT = auto()
    CANNOT_TELL = auto()


def sameness(first: Value, second: Value) -> Sameness:
    """Return whether two values are surely the same, surely different, or cannot be compared.

    Sensitive marks are ignored. A list and a tuple differ, as they do for an argument that takes any type.
    """
    identity = fingerprint(first)
    if identity is not None and identity == fingerprint(second):
        return Sameness.SAME
    if (texts := _pieces(first)) is not None and (others := _pieces(second)) is not None:
        return _of_texts(texts, others)
    if first.unresolved or second.unresolved:
        missing, other = (first, second) if first.unresolved else (second, first)
        return Sameness.DIFFERENT if other.is_null and missing.never_null else Sameness.CANNOT_TELL
    if first.kind != second.kind or type(first.data) not in (tuple, dict) or second.is_null:
        return Sameness.DIFFERENT
    if first.kind == "set":
        # Elements that we do not have may turn out to be equal.
        is_settled = first.wholly_known and second.wholly_known and not any(map(has_placeholder, (first, second)))
        return Sameness.DIFFERENT if is_settled else Sameness.CANNOT_TELL
    if type(first.data) is dict:
        if first.data.keys() != second.data.keys():
            return Sameness.DIFFERENT
        return all_of(sameness(item, second.data[key]) for key, item in first.data.items())
    if len(first.data) != len(second.data):
        return Sameness.DIFFERENT
    return all_of(map(sameness, first.data, second.data))


def all_of(answers: Iterable[Sameness]) -> Sameness:
    """Combine the comparisons of a value's parts: one different part makes it different, and all must match to
    be the same.
    """
    found = set(answers)
    return next((answer for answer in (Sameness.DIFFERENT, Sameness.CANNOT_TELL) if answer in found), Sameness.SAME)


def any_of(answers: Iterable[Sameness]) -> Sameness:
    """Combine a value's comparisons with several others, to say whether it is the same as any one of them."""
    found = set(answers)
    return next((answer for answer in (Sameness.SAME, Sameness.CANNOT_TELL) if answer in found), Sameness.DIFFERENT)


def _pieces(value: Value) -> list[str | Term] | None:
    """Split a string into its known characters and a Term for each missing stretch. Return None for any other value."""
    if isinstance(value.data, str):
        return _characters([value.data])
    identity = term_of(value) if value.kind == "string" else None
    return _characters(identity.pieces or [identity]) if identity else None


def _characters(stretches: Iterable[str | Term]) -> list[str | Term]:
    pieces = [
        piece for stretch in stretches for piece in (pieces_of(stretch) if isinstance(stretch, str) else [stretch])
    ]
    return [each for piece in pieces for each in (piece if isinstance(piece, str) else [piece])]


def _of_texts(first: list[str | Term], second: list[str | Term]) -> Sameness:
    """Compare two partly known strings.

    They surely differ if, reading from either end, two known characters disagree.
    """
    clashes = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    if len(first) == len(second) and len(clashes) == 1 and _surely_differ(*clashes[0]):
        return Sameness.DIFFERENT
    for ends in (zip(first, second, strict=False), zip(reversed(first), reversed(second), strict=False)):
        clash = next((pair for pair in ends if pair[0] != pair[1]), None)
        if clash and all(isinstance(piece, str) for piece in clash):
            return Sameness.DIFFERENT
        # One holds all of the other, and more.
        if clash is None and sum(isinstance(piece, str) for piece in first) != sum(
            isinstance(piece, str) for piece in second
        ):
            return Sameness.DIFFERENT
    return Sameness.CANNOT_TELL


def _surely_differ(first: str | Term, second: str | Term) -> bool:
    """Return whether two missing strings must differ: they are ids of two instances of one type, or encode
    different texts.
    """
    if not isinstance(first, Term) or not isinstance(second, Term):
        return False
    if first.encoded and second.encoded and first.encoded[0] == second.encoded[0]:
        texts = (_characters(text.pieces or [text]) for _, text in (first.encoded, second.encoded))
        return _of_texts(*texts) is Sameness.DIFFERENT
    return first.id_of == second.id_of != ""
