"""Makes up static keys from where their values come from, such as `private` for `aws_subnet.private.id`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.naming import free_name, name_of, noun_for, without_identifier
from tfkeys.semantics.facts import has_one_instance_at_most, instances_in, may_be_unknown
from tfkeys.semantics.forms import (
    Constant,
    Expr,
    LoopVariable,
    ObjectOf,
    Reference,
    Text,
    key_name,
    shown,
    split_access,
    walk,
)
from tfkeys.semantics.references import through_locals
from tfkeys.semantics.values import value_of

# A prefix such as `serviceAccount:`, or the domain of an address, which all the elements are likely to have.
_BOILERPLATE = re.compile(r"[\w-]+:|@.*|\.[\w-]+\.(com|io|net|org)\b")
_WORD = re.compile(r"[^\W_][\w-]*[^\W_]|[^\W_]")


class Labels:
    """Gives out the keys of one map, so that none comes twice."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._meets_other_keys = False

    def reserve(self, neighbours: Sequence[Expr]) -> None:
        """Mark the keys of known neighbouring elements as taken, since merge() would silently drop a new
        element with the same key.
        """
        for neighbour in neighbours:
            value = value_of(neighbour)
            texts = value.data if isinstance(value.data, dict) else [part.data for part in (value, *value.parts)]
            self._taken |= {text for text in texts if isinstance(text, str)}
            has_names = any(isinstance(part, Reference | LoopVariable) for part in walk(neighbour))
            if has_names and not isinstance(neighbour, ObjectOf) and not may_be_unknown(neighbour):
                self._meets_other_keys = True

    def apart(self, steps: Iterable[Callable[[], Expr]]) -> list[Expr]:
        """Run each step with the same keys free, and return the results.

        It is for branches or callers whose keys never meet.
        """
        before, after, results = set(self._taken), set(self._taken), []
        for step in steps:
            self._taken = set(before)
            results.append(step())
            after |= self._taken
        self._taken = after
        return results

    def fresh(self, element: Expr, neighbours: Sequence[Expr] = ()) -> str:
        """Choose an unused static key for an element, preferring a name that would not fit its neighbours
        equally well.
        """
        candidates = _names_for(element)
        shared = {name for other in neighbours if other is not element for name in _names_for(other)}
        candidates = [name for name in candidates if name not in shared] + candidates
        if self._meets_other_keys:
            candidates = [_unlike_any_word(element, name) for name in candidates]
        label = next((name for name in candidates if name not in self._taken), None)
        label = label or free_name(candidates[0], self._taken.__contains__)
        self._taken.add(label)
        return label


def _unlike_any_word(element: Expr, name: str) -> str:
    """Turn a key such as `admin` into one that no input is likely to equal, such as `aws_iam_role.admin` or
    `<admin>`.
    """
    if isinstance(element, Text):
        return "".join(key_name(part) or f"<{name_of(part)}>" for part in element.parts)
    read = _first_unknown_read(through_locals(element))
    block = split_access(read)[0] if read else None
    if isinstance(block, Reference) and block.address.kind not in (AddressKind.LOCAL, AddressKind.VARIABLE):
        return f"{block.address.type or 'module'}.{name}"
    return f"<{name}>"


def _reads_in(expr: Expr) -> Iterator[Expr]:
    """Yield the references in an expression, each with all its steps."""
    if isinstance(split_access(expr)[0], Reference | LoopVariable):
        yield expr
    else:
        for child in expr.children:
            yield from _reads_in(child)


def _first_unknown_read(expr: Expr) -> Expr | None:
    reads = list(_reads_in(expr))
    return next(filter(may_be_unknown, reads), reads[0] if reads else None)


def _names_for(element: Expr) -> list[str]:
    """Return candidate keys for an element, made from the names and text in its expression, best first."""
    if isinstance(element, ObjectOf):
        return _names_for_object(element)
    read = _first_unknown_read(element)
    names = _names_for_read(read) if read else []
    if not isinstance(element, Text | Constant):
        return names or ["item"]
    written = "/".join(key_name(part) or "" for part in element.children or [element])
    words = _WORD.findall(_BOILERPLATE.sub("", written)) or ([] if read else _WORD.findall(written))
    from_text = [words[-1], "_".join(words), *(f"{name}_{words[-1]}" for name in names)] if words else []
    return [*from_text, *names] or ["item"]


def _names_for_object(element: ObjectOf) -> list[str]:
    values = [value for _, value in element.entries]
    named = [value for value in (element.entry("name"), element.entry("key")) if value]
    sources = [_names_for(value)[0] for value in (*named, *filter(may_be_unknown, values))]
    # A port or a protocol tells two rules for one source apart. Prose does not belong in an address.
    scalars = [text for text in map(key_name, values) if text and re.fullmatch(r"[\w-]+", text)]
    first, *details = sources[:1] + scalars or ["item"]
    return [first, *sources[1:], *("_".join([first, *details[: number + 1]]) for number in range(len(details)))]


def _names_for_read(read: Expr) -> list[str]:
    root, keys = split_access(read)
    if isinstance(root, Reference) and has_one_instance_at_most(root):
        keys = keys[1:]
    words = [word for key in keys for word in _WORD.findall(key_name(key) or name_of(key))]
    if not isinstance(root, Reference) or root.address.kind in (AddressKind.LOCAL, AddressKind.VARIABLE):
        path = [*([root.address.name] if isinstance(root, Reference) else []), *words] or [shown(root)]
        telling = [without_identifier(word) for word in path if word not in ("id", "arn")] or path
        return [telling[-1], "_".join(telling), "_".join(path)]
    address, attribute_name = root.address, words[-1] if words else ""
    instance = "_".join([noun_for(address), *words[:-1]])
    with_type = "_".join(filter(None, [instance, address.type.partition("_")[2]]))
    with_attribute = "_".join(filter(None, [instance, without_identifier(attribute_name)]))
    if address.kind is AddressKind.MODULE and attribute_name.endswith("s") and attribute_name not in ("ids", "arns"):
        return [without_identifier(attribute_name), with_attribute]
    # The key of an instance is a name that the user chose for this very thing.
    own_key = [words[0]] if len(words) > 1 and instances_in(root) and not words[0].isdigit() else []
    longer = [with_type, with_attribute] if attribute_name in ("id", "arn") else [with_attribute, with_type]
    return [*own_key, instance, *longer]
