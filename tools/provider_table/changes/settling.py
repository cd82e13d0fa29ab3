"""Turning the measurements of a provider's releases into the facts that the table stores.

A probe sees only a few values, so an argument that has a rule is marked as varying whatever the probe saw. An argument
that could not be probed in one release takes its facts from the nearest release in which it is the same field.
"""

from collections.abc import Mapping, Sequence

from tfkeys.engines import Version
from tfkeys.providers import schema
from tfkeys.providers.changes.rules import rules_of
from tfkeys.providers.schema import EDITS, IGNORED, IN_PLACE, ON_ADD, ON_CHANGE, REPLACES, VARIES, BlockSchema, Field
from tools.provider_table.changes.measuring import ABOUT_EDITS
from tools.provider_table.packing import Types
from tools.provider_table.samples import is_settable


def settled(releases: Mapping[Version, Types]) -> dict[Version, Types]:
    """Return the releases of one provider with their gaps filled, their rules marked and their blocks summed up."""
    found: dict[Version, Types] = {}
    for version, types in releases.items():
        # Of two releases that are as near, the earlier is the more cautious: arguments become updatable over time.
        others = sorted(set(releases) - {version}, key=lambda other: (abs(other[0] - version[0]), other))
        found[version] = {
            key: _Settler(key[1], version).block(block, "", {other: releases[other].get(key) for other in others})
            if key[0] == "resource"
            else block
            for key, block in types.items()
        }
    return found


class _Settler:
    """Settles one resource type of one release."""

    def __init__(self, type_name: str, version: Version) -> None:
        self._rules, self._version = rules_of(type_name), version

    def block(self, block: BlockSchema, prefix: str, others: Mapping[Version, BlockSchema | None]) -> BlockSchema:
        fields = {}
        for name, field in block.fields.items():
            twins = {
                version: twin
                for version, other in others.items()
                if other and (twin := other.fields.get(name)) and _is_same_field(field, twin)
            }
            fields[name] = self._field(field, prefix + name, twins)
        return BlockSchema(fields)

    def _field(self, field: Field, path: str, twins: Mapping[Version, Field]) -> Field:
        if not _has_verdict(field) and schema.ON_UPDATE not in field.facts:
            donor = next(
                (twin for twin in twins.values() if _has_verdict(twin) or schema.ON_UPDATE in twin.facts), field
            )
            field = field._replace(
                facts={**{key: donor.facts[key] for key in ABOUT_EDITS if key in donor.facts}, **field.facts}
            )
        facts = dict(field.facts)
        if isinstance(field.content, BlockSchema):
            inner = {version: twin.content for version, twin in twins.items() if isinstance(twin.content, BlockSchema)}
            content = self.block(field.content, f"{path}.", inner)
            field = field._replace(content=content)
            facts.pop(ON_CHANGE, None)
            if _has_verdict(field) and (summary := _summary(field, content)):
                facts[ON_CHANGE] = summary
        if path in self._rules and not self._always_replaced(field, twins):
            facts[ON_CHANGE] = VARIES
        return field._replace(facts=facts)

    def _always_replaced(self, field: Field, twins: Mapping[Version, Field]) -> bool:
        """Whether this release is from before the rule: it replaced in every probe, and a later release did not."""
        later = [twin for version, twin in twins.items() if version > self._version and _has_verdict(twin)]
        return _replaces_always(field) and not all(map(_replaces_always, later))


def _is_same_field(first: Field, second: Field) -> bool:
    """Whether two releases declare a field alike. The fields inside a nested block are compared one by one."""
    types = [None if isinstance(field.content, BlockSchema) else field.content for field in (first, second)]
    flags = [field.flags.rstrip(schema.MEASURED) for field in (first, second)]
    return types[0] == types[1] and flags[0] == flags[1] and first.nesting == second.nesting


def _has_verdict(field: Field) -> bool:
    return ON_CHANGE in field.facts or ON_ADD in field.facts


def _effects(field: Field) -> set[str | None]:
    return {field.effect_of(edit) for edit in EDITS if edit in field.facts} - {IGNORED}


def _replaces_always(field: Field) -> bool:
    return _effects(field) == {REPLACES}


def _summary(field: Field, content: BlockSchema) -> str | None:
    """Return the one effect that every edit of a block or of anything in it has, if there is one."""
    inner: Sequence[Field] = [part for part in content.fields.values() if is_settable(part)]
    effects = {field.facts.get(edit) for edit in (ON_ADD, schema.ON_REMOVE) if edit in field.facts} - {IGNORED}
    if any(ON_CHANGE not in part.facts for part in inner):
        return None
    effects = effects.union(*map(_effects, inner))
    return next((effect for effect in (REPLACES, IN_PLACE) if effects == {effect}), None)
