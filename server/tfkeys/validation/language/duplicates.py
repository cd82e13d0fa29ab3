"""Finds what a module declares twice, and blocks of an override file that have nothing to override."""

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.module import declared_by, is_override_file
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.validation.violation import Violation

_DUPLICATE_ERRORS = {
    AddressKind.VARIABLE: "Duplicate variable declaration",
    AddressKind.LOCAL: "Duplicate local value definition",
    AddressKind.OUTPUT: "Duplicate output definition",
    AddressKind.MODULE: "Duplicate module call",
}


class _Declaration(NamedTuple):
    # An address, or for a block that a module may have only once, what that block is.
    subject: Address | str
    place: Place
    is_override: bool


@memoised
def duplicate_violations(shared: Scope) -> tuple[tuple[Block, Violation], ...]:
    """Return each duplicate declaration in a module, and each override of nothing, with its top-level block."""
    found = []
    first: dict[Address | str, Place] = {}
    for block in shared.module.definitions.written:
        if not isinstance(block, Block):
            continue
        for subject, place, is_override in _declarations(shared, block):
            if is_override:
                if subject not in first and _needs_a_base(subject):
                    found.append((block, _without_a_base(subject, place)))
            elif subject in first:
                found.append((block, _duplicate(subject, place, first[subject])))
            else:
                first[subject] = place
    return tuple(found)


@memoised
def _declarations(shared: Scope, block: Block) -> tuple[_Declaration, ...]:
    is_override = is_override_file(block.anchor.path)
    return tuple([_Declaration(subject, place, is_override) for subject, place in _subjects(block)])


def _subjects(block: Block) -> Iterator[tuple[Address | str, Place]]:
    for address, definition in declared_by(block):
        # An alias that is not plain text has its own violation, and must not pass for the default configuration.
        has_unread_alias = block.type == "provider" and "alias" in block.attributes and "." not in address.name
        if not has_unread_alias:
            yield address, definition.name_place if isinstance(definition, Attribute) else definition.header_place
    if block.type != "terraform":
        return
    for inner in block.blocks:
        if inner.type in ("backend", "cloud"):
            yield "`backend` or `cloud` block", inner.header_place
        elif inner.type == "required_providers":
            yield "`required_providers` block", inner.header_place
        elif inner.type == "provider_meta" and inner.labels:
            yield f"`provider_meta` block for {inner.labels[0]}", inner.header_place


def _needs_a_base(subject: Address | str) -> bool:
    if isinstance(subject, str) or subject.kind is AddressKind.CHECK:
        return False
    # Every provider has a default configuration, even if no block is written for it.
    return subject.kind is not AddressKind.PROVIDER or "." in subject.name


def _without_a_base(subject: Address | str, place: Place) -> Violation:
    message = (
        f"This file overrides `{subject}`, but no other file of the module declares it. "
        "Correct the name, or move the declaration to a file whose name does not end in `override.tf`."
    )
    return Violation(place, message, "Missing base definition to override", is_about_absence=True)


def _duplicate(subject: Address | str, place: Place, first: Place) -> Violation:
    related = first, "the first one is here"
    if isinstance(subject, str):
        message = f"A module can have only one {subject}, and this is its second. Merge the two, or remove one."
        return Violation(place, message, "Duplicate configuration block", related=related)
    advice = "Give one of them an `alias`" if subject.kind is AddressKind.PROVIDER else "Rename one of them"
    message = f"This module declares `{subject}` twice. {advice}, or remove it."
    error_name = _DUPLICATE_ERRORS.get(subject.kind, f"Duplicate {subject.kind} configuration")
    return Violation(place, message, error_name, related=related)
