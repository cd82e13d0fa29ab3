"""The values that an argument is limited to. Schemas leave them out, but validation messages list them."""

import re
from collections.abc import Callable
from typing import Any

from tfkeys.providers.schema import BlockSchema
from tfkeys.values.types import STRING
from tools.provider_table.samples import Complaint, Recipe, Refused, Sampler, Style

_MAX_CHOICES = 5
_ONE_OF = re.compile(r"(?:expected|Attribute) (\w+) (?:to|value must) be one of:? \[([^]]+)]")


def find_choices(root: BlockSchema, complaints: Callable[[dict[str, Any]], list[Complaint]]) -> dict[str, list[str]]:
    """The first few choices of each top-level argument that has any."""
    sampler = Sampler(root)
    found = {}
    base = sampler.configuration(Recipe(Style.PLAIN))
    full = sampler.configuration(Recipe(Style.PLAIN, Style.PLAIN, Style.PLAIN))
    names = [name for name, field in root.fields.items() if field.content == STRING]
    try:
        messages = complaints(base | {name: full[name] for name in names})
    except Refused:
        return {}
    for name, listed in _ONE_OF.findall("\n".join(complaint.message for complaint in messages)):
        if name in names:
            choices = re.findall(r'"([^"]*)"', listed) if '"' in listed else listed.split()
            found[name] = [choice for choice in choices if choice][:_MAX_CHOICES]
    return {name: found[name] for name in sorted(found) if found[name]}
