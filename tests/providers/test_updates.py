"""Which arguments replace a resource, and what an update in place leaves unknown."""

import pytest

from providers.fakes import Blocks, request
from tfkeys.providers.catalog import Catalog
from tfkeys.providers.schema import Block, Field
from tfkeys.providers.updates import AfterUpdate
from tfkeys.values.types import BOOL, NUMBER, STRING
from tools.provider_table.samples import Pending, Refused
from tools.provider_table.updates import measure_updates

KEPT, UNKNOWN = AfterUpdate.KEPT, AfterUpdate.UNKNOWN


@pytest.mark.parametrize(
    ("type_name", "written", "argument", "expected"),
    [
        ("terraform_data", {}, "triggers_replace", True),
        ("terraform_data", {}, "input", False),
        ("null_resource", {}, "triggers", True),
        ("random_id", {"byte_length": 4}, "byte_length", True),
        ("time_sleep", {}, "create_duration", False),
        ("tls_self_signed_cert", {}, "early_renewal_hours", False),
        ("tls_self_signed_cert", {"subject": Blocks({"common_name": "a"})}, "subject.common_name", True),
        # Computed, so that taking it out may leave it as it is.
        ("time_static", {"rfc3339": "2030-01-01T00:00:00Z"}, "rfc3339", True),
        ("time_static", {}, "rfc3339", None),
        ("time_static", {"rfc3339": None}, "rfc3339", None),
        ("random_id", {}, "no_such_argument", None),
        ("random_id", {}, "keepers.inside", None),
        ("acme_thing", {}, "name", None),
    ],
)
def test_replacement(type_name, written, argument, expected):
    assert Catalog().forces_replacement(request(type_name, written), argument) is expected


@pytest.mark.parametrize(
    ("type_name", "attribute", "changed", "expected"),
    [
        ("terraform_data", "id", ["input"], KEPT),
        ("terraform_data", "output", ["input"], UNKNOWN),
        ("github_team", "slug", ["description", "name"], UNKNOWN),
        ("github_team", "slug", ["description"], KEPT),
        ("github_team", "slug", ["added_in_a_later_release"], None),
        ("github_team", "node_id", ["name"], KEPT),
        ("helm_release", "id", ["values"], UNKNOWN),
        ("time_offset", "day", ["offset_days"], None),
        ("acme_thing", "id", ["name"], KEPT),
        ("acme_thing", "url", ["name"], None),
    ],
)
def test_an_attribute_after_an_update(type_name, attribute, changed, expected):
    assert Catalog().after_update(request(type_name), attribute, changed) is expected


DISK = Block(
    {
        "id": Field("c", STRING),
        "zone": Field("", STRING),
        "label": Field("o", STRING),
        "note": Field("o", STRING),
        "size": Field("o", NUMBER),
        "image": Field("o", STRING),
        "broken": Field("o", BOOL),
        "revision": Field("c", NUMBER),
        "mount": Field("bo", Block({"host": Field("o", STRING), "mode": Field("o", STRING)}), "set"),
    }
)


def create_disk(given):
    if given["broken"]:
        raise Refused("no such thing")
    return given | {"id": Pending.ANYTHING, "revision": Pending.ANYTHING}


def update_disk(state, proposed, given):
    create_disk(given)
    planned = proposed | {"image": state["image"]}
    hosts = [[mount["host"] for mount in side["mount"] if mount["host"]] for side in (state, planned)]
    shrinks = (state["size"], planned["size"]) == (2, 1)
    forced = {"zone": state["zone"] != planned["zone"], "size": shrinks, "mount": hosts[0] != hosts[1]}
    if state["label"] != planned["label"]:
        planned["revision"] = Pending.ANYTHING
    return planned, [(name,) for name in forced if forced[name]]


def test_measuring_updates():
    measured = measure_updates(DISK, create_disk, update_disk, {})
    assert {name: field.facts for name, field in measured.fields.items()} == {
        "id": {"update": "kept"},
        "zone": {"change": "replaces"},
        "label": {"change": "in-place"},
        "note": {"change": "in-place"},
        "size": {},  # only when it shrinks
        "image": {},  # the provider ignores changes
        "broken": {},
        "revision": {"update": ["after", ["label"], []]},
        "mount": {},
    }
    inside = measured.fields["mount"].content.fields
    assert (inside["host"].facts, inside["mode"].facts) == ({"change": "replaces"}, {"change": "in-place"})


def test_a_made_up_state_that_is_always_replaced_proves_nothing():
    def update(state, proposed, given):
        return proposed | {"zone": "elsewhere"}, [("zone",)]

    assert not any(field.facts for field in measure_updates(DISK, create_disk, update, {}).fields.values())


@pytest.mark.parametrize("needed", [["note"], ["note", "label"]])
def test_a_type_that_insists_on_optional_arguments(needed):
    def create(given):
        if any(given[name] is None for name in needed):
            raise Refused("it must be set")
        return create_disk(given)

    assert measure_updates(DISK, create, update_disk, {}).fields["zone"].facts == {"change": "replaces"}


def test_an_argument_that_another_hides_is_tried_alone():
    def update(state, proposed, given):
        return update_disk(state, proposed | ({"zone": state["zone"]} if given["note"] else {}), given)

    assert measure_updates(DISK, create_disk, update, {}).fields["zone"].facts == {"change": "replaces"}


@pytest.mark.parametrize("version", [(5, 90, 0), None])
def test_the_clouds(version):
    def replaces(type_name, argument):
        return Catalog().forces_replacement(request(type_name, {argument: "x"}, version=version), argument)

    assert [replaces("aws_subnet", name) for name in ("cidr_block", "tags")] == [True, False]
    assert replaces("aws_instance", "user_data") is None
