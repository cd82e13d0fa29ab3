"""An attribute that only repeats a configured value is replaced by that value."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address
from tfkeys.providers.identifiers import formats_of
from tfkeys.refactor.cursor import Cursor, attribute_cursor
from tfkeys.refactor.model import Edit, Proposal
from tfkeys.refactor.origins import attribute_read
from tfkeys.refactor.project import Project
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Block
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project, waiting: bool = False) -> Iterator[Proposal]:
    """With `waiting`, only for terraform_data; without, for everything else."""
    found: dict[Edit, str] = {}
    for cursor in Cursor.of(site).upstream():
        read = attribute_read(cursor)
        if read is None or waiting != (read[1].type == "terraform_data"):
            continue
        reader, address, name = read
        step = _step_named(cursor, name)
        argument = _echoed_argument(reader.scope.module.declared_block(address), name)
        if not (step and argument):
            continue
        if step.name != "fqdn" or _is_fully_qualified(reader, address):
            action = f"use {address}.{argument} in place of its {step.name}, which repeats it"
            found[cursor.at(step).becomes(f".{argument}")] = action
    # What a downloaded module also repeats must not keep the caller from a fix of their own.
    if edits := [edit for edit in found if not project.why_read_only(edit.span.path)] or list(found):
        yield Proposal(found[edits[0]], edits, "assumes that the provider keeps the value as it is written")


def _step_named(cursor: Cursor, name: str) -> nodes.Attr | None:
    steps = (it for step in cursor.rest for it in (step.steps if isinstance(step, nodes.Splat) else [step]))
    return next((it for it in steps if isinstance(it, nodes.Attr) and it.name == name), None)


def _echoed_argument(block: Block, attribute: str) -> str | None:
    formats = formats_of(block.labels[0], attribute) if block.type == "resource" else []
    return next((it.echoed for it in formats if it.echoed in block.attributes), None)


def _is_fully_qualified(cursor: Cursor, address: Address) -> bool:
    """Route 53 adds the zone's name to a record's unless it is there, and lowers its case."""
    zone_id, own = (attribute_cursor(cursor.scope, address, it) for it in ("zone_id", "name"))
    zone_address = zone_id.through_locals().target_address if zone_id else None
    zone = attribute_cursor(cursor.scope, zone_address, "name") if zone_address else None
    name, zone_name = own and own.value.data, zone and zone.value.data
    if not (isinstance(name, str) and isinstance(zone_name, str)):
        return False
    return name == name.lower() and f".{name}".endswith(f".{zone_name.rstrip('.')}")
