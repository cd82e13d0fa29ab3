"""Converts character offsets to lines and columns. Only a line feed ends a line, as in Terraform."""

import re
from bisect import bisect_right


class Lines:
    """Finds the line and column of an offset in a text. Both count from 0, and columns count characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0] + [match.end() for match in re.finditer("\n", text)]

    def __len__(self) -> int:
        return len(self._starts)

    def position(self, offset: int) -> tuple[int, int]:
        line = max(bisect_right(self._starts, offset) - 1, 0)
        return line, max(offset - self._starts[line], 0)

    def start(self, line: int) -> int:
        return self._starts[line] if line < len(self._starts) else len(self.text)

    def line(self, line: int) -> str:
        return self.text[self.start(line) : self.start(line + 1)].rstrip("\r\n")


def newline_of(text: str) -> str:
    """Return the line ending that the text uses: CRLF if it has any, and otherwise LF."""
    return "\r\n" if "\r\n" in text else "\n"


def split_lines(text: str) -> list[str]:
    """Split text into lines that keep their endings. Unlike `str.splitlines`, this ignores form feeds and U+2028."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
