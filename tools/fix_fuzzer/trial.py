"""Deploy a batch of stacks, fix each, and have the engine say what the fix did."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from tools.differential.engine import RealEngine
from tools.fix_fuzzer.harness import Harness, Member, member_name, state_of
from tools.fix_fuzzer.later import later_harms
from tools.fix_fuzzer.program import Program
from tools.fix_fuzzer.stacks import Stack, StateIs


class Verdict(Enum):
    FIXED = "fixed"
    WITHHELD = "withheld"
    HARMED = "harmed"
    CRASHED = "crashed"
    # tfkeys found no error, or the engine could not deploy the stack.
    SKIPPED = "skipped"


class Outcome(NamedTuple):
    verdict: Verdict
    detail: str = ""


class Fixer:
    """`tfkeys fix --unsafe`, as a program."""

    def __init__(self, program: Program, release: str) -> None:
        """`release` is the engine that tfkeys is told to write for, such as `terraform-1.15`."""
        self._program = program
        self._arguments = ["fix", "--unsafe", "--engine", release]

    def fix(self, stack: Stack, top: Path, state: Mapping[str, Any]) -> Outcome:
        """FIXED if it changed a file."""
        arguments = [*self._hand_over_states(stack, top, state), *stack.paths]
        (top / "arguments.txt").write_text(" ".join(arguments) + "\n")
        before = _sources(top)
        done = self._program.run(top, *self._arguments, *arguments)
        if done.returncode not in (0, 1) or "internal error" in done.stderr:
            return Outcome(Verdict.CRASHED, done.stderr.strip())
        if _sources(top) != before:
            return Outcome(Verdict.FIXED)
        said = "\n".join(done.stderr.splitlines()[:-1])
        return Outcome(Verdict.WITHHELD if done.returncode or "unknown-" in done.stdout else Verdict.SKIPPED, said)

    def _hand_over_states(self, stack: Stack, top: Path, state: Mapping[str, Any]) -> Iterator[str]:
        for position, deployment in enumerate(stack.deployments):
            if deployment.state is StateIs.GIVEN:
                path = top / f"pulled-{position}.tfstate"
                yield f"--state={deployment.who}={path.name}"
            elif deployment.state is StateIs.LOCAL:
                folder = "" if deployment.workspace == "default" else f"terraform.tfstate.d/{deployment.workspace}"
                path = top / deployment.root / folder / "terraform.tfstate"
            else:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(state_of(member_name(stack.seed, position), state)))


def _sources(top: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in top.rglob("*") if file.suffix in (".tf", ".tfvars", ".hcl")}


def try_batch(engine: RealEngine, fixer: Fixer, stacks: Sequence[Stack], scratch: Path) -> dict[int, Outcome]:
    """Each stack's outcome, by its seed. Its fixed files are left in `scratch/SEED`."""
    members, seeds, originals = {}, {}, scratch / "originals"
    for stack in stacks:
        stack.lay_out(scratch / str(stack.seed))
        stack.lay_out(originals / str(stack.seed))
        for position, deployment in enumerate(stack.deployments):
            name = member_name(stack.seed, position)
            members[name], seeds[name] = Member(scratch / str(stack.seed), deployment), stack.seed
    deployed = Harness(engine, scratch / "deployed", members)
    deployed.deploy()
    state = deployed.state()

    outcomes = {seeds[name]: Outcome(Verdict.SKIPPED, error) for name, error in deployed.errors.items()}
    for stack in stacks:
        if stack.seed not in outcomes:
            outcomes[stack.seed] = fixer.fix(stack, scratch / str(stack.seed), state)
    fixed = {name: member for name, member in members.items() if outcomes[seeds[name]].verdict is Verdict.FIXED}
    for name, harm in _harms(engine, scratch, fixed, state, originals):
        if outcomes[seeds[name]].verdict is Verdict.FIXED:
            outcomes[seeds[name]] = Outcome(Verdict.HARMED, f"{harm}\n  in {members[name].deployment}")
    return outcomes


def _harms(
    engine: RealEngine, scratch: Path, fixed: Mapping[str, Member], state: Mapping[str, Any], originals: Path
) -> Iterator[tuple[str, str]]:
    again = Harness(engine, scratch / "again", fixed)
    again.start_from(state)
    again.plan()
    yield from ((name, f"the next plan fails: {error}") for name, error in again.errors.items())
    for name, changes in again.planned_changes().items():
        if changes and not (fixed[name].deployment.state is StateIs.UNSEEN and _only_addresses_change(changes)):
            actions = (f"{'/'.join(it['change']['actions'])} {it['address']}" for it in changes)
            yield name, f"the next plan would {', '.join(actions)}".replace(f"module.{name}.", "")

    fresh = Harness(engine, scratch / "fresh", fixed)
    fresh.apply()
    failing = {name: fixed[name]._replace(top=originals / fixed[name].top.name) for name in fresh.errors}
    unfixed = Harness(engine, scratch / "unfixed", failing)
    unfixed.plan()
    for name, error in fresh.errors.items():
        # A fix need not mend every caller. It must not break one that planned, nor bring another kind of error.
        if name not in unfixed.errors or "until apply" not in error:
            yield name, f"a fresh apply fails: {error}"

    as_they_were = {name: member._replace(top=originals / member.top.name) for name, member in fixed.items()}
    yield from later_harms(engine, scratch, fixed, as_they_were, state) if fixed else ()


def _only_addresses_change(changes: Sequence[Mapping[str, Any]]) -> bool:
    def arguments(side: str) -> Counter[str]:
        return Counter(
            re.sub(r'\[("[^"]*"|\d+)\]', "", it["address"]) + json.dumps(values.get("input", values), sort_keys=True)
            for it in changes
            if (values := it["change"][side]) is not None
        )

    return arguments("before") == arguments("after")
