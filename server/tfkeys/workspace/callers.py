"""Which folders are roots: those that no other module in the workspace calls."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from tfkeys.config.addresses import Address
from tfkeys.config.computed_sources import Lookup, computed_text
from tfkeys.config.module import contents_of, is_local_source, visible_files
from tfkeys.paths import real_path
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Block
from tfkeys.workspace.disk import Unreadable
from tfkeys.workspace.documents import Documents

_SOURCE = re.compile(r'source"?\s*[=:]\s*"(\.\.?[/\\][^"\n\0]*)"')
# A call whose source is more than a plain string. Starting with a word, and not with `\b`, makes the search quick.
_COMPUTED_SOURCE = re.compile(r'module\s+"?[\w-]+"?\s*\{(?:[^{}]|\{[^{}]*\})*?\bsource\s*=\s*(?!\s|"[^"$\n]*")')


class Callers:
    """Searches text for likely calls, and parses a file only to confirm one, so a large workspace opens fast."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        # By folder and file: the folders that it seems to call.
        self._likely: dict[str, dict[str, set[str]]] = {}
        self._confirmed: dict[str, set[str]] = {}
        # The files that may have a call with a computed source.
        self._computing: set[str] = set()
        self._roots: list[str] | None = None

    def copy(self, documents: Documents) -> Callers:
        """For another view of the files. Call `update` on it for each file that differs."""
        copy = Callers(documents)
        copy._likely = {folder: dict(files) for folder, files in self._likely.items()}
        copy._confirmed, copy._roots = dict(self._confirmed), self._roots
        copy._computing = set(self._computing)
        return copy

    def update(self, path: str) -> None:
        folder, text = os.path.dirname(path), None
        try:
            text = self._documents.text(path)
        except Unreadable:
            text = ""
        files = self._likely.setdefault(folder, {})
        before = files.pop(path, None)
        if text is not None:
            files[path] = _folders(folder, _SOURCE.findall(text))
        elif not files:
            del self._likely[folder]
        confirmed = self._confirmed.pop(path, None)
        self._computing.discard(path)
        if text and _COMPUTED_SOURCE.search(text):
            self._computing.add(path)
        # The locals of such a source may be in any file of the folder.
        for caller in self._computing & files.keys():
            self._confirmed.pop(caller, None)
            files[caller], self._roots = self._calls(caller), None
        if before != files.get(path) or (confirmed is not None and confirmed != self._calls(path)):
            self._roots = None

    def keep_only(self, paths: set[str]) -> None:
        for folder, files in list(self._likely.items()):
            for path in files.keys() - paths:
                del files[path]
                self._confirmed.pop(path, None)
            if not files:
                del self._likely[folder]
        self._roots = None

    def has(self, path: str) -> bool:
        return path in self._likely.get(os.path.dirname(path), ())

    @property
    def roots(self) -> list[str]:
        if self._roots is None:
            called: set[str] = set()
            for folder, files in self._likely.items():
                for path, targets in files.items():
                    if targets - called:
                        called |= self._calls(path) - {folder}
            roots = sorted(self._likely.keys() - called)
            reached = self.reach(roots)
            # Modules that only call each other have no root, and must not go unchecked.
            for folder in sorted(self._likely):
                if folder not in reached:
                    roots.append(folder)
                    reached |= self.reach([folder])
            self._roots = sorted(roots)
        return self._roots

    def reach(self, starts: Iterable[str]) -> set[str]:
        """The folders, and all that they seem to call at any depth."""
        found = list(starts)
        seen = set(found)
        for folder in found:
            for targets in self._likely.get(folder, {}).values():
                found += targets - seen
                seen |= targets
        return seen

    def _calls(self, path: str) -> set[str]:
        if path not in self._confirmed:
            file = self._documents.parsed(path)
            written = [block.attributes.get("source") for block in file.body.nested("module")] if file else []
            lookup = self._lookup(os.path.dirname(path))
            sources = [computed_text(source.tree, lookup) or "" for source in written if source]
            self._confirmed[path] = _folders(os.path.dirname(path), filter(is_local_source, sources))
        return self._confirmed[path]

    def _lookup(self, folder: str) -> Lookup:
        """Locals, and the defaults of variables."""

        def lookup(address: Address) -> tuple[Node, Lookup] | None:
            names = visible_files(self._documents.names(folder), reads_tofu=True)
            files = [file for name in names if (file := self._documents.parsed(os.path.join(folder, name)))]
            found = contents_of(files).definitions.get(address)
            attribute = found.attributes.get("default") if isinstance(found, Block) else found
            return (attribute.tree, lookup) if attribute else None

        return lookup


def _folders(base: str, sources: Iterable[str]) -> set[str]:
    found = set()
    for source in set(sources):
        with suppress(ValueError):
            found.add(real_path(os.path.join(base, source.replace("\\", "/"))))
    return found
