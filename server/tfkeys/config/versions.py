"""Reads version constraints, and the provider versions that a project's own files ask for."""

import re
from collections.abc import Iterable

from tfkeys.engines import Version
from tfkeys.syntax.nodes import Literal, Node, Object, unwrapped
from tfkeys.syntax.outline import Attribute, Block, SourceFile

# Stands for "the last release" of a series whose numbers we do not know.
LAST = 999
_CONSTRAINT = re.compile(r"\s*(~>|[<>!]?=|[<>]|)\s*v?(\d{1,6}(?:\.\d{1,6}){0,2})", re.ASCII)


def parse_version(text: str) -> Version | None:
    match = _CONSTRAINT.match(text)
    return _padded([int(part) for part in match[2].split(".")], 0) if match and not match[1] else None


def _padded(parts: list[int], filler: int) -> Version:
    major, minor, patch = [*parts, filler, filler][:3]
    return major, minor, patch


def newest_allowed(constraints: Iterable[str]) -> Version | None:
    """Return the highest version that the constraints leave open, or None if they set no upper limit."""
    limits = []
    for constraint in constraints:
        for match in filter(None, map(_CONSTRAINT.match, constraint.split(","))):
            operator, parts = match[1], [int(part) for part in match[2].split(".")]
            if operator in ("", "=", "<="):
                limits.append(_padded(parts, 0))
            elif operator == "~>":
                limits.append(_padded(parts[:-1] or parts, LAST))
            elif operator == "<" and any(parts):
                while not parts[-1]:
                    parts.pop()
                limits.append(_padded([*parts[:-1], parts[-1] - 1], LAST))
    return min(limits, default=None)


def oldest_allowed(constraints: Iterable[str]) -> Version | None:
    """Return the lowest version that the constraints leave open, or None if they set no lower limit."""
    limits = []
    for constraint in constraints:
        for match in filter(None, map(_CONSTRAINT.match, constraint.split(","))):
            major, minor, patch = _padded([int(part) for part in match[2].split(".")], 0)
            if match[1] in ("", "=", ">=", "~>", ">"):
                limits.append((major, minor, patch + (match[1] == ">")))
    return max(limits, default=None)


def required_providers(settings: Iterable[Block]) -> dict[str, Attribute]:
    """Return the entries of a module's `required_providers`, by local name.

    One in an override file replaces the original.
    """
    blocks = [requirements for block in settings for requirements in block.nested("required_providers")]
    return {name: entry for requirements in blocks for name, entry in requirements.attributes.items()}


def requirement_parts(entry: Attribute) -> dict[str, Node]:
    """Return the `source`, `version` and `configuration_aliases` that one entry of `required_providers` gives."""
    tree = unwrapped(entry.tree)
    if not isinstance(tree, Object):
        return {"version": tree}
    return {str(key.value): unwrapped(value) for key, value in tree.entries if isinstance(key, Literal)}


def provider_requirement(settings: Iterable[Block], local_name: str) -> tuple[str, list[str]]:
    """Return a provider's source, such as `hashicorp/aws`, and its version constraints, from `required_providers`."""
    entry = required_providers(settings).get(local_name)
    parts = requirement_parts(entry) if entry else {}
    texts = {
        key: part.value for key, part in parts.items() if isinstance(part, Literal) and isinstance(part.value, str)
    }
    return _short_source(texts.get("source", local_name)), [texts["version"]] if "version" in texts else []


def locked_versions(lock_file: SourceFile) -> dict[str, Version]:
    """Return the version of each provider in `.terraform.lock.hcl`, keyed by its source, such as `hashicorp/aws`."""
    return {
        _short_source(block.labels[0]): version
        for block in lock_file.body.nested("provider")
        if block.labels and (version := parse_version(str(block.literal("version"))))
    }


def _short_source(source: str) -> str:
    return "/".join(["hashicorp", *source.lower().split("/")][-2:])
