"""A sensitive map is iterated by its keys alone, and a sensitive condition is disclosed by itself."""

from collections.abc import Iterator

from tfkeys.config.module import iterator_name
from tfkeys.engines import Behaviour
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.key_flow import keeps_keys
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.project import Project
from tfkeys.refactor.shapes import collection_kind
from tfkeys.refactor.uses import member_uses
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Block
from tfkeys.validation.sites import Site
from tfkeys.values.value import HAS_MARKS

_FIRST_WITH_NONSENSITIVE = (0, 15, 0)
_NAMES = ("name", "username", "user_name", "login")


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    engine, root = site.scope.plan.engine, Cursor.of(site)
    if engine.version < _FIRST_WITH_NONSENSITIVE:
        return

    def disclosed(text: str) -> str:
        takes_any_value = engine.has(Behaviour.NONSENSITIVE_TAKES_ANY_VALUE)
        return f"nonsensitive({text})" if takes_any_value else f"nonsensitive(sensitive({text}))"

    conditions = [
        condition
        for cursor in root.upstream()
        if isinstance(cursor.node, nodes.Conditional | nodes.For) and cursor.node.condition
        if (condition := cursor.at(cursor.node.condition)).value.marks
    ]
    # One further away may only choose a value, and that value should stay sensitive.
    for chosen in [[it] for it in conditions[:3]] + [conditions] * (len(conditions) > 1):
        edits = [condition.becomes(disclosed(condition.text)) for condition in chosen]
        yield Proposal("wrap the condition in nonsensitive()", edits, "secrecy: plans show whether it holds")
    if (loop := root.through_locals().as_loop) and (name := _naming_attribute(loop)):
        edits = [loop.source.becomes(disclosed(loop.source.text)), loop.value.becomes(f"sensitive({loop.value.text})")]
        action = "unmark the list for the loop, and keep each value sensitive"
        yield Proposal(action, edits, f"secrecy: plans show each element's {name}")
        return
    if _keys_are_secrets(root):
        yield Withheld(
            "iterate over the keys alone", "the keys are made from sensitive values, and plans would show them"
        )
        return
    if site.kind is SiteKind.FOR_EACH and site.value.kind in ("map", "object"):
        values = member_uses(site.scope, site.address, "each", "value")
        if values is not None:
            edits = [root.becomes(f"toset({disclosed(f'keys({root.text})')})")]
            edits += [value.becomes(f"{root.operand}[each.key]") for value in values]
            yield Proposal("iterate over the map's keys alone", edits, "secrecy: plans show the keys, not the values")
    if site.kind is SiteKind.DYNAMIC and site.value.kind in ("map", "object", "list", "tuple"):
        block = site.scope.module.block(site.address)
        dynamic = _dynamic_of(block, site) if block else None
        name = iterator_name(dynamic) if dynamic else ""
        if dynamic and (values := member_uses(site.scope, site.address, name, "value")) is not None:
            is_map = site.value.kind in ("map", "object")
            keys = (
                f"toset({disclosed(f'keys({root.text})')})" if is_map else f"range({disclosed(f'length({root.text})')})"
            )
            inside = [value for value in values if value.attribute in dynamic.all_attributes()]
            edits = [root.becomes(keys), *(value.becomes(f"{root.operand}[{name}.key]") for value in inside)]
            yield Proposal("iterate over the keys alone", edits, "secrecy: plans show how many blocks there are")


def _naming_attribute(loop: Loop) -> str | None:
    """For a loop that keys sensitive objects by their names, which are marked only because the whole list is."""
    name = next((it for it in _NAMES if loop.key and loop.key.bare.text == f"{loop.node.value_name}.{it}"), None)
    has_other_attributes = all(len([*element.parts]) > 1 for element in loop.source.value.parts)
    is_plain = not loop.condition and not loop.node.groups
    return name if is_plain and loop.source.value.marks and has_other_attributes else None


def _keys_are_secrets(root: Cursor) -> bool:
    """As opposed to the names of a sensitive map's entries, which are marked only because the map is."""
    for cursor in root.upstream():
        loop = cursor.as_loop
        keys = [cursor.at(key) for key, _ in cursor.node.entries] if isinstance(cursor.node, nodes.Object) else []
        keys += cursor.arguments_of("transpose", "zipmap")[:1]
        if loop and loop.key and not (keeps_keys(loop) and collection_kind(loop.source) == "map"):
            keys.append(loop.key)
        if any(value.flags & HAS_MARKS for key in keys if not key.argument_of("keys") for value in key.values):
            return True
    return False


def _dynamic_of(block: Block, site: Site) -> Block | None:
    if block.attributes.get("for_each") is site.attribute:
        return block
    return next(filter(None, (_dynamic_of(inner, site) for inner in block.blocks)), None)
