"""Putting `moved` blocks into a root's files."""

import os
from collections.abc import Mapping, Sequence

from tfkeys.compare.moves import NewBlock
from tfkeys.compare.pairing import Pairs
from tfkeys.config.addresses import AddressKind, Key
from tfkeys.config.module import is_override_file
from tfkeys.evaluation.plan import Plan
from tfkeys.paths import shown
from tfkeys.refactor.editing import with_ending
from tfkeys.refactor.project import Project
from tfkeys.refactor.proof import Refusal
from tfkeys.values.terms import readable

_MAX_TEMPLATES = 6


def with_moved_blocks(
    texts: Mapping[str, str], blocks: Sequence[NewBlock], plans: Sequence[Plan], project: Project
) -> Mapping[str, str]:
    """The edited texts, with each block at the end of a file of its folder. Raises Refusal."""
    # By their new addresses, which a reader knows; the old ones are mostly ids.
    blocks = sorted(blocks, key=lambda block: str(block.target))
    for folder in dict.fromkeys(block.folder for block in blocks):
        plan = next(plan for plan in plans if plan.setup.folder == folder)
        texts = _appended(texts, plan, "\n\n".join(str(it) for it in blocks if it.folder == folder), project)
    return texts


def with_moved_template(texts: Mapping[str, str], plan: Plan, pairs: Pairs, project: Project) -> Mapping[str, str]:
    """For a root with a backend that is said not to be deployed: what to fill in, should that be wrong."""
    managed = [(old, new) for old, new in pairs.items() if old.block.kind is AddressKind.RESOURCE]
    blocks = [str(NewBlock("", old.with_keys(_readable), new.with_keys(_readable))) for old, new in managed]
    lines = [
        "If this is already deployed, fill in each old key (see `terraform state list`) and",
        "uncomment. Without these blocks, Terraform destroys and recreates the instances.",
        *"\n".join(blocks[:_MAX_TEMPLATES]).split("\n"),
        *([f"And so on for the other {len(blocks) - _MAX_TEMPLATES}."] if blocks[_MAX_TEMPLATES:] else []),
    ]
    comment = "\n".join(f"# {line}" for line in lines)
    is_there = any(lines[0] in texts.get(path, "") for path in plan.root.module.definitions.files)
    return _appended(texts, plan, comment, project) if blocks and not is_there else texts


def _readable(key: Key) -> Key:
    return readable(key) if isinstance(key, str) else key


def _appended(texts: Mapping[str, str], plan: Plan, addition: str, project: Project) -> Mapping[str, str]:
    path = _home_of_moves(plan, texts, project)
    return {**texts, path: with_ending(texts.get(path) or project.text(path), addition)}


def _home_of_moves(plan: Plan, texts: Mapping[str, str], project: Project) -> str:
    """Where the root keeps its `moved` blocks, or else a file that the fix edits anyway."""
    definitions = plan.root.module.definitions
    with_moves = {block.anchor.path for block in definitions.moves}
    # Terraform rejects a `moved` block in an override file, and other roots read a file that they link to.
    files = [
        path
        for path in definitions.files
        if not (path.endswith(".json") or is_override_file(path) or project.why_read_only(path))
        and len(project.snapshot.origin.repository.with_links([path])) == 1
    ]
    if not files:
        raise Refusal(f"{shown(plan.setup.folder)} has no file of its own for the moved blocks: add an empty moved.tf")
    return min(
        files,
        key=lambda path: (
            os.path.basename(path) != "moved.tf",
            path not in with_moves,
            path not in texts,
            os.path.basename(path) != "main.tf",
        ),
    )
