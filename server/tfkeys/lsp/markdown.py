"""Builds Markdown in which text from the user's files is escaped, so that it cannot act as markup."""

import re

_SPECIAL = re.compile(r"[\\`*_\[\]<>()#!|~&$@]|:(?=//)|(?<=www)\.")


def text(plain: str) -> str:
    """Return plain text as one line of Markdown, with its special characters escaped."""
    return _SPECIAL.sub(lambda match: "\\" + match[0], " ".join(plain.split()))


def code(plain: str) -> str:
    """Return plain text as inline Markdown code, whatever backticks it holds."""
    fence = _fence(plain, 1)
    padding = " " if "`" in plain else ""
    return f"{fence}{padding}{' '.join(plain.split())}{padding}{fence}"


def block(plain: str, language: str) -> str:
    """Return plain text as a fenced Markdown code block, whatever backticks it holds."""
    fence = _fence(plain, 3)
    return f"{fence}{language}\n{plain}\n{fence}"


def link(label: str, uri: str, line: int) -> str:
    return f"[{text(label)}]({uri.replace('(', '%28').replace(')', '%29')}#L{line})"


def _fence(plain: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", plain))])
