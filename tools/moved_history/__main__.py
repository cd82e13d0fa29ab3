"""Prints a Markdown row for each commit that adds `moved` blocks, newest first. Other options go to `diff`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tfkeys.config.moves import move_in
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.outline import Block

_TEXT_FILES = ("*.tf", "*.tfvars", "*.hcl", "*.json", "*.yaml", "*.yml", "*.tpl", "*.tftpl")
_OUTCOMES = ("given back", "arguments change", "missed", "moves nothing in sight")


class Written(NamedTuple):
    """A `moved` block, by the folder of its module and its two addresses."""

    folder: str
    source: str
    target: str


class Moved(NamedTuple):
    root: str
    environment: str | None
    source: str
    target: str


def _git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=clone, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"git {' '.join(arguments)}: {done.stderr}")
    return done.stdout


def _blocks(name: str, text: str) -> Iterator[tuple[Written, Block]]:
    for block in parse_file(name, text).body.blocks:
        if block.type == "moved" and (move := move_in(block, ())):
            yield Written(os.path.dirname(name), str(move.source), str(move.target)), block


def _blocks_at(clone: Path, commit: str, changed: str) -> dict[Written, tuple[str, Block]]:
    names = _git(
        clone, "diff", "--name-only", "--no-renames", f"--diff-filter={changed}", "HEAD~", "HEAD", "--", "*.tf"
    )
    texts = {name: _git(clone, "show", f"{commit}:{name}") for name in names.splitlines()}
    return {it: (name, block) for name, text in texts.items() for it, block in _blocks(name, text)}


def _take_out(clone: Path, blocks: list[tuple[str, Block]]) -> None:
    for name, block in reversed(blocks):
        text, span = (clone / name).read_text(), block.place.span
        (clone / name).write_text(text[: span.start] + text[span.end :])


def _diff(clone: Path, *options: str) -> Any:
    command = [sys.executable, "-m", "tfkeys", "diff", "--base=HEAD~", "--format=json", *options]
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    print(done.stderr, end="", file=sys.stderr)
    return json.loads(done.stdout)


def _moves(diff: Any) -> dict[Moved, str]:
    """Each instance that moves, with what else happens to it."""
    moved = (it for it in diff["changes"] if it["moved_from"] and it["action"] != "destroy")
    return {Moved(it["root"], it["environment"], it["moved_from"], it["address"]): it["action"] for it in moved}


def _holds(address: str, part: str) -> bool:
    return any(f".{part}{end}" in f".{address}." for end in ".[")


def _outcome(block: Written, theirs: dict[Moved, str], ours: dict[Moved, str], written: set[Written]) -> str:
    moved = [it for it in theirs if _holds(it.source, block.source) and _holds(it.target, block.target)]
    lost = [it for it in moved if it not in ours]
    if block in written or (moved and not lost):
        return "given back"
    if not moved:
        return "moves nothing in sight"
    return "missed" if all(theirs[it] == "move" for it in lost) else "arguments change"


def study(clone: Path, commit: str, options: list[str]) -> Counter[str]:
    """Empty if the commit adds no block."""
    _git(clone, "checkout", "--force", commit)
    _git(clone, "clean", "--force")
    earlier = _blocks_at(clone, "HEAD~", "MD")
    added = {it: place for it, place in _blocks_at(clone, "HEAD", "MA").items() if it not in earlier}
    if not added:
        return Counter()
    folders = sorted({it.folder for it in added})
    # Those who call a shared module are elsewhere.
    paths = ["."] if any("modules" in folder for folder in folders) else folders
    theirs = _moves(_diff(clone, *options, *paths))
    _take_out(clone, list(added.values()))
    diff = _diff(clone, "--write-moved", *options, *paths)
    ours = _moves(diff)
    written = {
        Written(os.path.dirname(it["file"]), it["from"], it["to"]) for it in diff["moved_blocks"] if it["written"]
    }
    outcomes = {block: _outcome(block, theirs, ours, written) for block in added}
    # Someone has to read these: the authors may have forgotten one, or tfkeys may be wrong.
    unlike = sorted(ours.keys() - theirs.keys(), key=str)
    for block, outcome in outcomes.items():
        print(f"{commit} {outcome}: {block.source} > {block.target}", file=sys.stderr)
    for move in unlike:
        print(f"{commit} only tfkeys moves: {move.source} > {move.target}", file=sys.stderr)
    return Counter(outcomes.values()) + Counter({"blocks": len(added), "written": len(written), "unlike": len(unlike)})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.moved_history", description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone with its history, which is left as it is")
    parser.add_argument("--commits", type=int, default=10, help="how many to study")
    options, for_diff = parser.parse_known_args()
    columns, total, studied = ("blocks", *_OUTCOMES, "written", "unlike"), Counter[str](), 0
    print(f"| commit | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        _git(clone, "clone", "--shared", "--no-checkout", str(options.repository.resolve()), ".")
        # Images and the like only take time.
        _git(clone, "sparse-checkout", "set", "--no-cone", *_TEXT_FILES)
        # A merge stands for its whole pull request, and what came before it was deployed.
        search = "--first-parent", "--no-patch", "-G^moved +[{]", "--format=%h", "--", "*.tf"
        for commit in _git(clone, "log", *search).split():
            if studied < options.commits and (counts := study(clone, commit, for_diff)):
                print(f"| {commit} | {' | '.join(str(counts[it]) for it in columns)} |", flush=True)
                total, studied = total + counts, studied + 1
    print(f"| {studied} commits | {' | '.join(str(total[it]) for it in columns)} |")


if __name__ == "__main__":
    main()
