"""Loads the module in a folder, and finds the folder that a call's `source` leads to."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple

from tfkeys.config.addresses import call_address
from tfkeys.config.module import contents_of, is_a_whole_download, visible_files
from tfkeys.config.module_sources import ModuleRequest, allows_later_major, parse_module_version, request_of
from tfkeys.deployments.copies import Copy, copies_of
from tfkeys.deployments.repository.calls import folders_called_by
from tfkeys.engines import Behaviour, Engine
from tfkeys.evaluation.definitions import Definitions
from tfkeys.evaluation.memo import Memo, Table, memoised_lasting
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import RootFacts, RootSetup, Scope, Sources
from tfkeys.evaluation.worlds import Validation
from tfkeys.files.function_files import NoFiles
from tfkeys.files.view import Files, bulky, from_files
from tfkeys.paths import is_within
from tfkeys.providers.catalog import Catalog


class ModuleSources(NamedTuple):
    """Finds and loads the code of modules from one view of the files. Implements `evaluation.scopes.Sources`."""

    files: Files

    @property
    def memo(self) -> Memo:
        return self.files.memo

    def definitions(self, folder: str, engine: Engine) -> Definitions:
        return _definitions(self.files, folder, engine.has(Behaviour.TOFU_FILES))

    def locate(self, base: str, relative: str) -> str | None:
        return _locate(self.files, base, relative)

    def holds_a_download(self, folder: str) -> bool:
        return _holds_a_download(self.files, folder)

    def copy_of(self, request: ModuleRequest, engine: Engine) -> str | None:
        return borrowed_copy(self.files, request, engine)

    def validation(self, folder: str, engine: Engine) -> Scope:
        return _validation(self.files, folder, engine)


@bulky
@from_files
def _definitions(files: Files, folder: str, reads_tofu: bool) -> Definitions:
    """Load the definitions of the module in a folder.

    After an edit this updates and returns the same object, so that only the readers of changed definitions run again.
    """
    definitions: Definitions = files.previous_result() or Definitions(files.memo)
    paths = (os.path.join(folder, name) for name in visible_files(files.names(folder), reads_tofu))
    definitions.replace(contents_of([file for path in paths if (file := files.parsed(path))]))
    return definitions


@from_files
def _locate(files: Files, base: str, relative: str) -> str | None:
    if "\0" in relative:
        return None
    folder = files.real(os.path.join(base, relative))
    # Resolving a loop of links ends at one of them.
    return folder if files.may_read(folder) and not files.is_link(folder) else None


@from_files
def _holds_a_download(files: Files, folder: str) -> bool:
    return is_a_whole_download(files.names(folder), files.subfolders(folder))


@bulky
@memoised_lasting
def _validation(files: Files, folder: str, engine: Engine) -> Scope:
    sources, origin = ModuleSources(files), ModuleSources(files.origin)
    # A module's validation reads the outputs of those that it calls, so a trial can share it only if they are the same.
    if files.origin is not files:
        read = filter(files.may_read, {folder, *folders_called_by(files, folder)})
        if all(
            sources.definitions(read_folder, engine) is origin.definitions(read_folder, engine) for read_folder in read
        ):
            return origin.validation(folder, engine)
    return validation_in(sources, files, folder, engine)


def validation_in(sources: Sources, files: Files, folder: str, engine: Engine) -> Scope:
    """Return a new scope in which to validate a module. The caller memoises it."""
    setup = RootSetup(sources, folder, engine, catalog_for(files.origin, ()), NoFiles(), RootFacts(files.memo))
    return Plan(setup, Table(files.memo), Validation(), None).root


@from_files
def catalog_for(files: Files, schema_files: tuple[str, ...]) -> Catalog:
    """Return the provider schemas to use: the built-in table together with the user's schema files.

    Raises InputError.
    """

    def checked(text: str) -> Any:
        document = json.loads(text)
        Catalog([document])
        return document

    return Catalog([files.load(path, "provider schema", checked) for path in schema_files])


@from_files
def borrowed_copy(files: Files, request: ModuleRequest, engine: Engine) -> str | None:
    """Return the folder of the newest copy of a module that another root has installed, or that `tfkeys get`
    has cached.
    """
    for copy in copies_of(files, request.source):
        is_there = copy.module.answers(request) and _holds_a_download(files, copy.folder)
        if is_there and _is_recent_enough(files, copy, request, engine):
            return copy.folder
    return None


def _is_recent_enough(files: Files, copy: Copy, request: ModuleRequest, engine: Engine) -> bool:
    """Return whether another root's copy of a module can stand in for what `init` would download for this call.

    A call that allows any release would get the newest, so a copy that was pinned to an old one will not do.
    """
    version = parse_module_version(copy.module.version)
    if version is None or not allows_later_major(request.constraint, version):
        return True
    if not (is_within(copy.caller, copy.root) or files.may_read(copy.caller)):
        return False
    original = request_of(ModuleSources(files).definitions(copy.caller, engine).block(call_address(copy.call_name)))
    return original is not None and allows_later_major(original.constraint, version)
