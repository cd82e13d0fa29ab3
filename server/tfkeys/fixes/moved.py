"""Writing `moved` blocks."""

from collections.abc import Collection, Mapping, Sequence

from tfkeys.fixes.matching import Unexplained
from tfkeys.fixes.simulation import PLACEHOLDER

_MAX_TEMPLATES = 6


def chained(by_deployment: Sequence[Mapping[str, str]], written: Collection[tuple[str, str]]) -> dict[str, str]:
    """One set of moves that serves several deployments, each of which has its own old keys.

    Two `from`s cannot share a `to`, so they are chained: one deployment's key moves to the other's first.
    """
    sources: dict[str, list[str]] = {}
    targets: dict[str, str] = {}
    for moves in by_deployment:
        for old, new in moves.items():
            if targets.setdefault(old, new) != new:
                raise Unexplained("one old key would need two new keys, in different environments")
            if old not in sources.setdefault(new, []):
                sources[new].append(old)
    if any(old in targets or new in sources for old, new in written):
        raise Unexplained("a moved block that is already there names the same instance")
    return {old: new for target, olds in sources.items() for old, new in zip(olds, [*olds[1:], target], strict=True)}


def moved_blocks(moves: Mapping[str, str]) -> list[str]:
    return [f"moved {{\n  from = {old}\n  to   = {new}\n}}" for old, new in sorted(moves.items(), key=lambda it: it[1])]


def moved_template(moves: Mapping[str, str]) -> str:
    """For old keys that only a state has."""
    blocks = moved_blocks(moves)
    lines = [
        "If this is already deployed, fill in each old key (see `terraform state list`) and",
        "uncomment. Without these blocks, Terraform destroys and recreates the instances.",
        *"\n".join(blocks[:_MAX_TEMPLATES]).replace(PLACEHOLDER, "").split("\n"),
    ]
    if len(blocks) > _MAX_TEMPLATES:
        lines.append(f"And so on for the other {len(blocks) - _MAX_TEMPLATES}.")
    return "\n".join(f"# {line}" for line in lines)
