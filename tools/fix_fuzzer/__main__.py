"""The command line."""

import argparse
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tools.differential.engine import EngineError, RealEngine
from tools.fix_fuzzer.program import Program
from tools.fix_fuzzer.stacks import generate_stack
from tools.fix_fuzzer.trial import Fixer, Verdict, try_batch

_FAULTS = (Verdict.HARMED, Verdict.CRASHED)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.fix_fuzzer", description="Look for harm in tfkeys' fixes.")
    default = "terraform" if shutil.which("terraform") else "tofu"
    parser.add_argument("--engine", default=default, help="a terraform or tofu program (default: the one on PATH)")
    parser.add_argument("--fix-as", metavar="ENGINE", help="the engine that tfkeys writes for (default: the real one)")
    parser.add_argument("--command", type=shlex.split, help="runs tfkeys (default: the one that Python imports)")
    parser.add_argument("--seed", type=int, default=1, help="of the first stack; each stack takes the next")
    parser.add_argument("--fixes", type=int, default=50, help="stop once this many stacks are fixed")
    parser.add_argument("--stacks", type=int, help="or once this many are tried (default: 10 times --fixes)")
    parser.add_argument("--batch", type=int, default=10, help="stacks for each run of the engine")
    parser.add_argument("--keep", type=Path, help="write each harmed stack under this folder, before and after")
    parser.add_argument("--verbose", action="store_true", help="also print why a stack was withheld or skipped")
    return parser.parse_args()


def main() -> int:
    options = _options()
    engine = RealEngine(options.engine, None)
    fixer = Fixer(Program(options.command), options.fix_as or str(engine.release))
    seed, end = options.seed, options.seed + (options.stacks or 10 * options.fixes)
    total: Counter[Verdict] = Counter()
    while total[Verdict.FIXED] + total[Verdict.HARMED] < options.fixes and seed < end:
        stacks = [generate_stack(it) for it in range(seed, min(seed + options.batch, end))]
        with tempfile.TemporaryDirectory() as scratch:
            outcomes = try_batch(engine, fixer, stacks, Path(scratch))
            for stack in stacks:
                verdict, detail = outcomes[stack.seed]
                total[verdict] += 1
                if verdict in _FAULTS or options.verbose:
                    print(f"seed {stack.seed} {verdict.value}: {detail}", flush=True)
                if verdict in _FAULTS and options.keep:
                    kept = options.keep / str(stack.seed)
                    shutil.rmtree(kept, ignore_errors=True)
                    stack.lay_out(kept / "before")
                    shutil.copytree(Path(scratch, str(stack.seed)), kept / "after", symlinks=True)
        seed += len(stacks)
        print(f"up to seed {seed - 1}: {_counts(total)}", file=sys.stderr)
    print(f"{engine.release}, seeds {options.seed} to {seed - 1}: {_counts(total)}")
    # A run that fixed nothing has shown nothing.
    return int(any(total[verdict] for verdict in _FAULTS) or not total[Verdict.FIXED])


def _counts(total: Counter[Verdict]) -> str:
    return ", ".join(f"{total[verdict]} {verdict.value}" for verdict in Verdict)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except EngineError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
