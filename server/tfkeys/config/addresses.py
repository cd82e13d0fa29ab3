"""Terraform addresses: `Address` names a definition inside its module, and `InstanceAddress` an instance from
the root.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from functools import lru_cache
from typing import Final, NamedTuple

from tfkeys.backports import StrEnum
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.quoting import quoted


class StandIn(Enum):
    """The key of the one instance that represents all of a block's instances when their real keys are not known."""

    KEY = "*"


# The key of the one instance that stands for all those that tfkeys cannot list. No real key equals it.
STAND_IN: Final = StandIn.KEY

# A `for_each` key, a `count` index, or None for a block that has neither.
Key = str | int | StandIn | None


class AddressKind(StrEnum):
    """The kinds of thing that a module can declare. Each value is the keyword of the block that declares one."""

    RESOURCE = "resource"
    DATA = "data"
    EPHEMERAL = "ephemeral"
    ACTION = "action"
    MODULE = "module"
    VARIABLE = "variable"
    LOCAL = "locals"
    OUTPUT = "output"
    PROVIDER = "provider"
    CHECK = "check"
    IMPORT = "import"


RESOURCE_KINDS = frozenset({AddressKind.RESOURCE, AddressKind.DATA, AddressKind.EPHEMERAL})
# Those that have a type as well as a name.
TYPED_KINDS = RESOURCE_KINDS | {AddressKind.ACTION}

_PREFIXES = {kind: f"{kind}." for kind in AddressKind} | {
    AddressKind.RESOURCE: "",
    AddressKind.VARIABLE: "var.",
    AddressKind.LOCAL: "local.",
}


class Address(NamedTuple):
    """The address of a definition inside its module, such as `aws_vpc.main`, `var.name` or `module.eks`."""

    kind: AddressKind
    # A provider's name includes its alias, as in `aws.west`. An import has its position for a name.
    name: str
    type: str = ""

    def __str__(self) -> str:
        return f"{_PREFIXES[self.kind]}{self.type}{'.' if self.type else ''}{self.name}"


# Looking one up is quicker than building it, and every reference needs one.
@lru_cache(maxsize=4096)
def variable_address(name: str) -> Address:
    return Address(AddressKind.VARIABLE, name)


@lru_cache(maxsize=4096)
def local_address(name: str) -> Address:
    return Address(AddressKind.LOCAL, name)


def output_address(name: str) -> Address:
    return Address(AddressKind.OUTPUT, name)


def call_address(name: str) -> Address:
    return Address(AddressKind.MODULE, name)


class ModuleStep(NamedTuple):
    """One instance of one module call, such as `module.eks["blue"]`, as a step on the way to an address."""

    name: str
    key: Key = None

    def __str__(self) -> str:
        return f"module.{self.name}{key_text(self.key)}"


# From the root down. The root's own path is empty.
ModulePath = tuple[ModuleStep, ...]


class InstanceAddress(NamedTuple):
    """An address from the root, such as `module.net["a"].aws_subnet.this[0]`.

    Without a key it names a block's only instance or, where the context says so, the whole block.
    """

    module: ModulePath
    block: Address
    key: Key = None

    def __str__(self) -> str:
        return f"{path_prefix(self.module)}{self.block}{key_text(self.key)}"

    @property
    def whole_block(self) -> InstanceAddress:
        """Return this address without its own instance key: `module.a[0].aws_vpc.b[1]` gives
        `module.a[0].aws_vpc.b`.
        """
        return InstanceAddress(self.module, self.block)

    @property
    def without_keys(self) -> InstanceAddress:
        return InstanceAddress(tuple([ModuleStep(step.name) for step in self.module]), self.block)

    @property
    def keys(self) -> tuple[Key, ...]:
        """Return the instance key of each module call in this address, followed by the block's own key."""
        return *(step.key for step in self.module), self.key

    def with_keys(self, changed: Callable[[Key], Key]) -> InstanceAddress:
        path = tuple(ModuleStep(step.name, changed(step.key)) for step in self.module)
        return InstanceAddress(path, self.block, changed(self.key))

    @property
    def has_stand_in(self) -> bool:
        return self.key is STAND_IN or any(step.key is STAND_IN for step in self.module)

    @property
    def inner_path(self) -> ModulePath:
        """Return the module path of the blocks inside this module call instance.

        This must be the address of a module call.
        """
        return (*self.module, ModuleStep(self.block.name, self.key))


def key_text(key: Key) -> str:
    """Write an instance key as it appears in an address, such as `[0]` or `["a"]`. No key gives an empty string."""
    if key is None:
        return ""
    return f"[{quoted(key) if isinstance(key, str) else key.value if key is STAND_IN else key}]"


def path_prefix(path: ModulePath) -> str:
    """Return what goes before an address in a module instance, such as `module.eks["blue"].`."""
    return "".join([f"{step}." for step in path])


def parse_address(text: str) -> InstanceAddress | None:
    """Read the address of a resource or a module call, as a state or a `moved` block writes it."""
    return address_in(parse_expression(text))


def address_in(tree: nodes.Node) -> InstanceAddress | None:
    """Read an expression as the address of a resource or a module call with literal keys.

    Return None if it is not one.
    """
    if isinstance(tree, nodes.Literal) and isinstance(tree.value, str):
        # `.tf.json` writes an address as a string.
        tree = parse_expression(tree.value)
    if not (isinstance(tree, nodes.Traversal) and isinstance(tree.source, nodes.Name)):
        return None
    parts = [ModuleStep(tree.source.name)]
    for step in tree.steps:
        if isinstance(step, nodes.Attr):
            parts.append(ModuleStep(step.name))
        elif isinstance(step, nodes.Index) and parts[-1].key is None and (key := _literal_key(step.key)) is not None:
            parts[-1] = ModuleStep(parts[-1].name, key)
        else:
            return None
    return address_from(parts)


def address_from(parts: list[ModuleStep]) -> InstanceAddress | None:
    """Build an address from its dotted names, each with the key that follows it.

    Return None if they spell no address.
    """
    path: list[ModuleStep] = []
    while len(parts) >= 2 and parts[0] == ModuleStep("module"):
        path.append(parts[1])
        parts = parts[2:]
    if not parts:
        return InstanceAddress(tuple(path[:-1]), call_address(path[-1].name), path[-1].key)
    kind = AddressKind.RESOURCE
    if len(parts) == 3 and parts[0].name in RESOURCE_KINDS:
        kind, parts = AddressKind(parts[0].name), parts[1:]
    if len(parts) != 2 or parts[0].key is not None:
        return None
    return InstanceAddress(tuple(path), Address(kind, parts[1].name, parts[0].name), parts[1].key)


def _literal_key(node: nodes.Node) -> Key:
    if isinstance(node, nodes.Numeral) and node.digits.isdigit() and len(node.digits) < 19:
        return int(node.digits)
    return node.value if isinstance(node, nodes.Literal) and isinstance(node.value, str) else None
