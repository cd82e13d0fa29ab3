"""Builds a plan that has a reusable module as its root, so that inputs can be tried on it."""

import os
from collections.abc import Sequence

from tfkeys.config.manifest import InstalledModule
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.memo import Table
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, RootFacts
from tfkeys.files.function_files import RootFiles


def downloader_of(folder: str) -> str | None:
    """Return the root whose `.terraform` holds a folder."""
    root, found, _ = folder.partition(f"{os.sep}.terraform{os.sep}")
    return root if found else None


def module_plan(snapshot: Snapshot, folder: str, with_own_inputs: bool = False) -> Plan:
    """Return a plan with a reusable module as its root, using a caller's Terraform release, providers and downloads.

    Raises InputError.
    """

    def own() -> Plan:
        return snapshot.plan(snapshot.deployments(folder)[0])

    downloader = downloader_of(folder)
    roots = (
        [downloader]
        if downloader
        else [root for root in snapshot.roots if folder in folders_reached_from(snapshot.files, [root])]
    )
    for _, module in snapshot.modules_in(folder, roots[:1] if folder not in roots else ()):
        caller = module.plan
        files = RootFiles(folder, snapshot.files)
        setup = caller.setup._replace(folder=folder, files=files, facts=_FactsFrom(module))
        return Plan(setup, own().inputs if with_own_inputs else Table(caller.memo), caller.world, caller.workspace)
    return own()


class _FactsFrom(RootFacts):
    """The installed modules of a root, as seen from one of its modules that is being planned as a root itself."""

    def __init__(self, module: Module) -> None:
        super().__init__(module.memo)
        self._module = module
        self.locked = module.plan.facts.locked

    def installed_module(self, calls: Sequence[str]) -> InstalledModule | None:
        plan = self._module.plan
        installed = plan.facts.installed_module([*(step.name for step in self._module.path), *calls])
        return installed and installed._replace(folder=os.path.join(plan.setup.folder, installed.folder))
