"""Checks which deployment each given state belongs to, and pulls remote states."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.checks.model import Finding
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.names import described
from tfkeys.deployments.options import Pulled, Who
from tfkeys.deployments.reach import reached_by
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import deployed, ledger_of
from tfkeys.deployments.states.pulling import pull_root
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError


class RootToPull(NamedTuple):
    """A root with a backend, which may hold a state that tfkeys does not have."""

    folder: str
    program: str


def require_usable_states(analysis: Analysis) -> None:
    """Raise InputError if a given state cannot be read, or if `--state` or `--not-deployed` names no deployment."""
    ledger_of(analysis._snapshot).require_usable_options()


def require_one_root_for_each_state(analysis: Analysis) -> None:
    """Raise InputError if a given state could belong to more than one root module."""
    for binding in ledger_of(analysis._snapshot).given:
        if len({owner.root for owner in binding.owners}) > 1:
            raise InputError(f"a state belongs to one root, and {binding.problem}")


def as_if_not_deployed(analysis: Analysis) -> Analysis:
    """Return a copy of the analysis that assumes that nothing is deployed wherever tfkeys has no state."""
    return analysis.with_states(analysis.recipe.options.states._replace(not_deployed=(Who(),)))


def without_a_state(analysis: Analysis, findings: Sequence[Finding], *edited: str) -> list[str]:
    """Return the names of the deployments whose state tfkeys lacks, and would need to fix these findings or
    edit these files.
    """
    lacking = list(_unsettled(analysis._snapshot, findings, edited))
    return [described(deployment, alone=not (deployment.name or deployment.workspace)) for deployment in lacking]


def roots_to_pull(analysis: Analysis, findings: Sequence[Finding], *edited: str) -> list[RootToPull]:
    """Return the roots whose remote state is needed to verify a fix for these findings, or an edit of these files."""
    snapshot = analysis._snapshot
    found = [
        RootToPull(deployment.root, snapshot.root(deployment.root).engine.product)
        for deployment in _unsettled(snapshot, findings, edited)
        if not deployment.unit and ledger_of(snapshot).has_backend(deployment.root)
    ]
    return list(dict.fromkeys(found))


def _unsettled(snapshot: Snapshot, findings: Sequence[Finding], edited: Sequence[str]) -> Iterator[Deployment]:
    """Yield the deployments that a fix or an edit would affect, that may be deployed, and whose state tfkeys lacks."""
    fixable = [finding for finding in findings if finding.id]
    paths = {*edited, *(place.path for finding in fixable for place in (finding.site, finding.blame))}
    paths |= {path for finding in fixable for path in snapshot.root(finding.root).definitions.files}
    if not paths:
        return
    for deployment in reached_by(snapshot, paths).deployments:
        with suppress(InputError):
            if deployed(snapshot, deployment).why_unsettled:
                yield deployment


def pull_states(roots: Sequence[RootToPull], cancelled: threading.Event) -> Iterator[Pulled]:
    """Pull each root's remote states with the user's `terraform` or `tofu`. Any thread may call this."""
    return (pull_root(root.folder, root.program, cancelled) for root in roots)
