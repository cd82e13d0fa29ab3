"""Reuses the value of a costly expression wherever it reads the same things again.

    locals {
      policies = { for name in fileset(path.module, "*.json") : name => jsondecode(file("${path.module}/${name}")) }
    }

The memo keeps this local once for each instance of its module, in each environment and in each trial plan, although its
value is the same in them all. An expression's value follows from what it reads and from nothing else. So an evaluation
notes each reference and file that it reads, and the next one repeats just those reads. If each gives what it gave
before, the value is the same.

Only wholly known values are reused. The others carry the story of how they came about, which differs
from place to place.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from tfkeys.evaluation.memo import Memo
from tfkeys.evaluation.scopes import Scope
from tfkeys.functions.context import OutOfReach
from tfkeys.syntax.nodes import Node
from tfkeys.values.errors import EvalError, LimitError
from tfkeys.values.identity import interchangeable
from tfkeys.values.value import Value

_Answer = TypeVar("_Answer")

# Below this, evaluating again costs no more than checking the reads.
_MIN_STEPS = 20
# How many expressions are remembered, and how many different values of each.
_MAX_EXPRESSIONS, _MAX_VALUES = 1024, 4


class _ReferenceRead(NamedTuple):
    root: str
    steps: Sequence[Node]
    value: Value
    # How many of the steps lead to that value.
    used: int

    def holds_in(self, names: ScopeNames) -> bool:
        try:
            value, used = names.resolve(self.root, self.steps)
            return used == self.used and interchangeable(value, self.value)
        except (EvalError, LimitError, RecursionError):
            # The evaluation that follows meets the same failure, and confines it to this one expression.
            return False


class _FileRead(NamedTuple):
    # The name of a method of `FileAccess`.
    method: str
    path: str
    answer: object

    def holds_in(self, names: ScopeNames) -> bool:
        try:
            return bool(getattr(names, self.method)(self.path) == self.answer)
        except (OutOfReach, EvalError, LimitError):
            return False


class ScopeNames:
    """Resolves references and reads files for an expression in one module instance, and records each read.

    It implements `evaluator.Names`, and `FileAccess` too.
    """

    __slots__ = ("engine", "has_failed_read", "reads", "scope")

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.engine = scope.plan.engine
        # In the order of reading, which matters: a later read may happen only because of what an earlier one gave.
        # Few evaluations are remembered, so a reference is only a plain tuple here: its root, its steps and its answer.
        self.reads: dict[Hashable, Any] = {}
        self.has_failed_read = False

    def resolve(self, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        if (read := self.reads.get((root, id(steps)))) is None:
            read = self.reads[root, id(steps)] = root, steps, self.scope.plan.resolve(self.scope, root, steps)
        answer: tuple[Value, int] = read[2]
        return answer

    @property
    def files(self) -> ScopeNames:
        return self

    def read(self, path: str) -> bytes | None:
        return self._noted("read", path, self.scope.plan.files.read)

    def walk(self, path: str) -> list[str]:
        return self._noted("walk", path, self.scope.plan.files.walk)

    def absolute(self, path: str) -> str:
        return self._noted("absolute", path, self.scope.plan.files.absolute)

    def _noted(self, method: str, path: str, ask: Callable[[str], _Answer]) -> _Answer:
        try:
            answer = ask(path)
        except Exception:
            self.has_failed_read = True
            raise
        self.reads[method, path] = _FileRead(method, path, answer)
        return answer


class ReusableResult(NamedTuple):
    reads: Sequence[_ReferenceRead | _FileRead]
    value: Value
    steps: int


_recent: WeakKeyDictionary[Memo, OrderedDict[Hashable, list[ReusableResult]]] = WeakKeyDictionary()


def earlier_evaluation(expression: Node, names: ScopeNames) -> ReusableResult | None:
    """Return a remembered evaluation of this expression whose references and files have the same values here,
    or None.
    """
    remembered = _recent.get(names.scope.memo)
    if remembered:
        for evaluation in tuple(remembered.get((expression, names.engine), ())):
            if all(read.holds_in(names) for read in evaluation.reads):
                return evaluation
    return None


def remember(expression: Node, names: ScopeNames, value: Value, steps: int) -> None:
    """Store an expression's value for reuse, if it was costly and both it and all that it read are wholly known."""
    if steps < _MIN_STEPS or value.flags or names.has_failed_read:
        return
    reads = [read if type(read) is _FileRead else _ReferenceRead(*read[:2], *read[2]) for read in names.reads.values()]
    if any(type(read) is _ReferenceRead and read.value.flags for read in reads):
        return
    remembered = _recent.setdefault(names.scope.memo, OrderedDict())
    key = expression, names.engine
    remembered[key] = [ReusableResult(reads, value, steps), *remembered.pop(key, ())][:_MAX_VALUES]
    if len(remembered) > _MAX_EXPRESSIONS:
        remembered.popitem(last=False)
