"""Lets the evaluator recurse deeply, and without allocating memory on every deep call."""

import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Room for the deepest expression, in the deepest module, that the limits allow.
# Python 3.10 puts every call on the C stack, of which Windows gives it 2 MB. More would crash it there.
_RECURSION_LIMIT = 3000 if sys.platform == "win32" and sys.version_info < (3, 11) else 6000


def with_room_to_recurse(work: Callable[[], T]) -> T:
    """Run `work()` with stack memory reserved, which makes deep recursion about a tenth faster.

    Call this once, near the bottom of a thread's stack. CPython keeps its frames in blocks of 16 KB, and maps or unmaps
    one each time that the stack crosses an edge. This function's frame is declared so large that it gets a block of 2
    MB, half of it free for the calls above.
    """
    return work()


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))


with_room_to_recurse.__code__ = with_room_to_recurse.__code__.replace(co_stacksize=2**17)
