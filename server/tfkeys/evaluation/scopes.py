"""The structure of a plan: its inputs, its tree of module calls (`Module`), and their instances (`Scope`)."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple, Protocol, TypeVar
from weakref import WeakValueDictionary

from tfkeys.config.addresses import Address, InstanceAddress, Key, ModulePath, ModuleStep, call_address
from tfkeys.config.computed_sources import Lookup
from tfkeys.config.manifest import InstalledModule
from tfkeys.config.module import is_local_source
from tfkeys.config.module_sources import ModuleRequest, request_in, request_of
from tfkeys.engines import Engine, Version
from tfkeys.evaluation.definitions import Definitions
from tfkeys.evaluation.memo import Input, Memo, Table, memoised
from tfkeys.evaluation.worlds import OnTopOf, Validation, World, is_symbolic
from tfkeys.functions.context import FileAccess
from tfkeys.paths import relative
from tfkeys.providers.catalog import Catalog
from tfkeys.syntax.nodes import Literal, Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.values.value import Value

MAX_MODULE_DEPTH = 200
# In place of a workspace's name, this makes `terraform.workspace` opaque. No real workspace can have a slash.
ANY_WORKSPACE = "/any"
_INSIDE_A_DOWNLOAD = re.compile(r"\./\.terraform/modules/(?P<call>[\w-]+)/(?P<folder>.+)")

_Plan = TypeVar("_Plan", bound="PlanContext")

# What gives a root variable its value: a line of a var file, the text of a `-var`, or the value itself.
RootInput = Attribute | str | Value


class Sources(Protocol):
    """The interface through which a plan finds and reads the code of its modules."""

    @property
    def memo(self) -> Memo: ...

    def definitions(self, folder: str, engine: Engine) -> Definitions: ...

    def locate(self, base: str, relative: str) -> str | None:
        """Resolve a module's relative path against `base`.

        Return its real path, or None if tfkeys may not read there.
        """

    def holds_a_download(self, folder: str) -> bool:
        """Return whether a folder has Terraform files or, as a repository of several modules may, only subfolders."""

    def copy_of(self, request: ModuleRequest, engine: Engine) -> str | None:
        """Return the folder of a copy of this remote module that another root has installed or `tfkeys get` has
        cached, or None.
        """

    def validation(self, folder: str, engine: Engine) -> Scope:
        """Return the module instance in which a folder is checked as `terraform validate` would.

        All its callers share it.
        """


class RootFacts:
    """What `terraform init` has left in a root."""

    def __init__(self, memo: Memo) -> None:
        # Each downloaded module, by the names of the calls that lead to it, as in `eks.kms`.
        self.installed: Table[str, InstalledModule] = Table(memo)
        # The lock file's version of each provider, by its source.
        self.locked: Table[str, Version] = Table(memo)
        # To ask what an upgrade would do: a version to take for a provider, whatever the constraints allow.
        self.upgraded: Mapping[str, Version] = {}

    def installed_module(self, calls: Sequence[str]) -> InstalledModule | None:
        return self.installed.get(".".join(calls))


class RootSetup(NamedTuple):
    """What all the deployments of one root module share: its folder, Terraform release, provider schemas and files."""

    sources: Sources
    folder: str
    engine: Engine
    catalog: Catalog
    files: FileAccess
    facts: RootFacts


class PlanContext(ABC):
    """The base class of `plan.Plan`, with just what evaluation needs, so that the two do not import each other."""

    def __init__(self, setup: RootSetup, inputs: Table[str, RootInput], world: World, workspace: str | None) -> None:
        self.setup: Final = setup
        self.inputs: Final = inputs
        self.world: Final = world
        self._workspace = Input(setup.sources.memo, workspace)
        self.is_validation: Final = isinstance(world, Validation)
        self.is_symbolic: Final = is_symbolic(world)
        self.prior: Final = world.prior if isinstance(world, OnTopOf) else None
        self.sources: Final = setup.sources
        self.memo: Final = setup.sources.memo
        self.engine: Final = setup.engine
        self.catalog: Final = setup.catalog
        self.files: Final = setup.files
        self.facts: Final = setup.facts
        # The first plan that is sure to call the same modules. What follows from those alone is worked out there, once.
        self.with_same_calls: PlanContext = self
        self.root: Final = Scope(Module(self, setup.folder, None, call_address("")), None, None)

    @property
    def workspace(self) -> str | None:
        """Return `terraform.workspace`, or ANY_WORKSPACE, or None if nobody chose one, so that `default` is assumed."""
        return self._workspace.get()

    def reused_for(self: _Plan, other: _Plan) -> _Plan:
        """Return a plan with the code and inputs of `other`, which shares this one's cached results if it can.

        For the same code, this plan takes on the other's inputs and workspace, and redoes only what reads those. So
        call it only on a plan of your own, from `own_copy`, and be done with its results before you call it again.
        """
        if (self.setup, self.world) != (other.setup, other.world):
            return other.own_copy()
        self.inputs.replace(other.inputs.entries)
        self._workspace.set(other.workspace)
        return self

    def own_copy(self: _Plan) -> _Plan:
        """Return a copy of this plan that shares neither inputs nor results with it, to use with `reused_for`."""
        return type(self)(self.setup, self.inputs.overlaid({}), self.world, self.workspace)

    @abstractmethod
    def resolve(self, scope: Scope, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        """Look up a reference. Return its value and how many of `steps` that used.

        Expressions refer to blocks, and blocks hold expressions. This is the one seam between the two.
        """

    def variant(
        self: _Plan,
        world: World | None = None,
        inputs: Mapping[str, RootInput] | None = None,
        setup: RootSetup | None = None,
        workspace: str | None = None,
    ) -> _Plan:
        """Return a copy of this plan with other inputs, another workspace or another starting state, to ask "what if".

        `inputs` are added to this plan's, and win over them.
        """
        table = self.inputs if inputs is None else self.inputs.overlaid(inputs)
        other = type(self)(setup or self.setup, table, world or self.world, workspace)
        if not workspace:
            other._workspace = self._workspace
        if inputs is None and setup is None and other.is_validation == self.is_validation:
            other.with_same_calls = self.with_same_calls
        return other

    def scope_at(self, path: ModulePath) -> Scope | None:
        """Return the module instance at a path such as `module.a["x"]`, or None if the module cannot be found.

        The instance keys are not checked against the calls' `count` or `for_each`.
        """
        scope = self.root
        for name, key in path:
            module = called_module(scope.module, call_address(name))
            if not isinstance(module, Module):
                return None
            scope = scope.child(module, key)
        return scope


class Module:
    """A module as called from one place in the configuration. Each of its instances is a `Scope`."""

    __slots__ = ("__weakref__", "call", "children", "definitions", "folder", "memo", "parent", "path", "plan")

    def __init__(self, plan: PlanContext, folder: str, parent: Module | None, call: Address) -> None:
        self.plan = plan
        self.memo: Memo = plan.memo
        self.folder = folder
        self.parent = parent
        # The call in the parent, such as `module.eks`. The root's has no name.
        self.call = call
        self.path: ModulePath = (*parent.path, ModuleStep(call.name)) if parent else ()
        self.definitions: Definitions = plan.sources.definitions(folder, plan.engine)
        self.children: WeakValueDictionary[tuple[Address, str], Module] | None = None

    def block(self, address: Address) -> Block | None:
        return self.definitions.block(address)

    def declared_block(self, address: Address) -> Block:
        """Return the block at an address that the caller knows to be declared in this module."""
        block = self.definitions.block(address)
        assert block is not None, "no such block"
        return block

    def address_of(self, address: Address) -> InstanceAddress:
        """Return the full address, from the root and without instance keys, of something declared in this module."""
        return InstanceAddress(self.path, address)

    @property
    def call_block(self) -> Block | None:
        return self.parent.block(self.call) if self.parent else None

    def argument(self, name: str) -> Attribute | None:
        """Return the argument of this name in the `module` block that calls this module, or None."""
        return self.parent.definitions.argument(self.call, name) if self.parent else None

    @property
    def shared_scope(self) -> Scope:
        """Return the instance in which this module's folder is validated.

        Results cached on it serve every caller of the module.
        """
        return self.plan.sources.validation(self.folder, self.plan.engine)

    @property
    def relative_folder(self) -> str:
        return relative(self.folder, self.plan.setup.folder)

    def lineage(self) -> Iterator[Module]:
        """Yield this module, its caller, and so on up to the root."""
        module: Module | None = self
        while module:
            yield module
            module = module.parent


class Scope:
    """One instance of a module, such as `module.eks["blue"]`, in which expressions are evaluated."""

    __slots__ = ("__weakref__", "_children", "key", "memo", "module", "parent", "path", "plan")

    def __init__(self, module: Module, parent: Scope | None, key: Key) -> None:
        self.module = module
        self.plan = module.plan
        self.memo = module.memo
        self.parent = parent
        self.key = key
        self.path: ModulePath = (*parent.path, ModuleStep(module.call.name, key)) if parent else ()
        self._children: WeakValueDictionary[tuple[Module, Key], Scope] | None = None

    def address_of(self, address: Address, key: Key = None) -> InstanceAddress:
        return InstanceAddress(self.path, address, key)

    def child(self, module: Module, key: Key) -> Scope:
        """Return one instance of a called module.

        The same object is returned each time, because results are cached by it.
        """
        if self._children is None:
            self._children = WeakValueDictionary()
        return self._children.get((module, key)) or self._children.setdefault((module, key), Scope(module, self, key))


class Unavailable(str):
    """The reason why tfkeys cannot read the module that a call names. `cure` says what the user can do about it."""

    cure = "Correct the call's source."


class NotInstalled(Unavailable):
    """The reason why a remote module cannot be read, when `tfkeys get` or `terraform init` would install it."""

    # What `tfkeys get` would fetch. None if the source is not plain text.
    request: ModuleRequest | None = None


@memoised
def called_module(module: Module, call: Address) -> Module | Unavailable:
    """Return the module that a `module` block calls, or an Unavailable that says why it cannot be read."""
    # Nearly every result depends on which modules are called, so this must not read the call's other arguments.
    plan, request = module.plan, request_in(partial(module.definitions.argument, call), _lookup_in(module))
    if request and (inside := _inside_another_download(module, request.source)):
        if isinstance(package := called_module(module, inside[0]), Unavailable):
            return package
        folder = plan.sources.locate(package.folder, inside[1])
    elif request and (is_local_source(request.source) or _is_in_reach(module, request.source)):
        folder = plan.sources.locate(module.folder, request.source.replace("\\", "/"))
    elif isinstance(folder := _downloaded_folder(module, call, request), NotInstalled):
        return folder
    if folder is None:
        outside = Unavailable("its folder is outside the workspace and the repository, or is a symlink loop")
        outside.cure = "Run tfkeys from a folder that holds both the root and the module."
        return outside
    if any(ancestor.folder == folder for ancestor in module.lineage()):
        return Unavailable("it calls itself")
    if len(module.path) >= MAX_MODULE_DEPTH:
        return Unavailable(f"modules are nested more than {MAX_MODULE_DEPTH} deep")
    is_local = request is not None and is_local_source(request.source)
    if is_local and not plan.sources.definitions(folder, plan.engine).files:
        missing = Unavailable("its folder is missing or has no Terraform files")
        missing.cure = "Correct the call's source or, if the folder is a git submodule, check it out."
        return missing
    if module.children is None:
        module.children = WeakValueDictionary()
    return module.children.setdefault((call, folder), Module(plan, folder, module, call))


def _inside_another_download(module: Module, source: str) -> tuple[Address, str] | None:
    """Split a source such as `./.terraform/modules/library/net` into the call that downloads it, `library`, and `net`.

    Some teams use such a source to download a repository of modules only once. Any other source gives None.
    """
    found = None if module.parent or module.plan.is_validation else _INSIDE_A_DOWNLOAD.fullmatch(source)
    fetched = found and request_of(module.block(call_address(found["call"])))
    if not (found and fetched) or is_local_source(fetched.source) or "//" in fetched.source.split("://")[-1]:
        return None
    return call_address(found["call"]), found["folder"]


def _is_in_reach(module: Module, source: str) -> bool:
    """Return whether a source is the absolute path of a folder that may be read, such as Terragrunt's functions
    give.
    """
    return os.path.isabs(source) and module.plan.sources.locate(module.folder, source) is not None


def _lookup_in(module: Module) -> Lookup:
    """Return a function that finds the expression behind a local or variable that a call's `source` or
    `version` uses.
    """

    def lookup(address: Address) -> tuple[Node, Lookup] | None:
        found, call = module.definitions.get(address), module.call_block
        if not isinstance(found, Block):
            return (found.tree, lookup) if found else None
        if module.parent and call and address.name in call.attributes:
            return call.attributes[address.name].tree, _lookup_in(module.parent)
        given = (None if module.parent else module.plan.inputs.get(address.name)) or found.attributes.get("default")
        # One validation serves every caller, whatever each passes.
        if module.plan.is_validation or given is None or isinstance(given, Value):
            return None
        return Literal(given) if isinstance(given, str) else given.tree, lookup

    return lookup


def _downloaded_folder(module: Module, call: Address, request: ModuleRequest | None) -> str | NotInstalled | None:
    """Return the folder of a remote module: the root's own download if it still matches the call, or else any other
    copy.

    Return NotInstalled if there is no copy, and None if the folder is one that tfkeys may not read.
    """
    plan, reason = module.plan, NotInstalled("it is not installed")
    installed = plan.facts.installed_module([*(step.name for step in module.path), call.name])
    if installed and request and not installed.answers(request):
        reason = NotInstalled("its source or version has changed since it was installed")
    elif installed:
        folder = plan.sources.locate(plan.setup.folder, installed.folder)
        if folder is None or plan.sources.holds_a_download(folder):
            return folder
    # One validation serves all the roots that call a module, and each may have installed another version.
    if request and not plan.is_validation and (copy := plan.sources.copy_of(request, plan.engine)):
        return copy
    reason.request = request
    reason.cure = "Run `tfkeys get`." if request else f"Run `{plan.engine.product} init`."
    return reason


def child_modules(module: Module) -> list[Module]:
    called = [called_module(module, call) for call in module.definitions.calls]
    return [child for child in called if isinstance(child, Module)]


@memoised
def is_downloaded(module: Module) -> bool:
    """Return whether this module is downloaded code: its own call, or one above it, has a remote source."""
    source = module.argument("source")
    if module.parent is None or source is None:
        return False
    return not is_local_source(str(source.literal)) or is_downloaded(module.parent)
