"""The script that makes the table, run against providers written as functions."""

import pytest

from tfkeys.providers import table
from tfkeys.providers.schema import BlockSchema, Field
from tfkeys.values.types import NUMBER, STRING, map_of
from tools.provider_table import wire
from tools.provider_table.choices import find_choices
from tools.provider_table.measure import measure
from tools.provider_table.packing import pack
from tools.provider_table.samples import Complaint, Pending, Refused, has_pending

LATER = Pending.ANYTHING
THING = BlockSchema(
    {
        "name": Field("", STRING),
        "zone": Field("oc", STRING),
        "size": Field("o", NUMBER),
        "tags": Field("o", map_of(STRING)),
        "id": Field("oc", STRING),
        "email": Field("c", STRING),
        "disk": Field("bo", BlockSchema({"kind": Field("o", STRING), "serial": Field("c", STRING)}), "list"),
    }
)


def plan_thing(given):
    name, zone = given["name"], given["zone"] or "telltale"
    disks = given["disk"]
    if disks is not LATER:
        disks = [{"kind": "ssd" if disk["kind"] is None else disk["kind"], "serial": LATER} for disk in disks]
    return given | {
        "name": name if name is LATER else name.lower(),
        "zone": zone,
        "size": 8 if given["size"] is None else given["size"],
        "tags": LATER if has_pending(given["tags"]) else given["tags"],
        "id": Pending.NOT_NULL,
        "email": LATER if LATER in (name, zone) else f"{name}@{zone}",
        "disk": disks or LATER,
    }


def facts(block):
    return {name: field.facts for name, field in block.fields.items()}


def test_facts_of_a_type():
    measured = measure(THING, plan_thing, {"zone": "telltale"}, {})
    assert facts(measured) == {
        "name": {"known": "lower"},
        "zone": {"unset": ["setting", "zone"], "empty": "opaque"},
        "size": {"unset": ["value", 8]},
        "tags": {"partial": "unknown"},
        "id": {"unset": "not-null"},
        "email": {"unset": "opaque", "unknown:name": "unknown", "unknown:zone": "unknown"},
        "disk": {"unset": "unknown"},
    }
    assert facts(measured.fields["disk"].content) == {"kind": {"unset": ["value", "ssd"]}, "serial": {}}


def test_a_type_that_insists_on_an_optional_argument():
    def plan(given):
        if given["size"] is None:
            raise Refused("size must be set")
        return plan_thing(given)

    measured = facts(measure(THING, plan, {}, {}))
    assert (measured["size"], measured["disk"]) == ({"unset": "opaque"}, {"unset": "unknown"})


def test_a_choice_that_makes_an_attribute_known():
    def plan(given):
        return plan_thing(given) | {"id": "fixed" if given["zone"] == "global" else LATER}

    complaint = 'expected zone to be one of ["local" "global"], got sample-zone: '
    messages = [complaint, "expected disk.0.kind to be one of [ssd], got x: "]
    choices = find_choices(THING, lambda _: [Complaint((), message) for message in messages])
    assert choices == {"zone": ["local", "global"]}
    assert facts(measure(THING, plan, {}, choices))["id"] == {"set:zone": "opaque"}


def test_a_type_that_never_plans():
    def plan(given):
        raise Refused("no cluster")

    with pytest.raises(Refused, match="no cluster"):
        measure(THING, plan, {}, {})


@pytest.fixture
def table_file(tmp_path, monkeypatch):
    caches = (table.load, table._index, table._chunk)
    monkeypatch.setattr(table, "PATH", str(tmp_path / "table.bin"))
    for cached in caches:
        cached.cache_clear()
    yield tmp_path / "table.bin"
    for cached in caches:
        cached.cache_clear()


def test_a_packed_table_reads_back(table_file):
    measured = measure(THING, plan_thing, {}, {})
    new = {("resource", f"acme_thing_{number}"): measured for number in range(1000)}
    table_file.write_bytes(pack({"acme": {(2, 0, 0): new, (1, 0, 0): {("data", "acme_old"): THING}}}))
    assert table.releases("acme") == [(1, 0, 0), (2, 0, 0)]
    for mode, name in new:
        loaded = table.load("acme", mode, name, (2, 0, 0))
        assert (loaded.type, facts(loaded)) == (THING.type, facts(measured))
    assert table.load("acme", "data", "acme_old", (1, 0, 0)).type == THING.type
    assert table.load("acme", "data", "acme_old", (2, 0, 0)) is None
    assert table.load("acme", "resource", "acme_thing", (2, 0, 0)) is None


def test_protocol_buffers():
    assert wire.encode({2: b"testing"}) == b"\x12\x07testing"
    assert list(wire.decode(b"\x08\x96\x01" + wire.encode({4: b"x" * 300}))) == [(1, b"150"), (4, b"x" * 300)]
