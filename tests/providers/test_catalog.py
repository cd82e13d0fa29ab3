"""Which schema a type gets: a measured release's, the user's own, or none."""

import os
import pickle

import pytest

from providers.fakes import LATER, Blocks, plain, planned, request
from tfkeys.providers import table
from tfkeys.providers.catalog import Catalog
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import STRING, map_of, object_of

COMPUTED = {"type": "string", "computed": True}
OPTIONAL = {"type": "string", "optional": True}


def document(address, type_name, **block):
    return {"provider_schemas": {address: {"resource_schemas": {type_name: {"block": block}}}}}


ACME = document(
    "example.com/acme/acme",
    "acme_thing",
    attributes={
        "id": COMPUTED | OPTIONAL,
        "url": COMPUTED,
        "size": COMPUTED | OPTIONAL,
        "note": OPTIONAL,
        "token": COMPUTED | {"sensitive": True},
        "ports": {
            "optional": True,
            "nested_type": {"nesting_mode": "map", "attributes": {"name": OPTIONAL, "address": COMPUTED}},
        },
    },
    block_types={"disk": {"nesting_mode": "single", "block": {"attributes": {"name": OPTIONAL, "serial": COMPUTED}}}},
)


def test_the_table_is_small_and_has_every_provider():
    assert os.path.getsize(table.PATH) < 2_000_000
    names = "aws azurerm cloudinit external google kubernetes local null random time tls"
    assert all(map(table.releases, names.split()))


def test_names_and_type():
    asked = request("null_resource")
    assert Catalog().attribute_names(asked) == ["id", "triggers"]
    assert Catalog().validation_type(asked) == object_of({"id": STRING, "triggers": map_of(STRING)})


@pytest.mark.parametrize(
    ("version", "name", "present"),
    [((3, 0, 0), "enable_classiclink", True), ((5, 0, 0), "enable_classiclink", False), ((5, 999, 0), "region", False)]
    + [(version, "region", True) for version in ((6, 0, 0), (9, 0, 0), None)],
)
def test_the_release_of_the_same_major_version_is_taken(version, name, present):
    assert (name in Catalog().attribute_names(request("aws_vpc", version=version))) is present


@pytest.mark.parametrize(
    ("version", "expected"),
    [((4, 67, 0), None), ((5, 20, 0), ("unknown", "opaque")), ((5, 100, 0), "unknown"), ((6, 0, 0), "unknown")],
)
def test_an_attribute_that_turned_unknown_between_two_releases(version, expected):
    assert plain(planned("aws_lb.name_prefix", version=version)) == expected


def test_a_type_that_was_removed_comes_from_an_older_release():
    assert plain(planned("aws_opsworks_stack.stack_endpoint")) == "unknown"


def test_google_serves_google_beta():
    assert plain(planned("google_compute_network.self_link", provider="hashicorp/google-beta")) == "unknown"


@pytest.mark.parametrize("asked", [request("acme_thing"), request("aws_zzz"), request("aws_vpc", provider="acme/aws")])
def test_a_type_in_no_table(asked):
    catalog = Catalog()
    assert (catalog.attribute_names(asked), catalog.validation_type(asked)) == (None, None)
    assert [plain(catalog.attribute(asked, name)) for name in ("id", "arn")] == ["unknown", "unknown"]
    other = catalog.attribute(asked, "url")
    assert (plain(other), other.data.cause.kind) == (("unknown", "opaque"), CauseKind.NO_SCHEMA)


@pytest.mark.parametrize(
    ("given", "expected"),
    [("x", "x"), ({"a": LATER}, {"a": "unknown"}), ([LATER], ["unknown"]), (["a"], "opaque"), (Blocks({}), "opaque")],
)
@pytest.mark.parametrize("type_name", ["acme_thing", "aws_vpc"])
def test_an_argument_in_no_schema(type_name, given, expected):
    assert plain(planned(f"{type_name}.novel", {"novel": given})) == expected


def test_an_unset_name_that_a_listed_type_lacks_is_opaque():
    value = planned("aws_vpc.novel")
    assert (plain(value), value.data.cause.kind) == ("opaque", CauseKind.NO_SCHEMA)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("id", "unknown"),
        ("url", "unknown"),
        ("size", ("unknown", "opaque")),
        ("note", "opaque"),
        ("ports", {"web": {"name": "80", "address": "unknown"}}),
        ("disk", {"name": "root", "serial": "unknown"}),
    ],
)
def test_a_supplied_schema(name, expected):
    asked = request("acme_thing", {"ports": {"web": {"name": 80}}, "disk": Blocks({"name": "root"})})
    assert plain(Catalog([ACME]).attribute(asked, name)) == expected


def test_a_catalog_can_be_sent_to_another_process():
    catalog = pickle.loads(pickle.dumps(Catalog([ACME])))
    assert catalog.attribute(request("acme_thing"), "token").marks.sensitive.message == "token"


def test_a_supplied_schema_keeps_the_measured_facts():
    attributes = {"instance_tenancy": OPTIONAL, "novel": COMPUTED, "owner_id": OPTIONAL}
    catalog, asked = Catalog([document("hashicorp/aws", "aws_vpc", attributes=attributes)]), request("aws_vpc")
    assert [plain(catalog.attribute(asked, name)) for name in attributes] == ["default", "unknown", "opaque"]


def test_a_configuration_with_no_providers_has_an_empty_schema():
    assert Catalog([{"format_version": "1.0"}]).attribute_names(request("acme_thing")) is None


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ([], "not the output of `terraform providers schema -json`"),
        ({}, "not the output of `terraform providers schema -json`"),
        ({"format_version": "1.2", "planned_values": {}}, "looks like a plan or a state"),
        ({"provider_schemas": []}, 'expected an object for "provider_schemas"'),
        ({"provider_schemas": {"a": {"resource_schemas": {"a_b": {}}}}}, "expected an object for a_b"),
        (document("a", "a_b", attributes={"c": {}}), "a_b.c has no valid type"),
        (document("a", "a_b", attributes={"c": {"type": ["bag", "string"]}}), "a_b.c has no valid type"),
        (document("a", "a_b", block_types={"c": {"block": {}}}), "a_b.c has no valid nesting_mode"),
    ],
)
def test_a_document_of_another_shape_is_refused(wrong, message):
    with pytest.raises(ValueError, match=message):
        Catalog([wrong])


def test_the_table_says_how_many_nested_blocks_a_type_takes():
    fields = table.load("aws", "resource", "aws_eks_cluster", (5, 100, 0)).fields
    limits = {name: (fields[name].min_items, fields[name].max_items) for name in ("vpc_config", "access_config")}
    assert limits == {"vpc_config": (1, 1), "access_config": (0, 1)}
