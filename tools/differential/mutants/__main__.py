"""The command line."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from random import Random

from tools.differential.engine import EngineError, RealEngine
from tools.differential.mutants.mutations import Mutant, mutant_of
from tools.differential.mutants.seeds import Seed, load_seeds
from tools.differential.mutants.trials import try_modules, try_root
from tools.differential.mutants.verdicts import Trial, Verdict, verdict_of

_SHARE_TO_FIND = 0.98


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.differential.mutants", description="Compare with `validate`.")
    parser.add_argument("--engine", default="terraform", help="a terraform or tofu program (default: terraform)")
    parser.add_argument("--plugins", type=Path, required=True, help="a mirror with the providers that the seeds use")
    parser.add_argument("--seed", type=int, default=1, help="of the random choices")
    parser.add_argument("--count", type=int, default=250, help="mutants of each configuration")
    parser.add_argument("--only", action="append", metavar="NAME", help="mutate only this configuration")
    return parser.parse_args()


def _trials(engine: RealEngine, seed: Seed, count: int, random: Random) -> Iterator[Trial]:
    """The first is of the seed itself, which must be valid. No two mutants are the same."""
    mutants = {"": Mutant(seed.name, seed.files, "main.tf")}
    while len(mutants) <= count:
        mutant = mutant_of(seed.name, seed.files, random)
        mutants[mutant.files[mutant.changed]] = mutant
    if seed.provider_block:
        return try_modules(engine, seed.provider_block, list(mutants.values()))
    return (try_root(engine, mutant) for mutant in mutants.values())


def _show(seed: Seed, trial: Trial, verdict: Verdict) -> None:
    path = trial.mutant.changed
    print(f"=== {verdict.value}: {seed.name}/{path}")
    before, after = seed.files[path].splitlines(), trial.mutant.files[path].splitlines()
    print(*list(unified_diff(before, after, n=2, lineterm=""))[2:], sep="\n")
    for judge, complaints in (("validate", trial.in_validation), ("plan", trial.in_plan), ("tfkeys", trial.reported)):
        for complaint in complaints[:2]:
            print(f"{judge}: {complaint.file}:{complaint.line}: {' '.join(complaint.message.split())[:300]}")
    sys.stdout.flush()


def main() -> int:
    options = _options()
    engine = RealEngine(options.engine, options.plugins.resolve())
    tally: Counter[Verdict] = Counter()
    for seed in load_seeds(options.only):
        trials = _trials(engine, seed, options.count, Random(f"{options.seed} {seed.name}"))
        if verdict_of(unchanged := next(trials)) is not Verdict.VALID:
            raise EngineError(f"{seed.name} is not valid as it is: {[*unchanged.in_validation, *unchanged.reported]}")
        for trial in trials:
            tally[verdict := verdict_of(trial)] += 1
            if verdict in (Verdict.MISSED, Verdict.FALSE_ERROR):
                _show(seed, trial, verdict)
            elif verdict is Verdict.OUT_OF_SCOPE:
                print(f"out of scope: {' '.join(trial.in_validation[0].message.split())[:150]}")
        print(f"{seed.name}: {tally.total()} mutants so far", file=sys.stderr)
    print(f"{engine.release}, seed {options.seed}: {tally.total()} mutants")
    for verdict in Verdict:
        print(f"{tally[verdict]:6} {verdict.value}")
    finds_enough = tally[Verdict.FOUND] >= _SHARE_TO_FIND * (tally[Verdict.FOUND] + tally[Verdict.MISSED])
    return int(tally[Verdict.FALSE_ERROR] > 0 or not finds_enough)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except EngineError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
