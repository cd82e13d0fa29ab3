"""Static keys, named after where their values come from."""

import re

from tfkeys.fixes.cursor import Cursor
from tfkeys.syntax import nodes


class KeyNames:
    def __init__(self) -> None:
        self.taken: set[str] = set()

    def fresh(self, item: Cursor) -> str:
        candidates = _names_for(item.bare)
        numbered = (f"{candidates[0]}_{number}" for number in range(2, len(self.taken) + 3))
        name = next(name for name in (*candidates, *numbered) if name not in self.taken)
        self.taken.add(name)
        return name


def _names_for(item: Cursor) -> list[str]:
    """Names for an element, the best first: `aws_subnet.private.id` gives `private`."""
    node = item.node
    if isinstance(node, nodes.Template):
        texts = [str(part.value) for part in node.parts if isinstance(part, nodes.Literal)]
        if words := re.findall(r"[^\W_][\w-]*[^\W_]|[^\W_]", "/".join(texts)):
            return [words[-1], "_".join(words)]
    reference = next((it for it in item.references() if it.holds_unknown), None)
    if reference is None:
        return ["item"]
    address = reference.target_address
    words = re.findall(r"[\w-]+", reference.text)
    first = len(str(address).split(".")) - 1 if address else 0
    own = words[first:]
    keyed = "_".join(own[:-1]) if len(own) > 2 else own[0]
    return [keyed, "_".join(own), "_".join(words)]
