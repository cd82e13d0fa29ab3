"""Elements that are known keep the keys that they had, so their instances stay where they are."""

from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.keys.state import Context
from tfkeys.refactor.presence import NULL_OR_EMPTY
from tfkeys.refactor.shapes import collection_kind
from tfkeys.refactor.snippets import singular, unused_name
from tfkeys.syntax import nodes
from tfkeys.syntax.references import dotted_names

_LONG_KEY = 30


def reads_best_as_an_object(listed: Cursor, context: Context) -> bool:
    """A loop saves writing a long value twice."""
    items = [listed.at(item) for item in listed.node.children()]
    are_short = all(isinstance(item.node, nodes.Literal) and len(item.text) < _LONG_KEY for item in items)
    return not items or (are_short and context.keyed_by is None)


def known_entry(item: Cursor, context: Context) -> str | None:
    """`key = value`. None if compact() may drop it."""
    if isinstance(item.node, nodes.Literal) and item.text not in NULL_OR_EMPTY:
        return f"{item.text} = {item.text}"
    return None if context.compacts else f"({item.text}) = {item.text}"


def known_map(sequence: Cursor, context: Context) -> str:
    value, source = sequence.value, sequence.text
    if source in ("null", "toset([])", "tolist([])"):
        return "null" if source == "null" else "{}"
    is_flat = value.kind in ("list", "set") and value.type.element.kind == "string"
    source = f"flatten({source})" if context.flattens and not is_flat else source
    source = f"compact({source})" if context.compacts else source
    may_repeat = source != sequence.text or not _is_a_set(sequence)
    if context.keyed_by:
        return keyed_as_before(
            f"distinct({source})" if context.drops_repeats and may_repeat else source, context.keyed_by
        )
    if not context.flattens and any(element.kind not in ("string", "any") for element in value.parts):
        raise Declined
    name = unused_name(_element_name(sequence), source)
    return f"{{ for {name} in {f'toset({source})' if may_repeat else source} : {name} => {name} }}"


def keyed_as_before(source: str, loop: Loop) -> str:
    """A list of objects, under the keys that the loop gave them."""
    name = loop.node.value_name
    if loop.key is None or any(reference.root_name != name for reference in loop.key.references()):
        raise Declined
    return f"{{ for {name} in {source} : {loop.key.text} => {name} }}"


def _is_a_set(sequence: Cursor) -> bool:
    if isinstance(sequence.node, nodes.Tuple):
        literals = {item.value for item in sequence.node.items if isinstance(item, nodes.Literal)}
        return len(literals) == len(sequence.node.items)
    return collection_kind(sequence) == "set"


def _element_name(sequence: Cursor) -> str:
    if sequence.text.lstrip("[ \r\n").startswith('"arn:'):
        return "arn"
    return singular(next(reversed(dotted_names(sequence.node)), "item"))
