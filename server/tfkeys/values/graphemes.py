"""Grapheme clusters, which are what Terraform counts as characters."""

import unicodedata
from collections.abc import Sequence

# Nothing that follows one of these is taken to join it.
_DELIMITERS = frozenset("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'")


def graphemes(text: str) -> Sequence[str]:
    if text.isascii() and "\r\n" not in text:
        return text
    import regex

    return regex.findall(r"\X", text)


def safe_prefix(text: str) -> str:
    """The part of `text` that stays as it is whatever is appended: the last character may combine with more."""
    if not text or text[-1] in _DELIMITERS:
        return text if text.isascii() else unicodedata.normalize("NFC", text)
    return "".join(graphemes(unicodedata.normalize("NFC", text))[:-1])
