"""Writes text as HCL strings and keys, escaped so that Terraform reads back the same text."""

import re

_SPECIAL = re.compile(r'["\\]|[$%]\{|[\n\r\t]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "${": "$${", "%{": "%%{"}


def quoted(text: str) -> str:
    """Return the HCL string literal, with its quotes and escapes, whose value is exactly `text`."""
    escaped = _SPECIAL.sub(lambda match: _ESCAPES.get(match[0], match[0]), text)
    if not escaped.isprintable():
        # As in the addresses that Terraform prints.
        escaped = "".join(character if character.isprintable() else _code_point(character) for character in escaped)
    # A `$` before an escaped `$${` would pair up with it, and leave an interpolation.
    return '"' + re.sub(r"([$%])(?=\1{2,}\{)", lambda match: _code_point(match[0]), escaped) + '"'


def _code_point(character: str) -> str:
    return f"\\u{ord(character):04x}" if ord(character) < 0x10000 else f"\\U{ord(character):08x}"


def is_name(text: str) -> bool:
    """Return whether the text is a valid HCL identifier, such as `my-name_1`."""
    return not text.startswith("-") and text.replace("-", "_").isidentifier()


def object_key(text: str) -> str:
    """Write `text` as the key of an HCL object, in quotes only if it needs them."""
    return text if is_name(text) and text != "for" else quoted(text)
