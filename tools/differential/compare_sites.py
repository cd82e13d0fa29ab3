"""Whether tfkeys reports exactly the sites that the engine rejects."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tools.differential.engine import Failure, RealEngine
from tools.differential.outcome import Outcome
from tools.differential.prediction import findings_in
from tools.differential.scratch import Scratch, probe_of, scratch_root
from tools.differential.terms import Term

_SITE = re.compile(r"\b(?:for_each|count|enabled) +=")


class _Reported(NamedTuple):
    file: str
    line: int
    severity: str
    message: str
    # The file of the error that stops Terraform first.
    behind: str | None


def compare_sites(engine: RealEngine, probes: Mapping[str, Term]) -> Outcome:
    disagreements: dict[str, str] = {}
    rejected = 0
    with scratch_root(engine, probes) as scratch:
        # Validation errors hide every plan error, so they are compared and dropped first.
        while failures := engine.validate(scratch.root):
            if failures := _in_scope(scratch, failures):
                failing = {probe_of(failure.file) for failure in failures}
                disagreements |= _differences(failures, _check(engine, scratch), failing, "validation")
                rejected += len({failure[:2] for failure in failures})
                scratch.drop(failing)
        failures = _in_scope(scratch, engine.plan(scratch.root))
        reported = _check(engine, scratch)
        while heads := _hiding_other_probes(reported):
            disagreements |= dict.fromkeys(heads, "tfkeys says that validation fails, and it passes")
            scratch.drop(heads)
            reported = _check(engine, scratch)
        disagreements |= _differences(failures, reported, scratch.files, "plan")
        rejected += len({failure[:2] for failure in failures})
        failing = {probe_of(failure.file) for failure in failures}
        # The other sites of a probe that fails may never have been reached, so they do not count.
        passing = [text for name, files in scratch.files.items() if name not in failing for text in files.values()]
        compared = rejected + sum(len(_SITE.findall(text)) for text in passing)
    return Outcome(compared, rejected, disagreements)


def _in_scope(scratch: Scratch, failures: list[Failure]) -> list[Failure]:
    """Drop the probes that have an error of another kind: the engine's verdict on their sites is incomplete."""
    scratch.drop(probe_of(failure.file) for failure in failures if not failure.at_site)
    return [failure for failure in failures if probe_of(failure.file) in scratch.files]


def _check(engine: RealEngine, scratch: Scratch) -> list[_Reported]:
    root = str(scratch.root)
    return [
        _Reported(
            os.path.relpath(finding.site.path, root),
            finding.site.line,
            finding.severity,
            finding.message,
            finding.behind and os.path.relpath(finding.behind.path, root),
        )
        for finding in findings_in(scratch.root, engine.release)
        if finding.severity in ("error", "warning")
    ]


def _hiding_other_probes(reported: list[_Reported]) -> set[str]:
    pairs = [(probe_of(found.behind), probe_of(found.file)) for found in reported if found.behind]
    return {head for head, hidden in pairs if head != hidden}


def _differences(
    failures: list[Failure], reported: list[_Reported], names: Iterable[str], phase: str
) -> dict[str, str]:
    truth = {(failure.file, failure.line): failure.message for failure in failures}
    first = {(found.file, found.line): found for found in reported if not found.behind}
    differences = {}
    for place, message in truth.items():
        if place not in first or first[place].severity != "error":
            differences[probe_of(place[0])] = f"missed in {phase}, {place[0]}:{place[1]}: {message[:200]}"
    for place, found in first.items():
        if place not in truth:
            message = f"false {found.severity} in {phase}, {place[0]}:{place[1]}: {found.message}"
            differences[probe_of(place[0])] = message
    return {name: differences[name] for name in names if name in differences}
