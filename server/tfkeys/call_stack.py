"""Deep recursion, without a system call on every dive."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def with_room_to_recurse(work: Callable[[], T]) -> T:
    """`work()`, about a tenth faster if it evaluates much. Call it once, near the bottom of a thread's stack.

    CPython keeps its frames in blocks of 16 KB, and maps or unmaps one each time that the stack crosses an edge.
    This function's frame is declared so large that it gets a block of 2 MB, half of it free for the calls above.
    """
    return work()


with_room_to_recurse.__code__ = with_room_to_recurse.__code__.replace(co_stacksize=2**17)
