"""Tools other than Terragrunt that run modules: `terraform test`, and those that tfkeys does not analyse."""

import os
from collections.abc import Iterable, Iterator, Mapping

from tfkeys.checks.model import Finding, Location, note
from tfkeys.config.module import is_local_source
from tfkeys.rules.notes import NOT_ANALYSED
from tfkeys.workspace.disk import is_within
from tfkeys.workspace.documents import Documents

ATMOS_FILES = ("atmos.yaml", "atmos.yml")
# Each tool, by how the names of its files end.
_NOT_ANALYSED = {
    "Atmos stacks": ATMOS_FILES,
    "Terraform Stacks": (".tfdeploy.hcl", ".tfcomponent.hcl", ".tfstack.hcl"),
    "Terragrunt stacks": ("terragrunt.stack.hcl",),
}
# A test may run these too, but they are worth checking in their own right.
_NOT_SETUP = ("examples", "example", "modules")


def unanalysed_tools(paths: Iterable[str]) -> dict[str, str]:
    """Each such tool that the files show, with the first of its files."""
    found: dict[str, str] = {}
    for path in sorted(paths):
        for tool, endings in _NOT_ANALYSED.items():
            if path.endswith(endings):
                found.setdefault(tool, path)
    return found


def tool_notes(tools: Mapping[str, str]) -> Iterator[Finding]:
    for tool, path in tools.items():
        message = f"{tool} are not analysed: each module is judged without the inputs that they give it"
        yield note(NOT_ANALYSED, message, Location(path))


def setup_modules(paths: Iterable[str], documents: Documents) -> set[str]:
    """The modules that exist only to prepare a test, as `./tests/setup` does."""
    found = set()
    for path in paths:
        if path.endswith((".tftest.hcl", ".tofutest.hcl")) and (file := documents.parsed(path)):
            folder = os.path.dirname(path)
            tested = os.path.dirname(folder) if os.path.basename(folder) == "tests" else folder
            sources = [str(it.literal("source")) for run in file.body.nested("run") for it in run.nested("module")]
            for source in filter(is_local_source, sources):
                target = os.path.normpath(os.path.join(tested, source))
                is_below = target != tested and is_within(target, tested)
                if is_below and os.path.relpath(target, tested).split(os.sep)[0] not in _NOT_SETUP:
                    found.add(target)
    return found
