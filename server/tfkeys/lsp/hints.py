"""`fragile-input` hints. Finding them takes many trial plans, so it is done in small steps while the user rests."""

import os
from collections.abc import Generator, Iterator, Sequence

from tfkeys.checks.model import HINT, Finding, Step, locate
from tfkeys.config.module import ADDRESSES, SETTINGS
from tfkeys.lsp.session import Session
from tfkeys.planning.scopes import Module, called_module
from tfkeys.syntax.outline import Block
from tfkeys.workspace.fragile import FragileInput, fragile_inputs
from tfkeys.workspace.inspection import modules_in

CODE = "fragile-input"


class Hints:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._found: dict[str, list[FragileInput]] = {}
        self._wanted: list[str] | None = None
        self._job: Generator[None, None, list[FragileInput]] | None = None
        self._revision = 0

    def notes(self, folder: str, name: str) -> Sequence[str]:
        return [it.summary for it in self._found.get(folder, ()) if it.variable == name]

    def forget(self, path: str | None) -> None:
        """A file has changed; with None, anything may have."""
        workspace, changed = self._session.workspace, path and os.path.dirname(path)
        for folder in list(self._found):
            both_downloaded = path and all(map(workspace.documents.is_downloaded, (path, folder + os.sep)))
            if changed is None or both_downloaded or changed in workspace.callers.reach([folder]):
                del self._found[folder]
                self._session.hints.pop(folder, None)
        self._wanted = self._job = None

    def step(self) -> bool:
        """False if there was nothing to do."""
        workspace = self._session.workspace
        if self._wanted is None:
            self._wanted = [folder for folder in dict.fromkeys(self._folders()) if folder not in self._found]
        if not self._wanted:
            return False
        folder = self._wanted[0]
        # Taken out while it runs, since an interruption ends a generator for good.
        job, self._job = self._job, None
        if job is None or self._revision != workspace.revision:
            job, self._revision = fragile_inputs(workspace, folder), workspace.revision
        self._wanted.pop(0)
        try:
            next(job)
        except StopIteration as finished:
            self._found[folder] = finished.value
            self._session.show_hints(folder, list(self._findings(folder)))
        else:
            self._job = job
            self._wanted.insert(0, folder)
        return True

    def _folders(self) -> Iterator[str]:
        """The reusable modules that are open, and those that an open file calls."""
        workspace = self._session.workspace
        for path in reversed(self._session.versions):
            file = workspace.documents.parsed(path)
            module = next((module for _, module in modules_in(workspace, path)), None)
            if file is None or module is None:
                continue
            if self._session.report(module.plan.root.module.folder).rules.get(CODE) == "off":
                continue
            if file.body.nested("variable") and (module.parent or not _is_deployed_by_itself(module)):
                yield module.folder
            called = [called_module(module, f"module.{it.labels[0]}") for it in file.body.nested("module") if it.labels]
            yield from (child.folder for child in called if isinstance(child, Module))

    def _findings(self, folder: str) -> Iterator[Finding]:
        workspace = self._session.workspace
        module = next((module for _, module in modules_in(workspace, os.path.join(folder, "main.tf"))), None)
        for fragile in self._found[folder] if module and not workspace.documents.is_downloaded(folder + os.sep) else ():
            if module and (block := module.block(f"var.{fragile.variable}")):
                where = locate(workspace.documents, block.header_place.span)
                steps = tuple(Step(site, "it decides the instances here") for site in fragile.sites)
                yield Finding(
                    CODE, HINT, fragile.summary, where, where, trace=steps, root=module.plan.root.module.folder
                )


def _is_deployed_by_itself(module: Module) -> bool:
    """A module that configures a provider or a backend is no one's to call."""
    settings: Sequence[Block] = module.definitions.get(SETTINGS)
    has_backend = any(block.nested("backend") or block.nested("cloud") for block in settings)
    return has_backend or any(address.startswith("provider.") for address in module.definitions.get(ADDRESSES))
