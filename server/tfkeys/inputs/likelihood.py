"""Guesses how likely a caller is to pass another resource's attribute in some part of an input."""

import re

from tfkeys.inputs.needs import Requirement
from tfkeys.inputs.parts import Part
from tfkeys.values.value import Value

# What a cloud assigns, and what is usually written with something that it assigns.
_IDENTIFIER = re.compile(r"(arn|email|id|link|member|principal)s?|polic(y|ies)")
_OFTEN_BUILT = re.compile(
    r"(account|binding|bucket|certificate|document|domain|endpoint|group|identity|ip|json|key|network|pool|project"
    r"|role|rule|statement|subnet|tag|url|user|zone)s?|(address|alias)(es)?"
)
# As the last word of a name, each of these marks a choice that the caller writes out.
_SETTING = re.compile(
    r"(action|class|create|enabled?|family|format|kind|level|location|mode|ownership|path|platform|protocol|provider"
    r"|region|size|sku|tier|type|version)s?"
)
# These are met by a caller who chooses the keys, or who passes a list of a fixed length.
_EASILY_MET = (Requirement.KEYS, Requirement.LENGTH)


def likelihood(part: Part, requirement: Requirement) -> int:
    """Rate how likely callers are to pass an unknown value for an input, from 0 for a flag or setting to 3 for
    an id.
    """
    if requirement.is_about_secrecy or requirement in _EASILY_MET or not _holds_text(part):
        return 0
    if requirement is Requirement.NULLNESS and part.kind != "string":
        return 0
    name = next(above.name for above in reversed(part.lineage) if above.name)
    words = re.findall(r"[a-z0-9]+", name.lower()) or [""]
    if _SETTING.fullmatch(words[-1]) or words[0] in ("create", "enable", "use") or _is_one_of_a_few(part):
        return 0
    if _IDENTIFIER.fullmatch(words[-1]):
        return 3
    return 2 if any(_IDENTIFIER.fullmatch(word) or _OFTEN_BUILT.fullmatch(word) for word in words) else 1


def _holds_text(part: Part) -> bool:
    if part.kind in ("bool", "number") or part.used_as in ("bool", "number"):
        return False
    return part.type.kind == "any" or not part.children or any(map(_holds_text, part.children.values()))


def _is_one_of_a_few(part: Part) -> bool:
    """Return whether the module compares an input with a fixed string, which suggests that it is a choice and
    not an id.
    """
    return any(
        isinstance(constant, Value) and isinstance(constant.data, str) and constant.data
        for constant in part.constants.values()
    )
