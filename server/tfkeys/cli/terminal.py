"""Prints to the terminal or a CI log, making sure that users' text cannot act as an escape sequence or a command."""

import re
import sys
from collections.abc import Iterable, Sequence

# A line is pieces of text, each with a rich style.
Line = Sequence[tuple[str, str]]

_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Make text safe to print, by replacing control characters and anything that a CI runner would take for a
    command.
    """
    text = _CONTROLS.sub("\ufffd", text).replace("##[", "#\ufffd[")
    return re.sub(r"^(\s*):(?=:)", "\\1\ufffd", text)


def complain(message: str) -> None:
    """Print a message on standard error, after `tfkeys: `."""
    print(f"tfkeys: {inert(message)}", file=sys.stderr)


def show(lines: Iterable[Line]) -> None:
    """Print lines on standard output, in colour if it is a terminal. Each line is a list of (text, style) pairs."""
    if not sys.stdout.isatty():
        sys.stdout.writelines(inert("".join(text for text, _ in line)).rstrip() + "\n" for line in lines)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for line in lines:
        console.print(Text.assemble(*((inert(text), style) for text, style in line)))
