"""Whose a state is, and fetching the remote ones."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.checks.model import Finding
from tfkeys.features.analysis import Analysis
from tfkeys.workspace.disk import InputError
from tfkeys.workspace.known_deployments import who_is, workspace_of
from tfkeys.workspace.pulling import pull_root
from tfkeys.workspace.reach import reached_by
from tfkeys.workspace.state_options import Pulled
from tfkeys.workspace.states import deployed, ledger_of


class Unsettled(NamedTuple):
    """A deployment that may exist, and whose state tfkeys does not have."""

    # As `--not-deployed` takes it, but with an absolute folder.
    who: str
    # As messages name it.
    label: str
    root: str
    workspace: str
    program: str
    can_be_pulled: bool


def require_usable_states(analysis: Analysis) -> None:
    """Raises InputError for a state that cannot be read, or a WHO that names nothing."""
    options = analysis.recipe.options
    if options.states or options.state_options.named or options.state_options.not_deployed:
        ledger_of(analysis._workspace).require_usable_options()


def require_one_root_for_each_state(analysis: Analysis) -> None:
    """Raises InputError."""
    for binding in ledger_of(analysis._workspace).given:
        if len({owner.root for owner in binding.owners}) > 1:
            raise InputError(f"a state belongs to one root, and {binding.problem}")


def unsettled_deployments(analysis: Analysis, findings: Sequence[Finding], *edited: str) -> list[Unsettled]:
    """Those that a fix of these findings could reach, or an edit of these files."""
    snapshot = analysis._workspace
    paths = {*edited, *(place.path for it in findings if it.deployment for place in (it.site, it.blame))}
    paths |= {path for it in findings if it.deployment for path in snapshot.root(it.deployment.root).definitions.files}
    found = []
    for it in reached_by(snapshot, paths).deployments if paths else ():
        with suppress(InputError):
            if deployed(snapshot, it).why_unsettled:
                who = os.path.dirname(it.unit) or f"{it.root}:{it.name or workspace_of(it)}"
                program = snapshot.root(it.root).engine.product
                found.append(Unsettled(who, who_is(it), it.root, workspace_of(it), program, not it.unit))
    return found


def pull_states(deployments: Sequence[Unsettled]) -> dict[str, Pulled]:
    """By root. This runs the user's `terraform` or `tofu`, and needs no analysis, so any thread may call it."""
    by_root: dict[str, list[Unsettled]] = {}
    for deployment in deployments:
        if deployment.can_be_pulled:
            by_root.setdefault(deployment.root, []).append(deployment)
    return {root: pull_root(root, found[0].program, {it.workspace for it in found}) for root, found in by_root.items()}
