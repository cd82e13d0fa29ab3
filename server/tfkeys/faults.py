"""Faults of tfkeys itself. One must neither stop the rest of the work nor go unseen."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tfkeys.evaluation.memo import Interrupted


class InternalError(NamedTuple):
    message: str
    traceback: str


def internal_error(consequence: str, error: BaseException) -> InternalError:
    import traceback

    # An exception's own text could quote a secret, so only its type and its path are kept.
    name = type(error).__name__
    return InternalError(
        f"{consequence}: internal error ({name})", "".join(traceback.format_tb(error.__traceback__)) + name
    )


@contextmanager
def noting_faults(log: list[InternalError], consequence: str) -> Iterator[None]:
    """A fault inside ends just that work, and is added to `log`."""
    try:
        yield
    except Interrupted:
        raise
    except Exception as error:
        log.append(internal_error(consequence, error))
