"""Choosing the measured release that stands in for the user's."""

from collections.abc import Sequence

from tfkeys.engines import Version
from tfkeys.providers import table
from tfkeys.providers.changes.updates import between_releases
from tfkeys.providers.request import Provider
from tfkeys.providers.schema import MEASURED, PERHAPS_UNKNOWN, UNKNOWN, UNSET, Block, Field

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


def _releases(namespace: str, name: str) -> Sequence[Version]:
    """Oldest first. Someone else's provider of the same name has none."""
    if namespace.lower() not in (*_OFFICIAL, *_PUBLISHERS.get(name, ())):
        return ()
    return table.releases(_SERVED_BY.get(name, name))


def is_measured(namespace: str, name: str, version: Version | None) -> bool:
    """Whether the table has a release of this major version."""
    return any(version is None or release[0] == version[0] for release in _releases(namespace, name))


def measured_block(provider: Provider, mode: str, type_name: str) -> Block | None:
    """The type as the nearest release that has it does, or None if none has."""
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


def _hedged(block: Block, before: Block) -> Block:
    """An attribute that turned unknown between two releases may not have done so yet in one between them."""
    fields = dict(block.fields)
    for name, old in before.fields.items():
        new = fields.get(name)
        if new and MEASURED in old.flags and _is_unknown_when_unset(new) and not _is_unknown_when_unset(old):
            fields[name] = new._replace(facts={**new.facts, UNSET: PERHAPS_UNKNOWN})
    return between_releases(before, Block(fields))


def _is_unknown_when_unset(field: Field) -> bool:
    return field.facts.get(UNSET, field.usual_when_unset) == UNKNOWN


def schema_of_any_release(mode: str, type_name: str) -> Block | None:
    """The newest schema of a type, going by its name alone, for when no root says which provider it is from."""
    name = type_name.partition("_")[0]
    return measured_block(Provider(name, "hashicorp", None, lambda: None), mode, type_name)
