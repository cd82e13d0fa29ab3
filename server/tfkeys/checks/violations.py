"""Turns violations, the mistakes that `terraform validate` finds in the text of a module, into findings."""

from collections.abc import Sequence

from tfkeys.checks.blame import own_place
from tfkeys.checks.findings import MAY_BE_NEWER
from tfkeys.checks.interfaces import may_be_outdated
from tfkeys.checks.model import Finding, Location, Step, Texts, locate
from tfkeys.evaluation.plan import Plan
from tfkeys.rules import RULE_FOR
from tfkeys.rules.rule import ERROR, WARNING
from tfkeys.syntax.places import Span
from tfkeys.validation.violations import ModuleViolation, violations_of


def with_violations(findings: Sequence[Finding], plan: Plan, texts: Texts) -> list[Finding]:
    """Put findings for the plan's validation mistakes ahead of `findings`, which Terraform reaches only once those are
    fixed.

    A finding inside an argument or a block that the language does not have is left out, and so is one that is about
    the same piece of text as a violation.
    """
    entries = violations_of(plan)
    if not entries:
        return list(findings)
    reported = [_finding(entry, texts) for entry in entries]
    covered = [(entry.violation.unknown_part or entry.violation.place).span for entry in entries if _covers(entry)]
    first = next((finding.site for finding in reported if finding.severity == ERROR), None)
    for finding in findings:
        if not (finding.trace and any(is_inside(finding.site, span, texts) for span in covered)):
            reported.append(finding._replace(behind=first) if first and finding.trace else finding)
    return reported


def _covers(entry: ModuleViolation) -> bool:
    """Return whether a validation mistake hides the other findings inside its range.

    One on a block's header does not.
    """
    block = entry.address and entry.module.block(entry.address)
    return not (block and block.header_place == entry.violation.place and entry.violation.unknown_part is None)


def is_inside(location: Location, span: Span, texts: Texts) -> bool:
    """Return whether a line and column fall within a span of a file."""
    if location.path != span.path:
        return False
    lines = texts.lines(span.path)
    return lines.position(span.start) <= (location.line - 1, location.column - 1) < lines.position(span.end)


def _finding(entry: ModuleViolation, texts: Texts) -> Finding:
    module, address, violation = entry
    doubt = violation.doubt or (MAY_BE_NEWER if violation.called and may_be_outdated(violation.called) else "")
    where = locate(texts, violation.place.span)
    length = violation.place.end - violation.place.start
    block = str(module.address_of(address)) if address else ""
    trace: tuple[Step, ...] = ()
    if violation.related:
        place, note = violation.related
        trace = Step(locate(texts, place.span), note), Step(where, "Terraform stops here")
    return Finding(
        code=RULE_FOR[violation.kind].code,
        severity=WARNING if doubt else ERROR,
        message=" ".join(filter(None, [violation.message, f'Terraform reports "{violation.error_name}".', doubt])),
        site=where,
        blame=own_place(where, module, texts),
        address=block,
        block=block,
        trace=trace,
        root=module.plan.setup.folder,
        # A location ends with its line, so it cannot say which text to replace in a longer place.
        replacement=violation.replacement if where.end_column - where.column == length else "",
        is_about_absence=violation.is_about_absence and module.parent is None,
    )
