"""Source text for reports to quote, less what may be secret."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from tfkeys.checks.model import Location
from tfkeys.config.module import is_config_file
from tfkeys.files.disk import Unreadable, read_text
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.lines import Lines
from tfkeys.syntax.secrets import declared_secrets, secret_variables, without_secrets

_lines_of = lru_cache(maxsize=8)(Lines)


def text_around(location: Location) -> str:
    """The whole file, if the analysis could read it."""
    with suppress(Unreadable):
        return (location.text and read_text(location.path)) or ""
    return ""


def quotable_line(location: Location) -> str:
    """The location's text may be masked already, where the analysis knew more than the file says."""
    lines, line, analysed = _lines_of(text_around(location)), location.line - 1, location.text
    on_disk = lines.line(line)
    # The file has changed since it was analysed, so nothing says which parts are safe.
    if len(on_disk) != len(analysed) or any(was not in (now, "*") for was, now in zip(analysed, on_disk, strict=True)):
        return "*" * len(analysed)
    start = lines.start(line)
    masked = without_secrets(location.path, lines.text, start + location.column - 1)[start : start + len(analysed)]
    return "".join("*" if was == "*" else now for was, now in zip(analysed, masked, strict=True))


def secret_lines(path: str, text: str) -> set[int]:
    """The lines, from 0, that hold what the file or its module declares to be secret."""
    lines, folder = Lines(text), os.path.dirname(path)
    # Var files and tests are often one folder below their module.
    modules = [folder] if is_config_file(os.path.basename(path)) else [folder, os.path.dirname(folder)]
    spans = declared_secrets(parse_file(path, text), {name for it in modules for name in _secret_variables_in(it)})
    return {line for it in spans for line in range(lines.position(it.start)[0], lines.position(it.stop)[0] + 1)}


def _secret_variables_in(folder: str) -> Iterator[str]:
    with suppress(OSError):
        for path in (os.path.join(folder, name) for name in os.listdir(folder) if is_config_file(name)):
            with suppress(Unreadable):
                yield from secret_variables(parse_file(path, read_text(path) or ""))
