"""Compares module sources and versions, to tell whether a downloaded module is the one that a call asks for."""

import operator
import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from tfkeys.config.computed_sources import Lookup, computed_text
from tfkeys.syntax.outline import Attribute, Block

_PUBLIC_REGISTRY = re.compile(r"^registry\.(?:terraform\.io|opentofu\.org)/")
_REGISTRY_ADDRESS = re.compile(r"(?:(?!github\.com/|bitbucket\.org/)[^/@]+\.[^/@]+/)?[\w-]+/[\w-]+/\w+(?://[^?]*)?")
# Such as `git::ssh://git@`, which says how a package is fetched and not which one it is.
_TRANSPORT = re.compile(r"(?:\w+::)?(?:[\w+]+://)?(?:[^/]*@)?")
_BUCKET_HOST = re.compile(r"([^/]+)\.(s3[^/]*\.amazonaws\.com)")
_CREDENTIALS = re.compile(
    r"(?<=://)(?:[^/\s\"]*@|[^/\s:@\"]*:(?!\d+/)[^\s\"]*@)|(?<=[?&])(?!(?:ref|rev|version|archive|depth)=)([\w-]+=)[^&\s\"']+"
)
_VERSION = re.compile(r"v?(\d{1,18}(?:\.\d{1,18}){0,2})(?:-([\w.-]+))?(?:\+[\w.-]+)?", re.ASCII)
_EXACT_REF = re.compile(r"[?&]ref=(?:[0-9a-f]{7,}(?:&|$)|[^&]*\d+\.\d+\.\d+)")
_GIT_SOURCE = re.compile(r"git::|hg::|[\w.-]+@[\w.-]+:|(?:github\.com|gitlab\.com|bitbucket\.org)/")
_BOUND = re.compile(r"\s*(~>|[<>!]?=|[<>]|)\s*(\S+)\s*")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}


class ModuleRequest(NamedTuple):
    """The `source` and `version` arguments of a module call, as written."""

    source: str
    constraint: str = ""

    def __str__(self) -> str:
        return f"{without_credentials(self.source)} {self.constraint}".rstrip()

    @property
    def identity(self) -> tuple[str, str]:
        """Return a key that is equal for two spellings of the same source and version constraint."""
        return canonical_source(self.source), "".join(self.constraint.split())

    @property
    def is_exact(self) -> bool:
        """Return whether the call pins one release or commit of the module, and not a range of versions or a branch."""
        return bool(_EXACT_REF.search(self.source) or parse_module_version(self.constraint.strip().removeprefix("=")))

    @property
    def follows_a_branch(self) -> bool:
        """Return whether this is a git source that pins no commit or release, so that its code can change at
        any time.
        """
        return bool(_GIT_SOURCE.match(self.source)) and not self.is_exact


class ModuleVersion(NamedTuple):
    # As many as were written.
    numbers: tuple[int, ...]
    prerelease: str

    @property
    def order(self) -> tuple[tuple[int, ...], bool, str]:
        return (*self.numbers, 0, 0)[:3], not self.prerelease, self.prerelease


def request_of(call: Block | None) -> ModuleRequest | None:
    """Return the `source` and `version` of a module call, or None if the source is not plain text."""
    return request_in(call.attributes.get, lambda _: None) if call else None


def request_in(argument: Callable[[str], Attribute | None], lookup: Lookup) -> ModuleRequest | None:
    """Return the `source` and `version` among a call's arguments, or None if the source is not known before a plan.

    A source may be plain text, or be joined from the locals and variables that `lookup` finds.
    """
    written = argument("source"), argument("version")
    source, version = (computed_text(attribute.tree, lookup) if attribute else None for attribute in written)
    return None if source is None else ModuleRequest(source, version or "")


def terragrunt_request(source: str) -> ModuleRequest:
    """Convert a Terragrunt unit's `source` to a module call's `source` and `version`.

    Only a registry address is written differently: `tfr://HOST/...?version=`.
    """
    found = re.fullmatch(r"tfr:///?([^?]+)(?:\?version=([^&]*))?", source)
    return ModuleRequest(found[1].removesuffix("//.").rstrip("/"), found[2] or "") if found else ModuleRequest(source)


def is_registry_source(source: str) -> bool:
    return _REGISTRY_ADDRESS.fullmatch(source) is not None


def without_credentials(text: str) -> str:
    """Remove any password or key from the module source URLs in a text. One may be in the user part or in the query."""
    return _CREDENTIALS.sub(lambda found: f"{found[1]}..." if found[1] else "", text)


def with_credentials_masked(line: str) -> str:
    """Return a line of code with `*` over the password or key in each of its URLs. The length stays the same."""

    def masked(found: re.Match[str]) -> str:
        if found[1]:
            return found[1] + "*" * (len(found[0]) - len(found[1]))
        return found[0] if found[0] == "git@" else "*" * (len(found[0]) - 1) + "@"

    return _CREDENTIALS.sub(masked, line) if "://" in line or "source" in line else line


@lru_cache(maxsize=4096)
def canonical_source(source: str) -> str:
    """Normalise a module source, so that a shorthand and the full URL that Terraform records for it compare equal."""
    if is_registry_source(source):
        package, _, folder = source.partition("//")
        return f"registry::{_PUBLIC_REGISTRY.sub('', package.lower())}//{posixpath.normpath(folder or '.')}"
    from urllib.parse import unquote

    address, _, query = unquote(source).replace("\\", "/").partition("?")
    package, _, folder = _TRANSPORT.sub("", address, count=1).partition("//")
    # Terraform 1.3 records the folder after the query.
    query, _, late_folder = query.partition("//")
    folder = folder or late_folder
    # `git@host:owner/name` is `ssh://git@host/owner/name`.
    host, *steps = (package if "://" in address else re.sub(":(?!/)", "/", package, count=1)).rstrip("/").split("/")
    if bucket := _BUCKET_HOST.fullmatch(host):
        host, steps = bucket[2], [bucket[1], *steps]
    if source.startswith("github.com/"):
        steps, folder = steps[:2], posixpath.join(*steps[2:], folder)
    chosen = sorted(part for part in query.split("&") if part and not part.startswith(("depth=", "sshkey=")))
    path = "/".join([host.lower(), *steps]).removesuffix(".git")
    return f"{path}//{posixpath.normpath(folder or '.')}?{'&'.join(chosen)}"


def parse_module_version(text: str) -> ModuleVersion | None:
    found = _VERSION.fullmatch(text.strip())
    return ModuleVersion(tuple(map(int, found[1].split("."))), found[2] or "") if found else None


def allows(constraint: str, version: ModuleVersion) -> bool:
    """Return whether a module version meets a constraint such as `~> 5.0`. Parts that cannot be parsed are ignored."""
    return all(_meets(version, sign, bound) for sign, bound in _bounds(constraint))


def _bounds(constraint: str) -> list[tuple[str, ModuleVersion]]:
    parts = filter(None, map(_BOUND.fullmatch, constraint.split(",")))
    return [(part[1], bound) for part in parts if (bound := parse_module_version(part[2]))]


def _meets(version: ModuleVersion, sign: str, bound: ModuleVersion) -> bool:
    if sign in ("", "="):
        return version.order == bound.order
    # A range takes a prerelease only if it names one of the same release.
    if version.prerelease and sign != "!=" and not (bound.prerelease and version.order[0] == bound.order[0]):
        return False
    if sign == "~>":
        fixed = bound.numbers[:-1]
        return version.order >= bound.order and version.order[0][: len(fixed)] == fixed
    return bool(_COMPARISONS[sign](version.order, bound.order))


def allows_later_major(constraint: str, version: ModuleVersion) -> bool:
    """Return whether a version constraint also allows the next major release after `version`."""
    return allows(constraint, ModuleVersion((version.numbers[0] + 1, 0, 0), ""))
