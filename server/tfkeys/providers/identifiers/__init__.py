"""Builds computed attributes, such as ARNs, emails and ids, from a resource's own arguments.

For example, an S3 bucket's `arn` follows from its `bucket`. Start with `model.py`, which defines such a format. The
other files list the formats of each cloud.
"""

import re
from collections.abc import Callable, Mapping

from tfkeys.engines import Version
from tfkeys.providers.identifiers import aws, azure, google
from tfkeys.providers.identifiers.model import CONTEXTS, ArgumentPart, Conversion, Format, Formats, Part, ProviderPart
from tfkeys.values.value import Value, string

__all__ = [
    "FORMATS",
    "ArgumentPart",
    "Conversion",
    "Format",
    "Part",
    "ProviderPart",
    "context_in",
    "format_for",
    "formats_of",
    "setting_for",
    "spelled",
]

FORMATS: Formats = {"terraform_data": {"output": "{input}"}, **aws.FORMATS, **google.FORMATS, **azure.FORMATS}


def formats_of(type_name: str, attribute: str) -> list[Format]:
    """Return the known templates for building a computed attribute, such as an ARN, from a resource's arguments."""
    found = FORMATS.get(type_name, {}).get(attribute, [])
    return [Format(found)] if isinstance(found, str) else found


def format_for(
    type_name: str, attribute: str, text_of: Callable[[str], object], version: Version | None = None
) -> Format | None:
    """Return the template that exactly gives a computed attribute, such as an ARN, for this resource and provider
    release.

    `text_of` gives the resource's other attributes, which some templates put conditions on. Return None if none
    applies.
    """

    def matches(name: str, pattern: str) -> bool:
        return isinstance(text := text_of(name), str) and re.fullmatch(pattern, text) is not None

    for found in formats_of(type_name, attribute):
        if found.holds_in(version) and all(matches(*requirement) for requirement in found.requires.items()):
            return found
    return None


def spelled(
    type_name: str,
    attribute: str,
    argument: Callable[[str], Value],
    context: Callable[[str, str], Value],
    version: Version | None = None,
) -> Value | None:
    """Build the value that an attribute such as an ARN will have after apply, or return None if no template applies.

    `argument` gives the resource's own attributes after apply, and `context` an attribute of a data source.
    """
    found = format_for(type_name, attribute, lambda name: argument(name).data, version)
    if found is None:
        return None
    if found.echoed:
        return argument(found.echoed)

    def text_of(part: Part) -> object:
        if isinstance(part, ProviderPart):
            return context(part.data_source, part.attribute).data
        if isinstance(part, str):
            return part
        text = argument(part.name).data
        return part.conversion.of(text) if part.conversion and isinstance(text, str) else text

    texts = [text for text in map(text_of, found.parts) if isinstance(text, str)]
    return string("".join(texts)) if len(texts) == len(found.parts) else None


def setting_for(data_source: str, attribute: str) -> str | None:
    """Return the `provider` block argument, such as `region`, whose value a data source's attribute repeats, or
    None.
    """
    return next(
        (
            context.setting
            for context in CONTEXTS.values()
            if context[:2] == (data_source, attribute) and context.setting
        ),
        None,
    )


def context_in(type_name: str, recorded: Mapping[str, object]) -> dict[tuple[str, str], str]:
    """Extract facts such as the account and the region from the ARNs and ids that a state records for a resource.

    Each fact is keyed by the data source and attribute that would give it. An id of an unexpected form is ignored.
    """
    found: dict[tuple[str, str], str] = {}
    for attribute in FORMATS.get(type_name, {}):
        text = recorded.get(attribute)
        # A recorded `region` or `project` may be the resource's own, and not its provider's.
        if isinstance(text, str) and attribute not in ("region", "project"):
            for candidate in formats_of(type_name, attribute):
                found |= _context_matched(type_name, candidate, text, recorded)
    return found


def _context_matched(
    type_name: str, candidate: Format, text: str, recorded: Mapping[str, object]
) -> dict[tuple[str, str], str]:
    pattern, contexts = "", []
    for part in candidate.parts:
        if isinstance(part, ArgumentPart) and part.name not in recorded:
            part = next((found_format.parts[0] for found_format in formats_of(type_name, part.name)), part)
        if isinstance(part, ProviderPart):
            pattern += "([^:/]+)"
            contexts.append((part.data_source, part.attribute))
        elif isinstance(part, ArgumentPart):
            argument = str(recorded.get(part.name))
            pattern += re.escape(part.conversion.of(argument) if part.conversion else argument)
        else:
            pattern += re.escape(part)
    match = re.fullmatch(pattern, text)
    return dict(zip(contexts, match.groups(), strict=True)) if match else {}
