"""Writing text as HCL, so that it reads back unchanged."""

import re

_SPECIAL = re.compile(r'["\\]|[$%]\{|[\x00-\x1f\x7f-\x9f\u2028\u2029]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "${": "$${", "%{": "%%{"}


def quoted(text: str) -> str:
    """A string literal that gives exactly `text`."""
    escaped = _SPECIAL.sub(lambda match: _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04x}", text)
    # A `$` before an escaped `$${` would pair up with it, and leave an interpolation.
    return '"' + re.sub(r"([$%])(?=\1{2,}\{)", lambda match: f"\\u{ord(match[0]):04x}", escaped) + '"'


def is_name(text: str) -> bool:
    return not text.startswith("-") and text.replace("-", "_").isidentifier()


def object_key(text: str) -> str:
    return text if is_name(text) and text != "for" else quoted(text)
