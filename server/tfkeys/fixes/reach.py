"""Which blocks an edit could change. Judged by the names in their text, so it errs toward too many."""

import re
from collections.abc import Iterable, Sequence

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.module import attributes_of
from tfkeys.fixes.model import Edit
from tfkeys.planning.scopes import Module
from tfkeys.syntax.outline import Attribute


def reach_of(edits: Sequence[Edit], module: Module, also: Iterable[Address]) -> list[Address]:
    """The addresses in one module. A called module's variables count as changed, since its caller may have been."""
    definitions = {at: it for at in module.definitions.addresses if (it := module.definitions.get(at))}
    reached = [address for address in also if address in definitions]
    texts = {}
    for address, definition in definitions.items():
        attributes = list(attributes_of(definition))
        is_edited = any(_touches(edit, it) for it in attributes for edit in edits)
        if is_edited or (module.parent and address.kind is AddressKind.VARIABLE):
            reached.append(address)
        else:
            texts[address] = "\n".join(attribute.text for attribute in attributes)
    for address in reached:
        name = address.name
        mention = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        for user in [user for user, text in texts.items() if name in text and mention.search(text)]:
            del texts[user]
            reached.append(user)
    return list(dict.fromkeys(reached))


def _touches(edit: Edit, attribute: Attribute) -> bool:
    if attribute.anchor.path != edit.span.path:
        return False
    _, start, end = attribute.place.span
    return start <= edit.span.end and edit.span.start <= end
