"""The mistakes in one entry of `required_providers`."""

from collections.abc import Iterator

from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node, unwrapped
from tfkeys.syntax.outline import Attribute
from tfkeys.validation.language.constants import not_constant
from tfkeys.validation.language.spellings import (
    provider_name_violations,
    provider_source_violations,
    version_constraint_violations,
)
from tfkeys.validation.language.static_references import provider_reference
from tfkeys.validation.violation import Violation

_KEYS = ("source", "version", "configuration_aliases")
_EXAMPLE = '`{ source = "hashicorp/aws", version = "~> 6.0" }`'


def requirement_violations(attribute: Attribute) -> Iterator[Violation]:
    """Yield the mistakes in one entry of `required_providers`."""
    yield from provider_name_violations(attribute.name, attribute.name_place)
    tree = unwrapped(attribute.tree)
    if isinstance(tree, nodes.Object):
        for key, value in tree.entries:
            if isinstance(key, nodes.Literal):
                yield from _entry_violations(attribute, key, value)
    elif isinstance(tree, nodes.Literal) and isinstance(tree.value, str):
        # A plain string is the older way to give only a version.
        yield from version_constraint_violations(tree.value, attribute.value_place, of_provider=True)
    elif isinstance(tree, nodes.Tuple | nodes.Traversal) or not_constant(attribute, tree):
        message = f"The requirement for `{attribute.name}` must be an object that is written out, such as {_EXAMPLE}."
        yield Violation(attribute.value_place, message, "Invalid required_providers object")


def _entry_violations(attribute: Attribute, key: nodes.Literal, value: Node) -> Iterator[Violation]:
    place, value = attribute.place_of(value), unwrapped(value)
    if key.value not in _KEYS:
        message = f"A provider requirement has no attribute `{key.value}`."
        key_place = attribute.place_of(key)
        violation = Violation(key_place, message, "Invalid required_providers object", unknown_part=key_place)
        yield violation.suggesting(str(key.value), _KEYS)
    elif key.value == "configuration_aliases":
        yield from _alias_violations(attribute, value)
    elif isinstance(value, nodes.Literal) and isinstance(value.value, str):
        if key.value == "source":
            yield from provider_source_violations(value.value, place)
        else:
            yield from version_constraint_violations(value.value, place, of_provider=True)
    elif isinstance(value, nodes.Literal | nodes.Numeral | nodes.Tuple | nodes.Object) or not_constant(
        attribute, value
    ):
        message = f"The `{key.value}` of a provider must be a plain string in quotes, as in {_EXAMPLE}."
        yield Violation(place, message, "Invalid version constraint" if key.value == "version" else "Invalid source")


def _alias_violations(attribute: Attribute, aliases: Node) -> Iterator[Violation]:
    message = f"`configuration_aliases` must be a list of names without quotes, such as `[{attribute.name}.west]`."
    if not isinstance(aliases, nodes.Tuple):
        yield Violation(attribute.place_of(aliases), message, "Invalid expression")
        return
    for item in aliases.items:
        reference = None if isinstance(item, nodes.Literal) else provider_reference(item)
        if reference is None or reference.name != attribute.name:
            yield Violation(attribute.place_of(item), message, "Invalid configuration_aliases value")
