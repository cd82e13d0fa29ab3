"""Small pieces of HCL, built from the text of others."""

import re
from collections.abc import Iterable, Sequence

from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression

TRUE, FALSE = "true", "false"
_OPPOSITES = {"==": "!=", "!=": "==", ">": "<=", "<=": ">", "<": ">=", ">=": "<"}
_SEPARATORS = "/:|#"


def operand(text: str) -> str:
    """In parentheses, if an operator next to it would otherwise split it."""
    return f"({text})" if isinstance(parse_expression(text), nodes.Conditional | nodes.Binary | nodes.Unary) else text


def negated(condition: str) -> str:
    if condition in (TRUE, FALSE):
        return FALSE if condition == TRUE else TRUE
    tree = parse_expression(condition)
    if isinstance(tree, nodes.Unary) and tree.operator == "!":
        inner = nodes.unwrapped(tree.operand)
        return condition[inner.start : inner.end]
    if isinstance(tree, nodes.Binary) and tree.operator in _OPPOSITES:
        left, right = condition[: tree.left.end], condition[tree.right.start :]
        counts = left.startswith("length(") and (tree.operator, right) == (">", "0")
        return f"{left} {'==' if counts else _OPPOSITES[tree.operator]} {right}"
    return f"!{operand(condition)}"


def both(first: str, second: str) -> str:
    return _joined(first, "&&", second, neutral=TRUE)


def either(first: str, second: str) -> str:
    return _joined(first, "||", second, neutral=FALSE)


def _joined(first: str, operator: str, second: str, neutral: str) -> str:
    if negated(neutral) in (first, second):
        return negated(neutral)
    parts = [part for part in dict.fromkeys([first, second]) if part != neutral] or [neutral]
    return parts[0] if len(parts) == 1 else f" {operator} ".join(_beside(operator, part) for part in parts)


def _beside(operator: str, text: str) -> str:
    tree = parse_expression(text)
    mixes = isinstance(tree, nodes.Binary) and tree.operator in ("&&", "||") and tree.operator != operator
    return f"({text})" if mixes or isinstance(tree, nodes.Conditional) else text


def choice(condition: str, if_true: str, if_false: str) -> str:
    """`condition ? if_true : if_false`, or something shorter that means the same."""
    if condition in (TRUE, FALSE) or if_true == if_false:
        return if_false if condition == FALSE else if_true
    if (if_true, if_false) == (TRUE, FALSE):
        return condition
    if (if_true, if_false) == (FALSE, TRUE):
        return negated(condition)
    tree = parse_expression(condition)
    if isinstance(tree, nodes.Unary) and tree.operator == "!":
        return choice(negated(condition), if_false, if_true)
    return f"{f'({condition})' if isinstance(tree, nodes.Conditional) else condition} ? {if_true} : {if_false}"


def separator_for(keys: Iterable[str]) -> str:
    """One that none of the keys holds, so that two different combinations of them cannot spell one key."""
    text = "".join(keys)
    return next((separator for separator in _SEPARATORS if separator not in text), "//")


def joined_key(parts: Sequence[str], separator: str = "/", label: str = "") -> str:
    """A key made of a fixed label and the values of some expressions."""
    if len(parts) == 1 and not label:
        return parts[0]
    return '"' + separator.join([*filter(None, [label]), *(f"${{{part}}}" for part in parts)]) + '"'


def braced(inside: str) -> str:
    """What stood between square brackets, between braces."""
    if "\n" in inside and not inside.rpartition("\n")[2].strip():
        return f"{{{inside}}}"
    return f"{{ {inside.strip().rstrip(',')} }}" if inside.strip() else "{}"


def singular(name: str) -> str:
    """A name for one element of a collection with this name: `subnet_ids` gives `id`."""
    word = re.split(r"[_-]", name.rstrip("_-"))[-1]
    for plural, one in (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ss", "ss"), ("s", "")):
        if word.endswith(plural) and len(word) > len(plural):
            word = word.removesuffix(plural) + one
            break
    return word if word.isidentifier() and word not in _RESERVED else "item"


def plural(word: str) -> str:
    return word if word.endswith("s") else f"{word}s"


# As a loop's variable, each of these would hide something, or not parse.
_RESERVED = frozenset(
    {"count", "data", "each", "local", "module", "path", "self", "terraform", "var"}
    | {"false", "for", "if", "in", "null", "true"}
)


def unused_name(wanted: str, text: str) -> str:
    """A loop variable's name that does not appear in `text`."""
    name, text = wanted, re.sub(r'"[^"$%]*"', '""', text)
    while re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\s*=[^=>])", text):
        name += "_"
    return name
