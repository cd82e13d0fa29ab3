"""The command line."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from tools.unit_trees.comparing import differences, predicted
from tools.unit_trees.real import RealTerragrunt
from tools.unit_trees.trees import TreeMaker


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.unit_trees", description="Compare tfkeys with real Terragrunt.")
    parser.add_argument("--terragrunt", default="terragrunt", help="the program (default: the one on PATH)")
    parser.add_argument("--terraform", default="terraform", help="the program that applies the dependencies")
    parser.add_argument("--seed", type=int, default=1, help="of the first tree; each tree takes the next")
    parser.add_argument("--count", type=int, default=100, help="how many trees to compare")
    parser.add_argument("--keep", type=Path, help="write each tree that disagrees under this folder")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for seed in range(options.seed, options.seed + options.count):
        tree = TreeMaker(Random(seed)).tree()
        with tempfile.TemporaryDirectory() as scratch:
            top = Path(scratch).resolve() / "repository"
            tree.write(top)
            # tfkeys goes first, so that it cannot read what Terragrunt leaves behind.
            prediction = predicted(tree, top)
            found = differences(
                prediction, RealTerragrunt(options.terragrunt, options.terraform, top).plan(tree), totals
            )
        totals.update(["trees", *tree.features, *["trees that disagree"] * bool(found)])
        for difference in found:
            print(f"seed {seed}: {difference}", flush=True)
        if found and options.keep:
            tree.write(options.keep / str(seed))
    for name, count in sorted(totals.items()):
        print(f"{count:6,} {name}")
    return 1 if totals["trees that disagree"] else 0


if __name__ == "__main__":
    sys.exit(main())
