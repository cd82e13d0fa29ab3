"""compact(), and a `for` that does the same, written so that the number of elements is known."""

from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.flags import Flags
from tfkeys.refactor.known_conditions import Presence
from tfkeys.refactor.origins import is_computed
from tfkeys.refactor.presence import NULL_OR_EMPTY, Blanks, is_set, presence_test, when_set
from tfkeys.refactor.snippets import FALSE, choice, either
from tfkeys.refactor.uses import reads_of
from tfkeys.syntax import nodes


class BlankFilter(NamedTuple):
    """An expression that drops the elements of a list that are not set."""

    cursor: Cursor
    source: Cursor
    blanks: Blanks

    def of(self, other_source: str) -> str:
        return self.cursor.replaced({self.source.node: other_source})


def blank_filter(cursor: Cursor) -> BlankFilter | None:
    if source := cursor.argument_of("compact"):
        return BlankFilter(cursor, source, NULL_OR_EMPTY)
    loop = cursor.as_loop
    test = presence_test(loop.condition.bare) if loop and loop.condition and not loop.key else None
    is_filter = loop and test and test.asks_if_set and test.subject.text == loop.value.text == loop.node.value_name
    return BlankFilter(cursor, loop.source, test.blanks) if loop and test and is_filter else None


def with_known_length(found: BlankFilter, flags: Flags) -> tuple[Cursor, str]:
    """What to replace, and with what. Raises Declined."""
    presence = Presence(found.cursor, found.blanks, flags.named_condition)
    listed = found.source.through_locals()
    if isinstance(listed.node, nodes.Tuple) and (asked := _asks_for_any(found.cursor)):
        any_is_set = FALSE
        for item in listed.node.items:
            any_is_set = either(any_is_set, presence.condition(listed.at(item)))
        return asked, any_is_set
    text = _joined(_Pieces(found, presence, flags).of(found.source))
    if _type_cannot_show(found.cursor) or found.cursor.as_loop:
        return found.cursor, text
    return found.cursor, f"tolist({text})"


def _asks_for_any(cursor: Cursor) -> Cursor | None:
    """The `length(...) > 0` around it."""
    length = cursor.parent
    compared = length.parent if length and length.argument_of("length") else None
    return compared if length and compared and compared.text.split() == [*length.text.split(), ">", "0"] else None


def _joined(pieces: list[str]) -> str:
    return pieces[0] if len(pieces) == 1 else f"concat({', '.join(pieces)})"


class _Pieces(NamedTuple):
    filter: BlankFilter
    presence: Presence
    flags: Flags

    def of(self, cursor: Cursor) -> list[str]:
        """Lists of known lengths that, one after another, hold what the filter leaves of a list."""
        written = cursor.through_locals()
        node = written.node
        if not is_computed(cursor):
            return [self.filter.of(cursor.text)]
        if parts := written.arguments_of("concat"):
            return [piece for part in parts for piece in self.of(part)]
        if isinstance(node, nodes.Conditional) and not written.at(node.condition).holds_unknown:
            return [written.replaced({it: _joined(self.of(written.at(it))) for it in (node.if_true, node.if_false)})]
        if isinstance(node, nodes.Tuple):
            return [self._of_item(written.at(item)) for item in node.items]
        if all_set := self.flags.all_set(cursor, self.filter.blanks):
            return [choice(all_set, cursor.text, self.filter.of(cursor.text))]
        if not self.presence.holds_for_each(cursor):
            raise Declined
        return [cursor.text]

    def _of_item(self, item: Cursor) -> str:
        blanks = self.filter.blanks
        if is_computed(item):
            value = when_set(item) if blanks >= NULL_OR_EMPTY else item
            return choice(self.presence.condition(item), f"[{value.text}]", "[]")
        if self.filter.cursor.as_loop:
            return choice(is_set(item.text, blanks), f"[{item.text}]", "[]")
        return self.filter.of(f"[{item.text}]")


def _type_cannot_show(call: Cursor) -> bool:
    """compact() gives a list and concat() may give a tuple, which a resource's argument or an output could tell."""
    is_local = call.parent is None and call.address.kind is AddressKind.LOCAL
    reads = reads_of(call.scope, call.address) if is_local else [call]
    return all(
        parent is not None
        and (
            isinstance(parent.node, nodes.Traversal | nodes.For)
            or parent.arguments_of("element", "join", "length", "toset")
        )
        for parent in (read.parent for read in reads)
    )
