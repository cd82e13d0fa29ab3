"""Turns a plan's errors into findings."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tfkeys.checks.blame import blame_for, causing_argument, steps_to
from tfkeys.checks.coverage import condition_name, described
from tfkeys.checks.interfaces import may_be_outdated, missing_declaration, module_that_lacks_it
from tfkeys.checks.model import Coverage, ErrorId, Finding, Step, Texts, locate
from tfkeys.checks.ordering import errors_ahead, follows_from_refused_value
from tfkeys.checks.other_releases import allowing_for_releases
from tfkeys.checks.selection import one_for_each_spot, rests_on_gap, spot_of, worth_reporting
from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module
from tfkeys.rules import RULE_FOR, RULES
from tfkeys.rules.rule import WARNING
from tfkeys.rules.terraform_names import terraform_name
from tfkeys.validation.errors import PlanError, site_errors, value_errors, value_errors_in
from tfkeys.validation.sites import survey, undecided_sites
from tfkeys.values.provenance import CauseKind
from tfkeys.wording import as_sentence

# Why a failure is only a warning, by the kind of value that it depends on.
_FOR_SOME_VALUES = "This happens only for some values of {}, which tfkeys does not have."
_CONDITIONS = {
    CauseKind.UNSET_VARIABLE: _FOR_SOME_VALUES,
    CauseKind.DATA_RESULT: _FOR_SOME_VALUES,
    CauseKind.TERRAGRUNT: _FOR_SOME_VALUES,
    CauseKind.PROVIDER_DEFAULT: _FOR_SOME_VALUES,
    CauseKind.UNSTATED_DEFAULT: "This happens unless the provider has a default for {}, which a schema does not show.",
    CauseKind.NO_SCHEMA: "This happens if the provider computes {}. Run `tfkeys get`, so that tfkeys has its schema.",
    CauseKind.OTHER_RELEASE: "{}",
}
_OTHER_CONDITION = "Whether this happens depends on {}."
MAY_BE_NEWER = (
    "The module may be newer than tfkeys' copy of it. "
    "To find out, run `terraform init` (or `tofu init`) here, or `tfkeys get --update`."
)


class _Reported(NamedTuple):
    error: PlanError
    # The error that Terraform stops at first.
    behind: PlanError | None


def findings_of(plan: Plan, texts: Texts, families: frozenset[str]) -> tuple[list[Finding], Coverage]:
    """Return a plan's findings, and how much of it could be checked.

    `families` names the groups of optional rules that are on. With none, only `for_each` and `count` are evaluated.
    """
    by_block = _of_everything(plan, families) if families else _of_sites(plan)
    reported = [entry for in_block in by_block.values() for entry in in_block]
    findings = [_finding(error, behind, texts) for error, behind in reported if behind or not rests_on_gap(error)]
    spots = {spot_of(error)[:2] for error, _ in reported}
    undecided = [site for site in undecided_sites(plan) if (site.module, site.attribute) not in spots]
    causes = Counter(site.cause.kind.value for site in undecided)
    listed = tuple(described(site, texts) for site in undecided)
    checked = sum(entry.checked for entry in survey(plan))
    return findings, Coverage(checked, causes, sum(len(entry.unavailable) for entry in survey(plan)), listed)


def id_of(error: PlanError) -> ErrorId:
    """Return what identifies a plan error across plans: its module, its block, its rule and its place in the file."""
    anchor, start, end = error.place
    return ErrorId(error.scope.module.path, error.address, RULE_FOR[error.kind].code, anchor.path, start, end)


def error_of(finding: Finding, plan: Plan) -> PlanError | None:
    """Look up the plan error that a finding reports, or None. Findings are plain data, and keep no reference to it."""
    if finding.id is None:
        return None
    if found := _site_errors_by_id(plan).get(finding.id):
        return found
    # The plan's results may have been let go, so only the one module is searched again.
    scope = plan.scope_at(finding.id.module) if RULES[finding.code].family else None
    return _value_errors_by_id(scope.module).get(finding.id) if scope else None


@memoised
def _site_errors_by_id(plan: Plan) -> dict[ErrorId, PlanError]:
    return {id_of(error): error for in_block in _of_sites(plan).values() for error, _ in in_block}


@memoised
def _value_errors_by_id(module: Module) -> dict[ErrorId, PlanError]:
    errors = one_for_each_spot(_reportable(value_errors_in(module)))
    return {id_of(error): error for error in errors}


@memoised
def _of_sites(plan: Plan) -> dict[str, list[_Reported]]:
    return _by_block(site_errors(plan))


@memoised
def _of_everything(plan: Plan, families: frozenset[str]) -> dict[str, list[_Reported]]:
    turned_on = [error for error in _reportable(value_errors(plan)) if RULE_FOR[error.kind].family in families]
    return _by_block([*site_errors(plan), *turned_on])


def _reportable(errors: Sequence[PlanError]) -> list[PlanError]:
    return allowing_for_releases(error for error in worth_reporting(errors) if error.kind in RULE_FOR)


def _by_block(candidates: Iterable[PlanError]) -> dict[str, list[_Reported]]:
    """Select the errors worth reporting, and group them by the name of their block."""
    selected = [error for error in candidates if error.kind in RULE_FOR]
    errors = one_for_each_spot(selected)
    ahead = errors_ahead(errors, {spot_of(error) for error in selected if error.in_validation})
    by_block: dict[str, list[_Reported]] = {}
    for position, error in enumerate(errors):
        if not follows_from_refused_value(error, ahead.get(position)):
            by_block.setdefault(_block_name(error), []).append(_Reported(error, ahead.get(position)))
    return by_block


def _block_name(error: PlanError) -> str:
    # An import has only its position for a name, which would not survive in a baseline.
    return "import" if error.address.kind is AddressKind.IMPORT else str(error.block)


def _finding(error: PlanError, behind: PlanError | None, texts: Texts) -> Finding:
    rule, block, where = RULE_FOR[error.kind], _block_name(error), locate(texts, error.place.span)
    sentences = [as_sentence(rule.message(error, block))]
    if name := terraform_name(error):
        sentences.append(f'Terraform reports "{name}".')
    # What rests on a failed block is certain once that is fixed, and is reported as waiting behind it.
    condition = None if rests_on_gap(error) else error.conditional_on
    if condition:
        sentences.append(_CONDITIONS.get(condition.kind, _OTHER_CONDITION).format(condition.as_noun))
    lacking = None if condition else module_that_lacks_it(error)
    may_be_newer = lacking is not None and may_be_outdated(lacking)
    if may_be_newer:
        sentences.append(MAY_BE_NEWER)
    has_instance = not error.in_validation and error.address.kind is not AddressKind.IMPORT
    finding = Finding(
        code=rule.code,
        severity=WARNING if condition or may_be_newer else rule.level,
        message=" ".join(sentences),
        site=where,
        blame=blame_for(error, texts) if error.site else where,
        call=causing_argument(error, texts) if error.site or error.cause else None,
        address=str(error.scope.address_of(error.address, error.key)) if has_instance else block,
        block=block,
        trace=tuple(dict.fromkeys([*steps_to(error, texts), Step(where, rule.last_step(error))])),
        behind=locate(texts, behind.place.span) if behind else None,
        root=error.scope.plan.setup.folder,
        conditional_on=condition_name(condition) if condition else "other" if may_be_newer else "",
        missing_declaration=missing_declaration(error),
        is_about_secrets=rule.is_about_secrets,
        id=id_of(error),
    )
    if error.site:
        return finding
    # A clean run does not pay for importing the search.
    from tfkeys.checks.value_traces import with_trace
    from tfkeys.syntax.secrets import is_input

    finding = with_trace(finding, error, texts)
    blamed = texts.parsed(finding.blame.path)
    offset = texts.lines(finding.blame.path).start(finding.blame.line - 1) + finding.blame.column - 1
    return without_input_values(finding, error, texts) if blamed and is_input(blamed, offset) else finding


def without_input_values(finding: Finding, error: PlanError, texts: Texts) -> Finding:
    """Rewrite a finding's message and trace so that they show no values, for a finding on a line that sets an input.

    A report masks such a line, so the message must not give it away.
    """
    if error.raised is None or error.raised.is_masked:
        return finding
    failure = copy.copy(error.raised)
    failure.is_masked = True
    masked = _finding(error._replace(raised=failure), None, texts)
    return finding._replace(message=masked.message, trace=masked.trace)
