"""Recognises files that a tool writes. An edit to one would be lost the next time that the tool runs."""

import re

_LEADING_COMMENTS = re.compile(r"(?:\s*(?:(?:#|//)[^\n]*|/\*.*?\*/))*", re.DOTALL)
_SAYS_GENERATED = re.compile(
    r"do not (edit|modify|change)|don't edit|[@_]generated|auto(matically)?[- ]?generated"
    r"|generated (by|from|with|using|automatically|file|code)|file (is|was) generated"
    r"|will be (overwritten|lost)",
    re.IGNORECASE,
)


def is_generated(text: str) -> bool:
    """Return whether the comments at the top of a file say that it is generated, or must not be edited."""
    header = _LEADING_COMMENTS.match(text)
    return bool(header and _SAYS_GENERATED.search(header[0]))
