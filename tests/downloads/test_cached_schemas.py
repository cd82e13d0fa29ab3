"""A provider's schema from the cache that `tfkeys get` fills."""

import os

import pytest

from providers.fakes import plain, planned
from tfkeys.providers.cached import schema_path, write_schema


def cache(source, version, type_name, **attributes):
    path = schema_path(*source.split("/"), version)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    block = {"attributes": {name: {"type": "string", kind: True} for name, kind in attributes.items()}}
    write_schema(path, {"resource_schemas": {type_name: {"block": block}}})
    return path


def url(version=None, provider="acme/acme"):
    return plain(planned("acme_site.url", provider=provider, version=version))


WARNING = ("unknown", "opaque")


@pytest.mark.parametrize(
    ("version", "expected"),
    [(None, "opaque"), ((1, 2, 0), "unknown"), ((1, 0, 0), "unknown"), ((1, 999, 999), "opaque"), ((3, 0, 0), WARNING)],
)
def test_the_nearest_release_of_the_same_major_version_is_used(version, expected):
    cache("acme/acme", (1, 2, 0), "acme_site", url="computed")
    cache("acme/acme", (1, 10, 0), "acme_site", url="optional")
    assert url(version) == expected


def test_another_publisher_has_another_schema():
    cache("acme/acme", (1, 2, 0), "acme_site", url="computed")
    assert url(provider="fork/acme") == WARNING


def test_a_damaged_file_is_no_schema():
    with open(cache("acme/acme", (1, 2, 0), "acme_site", url="computed"), "r+b") as file:
        file.truncate(50)
    assert url() == WARNING


def test_a_major_version_that_was_not_measured_adds_its_attributes():
    cache("integrations/github", (6, 0, 0), "github_team", added="computed")
    assert plain(planned("github_team.added", provider="integrations/github", version=(6, 0, 0))) == "unknown"
    assert plain(planned("github_team.added", provider="integrations/github", version=(5, 0, 0))) == "opaque"
