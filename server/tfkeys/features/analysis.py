"""The handle on the model of some folders: changes go in, and reports come out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from tfkeys.evaluation.memo import Interrupted
from tfkeys.syntax.lines import Lines
from tfkeys.values.errors import LimitError
from tfkeys.workspace.analysis import Report
from tfkeys.workspace.disk import shown
from tfkeys.workspace.faults import InternalError, internal_error
from tfkeys.workspace.options import Options
from tfkeys.workspace.workspace import Workspace

T = TypeVar("T")


class Recipe(NamedTuple):
    """Enough to open the same analysis in another process."""

    folders: Sequence[str]
    options: Options
    # Other folders that a configuration may lead us to read.
    also_readable: Sequence[str] = ()


class Analysis:
    """The modules of `features` reach the model through `_workspace`. Nothing outside them may."""

    def __init__(self, recipe: Recipe, heartbeat: Callable[[], None] = lambda: None) -> None:
        """`heartbeat` is called often during work, and stops it by raising Interrupted."""
        self.recipe = recipe
        self._workspace = Workspace(*recipe)
        self._workspace.modules.memo.heartbeat = heartbeat

    @property
    def folders(self) -> Sequence[str]:
        return self._workspace.folders

    @property
    def roots(self) -> Sequence[str]:
        return self._workspace.roots

    @property
    def base(self) -> str | None:
        """What to call the revision that is taken as deployed. Raises InputError."""
        return base.label if (base := self._workspace.base) else None

    @property
    def judged_roots(self) -> Sequence[str]:
        """With a base revision, only those that the change reaches. Raises InputError."""
        return base.reached_roots if (base := self._workspace.base) else self.roots

    def roots_using(self, path: str) -> Sequence[str]:
        return self._workspace.roots_using(path)

    def folders_called_from(self, folder: str) -> set[str]:
        """At any depth, and the folder itself."""
        return self._workspace.callers.reach([folder])

    def lines(self, path: str) -> Lines:
        return self._workspace.documents.lines(path)

    def is_downloaded(self, path: str) -> bool:
        return self._workspace.documents.is_downloaded(path)

    def is_discovered(self, folder: str) -> bool:
        return folder in self._workspace.discovery.folders

    # Reports.

    @property
    def reports(self) -> Mapping[str, Report]:
        """Those that are up to date, by root."""
        return self._workspace.reports

    def report(self, root: str) -> Report:
        """A fault of ours in one root becomes that root's failure, so that it cannot hide what the others have."""
        try:
            return self._workspace.report(root)
        except Interrupted:
            raise
        except Exception as error:
            fault = internal_error(f"{shown(root)} was not analysed", error)
            self._workspace.faults.append(fault)
            failed = Report(root, folders=frozenset(self.folders_called_from(root)), failures=(fault.message,))
            return self._workspace.reports.setdefault(root, failed)

    def take_faults(self) -> list[InternalError]:
        """The internal errors since the last call."""
        faults, self._workspace.faults[:] = list(self._workspace.faults), []
        return faults

    def within_limits(self, question: Callable[[], T]) -> T | None:
        """None if the answer takes too much work."""
        with suppress(LimitError), self._workspace.modules.memo.budget():
            return question()
        return None

    def keep_warm(self, roots: Iterable[str]) -> None:
        """The roots whose intermediate results `tidy` keeps, so that an edit to them is answered fast."""
        self._workspace.warm = set(roots)

    def tidy(self) -> None:
        self._workspace.tidy()

    def stop_following_changes(self) -> None:
        """Makes reports cheaper. No file may change afterwards."""
        self._workspace.modules.memo.stop_following_changes()

    def free_memory(self) -> None:
        """Between two roots of a run that follows no changes."""
        self._workspace.free_memory()

    # Changes.

    @property
    def revision(self) -> int:
        """Goes up with each change to a file."""
        return self._workspace.revision

    @property
    def buffers(self) -> Mapping[str, str]:
        return self._workspace.documents.buffers

    def set_buffer(self, path: str, text: str | None) -> None:
        """An unsaved buffer's text, or None to go back to the disk."""
        self._workspace.set_buffer(path, text)

    def file_changed(self, path: str) -> None:
        self._workspace.changed(path)

    def layout_changed(self) -> None:
        """Files or folders may have appeared or gone."""
        self._workspace.layout_changed()

    def discover(self) -> None:
        self._workspace.discover()

    def add_lone_folder(self, folder: str) -> None:
        self._workspace.add_lone_folder(folder)

    def remove_lone_folder(self, folder: str) -> None:
        self._workspace.remove_lone_folder(folder)

    def paths_of_interest(self) -> tuple[set[str], set[str]]:
        """The files whose change would matter, and the folders in which a new file could."""
        return self._workspace.files_of_interest(), self._workspace.folders_of_interest()
