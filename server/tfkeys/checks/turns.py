"""Checks many environments of one root module in a single plan, so that what they have in common is worked out once.

Take a root with 300 workspaces. Going from `shop-dev` to `shop-prod` is like an edit that changes `terraform.workspace`
and a few variables, and the memo then redoes only what reads those.
"""

from tfkeys.checks.reports import DeploymentReport, judge
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.memo import MAX_TOTAL_STEPS, Input, memoised_lasting
from tfkeys.evaluation.plan import Plan

_Turn = tuple[Deployment, Plan]


class EnvironmentsInTurn:
    def __init__(self, snapshot: Snapshot) -> None:
        """Set up with a snapshot that follows changes, and that nothing else uses."""
        self._snapshot = snapshot
        self._plan: Plan | None = None
        # How many steps the memo had counted when that plan was new.
        self._steps_before = 0
        self._turn: Input[_Turn | None] = Input(snapshot.memo, None)

    def report(self, deployment: Deployment) -> DeploymentReport:
        """Check one deployment, reusing all that it shares with the one before. Raises InputError."""
        # An environment by itself would take at most the steps that the shared plan has taken in all. Once those are
        # past the limit, only a new plan can tell if it is too. Starting anew halfway there makes that a rare need.
        is_shared = self._plan is not None and self._steps_taken <= MAX_TOTAL_STEPS / 2
        report = self._take_turn(deployment, is_shared)
        if is_shared and self._steps_taken > MAX_TOTAL_STEPS:
            return self._take_turn(deployment, is_shared=False)
        return report

    @property
    def _steps_taken(self) -> int:
        return self._snapshot.memo.steps - self._steps_before

    def _take_turn(self, deployment: Deployment, is_shared: bool) -> DeploymentReport:
        snapshot = self._snapshot
        own = snapshot.plan(deployment)
        plan = self._plan.reused_for(own) if self._plan and is_shared else own.own_copy()
        if plan is not self._plan:
            self._plan, self._steps_before = plan, snapshot.memo.steps
        self._turn.set((deployment, plan))
        snapshot.memory.warm_roots = {deployment.root}
        report = _report_on(snapshot, self._turn, deployment.root)
        snapshot.memory.free(snapshot.files)
        return report


@memoised_lasting
def _report_on(snapshot: Snapshot, turn: Input[_Turn | None], root: str) -> DeploymentReport:
    """Check the deployment whose turn it is. This result, kept for the root, is what keeps its plan's results."""
    current = turn.get()
    assert current is not None
    return judge(snapshot, False, *current)
