"""Whether tfkeys computes the value that the engine plans: its type, unknown parts, refinements and marks."""

from collections.abc import Mapping

from tools.differential.describe import ERROR, describe
from tools.differential.engine import RealEngine
from tools.differential.outcome import Outcome
from tools.differential.plan_file import planned_inputs
from tools.differential.prediction import predicted_inputs
from tools.differential.scratch import Scratch, probe_of, scratch_root
from tools.differential.terms import Term


def compare_values(engine: RealEngine, probes: Mapping[str, Term]) -> Outcome:
    with scratch_root(engine, probes) as scratch:
        # Validation knows fewer types than the plan does, so its errors say nothing about the value.
        while failures := engine.validate(scratch.root):
            scratch.drop(probe_of(failure.file) for failure in failures)
        predicted = predicted_inputs(scratch.root, engine.release, scratch.files)
        planned = planned_values(engine, scratch)
    differing = [name for name in planned if planned[name] != predicted[name]]
    messages = {name: f"planned {planned[name]}\n    predicted {predicted[name]}" for name in differing}
    return Outcome(len(planned), list(planned.values()).count(ERROR), messages)


def planned_values(engine: RealEngine, scratch: Scratch) -> dict[str, str]:
    """What each probe's last line gives as `input`. A probe that fails on another line is left out."""
    described = {}
    while failures := engine.plan(scratch.root, "-out=plan"):
        for failure in failures:
            name = probe_of(failure.file)
            if failure.message.startswith("Invalid use of ephemeral"):
                # The expression has a value, which a resource may not take.
                continue
            if failure.line == scratch.files[name][f"{name}.tf"].count("\n") and failure.file == f"{name}.tf":
                described[name] = ERROR
        scratch.drop(probe_of(failure.file) for failure in failures)
    inputs = planned_inputs(scratch.root / "plan")
    return described | {name: describe(inputs[f"terraform_data.{name}_0"].data[0]) for name in scratch.files}
