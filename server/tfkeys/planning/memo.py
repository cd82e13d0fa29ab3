"""Memoised functions that know what they read, so that an edit redoes only what depends on it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from tfkeys.values.errors import LimitError
from tfkeys.values.identity import identical
from tfkeys.values.value import Value

F = TypeVar("F", bound=Callable[..., Any])
CellKey = tuple[Any, ...]

_CLEAN, _DOUBTFUL, _DIRTY = range(3)
# Past this many nested results, the stack is unwound and kept in a list: chains of locals can be very long.
_MAX_DEPTH = 40
MAX_TOTAL_STEPS = 5_000_000


class Interrupted(Exception):
    """Raised by `Memo.heartbeat` to stop work. What is finished is kept."""


class _OverBudget(Exception):
    """Not a LimitError, which would be kept as the result of whatever happened to be running."""


class _Unwind(BaseException):
    def __init__(self, innermost: _Cell) -> None:
        self.cells = [innermost]


class _Refused(NamedTuple):
    message: str


class _Cell:
    __slots__ = ("busy", "key", "readers", "reads", "state", "value")

    def __init__(self, key: CellKey, state: int) -> None:
        self.key = key
        self.state = state
        self.busy = False
        self.value: Any = self
        self.reads: Collection[_Cell] = ()
        self.readers: set[_Cell] = set()


class Memo:
    def __init__(self) -> None:
        self.heartbeat: Callable[[], None] = lambda: None
        # Which member of a cycle gives way depends on the order of work, so such results cannot be kept.
        self.saw_cycle = False
        self._cells: dict[CellKey, _Cell] = {}
        self._reads: dict[_Cell, None] | None = None
        self._depth = 0
        self.steps = 0
        self._last_step = float("inf")
        self._maybe_unread: list[_Cell] = []

    def __len__(self) -> int:
        return len(self._cells)

    def read(self, key: CellKey) -> Any:
        """The result of `key[0](*key[1:])`."""
        cell = self._cells.get(key) or self._add(key, _DIRTY)
        if cell.state:
            if cell.busy:
                self.saw_cycle = True
                raise LimitError("its references form a cycle")
            if self._depth:
                self._refresh(cell)
            else:
                self._drive(cell)
        if self._reads is not None:
            self._reads[cell] = None
        if type(cell.value) is _Refused:
            raise LimitError(cell.value.message)
        return cell.value

    @contextmanager
    def budget(self) -> Iterator[None]:
        """Raises LimitError if the work inside takes too many steps in all."""
        outer, self._last_step = self._last_step, self.steps + MAX_TOTAL_STEPS
        try:
            yield
        except _OverBudget:
            raise LimitError(f"it takes more than {MAX_TOTAL_STEPS:,} steps") from None
        finally:
            self._last_step = outer

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._last_step:
            raise _OverBudget

    def depend(self, key: CellKey) -> None:
        """Record that the running function read an input, whether or not it exists."""
        if self._reads is not None:
            self._reads[self._cells.get(key) or self._add(key, _CLEAN)] = None

    def touch(self, key: CellKey) -> None:
        """An input has changed."""
        pending = list(self._cells[key].readers) if key in self._cells else []
        for cell in pending:
            cell.state = _DIRTY
        while pending:
            for reader in pending.pop().readers:
                if reader.state == _CLEAN:
                    reader.state = _DOUBTFUL
                    pending.append(reader)

    def sweep(self, keep: Callable[[CellKey], bool]) -> None:
        """Forget the results that nothing reads, except those to `keep`."""
        kept: dict[_Cell, None] = {}
        while self._maybe_unread:
            cell = self._maybe_unread.pop()
            if cell.readers or self._cells.get(cell.key) is not cell:
                continue
            if keep(cell.key):
                kept[cell] = None
                continue
            del self._cells[cell.key]
            self._link(cell, ())
            cell.value = None
        self._maybe_unread = list(kept)

    def clear(self) -> None:
        self._cells, self._maybe_unread, self.saw_cycle = {}, [], False

    def _add(self, key: CellKey, state: int) -> _Cell:
        cell = self._cells[key] = _Cell(key, state)
        self._maybe_unread.append(cell)
        return cell

    def _drive(self, cell: _Cell) -> None:
        waiting = [cell]
        try:
            while waiting:
                try:
                    self._refresh(waiting.pop())
                except _Unwind as unwind:
                    waiting.extend(reversed(unwind.cells))
        finally:
            for abandoned in waiting:
                abandoned.busy = False

    def _refresh(self, cell: _Cell) -> None:
        if self._depth == _MAX_DEPTH:
            raise _Unwind(cell)
        cell.busy = True
        self._depth += 1
        try:
            if cell.state == _DOUBTFUL:
                self._verify(cell)
            if cell.state == _DIRTY:
                self._compute(cell)
        except _Unwind as unwind:
            unwind.cells.append(cell)
            raise
        except BaseException:
            cell.busy = False
            raise
        finally:
            self._depth -= 1
        cell.state, cell.busy = _CLEAN, False

    def _verify(self, cell: _Cell) -> None:
        """Bring what it read up to date, in order. One that has changed makes it dirty."""
        for source in cell.reads:
            if source.busy:
                cell.state = _DIRTY
            elif source.state:
                self._refresh(source)
            if cell.state == _DIRTY:
                return

    def _compute(self, cell: _Cell) -> None:
        self.heartbeat()
        outer = self._reads
        reads = self._reads = {}
        function, *arguments = cell.key
        try:
            value = function(*arguments)
        except LimitError as error:
            value = _Refused(str(error))
        finally:
            self._reads = outer
        self._link(cell, reads)
        if not cell.readers or not _same(cell.value, value):
            cell.value = value
            for reader in cell.readers:
                reader.state = _DIRTY

    def _link(self, cell: _Cell, reads: Collection[_Cell]) -> None:
        for source in cell.reads:
            if source not in reads:
                source.readers.discard(cell)
                self._maybe_unread.append(source)
        for source in reads:
            source.readers.add(cell)
        cell.reads = tuple(reads)


def _same(old: Any, new: Any) -> bool:
    if old is new:
        return True
    if type(old) is not type(new):
        return False
    if isinstance(old, Value):
        return identical(old, new)
    if isinstance(old, tuple):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, dict):
        return list(old) == list(new) and all(map(_same, old.values(), new.values()))
    return bool(old == new)


def memoised(function: F) -> F:
    """Memoise a function whose first argument has a `memo`, and whose arguments are positional and hashable."""

    @wraps(function)
    def read(*arguments: Any) -> Any:
        return arguments[0].memo.read((function, *arguments))

    return cast(F, read)


class Table:
    """Inputs by name. Replacing its contents invalidates the readers of just the entries that differ."""

    __slots__ = ("_entries", "memo")

    def __init__(self, memo: Memo, entries: Mapping[Any, Any] | None = None) -> None:
        self.memo = memo
        self._entries = entries or {}

    def get(self, name: Hashable) -> Any:
        self.memo.depend((self, name))
        return self._entries.get(name)

    def replace(self, entries: Mapping[Any, Any]) -> None:
        old, self._entries = self._entries, entries
        for name in old.keys() | entries.keys():
            if old.get(name) != entries.get(name):
                self.memo.touch((self, name))
