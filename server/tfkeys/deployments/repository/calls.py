"""Finds the folders that each module calls.

A large repository must open quickly, so the text of each file is first searched for what looks like a call. A file is
parsed only to confirm one.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.addresses import Address
from tfkeys.config.computed_sources import Lookup, computed_text
from tfkeys.config.module import contents_of, is_config_file, is_local_source, visible_files
from tfkeys.files.disk import Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Block

_SOURCE = re.compile(r'source"?\s*[=:]\s*"([^"\n\0]*)"')
# A call whose source is more than a plain string. Starting with a word, and not with `\b`, makes the search quick.
_COMPUTED_SOURCE = re.compile(r'module\s+"?[\w-]+"?\s*\{(?:[^{}]|\{[^{}]*\})*?\bsource\s*=\s*(?!\s|"[^"$\n]*")')
_BACKEND = re.compile(r'backend"?\s*["\w:]|cloud"?\s*[{:]')


class Signs(NamedTuple):
    """What a quick text search found in a Terraform file: module calls and a backend. Any of it may be in a comment."""

    called_folders: frozenset[str] = frozenset()
    remote_sources: frozenset[str] = frozenset()
    has_computed_source: bool = False
    has_backend: bool = False
    # Why the file cannot be read, in which case it may hold anything.
    failure: str = ""


@from_files
def signs_in_folder(files: Files, folder: str) -> dict[str, Signs]:
    """Search each Terraform file of a folder for module calls and backends, and return what was found, by path."""
    paths = (os.path.join(folder, name) for name in sorted(files.names(folder)) if is_config_file(name))
    return {path: signs for path in paths if (signs := _signs_in(files, path)) != Signs()}


@from_files
def _signs_in(files: Files, path: str) -> Signs:
    try:
        text = files.text(path) or ""
    except Unreadable as error:
        return Signs(failure=str(error))
    if "\0" in text[:2]:
        return Signs(failure="it holds NUL bytes")
    sources, is_computed = set(_SOURCE.findall(text)), bool(_COMPUTED_SOURCE.search(text))
    called = confirmed_calls(files, path) if is_computed else _local_folders(files, path, sources)
    remote = frozenset(source for source in sources if not is_local_source(source))
    return Signs(called, remote, is_computed, bool(_BACKEND.search(text)))


@from_files
def confirmed_calls(files: Files, path: str) -> frozenset[str]:
    """Parse a file and return the local folders that its `module` blocks call."""
    file, lookup = files.parsed(path), _lookup_in(files, os.path.dirname(path))
    written = [block.attributes.get("source") for block in file.body.nested("module")] if file else []
    return _local_folders(files, path, [computed_text(source.tree, lookup) or "" for source in written if source])


@from_files
def declares_backend(files: Files, path: str) -> bool:
    file = files.parsed(path)
    settings = file.body.nested("terraform") if file else []
    return any(block.nested("backend") or block.nested("cloud") for block in settings)


@from_files
def folders_called_by(files: Files, folder: str) -> frozenset[str]:
    """Return the local folders that a module calls directly, going by a text search of its files."""
    return frozenset().union(*(signs.called_folders for signs in signs_in_folder(files, folder).values()))


def folders_reached_from(files: Files, starts: Iterable[str]) -> set[str]:
    """Return these folders and every local module that they call, directly or not, going by a text search."""
    found = list(starts)
    seen = set(found)
    for folder in found:
        called = folders_called_by(files, folder) if files.may_read(folder) else frozenset()
        found += called - seen
        seen |= called
    return seen


def _lookup_in(files: Files, folder: str) -> Lookup:
    """Return a function that finds the expression of a module's local, or the default of its variable."""

    def lookup(address: Address) -> tuple[Node, Lookup] | None:
        names = visible_files(files.names(folder), reads_tofu=True)
        parsed = [file for name in names if (file := files.parsed(os.path.join(folder, name)))]
        found = contents_of(parsed).definitions.get(address)
        attribute = found.attributes.get("default") if isinstance(found, Block) else found
        return (attribute.tree, lookup) if attribute else None

    return lookup


def _local_folders(files: Files, path: str, sources: Iterable[str]) -> frozenset[str]:
    found = set()
    for source in filter(is_local_source, sources):
        with suppress(ValueError):
            found.add(files.real(os.path.join(os.path.dirname(path), source.replace("\\", "/"))))
    return frozenset(found)
