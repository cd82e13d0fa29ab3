"""From a proposal to a fix: the checks, in every deployment that its edits reach."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tfkeys.checks.model import Finding
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.names import who_is
from tfkeys.deployments.reach import reached_by
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import deployed
from tfkeys.files.disk import InputError
from tfkeys.paths import shown
from tfkeys.refactor.editing import applied
from tfkeys.refactor.model import DISPLAY_ONLY, SAFE, UNSAFE, Fix, Proposal, withheld
from tfkeys.refactor.moved import with_moved_blocks, with_moved_template
from tfkeys.refactor.project import Project
from tfkeys.refactor.proof import Refusal, StateNeeded
from tfkeys.refactor.proof.addresses import migration_of, moved_blocks, presumed_migration
from tfkeys.refactor.proof.behaviour import same_behaviour
from tfkeys.refactor.proof.dormant import rekeyed_blocks, require_same_once_switched_on, with_dormant_blocks
from tfkeys.refactor.proof.new_errors import is_cured, require_no_new_error, require_no_new_error_with
from tfkeys.refactor.proof.ordering import require_same_order
from tfkeys.refactor.proof.trial import Trial
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import LimitError
from tfkeys.wording import capitalised, counted


def verified(proposal: Proposal, finding: Finding, error: PlanError, project: Project) -> Fix | None:
    """None if the proposal does not cure the error. One that cures it, but could do harm, is withheld."""
    texts = applied(proposal.edits, project)
    if not texts or finding.deployment is None or any(path.endswith(".json") for path in texts):
        return None
    proof = _Proof(proposal, project, texts)
    try:
        with project.snapshot.memo.budget():
            if not (proof.parses and is_cured(proof.trial_of(finding.deployment), error)):
                return None
            if read_only := next(filter(None, map(project.why_read_only, texts)), None):
                title = f"{capitalised(read_only)}: {proposal.action}"
                return Fix(title, DISPLAY_ONLY, reason=f"the change would be {read_only}")
    except LimitError:
        return None
    return proof.outcome(error, finding.deployment)


def proved(proposal: Proposal, project: Project) -> Fix | None:
    """The same proof, for a refactoring that has no error to cure. None if its edits cannot be made."""
    texts = applied(proposal.edits, project)
    if not texts or any(path.endswith(".json") for path in texts):
        return None
    if read_only := next(filter(None, map(project.why_read_only, texts)), None):
        return withheld(proposal.action, f"the change would be {read_only}")
    proof = _Proof(proposal, project, texts)
    return proof.outcome(None, None) if proof.parses else None


class _Proof:
    def __init__(self, proposal: Proposal, project: Project, texts: Mapping[str, str]) -> None:
        self._proposal = proposal
        self._project = project
        self._texts = texts
        self._before: Snapshot = project.snapshot
        self._after = project.edited(texts).snapshot
        self._trials: dict[Deployment, Trial] = {}

    @property
    def parses(self) -> bool:
        def faults(snapshot: Snapshot, path: str) -> int:
            return len(file.problems) if (file := snapshot.files.parsed(path)) else 0

        return all(faults(self._after, path) <= faults(self._before, path) for path in self._texts)

    def trial_of(self, deployment: Deployment) -> Trial:
        if deployment not in self._trials:
            new = self._after.plan(deployment)
            if self._proposal.engine:
                new = new.variant(setup=new.setup._replace(engine=self._proposal.engine))
            self._trials[deployment] = Trial(
                deployment, self._before.plan(deployment), new, self._project.only_root is not None
            )
        return self._trials[deployment]

    def outcome(self, error: PlanError | None, own: Deployment | None) -> Fix:
        try:
            return self._fix(error, own)
        except (Refusal, InputError) as refusal:
            return withheld(self._proposal.action, str(refusal))._replace(needs_state=isinstance(refusal, StateNeeded))
        except LimitError as limit:
            return withheld(self._proposal.action, f"tfkeys could not finish trying it: {limit}")

    def _fix(self, error: PlanError | None, own: Deployment | None) -> Fix:
        reached = reached_by(self._before, list(self._texts), self._project.only_root)
        for obstacle in reached.obstacles:
            raise Refusal(obstacle)
        cured, behaviours, rekeyed = error.kind if error else None, {}, set()
        for deployment in reached.deployments:
            with self._checking(deployment, own) as trial:
                self._check_plan(trial, error if own and deployment.root == own.root else None)
                behaviours[deployment] = behaviour = same_behaviour(trial, cured)
                require_no_new_error_with(trial, behaviour.valid_variations)
                rekeyed |= rekeyed_blocks(trial, behaviour)
        migrations, rekeys, accepts_more = [], False, False
        for deployment, behaviour in behaviours.items():
            with self._checking(deployment, own) as trial:
                require_same_once_switched_on(trial, behaviour, bool(rekeyed))
                behaviour = with_dormant_blocks(trial, behaviour, rekeyed)
                migration = migration_of(trial, behaviour, deployed(self._before, deployment), cured)
                is_remote = trial.old.root.module.definitions.has_backend or deployment.unit
                is_presumed = self._proposal.knows_old_keys and not (migration.state or is_remote)
                migrations.append(presumed_migration(trial, behaviour) if is_presumed else migration)
            rekeys, accepts_more = rekeys or bool(behaviour.rekeyed), accepts_more or behaviour.accepts_more
            if behaviour.rekeyed and trial.old.root.module.definitions.has_backend and not migrations[-1].state:
                self._texts = with_moved_template(self._texts, trial.new, behaviour.today.pairs, self._project)
        reshapes = any(migration.trial.redeclared for migration in migrations)
        for path in reached.tests if rekeys or reshapes else ():
            raise Refusal(f"tfkeys cannot tell whether the tests in {shown(path)} would still pass")
        for why in reached.unseen_callers if rekeys or reshapes else ():
            raise Refusal(f"{why}, and tfkeys cannot verify callers that it does not see")
        blocks = moved_blocks(migrations)
        texts = with_moved_blocks(self._texts, blocks, [migration.trial.new for migration in migrations], self._project)
        risks = [self._proposal.risk] if self._proposal.risk else []
        if kept := sum(len(migration.pairs) for migration in migrations):
            risks.insert(0, f"keeps {counted(kept, 'instance')} with {counted(len(blocks), 'moved block')}")
        elif rekeys or self._proposal.rekeys:
            is_in_no_state = any(migration.state for migration in migrations)
            risks.insert(0, "changes no deployed address" if is_in_no_state else "replaces deployed instances, if any")
        if not risks and (reshapes or accepts_more):
            risks = ["changes a module's inputs" if reshapes else "accepts inputs that fail today"]
        title = f"{'; '.join(risks)}: {self._proposal.action}" if risks else self._proposal.action
        return Fix(
            capitalised(title), UNSAFE if risks else SAFE, texts, action=self._proposal.action, moved_blocks=len(blocks)
        )

    @contextmanager
    def _checking(self, deployment: Deployment, own: Deployment | None) -> Iterator[Trial]:
        """Gives the work on a deployment its own budget, and names the deployment in a refusal."""
        try:
            with self._before.memo.budget():
                yield self.trial_of(deployment)
        except StateNeeded:
            # It names the deployment itself.
            raise
        except Refusal as refusal:
            raise Refusal(_with_place(str(refusal), deployment, own)) from None

    def _check_plan(self, trial: Trial, error: PlanError | None) -> None:
        if error and not is_cured(trial, error):
            raise Refusal(f"{error.block} would still fail")
        require_no_new_error(trial)
        require_same_order(trial, self._proposal.stops_waiting_for)


def _with_place(reason: str, deployment: Deployment, own: Deployment | None) -> str:
    """Says which deployment a reason is about, unless that is plain."""
    if deployment == own or who_is(deployment) in reason:
        return reason
    return f"in {who_is(deployment)}, {reason}"
