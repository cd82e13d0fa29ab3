"""The command line."""

import argparse
import shutil
import sys
from pathlib import Path
from random import Random

from tools.differential import grammar
from tools.differential.compare_errors import compare_errors
from tools.differential.compare_sites import compare_sites
from tools.differential.compare_values import compare_values
from tools.differential.engine import EngineError, RealEngine
from tools.differential.outcome import despite_crashes
from tools.differential.scratch import lay_out
from tools.differential.shrink import shrink
from tools.differential.terms import Generator, Term, spell

_MAX_SHRUNK = 12
# By the kind of rule that their probes start from.
_COMPARISONS = {"probe": compare_sites, "value": compare_values, "error_probe": compare_errors}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.differential", description="Compare tfkeys with a real plan.")
    default = "terraform" if shutil.which("terraform") else "tofu"
    parser.add_argument("--engine", default=default, help="a terraform or tofu program (default: the one on PATH)")
    parser.add_argument("--plugins", type=Path, help="a provider mirror with random, null, time, local and tls")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--values", action="store_true", help="compare whole values instead of verdicts on sites")
    mode.add_argument("--errors", action="store_true", help="compare every kind of error, in every kind of block")
    parser.add_argument("--seed", type=int, default=1, help="of the first batch; each batch takes the next")
    parser.add_argument(
        "--count", type=int, default=1000, help="stop once this many sites, values or probes are compared"
    )
    parser.add_argument("--batch", type=int, default=200, help="probes per plan")
    parser.add_argument("--depth", type=int, default=3, help="how deeply expressions nest, at most")
    parser.add_argument("--no-shrink", action="store_true", help="show disagreements only as they were generated")
    parser.add_argument("--keep", type=Path, help="write each disagreement under this folder, as a root module")
    return parser.parse_args()


def _show(term: Term, message: str) -> None:
    print(f"=== {message}", *(f"# {path}\n{text}" for path, text in spell(term, "p").items()), sep="\n", flush=True)


def main() -> int:
    options = _options()
    engine = RealEngine(options.engine, options.plugins)
    rules = grammar.load(engine.release, providers=options.plugins is not None)
    start = "value" if options.values else "error_probe" if options.errors else "probe"
    compare = despite_crashes(_COMPARISONS[start])
    found: dict[Term, str] = {}
    compared = rejected = 0
    seed = options.seed
    while compared < options.count and len(found) < _MAX_SHRUNK:
        random = Random(seed)
        generator = Generator(rules, random, mischief=0.04)
        probes = {f"p{n}": generator.term(start, random.randint(1, options.depth)) for n in range(options.batch)}
        outcome = compare(engine, probes)
        compared += outcome.compared
        rejected += outcome.rejected
        found |= {probes[name]: message for name, message in outcome.disagreements.items()}
        for name, message in outcome.disagreements.items():
            _show(probes[name], message)
        print(f"seed {seed}: {compared} compared, {len(found)} disagree", file=sys.stderr)
        seed += 1
    shown = {term: found[term] for term in sorted(found, key=lambda term: term.size)}
    if found and not options.no_shrink:
        print("Shrinking", file=sys.stderr)
        shown = shrink(engine, compare, rules, dict(list(shown.items())[:_MAX_SHRUNK]))
    for number, (term, message) in enumerate(shown.items()):
        if not options.no_shrink:
            _show(term, message)
        if options.keep:
            lay_out(options.keep / f"case-{number}", engine, spell(term, "p"))
    seeds = f"seeds {options.seed} to {seed - 1}"
    print(f"{engine.release}, {seeds}: {compared} compared, {rejected} rejected by the engine, {len(found)} disagree")
    return int(bool(found))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except EngineError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
