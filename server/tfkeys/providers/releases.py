"""Chooses which of the provider schemas at hand stands in for the release that the user has."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from tfkeys.config.versions import LAST
from tfkeys.engines import Version
from tfkeys.providers import provider_blocks, table
from tfkeys.providers.cached import CachedRelease, cached_versions
from tfkeys.providers.changes.updates import between_releases
from tfkeys.providers.documents import CONFIGURATION
from tfkeys.providers.request import Provider
from tfkeys.providers.schema import MEASURED, PERHAPS_UNKNOWN, UNKNOWN, UNSET, BlockSchema, Field

# Where the measured providers are or were published. `-` is what Terraform 0.12 left in addresses.
_OFFICIAL = ("hashicorp", "opentofu", "-", "")
_PUBLISHERS = {
    "docker": ("kreuzwerker",),
    "github": ("integrations",),
    "gitlab": ("gitlabhq",),
    "grafana": ("grafana",),
    "keycloak": ("keycloak", "mrparkers"),
    "kubectl": ("alekc", "gavinbunney"),
    "oci": ("oracle",),
    "postgresql": ("cyrilgdn",),
}
_SERVED_BY = {"google-beta": "google"}
# The table's schemas of these come from another provider, which has the same types more or less.
_ONLY_ALIKE = (("hashicorp", "google-beta"), ("opentofu", "google-beta"), ("gavinbunney", "kubectl"))
# The last release of each major version that has been followed by another, as the providers' tags show.
# It is what `init` installs for a constraint such as `~> 5.0`.
_LAST_OF_MAJOR: dict[str, dict[int, Version]] = {
    name: {release[0]: release for release in releases}
    for name, releases in {
        "aws": [(3, 76, 1), (4, 67, 0), (5, 100, 0)],
        "azurerm": [(3, 117, 1), (4, 81, 0)],
        "github": [(5, 45, 0)],
        "gitlab": [(16, 11, 0)],
        "google": [(3, 90, 1), (4, 85, 0), (5, 45, 2), (6, 50, 0)],
        "kubernetes": [(2, 38, 0)],
    }.items()
}


class ReleaseSchema(Protocol):
    """The schema of one release of a provider."""

    @property
    def version(self) -> Version | None:
        """Return the provider release that this schema is from, or None if it does not say."""

    def load(self, mode: str, type_name: str) -> BlockSchema | None:
        """Return the schema of a resource, data source or ephemeral resource type, or None if the release lacks it."""

    def type_names(self, mode: str) -> Iterable[str]: ...


class MeasuredRelease(NamedTuple):
    """A release in the packaged table."""

    provider: str
    version: Version

    def load(self, mode: str, type_name: str) -> BlockSchema | None:
        if (mode, type_name) == CONFIGURATION:
            return provider_blocks.load(self.provider, self.version)
        return table.load(self.provider, mode, type_name, self.version)

    def type_names(self, mode: str) -> list[str]:
        """Return the provider's type names in all the table's releases together.

        Listing only this release's would mean loading each type.
        """
        return table.type_names(self.provider, mode)


class GivenRelease:
    """The engine's own types, or a schema that the user has given as a file."""

    version = None

    def __init__(self, types: Mapping[tuple[str, str], BlockSchema]) -> None:
        self._types = types

    def load(self, mode: str, type_name: str) -> BlockSchema | None:
        return self._types.get((mode, type_name))

    def type_names(self, mode: str) -> list[str]:
        return [type_name for own_mode, type_name in self._types if own_mode == mode]


class SchemaMatch(NamedTuple):
    """The schema by which tfkeys judges a provider, and how near that is to the user's release."""

    provider: str
    schema: ReleaseSchema
    # Whether it is the schema of the user's own release. Only then is a finding from it an error.
    is_exact: bool
    # The user's release, or the newest that their constraints allow. None if they allow any.
    wanted: Version | None = None
    is_same_major: bool = True
    # Whether it is of a later release of the same major version, and so has every name that the user's has.
    has_every_name: bool = True
    # The other releases in the table, oldest first.
    others: tuple[MeasuredRelease, ...] = ()
    # Whether it is the schema of a sister provider, as google's is for google-beta. Any one field may differ.
    is_only_alike: bool = False

    @property
    def both_releases(self) -> str:
        """Return a clause that names the release that tfkeys went by, and the user's."""
        if self.wanted is None:
            users = "the newest release"
        elif LAST in self.wanted:
            users = f"the newest {'.'.join(str(part) for part in self.wanted if part != LAST)}.x"
        else:
            users = _dotted(self.wanted)
        own = self.schema.provider if isinstance(self.schema, MeasuredRelease) else self.provider
        users = users if own == self.provider else f"{self.provider} ({users})"
        return f"tfkeys has the schema of {own} {_dotted(self.schema.version or ())}, and you use {users}"


def _dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))


def nearest_schema(namespace: str, name: str, version: Version | None) -> SchemaMatch | None:
    """Return the best of the schemas in the table and in the cache. Return None if there is none for this provider."""
    last_of_major = _LAST_OF_MAJOR.get(_SERVED_BY.get(name, name), {}) if _releases(namespace, name) else {}
    if version and LAST in version and (last := last_of_major.get(version[0])):
        version = min(version, last)
    measured = [MeasuredRelease(_SERVED_BY.get(name, name), release) for release in _releases(namespace, name)]
    schema: ReleaseSchema | None = None
    if not is_in_table(namespace, name, version) and (cached := _nearest_cached(namespace, name, version)):
        schema = CachedRelease.open(namespace, name, cached)
    is_alike = schema is None and (namespace, name) in _ONLY_ALIKE
    if schema is None and measured:
        schema = measured[0]._replace(version=_nearest_first(_releases(namespace, name), version)[0])
    if schema is None or schema.version is None:
        return None
    major = schema.version[0]
    is_same_major = major == version[0] if version else major not in last_of_major
    has_every_name = is_same_major and version is not None and schema.version >= version and not is_alike
    others = tuple([release for release in measured if release != schema])
    is_exact = schema.version == version and not is_alike
    return SchemaMatch(name, schema, is_exact, version, is_same_major, has_every_name, others, is_alike)


def _nearest_cached(namespace: str, name: str, version: Version | None) -> Version | None:
    """Return the provider release whose cached schema to use, or None to use the packaged table.

    It is the user's own release if that is cached. Otherwise it is the nearest cached one of the same major version,
    but only if the table lacks that major version.
    """
    releases = cached_versions(namespace, name)
    if version in releases:
        return version
    if any(version is None or release[0] == version[0] for release in _releases(namespace, name)):
        return None
    if version is None:
        return max(releases, default=None)
    same_major = [release for release in releases if release[0] == version[0]]
    return max((release for release in same_major if release <= version), default=min(same_major, default=None))


def _releases(namespace: str, name: str) -> Sequence[Version]:
    """Return the releases of a provider in the built-in table, oldest first.

    Another publisher's provider of that name has none.
    """
    if namespace.lower() not in (*_OFFICIAL, *_PUBLISHERS.get(name, ())):
        return ()
    return table.releases(_SERVED_BY.get(name, name))


def is_in_table(namespace: str, name: str, version: Version | None) -> bool:
    """Return whether the table has this very release."""
    return version in _releases(namespace, name) and (namespace, name) not in _ONLY_ALIKE


def measured_block(provider: Provider, mode: str, type_name: str) -> BlockSchema | None:
    """Return a resource type's schema from the built-in table, at the release nearest to the user's that has the type.

    Return None if no release has it.
    """
    name, version = _SERVED_BY.get(provider.name, provider.name), provider.version
    releases = _releases(provider.namespace, provider.name)
    for release in _nearest_first(releases, version):
        if block := table.load(name, mode, type_name, release):
            earlier = [other for other in releases if version and other < version < release]
            before = table.load(name, mode, type_name, earlier[-1]) if earlier else None
            return _hedged(block, before) if before else block
    return None


def _nearest_first(releases: Sequence[Version], version: Version | None) -> Sequence[Version]:
    if version is None:
        return releases[::-1]
    # Within a major version, a later release has all that an earlier one had.
    return sorted(releases, key=lambda release: (abs(release[0] - version[0]), release < version))


def _hedged(block: BlockSchema, before: BlockSchema) -> BlockSchema:
    """Combine the schemas of the measured releases before and after the user's, keeping only what is certain for it.

    For example, an attribute that is unknown at plan time only in the later release becomes "perhaps unknown".
    """
    fields = dict(block.fields)
    for name, old in before.fields.items():
        new = fields.get(name)
        if new and MEASURED in old.flags and _is_unknown_when_unset(new) and not _is_unknown_when_unset(old):
            fields[name] = new._replace(facts={**new.facts, UNSET: PERHAPS_UNKNOWN})
    return between_releases(before, BlockSchema(fields))


def _is_unknown_when_unset(field: Field) -> bool:
    return field.facts.get(UNSET, field.usual_when_unset) == UNKNOWN


def schema_of_any_release(mode: str, type_name: str) -> BlockSchema | None:
    """Return the newest schema of a resource type, guessing its provider from the type's name, or None if there
    is none.
    """
    name = type_name.partition("_")[0]
    return measured_block(Provider(name, "hashicorp", None, lambda: None), mode, type_name)
