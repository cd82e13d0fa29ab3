"""Which blocks an edit could change. Judged by the names in their text, so it errs toward too many."""

import re
from collections.abc import Iterable, Sequence

from tfkeys.config.module import ADDRESSES
from tfkeys.fixes.model import Edit
from tfkeys.planning.scopes import Module
from tfkeys.syntax.outline import Attribute, Block


def reach_of(edits: Sequence[Edit], module: Module, also: Iterable[str]) -> list[str]:
    """The addresses in one module. A called module's variables count as changed, since its caller may have been."""
    definitions: dict[str, Attribute | Block] = {
        it: module.definitions.get(it) for it in module.definitions.get(ADDRESSES)
    }
    reached = [address for address in also if address in definitions]
    texts = {}
    for address, definition in definitions.items():
        attributes = [definition] if isinstance(definition, Attribute) else list(definition.all_attributes())
        is_edited = any(_touches(edit, it) for it in attributes for edit in edits)
        if is_edited or (module.parent and address.startswith("var.")):
            reached.append(address)
        else:
            texts[address] = "\n".join(attribute.text for attribute in attributes)
    for address in reached:
        name = address.rpartition(".")[2]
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
