"""Checks the spelling of names, provider addresses, module sources and version constraints."""

import re
from collections.abc import Iterator

from tfkeys.config.module import is_local_source
from tfkeys.config.module_sources import is_registry_source
from tfkeys.syntax.places import Place
from tfkeys.validation.violation import Violation

_VERSION_BOUND = re.compile(
    r"\s*(?:~>|[<>!]?=|[<>])?\s*v?\d+(?:\.\d+)*(?:-?[A-Za-z~-][\w.~-]*|-[\w.~-]+)?(?:\+[\w.~-]+)?\s*"
)
_PROVIDER_SOURCE = re.compile(r"(?:(?:[^/\s]+/)?[\w-]+/)?[\w-]+")
# A source that is neither local nor in a registry shows that by a scheme, a host, or an absolute path.
_PLAIN_PATH = re.compile(r"[\w-]*(?:/[\w.-]*)*|\.\.?")


def is_identifier(text: str) -> bool:
    return not text.startswith("-") and text.replace("-", "_").isidentifier()


def provider_name_violations(name: str, place: Place) -> Iterator[Violation]:
    """Yield the mistake in the local name of a provider, such as `aws` or `google-beta`."""
    if name != name.lower() or not all(part.isalnum() for part in name.split("-")):
        message = (
            f"`{name}` cannot be the name of a provider. "
            "Use only lower-case letters and digits, with single dashes between them."
        )
        yield Violation(place, message, "Invalid provider local name")


def provider_source_violations(source: str, place: Place) -> Iterator[Violation]:
    name = source.rpartition("/")[2]
    if not _PROVIDER_SOURCE.fullmatch(source):
        message = "This is not the address of a provider. Write it as `NAMESPACE/NAME` or `HOST/NAMESPACE/NAME`."
        yield Violation(place, message, "Invalid provider source string")
    elif name.startswith("terraform-"):
        short = name.removeprefix("terraform-").removeprefix("provider-")
        message = f"`{name}` is the name of a repository. In the address of a provider, write only `{short}`."
        yield Violation(place, message, "Invalid provider type")


def module_source_violations(source: str, place: Place) -> Iterator[Violation]:
    if is_local_source(source) or is_registry_source(source) or source.startswith("/"):
        return
    if _PLAIN_PATH.fullmatch(source):
        local = f"{source}/" if source in (".", "..") else f"./{source}"
        message = (
            f"`{source}` is not the address of a module. "
            f'The path of a local folder must start with `./` or `../`, as in `"{local}"`.'
        )
        yield Violation(place, message, "Invalid module source address", replacement=f'"{local}"' if source else "")


def version_constraint_violations(constraint: str, place: Place, of_provider: bool = False) -> Iterator[Violation]:
    """Yield the mistake in a version constraint. Only that of a provider may not write `v` before a version."""
    is_valid = all(map(_VERSION_BOUND.fullmatch, constraint.split(",")))
    if not is_valid or (of_provider and re.search(r"(?<![\w.-])v\d", constraint)):
        message = (
            "This is not a version constraint. Write one or more bounds with commas between them, "
            'such as `"~> 1.2"` or `">= 1.2.0, < 2.0.0"`.'
        )
        yield Violation(place, message, "Invalid version constraint")
