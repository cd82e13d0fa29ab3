"""Recognises tools besides Terragrunt that run modules: `terraform test`, and some that tfkeys cannot analyse."""

import os
from collections.abc import Iterable

from tfkeys.config.module import is_local_source
from tfkeys.files.view import Files
from tfkeys.paths import is_within

# Each tool, by how the names of its files end.
_NOT_ANALYSED = {
    "Atmos stacks": ("atmos.yaml", "atmos.yml"),
    "Terraform Stacks": (".tfdeploy.hcl", ".tfcomponent.hcl", ".tfstack.hcl"),
    "Terramate stacks": (".tm.hcl", "stack.tm", "terramate.tm"),
}
_ALL_ENDINGS = tuple(ending for endings in _NOT_ANALYSED.values() for ending in endings)
# A test may run these too, but they are worth checking in their own right.
_NOT_SETUP = ("examples", "example", "modules")


def tool_of(path: str) -> str | None:
    """Return the name of the tool, such as Atmos, that a file belongs to, if tfkeys does not analyse that tool.

    Else None.
    """
    if not path.endswith(_ALL_ENDINGS):
        return None
    return next(tool for tool, endings in _NOT_ANALYSED.items() if path.endswith(endings))


def unanalysed_tools(paths: Iterable[str]) -> dict[str, str]:
    """Return the deployment tools in use that tfkeys does not analyse, such as Atmos, each with its topmost file."""
    found: dict[str, str] = {}
    for path in sorted(filter(tool_of, paths), key=lambda path: (path.count(os.sep), path)):
        found.setdefault(tool_of(path) or "", path)
    return found


def setup_modules(files: Files, test_files: Iterable[str]) -> set[str]:
    """Return the folders of the modules that only prepare a `terraform test` run, as `./tests/setup` does."""
    found = set()
    for path in test_files:
        if file := files.parsed(path):
            folder = os.path.dirname(path)
            tested = os.path.dirname(folder) if os.path.basename(folder) == "tests" else folder
            calls = [call for run in file.body.nested("run") for call in run.nested("module")]
            for source in filter(is_local_source, [str(call.literal("source")) for call in calls]):
                target = os.path.normpath(os.path.join(tested, source))
                is_below = target != tested and is_within(target, tested)
                if is_below and os.path.relpath(target, tested).split(os.sep)[0] not in _NOT_SETUP:
                    found.add(target)
    return found
