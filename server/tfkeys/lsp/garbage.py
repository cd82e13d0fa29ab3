"""Runs Python's garbage collector between two answers, so that it seldom has to run while the user waits for one."""

import gc

# Python collects by itself once this many objects are new, which takes about 20 ms.
_NEW_OBJECTS_AT_MOST = 50_000
# Below this, a collection is not worth starting.
_NEW_OBJECTS_AT_LEAST = 10_000
# How many collections of one generation there are for each collection of the next.
_YOUNG_PER_MIDDLE, _MIDDLE_PER_OLD = 20, 50


def set_up_collector() -> None:
    gc.set_threshold(_NEW_OBJECTS_AT_MOST, _YOUNG_PER_MIDDLE, _MIDDLE_PER_OLD)
    gc.freeze()


def collect_early() -> None:
    """Collect garbage now, if enough objects are new. Call this just after an answer has been sent."""
    new, young, middle = gc.get_count()
    if new >= _NEW_OBJECTS_AT_LEAST:
        gc.collect(2 if middle >= _MIDDLE_PER_OLD else 1 if young >= _YOUNG_PER_MIDDLE else 0)
