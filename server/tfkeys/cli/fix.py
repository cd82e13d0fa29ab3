"""`tfkeys fix`."""

import difflib
import sys
from argparse import Namespace
from collections.abc import Iterator

from tfkeys.cli.arguments import open_workspace, options_from
from tfkeys.cli.check import check, without_baseline
from tfkeys.cli.formats.text import counted, place
from tfkeys.cli.terminal import complain, inert
from tfkeys.syntax.lines import split_lines
from tfkeys.syntax.second_opinion import breaks_syntax
from tfkeys.workspace.disk import InputError, Unreadable, read_text, shown, write_atomically
from tfkeys.workspace.fixing import fix_all


def run(arguments: Namespace) -> int:
    workspace = open_workspace(arguments.paths, options_from(arguments))
    for root in workspace.roots if arguments.state else ():
        # Without its state, a fix would change keys and write no moved blocks. So stop before any is made.
        workspace.root(root).states(with_local=False)
    made, originals = fix_all(
        workspace, workspace.roots, arguments.unsafe, lambda found: without_baseline(found, arguments.baseline)
    )
    texts = workspace.documents.buffers
    if arguments.diff:
        sys.stdout.writelines(line for path in sorted(originals) for line in _diff(path, originals[path], texts[path]))
    else:
        _write(originals, texts)
    for finding, fix in made:
        complain(f"{'would fix' if arguments.diff else 'fixed'} {place(finding.blame)}: {fix.title}")
    if made:
        complain(
            f"{counted(len(made), 'finding')} {'would be ' * arguments.diff}fixed in {counted(len(originals), 'file')}"
        )
    elif arguments.unsafe:
        complain("no fix applies; `tfkeys check` gives advice for what is left")
    else:
        complain("no safe fix applies; --unsafe also makes those that change addresses, inputs, ordering or secrecy")
    if arguments.diff:
        # Nothing was written, so the errors are all still there.
        for path in originals:
            workspace.set_buffer(path, None)
    return check(workspace, arguments, quiet=arguments.diff)


def _write(originals: dict[str, str], texts: dict[str, str]) -> None:
    for path, text in originals.items():
        try:
            unchanged = read_text(path) == text
        except Unreadable:
            unchanged = False
        if not unchanged:
            raise InputError(f"{shown(path)} changed while it was being fixed, so nothing was written")
        if breaks_syntax(text, texts[path]):
            raise InputError(f"python-hcl2 cannot read the fixed {shown(path)}, so nothing was written; see --diff")
    written = []
    try:
        for path in originals:
            write_atomically(path, texts[path])
            written.append(path)
    except InputError:
        # New keys without their moved blocks would destroy instances, so it is all or nothing.
        for path in written:
            write_atomically(path, originals[path])
        raise


def _diff(path: str, old: str, new: str) -> Iterator[str]:
    before, after = split_lines(old), split_lines(new)
    for line in difflib.unified_diff(before, after, f"a/{shown(path)}", f"b/{shown(path)}"):
        content = line.rstrip("\r\n")
        # A patch must be exact; only a terminal needs guarding from what the file holds.
        yield (inert(content) if sys.stdout.isatty() else content) + (
            line[len(content) :] or "\n\\ No newline at end of file\n"
        )
