"""Finds the places that read a computed attribute, and replaces them with another expression."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.graph import ancestors
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import all_modules, scopes_of
from tfkeys.evaluation.worlds import NewEnvironment
from tfkeys.providers.traits import looks_nothing_up
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import unsettled_parts
from tfkeys.semantics.facts import instances_in, may_be_unknown
from tfkeys.semantics.forms import Access, Constant, Expr, Reference, key_name
from tfkeys.semantics.origins import ResourceRead, only_origin, origins
from tfkeys.semantics.references import Codebase, refers_to
from tfkeys.validation.sites import Site, judged_again
from tfkeys.values.provenance import Cause, CauseKind

_MAX_ORIGINS = 20


class AttributeRead(NamedTuple):
    """An expression such as `holder.name` that gives a managed resource's attribute, directly or through a
    module's output.
    """

    expr: Access
    name: str
    read: ResourceRead

    @property
    def is_output(self) -> bool:
        return self.read.resource.scope is not self.expr.where.scope


class NoDormantLookup(NamedTuple):
    """The claim that no data source which is switched off today could look a resource up before it exists.

    Verification finds those that have instances. One that has none would be read early once an input switches it on.
    """

    resource: Reference

    def doubt(self, codebase: Codebase) -> str | None:
        wanted = self.resource.scope.module, self.resource.address
        for module in all_modules(self.resource.scope.plan.root.module):
            for lookup in module.definitions.of_kind(AddressKind.DATA):
                if looks_nothing_up(lookup.type) or wanted not in ancestors([(module, lookup)]):
                    continue
                if not any(expansion(scope, lookup).instances for scope, _ in scopes_of(module)):
                    return (
                        f"After the fix, {module.address_of(lookup)} could be read before {self.resource.address} "
                        "exists, once an input gives it an instance."
                    )
        return None


def attribute_reads(site: Site) -> Iterator[AttributeRead]:
    """Yield the reads of resource attributes from which a `for_each` or `count` gets its unknown values."""
    for part in unsettled_parts(site):
        if not (isinstance(part, Access) and (name := key_name(part.key))):
            continue
        holder = only_origin(part.owner, stop_at=[AddressKind.MODULE, AddressKind.VARIABLE])
        block = refers_to(holder.expr, AddressKind.RESOURCE, AddressKind.DATA, AddressKind.MODULE) if holder else None
        if not (holder and block) or len(holder.path) != bool(instances_in(block)):
            continue
        found = [
            origin for origin in origins(part, stop_at=[AddressKind.VARIABLE]) if not isinstance(origin.expr, Constant)
        ]
        read = found[0].read if len(found) == 1 else None
        if read and len(read.path) == 1 and may_be_unknown(part):
            yield AttributeRead(part, name, read)


def blocking_origins(site: Site) -> list[Cause]:
    """Return every computed attribute that makes a `for_each` or `count` unknown.

    The list is empty if anything else does too.
    """
    # A value records one cause, so take each resource as applied in turn until the site plans.
    plan, fault = site.scope.plan, site.verdict.fault
    found: dict[InstanceAddress, Cause] = {}
    while fault:
        origin = fault.cause.origin if fault.cause else None
        if not (origin and origin.subject and origin.kind is CauseKind.COMPUTED):
            return []
        if origin.subject in found or len(found) == _MAX_ORIGINS:
            return []
        found[origin.subject] = origin
        applied = plan.variant(NewEnvironment(targeted=frozenset(found)))
        fault = next((again.verdict.fault for again in judged_again(site, applied) if again.verdict.fault), None)
    return list(found.values())


def blocking_reads(site: Site, project: Project) -> list[AttributeRead]:
    """Return the editable expressions that read the computed attributes which make a `for_each` or `count` unknown.

    For each attribute, the read nearest to the resource is chosen.
    """
    wanted = {(origin.subject.without_keys, origin.name) for origin in blocking_origins(site) if origin.subject}

    def is_wanted(found: AttributeRead) -> bool:
        resource = found.read.resource
        return (
            resource.scope.module.address_of(resource.address),
            f"{resource.address}.{found.read.attribute}",
        ) in wanted

    reads = [found for found in attribute_reads(site) if project.can_edit(found.expr) and is_wanted(found)]
    return [found for found in reads if not found.is_output or not project.can_edit(found.read.resource)]


def respell(found: AttributeRead, new: Expr, comment: str, editor: Editor) -> None:
    """Replace a read of an attribute by another expression.

    For a single-instance block, put that in a local with a comment.
    """
    block = found.expr.owner
    is_switchable = (
        isinstance(block, Reference)
        and any("enabled" in inner.attributes for inner in block.scope.module.declared_block(block.address).blocks)
        if refers_to(block, AddressKind.RESOURCE, AddressKind.MODULE)
        else True
    )
    if isinstance(block, Reference) and not is_switchable:
        address = block.address
        label = "" if address.type and address.name in ("this", "default", "main") else address.name
        words = f"{label}_{address.type.rpartition('_')[2]}_{found.name}".replace("-", "_").split("_")
        name = "_".join(dict.fromkeys(filter(None, words)))
        new = editor.add_local(block.scope, address, name, new, comment.format(f"{address}.{found.name}"), before=False)
    editor.replace(found.expr, new)
