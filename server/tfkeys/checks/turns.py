"""Checks many environments of one root module in a single plan, so that what they have in common is worked out once.

Take a root with 300 workspaces. Going from `shop-dev` to `shop-prod` is like an edit that changes `terraform.workspace`
and a few variables, and the memo then redoes only what reads those.
"""

from tfkeys.checks.reports import DeploymentReport, judge
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.memo import Input, memoised_lasting
from tfkeys.evaluation.plan import Plan

_Turn = tuple[Deployment, Plan]


class EnvironmentsInTurn:
    def __init__(self, snapshot: Snapshot) -> None:
        """Set up with a snapshot that follows changes, and that nothing else uses."""
        self._snapshot = snapshot
        self._plan: Plan | None = None
        self._turn: Input[_Turn | None] = Input(snapshot.memo, None)

    def report(self, deployment: Deployment) -> DeploymentReport:
        """Check one deployment, reusing all that it shares with the one before. Raises InputError."""
        snapshot = self._snapshot
        own = snapshot.plan(deployment)
        self._plan = self._plan.reused_for(own) if self._plan else own.own_copy()
        self._turn.set((deployment, self._plan))
        snapshot.memory.warm_roots = {deployment.root}
        report = _report_on(snapshot, self._turn, deployment.root)
        if not (report.paths or report.skipped):
            # It went past the limit on steps. The next one would take up its work, and so get further than by itself.
            self._plan = None
        snapshot.memory.free(snapshot.files)
        return report


@memoised_lasting
def _report_on(snapshot: Snapshot, turn: Input[_Turn | None], root: str) -> DeploymentReport:
    """Check the deployment whose turn it is. This result, kept for the root, is what keeps its plan's results."""
    current = turn.get()
    assert current is not None
    return judge(snapshot, False, *current)
