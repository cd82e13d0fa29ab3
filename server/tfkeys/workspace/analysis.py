"""Everything that is found in one root, and several roots' findings as one list."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.checks.downgrades import downgraded_to_warning
from tfkeys.checks.findings import findings_of
from tfkeys.checks.ignores import Ignore, apply_ignores, ignores_in
from tfkeys.checks.model import ERROR, INFORMATION, Coverage, Finding, Location, locate
from tfkeys.config.module import ADDRESSES, FILES
from tfkeys.config.settings import SEVERITIES
from tfkeys.config.state import State
from tfkeys.planning.memo import Table
from tfkeys.planning.modules import all_modules
from tfkeys.planning.scopes import Plan
from tfkeys.syntax.outline import SourceFile
from tfkeys.values.errors import LimitError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import opaque
from tfkeys.workspace.disk import InputError
from tfkeys.workspace.documents import Documents, UnreadableFile
from tfkeys.workspace.root import Root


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
    environments: tuple[str, ...] = ()
    # What kept tfkeys from doing all of its job.
    failures: tuple[str, ...] = ()


class Supplier(NamedTuple):
    """Something that gives a root's variables their real values: an unselected var file, or Terragrunt."""

    name: str
    # None for any variable.
    variables: frozenset[str] | None


def analyse(root: Root, documents: Documents, suppliers: Callable[[], Sequence[Supplier]]) -> Report:
    findings: list[Finding] = []
    failures, coverage = [], Coverage()
    modules = {root.folder: next(iter(root.plans.values())).root.module}
    try:
        states = root.states(with_local=False)
    except InputError as error:
        states = []
        failures.append(str(error))
    for name, plan in root.plans.items():
        try:
            with plan.memo.budget():
                modules |= {module.folder: module for module in all_modules(plan.root.module)}
                found, covered = findings_of(plan, documents)
                if any(finding.severity == ERROR for finding in found):
                    found = _without_trusting_defaults(found, plan, () if root.selects_var_files else suppliers())
                    found = _given_states(found, plan, states)
        except LimitError as error:
            where = Location(next(iter(plan.root.module.definitions.get(FILES)), root.folder))
            message = f"this root was not analysed: {error}"
            found, covered = [Finding("not-analysed", INFORMATION, message, where, where)], Coverage(0, {}, 1)
        findings += [finding._replace(environments=(name,)) if name else finding for finding in found]
        coverage = coverage.plus(covered)
    paths = [path for module in modules.values() for path in module.definitions.get(FILES)]
    files = [file for path in paths if (file := documents.parsed(path))] + list(root.var_files.values())
    findings += [finding for file in files if file.problems for finding in _problems(file, documents)]
    findings += [_unreadable(path, cause) for path, cause in root.unreadable.items()]
    own = [file for file in files if not documents.is_downloaded(file.path)]
    return Report(
        root=root.folder,
        engine=str(root.engine),
        engine_reason=root.engine_reason,
        findings=tuple(findings),
        coverage=coverage,
        ignores=tuple(ignore for file in own for ignore in ignores_in(file, documents)),
        folders=frozenset(modules),
        environments=tuple(filter(None, root.plans)),
        failures=tuple(failures),
    )


def _without_trusting_defaults(findings: list[Finding], plan: Plan, suppliers: Sequence[Supplier]) -> list[Finding]:
    if not suppliers:
        return findings
    inputs = {}
    names: dict[str, None] = {}
    for address in plan.root.module.definitions.get(ADDRESSES):
        if address.startswith("var."):
            name = address.removeprefix("var.")
            inputs[name] = plan.inputs.get(name)
            setters = [it.name for it in suppliers if it.variables is None or name in it.variables]
            if inputs[name] is None and setters:
                inputs[name] = opaque(ANY, Cause(CauseKind.UNSET_VARIABLE, address))
                names |= dict.fromkeys(setters)
    other = plan.variant()
    other.inputs = Table(plan.memo, inputs)
    return downgraded_to_warning(
        findings, other, f"with the default of {{}}, which {' or '.join(list(names)[:3])} may replace"
    )


def _given_states(findings: list[Finding], plan: Plan, states: Sequence[State]) -> list[Finding]:
    """An error stays one unless it plans against every state."""
    result = findings
    for state in states:
        deployed = plan.variant()
        deployed.state = state
        unknown = [finding for finding in findings if finding.code.startswith("unknown-")]
        softer = iter(downgraded_to_warning(unknown, deployed, "this plans today, but fails in a new environment"))
        again = [next(softer) if finding.code.startswith("unknown-") else finding for finding in findings]
        pairs = zip(result, again, strict=True)
        result = again if result is findings else [old if old.severity == ERROR else new for old, new in pairs]
    return result


def _problems(file: SourceFile, documents: Documents) -> Iterator[Finding]:
    for problem in file.problems:
        where = locate(documents, problem.span)
        if problem.skipped:
            message = f"{os.path.basename(file.path)} was not analysed in full: {problem.message}"
            yield Finding("not-analysed", INFORMATION, message, where, where)
        elif isinstance(problem, UnreadableFile):
            yield _unreadable(file.path, problem.message)
        elif "\0" in file.text[:2]:
            yield _unreadable(file.path, "it holds NUL bytes; if it is UTF-16, save it as UTF-8")
            return
        else:
            yield Finding("syntax-error", ERROR, problem.message, where, where)


def _unreadable(path: str, cause: str) -> Finding:
    message = f"cannot read {os.path.basename(path)}: {cause}"
    return Finding("unreadable-file", ERROR, message, Location(path), Location(path))


def combined(reports: Iterable[Report], with_unused_ignores: bool = True) -> list[Finding]:
    """The findings of several roots at their configured levels, less those that comments ignore."""
    merged: dict[object, Finding] = {}
    ignores: dict[Ignore, Mapping[str, str]] = {}
    rules_of: dict[str, Mapping[str, str]] = {}
    for report in reports:
        ignores |= dict.fromkeys(report.ignores, report.rules)
        for finding in report.findings:
            finding = finding if finding.root else finding._replace(root=report.root)
            rules_of[finding.root] = report.rules
            key = finding.code, finding.site, finding.blame, finding.message, finding.block and finding.root
            if earlier := merged.get(key):
                environments = tuple(dict.fromkeys(earlier.environments + finding.environments))
                finding = (finding if earlier.behind else earlier)._replace(environments=environments)
            merged[key] = finding
    kept, unused = apply_ignores(merged.values(), list(ignores))
    leveled = [_at_level(finding, rules_of[finding.root]) for finding in kept]
    if with_unused_ignores:
        rules_at = {ignore.comment: rules for ignore, rules in ignores.items()}
        leveled += [_at_level(finding, rules_at[finding.site]) for finding in unused]
    shown = [finding for finding in leveled if finding.severity in SEVERITIES]
    return sorted(shown, key=lambda finding: (finding.blame[:3], finding.behind is not None, finding.site[:3]))


def _at_level(finding: Finding, rules: Mapping[str, str]) -> Finding:
    level = rules.get(finding.code)
    # A finding that depends on an opaque input never becomes an error: it may be no fault at all.
    if level is None or (level == ERROR and finding.block and finding.trace):
        return finding
    return finding._replace(severity=level)


def total_coverage(reports: Iterable[Report]) -> Coverage:
    total = Coverage()
    for report in reports:
        total = total.plus(report.coverage)
    return total
