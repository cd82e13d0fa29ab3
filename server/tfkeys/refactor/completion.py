"""Adds to a fix the further edits that it needs, which show only in a plan of the edited code."""

from collections.abc import Container, Iterator
from contextlib import suppress

from tfkeys.compare.reach import reach_of
from tfkeys.config.addresses import Address, AddressKind, InstanceAddress
from tfkeys.edit.editor import Editor
from tfkeys.edit.printer import CannotWrite
from tfkeys.evaluation.graph import ancestors, is_resource, upstream
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, PlanContext
from tfkeys.evaluation.verdicts import UNKNOWN_UNTIL_APPLY
from tfkeys.refactor.catalogue import FOLLOWERS
from tfkeys.refactor.model import DoesNotApply, Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.refactor.verify.trial import vertices_at
from tfkeys.semantics.forms import Reference
from tfkeys.validation.errors import site_errors
from tfkeys.validation.sites import Site, block_sites

_MAX_FOLLOWERS = 8


def with_same_waits(proposal: Proposal, site: Site, project: Project) -> Proposal:
    """Add `depends_on` to a proposed fix if it removes a resource's last reference to another, so that their
    order is kept.
    """
    edited = proposal.edited()
    proposal = proposal._replace(edit=edited)
    # On a data source or a call, `depends_on` would defer reads.
    if site.address.kind is not AddressKind.RESOURCE or proposal.stops_waiting_for or not edited.texts:
        return proposal
    scope = project.plan_after(site.scope.plan, edited.texts).scope_at(site.scope.path)
    if scope is None:
        return proposal
    still_awaited = _awaited(scope.module, site.address)
    lost = [address for address in _awaited(site.scope.module, site.address) if address not in still_awaited]
    implied = {above for address in lost for above in _awaited(site.scope.module, address)}
    editor = Editor(project.edited(edited.texts))
    if nearest := [Reference(scope, address) for address in lost if address not in implied]:
        editor.add_dependencies(scope, site.address, nearest)
    return proposal._replace(edit=edited._replace(texts=edited.texts | editor.result().texts))


def _awaited(module: Module, address: Address) -> list[Address]:
    """Return the resources of its own module that a block waits for."""
    return [above[1] for above in ancestors(upstream(module, address)) if above[0] is module and is_resource(above)]


def with_followers(first: Proposal, site: Site, project: Project) -> Proposal:
    """Extend a proposed fix with fixes for the errors that it uncovers, which the first error was hiding.

    The proposal comes back as it is if it uncovers nothing, or something that cannot be fixed.
    """
    plan, whole = site.scope.plan, first
    known = {error.block for error in site_errors(plan)}
    for _ in range(_MAX_FOLLOWERS):
        edited = whole.edited()
        uncovered = next(_failing_sites(plan, project.plan_after(plan, edited.texts), but=known), None)
        if uncovered is None:
            return whole
        following = _follower_for(uncovered, project.edited(edited.texts))
        if following is None:
            break
        whole = whole._replace(
            edit=edited._replace(texts=edited.texts | following.edited().texts),
            risk=whole.risk or following.risk,
            details=f"{whole.details} It also fixes {uncovered.address}, whose error this one was hiding.",
            rekeys=whole.rekeys or following.rekeys,
            adds_triggers_to=[*whole.adds_triggers_to, *following.adds_triggers_to],
        )
    return first


def _follower_for(site: Site, project: Project) -> Proposal | None:
    """Return a proposed fix for an error that an earlier fix uncovered, with its claims already checked, or None."""
    for rewrite in FOLLOWERS:
        with suppress(DoesNotApply, Unsafe, CannotWrite):
            for proposal in rewrite.propose(site, project):
                whole = with_same_waits(proposal, site, project)
                texts, claims = whole.edited()
                is_shown = not any(claim.doubt(project) for claim in (*proposal.relies_on, *claims))
                if texts and is_shown and not any(map(project.why_read_only, texts)):
                    return whole
    return None


def _failing_sites(before: PlanContext, after: Plan, but: Container[InstanceAddress]) -> Iterator[Site]:
    for module, address in vertices_at(after, reach_of(before, after).everything):
        if address in module.definitions.with_sites and module.address_of(address) not in but:
            for scope, _ in scopes_of(module):
                sites = block_sites(scope, address)
                yield from (
                    site for site in sites if (fault := site.verdict.fault) and fault.kind in UNKNOWN_UNTIL_APPLY
                )
