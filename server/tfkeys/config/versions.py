"""Version constraints, and the engine and providers that a project's own files ask for."""

import re
from collections.abc import Iterable, Mapping

from tfkeys.engines import NEWEST, OLDEST, TERRAFORM, TOFU, Engine, Version
from tfkeys.syntax.nodes import Literal, Object, unwrapped
from tfkeys.syntax.outline import Block, SourceFile

VERSION_FILES = (".opentofu-version", ".terraform-version", ".tool-versions")

# Stands for "the last release" of a series whose numbers we do not know.
LAST = 999
_CONSTRAINT = re.compile(r"\s*(~>|[<>!]?=|[<>]|)\s*v?(\d{1,6}(?:\.\d{1,6}){0,2})", re.ASCII)
_LAST_PATCH = {
    TERRAFORM: {(0, 13): 7, (0, 14): 11, (0, 15): 5}
    | {(1, minor): patch for minor, patch in enumerate((11, 9, 9, 10, 7, 7, 6, 5, 5, 8, 5, 4, 2, 5, 3))},
    TOFU: {(1, 6): 3, (1, 7): 10, (1, 8): 11, (1, 9): 4, (1, 10): 7},
}


def parse_version(text: str) -> Version | None:
    match = _CONSTRAINT.match(text)
    return _padded([int(part) for part in match[2].split(".")], 0) if match and not match[1] else None


def _padded(parts: list[int], filler: int) -> Version:
    major, minor, patch = [*parts, filler, filler][:3]
    return major, minor, patch


def newest_allowed(constraints: Iterable[str]) -> Version | None:
    """The highest version that the constraints leave open, or None if they set no upper limit."""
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
    """The lowest version that the constraints leave open, or None if they set no lower limit."""
    limits = []
    for constraint in constraints:
        for match in filter(None, map(_CONSTRAINT.match, constraint.split(","))):
            major, minor, patch = _padded([int(part) for part in match[2].split(".")], 0)
            if match[1] in ("", "=", ">=", "~>", ">"):
                limits.append((major, minor, patch + (match[1] == ">")))
    return max(limits, default=None)


def detect_engine(version_files: Mapping[str, str], settings: Iterable[Block], uses_tofu: bool) -> tuple[Engine, str]:
    """The newest engine that the project allows, and what decided it. `version_files` is nearest first."""
    for name, text in version_files.items():
        if name == ".tool-versions":
            pins = dict(re.findall(r"^(terraform|opentofu)[ \t]+(\S+)", text, re.MULTILINE))
        else:
            pins = {name[1:].removesuffix("-version"): text.strip()}
        if pins:
            uses_tofu = "opentofu" in pins and (uses_tofu or "terraform" not in pins)
            product = TOFU if uses_tofu else TERRAFORM
            if version := parse_version(pins["opentofu" if uses_tofu else "terraform"]):
                return Engine(product, max(version, OLDEST[product])), name
            break
    product = TOFU if uses_tofu else TERRAFORM
    required = [str(block.literal("required_version")) for block in settings]
    limit = newest_allowed(required)
    if limit is None or limit >= NEWEST[product]:
        return Engine(product, NEWEST[product]), "the newest"
    if limit[2] == LAST:
        releases = [(major, minor, patch) for (major, minor), patch in _LAST_PATCH[product].items()]
        limit = max((release for release in releases if release <= limit), default=OLDEST[product])
    return Engine(product, max(limit, OLDEST[product])), "required_version"


def provider_requirement(settings: Iterable[Block], local_name: str) -> tuple[str, list[str]]:
    """The `namespace/name` of a module's provider, and its version constraints."""
    source, constraints = f"hashicorp/{local_name}", []
    for block in settings:
        for requirements in block.nested("required_providers"):
            if attribute := requirements.attributes.get(local_name):
                tree = unwrapped(attribute.tree)
                entries = tree.entries if isinstance(tree, Object) else [(Literal("version"), tree)]
                for key, value in entries:
                    if isinstance(key, Literal) and isinstance(value, Literal) and isinstance(value.value, str):
                        if key.value == "source":
                            source = _short_source(value.value)
                        elif key.value == "version":
                            constraints.append(value.value)
    return source, constraints


def locked_versions(lock_file: SourceFile) -> dict[str, Version]:
    """The version of each `namespace/name` in `.terraform.lock.hcl`."""
    return {
        _short_source(block.labels[0]): version
        for block in lock_file.body.nested("provider")
        if block.labels and (version := parse_version(str(block.literal("version"))))
    }


def _short_source(source: str) -> str:
    return "/".join(["hashicorp", *source.lower().split("/")][-2:])
