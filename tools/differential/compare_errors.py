"""Whether tfkeys reports exactly the lines that the engine rejects, whatever the kind of error."""

import os
import re
from collections.abc import Iterable, Mapping

from tfkeys.checks.model import Finding, Location
from tfkeys.rules import RULE_FOR
from tfkeys.rules.rule import ERROR
from tfkeys.values.errors import ErrorKind
from tools.differential.engine import Failure, RealEngine
from tools.differential.outcome import Outcome
from tools.differential.prediction import findings_in
from tools.differential.scratch import Scratch, probe_of, scratch_root
from tools.differential.terms import Term

# Ephemeral values in the wrong place have no rule.
_OUT_OF_SCOPE = (
    "Invalid use of ephemeral",
    "Ephemeral value",
    "Output not marked as ephemeral",
    "Output does not allow ephemeral",
    "Variable does not allow ephemeral",
)
# Validation holds the step after one of these against the schema, even inside `try`. tfkeys may lack the exact schema.
_ATTRIBUTE_OF_RESOURCE = re.compile(r"\b(?:terraform|random|null|time|local|tls)_\w+\.\w+(?:\[[\w\"]+\])?\.\w+$")
# The engines differ on whether these are at the variable or at the value that it is given.
_OF_VARIABLES = {RULE_FOR[kind].code for kind in (ErrorKind.VARIABLE_TYPE, ErrorKind.FAILED_VALIDATION)}
_MISSING_FILE = RULE_FOR[ErrorKind.MISSING_FILE].code

_Line = tuple[str, int]


def compare_errors(engine: RealEngine, probes: Mapping[str, Term]) -> Outcome:
    disagreements: dict[str, str] = {}
    compared = rejected = 0
    with scratch_root(engine, probes) as scratch:
        # Validation errors hide every plan error, so they are compared and dropped first.
        while failures := engine.validate(scratch.root):
            scratch.drop([probe_of(it.file) for it in failures if _is_refused_by_schema(scratch, it)])
            failures = _in_scope(scratch, failures)
            failing = {probe_of(failure.file) for failure in failures}
            disagreements |= _differences(scratch, failures, _reported(engine, scratch), failing, "validation")
            compared, rejected = compared + len(failing), rejected + len(failing)
            scratch.drop(failing)
        failures = _in_scope(scratch, engine.plan(scratch.root))
        findings = _reported(engine, scratch)
        while heads := {head for it in findings if (head := _other_probe_ahead(scratch, it))}:
            disagreements |= dict.fromkeys(heads, "tfkeys says that validation fails, and it passes")
            scratch.drop(heads)
            findings = _reported(engine, scratch)
        disagreements |= _differences(scratch, failures, findings, scratch.files, "plan")
        rejected += len({probe_of(failure.file) for failure in failures})
        return Outcome(compared + len(scratch.files), rejected, disagreements)


def _in_scope(scratch: Scratch, failures: list[Failure]) -> list[Failure]:
    scratch.drop(probe_of(failure.file) for failure in failures if failure.message.startswith(_OUT_OF_SCOPE))
    return [failure for failure in failures if probe_of(failure.file) in scratch.files]


def _is_refused_by_schema(scratch: Scratch, failure: Failure) -> bool:
    if not failure.message.startswith(("Unsupported attribute", "Invalid index")):
        return False
    line = scratch.files[probe_of(failure.file)][failure.file].split("\n")[failure.line - 1]
    return _ATTRIBUTE_OF_RESOURCE.search(line[: failure.column - 1]) is not None


def _reported(engine: RealEngine, scratch: Scratch) -> list[Finding]:
    """A missing file is only a warning, since a build step may write it. Here nothing does."""
    return [it for it in findings_in(scratch.root, engine.release) if it.severity == ERROR or it.code == _MISSING_FILE]


def _line(scratch: Scratch, location: Location) -> _Line:
    return os.path.relpath(location.path, scratch.root), location.line


def _other_probe_ahead(scratch: Scratch, finding: Finding) -> str | None:
    head = finding.behind and probe_of(_line(scratch, finding.behind)[0])
    return head if head != probe_of(_line(scratch, finding.site)[0]) else None


def _differences(
    scratch: Scratch, failures: list[Failure], findings: list[Finding], names: Iterable[str], phase: str
) -> dict[str, str]:
    truth = {(failure.file, failure.line): failure.message for failure in failures}
    first = {}
    for finding in findings:
        place = _line(scratch, finding.site)
        if place not in truth and finding.code in _OF_VARIABLES:
            place = _line(scratch, finding.trace[-1].location)
        if not finding.behind:
            first[place] = finding
    differences = {}
    for place in truth.keys() - first.keys():
        differences[probe_of(place[0])] = f"missed in {phase}, {place[0]}:{place[1]}: {truth[place][:200]}"
    # tfkeys takes the file as written by then, and so goes on to what the engine did not reach.
    going_on = {probe_of(place[0]) for place in first.keys() & truth.keys() if first[place].code == _MISSING_FILE}
    for place in first.keys() - truth.keys():
        if probe_of(place[0]) in going_on:
            continue
        differences[probe_of(place[0])] = f"false error in {phase}, {place[0]}:{place[1]}: {first[place].message}"
    return {name: differences[name] for name in names if name in differences}
