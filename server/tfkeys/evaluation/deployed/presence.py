"""Tells whether an instance that may or may not exist does so under the same conditions in two revisions.

    for_each = var.enabled ? toset(["a"]) : []         # before
    for_each = var.enabled ? toset(["a", "b"]) : []    # after

tfkeys may lack `var.enabled`, but `["a"]` exists in both revisions or in neither. So the edit does not destroy it.
"""

from typing import NamedTuple

from tfkeys.config.addresses import STAND_IN, InstanceAddress, Key
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.scopes import Scope
from tfkeys.values.cases import has_cases
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.terms import fingerprint
from tfkeys.values.value import Opaque, Value, string


class Condition(NamedTuple):
    """A `count` or `for_each` that tfkeys cannot work out, and the key that it has to give."""

    value: Value
    key: Key

    def is_same_as(self, other: "Condition") -> bool:
        own = _circumstances(self.value, self.key)
        is_same = own is not None and own == _circumstances(other.value, other.key)
        return is_same or sameness(self.value, other.value) is Sameness.SAME

    def implies(self, other: "Condition") -> bool:
        """Return whether `other` gives every instance that this condition gives."""
        if self.key is other.key is STAND_IN and _is_listed_set(self.value) and _is_listed_set(other.value):
            own, others = (_missing_elements(condition.value) for condition in (self, other))
            return None not in own and own <= others
        return self.is_same_as(other)


def conditions_of(scope: Scope, address: InstanceAddress) -> list[Condition]:
    """Return the undecided `count` and `for_each` values that an instance's existence depends on.

    They are those of its own block, and of the module calls that lead to it.
    """
    found = [(expansion(scope, address.block), address.key)]
    while scope.parent:
        found.append((expansion(scope.parent, scope.module.call), scope.key))
        scope = scope.parent
    return [
        Condition(expanded.value, key)
        for expanded, key in found
        if key is STAND_IN or (key in expanded.instances and expanded.instances[key].conditional_on)
    ]


def surely_lacks_key(scope: Scope, address: InstanceAddress) -> bool:
    """Return whether a `for_each` surely lacks an instance's key, although some of its elements are not fully known."""
    elements = expansion(scope, address.block).value
    if not (isinstance(address.key, str) and _is_listed_set(elements)):
        return False
    return all(sameness(string(address.key), element) is Sameness.DIFFERENT for element in elements.parts)


def _circumstances(value: Value, key: Key) -> object:
    """Return a token that is equal for two `for_each` values which give `key` under just the same conditions.

    It is None if that cannot be told.
    """
    if has_cases(value) and isinstance(choice := value.data.choice, Opaque) and choice.term:
        cases = [_circumstances(case, key) for case in value.data.cases]
        return None if None in cases else (choice.term.digest, cases)
    if value.unresolved:
        return fingerprint(value)
    if value.kind == "set" and not value.wholly_known:
        if key is not STAND_IN and any(element.data == key for element in value.parts):
            return True
        return None if None in (missing := _missing_elements(value)) else missing
    if value.kind == "number" and not value.is_null:
        return isinstance(key, int) and key < value.data
    if isinstance(value.data, dict):
        return key in value.data
    return any(element.data == key for element in value.parts) if value.kind == "set" else fingerprint(value)


def _is_listed_set(value: Value) -> bool:
    return value.kind == "set" and not value.unresolved


def _missing_elements(elements: Value) -> frozenset[object]:
    return frozenset(fingerprint(element) for element in elements.parts if element.unresolved)
