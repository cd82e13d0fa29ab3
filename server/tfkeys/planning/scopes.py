"""A root's plan, its tree of module calls, and the instances of those calls."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Protocol
from weakref import WeakValueDictionary

from tfkeys.config.addresses import Key, with_key
from tfkeys.config.module import CALLS, FILES, is_local_source
from tfkeys.config.state import State
from tfkeys.engines import Engine
from tfkeys.functions.context import Files
from tfkeys.planning.memo import Memo, Table, memoised
from tfkeys.providers.catalog import Catalog
from tfkeys.syntax.outline import Block
from tfkeys.values.provenance import Cause
from tfkeys.values.value import Value

MAX_MODULE_DEPTH = 200


class Sources(Protocol):
    """Where modules come from."""

    memo: Memo

    def definitions(self, folder: str, engine: Engine) -> Table:
        """The folder's definitions, as `config.module.definitions_of` gives them."""

    def locate(self, base: str, relative: str) -> str | None:
        """The real path of a module's folder, or None if it may not be read."""

    def validation(self, folder: str, engine: Engine) -> Scope:
        """The scope in which a module is validated. All its callers share it."""


class Simulation(Protocol):
    """Plays a configuration through as if it had been applied."""

    def attribute(self, scope: Scope, address: str, key: Key, name: str, planned: Callable[[str], Value]) -> Value:
        """An instance's attribute after apply. `planned` gives any of its attributes at plan time."""


class Plan:
    """One root, judged with one engine and one set of inputs."""

    def __init__(self, sources: Sources, folder: str, engine: Engine, catalog: Catalog, files: Files) -> None:
        self.sources = sources
        self.memo = sources.memo
        self.engine = engine
        self.catalog = catalog
        self.files = files
        # By variable name: an Attribute of a var file, the text of a --var, or a Value.
        self.inputs = Table(self.memo)
        # ("installed", call path), ("locked", provider source) and "workspace".
        self.facts = Table(self.memo)
        # The addresses of resources that are taken to exist, with values that we do not have.
        self.existing = Table(self.memo)
        # Those below are set before anything is evaluated, or not at all.
        self.validating = False
        # For a validation that is not shared between roots: the call that it is for.
        self.validated_call: Module | None = None
        # With a state, its instances exist already and have their recorded values.
        self.state: State | None = None
        self.simulation: Simulation | None = None
        # Pretends that the root is called with `depends_on` on something pending.
        self.waits: Cause | None = None
        self.root = Scope(Module(self, folder, None, ""), None, None)

    def variant(self) -> Plan:
        """A plan of the same root with the same inputs, to change and ask "what if"."""
        plan = Plan(self.sources, self.root.module.folder, self.engine, self.catalog, self.files)
        plan.inputs, plan.facts = self.inputs, self.facts
        return plan

    def counterpart(self, scope: Scope) -> Scope | None:
        """This plan's scope at the address that `scope` has in another."""
        if scope.parent is None:
            return self.root
        parent = self.counterpart(scope.parent)
        module = called_module(parent.module, scope.module.call) if parent else None
        return parent.child(module, scope.key) if parent and isinstance(module, Module) else None


class Module:
    """A module at one place in the tree of calls, whatever its instances."""

    __slots__ = ("__weakref__", "call", "children", "definitions", "folder", "memo", "parent", "path", "plan")

    def __init__(self, plan: Plan, folder: str, parent: Module | None, call: str) -> None:
        self.plan = plan
        self.memo = plan.memo
        self.folder = folder
        self.parent = parent
        # The address of the call in the parent, such as `module.eks`.
        self.call = call
        self.path: tuple[str, ...] = (*parent.path, call.removeprefix("module.")) if parent else ()
        self.definitions = plan.sources.definitions(folder, plan.engine)
        self.children: WeakValueDictionary[tuple[str, str], Module] | None = None

    def block(self, address: str) -> Block | None:
        found = self.definitions.get(address)
        return found if isinstance(found, Block) else None

    @property
    def call_block(self) -> Block | None:
        return self.parent.block(self.call) if self.parent else None

    @property
    def prefix(self) -> str:
        return "".join(f"module.{name}." for name in self.path)

    @property
    def relative_folder(self) -> str:
        return os.path.relpath(self.folder, self.plan.root.module.folder).replace(os.sep, "/")

    def lineage(self) -> Iterator[Module]:
        """This module, its caller, and so on up to the root."""
        module: Module | None = self
        while module:
            yield module
            module = module.parent


class Scope:
    """One instance of a module."""

    __slots__ = ("__weakref__", "_children", "key", "memo", "module", "parent", "plan", "prefix")

    def __init__(self, module: Module, parent: Scope | None, key: Key) -> None:
        self.module = module
        self.plan = module.plan
        self.memo = module.memo
        self.parent = parent
        self.key = key
        # What goes before an address in this instance, such as `module.eks["blue"].`.
        self.prefix: str = f"{parent.prefix}{with_key(module.call, key)}." if parent else ""
        self._children: WeakValueDictionary[tuple[Module, Key], Scope] | None = None

    def child(self, module: Module, key: Key) -> Scope:
        """Always the same object while anything holds it, since results are memoised by scope."""
        if self._children is None:
            self._children = WeakValueDictionary()
        return self._children.get((module, key)) or self._children.setdefault((module, key), Scope(module, self, key))


class Unavailable(str):
    """Why a call's module cannot be analysed."""

    installable = False


class NotInstalled(Unavailable):
    installable = True


@memoised
def called_module(module: Module, call: str) -> Module | Unavailable:
    block, plan = module.block(call), module.plan
    source = block.literal("source") if block else None
    if isinstance(source, str) and is_local_source(source):
        folder = plan.sources.locate(module.folder, source.replace("\\", "/"))
    elif installed := plan.facts.get(("installed", ".".join((*module.path, call.removeprefix("module."))))):
        folder = plan.sources.locate(plan.root.module.folder, installed)
    else:
        return NotInstalled("it is not installed")
    if folder is None:
        return Unavailable("its folder is outside the workspace and the repository, or is a symlink loop")
    if any(ancestor.folder == folder for ancestor in module.lineage()):
        return Unavailable("it calls itself")
    if len(module.path) >= MAX_MODULE_DEPTH:
        return Unavailable(f"modules are nested more than {MAX_MODULE_DEPTH} deep")
    if not plan.sources.definitions(folder, plan.engine).get(FILES):
        if isinstance(source, str) and is_local_source(source):
            return Unavailable("its folder is missing or has no Terraform files")
        return NotInstalled("it is not installed")
    if module.children is None:
        module.children = WeakValueDictionary()
    return module.children.setdefault((call, folder), Module(plan, folder, module, call))


def child_modules(module: Module) -> list[Module]:
    called = [called_module(module, call) for call in module.definitions.get(CALLS)]
    return [child for child in called if isinstance(child, Module)]
