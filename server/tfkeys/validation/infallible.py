"""Recognises expressions that cannot fail for any input, so that the search for errors can skip them."""

import re
from functools import lru_cache

from tfkeys.engines import Behaviour, Engine
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute

# Whether these are declared is checked without evaluating them.
_WHOLE_NAMES = ("var", "local", "module", "each", "count", "path")
# A provider's block, or one attribute of it. Any name passes, since the user's release may have more than ours.
# That does not hold for the built-in types, and `rule.value.port` is a dynamic block's element.
_OF_A_PROVIDER = re.compile(r"(?:data\.)?(?!terraform_)[a-z0-9]+_\w+\.(?!(?:key|value)\b)[\w-]+(\.[a-z]\w*)?")
# The commonest, which then need no parsing.
_PLAIN = re.compile(r'(?:var|local)\.[\w-]+|true|false|null|\d+|"[^"$%\\]*"|\[\]|\{\}')


# Every instance of a block asks, after every edit that reaches it.
@lru_cache(maxsize=8192)
def may_fail(engine: Engine, attribute: Attribute) -> bool:
    """Return False if an expression's form alone shows that it cannot fail, as for `var.name` or a literal."""
    if reference := _OF_A_PROVIDER.fullmatch(attribute.text):
        # A block that is not enabled is null.
        return bool(reference[1]) and engine.has(Behaviour.LIFECYCLE_ENABLED)
    return not (_PLAIN.fullmatch(attribute.text) or _is_infallible(attribute.tree))


def _is_infallible(node: Node) -> bool:
    match node:
        case nodes.Literal() | nodes.Numeral():
            return True
        case nodes.Traversal(source=nodes.Name(name=root), steps=[nodes.Attr()]):
            return root in _WHOLE_NAMES
        case nodes.Call(name="try", arguments=[*_, fallback], expands=False):
            return _is_infallible(fallback)
        case nodes.Tuple():
            return all(map(_is_infallible, node.items))
        case nodes.Object():
            return all(_is_name(key) and _is_infallible(value) for key, value in node.entries)
    return False


def _is_name(key: Node) -> bool:
    return isinstance(key, nodes.Literal) and key.value is not None
