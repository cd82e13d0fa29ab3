"""Checks one root module in each of its deployments, and collects the results into a report."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.checks.assumptions import Supplier, allowing_for_assumptions, has_assumed_inputs, rests_on_assumptions
from tfkeys.checks.combining import merged
from tfkeys.checks.coverage import merged_across_environments
from tfkeys.checks.deployed import against_deployed, on_top_of
from tfkeys.checks.findings import findings_of
from tfkeys.checks.gaps import (
    gaps_of_deployment,
    gaps_of_earlier_code,
    gaps_of_root,
    past_the_budget,
    problems_in,
    tools_around,
)
from tfkeys.checks.ignores import ignores_in
from tfkeys.checks.missing_variables import missing_variables
from tfkeys.checks.model import Coverage, Finding, Report, Skipped, locate
from tfkeys.checks.refusals import refusals_in
from tfkeys.checks.units import faults_of, for_unit, with_secret_inputs, without_a_unit
from tfkeys.checks.var_file_blocks import blocks_in_var_files
from tfkeys.checks.violations import with_violations
from tfkeys.checks.workspaces import missing_entry_for_workspace
from tfkeys.config.deployments import Deployment
from tfkeys.config.module import is_config_file
from tfkeys.deployments.base import base_of
from tfkeys.deployments.memory import MAX_WARM_PLANS
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import given_states
from tfkeys.deployments.unit_modules import templates_of
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.memo import Interrupted, key_of, memoised_lasting
from tfkeys.evaluation.moves import has_own_moves
from tfkeys.evaluation.plan import Plan
from tfkeys.faults import internal_error
from tfkeys.files.disk import InputError
from tfkeys.paths import is_within, shown
from tfkeys.rules import RULE_FOR, RULES, structure
from tfkeys.rules.rule import ERROR
from tfkeys.values.errors import ErrorKind, LimitError

# About 60 MB. Below it, keeping one deployment's results for its fixes costs less than working them out again.
_MAX_RESULTS_KEPT = 75_000


class DeploymentReport(NamedTuple):
    """The findings of one deployment, and how much of it could be checked."""

    findings: Sequence[Finding] = ()
    coverage: Coverage = Coverage()
    # The Terraform files of all its modules, and its var files.
    paths: Sequence[str] = ()
    failure: str = ""
    # Set in place of the rest, if it is an optional environment that the root does not have.
    skipped: Skipped | None = None


def report_of(snapshot: Snapshot, root: str) -> Report:
    """Check a root module and return its report.

    A trial snapshot reuses the unedited report if its edits do not affect it.
    """
    origin = snapshot.origin
    report = fresh_report(origin, root) if snapshot.options.states == origin.options.states else None
    if report and (snapshot is origin or snapshot.files.can_reuse(key_of(_report, origin, False, root))):
        return report
    return _report(snapshot, False, root)


def fresh_report(snapshot: Snapshot, root: str) -> Report | None:
    """Return a root's cached report if it is up to date, and otherwise None. This does no analysis."""
    report: Report | None = snapshot.memo.peek(key_of(_report, snapshot, False, root))
    return report


def gap_report_of(snapshot: Snapshot, root: str) -> Report:
    """Return a report that lists only what could not be analysed in a root, for commands that do not look for
    errors.
    """
    return _report(snapshot, True, root)


def deployment_report_of(snapshot: Snapshot, deployment: Deployment) -> DeploymentReport:
    """Check one deployment (a root module in one environment), and return its findings."""
    return _judged(snapshot, False, deployment)


def take_over_report(snapshot: Snapshot, deployment: Deployment, report: DeploymentReport) -> None:
    """Store in the cache a deployment's report that was worked out elsewhere, such as in another process."""
    snapshot.memo.take_over(key_of(_judged, snapshot, False, deployment), report)


@memoised_lasting
def _report(snapshot: Snapshot, only_gaps: bool, root: str) -> Report:
    """Analyse a root. If tfkeys itself fails, return a report of that failure, so that the other roots are
    still checked.
    """
    try:
        return analyse(snapshot, root, only_gaps)
    except InputError as error:
        return Report(root, failures=(str(error),))
    except Interrupted:
        raise
    except Exception as error:
        fault = internal_error(f"{shown(root)} was not analysed", error)
        snapshot.faults.append(fault)
        # Any edit to its files may cure that, so the failure must depend on them all.
        for folder in folders_reached_from(snapshot.files, [root]):
            for name in filter(is_config_file, snapshot.files.names(folder)):
                snapshot.files.parsed(os.path.join(folder, name))
        return Report(root, failures=(fault.message,))


def analyse(snapshot: Snapshot, folder: str, only_gaps: bool) -> Report:
    """Check every deployment of a root, and merge the results into one report."""
    files, root, deployments = snapshot.files, snapshot.root(folder), snapshot.deployments(folder)
    if base := base_of(snapshot):
        # `diff` compares them all. A check judges such a guess only if the change is to its own var file.
        with suppress(LimitError):
            undeclared = base.undeclared(folder)
            deployments = [*deployments, *(undeclared if only_gaps else filter(base.changes_var_file_of, undeclared))]
    results = list(_judged_in_turn(snapshot, deployments, only_gaps))
    skipped = [result.skipped for result in results if result.skipped]
    if skipped and len(skipped) == len(results):
        # A root that has none of its optional workspaces is judged as it stands.
        results = list(_judged_in_turn(snapshot, [Deployment(folder)], only_gaps))

    findings = list(gaps_of_root(snapshot, folder, base))
    units = snapshot.asked.units.listed_under(folder)
    unfollowed = len(units) - len(snapshot.asked.units.running(folder))
    followed = sum(bool(deployment.unit) for deployment in deployments)
    coverage = Coverage(modules_not_analysed=unfollowed, units_analysed=followed, units_not_analysed=unfollowed)
    for result in results:
        findings += result.findings
        coverage = coverage.plus(result.coverage)
    raised = root.settings.warnings_as_errors
    findings = [
        finding._replace(severity=ERROR) if finding.conditional_on in raised else finding for finding in findings
    ]

    paths = [*root.definitions.files, *(path for result in results for path in result.paths)]
    paths += sorted({path for unit in units for path in (*unit.written_in, *templates_of(unit))})
    parsed = [file for path in dict.fromkeys(paths) if (file := files.parsed(path))]
    # A template need not be valid HCL until it is filled in.
    templates = {path for unit in units for path in templates_of(unit)} - set(root.definitions.files)
    broken = [file for file in parsed if file.problems and file.path not in templates]
    findings += [finding for file in broken for finding in problems_in(file, files)]
    # A tool's file is not HCL, but its comments look the same.
    parsed += filter(None, map(files.parsed, tools_around(snapshot, folder).values()))
    return Report(
        root=folder,
        engine=str(root.engine),
        engine_reason=root.engine_reason,
        findings=tuple(merged(finding._replace(root=finding.root or folder) for finding in findings)),
        coverage=coverage._replace(
            listed=merged_across_environments(site for r in results for site in r.coverage.listed)
        ),
        ignores=tuple(
            ignore for file in parsed if not files.is_downloaded(file.path) for ignore in ignores_in(file, files)
        ),
        rules=_levels(snapshot, folder),
        deployments=tuple(deployments),
        skipped=tuple(skipped),
        failures=tuple(result.failure for result in results if result.failure),
        allows_incomplete=root.settings.allows_incomplete,
    )


def _levels(snapshot: Snapshot, root: str) -> Mapping[str, str]:
    return {**snapshot.root(root).settings.rules, **snapshot.options.rules}


def _judged_in_turn(
    snapshot: Snapshot, deployments: Sequence[Deployment], only_gaps: bool
) -> Iterable[DeploymentReport]:
    size_when_tidied = 0
    for deployment in deployments:
        # Memory must not grow with the number of deployments. Tidying looks at every result that is kept, so it waits
        # until there is as much again to let go.
        has_doubled = len(deployments) > MAX_WARM_PLANS and len(snapshot.memo) > 2 * size_when_tidied
        if has_doubled or len(snapshot.memo) > _MAX_RESULTS_KEPT:
            snapshot.tidy()
            size_when_tidied = len(snapshot.memo)
        yield _judged(snapshot, only_gaps, deployment)


@memoised_lasting
def _judged(snapshot: Snapshot, only_gaps: bool, deployment: Deployment) -> DeploymentReport:
    return judge(snapshot, only_gaps, deployment, snapshot.plan(deployment))


def judge(snapshot: Snapshot, only_gaps: bool, deployment: Deployment, plan: Plan) -> DeploymentReport:
    """Check one deployment in a plan that has its inputs. With `only_gaps`, list only what could not be analysed."""
    if deployment.is_optional:
        with suppress(LimitError), plan.memo.budget():
            if missing := missing_entry_for_workspace(plan):
                lookup = locate(snapshot.files, missing.place.span)
                return DeploymentReport(skipped=Skipped(deployment.name, deployment.workspace or "", lookup))
    try:
        with plan.memo.budget():
            findings, coverage, failure = _findings_and_gaps(snapshot, deployment, plan, only_gaps)
            paths = [path for module in plan.modules for path in module.definitions.files]
    except LimitError as error:
        findings, coverage = [past_the_budget(snapshot, deployment.root, str(error))], Coverage(modules_not_analysed=1)
        paths, failure = [], ""
    environments = (deployment.name,) if deployment.name else ()
    return DeploymentReport(
        [finding._replace(environments=environments, deployment=deployment) for finding in findings],
        coverage._replace(listed=tuple(site._replace(environments=environments) for site in coverage.listed)),
        list(dict.fromkeys([*paths, *snapshot.inputs(deployment).var_files])),
        failure,
    )


def _findings_and_gaps(
    snapshot: Snapshot, deployment: Deployment, plan: Plan, only_gaps: bool
) -> tuple[list[Finding], Coverage, str]:
    """Check one deployment. Return its findings, its coverage, and a message if its deployed state could not be read.

    Raises LimitError.
    """
    files, base = snapshot.files, base_of(snapshot)
    inputs = snapshot.inputs(deployment)
    levels, priors, failure = _levels(snapshot, deployment.root), [], ""
    families = frozenset(rule.family for rule in RULES.values() if rule.family and rule.level_in(levels) != "off")
    try:
        priors = _priors(snapshot, deployment)
    except InputError as error:
        failure = str(error)

    def as_they_are(plan: Plan) -> list[Finding]:
        return findings_of(plan, files, families)[0]

    def judged(plan: Plan) -> tuple[list[Finding], Coverage]:
        found, coverage = findings_of(plan, files, families)
        # A mistake in the text is the same for all inputs, so it is never what leaves a part unanalysed.
        if structure.FAMILY in families and not only_gaps:
            found = [*blocks_in_var_files(snapshot, deployment), *with_violations(found, plan, files)]
        if any(finding.severity == ERROR or RULES[finding.code].family for finding in found):
            found = allowing_for_assumptions(found, plan, _suppliers(snapshot, deployment), as_they_are, inputs)
        return [*found, *missing_variables(snapshot, deployment, plan)], coverage

    def refusals(plan: Plan) -> list[Finding]:
        return refusals_in(plan, files, has_assumed_inputs(plan, _suppliers(snapshot, deployment), inputs))

    def judged_with_refusals(plan: Plan) -> list[Finding]:
        return judged(plan)[0] + refusals(plan)

    if only_gaps:
        is_assumed = rests_on_assumptions(plan, _suppliers(snapshot, deployment), inputs)
        findings, coverage = [finding for finding in judged(plan)[0] if finding.gap] if is_assumed else [], Coverage()
    else:
        findings, coverage = judged(plan)
        if priors:
            findings = against_deployed(findings, plan, priors, judged_with_refusals)
        elif has_own_moves(plan):
            findings += refusals(plan)
        if unit := snapshot.unit_of(deployment):
            findings = with_secret_inputs(findings, plan, inputs, lambda variant: judged(variant)[0])
            findings = [*for_unit(findings, unit, plan, snapshot), *faults_of(unit, files)]
        elif findings and snapshot.asked.units.by_root:
            findings = without_a_unit(findings, plan, snapshot)
    on_top = on_top_of(plan, priors[0]) if base and priors else None
    # Terragrunt runs a copy of the module, into which it may put the folder.
    finds_missing_folders = (
        not (only_gaps or deployment.unit) and RULE_FOR[ErrorKind.INVALID_STRUCTURE].level_in(levels) != "off"
    )
    findings += gaps_of_deployment(snapshot, deployment, plan, on_top, finds_missing_folders)
    if base and on_top:
        findings += gaps_of_earlier_code(base, deployment, on_top, with_deleted=only_gaps)
    return findings, coverage, failure


def _priors(snapshot: Snapshot, deployment: Deployment) -> list[Prior]:
    """Return what the user says a deployment has deployed: the `--base` revision, or the `--state` files.

    Raises InputError.
    """
    if base := base_of(snapshot):
        return [base.prior(deployment)]
    return [PriorState(state) for state in given_states(snapshot, deployment)]


def _suppliers(snapshot: Snapshot, deployment: Deployment) -> list[Supplier] | None:
    """Return the sources of inputs that this check leaves out, such as other var files or Terragrunt.

    Return None if the user has said which inputs apply.
    """
    root, asked, inputs = deployment.root, snapshot.asked, snapshot.inputs(deployment)
    if inputs.has_chosen_file or any(listed.name for listed in snapshot.deployments(root)):
        return None
    found = [Supplier(tool, None) for tool in tools_around(snapshot, root)]
    if asked.units.perhaps_running(root):
        # What those units add is known, and `without_a_unit` allows for it.
        found.insert(0, Supplier("Terragrunt", None, may_add_code=False))
    elif asked.units.may_run(root) or asked.units.running(root):
        found.insert(0, Supplier("Terragrunt", None))
    declared = {variable.name for variable in snapshot.root(root).definitions.variables}
    for folder, names in asked.folders.items():
        if folder == root or (is_within(folder, root) and not any(map(is_config_file, names))):
            for path in (os.path.join(folder, name) for name in names if name.endswith(VAR_FILE_SUFFIXES)):
                file = None if path in inputs.var_files else snapshot.files.parsed(path)
                # One that sets no variable of the root holds something else, such as a backend's settings.
                if file and (file.problems or not declared.isdisjoint(file.body.attributes)):
                    found.append(Supplier(os.path.relpath(path, root), frozenset(file.body.attributes)))
    return found
