"""Fixes an unknown attribute that only repeats an argument, by using that argument, which a plan knows.

    aws_s3_bucket.logs.id           becomes     aws_s3_bucket.logs.bucket
    terraform_data.config.output    becomes     terraform_data.config.input

It assumes that the provider keeps the value as it is written.
"""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.providers.identifiers import formats_of
from tfkeys.providers.traits import argument_handed_back, zone_of_record
from tfkeys.refactor.identifiers.reads import attribute_reads
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.semantics.building import attribute
from tfkeys.semantics.forms import Expr, key_name
from tfkeys.semantics.origins import ResourceRead, resource_read
from tfkeys.semantics.references import attribute_at
from tfkeys.validation.sites import Site

ACTION = "Read the argument itself"


def propose(site: Site, project: Project, of_stored_values: bool = False) -> Iterator[Proposal]:
    """Propose to read a resource's argument in place of a computed attribute that only repeats it.

    With `of_stored_values` this is only for resources that hand a value back, such as `terraform_data`. Without, it is
    for all the others.
    """
    changes = []
    for found in attribute_reads(site):
        read = found.read
        is_stored = argument_handed_back(read.address.type, read.attribute) is not None
        if (
            not found.is_output
            and read.address.kind is AddressKind.RESOURCE
            and is_stored == of_stored_values
            and (name := _echoed_argument(read))
        ):
            changes.append((found, name))
    # What a downloaded module repeats too must not keep the caller from a fix of their own.
    changes = [change for change in changes if project.can_edit(change[0].expr)] or changes
    if changes:
        editor, (first, name) = Editor(project), changes[0]
        for found, argument in changes:
            editor.replace(found.expr, attribute(found.expr.owner, argument))
        details = f"The {first.name} of {first.read.address} is not known until apply, but it only repeats its {name}."
        yield Proposal(f"Read {name} in place of {first.name}", editor, (), "assumes that they stay equal", details)


def _echoed_argument(read: ResourceRead) -> str | None:
    scope, address = read.resource.scope, read.address
    for candidate in formats_of(address.type, read.attribute):
        argument = attribute_at(scope, address, candidate.echoed) if candidate.echoed else None
        if argument and (not candidate.requires or _is_fully_qualified(read, argument)):
            return candidate.echoed
    return None


def _is_fully_qualified(record: ResourceRead, name: Expr) -> bool:
    """Return whether the block shows that a DNS record's name ends in its zone's, and is in lower case."""
    arguments = zone_of_record(record.address.type, record.attribute)
    zone_id = attribute_at(record.resource.scope, record.address, arguments[0]) if arguments else None
    zone = resource_read(zone_id) if zone_id else None
    zone_name = attribute_at(zone.resource.scope, zone.address, arguments[1]) if zone and arguments else None
    own, suffix = key_name(name), key_name(zone_name)
    return bool(own and suffix and own == own.lower() and f".{own}".endswith(f".{suffix.rstrip('.')}"))
