"""A reference also orders two blocks. Where a rewrite takes the last one away, `depends_on` keeps the order."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.graph import ancestors, is_resource
from tfkeys.evaluation.scopes import Module
from tfkeys.refactor.calls.trials import edited_plan
from tfkeys.refactor.cascades import SiteRewrite
from tfkeys.refactor.editing import added_dependencies
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.project import Project
from tfkeys.validation.sites import Site


def keeping_waits(rewrite: SiteRewrite) -> SiteRewrite:
    def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
        for proposal in rewrite(site, project):
            yield _with_waits(proposal, site, project) if isinstance(proposal, Proposal) else proposal

    return propose


def _with_waits(proposal: Proposal, site: Site, project: Project) -> Proposal:
    # On a data source or a call, `depends_on` would defer reads.
    if site.address.kind is not AddressKind.RESOURCE:
        return proposal

    def awaited(module: Module) -> list[str]:
        return [str(it[1]) for it in ancestors([(module, site.address)]) if it[0] is module and is_resource(it)]

    before = awaited(site.scope.module)
    written = [(project.text(span.path)[span.start : span.end], text) for span, text in proposal.edits]
    if not any(
        _mentions(old, name) > _mentions(new, name) for name in before for old, new in written
    ) and not _drops_a_local(written):
        return proposal
    plan = edited_plan(site.scope.plan, proposal.edits, project)
    scope = plan.scope_at(site.scope.path) if plan else None
    after = awaited(scope.module) if scope else before
    lost = [name for name in before if name not in after]
    block = site.scope.module.declared_block(site.address)
    return proposal._replace(edits=[*proposal.edits, added_dependencies(block, lost, project)]) if lost else proposal


def _mentions(text: str, address: str) -> int:
    """A key may be named after a resource, and refers to nothing."""
    return text.count(address) - text.count(f'"{address}')


def _drops_a_local(written: list[tuple[str, str]]) -> bool:
    return any(old.count("local.") > new.count("local.") for old, new in written)
