"""Static keys, named after where their values come from."""

import re
from collections.abc import Sequence

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.refactor.cursor import Cursor, attribute_cursor
from tfkeys.refactor.origins import entry_of, is_computed
from tfkeys.syntax import nodes

_SAYS_NOTHING = frozenset({"default", "main", "this"})
# A prefix such as `serviceAccount:`, or a domain, which all the elements are likely to have.
_BOILERPLATE = re.compile(r"[\w-]+:|(\.iam)?\.[\w-]+\.(com|io|net|org)\b")
_WORD = re.compile(r"[^\W_][\w-]*[^\W_]|[^\W_]")


class KeyNames:
    def __init__(self) -> None:
        self.taken: set[str] = set()
        self._meets_inputs = False

    def reserve(self, known: Sequence[Cursor]) -> None:
        """Known elements and maps keep their keys, and merge() would silently drop an element of the same name."""
        for element in known:
            value, written = element.value, element.through_locals()
            texts = value.data if isinstance(value.data, dict) else [it.data for it in (value, *value.parts)]
            self.taken |= {text for text in texts if isinstance(text, str)}
            if not isinstance(written.node, nodes.Object):
                self._meets_inputs |= not is_computed(element) and any(written.references())

    def fresh(self, item: Cursor, beside: Sequence[Cursor] = ()) -> str:
        """The best name that is free, and that would not suit one of the items `beside` it just as well."""
        candidates = _names_for(item.bare)
        shared = {name for other in beside if other.span != item.span for name in _names_for(other.bare)}
        numbered = (f"{candidates[-1]}_{number}" for number in range(2, len(self.taken) + 3))
        own = (name for name in candidates if name not in shared)
        # An input may come to hold any word, such as `admin`, but not `aws_iam_role.admin`.
        source = next(filter(is_computed, item.references()), None) if self._meets_inputs else None
        prefix = f"{source.root_name}." if source else ""
        name = next(prefix + it for it in (*own, *candidates, *numbered) if prefix + it not in self.taken)
        self.taken.add(name)
        return name


def without_identifier(name: str) -> str:
    """`subnet` for `subnet_id` or `subnet_arns`."""
    return re.sub(r"_(id|arn)s?$", "", name)


def noun_for(address: Address) -> str:
    """What to call a block: its name or, if that is `this` or the like, its type."""
    is_vague = address.name in _SAYS_NOTHING and address.type
    return address.type.partition("_")[2] or address.type if is_vague else without_identifier(address.name)


def _names_for(item: Cursor) -> list[str]:
    """The best first: `aws_subnet.private.id` gives `private`."""
    node = item.node
    if isinstance(node, nodes.Object):
        return _names_for_object(item, node)
    references = list(item.references())
    reference = next((it for it in references if is_computed(it)), next(iter(references), None))
    names = _names_for_reference(reference) if reference else []
    texts = [str(it.value) for it in node.children() or [node] if isinstance(it, nodes.Literal)]
    text = _BOILERPLATE.sub("", "/".join(texts)) if reference else "/".join(texts)
    if isinstance(node, nodes.Template | nodes.Literal) and (words := _WORD.findall(text)):
        return [words[-1], "_".join(words), *(f"{name}_{words[-1]}" for name in names)]
    return names or ["item"]


def _names_for_object(item: Cursor, node: nodes.Object) -> list[str]:
    values = [item.at(value) for _, value in node.entries]
    named = [it for it in (entry_of(item, "name"), entry_of(item, "key")) if it]
    sources = [name for it in (*named, *filter(is_computed, values)) for name in _names_for(it.bare)[:1]]
    # A port or a protocol tells two rules for one source apart. Prose does not belong in an address.
    scalars = [it.text.strip('"') for it in values if re.fullmatch(r'\d+|"[\w-]+"', it.text)]
    first, *details = sources[:1] + scalars or ["item"]
    longer = ["_".join([first, *details[: number + 1]]) for number in range(len(details))]
    return [first, *sources[1:], *longer]


def _names_for_reference(reference: Cursor) -> list[str]:
    address = reference.target_address
    steps = reference.rest
    if address and steps and _has_one_instance_at_most(reference, address):
        steps = steps[1:]
    words = [word for step in steps for word in _WORD.findall(reference.at(step).text)]
    if address is None or address.kind in (AddressKind.LOCAL, AddressKind.VARIABLE):
        path = [*([address.name] if address else []), *words] or [reference.root_name]
        telling = [without_identifier(word) for word in path if word not in ("id", "arn")] or path
        return [telling[-1], "_".join(telling), "_".join(path)]
    instance = "_".join([noun_for(address), *words[:-1]])
    attribute = words[-1] if words else ""
    with_type = "_".join(filter(None, [instance, address.type.partition("_")[2]]))
    with_attribute = "_".join(filter(None, [instance, without_identifier(attribute)]))
    if address.kind is AddressKind.MODULE and attribute.endswith("s") and attribute not in ("ids", "arns"):
        return [without_identifier(attribute), with_attribute]
    return [instance, *([with_attribute, with_type] if attribute not in ("id", "arn") else [with_type, with_attribute])]


def _has_one_instance_at_most(reference: Cursor, address: Address) -> bool:
    count = attribute_cursor(reference.scope, address, "count")
    node = count.bare.node if count else None
    sizes = node.children()[1:] if isinstance(node, nodes.Conditional) else [node]
    return all(isinstance(size, nodes.Numeral) and size.digits in ("0", "1") for size in sizes)
