"""Everything that is found in one root, and several roots' findings as one list."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.checks.assumptions import Supplier, allowing_for_assumptions, has_assumed_inputs
from tfkeys.checks.coverage import merged_across_environments
from tfkeys.checks.findings import findings_of
from tfkeys.checks.ignores import Ignore, apply_ignores, ignores_in
from tfkeys.checks.model import Coverage, Finding, Location, Undecided, locate, note
from tfkeys.checks.workspaces import missing_entry_for_workspace
from tfkeys.config.deployments import Deployment
from tfkeys.config.settings import SEVERITIES
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.plan import Plan
from tfkeys.rules import RULES
from tfkeys.rules.notes import NOT_ANALYSED, SYNTAX_ERROR, UNREADABLE_FILE
from tfkeys.rules.rule import ERROR, PlanRule
from tfkeys.syntax.outline import SourceFile
from tfkeys.values.errors import LimitError
from tfkeys.workspace.disk import InputError
from tfkeys.workspace.documents import Documents, UnreadableFile
from tfkeys.workspace.other_tools import tool_notes
from tfkeys.workspace.root import MAX_WARM_PLANS, Root
from tfkeys.workspace.unit_findings import for_unit, missing_module_note

# About 60 MB. Below it, keeping one deployment's results for its fixes costs less than working them out again.
_MAX_RESULTS_KEPT = 75_000


class Skipped(NamedTuple):
    """An optional environment that a root does not have, and the lookup that shows it."""

    environment: str
    workspace: str
    lookup: Location


class Report(NamedTuple):
    root: str
    engine: str = ""
    engine_reason: str = ""
    findings: tuple[Finding, ...] = ()
    coverage: Coverage = Coverage()
    ignores: tuple[Ignore, ...] = ()
    rules: Mapping[str, str] = {}
    # The folders of its modules.
    folders: frozenset[str] = frozenset()
    deployments: tuple[Deployment, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    # What kept tfkeys from doing all of its job.
    failures: tuple[str, ...] = ()
    # Whether some findings have only advice, because trying their fixes would hold up the check.
    has_untried_fixes: bool = False


def analyse(
    root: Root,
    documents: Documents,
    suppliers: Callable[[], Sequence[Supplier]],
    priors: Callable[[Deployment], Sequence[Prior]],
    tidy: Callable[[], None],
    levels: Mapping[str, str],
) -> Report:
    """`tidy` lets go of intermediate results, so that memory does not grow with the number of deployments."""
    findings = [missing_module_note(unit, documents) for unit in root.units_without_module]
    failures, coverage = [], Coverage(modules_not_analysed=len(findings))
    with_value_errors = any(rule.family and rule.level_in(levels) != "off" for rule in RULES.values())
    modules = {root.folder: root.definitions}
    undecided: list[Undecided] = []

    def judged(plan: Plan) -> tuple[list[Finding], Coverage]:
        found, covered = findings_of(plan, documents, with_value_errors)
        if any(finding.severity == ERROR or RULES[finding.code].family for finding in found):
            found = allowing_for_assumptions(found, plan, None if root.selects_var_files else suppliers(), documents)
        return found, covered

    def judged_with_refusals(plan: Plan) -> list[Finding]:
        from tfkeys.checks.refusals import refusals_in

        is_assumed = has_assumed_inputs(plan, None if root.selects_var_files else suppliers())
        return judged(plan)[0] + refusals_in(plan, documents, is_assumed)

    skipped: list[Skipped] = []
    for deployment in _deployments_to_judge(root, documents, skipped, tidy):
        plan, unit = root.plan(deployment), root.unit_of(deployment)
        try:
            deployed = priors(deployment)
        except InputError as error:
            deployed = []
            failures.append(str(error))
        try:
            with plan.memo.budget():
                modules |= {module.folder: module.definitions for module in plan.modules}
                found, covered = judged(plan)
                if deployed:
                    from tfkeys.checks.deployed import against_deployed

                    found = against_deployed(found, plan, deployed, judged_with_refusals)
                if unit:
                    found = for_unit(found, unit, plan, documents)
        except LimitError as error:
            where = Location(next(iter(root.definitions.files), root.folder))
            message = f"this root was not analysed: {error}"
            found, covered = [note(NOT_ANALYSED, message, where)], Coverage(0, {}, 1)
        environments = (deployment.name,) if deployment.name else ()
        findings += [finding._replace(environments=environments, deployment=deployment) for finding in found]
        coverage = coverage.plus(covered)
        undecided += [site._replace(environments=environments) for site in covered.listed]
    raised = root.settings.warnings_as_errors if root.settings else ()
    findings = [it._replace(severity=ERROR) if it.conditional_on in raised else it for it in findings]
    paths = [path for definitions in modules.values() for path in definitions.files]
    files = [file for path in paths if (file := documents.parsed(path))] + list(root.var_files.values())
    findings += [finding for file in files if file.problems for finding in _problems(file, documents)]
    findings += [_unreadable(path, cause) for path, cause in root.unreadable.items()]
    findings += tool_notes(root.units.other_tools)
    hcl_files = {path for it in root.units.by_root.get(root.folder, ()) for path in (it.path, *it.included)}
    terragrunt = [file for path in sorted(hcl_files) if (file := documents.parsed(path))]
    findings += [finding for file in terragrunt for finding in _problems(file, documents)]
    files += terragrunt
    own = [file for file in files if not documents.is_downloaded(file.path)]
    return Report(
        root=root.folder,
        engine=str(root.engine),
        engine_reason=root.engine_reason,
        findings=tuple(
            _merged(finding if finding.root else finding._replace(root=root.folder) for finding in findings)
        ),
        coverage=coverage._replace(listed=merged_across_environments(undecided)),
        ignores=tuple(ignore for file in own for ignore in ignores_in(file, documents)),
        folders=frozenset(modules),
        deployments=tuple(root.deployments),
        skipped=tuple(skipped),
        failures=tuple(failures),
    )


def _deployments_to_judge(
    root: Root, documents: Documents, skipped: list[Skipped], tidy: Callable[[], None]
) -> Iterator[Deployment]:
    """Adds the others to `skipped`. A root that has none of its workspaces is judged as it stands."""
    for deployment in root.deployments:
        plan, missing = root.plan(deployment), None
        if len(root.deployments) > MAX_WARM_PLANS or len(plan.memo) > _MAX_RESULTS_KEPT:
            tidy()
        with suppress(LimitError), plan.memo.budget():
            missing = missing_entry_for_workspace(plan) if deployment.is_optional else None
        if missing:
            skipped.append(Skipped(deployment.name, deployment.workspace or "", locate(documents, missing.place.span)))
        else:
            yield deployment
    if skipped and len(skipped) == len(root.deployments):
        yield Deployment(root.folder)


def _problems(file: SourceFile, documents: Documents) -> Iterator[Finding]:
    for problem in file.problems:
        where = locate(documents, problem.span)
        if problem.skipped:
            message = f"{os.path.basename(file.path)} was not analysed in full: {problem.message}"
            yield note(NOT_ANALYSED, message, where)
        elif isinstance(problem, UnreadableFile):
            yield _unreadable(file.path, problem.message)
        elif "\0" in file.text[:2]:
            yield _unreadable(file.path, "it holds NUL bytes; if it is UTF-16, save it as UTF-8")
            return
        else:
            yield note(SYNTAX_ERROR, problem.message, where)


def _unreadable(path: str, cause: str) -> Finding:
    message = f"cannot read {os.path.basename(path)}: {cause}"
    return note(UNREADABLE_FILE, message, Location(path))


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """One of each, with all the environments that have it."""
    merged: dict[object, Finding] = {}
    for finding in findings:
        key = finding.code, finding.site, finding.blame, finding.message, finding.block and finding.root
        if earlier := merged.get(key):
            environments = tuple(dict.fromkeys(earlier.environments + finding.environments))
            finding = (finding if earlier.behind else earlier)._replace(environments=environments)
        merged[key] = finding
    return list(merged.values())


def combined(reports: Iterable[Report], with_unused_ignores: bool = True) -> list[Finding]:
    """The findings of several roots at their configured levels, less those that comments ignore."""
    findings: list[Finding] = []
    ignores: dict[Ignore, Mapping[str, str]] = {}
    rules_of: dict[str, Mapping[str, str]] = {}
    for report in reports:
        ignores |= dict.fromkeys(report.ignores, report.rules)
        for finding in report.findings:
            finding = finding if finding.root else finding._replace(root=report.root)
            rules_of[finding.root] = report.rules
            findings.append(finding)
    kept, unused = apply_ignores(_merged(findings), list(ignores))
    leveled = [_at_level(finding, rules_of[finding.root]) for finding in kept]
    if with_unused_ignores:
        rules_at = {ignore.comment: rules for ignore, rules in ignores.items()}
        leveled += [_at_level(finding, rules_at[finding.site]) for finding in unused]
    shown = [finding for finding in leveled if finding.severity in SEVERITIES]
    return sorted(shown, key=lambda finding: (finding.blame[:3], finding.behind is not None, finding.site[:3]))


def _at_level(finding: Finding, rules: Mapping[str, str]) -> Finding:
    level = RULES[finding.code].level_in(rules)
    # A finding that depends on an opaque input never becomes an error: it may be no fault at all.
    if level is None or (level == ERROR and isinstance(RULES[finding.code], PlanRule)):
        return finding
    return finding._replace(severity=level)


def total_coverage(reports: Iterable[Report]) -> Coverage:
    total = Coverage()
    for report in reports:
        total = total.plus(report.coverage)
    return total
