"""Renames the resource, variable or other definition whose name is at a position in a file."""

from typing import NamedTuple

from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.project import Project
from tfkeys.refactor.rename.renaming import renamed, require_renamable, why_confirm
from tfkeys.refactor.rename.symbols import Symbol, symbol_at
from tfkeys.syntax.places import Span
from tfkeys.values.errors import LimitError


class Rename(NamedTuple):
    title: str
    # Each file's whole new text.
    texts: dict[str, str]
    # What the user must agree to first, since code outside the repository may depend on the name.
    warning: str = ""


def renamable_name(analysis: Analysis, path: str, offset: int) -> tuple[int, int]:
    """Return where the name at an offset starts and ends.

    Raises InputError, with the reason, if it cannot be renamed.
    """
    return _symbol(Project(analysis._snapshot), path, offset)[1][1:]


def rename(analysis: Analysis, path: str, offset: int, name: str) -> Rename:
    """Return the verified edit that renames the definition at an offset.

    Raises InputError, with the reason, if refused.
    """
    project = Project(analysis._snapshot)
    symbol, _ = _symbol(project, path, offset)
    if name == symbol.address.name:
        return Rename("Rename", {})
    fix = renamed(project, symbol, name)
    if not fix.texts:
        raise InputError(fix.reason)
    return Rename(fix.action, dict(fix.texts), why_confirm(project, symbol))


def _symbol(project: Project, path: str, offset: int) -> tuple[Symbol, Span]:
    try:
        with project.snapshot.memo.budget():
            if found := symbol_at(project, path, offset):
                require_renamable(project, found[0])
                return found
    except (Unsafe, LimitError) as obstacle:
        raise InputError(str(obstacle)) from None
    raise InputError("Put the cursor on the name of a resource, data source, module call, local, variable or output.")
