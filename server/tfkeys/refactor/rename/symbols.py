"""Finds the definition that the name at the cursor stands for, and every place where its name is written."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind
from tfkeys.config.deployments import Deployment
from tfkeys.config.module import declared_by, is_config_file
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.files.disk import InputError
from tfkeys.refactor.project import Project
from tfkeys.semantics.mentions import Mention, mentions_of
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.places import Span
from tfkeys.values.errors import LimitError

_KINDS = RESOURCE_KINDS | {AddressKind.MODULE, AddressKind.VARIABLE, AddressKind.LOCAL, AddressKind.OUTPUT}
_WORD = re.compile(r"[\w-]+")
# What lies between two words of an address, in a reference or in a block's header.
_NEXT_WORD = re.compile(r'(?:\.|"? +"?)([\w-]+)')


class Symbol(NamedTuple):
    # Any one instance of the module that declares it.
    scope: Scope
    address: Address
    # Where its name is written in its declaration. An override file or a `.tofu` file may declare it once more.
    declarations: list[Span]
    mentions: list[Mention]

    @property
    def folder(self) -> str:
        return self.scope.module.folder


def symbol_at(project: Project, path: str, offset: int) -> tuple[Symbol, Span] | None:
    """Return the definition named at an offset, and the span of its name there, or None.

    The cursor may also be on the `local` of `local.name`.
    """
    text = project.text(path)
    on_line = _WORD.finditer(text, text.rfind("\n", 0, offset) + 1)
    first = next((word for word in on_line if word.end() >= offset), None)
    if first is None or first.start() > offset:
        return None
    modules = _modules_in_sight(project, path)
    passed: list[str] = []
    name = Span(path, *first.span())
    while True:
        word = text[name.start : name.end]
        for symbol in _symbols_named(project, modules, word):
            is_its_prefix = set(passed) <= {symbol.address.kind.value, *str(symbol.address).split(".")[:-1]}
            if is_its_prefix and name in (*symbol.declarations, *(mention.name for mention in symbol.mentions)):
                return symbol, name
        passed.append(word)
        if len(passed) > 2 or not (following := _NEXT_WORD.match(text, name.end)):
            return None
        name = Span(path, *following.span(1))


def _modules_in_sight(project: Project, path: str) -> list[Module]:
    """Return one module for each folder whose definitions a file may name. The file's own module comes first."""
    snapshot, folder = project.snapshot, os.path.dirname(path)
    around = snapshot.repository.module_around(path)
    folders = [folder] if is_config_file(os.path.basename(path)) else [*snapshot.roots_using(path), around or folder]
    found: dict[str, Module] = {}
    for root in folders:
        with suppress(InputError, LimitError):
            for module in snapshot.plan(Deployment(root)).modules:
                # A file names the variables and outputs of a module that it calls, and anything in a `moved` block.
                if len(module.path) <= 1 or not snapshot.files.is_downloaded(os.path.join(module.folder, "")):
                    found.setdefault(module.folder, module)
    return list(found.values())


def _symbols_named(project: Project, modules: list[Module], name: str) -> Iterator[Symbol]:
    for module in modules:
        for address in module.definitions.addresses:
            if address.name == name and address.kind in _KINDS:
                scope = some_scopes_of(module)[0]
                declarations = declarations_in(project, module.folder, address)
                yield Symbol(scope, address, declarations, mentions_of(scope, address, project))


def declarations_in(project: Project, folder: str, address: Address) -> list[Span]:
    """Return the span of the name in each declaration of an address, in any of the module's files."""
    found = []
    for file in project.module_files(folder):
        for declared, definition in (pair for block in file.body.blocks for pair in declared_by(block)):
            if declared == address and isinstance(definition, Attribute):
                found.append(definition.name_place.span)
            elif declared == address and not isinstance(definition, Attribute):
                path, start, end = definition.header_place.span
                last = max(file.text.rfind(address.name, start, end), start)
                found.append(Span(path, last, last + len(address.name)))
    return found
