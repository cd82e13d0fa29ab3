"""Changes as a unified diff, which `git apply` takes."""

import difflib
import sys
from collections.abc import Iterator, Mapping

from tfkeys.cli.terminal import complain, inert
from tfkeys.features.data import as_saved, shown, split_lines
from tfkeys.features.excerpts import secret_lines

_CONTEXT = 3


def print_patch(changes: Mapping[str, tuple[str | None, str]]) -> None:
    """Print a unified diff, given each file's text before and after.

    A text of None is a file that does not exist yet.
    """
    lines = [line for path, (before, after) in sorted(changes.items()) for line in _diff(path, before, after)]
    if sys.stdout.isatty():
        sys.stdout.writelines(inert(line.rstrip("\r\n")) + "\n" for line in lines)
        return
    # A patch must be exact, and a text stream would translate line ends on Windows.
    sys.stdout.flush()
    sys.stdout.buffer.write("".join(lines).encode("utf-8", "surrogateescape"))


def _diff(path: str, old: str | None, new: str) -> Iterator[str]:
    before, after = split_lines(as_saved(path, old or "")), split_lines(as_saved(path, new))
    context = _context_without(secret_lines(path, old or ""), before, after)
    if context == 0:
        complain(f"the diff of {shown(path)} has no context, which holds a secret; use `git apply --unidiff-zero`")
    source = "/dev/null" if old is None else f"a/{shown(path)}"
    for line in difflib.unified_diff(before, after, source, f"b/{shown(path)}", n=context):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _context_without(secret: set[int], before: list[str], after: list[str]) -> int:
    """Return how many context lines a diff can have without showing a secret line.

    Masking one would break the patch.
    """
    changed = [
        opcode[1:3] for opcode in difflib.SequenceMatcher(None, before, after).get_opcodes() if opcode[0] != "equal"
    ]
    unchanged = secret.difference(*(range(start, end) for start, end in changed))
    gaps = [start - line - 1 if line < start else line - end for line in unchanged for start, end in changed]
    return min([_CONTEXT, *gaps])
