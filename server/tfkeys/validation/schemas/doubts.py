"""Decides how far to trust a finding that goes by the schema of another provider release than the user's.

It is then at most a warning, and is made only if the difference between the two releases is unlikely to explain it.
"""

from collections.abc import Iterable, Sequence

from tfkeys.providers import schema
from tfkeys.providers.releases import ReleaseSchema, SchemaMatch
from tfkeys.providers.schema import MEASURED, Field
from tfkeys.validation.schemas.lookup import TypeSchema
from tfkeys.validation.violation import Violation

# The names that lead from the top of a type to one of its fields. The empty path stands for the type itself.
FieldPath = Sequence[str]


def with_doubt(violation: Violation, match: SchemaMatch) -> Violation:
    """Turn a schema mistake into a warning that names both provider releases, unless the schema is of the
    user's own release.
    """
    if match.is_exact:
        return violation
    return violation._replace(doubt=doubt_about(match))


def doubt_about(match: SchemaMatch) -> str:
    """Return the sentences to add to a finding that rests on the schema of another provider release than the user's."""
    return (
        f"This is not certain, because {match.both_releases}. "
        "To find out, run `terraform init` (or `tofu init`) and then `tfkeys get`."
    )


def users_release_lacks(described: TypeSchema, path: FieldPath, known_names: Iterable[str]) -> bool:
    """Return whether a name that our schema lacks is very likely missing from the user's release too."""
    match = described.match
    if match.has_every_name:
        return True
    own = match.schema.version or (0,)
    having = [other.version for other in match.others if _has(other, described.key, path)]
    if having:
        # What a major version has dropped does not come back.
        return match.is_same_major and not match.is_only_alike and max(having)[0] < own[0]
    written = path[-1] if path else described.key[1]
    return any(is_slip_for(written, name) for name in known_names)


def users_release_agrees(described: TypeSchema, path: FieldPath) -> bool:
    """Return whether a field that our schema has very likely has the same type, flags and limits in the user's
    release.
    """
    match = described.match
    if match.has_every_name or match.is_only_alike or not match.is_same_major:
        return match.has_every_name
    own = _field_at(described.block, path)
    later = [other for other in match.others if other.version > (match.schema.version or ())]
    return all(_outline(_field_at(other.load(*described.key), path)) == _outline(own) for other in later[:1])


def is_slip_for(written: str, name: str) -> bool:
    """Return whether `written` looks like a one-letter typo of `name`, and not like a new name in a later provider
    release.

    Of the 9,335 names that one major version in the table adds to the one before, 30 are one letter away from an older
    name. All but 2 of those differ in a plural `s` or in a digit, so neither counts as a slip.
    """
    first, second = written, name
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    is_plural = f"{name}s" == written or f"{written}s" == name
    if is_plural or any(letter.isdigit() for letter in first + second):
        return False
    return max(len(first), len(second)) == 1 or (len(first) == 2 and first == second[::-1])


def _has(release: ReleaseSchema, key: tuple[str, str], path: FieldPath) -> bool:
    block = release.load(*key)
    return block is not None and (not path or _field_at(block, path) is not None)


def _field_at(block: schema.BlockSchema | None, path: FieldPath) -> Field | None:
    """Return the schema field at a path of names.

    If the path goes on inside an attribute's value, return that attribute.
    """
    field = None
    for name in path:
        field = block.fields.get(name) if block else None
        if field is None or not isinstance(field.content, schema.BlockSchema):
            break
        block = field.content
    return field


def _outline(field: Field | None) -> object:
    if field is None:
        return None
    type_ = None if isinstance(field.content, schema.BlockSchema) else field.content
    return field.flags.rstrip(MEASURED), field.nesting, field.min_items, field.max_items, type_
