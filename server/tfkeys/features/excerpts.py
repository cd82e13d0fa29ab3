"""Gives source text for reports to quote, with anything that may be secret hidden."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from tfkeys.checks.model import Finding, Location
from tfkeys.config.module import is_config_file, nested_type
from tfkeys.config.module_sources import with_credentials_masked
from tfkeys.files.disk import Unreadable, read_text
from tfkeys.providers.releases import schema_of_any_release
from tfkeys.providers.schema import SENSITIVE, BlockSchema
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.lines import Lines
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.secrets import (
    declared_secrets,
    is_named_like_a_secret,
    literals_in,
    parsed_for_quoting,
    secret_variables,
    without_secrets,
)

_lines_of = lru_cache(maxsize=8)(Lines)


def text_around(location: Location) -> str:
    """Return the whole text of the file that a location is in, or an empty string if it could not be read."""
    with suppress(Unreadable):
        return (location.text and read_text(location.path)) or ""
    return ""


def quotable_line(finding: Finding) -> str:
    """Return the line that a finding is blamed on, with `*` for what may be secret."""
    location = finding.blame
    lines, line = _lines_of(text_around(location)), location.line - 1
    # The file has changed since it was analysed, so nothing says which parts are safe.
    if lines.line(line) != location.text:
        return "*" * len(location.text)
    start = lines.start(line)
    with_literals = not (finding.is_about_secrets or line in _sensitive_arguments(location.path, lines.text))
    masked = without_secrets(location.path, lines.text, start + location.column - 1, with_literals)
    return with_credentials_masked(masked[start : start + len(location.text)])


def secret_lines(path: str, text: str) -> set[int]:
    """Return the numbers, from 0, of the lines that may hold a secret, such as a sensitive value or a password
    in a URL.
    """
    lines, folder = Lines(text), os.path.dirname(path)
    # Var files and tests are often one folder below their module.
    modules = [folder] if is_config_file(os.path.basename(path)) else [folder, os.path.dirname(folder)]
    spans = declared_secrets(
        parsed_for_quoting(path, text), {name for module in modules for name in _secret_variables_in(module)}
    )
    with_urls = {line for line in range(len(lines)) if with_credentials_masked(lines.line(line)) != lines.line(line)}
    return _lines_in(lines, spans) | _sensitive_arguments(path, text) | with_urls


def _lines_in(lines: Lines, spans: Iterable[range]) -> set[int]:
    return {line for span in spans for line in range(lines.position(span.start)[0], lines.position(span.stop)[0] + 1)}


@lru_cache(maxsize=8)
def _sensitive_arguments(path: str, text: str) -> set[int]:
    """Return the lines that spell out an argument which its provider marks sensitive, or which is named like a
    secret.
    """
    found = []
    for block in parsed_for_quoting(path, text).body.blocks:
        if block.type not in ("variable", "output"):
            mode, type_name = block.type, "".join(block.labels[:1])
            schema = schema_of_any_release(mode, type_name) if mode in ("resource", "data", "ephemeral") else None
            found += [span for attribute in _secret_arguments_of(block, schema) for span in literals_in(attribute)]
    return _lines_in(Lines(text), found)


def _secret_arguments_of(block: Block, schema: BlockSchema | None) -> Iterator[Attribute]:
    fields = schema.fields if schema else {}
    for name, attribute in block.attributes.items():
        if SENSITIVE in fields[name].flags if name in fields else is_named_like_a_secret(name):
            yield attribute
    for inner in block.blocks:
        if (field := fields.get(nested_type(inner))) and SENSITIVE in field.flags:
            yield from inner.all_attributes()
        content = field.content if field and isinstance(field.content, BlockSchema) else None
        yield from _secret_arguments_of(inner, schema if inner.type == "content" else content)


def _secret_variables_in(folder: str) -> Iterator[str]:
    with suppress(OSError):
        for path in (os.path.join(folder, name) for name in os.listdir(folder) if is_config_file(name)):
            with suppress(Unreadable):
                yield from secret_variables(parse_file(path, read_text(path) or ""))
