"""Warns when the edits since `HEAD` would destroy an instance and create it again, and offers `moved` blocks as
the fix.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from tfkeys.features.data import RECREATED_INSTANCE, Finding, repository_of
from tfkeys.lsp.commands import Offer
from tfkeys.lsp.session import Session

if TYPE_CHECKING:
    from tfkeys.features.uncommitted import LastCommit

# An open file of a shared module is compared in this many of the roots that call it.
_MAX_ROOTS_OF_A_FILE = 4


class Changes:
    """Compares the open files' roots with `HEAD` in the background, one at a time, after an edit's diagnostics
    are sent.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        # By the top of the repository.
        self._commits: dict[str, LastCommit] = {}
        self._unread: set[str] = set()
        self._compared: set[str] = set()
        self._disk_changes = 0
        _OF_SESSION[session] = self

    def forget(self) -> None:
        """Drop the current warnings after a file has changed, since they may now be on the wrong lines."""
        self._session.recreations.clear()
        self._compared.clear()

    def _read_again(self) -> None:
        self._unread.update(self._commits)
        self._compared.clear()

    def look_for_commits(self) -> None:
        if any(commit.has_moved() for commit in self._commits.values()):
            self._read_again()

    def step(self, may_read_git: bool) -> bool:
        """Compare one more root with `HEAD`, and return False if there was nothing to do.

        Reading git cannot be interrupted, so that happens only with `may_read_git`.
        """
        analysis = self._session.analysis
        if self._disk_changes != self._session.disk_changes:
            self._disk_changes = self._session.disk_changes
            self._read_again()
        roots = (
            using
            for path in reversed(self._session.versions)
            for using in analysis.roots_using(path)[:_MAX_ROOTS_OF_A_FILE]
        )
        for root in (candidate for candidate in roots if candidate not in self._compared):
            if may_read_git or self._is_read(root):
                commit = self.commit_of(root)
                self._session.show_recreations(root, commit.warnings(root) if commit else [])
                self._compared.add(root)
                return True
        return False

    def _is_read(self, root: str) -> bool:
        top = repository_of(root) or ""
        return (
            top in self._commits and top not in self._unread and self._commits[top].analysis is self._session.analysis
        )

    def commit_of(self, root: str) -> LastCommit | None:
        top, analysis = repository_of(root), self._session.analysis
        if top is None:
            return None
        if not self._is_read(root):
            from tfkeys.features.uncommitted import LastCommit

            if top not in self._commits or self._commits[top].analysis is not analysis:
                self._commits[top] = LastCommit(analysis, top)
            self._unread.add(top)
            self._commits[top].read()
            self._unread.discard(top)
        return self._commits[top]


_OF_SESSION: WeakKeyDictionary[Session, Changes] = WeakKeyDictionary()


def offers(session: Session, finding: Finding) -> Iterator[Offer]:
    """Yield the "Add moved blocks" quick fix, if the finding is about an instance that would be recreated."""
    commit = _OF_SESSION[session].commit_of(finding.root) if finding.code == RECREATED_INSTANCE.code else None
    if commit and (texts := commit.with_moved_blocks(finding)):
        yield Offer("Add moved blocks", texts=texts, is_preferred=True)


def offers_on_edited_lines(session: Session, path: str, lines: range) -> Iterator[Offer]:
    """Offer "Add moved blocks" on the lines that the user edited, which may be far from the block that has the
    warning.
    """
    for root in session.analysis.roots_using(path):
        commit = _OF_SESSION[session].commit_of(root) if session.recreations.get(root) else None
        if commit and commit.has_edit_on(path, lines):
            by_warning = (offer for warning in session.recreations[root] for offer in offers(session, warning))
            yield from islice(by_warning, 1)
