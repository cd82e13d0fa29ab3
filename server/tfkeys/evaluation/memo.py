"""Memoised functions that know what they read, so that an edit redoes only what depends on it.

There are three kinds:

- `@memoised` is for the many small results of a plan, such as the value of one local. They are worked out when they
  are asked for, and let go when memory is needed.
- `@memoised_lasting` is for a result that is worth keeping after those small ones have gone, such as a root's report.
- `@memoised_eagerly` is for what follows directly from the files, such as a parsed file. It lasts too, and is worked
  out again as soon as its inputs change, so a change that makes no difference to it stops there.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from functools import wraps
from typing import Any, Generic, NamedTuple, TypeVar, cast

from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.identity import interchangeable
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import Value, opaque

F = TypeVar("F", bound=Callable[..., Any])
K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
CellKey = tuple[Any, ...]

# Up to date; something upstream has changed, which may not matter; something that it read has changed.
_CLEAN, _DOUBTFUL, _DIRTY = range(3)
# Past this many nested results, the stack is unwound and kept in a list: chains of locals can be very long.
_MAX_DEPTH = 40
MAX_TOTAL_STEPS = 5_000_000


class Keep(Enum):
    """What `Memo.sweep` does with a result that nothing reads."""

    NOTHING = auto()
    # Keep it unless it is out of date. A lasting result lets go of the small results that it was made from.
    RESULT = auto()
    # Keep all that it was made from too, so that bringing it up to date after an edit is quick.
    EVERYTHING = auto()


class Interrupted(Exception):
    """Raised by `Memo.heartbeat` to stop work. What is finished is kept."""


class _OverBudget(BaseException):
    """Not a LimitError, which would be kept as the result of whatever happened to be running."""


class _Unwind(BaseException):
    def __init__(self, innermost: _Cell) -> None:
        self.cells = [innermost]


class _Cycle(BaseException):
    """Passes up through the results that were being worked out, as far as the one that was asked for again."""

    def __init__(self, start: _Cell) -> None:
        self.start = start
        self.members: list[_Cell] = []


class _Refused(NamedTuple):
    message: str


class _Cell:
    __slots__ = ("busy", "key", "readers", "reads", "state", "value")

    def __init__(self, key: CellKey, state: int, readers: set[_Cell]) -> None:
        self.key = key
        self.state = state
        self.busy = False
        self.value: Any = self
        self.reads: Collection[_Cell] = ()
        self.readers = readers


# Shared by the cells of a memo that records no readers, since an empty set is much of a cell's size.
_NO_READERS: set[_Cell] = set()
# Stands for the small results that a lasting one has read, in a memo that does not record what those read in turn.
_UNRECORDED = _Cell(("unrecorded",), _CLEAN, _NO_READERS)
_LASTING: set[object] = set()
_EAGER: set[object] = set()


class Memo:
    def __init__(self) -> None:
        self.heartbeat: Callable[[], None] = lambda: None
        self._cells: dict[CellKey, _Cell] = {}
        self._reads: dict[_Cell, None] | None = None
        self._depth = 0
        self.steps = 0
        self._last_step = float("inf")
        self._maybe_unread: list[_Cell] = []
        # The eager results that a change has reached, until `settle` works them out again.
        self._unsettled: deque[_Cell] = deque()
        # The lasting results that still hold on to the small results that they were made from.
        self._attached: set[_Cell] = set()
        self._running: _Cell | None = None
        # A cycle that began in a part of the stack that was unwound, and has yet to be passed on to it.
        self._open_cycle: _Cycle | None = None
        # None while changes are followed. After that, what holds the inputs that were read, to catch a change.
        self._frozen_inputs: set[object] | None = None

    def __len__(self) -> int:
        return len(self._cells)

    def stop_following_changes(self) -> None:
        """For a run in which no input changes once it is read. Not recording who reads what saves time and memory."""
        self._frozen_inputs = set()

    @property
    def follows_changes(self) -> bool:
        return self._frozen_inputs is None

    def read(self, key: CellKey) -> Any:
        """The result of `key[0](*key[1:])`."""
        cell = self._cells.get(key) or self._add(key, _DIRTY)
        if cell.state:
            if cell.busy:
                raise _Cycle(cell)
            if self._depth:
                self._refresh(cell)
            else:
                self._drive(cell)
        if self._reads is not None:
            self._reads[cell] = None
        if type(cell.value) is _Refused:
            raise LimitError(cell.value.message)
        return cell.value

    def peek(self, key: CellKey) -> Any:
        """The result if it is there and up to date, or else None. Nothing is worked out."""
        cell = self._cells.get(key)
        return cell.value if cell and cell.state == _CLEAN else None

    def take_over(self, key: CellKey, value: Any) -> None:
        """Keep a result that another process has worked out. What that read is not known, so no input may change."""
        assert not self.follows_changes, "a result that is taken over cannot be brought up to date"
        cell = self._add(key, _CLEAN)
        cell.value, cell.reads = value, (_UNRECORDED,)

    def previous_result(self) -> Any:
        """What the running eager function gave the last time, or None, so that it can reuse parts of that."""
        cell = self._running
        return None if cell is None or cell.value is cell else cell.value

    def has_read(
        self, key: CellKey, inputs: Container[CellKey], cleared: set[Any], except_through: object = None
    ) -> bool:
        """Whether a result may rest on one of the inputs, other than through one function's results.

        Pass the same `cleared` again to save looking at anything twice.
        """
        pending, seen = [self._cells[key]], set()
        while pending:
            cell = pending.pop()
            if cell not in seen and cell not in cleared and cell.key[0] is not except_through:
                if cell is _UNRECORDED or cell.key in inputs:
                    return True
                seen.add(cell)
                pending += cell.reads
        cleared |= seen
        return False

    @contextmanager
    def budget(self, steps: int | None = None) -> Iterator[None]:
        """Raises LimitError if the work inside takes too many steps in all."""
        steps = steps or MAX_TOTAL_STEPS
        outer, self._last_step = self._last_step, self.steps + steps
        try:
            yield
        except _OverBudget:
            raise LimitError(f"it takes more than {steps:,} steps") from None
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
        elif self._frozen_inputs is not None and self._depth:
            self._frozen_inputs.add(key[0])

    def touch(self, key: CellKey) -> None:
        """Record that an input has changed. If an eager function may have read it, call `settle` afterwards."""
        assert key[0] not in (self._frozen_inputs or ()), "this memo does not follow changes"
        if key in self._cells:
            self._outdate(self._cells[key].readers)

    def _outdate(self, cells: Iterable[_Cell]) -> None:
        """Mark the cells as out of date, and all that read them as in doubt, as far as the next eager result."""
        pending = list(cells)
        for cell in pending:
            cell.state = _DIRTY
        while pending:
            cell = pending.pop()
            if cell.key[0] in _EAGER:
                self._unsettled.append(cell)
                continue
            for reader in cell.readers:
                if reader.state == _CLEAN:
                    reader.state = _DOUBTFUL
                    pending.append(reader)

    def settle(self) -> None:
        """Bring the eager results up to date. Those that come out differently pass the change on."""
        assert self.follows_changes, "this memo does not follow changes"
        while self._unsettled:
            cell = self._unsettled.popleft()
            if cell.state and cell.readers:
                try:
                    self._drive(cell)
                except Exception:
                    # Its readers meet the same failure when they run again, and know what to do with it.
                    self._outdate(cell.readers)

    def sweep(self, keep: Callable[[CellKey], Keep]) -> None:
        """Forget the results that nothing reads, except those to `keep`."""
        if self._frozen_inputs is not None:
            # Nothing says what a kept result has read, so everything with the same first argument stays too.
            for key, cell in list(self._cells.items()):
                if not cell.busy and keep(key if key[0] in _LASTING else key[:2]) is Keep.NOTHING:
                    del self._cells[key]
                    cell.value = cell if cell.value is cell else None
            self._frozen_inputs.clear()
            return
        for cell in [cell for cell in self._attached if not cell.busy and keep(cell.key) is not Keep.EVERYTHING]:
            self._detach(cell)
        kept: dict[_Cell, None] = {}
        while self._maybe_unread:
            cell = self._maybe_unread.pop()
            if cell.readers or self._cells.get(cell.key) is not cell:
                continue
            wanted = keep(cell.key)
            if cell.busy or wanted is Keep.EVERYTHING or (wanted is Keep.RESULT and cell.state != _DIRTY):
                kept[cell] = None
                continue
            del self._cells[cell.key]
            self._link(cell, ())
            cell.value = None
        self._maybe_unread = list(kept)

    def _detach(self, cell: _Cell) -> None:
        """Make a lasting result depend directly on the inputs and lasting results that lie beneath its small ones."""
        self._attached.discard(cell)
        beneath: dict[_Cell, None] = {}
        pending, seen = list(reversed(list(cell.reads))), set(cell.reads)
        while pending:
            source = pending.pop()
            if isinstance(source.key[0], Table):
                # One dependency on the whole table takes less room than one on each of its entries.
                beneath[self._cells.get(source.key[:1]) or self._add(source.key[:1], _CLEAN)] = None
            elif source.key[0] in _LASTING or (source.value is source and source.state == _CLEAN):
                beneath[source] = None
            else:
                if source.state:
                    cell.state = _DIRTY
                pending += [below for below in source.reads if below not in seen]
                seen.update(source.reads)
        self._link(cell, beneath)

    def _add(self, key: CellKey, state: int) -> _Cell:
        if self._frozen_inputs is not None:
            cell = self._cells[key] = _Cell(key, state, _NO_READERS)
        else:
            cell = self._cells[key] = _Cell(key, state, set())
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
                except _Cycle as cycle:
                    self._open_cycle = cycle
        finally:
            self._open_cycle = None
            for abandoned in waiting:
                abandoned.busy = False

    def _refresh(self, cell: _Cell) -> None:
        if (cycle := self._open_cycle) and cycle.members[-1] is cell:
            self._open_cycle = None
            raise cycle
        if self._depth == _MAX_DEPTH:
            raise _Unwind(cell)
        cell.busy = True
        self._depth += 1
        try:
            if cell.state == _DOUBTFUL:
                self._verify(cell)
            while cell.state == _DIRTY:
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
        is_lasting = cell.key[0] in _LASTING
        for source in cell.reads:
            try:
                # A lasting function sets the budget for its small results, so it must be the one that asks for them.
                if source.busy or (is_lasting and source.state and source.key[0] not in _LASTING):
                    cell.state = _DIRTY
                elif source.state:
                    self._refresh(source)
            except Interrupted:
                raise
            except (_Cycle, Exception):
                # Running it again meets the cycle or the failure again, and shows what it reads on the way.
                cell.state = _DIRTY
            if cell.state == _DIRTY:
                return

    def _compute(self, cell: _Cell) -> None:
        if cell.key[0] in _LASTING:
            self._compute_lasting(cell)
            return
        self.heartbeat()
        outer = self._reads
        reads: dict[_Cell, None] = {}
        self._reads = reads if self._frozen_inputs is None else None
        function, *arguments = cell.key
        try:
            value = function(*arguments)
        except LimitError as error:
            value = _Refused(str(error))
        except _Cycle as cycle:
            self._link(cell, reads)
            cycle.members.append(cell)
            if cycle.start is not cell:
                raise
            self._break(cycle.members[::-1])
            return
        except (Exception, _OverBudget):
            if outer is not None:
                outer.update(reads)
            raise
        finally:
            self._reads = outer
        self._store(cell, value, reads)

    def _compute_lasting(self, cell: _Cell) -> None:
        """It starts a stack of its own, so that a long chain of references beneath it never makes it start again."""
        reads: dict[_Cell, None] = {}
        outer, depth, running = self._reads, self._depth, self._running
        self._reads, self._depth, self._running = reads, 0, cell
        function, *arguments = cell.key
        try:
            value = function(*arguments)
        except (Exception, _OverBudget):
            # A failure is not kept, so whoever catches it depends on all that led to it.
            if outer is not None:
                outer.update(reads)
            raise
        finally:
            self._reads, self._depth, self._running = outer, depth, running
        if self._frozen_inputs is not None:
            is_small = (it.key[0] not in _LASTING and it.value is not it for it in reads)
            cell.reads = (_UNRECORDED,) if any(is_small) else tuple(reads)
            cell.value, cell.state = value, _CLEAN
        elif function not in _EAGER:
            self._store(cell, value, reads)
            self._attached.add(cell)
        else:
            self._link(cell, reads)
            cell.state = _CLEAN
            if not _same(cell.value, value):
                cell.value = value
                self._outdate(cell.readers)

    def _break(self, members: list[_Cell]) -> None:
        """Every value in a cycle fails alike, so the result is the same whichever was asked for first.

        Members that are not values are worked out again, from those failures.
        """
        reads = {source: None for member in members for source in member.reads}
        values = [member for member in members if member.key[0] in _VALUE_FUNCTIONS]
        assert values, "every reference leads through a value"
        failure = cyclic_value()
        for member in values:
            self._store(member, failure, reads)

    def _store(self, cell: _Cell, value: Any, reads: Collection[_Cell]) -> None:
        self._link(cell, reads)
        cell.state = _CLEAN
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
        return interchangeable(old, new)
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


def memoised_lasting(function: F) -> F:
    """`memoised`, for a result that is kept when the small results that it was made from are let go."""
    _LASTING.add(function)
    return memoised(function)


def memoised_eagerly(function: F) -> F:
    """`memoised_lasting`, for a result that `Memo.settle` brings up to date after every change."""
    _EAGER.add(function)
    return memoised_lasting(function)


def key_of(function: Callable[..., Any], *arguments: Any) -> CellKey:
    """The key under which the memo keeps one call of a memoised function."""
    return (cast(Any, function).__wrapped__, *arguments)


def is_lasting(key: CellKey) -> bool:
    return key[0] in _LASTING


_VALUE_FUNCTIONS: set[Callable[..., Value]] = set()


def memoised_value(function: F) -> F:
    """`memoised`, for a function that gives a Value. If it is part of a cycle of references, that value fails."""
    _VALUE_FUNCTIONS.add(function)
    return memoised(function)


def cyclic_value() -> Value:
    error = EvalError(ErrorKind.CYCLE, "its references form a cycle")
    return opaque(ANY, Cause(CauseKind.FAILED, error.message, error=error))


class Table(Generic[K, V]):
    """Inputs by name. Replacing its contents invalidates the readers of just the entries that differ."""

    __slots__ = ("_entries", "memo")

    def __init__(self, memo: Memo, entries: Mapping[K, V] | None = None) -> None:
        self.memo = memo
        self._entries = entries or {}

    def get(self, name: K) -> V | None:
        self.memo.depend((self, name))
        return self._entries.get(name)

    def replace(self, entries: Mapping[K, V]) -> None:
        old, self._entries = self._entries, entries
        changed = [name for name in old.keys() | entries.keys() if old.get(name) != entries.get(name)]
        for name in changed:
            self.memo.touch((self, name))
        if changed:
            self.memo.touch((self,))

    def overlaid(self, entries: Mapping[K, V]) -> Table[K, V]:
        """A copy with some entries changed. It does not follow later changes to this one."""
        self.memo.depend((self,))
        return Table(self.memo, {**self._entries, **entries})


class Input(Generic[V]):
    """One input. Setting it to something else invalidates its readers."""

    __slots__ = ("_value", "memo")

    def __init__(self, memo: Memo, value: V) -> None:
        self.memo = memo
        self._value = value

    def get(self) -> V:
        self.memo.depend((self,))
        return self._value

    def set(self, value: V) -> None:
        if value != self._value:
            self._value = value
            self.memo.touch((self,))
