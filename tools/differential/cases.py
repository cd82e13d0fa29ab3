"""Small configurations with their findings marked, and a command that holds the marks against real engines.

The tests replay the cases with tfkeys alone. A file of cases looks like this:

    === a type of another language
    variable "a" { type = boolean } # error: invalid-structure
    === an argument of a later release [terraform-1.5]
    variable "a" { ephemeral = true } # error: invalid-structure

Each case is a fixture as `tests/support.py` describes it. The files before the first case are added to every case.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools.differential.engine import RealEngine
from tools.differential.mutants.mutations import Mutant
from tools.differential.mutants.trials import try_root
from tools.differential.mutants.verdicts import Verdict, verdict_of

_HEADING = re.compile(r"^=== (.+?)(?: \[(.+)\])?\n", re.MULTILINE)
_FILE_NAME = re.compile(r"^-- (.+) --\n", re.MULTILINE)


class Case(NamedTuple):
    title: str
    engine: str
    fixture: str


def cases_in(path: Path) -> Iterator[Case]:
    shared, *rest = _HEADING.split(path.read_text("utf-8"))
    for title, engine, fixture in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        yield Case(title, engine or "terraform-1.15", fixture + shared)


def _disagreement(engine: RealEngine, case: Case) -> str:
    """Empty if the engine rejects the marked block, or validates a case that has no error marked."""
    first, *rest = _FILE_NAME.split(case.fixture)
    files = {"main.tf": first, **dict(zip(rest[::2], rest[1::2], strict=True))}
    trial = try_root(engine, Mutant(case.title, files, "main.tf"))
    expected = (Verdict.FOUND, Verdict.FOUND_EARLY) if "# error:" in case.fixture else (Verdict.VALID,)
    verdict = verdict_of(trial)
    return "" if verdict in expected else f"{verdict.value}: {[*trial.in_validation, *trial.in_plan][:2]}"


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.differential.cases", description="Confirm cases with engines.")
    parser.add_argument("--engine", action="append", required=True, help="a program; give one for each release")
    parser.add_argument("--plugins", type=Path, required=True, help="a mirror with the providers that the cases use")
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    confirmed = failed = 0
    for engine in (RealEngine(program, options.plugins.resolve()) for program in options.engine):
        for case in (case for path in options.files for case in cases_in(path)):
            if str(engine.release).startswith(f"{case.engine}."):
                if disagreement := _disagreement(engine, case):
                    print(f"{case.title} [{case.engine}]: {disagreement}", flush=True)
                confirmed, failed = confirmed + (not disagreement), failed + bool(disagreement)
    print(f"{confirmed} confirmed, {failed} disagree")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
