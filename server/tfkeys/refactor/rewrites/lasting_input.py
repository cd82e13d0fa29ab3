"""A flag or a number that decides which instances exist cannot be ephemeral: the state shows it anyway."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.cursor import Cursor, attribute_cursor
from tfkeys.refactor.editing import removal
from tfkeys.refactor.model import Edit, Proposal, Withheld
from tfkeys.refactor.project import Project
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    edits: dict[Edit, str] = {}
    for cursor in Cursor.of(site).upstream():
        address = cursor.target_address
        marking = attribute_cursor(cursor.scope, address, "ephemeral") if address else None
        if not (address and address.kind is AddressKind.VARIABLE and marking and marking.text == "true"):
            continue
        if cursor.at(cursor.head).value.kind not in ("bool", "number"):
            yield Withheld(
                f"remove ephemeral from {address}", "it may hold a secret, which saved plans would then hold too"
            )
            return
        edits[removal(marking.attribute, project)] = str(address)
    if edits:
        action = f"remove ephemeral from {', '.join(dict.fromkeys(edits.values()))}"
        yield Proposal(action, list(edits), "secrecy: saved plans hold its value")
