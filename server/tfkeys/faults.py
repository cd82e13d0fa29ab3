"""Records bugs in tfkeys itself, so that one neither stops the rest of the work nor goes unseen."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tfkeys.evaluation.memo import Interrupted


class InternalError(NamedTuple):
    message: str
    traceback: str


def internal_error(consequence: str, error: BaseException) -> InternalError:
    """Describe an unexpected exception by its type and traceback. `consequence` says what work was lost."""
    import traceback

    # An exception's own text could quote a secret, so only its type and its path are kept.
    name = type(error).__name__
    return InternalError(
        f"{consequence}: internal error ({name})", "".join(traceback.format_tb(error.__traceback__)) + name
    )


@contextmanager
def noting_faults(log: list[InternalError], consequence: str) -> Iterator[None]:
    """Catch an unexpected exception inside the `with` block and add it to `log`, so that the work after the
    block goes on.
    """
    try:
        yield
    except Interrupted:
        raise
    except Exception as error:
        log.append(internal_error(consequence, error))
