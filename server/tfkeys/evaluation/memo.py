"""Caches the results of functions together with what each one read, so that an edit redoes only what depends on it.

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
    """Raised by `Memo.heartbeat` to stop work. Results that were already finished stay in the cache."""


class _OverBudget(BaseException):
    """Raised when work exceeds its step budget.

    It is no LimitError, which would be cached as the running function's result.
    """


class _Unwind(BaseException):
    def __init__(self, innermost: _Cell) -> None:
        self.cells = [innermost]


class _Cycle(BaseException):
    """Raised when a cached function needs its own result. It unwinds the stack as far as that function's first call."""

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
    """The cache of all memoised results.

    It records what each result read, and recomputes a result when that changes.
    """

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
        """Stop recording what each result reads, to save time and memory in a run whose inputs never change."""
        self._frozen_inputs = set()

    @property
    def follows_changes(self) -> bool:
        return self._frozen_inputs is None

    def read(self, key: CellKey) -> Any:
        """Return the result of calling `key[0](*key[1:])`, from the cache if it is up to date."""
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
        """Return a cached result if it is up to date, and otherwise None. This never computes anything."""
        cell = self._cells.get(key)
        return cell.value if cell and cell.state == _CLEAN else None

    def take_over(self, key: CellKey, value: Any) -> None:
        """Store a result that was computed with another memo, such as in another process.

        What it read is not known, so no input may change afterwards.
        """
        assert not self.follows_changes, "a result that is taken over cannot be brought up to date"
        cell = self._add(key, _CLEAN)
        cell.value, cell.reads = value, (_UNRECORDED,)

    def previous_result(self) -> Any:
        """Return what the function that is now being recomputed returned last time, or None, so that it can
        reuse parts of it.
        """
        cell = self._running
        return None if cell is None or cell.value is cell else cell.value

    def has_read(
        self, key: CellKey, inputs: Container[CellKey], cleared: set[Any], except_through: object = None
    ) -> bool:
        """Return whether a cached result may depend on one of `inputs`, ignoring paths through the function
        `except_through`.

        `cleared` collects the results found to be unaffected. Pass the same set again to save looking at them twice.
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
        """Limit the evaluation steps that the `with` block may take. Raise LimitError if it takes more."""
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
        """Mark these cached results as out of date, and the results that read them as needing a check.

        This stops at an eager result, which `settle` recomputes first.
        """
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
        """Recompute the eager results whose inputs have changed, and invalidate the readers of those that come
        out differently.
        """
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
        """Free memory by dropping the cached results that no other result reads, except those that `keep` asks
        to keep.
        """
        if self._frozen_inputs is not None:
            # Nothing says what a kept result has read, so everything with the same first argument stays too.
            by_first_argument: dict[object, Keep] = {}
            for key, cell in list(self._cells.items()):
                if key[0] in _LASTING:
                    wanted = keep(key)
                else:
                    first = key[1:2]
                    wanted = by_first_argument.get(first) or by_first_argument.setdefault(first, keep(key[:2]))
                if wanted is Keep.NOTHING and not cell.busy:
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
        """Link a lasting result directly to the inputs that it depends on, so that the small results in between
        can be freed.
        """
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
        """Check whether a cached result still holds, by updating what it read in order.

        Mark it out of date if any of that changed.
        """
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
        if self._frozen_inputs is None:
            self._store(cell, value, reads)
        else:
            cell.value, cell.state = value, _CLEAN

    def _compute_lasting(self, cell: _Cell) -> None:
        """Compute a lasting result and cache it.

        Its call depth is counted from zero, so that a long chain of references beneath it never makes it start again.
        """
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
            is_small = (source.key[0] not in _LASTING and source.value is not source for source in reads)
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
        """Resolve a cycle of references by storing the same failure for every value in it, whichever was asked for
        first.

        Members of the cycle that are not values are then computed again, from those failures.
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
        sources = tuple(reads)
        if sources == cell.reads:
            return
        for source in cell.reads:
            if source not in reads:
                source.readers.discard(cell)
                self._maybe_unread.append(source)
        for source in sources:
            source.readers.add(cell)
        cell.reads = sources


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
    """Cache a function's results in the `memo` of its first argument.

    All its arguments must be positional and hashable.
    """

    @wraps(function)
    def read(*arguments: Any) -> Any:
        return arguments[0].memo.read((function, *arguments))

    return cast(F, read)


def memoised_lasting(function: F) -> F:
    """Cache a function's results like `memoised`, but keep them when the smaller results that they used are freed."""
    _LASTING.add(function)
    return memoised(function)


def memoised_eagerly(function: F) -> F:
    """Cache a function's results like `memoised_lasting`, and recompute them as soon as their inputs change."""
    _EAGER.add(function)
    return memoised_lasting(function)


def key_of(function: Callable[..., Any], *arguments: Any) -> CellKey:
    """Return the key under which the memo keeps one call of a memoised function."""
    return (cast(Any, function).__wrapped__, *arguments)


def is_lasting(key: CellKey) -> bool:
    """Return whether a cache key belongs to a function that is decorated with `memoised_lasting` or
    `memoised_eagerly`.
    """
    return key[0] in _LASTING


_VALUE_FUNCTIONS: set[Callable[..., Value]] = set()


def memoised_value(function: F) -> F:
    """Cache a function that returns a Value, like `memoised`. In a cycle of references, it returns a failed value."""
    _VALUE_FUNCTIONS.add(function)
    return memoised(function)


def cyclic_value() -> Value:
    """Return the failed value that everything in a cycle of references evaluates to."""
    error = EvalError(ErrorKind.CYCLE, "its references form a cycle")
    return opaque(ANY, Cause(CauseKind.FAILED, error.message, error=error))


class Table(Generic[K, V]):
    """A mapping that cached functions can read.

    Replacing its contents invalidates only the readers of changed entries.
    """

    __slots__ = ("_entries", "memo")

    def __init__(self, memo: Memo, entries: Mapping[K, V] | None = None) -> None:
        self.memo = memo
        self._entries = entries or {}

    def get(self, name: K) -> V | None:
        self.memo.depend((self, name))
        return self._entries.get(name)

    @property
    def entries(self) -> Mapping[K, V]:
        self.memo.depend((self,))
        return self._entries

    def replace(self, entries: Mapping[K, V]) -> None:
        old, self._entries = self._entries, entries
        changed = [name for name, entry in entries.items() if old.get(name) != entry]
        changed += old.keys() - entries.keys()
        for name in changed:
            self.memo.touch((self, name))
        if changed:
            self.memo.touch((self,))

    def overlaid(self, entries: Mapping[K, V]) -> Table[K, V]:
        """Return a copy of this table with some entries added or replaced.

        The copy does not follow later changes to this one.
        """
        return Table(self.memo, {**self.entries, **entries})


class Input(Generic[V]):
    """A single value that cached functions can read. Changing it invalidates the results that read it."""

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
