"""A snapshot, as rewrites see it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tfkeys.deployments.reach import reached_by
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.scopes import Module
from tfkeys.files.disk import InputError
from tfkeys.values.errors import LimitError

_LEADING_COMMENTS = re.compile(r"(?:\s*(?:(?:#|//)[^\n]*|/\*.*?\*/))*", re.DOTALL)
_SAYS_GENERATED = re.compile(
    r"do not (edit|modify|change)|don't edit|[@_]generated|auto(matically)?[- ]?generated"
    r"|generated (by|from|with|using|automatically|file|code)|file (is|was) generated"
    r"|will be (overwritten|lost)",
    re.IGNORECASE,
)


class Project:
    def __init__(self, snapshot: Snapshot, only_root: str | None = None) -> None:
        """With `only_root`, a shared module's other roots are not tried. That is for listing fixes, never applying."""
        self.snapshot = snapshot
        self.only_root = only_root
        self._last_edited: tuple[dict[str, str], Project] | None = None

    def edited(self, texts: Mapping[str, str]) -> Project:
        """A rewrite often tries its own result just before the proof does. They then share the parsing."""
        if self._last_edited is None or self._last_edited[0] != texts:
            self._last_edited = dict(texts), Project(self.snapshot.edited(texts), self.only_root)
        return self._last_edited[1]

    def text(self, path: str) -> str:
        return self.snapshot.files.lines(path).text

    def why_read_only(self, path: str) -> str | None:
        """Where a file is, if tfkeys may not edit it there."""
        documents = self.snapshot.files
        if documents.is_downloaded(path) or documents.is_downloaded(os.path.realpath(path)):
            return "in the downloaded module itself"
        header = _LEADING_COMMENTS.match(self.text(path))
        if header and _SAYS_GENERATED.search(header[0]):
            return "in a generated file"
        if os.path.dirname(path) not in self.snapshot.asked.folders:
            return "in a module outside the folders being checked"
        return "in a file that is linked from elsewhere" if os.path.islink(path) else None

    def roots_using(self, path: str) -> Sequence[str]:
        return [self.only_root] if self.only_root else self.snapshot.roots_using(path)

    def modules_at(self, path: str) -> Sequence[Module]:
        """The module that a file belongs to, at every place that any deployment calls it."""
        found = []
        for deployment in reached_by(self.snapshot, [path], self.only_root).deployments:
            with suppress(InputError, LimitError):
                found += [it for it in self.snapshot.plan(deployment).modules if it.folder == os.path.dirname(path)]
        return found
