"""`tfkeys eval`: the value of one expression in every deployment, as a first plan would see it."""

from typing import Any, NamedTuple

from tfkeys.checks.combining import combined
from tfkeys.checks.model import Finding
from tfkeys.checks.reports import gap_report_of
from tfkeys.config.deployments import Deployment
from tfkeys.config.references import target_in
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.scopes import Module
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError
from tfkeys.paths import shown
from tfkeys.syntax.nodes import Broken
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Anchor
from tfkeys.syntax.references import free_references
from tfkeys.values.display import IN_FULL, display, one_line, outline
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.plain import to_plain
from tfkeys.values.value import HAS_MARKS, Value


class Answer(NamedTuple):
    deployment: Deployment
    type: str
    # The value as HCL, with a note in place of each part that is sensitive or not known.
    display: str
    # Whether the value is wholly known and may be shown. Only then does `plain` hold it, as JSON would.
    is_plain: bool = False
    plain: Any = None
    # Why Terraform would reject the expression in this deployment.
    error: str = ""


class Answers(NamedTuple):
    answers: list[Answer]
    # The code that was not analysed, on which a value may depend.
    gaps: list[Finding]
    failures: list[str]


def answers_to(analysis: Analysis, text: str) -> Answers:
    """Evaluate an expression in every deployment, for `tfkeys eval`.

    A root that does not declare what the expression names is left out, unless none does. Raises InputError.
    """
    expression = Attribute("the expression", Anchor("", 0), 0, 0, text.strip())
    if isinstance(tree := expression.tree, Broken):
        raise InputError(f"the expression is not valid HCL at character {tree.start + 1}: {tree.message}")
    snapshot = analysis._snapshot
    roots = [root for root in analysis.roots if _may_declare_names(snapshot, root, expression)] or analysis.roots
    answers, reports = [], []
    failures: list[str] = []
    for root in roots:
        reports.append(report := gap_report_of(snapshot, root))
        failures += report.failures
        skipped = {environment.environment for environment in report.skipped}
        judged = [deployment for deployment in report.deployments if deployment.name not in skipped]
        for deployment in judged or [Deployment(root)] * bool(skipped):
            try:
                with snapshot.memo.budget():
                    answers.append(_answer(deployment, snapshot.plan(deployment).root.module, expression))
            except (InputError, LimitError) as error:
                failures.append(f"the expression was not evaluated in {shown(root)}: {error}")
        snapshot.tidy()
    gaps = [finding for finding in combined(reports, with_unused_ignores=False) if finding.gap]
    return Answers(answers, gaps, list(dict.fromkeys(failures)))


def _may_declare_names(snapshot: Snapshot, root: str, expression: Attribute) -> bool:
    try:
        definitions = snapshot.root(root).definitions
    except InputError:
        return True
    targets = filter(None, map(target_in, free_references(expression.tree)))
    return not definitions.is_complete or all(definitions.get(target.address) for target in targets)


def _answer(deployment: Deployment, module: Module, expression: Attribute) -> Answer:
    value = evaluate(module.plan.root, expression)
    if error := _error_in(value):
        return Answer(deployment, "any", f"(no value: {error})", error=error)
    # The type of a sensitive object would give away its keys.
    has_marks = bool(value.flags & HAS_MARKS)
    answer = Answer(deployment, value.kind if has_marks else str(value.type), display(value, IN_FULL))
    return answer._replace(is_plain=True, plain=to_plain(value)) if value.wholly_known and not has_marks else answer


def _error_in(value: Value) -> str:
    """Return the message of the first evaluation error inside a value, or an empty string if there is none."""
    if value.is_opaque and not value.marks and (error := value.data.cause.origin.error):
        return _described(error)
    return "" if value.wholly_known or value.marks else next(filter(None, map(_error_in, value.parts)), "")


def _described(error: EvalError) -> str:
    message = f"{error.function}() fails: {error.message}" if error.function else error.message
    subject, key = error.subject, error.key
    is_missing = error.kind in (ErrorKind.INVALID_INDEX, ErrorKind.MISSING_ATTRIBUTE)
    if not (is_missing and subject and key) or error.sensitive or subject.marks or key.marks:
        return message
    return f"{message}: {one_line(key)} was looked up in {outline(subject)}"
