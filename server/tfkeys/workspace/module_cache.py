"""The modules that have been loaded, kept up to date with their files."""

from __future__ import annotations

import os
from collections.abc import Iterable

from tfkeys.config.addresses import call_address
from tfkeys.config.module import ModuleContents, contents_of, is_config_file, visible_files
from tfkeys.config.module_sources import ModuleRequest, request_of
from tfkeys.engines import Behaviour, Engine
from tfkeys.evaluation.definitions import Definitions
from tfkeys.evaluation.memo import Memo, Table
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import RootFacts, RootSetup, Scope
from tfkeys.evaluation.worlds import Validation
from tfkeys.paths import real_path
from tfkeys.providers.catalog import Catalog
from tfkeys.workspace.copies import ModuleCopies
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.files import NoFiles


class ModuleCache:
    """Implements `evaluation.scopes.Sources`."""

    def __init__(self, documents: Documents) -> None:
        self.memo = Memo()
        self.documents = documents
        self.catalog = Catalog()
        # By folder, and by whether `.tofu` files are read.
        self._loaded: dict[tuple[str, bool], Definitions] = {}
        self._located: dict[tuple[str, str], str | None] = {}
        self._copies = ModuleCopies(documents)
        self._borrowed: dict[tuple[ModuleRequest, Engine], str | None] = {}
        self._validations: dict[tuple[str, Engine], Scope] = {}

    def overlaid(self, documents: Documents, changed: Iterable[str]) -> ModuleCache:
        """For another view of the files. It shares the memo, and the modules that have no changed file."""
        copy = ModuleCache(documents)
        copy.memo, copy.catalog, copy._located = self.memo, self.catalog, dict(self._located)
        copy._copies = self._copies
        folders = {os.path.dirname(path) for path in changed if is_config_file(os.path.basename(path))}
        copy._loaded = {key: it for key, it in self._loaded.items() if key[0] not in folders}
        # A module's validation reads the outputs of those that it calls.
        stale = folders | {base for (base, _), target in self._located.items() if target in folders}
        copy._validations = {key: it for key, it in self._validations.items() if key[0] not in stale}
        return copy

    def definitions(self, folder: str, engine: Engine) -> Definitions:
        key = folder, engine.has(Behaviour.TOFU_FILES)
        if key not in self._loaded:
            self._loaded[key] = Definitions(self.memo, self._load(*key))
        return self._loaded[key]

    def locate(self, base: str, relative: str) -> str | None:
        if (base, relative) not in self._located:
            self._located[base, relative] = self._resolve(base, relative)
        self.memo.depend(("source", base, relative))
        return self._located[base, relative]

    def copy_of(self, request: ModuleRequest, engine: Engine) -> str | None:
        if (request, engine) not in self._borrowed:
            self._borrowed[request, engine] = self._find_copy(request, engine)
        self.memo.depend(("source", request, engine))
        return self._borrowed[request, engine]

    def _find_copy(self, request: ModuleRequest, engine: Engine) -> str | None:
        def read_call(folder: str, name: str) -> ModuleRequest | None:
            return request_of(self.definitions(folder, engine).block(call_address(name)))

        copy = self._copies.find(request, read_call)
        if copy and not self.documents.may_read(copy.folder):
            self.documents.areas.add(copy.downloads)
        return copy and copy.folder

    def relocate(self) -> bool:
        """Whether any module's source now leads somewhere else, as when a link has changed or a copy has come."""
        self._copies.forget()
        borrowed = {asked: self._find_copy(*asked) for asked in self._borrowed}
        now = {source: self._resolve(*source) for source in self._located}
        moved: list[tuple[object, ...]] = [source for source, folder in now.items() if folder != self._located[source]]
        moved += [asked for asked, folder in borrowed.items() if folder != self._borrowed[asked]]
        self._located, self._borrowed = now, borrowed
        for source in moved:
            self.memo.touch(("source", *source))
        return bool(moved)

    def _resolve(self, base: str, relative: str) -> str | None:
        if "\0" in relative:
            return None
        folder = real_path(os.path.join(base, relative))
        # realpath leaves a loop unresolved.
        return folder if self.documents.may_read(folder) and not os.path.islink(folder) else None

    def validation(self, folder: str, engine: Engine) -> Scope:
        if (folder, engine) not in self._validations:
            setup = RootSetup(self, folder, engine, self.catalog, NoFiles(), RootFacts(self.memo))
            self._validations[folder, engine] = Plan(setup, Table(self.memo), Validation(), None).root
        return self._validations[folder, engine]

    def forget_all(self) -> None:
        self._loaded, self._validations = {}, {}
        self.memo.sweep(lambda _: False)

    def refresh(self, path: str) -> None:
        """Take in a change to a file, which `documents` has already forgotten."""
        folder, name = os.path.split(path)
        for key in ((folder, False), (folder, True)) if is_config_file(name) else ():
            if key in self._loaded:
                self._loaded[key].replace(self._load(*key))
        self.memo.touch(("file", path))

    def out_of_date(self) -> set[str]:
        """The files that have joined or left a loaded module without a word."""
        found: set[str] = set()
        for (folder, reads_tofu), definitions in self._loaded.items():
            names = visible_files(self.documents.names(folder), reads_tofu)
            found |= {os.path.join(folder, name) for name in names} ^ set(definitions.files)
        return found

    def _load(self, folder: str, reads_tofu: bool) -> ModuleContents:
        names = visible_files(self.documents.names(folder), reads_tofu)
        files = [self.documents.parsed(os.path.join(folder, name)) for name in names]
        return contents_of([file for file in files if file])
