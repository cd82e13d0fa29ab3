"""Files of expressions with the values that real engines gave them, which the tests replay.

python -m tools.differential.recordings --engine PATH [--engine PATH ...] FILE...
"""

import argparse
from pathlib import Path

from tfkeys.engines import Behaviour
from tools.differential.compare_values import planned_values
from tools.differential.describe import ERROR
from tools.differential.engine import RealEngine
from tools.differential.scratch import scratch_root
from tools.differential.terms import Term

# By expression, then by engine. OTHERS is for every engine that is not named.
Recording = dict[str, dict[str, str]]
OTHERS = "*"
_HEADING = "# Recorded on "


def read(path: Path) -> tuple[list[str], Recording]:
    """The engines that were asked, and what they said."""
    engines: list[str] = []
    recording: Recording = {}
    results: dict[str, str] = {}
    for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n"):
        if line.startswith(_HEADING):
            engines = line.removeprefix(_HEADING).split()
        elif line.startswith(" "):
            names, _, value = line.strip(" ").partition(": ")
            results.update(dict.fromkeys(names.split(), value))
        else:
            results = recording.setdefault(line, {})
    return engines, recording


def probes_of(recording: Recording) -> dict[str, Term]:
    rules = [f'resource "terraform_data" "@" {{ input = [{expression}] }}' for expression in recording]
    return {f"p{position}": Term("value", rule) for position, rule in enumerate(rules)}


def record(path: Path, engines: list[RealEngine]) -> None:
    recording = read(path)[1]
    probes = probes_of(recording)
    planned = {}
    for engine in engines:
        # An engine with no namespaces cannot even load a call that has one.
        loads = {
            n: t
            for n, t in probes.items()
            if "core::" not in t.rule or engine.release.has(Behaviour.FUNCTION_NAMESPACES)
        }
        with scratch_root(engine, loads) as scratch:
            planned[str(engine.release)] = planned_values(engine, scratch)
    lines = [_HEADING + " ".join(planned)]
    for name, expression in zip(probes, recording, strict=True):
        by_value: dict[str, list[str]] = {}
        for release, values in planned.items():
            by_value.setdefault(values.get(name, ERROR), []).append(release)
        usual, *rest = sorted(by_value, key=lambda value: -len(by_value[value]))
        lines += [expression, f"  {OTHERS}: {usual}", *(f"  {' '.join(by_value[value])}: {value}" for value in rest)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Record the values of the expressions in each file again.")
    parser.add_argument("--engine", action="append", required=True)
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    for file in options.files:
        record(file, [RealEngine(program, None) for program in options.engine])
