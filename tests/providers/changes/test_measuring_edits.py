"""The part of the table's script that measures edits, run against a provider written as a class."""

import pytest

from tfkeys.providers.schema import BlockSchema, Field
from tfkeys.values.types import BOOL, NUMBER, STRING
from tools.provider_table.changes.measuring import measure_changes
from tools.provider_table.changes.settling import settled
from tools.provider_table.changes.starting_values import starting_values
from tools.provider_table.samples import Complaint, Pending, Refused

DISK = BlockSchema(
    {
        "id": Field("c", STRING),
        "zone": Field("", STRING),
        "label": Field("o", STRING),
        "note": Field("o", STRING),
        "size": Field("o", NUMBER),
        "tier": Field("o", STRING),
        "broken": Field("o", BOOL),
        "revision": Field("c", NUMBER),
        "mount": Field("bo", BlockSchema({"host": Field("o", STRING), "mode": Field("o", STRING)}), "set"),
    }
)


class Disks:
    """A new zone or host replaces a disk, and so does a smaller size. A note is the same in any case."""

    is_older_sdk = False

    def complaints(self, given):
        is_valid = given["tier"] in (None, "hot", "cold")
        return [] if is_valid else [Complaint(("tier",), 'expected tier to be one of ["hot" "cold"]')]

    def plan(self, state, proposed, given):
        if given["broken"] is not None:
            raise Refused("no such thing")
        if state is None:
            return given | {"id": Pending.ANYTHING, "revision": Pending.ANYTHING}, []
        planned = dict(proposed)
        if str(state["note"]).lower() == str(planned["note"]).lower():
            planned["note"] = state["note"]
        if self.complaints(given) and isinstance(given["tier"], str):
            planned["tier"] = state["tier"]
        if state["label"] != planned["label"]:
            planned["revision"] = Pending.ANYTHING
        hosts = [[mount["host"] for mount in side["mount"] if mount["host"]] for side in (state, planned)]
        shrinks = (state["size"], planned["size"]) == (2, 1)
        forced = {"zone": state["zone"] != planned["zone"], "size": shrinks, "mount": hosts[0] != hosts[1]}
        return planned, [(name,) for name in forced if forced[name]]


def measured(provider):
    return measure_changes("acme", DISK, provider, starting_values("acme_disk"))


def facts(block):
    return {name: field.facts for name, field in block.fields.items()}


def test_each_argument_gets_its_effect():
    block = measured(Disks())
    assert facts(block) == {
        "id": {"update": "kept"},
        "zone": {"change": "replaces"},
        "label": {"change": "in-place"},
        "note": {"change": "in-place", "same": ["case"]},
        "size": {"change": "varies", "to-unknown": "in-place", "add": "in-place", "remove": "in-place"},
        # It shows a change only between the choices that validation lists.
        "tier": {"change": "in-place"},
        "broken": {},
        "revision": {"update": ["after", ["label"], []]},
        "mount": {"add": "by-content", "remove": "by-content"},
    }
    assert facts(block.fields["mount"].content) == {"host": {"change": "replaces"}, "mode": {"change": "in-place"}}


def test_a_made_up_state_that_is_always_replaced_proves_nothing():
    class Restless(Disks):
        def plan(self, state, proposed, given):
            return proposed | {"zone": f"{state and state['zone']}+"}, [("zone",)]

    with pytest.raises(Refused, match="it is replaced with no change, because of zone"):
        measured(Restless())


@pytest.mark.parametrize("needed", [["note"], ["note", "label"]])
def test_a_type_that_insists_on_optional_arguments(needed):
    class Insistent(Disks):
        def plan(self, state, proposed, given):
            for name in needed:
                if given[name] is None:
                    raise Refused(f"{name} must be set")
            return super().plan(state, proposed, given)

    assert facts(measured(Insistent()))["zone"] == {"change": "replaces"}


def test_an_argument_that_another_hides_is_tried_alone():
    class Hiding(Disks):
        def plan(self, state, proposed, given):
            return super().plan(state, proposed | ({"zone": state["zone"]} if state and given["note"] else {}), given)

    assert facts(measured(Hiding()))["zone"]["change"] == "replaces"


def settled_facts(type_name, *releases):
    found = settled({(major, 0, 0): {("resource", type_name): block} for major, block in enumerate(releases)})
    return [facts(types["resource", type_name]) for types in found.values()]


def test_an_argument_that_could_not_be_probed_takes_its_facts_from_another_release():
    probed = BlockSchema({name: Field("o", STRING, facts={"change": "replaces"}) for name in ("zone", "size")})
    unprobed = BlockSchema({"zone": Field("o", STRING), "size": Field("o", NUMBER)})
    assert settled_facts("acme_disk", probed, unprobed)[1] == {"zone": {"change": "replaces"}, "size": {}}


def test_a_rule_holds_only_from_the_release_in_which_not_every_change_replaces():
    old, new = (BlockSchema({"size": Field("o", NUMBER, facts={"change": seen})}) for seen in ("replaces", "in-place"))
    found = settled_facts("google_compute_disk", old, new)
    assert [release["size"]["change"] for release in found] == ["replaces", "varies"]
