"""Splits text into grapheme clusters, which are what Terraform counts as characters."""

import unicodedata
from collections.abc import Sequence

# Nothing that follows one of these is taken to join it.
_DELIMITERS = frozenset("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'")


def graphemes(text: str) -> Sequence[str]:
    """Split text into the characters that Terraform counts, so that a letter and its accent are one."""
    if text.isascii() and "\r\n" not in text:
        return text
    import regex

    return regex.findall(r"\X", text)


def safe_prefix(text: str) -> str:
    """Return the start of `text` that cannot change whatever is appended to it.

    The last character is usually left out, because an appended accent could combine with it.
    """
    if not text or text[-1] in _DELIMITERS:
        return text if text.isascii() else unicodedata.normalize("NFC", text)
    return "".join(graphemes(unicodedata.normalize("NFC", text))[:-1])
