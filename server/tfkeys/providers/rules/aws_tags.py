"""`tags_all`: a resource's `tags` on top of its provider's `default_tags`."""

from tfkeys.providers.bodies import typed_argument
from tfkeys.providers.resource import Resource
from tfkeys.providers.schema import MEASURED, PERHAPS_UNKNOWN, UNSET, WHEN_SET
from tfkeys.values.cases import for_each_case
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.types import STRING, map_of
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, Value, map_value, null

_TAGS = map_of(STRING)


def tags_all(resource: Resource, name: str) -> Value | None:
    """Plan `tags_all`: the resource's `tags` merged over the provider's `default_tags`.

    Return None to use the table's answer.
    """
    field = resource.fields[name]
    # The older SDK cannot plan an empty map or an empty string for a computed attribute.
    keeps_empty = field.facts.get(UNSET, PERHAPS_UNKNOWN) != PERHAPS_UNKNOWN
    follows_tags = keeps_empty or WHEN_SET + "tags" in field.facts or MEASURED not in field.flags
    if not follows_tags or "tags" not in resource.fields or not resource.given(name).is_null:
        return None
    version = resource.request.provider.version
    before_5 = version is not None and version < (5, 0, 0)

    def planned(tags: Value, defaults: Value) -> Value:
        if tags.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
            # Before release 5 the provider planned the default tags alone.
            plans_defaults = before_5 and (keeps_empty or bool(defaults.data))
            return resource.opaque(name) if plans_defaults else blocked(_TAGS, tags)
        if tags.unresolved or defaults.unresolved or defaults.flags & HAS_UNKNOWN:
            return resource.opaque(name)
        given = (defaults.data or {}) | (tags.data or {})
        merged = {key: tag for key, tag in given.items() if not tag.is_null}
        has_blank = any(tag.data == "" for tag in merged.values())
        if (len(merged) < len(given) and (keeps_empty or defaults.data)) or (has_blank and before_5):
            return resource.opaque(name)
        if (has_blank or not merged) and not keeps_empty:
            return resource.unknown(name)
        return map_value(STRING, merged)

    return for_each_case(planned, resource.given("tags"), _default_tags(resource, name))


def _default_tags(resource: Resource, name: str) -> Value:
    provider = resource.request.provider.configuration()
    written = provider.block_names() if provider else ()
    if "ignore_tags" in written:
        return resource.opaque(name)
    blocks = provider.blocks("default_tags") if provider and "default_tags" in written else ()
    if isinstance(blocks, Value):
        return resource.opaque(name)
    return deep_unmarked(typed_argument(blocks[0], "tags", _TAGS)) if blocks else null(_TAGS)
