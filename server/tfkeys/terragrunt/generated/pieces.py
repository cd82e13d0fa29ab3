"""Splits the text of a generated file into pieces, and records where in the Terragrunt files each is written.

The text `role = "arn:${get_aws_account_id()}:ci"` is opaque as a value. As pieces it is `role = "arn:`, one opaque
piece, and `:ci"`, so all but the account id can be analysed.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.syntax.nodes import Call, Conditional, Joined, Literal, Node, Template
from tfkeys.syntax.places import Place, Span
from tfkeys.terragrunt.environment import assumption_in, secret_in
from tfkeys.terragrunt.evaluation import Derivation
from tfkeys.values.convert import convert
from tfkeys.values.numbers import format_number
from tfkeys.values.sets import has_uncertain_length
from tfkeys.values.terms import term_of
from tfkeys.values.types import PRIMITIVES, STRING
from tfkeys.values.value import Value

_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}
# These change only white space, which means nothing in Terraform code.
_CHANGE_SPACE = ("trimspace", "chomp", "indent")


class Piece(NamedTuple):
    # Empty for a piece that is opaque or secret.
    text: str
    # A `Span` is in a file that is read whole, such as a template.
    origin: Place | Span
    # What tfkeys lacks, such as "run_cmd()". A piece that has a text as well is only assumed to have it.
    lacks: str = ""
    # For literal text: how it is written at its origin, with its escapes and its indentation.
    written: str = ""
    # For an opaque choice between known texts, such as `%{ if }` makes: all of those texts, one after the other.
    possible_text: str | None = None
    # The same for two pieces that are surely the same text, so that `tfkeys diff` sees an edit to one.
    identity: str = ""
    # True if it is put in quotes only to keep JSON valid, and stands for a value of any type.
    is_json_value: bool = False

    @property
    def span(self) -> Span:
        return self.origin.span if isinstance(self.origin, Place) else self.origin


def pieces_of(text: Value, place: Place, derivations: Mapping[Value, Derivation]) -> tuple[Piece, ...]:
    """Split a generated string into pieces that each know where they are written.

    `place` is used for any that do not.
    """
    return tuple(_Tracer(derivations).pieces(text, place))


def sketch_of(pieces: Sequence[Piece]) -> str:
    """Join the pieces into an approximate text of the generated file, with a dummy name for each missing value."""
    texts = (piece.text or piece.possible_text or ("opaque" if piece.lacks else "") for piece in pieces)
    return "".join(texts)


class _Tracer(NamedTuple):
    derivations: Mapping[Value, Derivation]

    def pieces(self, value: Value, origin: Place | Span) -> list[Piece]:
        derivation = self.derivations.get(value)
        if derivation is None:
            return [_whole(value, origin)]
        start, node = derivation.origin.start, derivation.node
        origin = derivation.origin._replace(start=start + node.start, end=start + node.end)
        found = self._parts(value, derivation, origin)
        if found is None:
            return [_whole(value, origin)]
        # A mark that none of the parts has came from elsewhere, such as the variables of a template.
        is_marked = secret_in(value) or (assumption_in(value) and "\n" not in str(value.data))
        return [_whole(value, origin)] if is_marked and not any(piece.lacks for piece in found) else found

    def _parts(self, value: Value, derivation: Derivation, origin: Place | Span) -> list[Piece] | None:
        node, operands = derivation.node, derivation.operands
        if isinstance(node, Literal):
            return [Piece(value.data, origin, written=derivation.text[node.start : node.end])]
        if isinstance(node, Template):
            start = derivation.origin.start
            places = [derivation.origin._replace(start=start + part.start, end=start + part.end) for part in node.parts]
            return [
                piece for part, at in zip(node.parts, places, strict=True) for piece in self.pieces(operands[part], at)
            ]
        if isinstance(node, Joined):
            return self._joined("", operands[node.loop], origin)
        if isinstance(node, Conditional):
            return self._chosen(value, node, operands, origin)
        assert isinstance(node, Call)
        arguments = [operands[argument] for argument in node.arguments if argument in operands]
        if node.expands or not arguments:
            return None
        if node.name == "file" and isinstance(value.data, str):
            return [Piece(value.data, Span(derivation.path, 0, len(value.data)), written=value.data)]
        if node.name == "templatefile" and len(operands) > len(arguments) and not _is_secret_as_a_whole(arguments[-1]):
            return self.pieces([*operands.values()][-1], origin)
        if node.name == "jsonencode":
            return list(self._json(arguments[0], origin))
        if (
            node.name == "join"
            and len(arguments) == 2
            and isinstance(arguments[0].data, str)
            and not arguments[0].marks
        ):
            return self._joined(arguments[0].data, arguments[1], origin)
        if node.name in _CHANGE_SPACE and (value.unresolved or "\n" in value.data):
            return self.pieces(arguments[-1], origin)
        return None

    def _joined(self, separator: str, items: Value, origin: Place | Span) -> list[Piece] | None:
        if not isinstance(items.data, tuple) or items.unresolved or _is_secret_as_a_whole(items):
            return None
        return [piece for item in items.data for piece in (Piece(separator, origin), *self.pieces(item, origin))][1:]

    def _chosen(
        self, value: Value, node: Conditional, operands: Mapping[Node, Value], origin: Place | Span
    ) -> list[Piece] | None:
        condition = operands[node.condition]
        if not condition.unresolved:
            branch = operands.get(node.if_true if condition.data in (True, "true") else node.if_false)
            return self.pieces(branch, origin) if branch else None
        if not (value.unresolved and node.if_true in operands and node.if_false in operands):
            return None
        texts = [sketch_of(self.pieces(operands[branch], origin)) for branch in (node.if_true, node.if_false)]
        return [_whole(value, origin)._replace(possible_text="\n".join(texts))]

    def _json(self, value: Value, origin: Place | Span) -> Iterator[Piece]:
        data = value.data
        if value.kind == "string" and not value.is_null:
            parts = [part._replace(text=_escaped(part.text), written="") for part in self.pieces(value, origin)]
            yield from (Piece('"', origin), *parts, Piece('"', origin))
        elif value.unresolved or value.marks or has_uncertain_length(value):
            # In quotes it is valid both as JSON and as HCL. `parsing.py` makes it an opaque value of any type.
            yield from (
                Piece('"', origin),
                _whole(value, origin)._replace(text="", is_json_value=True),
                Piece('"', origin),
            )
        elif isinstance(data, tuple | dict):
            entries = [(f'"{_escaped(key)}":', data[key]) for key in sorted(data)] if isinstance(data, dict) else None
            opening, closing = "[]" if entries is None else "{}"
            yield Piece(opening, origin)
            for position, (key, item) in enumerate([("", item) for item in data] if entries is None else entries):
                yield from (Piece("," * bool(position) + key, origin), *self._json(item, origin))
            yield Piece(closing, origin)
        else:
            yield Piece(json.dumps(data) if data is None or isinstance(data, bool) else format_number(data), origin)


def _whole(value: Value, origin: Place | Span) -> Piece:
    if secret := secret_in(value):
        return Piece("", origin, secret.message)
    if value.unresolved:
        made = term_of(value)
        return Piece("", origin, value.data.cause.message, identity=made.digest if made else "")
    if value.is_null or value.kind not in PRIMITIVES:
        return Piece("", origin, "a value that is no text")
    assumption = assumption_in(value)
    text = convert(value.unmarked(), STRING).data
    return Piece(text, origin, assumption.message, identity=text) if assumption and text else Piece(text, origin)


def _is_secret_as_a_whole(value: Value) -> bool:
    """Return whether a whole value is marked as a possible secret.

    Its parts then have no marks, and must not be shown.
    """
    return value.marks is not None and secret_in(value) is not None


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).translate(_ESCAPES)[1:-1]
