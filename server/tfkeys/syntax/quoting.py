"""Writing text as HCL, so that it reads back unchanged."""

import re

_SPECIAL = re.compile(r'["\\]|[$%]\{|[\n\r\t]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "${": "$${", "%{": "%%{"}


def quoted(text: str) -> str:
    """A string literal that gives exactly `text`."""
    escaped = _SPECIAL.sub(lambda match: _ESCAPES.get(match[0], match[0]), text)
    if not escaped.isprintable():
        # As in the addresses that Terraform prints.
        escaped = "".join(it if it.isprintable() else _code_point(it) for it in escaped)
    # A `$` before an escaped `$${` would pair up with it, and leave an interpolation.
    return '"' + re.sub(r"([$%])(?=\1{2,}\{)", lambda match: _code_point(match[0]), escaped) + '"'


def _code_point(character: str) -> str:
    return f"\\u{ord(character):04x}" if ord(character) < 0x10000 else f"\\U{ord(character):08x}"


def is_name(text: str) -> bool:
    return not text.startswith("-") and text.replace("-", "_").isidentifier()


def object_key(text: str) -> str:
    return text if is_name(text) and text != "for" else quoted(text)
