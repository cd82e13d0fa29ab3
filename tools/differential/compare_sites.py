"""Whether `tfkeys check` reports exactly the sites that the engine rejects."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from tools.differential.engine import Failure, RealEngine
from tools.differential.outcome import Outcome
from tools.differential.scratch import Scratch, probe_of, scratch_root
from tools.differential.terms import Term

_SITE = re.compile(r"\b(?:for_each|count|enabled) +=")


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
        diagnostics = _check(engine, scratch)
        while heads := _hiding_other_probes(diagnostics):
            disagreements |= dict.fromkeys(heads, "tfkeys says that validation fails, and it passes")
            scratch.drop(heads)
            diagnostics = _check(engine, scratch)
        disagreements |= _differences(failures, diagnostics, scratch.files, "plan")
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


def _check(engine: RealEngine, scratch: Scratch) -> list[Any]:
    program = [sys.executable, "-c", "from tfkeys.cli.main import run; run()"]
    command = [*program, "check", "--format", "json", "--engine", str(engine.release), "."]
    done = subprocess.run(command, cwd=scratch.root, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        raise RuntimeError(f"tfkeys failed: {done.stderr[-2000:]}")
    return [found for found in json.loads(done.stdout)["diagnostics"] if found["severity"] in ("error", "warning")]


def _hiding_other_probes(diagnostics: list[Any]) -> set[str]:
    pairs = [(probe_of(found["behind"]["file"]), probe_of(found["file"])) for found in diagnostics if found["behind"]]
    return {head for head, hidden in pairs if head != hidden}


def _differences(failures: list[Failure], diagnostics: list[Any], names: Iterable[str], phase: str) -> dict[str, str]:
    truth = {(failure.file, failure.line): failure.message for failure in failures}
    first = {(found["file"], found["line"]): found for found in diagnostics if not found["behind"]}
    differences = {}
    for place, message in truth.items():
        if place not in first or first[place]["severity"] != "error":
            differences[probe_of(place[0])] = f"missed in {phase}, {place[0]}:{place[1]}: {message[:200]}"
    for place, found in first.items():
        if place not in truth:
            message = f"false {found['severity']} in {phase}, {place[0]}:{place[1]}: {found['message']}"
            differences[probe_of(place[0])] = message
    return {name: differences[name] for name in names if name in differences}
