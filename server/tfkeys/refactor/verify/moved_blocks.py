"""Adds to an edit the `moved` blocks that keep deployed instances, or a comment that shows how to write them."""

import os
from collections.abc import Mapping, Sequence

from tfkeys.compare.applied import readable_key
from tfkeys.compare.moves import NewBlock
from tfkeys.compare.pairing import Pairs
from tfkeys.config.addresses import AddressKind
from tfkeys.edit.moved import file_for_moves, with_ending
from tfkeys.refactor.project import Project

_MAX_TEMPLATES = 6


def with_moved_blocks(texts: Mapping[str, str], blocks: Sequence[NewBlock], project: Project) -> Mapping[str, str]:
    """Return the files' texts with the `moved` blocks appended, each to a file of the module that it belongs in."""
    # By their new addresses, which a reader knows. The old ones are mostly ids.
    blocks = sorted(blocks, key=lambda block: str(block.target))
    for folder in dict.fromkeys(block.folder for block in blocks):
        written = "\n\n".join(str(block) for block in blocks if block.folder == folder)
        texts = with_ending(project.snapshot, texts, _home(folder, texts, project), written)
    return texts


def with_moved_template(texts: Mapping[str, str], root: str, pairs: Pairs, project: Project) -> Mapping[str, str]:
    """Add commented-out `moved` blocks to a root that the user says is not deployed, to fill in should that be
    wrong.
    """
    managed = [(old, new) for old, new in pairs.items() if old.block.kind is AddressKind.RESOURCE]
    # The keys of an input that has no value all read the same.
    blocks = sorted(
        {str(NewBlock("", old.with_keys(readable_key), new.with_keys(readable_key))) for old, new in managed}
    )
    lines = [
        "If this is already deployed, fill in each old key (see `terraform state list`) and",
        "uncomment. Without these blocks, Terraform destroys and recreates the instances.",
        *"\n".join(blocks[:_MAX_TEMPLATES]).split("\n"),
        *([f"And so on for the other {len(blocks) - _MAX_TEMPLATES}."] if blocks[_MAX_TEMPLATES:] else []),
    ]
    # Another deployment of the same root may have added it already. The comment of an earlier fix is for other blocks.
    in_root = {path: text for path, text in texts.items() if os.path.dirname(path) == root}
    if not blocks or any(text.count(lines[0]) > project.text(path).count(lines[0]) for path, text in in_root.items()):
        return texts
    comment = "\n".join(f"# {line}" for line in lines)
    return with_ending(project.snapshot, texts, _home(root, texts, project), comment)


def _home(root: str, texts: Mapping[str, str], project: Project) -> str:
    """Choose the file for a root's `moved` blocks.

    An existing file is preferred, since not every editor can create one.
    """
    definitions = project.snapshot.root(root).definitions
    with_moves = [block.anchor.path for block in definitions.moves]
    by_name = sorted(definitions.files, key=lambda path: os.path.basename(path) != "main.tf")
    editable = (path for path in (*with_moves, *texts, *by_name) if not project.why_read_only(path))
    return file_for_moves(project.snapshot, root, editable)
