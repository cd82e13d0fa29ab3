"""A block that fails hides the errors of the blocks that read it. A fix that would uncover one takes in its fix too."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from tfkeys.compare.reach import reach_of
from tfkeys.config.addresses import InstanceAddress
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import PlanContext
from tfkeys.evaluation.verdicts import UNKNOWN_UNTIL_APPLY
from tfkeys.refactor.editing import applied
from tfkeys.refactor.model import Edit, Proposal, Withheld
from tfkeys.refactor.project import Project
from tfkeys.refactor.proof.trial import vertices_at
from tfkeys.syntax.lines import split_lines
from tfkeys.syntax.places import Span
from tfkeys.validation.errors import site_errors
from tfkeys.validation.sites import Site, block_sites

SiteRewrite = Callable[[Site, Project], Iterable[Proposal | Withheld]]

_MAX_STEPS = 8


def with_cascades(rewrite: SiteRewrite, followers: Sequence[SiteRewrite]) -> SiteRewrite:
    def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
        for proposal in rewrite(site, project):
            yield _completed(proposal, site, followers, project) if isinstance(proposal, Proposal) else proposal

    return propose


def _completed(first: Proposal, site: Site, followers: Sequence[SiteRewrite], project: Project) -> Proposal:
    """The proposal as it is, if it uncovers nothing or something that cannot be fixed."""
    plan = site.scope.plan
    known = {error.block for error in site_errors(plan)}
    texts, risks = applied(first.edits, project) if _is_ours(first, project) else None, [first.risk]
    for step in range(_MAX_STEPS if texts else 0):
        assert texts is not None
        trial = project.edited(texts)
        uncovered = _failing_sites(plan, trial, but=known)
        if not uncovered:
            risk = "; ".join(dict.fromkeys(filter(None, risks)))
            action = f"{first.action}, and fix the blocks that read them"
            return (
                first._replace(action=action, edits=_as_edits(texts, project), risk=risk, rekeys=True)
                if step
                else first
            )
        proposals = (it for follower in followers for it in follower(uncovered[0], trial))
        following = next((it for it in proposals if isinstance(it, Proposal) and _is_ours(it, trial)), None)
        if following is None or (more := applied(following.edits, trial)) is None:
            break
        texts, risks = texts | more, [*risks, following.risk]
    return first


def _is_ours(proposal: Proposal, project: Project) -> bool:
    return not any(project.why_read_only(edit.span.path) for edit in proposal.edits)


def _failing_sites(plan: PlanContext, trial: Project, but: Container[InstanceAddress]) -> list[Site]:
    edited = Plan(plan.setup._replace(sources=trial.snapshot.sources), plan.inputs, plan.world, plan.workspace)
    reached = [
        it for it in vertices_at(edited, reach_of(plan, edited).everything) if it[0].address_of(it[1]) not in but
    ]
    return [
        site
        for module, address in reached
        if address in module.definitions.with_sites
        for scope, _ in scopes_of(module)
        for site in block_sites(scope, address)
        if site.verdict.fault and site.verdict.fault.kind in UNKNOWN_UNTIL_APPLY
    ]


def _as_edits(texts: Mapping[str, str], project: Project) -> list[Edit]:
    edits = []
    for path, text in texts.items():
        old, new = split_lines(project.text(path)), split_lines(text)
        starts = [0, *accumulate(map(len, old))]
        for change, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change != "equal":
                edits.append(Edit(Span(path, starts[first], starts[last]), "".join(new[new_first:new_last])))
    return edits
