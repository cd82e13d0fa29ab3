"""Reports a module call whose local folder does not exist, unless the folder is only absent from this checkout."""

import os

from tfkeys.checks.model import Finding, locate
from tfkeys.config.module import is_local_source
from tfkeys.deployments.repository.search import is_ignored_by_git
from tfkeys.evaluation.scopes import Module, is_downloaded
from tfkeys.files.checkout import is_not_checked_out
from tfkeys.files.view import Files
from tfkeys.rules import RULE_FOR
from tfkeys.rules.rule import ERROR
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.quoting import quoted
from tfkeys.values.errors import ErrorKind, closest_name


def as_missing_folder(gap: Finding, caller: Module, source: Attribute | None, files: Files) -> Finding:
    """Turn a "module was not analysed" finding into an error if the call's local folder certainly does not exist."""
    written = source.literal if source else None
    if source is None or not isinstance(written, str) or not is_local_source(written) or is_downloaded(caller):
        return gap
    folder = caller.plan.sources.locate(caller.folder, written.replace("\\", "/"))
    if folder is None or _is_folder(files, folder):
        return gap
    # `init` fills its own folder, and a script may fetch or generate what git ignores.
    if files.is_downloaded(folder) or is_not_checked_out(files, folder) or is_ignored_by_git(files, folder):
        return gap
    meant = _respelt(files, caller.folder, written)
    advice = f"Did you mean `{meant}`?" if meant else "Correct the path, which starts from the folder of this file."
    where = locate(files, source.value_place.span)
    return gap._replace(
        code=RULE_FOR[ErrorKind.INVALID_STRUCTURE].code,
        severity=ERROR,
        message=f'There is no folder `{written}`. {advice} Terraform reports "Unreadable module directory".',
        site=where,
        blame=where,
        replacement=quoted(meant) if meant else "",
    )


def _is_folder(files: Files, path: str) -> bool:
    return os.path.basename(path) in files.subfolders(os.path.dirname(path)) or bool(files.names(path))


def _respelt(files: Files, start: str, source: str) -> str | None:
    """Correct the misspelt folder names in a local module source, or return None if one has no close match."""
    folder, steps = start, []
    for step in source.split("/"):
        if step not in ("", ".", ".."):
            present = files.subfolders(folder) if files.may_read(folder) else []
            nearest = step if step in present else closest_name(step, present)
            if nearest is None:
                return None
            step = nearest
        steps.append(step)
        folder = files.real(os.path.join(folder, step))
    return "/".join(steps)
