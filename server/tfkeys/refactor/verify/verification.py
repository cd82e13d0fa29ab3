"""Turns a proposal into a verified fix, by checking its claims in the code and its result in every deployment."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.deployments.input_places import home_of
from tfkeys.deployments.names import described
from tfkeys.deployments.reach import reached_by
from tfkeys.deployments.repository.search import TEST_SUFFIXES
from tfkeys.deployments.settings import settings_for
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import Deployed, deployed
from tfkeys.deployments.test_runs import runs_in
from tfkeys.edit.printer import CannotWrite
from tfkeys.files.disk import InputError
from tfkeys.paths import shown
from tfkeys.refactor.model import SAFE, UNSAFE, DoesNotApply, Fix, Proposal, Renaming, Unsafe, title_of, withheld
from tfkeys.refactor.project import Project
from tfkeys.refactor.verify.addresses import Migration, migration_of, moved_blocks
from tfkeys.refactor.verify.behaviour import TrialOutcome, require_same_with, same_behaviour
from tfkeys.refactor.verify.dormant import rekeyed_blocks, require_same_once_switched_on, with_dormant_blocks
from tfkeys.refactor.verify.moved_blocks import with_moved_blocks, with_moved_template
from tfkeys.refactor.verify.new_errors import (
    is_cured,
    require_it_works_on,
    require_no_new_error,
    require_no_new_error_with,
)
from tfkeys.refactor.verify.ordering import require_same_order
from tfkeys.refactor.verify.renames import require_same_inputs, require_same_under_new_name, sharing_inputs
from tfkeys.refactor.verify.replacements import require_same_replacements
from tfkeys.refactor.verify.trial import Trial
from tfkeys.syntax.second_opinion import breaks_syntax
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind, LimitError
from tfkeys.wording import counted

IF_NOT_DEPLOYED = "only if nothing is deployed yet"


class Cure(NamedTuple):
    """The error that a proposal is for, and a deployment that has it."""

    error: PlanError
    deployment: Deployment


def verify(proposal: Proposal, project: Project, cure: Cure | None = None) -> Fix:
    """Verify a proposed edit, and return it as a fix with any `moved` blocks.

    If it could do harm, it has only a `reason`.

    Raises DoesNotApply if the edit changes nothing, or if it is meant to cure an error and does not.
    """
    try:
        return _Verification(proposal, project, cure).fix()
    except Unsafe as unsafe:
        return withheld(proposal.action, unsafe)
    except CannotWrite as obstacle:
        if cure:
            raise DoesNotApply from None
        return withheld(proposal.action, Unsafe(str(obstacle)))
    except (InputError, LimitError) as obstacle:
        return withheld(proposal.action, Unsafe(f"tfkeys cannot verify the fix: {obstacle}."))


class _Verification:
    def __init__(self, proposal: Proposal, project: Project, cure: Cure | None) -> None:
        self._proposal, self._project, self._cure = proposal, project, cure
        # A new input lets a caller leave the old one null, on which a `for_each` may have failed.
        self._cured = cure.error.kind if cure else ErrorKind.INVALID_FOR_EACH if proposal.for_callers_of else None
        self._before = project.snapshot
        with self._before.memo.budget():
            self._texts, self._claims = proposal.edited()
        self._after = project.edited(self._texts).snapshot
        self._trials: dict[Deployment, Trial] = {}

    def fix(self) -> Fix:
        with self._before.memo.budget():
            self._require_it_works()
            self._require_editable()
            for claim in (*self._proposal.relies_on, *self._claims):
                if doubt := claim.doubt(self._project):
                    raise Unsafe(doubt)
        reached = reached_by(self._before, list(self._texts))
        # An edit that only adds `moved` blocks changes no value, so code that tfkeys cannot read is not affected.
        only_moves = reached.obstacles and reached.deployments and not any(map(self._reaches, reached.deployments))
        if reached.obstacles and not only_moves:
            raise Unsafe(f"tfkeys cannot verify the fix: {reached.obstacles[0]}.")
        if renaming := self._proposal.renames:
            return self._rename(renaming, reached.deployments)
        self._require_unseen_callers_unharmed()
        outcomes = self._outcomes_in(reached.deployments)
        rekeys = any(outcome.rekeyed for outcome in outcomes.values())
        reshapes = any(self._trial(deployment).redeclared for deployment in outcomes)
        retypes = any(self._trial(deployment).retyped for deployment in outcomes)
        if rekeys or retypes:
            for path in reached.tests:
                raise Unsafe(
                    f"The fix changes keys or inputs, and tfkeys cannot tell if {shown(path)} would still pass."
                )
        migrations = [self._migration(deployment, outcome) for deployment, outcome in outcomes.items()]
        blocks = moved_blocks(migrations)
        texts = with_moved_blocks(self._with_templates(migrations, outcomes), blocks, self._project)
        risk, details = self._proposal.risk, [self._proposal.details]
        if rekeys or self._proposal.rekeys:
            risk, about_keys = _risk_of_new_keys(migrations, len(blocks))
            details.append(about_keys)
        elif not risk and not self._proposal.for_callers_of:
            accepts_more = any(outcome.accepts_more for outcome in outcomes.values())
            risk = "changes a module's inputs" if reshapes else "accepts inputs that fail today" if accepts_more else ""
        details += _notes_on(texts, self._project)
        action = self._proposal.action
        return Fix(
            title_of(action, risk),
            UNSAFE if risk else SAFE,
            texts,
            action=action,
            details=" ".join(filter(None, details)),
            moved_blocks=len(blocks),
        )

    def _rename(self, renaming: Renaming, deployments: Sequence[Deployment]) -> Fix:
        """Verify a rename in every deployment that it reaches, and return it as a safe fix.

        A rename brings its own `moved` block. Whether callers outside may break is for the user to say.
        """
        for deployment in deployments or [Deployment(renaming.folder)]:
            with self._checking(deployment) as trial:
                require_same_under_new_name(trial, renaming)
        for deployment in sharing_inputs(self._before, renaming):
            require_same_inputs(self._trial(deployment), renaming)
        return Fix(self._proposal.action, SAFE, self._texts, action=self._proposal.action)

    def _require_it_works(self) -> None:
        def syntax_errors(snapshot: Snapshot, path: str) -> int:
            file = None if path.endswith(SETTINGS_FILE) else snapshot.files.parsed(path)
            return len(file.problems) if file else 0

        if any(syntax_errors(self._after, path) > syntax_errors(self._before, path) for path in self._texts):
            raise CannotWrite("The edited code would not be valid HCL.")
        if not self._texts or (self._cure and not is_cured(self._trial(self._cure.deployment), self._cure.error)):
            raise DoesNotApply

    def _require_editable(self) -> None:
        for path in self._texts:
            if where := self._project.why_read_only(path, for_a_rename=bool(self._proposal.renames)):
                raise Unsafe(f"The change would be {where}, which tfkeys does not edit.", is_elsewhere=True)

    def _trial(self, deployment: Deployment) -> Trial:
        if deployment not in self._trials:
            old, new = self._before.plan(deployment), self._after.plan(self._after_the_edit(deployment))
            if self._proposal.engine:
                new = new.variant(setup=new.setup._replace(engine=self._proposal.engine))
            is_for_any_caller = deployment.root == self._proposal.for_callers_of
            self._trials[deployment] = Trial(deployment, old, new, self._proposal.adds_triggers_to, is_for_any_caller)
        return self._trials[deployment]

    def _reaches(self, deployment: Deployment) -> bool:
        """Return whether the edit changes some definition in a deployment."""
        with self._checking(deployment) as trial:
            return bool(trial.reach.everything)

    def _after_the_edit(self, deployment: Deployment) -> Deployment:
        """Return a deployment with its variables read again, since the edit may change them in settings or a
        test file.
        """
        if deployment.entry and any(path.endswith(SETTINGS_FILE) for path in self._texts):
            environments = settings_for(self._after.files, home_of(deployment)).environments
            entry = next(entry for entry in environments if entry.name == deployment.entry)
            variables = tuple(Assignment(*variable) for variable in entry.variables.items())
            return deployment._replace(variables=variables, outside_variables=entry.outside_variables)
        tests = [path for path in self._texts if deployment.is_test_run and path.endswith(TEST_SUFFIXES)]
        runs = (run.deployment for path in tests for run in runs_in(path, self._after.repository))
        return next((run for run in runs if (run.root, run.name) == (deployment.root, deployment.name)), deployment)

    @contextmanager
    def _checking(self, deployment: Deployment) -> Iterator[Trial]:
        """Yield the before-and-after plans of one deployment, under a step budget.

        Add its name to an Unsafe raised inside.
        """
        try:
            with self._before.memo.budget():
                yield self._trial(deployment)
        except Unsafe as unsafe:
            who = described(deployment)
            if unsafe.needs_state or who in str(unsafe) or (self._cure and deployment == self._cure.deployment):
                raise
            if deployment.root == self._proposal.for_callers_of or (not self._cure and len(self._trials) == 1):
                raise
            raise Unsafe(f"{unsafe} This was found in {who}.") from None

    def _outcome(self, trial: Trial) -> TrialOutcome:
        cure = self._cure
        if cure and trial.deployment.root == cure.deployment.root and not is_cured(trial, cure.error):
            raise Unsafe(f"After the fix, {cure.error.block} would still fail.")
        require_no_new_error(trial)
        require_same_order(trial, self._proposal.stops_waiting_for)
        outcome = same_behaviour(trial, self._cured)
        if self._proposal.for_callers_of:
            outcome = outcome._replace(rekeyed=outcome.moved)
        require_no_new_error_with(trial, outcome.valid_variations)
        if not self._proposal.engine:
            require_it_works_on(self._project.oldest_engine(trial.new), trial, outcome.valid_variations)
        require_same_replacements(trial, outcome.today)
        return outcome

    def _outcomes_in(self, deployments: Sequence[Deployment]) -> dict[Deployment, TrialOutcome]:
        outcomes, rekeyed = {}, set()
        for deployment in deployments:
            with self._checking(deployment) as trial:
                outcomes[deployment] = self._outcome(trial)
                rekeyed |= rekeyed_blocks(trial, outcomes[deployment])
        for deployment, outcome in outcomes.items():
            with self._checking(deployment) as trial:
                require_same_once_switched_on(trial, outcome, bool(rekeyed))
                outcomes[deployment] = with_dormant_blocks(trial, outcome, rekeyed)
        return outcomes

    def _require_unseen_callers_unharmed(self) -> None:
        """Raise Unsafe if a fix changes input types or instance keys of a module that other repositories may call.

        The module is tried by itself, with inputs that any caller may pass.
        """
        for folder in sorted(set(map(os.path.dirname, self._texts))):
            is_its_purpose = folder == self._proposal.for_callers_of
            why = self._project.why_published(folder)
            if not (why or is_its_purpose):
                continue
            others = f" Other repositories may use it, since {why}." if why else ""
            with self._checking(Deployment(folder)) as trial:
                for name in trial.retyped_inputs:
                    raise Unsafe(f"The fix would change the type of the input {name} of {shown(folder)}.{others}")
                for block in sorted(self._outcome(trial).moved, key=str):
                    raise Unsafe(
                        f"The fix would give {block} other keys for every caller of its module, and tfkeys cannot "
                        f"write moved blocks for callers that it does not see.{others}"
                    )
                if is_its_purpose:
                    for old_inputs, new_inputs in self._proposal.equal_inputs:
                        require_same_with(trial, old_inputs, new_inputs)

    def _migration(self, deployment: Deployment, outcome: TrialOutcome) -> Migration:
        with self._checking(deployment) as trial:
            known = deployed(self._before, deployment) if trial.reach.everything else Deployed({})
            return migration_of(trial, outcome, known, self._cured)

    def _with_templates(
        self, migrations: Sequence[Migration], outcomes: Mapping[Deployment, TrialOutcome]
    ) -> Mapping[str, str]:
        texts: Mapping[str, str] = self._texts
        for migration in migrations:
            deployment = migration.trial.deployment
            outcome, has_backend = outcomes[deployment], migration.trial.old.root.module.definitions.has_backend
            if outcome.rekeyed and has_backend and not migration.state:
                texts = with_moved_template(texts, deployment.root, outcome.today.pairs, self._project)
        return texts


def _risk_of_new_keys(migrations: Sequence[Migration], blocks: int) -> tuple[str, str]:
    """Describe the risk of a fix that changes instance keys: in a few words for its title, and as a whole sentence."""
    if kept := sum(len(migration.pairs) for migration in migrations):
        instances = counted(kept, "instance")
        return f"moves {instances}", f"It writes {counted(blocks, 'moved block')} to keep {instances}."
    if any(migration.state for migration in migrations):
        return "moves no deployed instance", "No instance in the state has one of the old keys."
    return IF_NOT_DEPLOYED, "If instances are deployed under the old keys, Terraform destroys and recreates them."


def _notes_on(texts: Mapping[str, str], project: Project) -> list[str]:
    """Return what is worth saying about a fix, though it is no reason to withhold it."""
    names = [os.path.basename(path) for path, text in texts.items() if breaks_syntax(project.text(path), text)]
    return [f"Terraform will read {' and '.join(names)}, but tools that use python-hcl2 no longer will."] * bool(names)
