"""A snapshot, as rewrites see it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from tfkeys.planning.scopes import Module
from tfkeys.workspace.snapshot import Snapshot


class Project:
    def __init__(self, snapshot: Snapshot, only_root: str | None = None) -> None:
        """With `only_root`, a shared module's other roots are not tried. That is for listing fixes, never applying."""
        self.snapshot = snapshot
        self.only_root = only_root

    def edited(self, texts: Mapping[str, str]) -> Project:
        return Project(self.snapshot.edited(texts), self.only_root)

    def text(self, path: str) -> str:
        return self.snapshot.documents.lines(path).text

    def why_read_only(self, path: str) -> str | None:
        """Where a file is, if tfkeys may not edit it there."""
        documents = self.snapshot.documents
        if documents.is_downloaded(path) or documents.is_downloaded(os.path.realpath(path)):
            return "in the downloaded module itself"
        # Its other callers were not looked for, and new keys would reach them unannounced.
        if os.path.dirname(path) not in self.snapshot.discovery.folders:
            return "in a module outside the folders being checked"
        return "in a file that is linked from elsewhere" if os.path.islink(path) else None

    def roots_using(self, path: str) -> Sequence[str]:
        return [self.only_root] if self.only_root else self.snapshot.roots_using(path)

    def modules_at(self, path: str) -> Sequence[Module]:
        """The module that a file belongs to, at every place that any root calls it."""
        return [module for _, module in self.snapshot.modules_in(os.path.dirname(path), self.roots_using(path))]
