"""A proposal becomes a fix only if the finding goes, no other appears, and every instance survives."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from tfkeys.checks.model import Finding
from tfkeys.config.addresses import STAND_IN, Address
from tfkeys.fixes.editing import applied, with_ending
from tfkeys.fixes.matching import INSTANCE_KEY, Mismatch, Snapshot, Unexplained, moves_between
from tfkeys.fixes.model import DISPLAY_ONLY, SAFE, UNSAFE, Fix, Proposal
from tfkeys.fixes.moved import chained, moved_blocks, moved_template
from tfkeys.fixes.project import Project
from tfkeys.fixes.reach import reach_of
from tfkeys.fixes.simulation import PLACEHOLDER, State, after_moves, snapshot, with_key, written_moves
from tfkeys.planning.errors import PlanError
from tfkeys.planning.plan import Plan
from tfkeys.planning.sites import block_sites
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import CauseKind
from tfkeys.workspace.disk import InputError

_FIRST_WITH_MOVED = (1, 1, 0)

# By folder, the blocks that a proposal could change.
Reached = Mapping[str, Collection[Address]]


class _Before(NamedTuple):
    """A root as it was: for each environment, with no state and then with each state."""

    plans: Sequence[Plan]
    states: Sequence[State]
    snapshots: Mapping[tuple[int, int | None], Snapshot]
    written: list[tuple[str, str]]


class _Moves(NamedTuple):
    certain: dict[str, str]
    # Those whose old keys only a state would have.
    guessed: dict[str, str]


def verified(proposal: Proposal, finding: Finding, error: PlanError, project: Project) -> Fix | None:
    """None if the proposal does not work. One that works, but that we may not apply, is display-only."""
    texts = applied(proposal.edits, project)
    if not texts or any(path.endswith(".json") for path in texts):
        return None
    read_only = next(filter(None, map(project.why_read_only, texts)), None)
    others = [root for path in texts for root in project.roots_using(path)]
    roots = list(dict.fromkeys([finding.root, *(() if read_only else others)]))
    compared = roots if proposal.touches_values and not read_only else []
    try:
        with error.scope.memo.budget():
            folders = _reached(proposal, finding, error, project) if compared else {}
            tallies = {root: _tally(project, root) for root in roots}
            before = {root: _before(project, root, folders) for root in compared}
            trial = project.edited(texts)
            if not _is_gone(finding, error, tallies[finding.root], trial):
                return None
            if any(_tally(trial, root) - tallies[root] for root in roots):
                return None
            moves = {root: _moves(old._replace(plans=_plans(trial, root)), folders) for root, old in before.items()}
        for old in before.values() if proposal.rekeys else ():
            _require_listed(str(error.address), old)
        if read_only:
            return Fix(f"{read_only[0].upper()}{read_only[1:]}: {proposal.action}", DISPLAY_ONLY)
        return _completed(proposal, finding, texts, moves, before, project)
    except Unexplained as reason:
        return Fix(f"By hand, {proposal.action}, with moved blocks; tfkeys will not, since {reason}", DISPLAY_ONLY)
    except (Mismatch, LimitError):
        return None


def _reached(proposal: Proposal, finding: Finding, error: PlanError, project: Project) -> Reached:
    paths = {os.path.dirname(path): path for path in (finding.site.path, *(edit.span.path for edit in proposal.edits))}
    site = [error.address]
    return {
        folder: reach_of(proposal.edits, module, site if folder == os.path.dirname(finding.site.path) else ())
        for folder, path in paths.items()
        for module in project.modules_at(path)[:1]
    }


def _tally(project: Project, root: str) -> Counter[tuple[str, str]]:
    return Counter(
        (finding.code, finding.block or finding.site.path) for finding in project.snapshot.report(root).findings
    )


def _is_gone(finding: Finding, error: PlanError, before: Counter[tuple[str, str]], project: Project) -> bool:
    key, site = (finding.code, finding.block), error.site
    if site is None or finding.deployment is None or _tally(project, finding.root)[key] >= before[key]:
        return False
    # A site that no longer evaluates has no finding either.
    scope = project.snapshot.plan(finding.deployment).scope_at(site.scope.path)
    again = block_sites(scope, site.address) if scope else ()
    return not any(it.verdict.conditional_on and it.verdict.conditional_on.kind is CauseKind.FAILED for it in again)


def _plans(project: Project, root: str) -> list[Plan]:
    return [project.snapshot.plan(it) for it in project.snapshot.deployments(root)]


def without_keys(address: str) -> str:
    return INSTANCE_KEY.sub("", address)


def _before(project: Project, root: str, folders: Reached) -> _Before:
    try:
        plans, typed = _plans(project, root), project.snapshot.root(root).states(with_local=True)
    except InputError:
        raise Unexplained("a state cannot be read") from None
    given = [{str(address): values for address, values in state.items()} for state in typed]
    written = list(dict.fromkeys(move for plan in plans for move in written_moves(plan)))
    states = [after_moves(state, written) for state in given]
    snapshots: dict[tuple[int, int | None], Snapshot] = {
        (position, index): snapshot(plan, folders, {} if index is None else states[index], {})
        for position, plan in enumerate(plans)
        for index in (None, *range(len(states)))
    }
    return _Before(plans, states, snapshots, written)


def _moves(old: _Before, folders: Reached) -> _Moves:
    def between(position: int, index: int | None) -> dict[str, str]:
        state = {} if index is None else old.states[index]
        new_given = partial(snapshot, old.plans[position], folders, state)
        return moves_between(old.snapshots[position, index], new_given, state)

    stateless = [between(position, None) for position in range(len(old.plans))]
    deployments = [{was: now for was, now in moves.items() if not _is_vague(was, now)} for moves in stateless]
    for index, state in enumerate(old.states):
        # We are not told which environment a state belongs to, so any that accounts for it will do.
        found, reason = None, Unexplained("a state does not fit these inputs")
        for position in range(len(old.plans)):
            try:
                found = between(position, index)
                break
            except Mismatch as error:
                reason = Unexplained(error if isinstance(error, Unexplained) else f"against the state, {error}")
        if found is None:
            raise reason
        deployments.append({was: now for was, now in found.items() if _is_deployed(was, state)})
    if any(PLACEHOLDER in now for moves in deployments for now in moves.values()):
        raise Unexplained("a new key depends on a value that was not given")
    guessed = {was: now for moves in stateless for was, now in moves.items() if _is_vague(was, now)}
    return _Moves(chained(deployments, old.written), {} if old.states else guessed)


def _is_deployed(instance: str, state: State) -> bool:
    return instance in state or any(address.startswith(f"{instance}.") for address in state)


def _completed(
    proposal: Proposal,
    finding: Finding,
    texts: dict[str, str],
    moves: Mapping[str, _Moves],
    before: Mapping[str, _Before],
    project: Project,
) -> Fix:
    """With its `moved` blocks, and a title that says what changes."""
    written = unwritten = 0
    for root, (certain, guessed) in moves.items():
        if proposal.rekeys and root == finding.root and not (certain or guessed or before[root].states):
            guessed = {f'{finding.address}["<old key>"]': f'{finding.address}["<new key>"]'}
        if not (certain or guessed):
            continue
        plan = before[root].plans[0]
        if plan.engine.version < _FIRST_WITH_MOVED:
            raise Unexplained(f"{plan.engine} has none and needs `terraform state mv`")
        path = _home_of_moves(plan, texts, project)
        additions = [*moved_blocks(certain), *([moved_template(guessed)] if guessed else [])]
        texts[path] = with_ending(texts.get(path) or project.text(path), "\n\n".join(additions))
        written, unwritten = written + len(certain), unwritten + len(guessed)
    risks = [proposal.risk] if proposal.risk else []
    if unwritten:
        risks.append("addresses change: if deployed, fill in the moved blocks")
    elif written:
        risks.append(f"addresses change: adds {written} moved block{'s' * (written != 1)}")
    elif proposal.rekeys:
        risks.append("addresses change, though none that the state has")
    title = proposal.action[0].upper() + proposal.action[1:]
    return Fix(f"{title} ({'; '.join(risks)})" if risks else title, UNSAFE if risks else SAFE, texts)


def _require_listed(site: str, old: _Before) -> None:
    """A deployed instance that we could not list would get its new key without a `moved` block."""
    for index, state in enumerate(old.states):
        snapshots = [blocks for (_, used), blocks in old.snapshots.items() if used == index]
        blocks = [
            block for snapshot in snapshots for address, block in snapshot.items() if f".{address}".endswith(f".{site}")
        ]
        listed = tuple(f"{with_key(block.address, key)}." for block in blocks for key in block.instances)
        places = tuple(f"{without_keys(block.address)}." for block in blocks)
        if any(f"{without_keys(it)}.".startswith(places) and not f"{it}.".startswith(listed) for it in state):
            raise Unexplained(f"the state has instances of {site} whose keys depend on a value that was not given")


def _is_vague(old: str, new: str) -> bool:
    """Whether a move names a placeholder, or a module instance that stands in for others."""
    return PLACEHOLDER in old + new or with_key("", STAND_IN) in old


def _home_of_moves(plan: Plan, texts: Mapping[str, str], project: Project) -> str:
    """A file of the root's that every engine reads: one that the fix edits anyway, if there is one."""
    files = [path for path in plan.root.module.definitions.files if not path.endswith((".json", "override.tf"))]
    files = [path for path in files if not project.why_read_only(path)]
    with suppress(ValueError):
        return str(
            min(files, key=lambda path: (path not in texts, os.path.basename(path) not in ("moved.tf", "main.tf")))
        )
    raise Unexplained("the root has no .tf file to put them in")
