"""The rule for the `keepers` of the random provider, and the `triggers` of `null_resource`."""

from tfkeys.providers.changes.rules.edit import ArgumentEdit, ChangeRule
from tfkeys.values.sameness import Sameness, all_of, sameness


def unless_only_nulls_are_added(edit: ArgumentEdit) -> bool | None:
    """The rule that any change to `keepers` or `triggers` replaces the resource, except adding keys whose value
    is null.
    """
    if edit.old_value.unresolved or edit.new_value.unresolved:
        return True
    old, new = edit.old_value.data or {}, edit.new_value.data or {}
    if old.keys() - new.keys() or any(not item.is_null for key, item in new.items() if key not in old):
        return True
    if any(item.is_unknown for item in new.values()):
        return True
    outcome = all_of(sameness(item, new[key]) for key, item in old.items())
    if outcome is Sameness.CANNOT_TELL and old.keys() != new.keys():
        return None
    return outcome is not Sameness.SAME


RULES: dict[str, dict[str, ChangeRule]] = {
    "null_resource": {"triggers": unless_only_nulls_are_added},
    **{
        f"random_{name}": {"keepers": unless_only_nulls_are_added}
        for name in ("id", "integer", "password", "pet", "shuffle", "string", "uuid")
    },
}
