"""Rules for arguments that replace a resource for some values only, such as a disk's size when it shrinks.

Start with `edit.py`, which says how to write a rule. Each provider's file lists every such argument of that provider's
newest releases in the table.
"""

from functools import cache
from importlib import import_module

from tfkeys.providers.changes.rules.edit import ChangeRule, always
from tfkeys.providers.changes.rules.keepers import unless_only_nulls_are_added
from tfkeys.providers.request import Request
from tfkeys.providers.schema import DISPUTED, ON_CHANGE, REPLACES, Field

# By the first word of a resource type: the file that has its rules.
FILES = {"aws": "aws", "azurerm": "azurerm", "google": "google", "kubernetes": "kubernetes"} | dict.fromkeys(
    ("null", "random"), "keepers"
)

# Azure cannot rename or relocate a resource in place. That decides these arguments of a type that no probe could plan.
_PLACE_IN_AZURE = ("name", "location", "resource_group_name")


@cache
def rules_of(type_name: str) -> dict[str, ChangeRule]:
    """Return the rules of a resource type, by the dotted path of an argument or a nested block."""
    file = FILES.get(type_name.partition("_")[0])
    found: dict[str, ChangeRule] = import_module(f"{__name__}.{file}").RULES.get(type_name, {}) if file else {}
    return found


def replaces_nearly_always(type_name: str, path: str) -> bool:
    """Return whether the argument has a rule by which every change from one real value to another replaces the
    resource.
    """
    return rules_of(type_name).get(path) in (always, unless_only_nulls_are_added)


def rule_for(request: Request, path: str, field: Field | None) -> ChangeRule | None:
    """Return the rule for an argument, unless the user's release may be an older one in which any change replaces."""
    if field is not None and field.facts.get(ON_CHANGE) in (REPLACES, DISPUTED):
        return None
    is_unmeasured = field is not None and ON_CHANGE not in field.facts
    if is_unmeasured and request.provider.name == "azurerm" and path in _PLACE_IN_AZURE:
        return always
    return rules_of(request.type_name).get(path)
