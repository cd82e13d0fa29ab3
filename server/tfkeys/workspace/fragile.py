"""The inputs that a module's callers must know at plan time."""

import os
from collections.abc import Generator, Hashable
from typing import Any

from tfkeys.inputs.fragility import FragileInput, fragility_of
from tfkeys.planning.memo import Table
from tfkeys.planning.modules import all_modules
from tfkeys.planning.scopes import Module, Plan
from tfkeys.values.errors import LimitError
from tfkeys.workspace.disk import InputError
from tfkeys.workspace.files import RootFiles
from tfkeys.workspace.workspace import Workspace

__all__ = ["FragileInput", "downloader_of", "fragile_inputs", "module_plan"]


def fragile_inputs(workspace: Workspace, folder: str) -> Generator[None, None, list[FragileInput]]:
    """Pauses after each small trial, and must be abandoned if a file changes. Empty if it cannot be analysed."""
    try:
        return (yield from fragility_of(module_plan(workspace, folder), workspace.documents)).inputs
    except (InputError, LimitError):
        return []


def downloader_of(folder: str) -> str | None:
    """The root whose `.terraform` holds a folder."""
    root, found, _ = folder.partition(f"{os.sep}.terraform{os.sep}")
    return root if found else None


def module_plan(workspace: Workspace, folder: str) -> Plan:
    """A plan with the module as its root. A caller lends its engine, providers and installed modules."""
    downloader = downloader_of(folder)
    roots = [downloader] if downloader else [it for it in workspace.roots if folder in workspace.callers.reach([it])]
    for root in roots[:1] if folder not in roots else ():
        caller = next(iter(workspace.root(root).plans.values()))
        for module in all_modules(caller.root.module):
            if module.folder == folder:
                files = RootFiles(folder, workspace.documents, caller.memo)
                plan = Plan(caller.sources, folder, caller.engine, caller.catalog, files)
                plan.facts = _FactsFrom(module)
                return plan
    return next(iter(workspace.root(folder).plans.values())).variant()


class _FactsFrom(Table):
    """A root's facts, as they look from one of its modules."""

    def __init__(self, module: Module) -> None:
        super().__init__(module.memo)
        self._module = module

    def get(self, name: Hashable) -> Any:
        plan = self._module.plan
        if not (isinstance(name, tuple) and name[0] == "installed"):
            return plan.facts.get(name)
        installed = plan.facts.get(("installed", ".".join((*self._module.path, name[1]))))
        return installed and os.path.join(plan.root.module.folder, installed)
