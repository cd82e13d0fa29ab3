"""Computed attributes that can be spelled from what is configured: ARNs, emails, ids and plain echoes."""

import re
from collections.abc import Callable, Mapping

from tfkeys.engines import Version
from tfkeys.providers.identifiers import aws, azure, google
from tfkeys.providers.identifiers.model import CONTEXTS, Argument, Context, Conversion, Format, Formats, Part
from tfkeys.values.value import Value, string

__all__ = [
    "FORMATS",
    "Argument",
    "Context",
    "Conversion",
    "Format",
    "Part",
    "context_in",
    "format_for",
    "formats_of",
    "setting_for",
    "spelled",
]

FORMATS: Formats = {"terraform_data": {"output": "{input}"}, **aws.FORMATS, **google.FORMATS, **azure.FORMATS}


def formats_of(type_name: str, attribute: str) -> list[Format]:
    found = FORMATS.get(type_name, {}).get(attribute, [])
    return [Format(found)] if isinstance(found, str) else found


def format_for(
    type_name: str, attribute: str, text_of: Callable[[str], object], version: Version | None = None
) -> Format | None:
    """The format that is exact for a resource, given the text of its attributes and its provider's release."""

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
    """An attribute after apply. None if it has no format, or if the format's preconditions fail.

    `argument` gives the resource's own attributes after apply, and `context` an attribute of a data source.
    """
    found = format_for(type_name, attribute, lambda name: argument(name).data, version)
    if found is None:
        return None
    if found.echoed:
        return argument(found.echoed)

    def text_of(part: Part) -> object:
        if isinstance(part, Context):
            return context(part.data_source, part.attribute).data
        if isinstance(part, str):
            return part
        text = argument(part.name).data
        return part.conversion.of(text) if part.conversion and isinstance(text, str) else text

    texts = [text for text in map(text_of, found.parts) if isinstance(text, str)]
    return string("".join(texts)) if len(texts) == len(found.parts) else None


def setting_for(data_source: str, attribute: str) -> str | None:
    """The argument of a `provider` block that a data source's attribute repeats."""
    return next((it.setting for it in CONTEXTS.values() if it[:2] == (data_source, attribute) and it.setting), None)


def context_in(type_name: str, recorded: Mapping[str, object]) -> dict[tuple[str, str], str]:
    """What a deployed resource's identifiers say of its provider, by data source and attribute: its account, say.

    An identifier that does not fit its format says nothing.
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
        if isinstance(part, Argument) and part.name not in recorded:
            part = next((it.parts[0] for it in formats_of(type_name, part.name)), part)
        if isinstance(part, Context):
            pattern += "([^:/]+)"
            contexts.append((part.data_source, part.attribute))
        elif isinstance(part, Argument):
            argument = str(recorded.get(part.name))
            pattern += re.escape(part.conversion.of(argument) if part.conversion else argument)
        else:
            pattern += re.escape(part)
    match = re.fullmatch(pattern, text)
    return dict(zip(contexts, match.groups(), strict=True)) if match else {}
