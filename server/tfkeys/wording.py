"""Small pieces of English that many messages need."""

from collections.abc import Sequence


def counted(amount: int, noun: str) -> str:
    """Write a number with its noun in the singular or the plural, as in "1 file" and "2 files"."""
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """List the first few names, and count the rest, as in "a, b, c and 2 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def capitalised(text: str) -> str:
    """Put the first letter in upper case. Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


# A message often starts with a name from the user's code, which must keep its case. These words are our own.
_OPENING_WORDS = (
    "a",
    "an",
    "the",
    "in",
    "on",
    "two",
    "this",
    "there",
    "references",
    "it",
    "its",
    "only",
    "every",
    "no",
    "whether",
)


def as_sentence(text: str) -> str:
    """Return the text with a full stop at its end, and a capital at its start unless that is a name from the code."""
    if text.partition(" ")[0] in _OPENING_WORDS:
        text = capitalised(text)
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."
