"""An attribute that only repeats a configured value is replaced by that value."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address
from tfkeys.fixes.cursor import Cursor
from tfkeys.fixes.model import Edit, Proposal
from tfkeys.fixes.project import Project
from tfkeys.planning.sites import Site
from tfkeys.providers.identifiers import formats_of
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Block


def propose(site: Site, project: Project, waiting: bool = False) -> Iterator[Proposal]:
    """With `waiting`, only for terraform_data; without, for everything else."""
    found: dict[Edit, str] = {}
    for cursor in Cursor.of(site).upstream():
        address, block, steps = cursor.target_address, cursor.target_block, cursor.rest
        if not (address and block and steps) or waiting != (address.type == "terraform_data"):
            continue
        if "count" in block.attributes or "for_each" in block.attributes:
            steps = steps[0].steps if isinstance(steps[0], nodes.Splat) else steps[1:]
        step = steps[0] if steps else None
        if not isinstance(step, nodes.Attr) or not (argument := _echoed_argument(block, step.name)):
            continue
        if step.name != "fqdn" or _is_fully_qualified(cursor, address):
            action = f"use {address}.{argument} in place of its {step.name}, which repeats it"
            found[cursor.at(step).becomes(f".{argument}")] = action
    # What a downloaded module also repeats must not keep the caller from a fix of their own.
    if edits := [edit for edit in found if not project.why_read_only(edit.span.path)] or list(found):
        yield Proposal(found[edits[0]], edits, "assumes that the provider keeps the value as it is written")


def _echoed_argument(block: Block, attribute: str) -> str | None:
    formats = formats_of(block.labels[0], attribute) if block.type == "resource" else []
    return next((it.echoed for it in formats if it.echoed in block.attributes), None)


def _is_fully_qualified(cursor: Cursor, address: Address) -> bool:
    """Route 53 adds the zone's name to a record's unless it is there, and lowers its case."""

    def argument(owner: Address | None, name: str) -> Cursor | None:
        block = cursor.scope.module.block(owner) if owner else None
        attribute = block.attributes.get(name) if block else None
        return Cursor(cursor.scope, owner, attribute, attribute.tree) if owner and attribute else None

    zone_id, own = argument(address, "zone_id"), argument(address, "name")
    zone = argument(zone_id.through_locals().target_address, "name") if zone_id else None
    name, zone_name = own and own.value.data, zone and zone.value.data
    if not (isinstance(name, str) and isinstance(zone_name, str)):
        return False
    return name == name.lower() and f".{name}".endswith(f".{zone_name.rstrip('.')}")
