"""Whether a manifest's entry is the module that a call asks for."""

import pytest

from tfkeys.config.manifest import InstalledModule
from tfkeys.config.module_sources import ModuleRequest, terragrunt_request


def answers(written, recorded, constraint="", version=""):
    return InstalledModule("folder", recorded, version).answers(ModuleRequest(written, constraint))


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        ("acme/net/aws", "registry.terraform.io/acme/net/aws"),
        ("Acme/net/aws//modules/vpc/", "registry.opentofu.org/acme/net/aws//modules/vpc"),
        ("app.terraform.io/acme/net/aws", "app.terraform.io/acme/net/aws"),
        ("github.com/acme/net?ref=v1", "git::https://github.com/acme/net.git?ref=v1"),
        ("github.com/acme/net//a/b?ref=v1", "git::https://github.com/acme/net.git//a/b?ref=v1"),
        ("github.com/acme/net/a/b", "git::https://github.com/acme/net.git//a/b"),
        ("github.com/acme/net//?ref=v1", "git::https://github.com/acme/net.git?ref=v1"),
        ("git@github.com:acme/net.git//a?ref=v1", "git::ssh://git@github.com/acme/net.git//a?ref=v1"),
        ("git::git@host.example:acme/net?ref=tags/1", "git::ssh://git@host.example/acme/net?ref=tags%2F1"),
        ("git::https://host.example/net?ref=v1&depth=1", "git::https://host.example/net?depth=1&ref=v1"),
        ("github.com/acme/net//a?ref=v1", "git::https://github.com/acme/net.git?ref=v1//a"),
        ("bitbucket.org/acme/net", "git::https://bitbucket.org/acme/net.git"),
        ("bucket.s3-eu-west-1.amazonaws.com/net.zip", "s3::https://s3-eu-west-1.amazonaws.com/bucket/net.zip"),
        ("bucket.s3.eu-west-1.amazonaws.com/net.zip", "s3::https://s3.eu-west-1.amazonaws.com/bucket/net.zip"),
        ("www.googleapis.com/storage/v1/b/net.zip", "gcs::https://www.googleapis.com/storage/v1/b/net.zip"),
        ("/srv/modules/net", "file:///srv/modules/net"),
        ("C:\\modules\\net", "file://C:/modules/net"),
        ("anything", ""),
    ],
)
def test_spellings_of_one_source(written, recorded):
    assert answers(written, recorded)


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        ("acme/net/aws", "registry.terraform.io/acme/net/google"),
        ("acme/net/aws", "app.terraform.io/acme/net/aws"),
        ("acme/net/aws//modules/vpc", "registry.terraform.io/acme/net/aws"),
        ("acme/net/aws", "./net"),
        ("github.com/acme/net?ref=v2", "git::https://github.com/acme/net.git?ref=v1"),
        ("github.com/acme/net", "git::https://github.com/acme/net.git?ref=v1"),
        ("github.com/fork/net", "git::https://github.com/acme/net.git"),
        ("github.com/acme/net//a", "git::https://github.com/acme/net.git//b"),
        ("https://host.example/get?id=2", "https://host.example/get?id=1"),
    ],
)
def test_other_sources(written, recorded):
    assert not answers(written, recorded)


@pytest.mark.parametrize(
    ("constraint", "allowed", "refused"),
    [
        ("1.2", "1.2.0", "1.2.1"),
        ("= v1.2.3", "1.2.3+build", "1.2.4"),
        ("~> 1.2", "1.10.0", "2.0.0"),
        ("~> 1.2", "1.2.0", "1.1.9"),
        ("~>1.2.3", "1.2.10", "1.3.0"),
        ("~> 1", "2.0.0", "0.9.0"),
        (">= 1.2, < 2, != 1.5.0", "1.9.0", "1.5.0"),
        ("> 1.2.0, <= 1.3", "1.3.0", "1.2.0"),
        ("2.0.0-rc1", "2.0.0-rc1", "2.0.0"),
        (">= 1.0", "3.0.0", "3.0.0-rc1"),
        ("latest, >= 2", "2.0.0", "1.0.0"),
    ],
)
def test_constraints(constraint, allowed, refused):
    assert answers("a/b/c", "a/b/c", constraint, allowed)
    assert not answers("a/b/c", "a/b/c", constraint, refused)


def test_a_request_is_shown_without_its_credentials():
    request = ModuleRequest("git::https://me:hunter2@host.example/net.git?sshkey=AAAA&ref=v1&token=t0p")
    assert str(request) == "git::https://host.example/net.git?sshkey=...&ref=v1&token=..."


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("tfr:///acme/net/aws?version=1.2.0", ("acme/net/aws", "1.2.0")),
        ("tfr:///acme/net/aws//.?version=1.2.0", ("acme/net/aws", "1.2.0")),
        ("tfr://host.example/acme/net/aws//modules/a?version=1", ("host.example/acme/net/aws//modules/a", "1")),
        ("git@host.example:acme/net.git//a?ref=v1", ("git@host.example:acme/net.git//a?ref=v1", "")),
    ],
)
def test_a_terragrunt_source(source, expected):
    assert terragrunt_request(source) == expected
