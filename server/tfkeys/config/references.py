"""Works out which definition a reference, such as `var.name` or `aws_vpc.main.id`, refers to."""

from collections.abc import Sequence
from typing import NamedTuple

from tfkeys.config.addresses import TYPED_KINDS, Address, AddressKind
from tfkeys.syntax.nodes import Attr, Index, Literal, Name, Node, Traversal

# Names that Terraform provides, and no block declares.
BUILT_IN_NAMES = frozenset({"path", "terraform", "tofu", "each", "count", "self"})

_KINDS = {"var": AddressKind.VARIABLE, "local": AddressKind.LOCAL, "module": AddressKind.MODULE}
_KINDS |= {kind.value: kind for kind in TYPED_KINDS}


class Target(NamedTuple):
    """The definition that a reference names, and the steps that follow it, such as `.id` in `aws_vpc.main.id`."""

    address: Address
    # The steps after the address, such as `[0]` and `.id` in `aws_vpc.main[0].id`.
    rest: Sequence[Node]


def target_of(root: str, steps: Sequence[Node]) -> Target | None:
    """Return the definition that a reference names, given its first name and the steps after that.

    Return None for a built-in name such as `path`, and for an incomplete reference such as `data.aws_ami`.
    """
    first = step_name(steps[0]) if steps else None
    if first is None or root in BUILT_IN_NAMES:
        return None
    kind = _KINDS.get(root)
    if kind is None:
        return Target(Address(AddressKind.RESOURCE, first, root), steps[1:])
    if kind not in TYPED_KINDS:
        return Target(Address(kind, first), steps[1:])
    second = step_name(steps[1]) if len(steps) > 1 else None
    return None if second is None else Target(Address(kind, second, first), steps[2:])


def target_in(node: Node) -> Target | None:
    """Return the definition that an expression refers to, or None if the expression is not a reference to one."""
    if isinstance(node, Traversal) and isinstance(node.source, Name):
        return target_of(node.source.name, node.steps)
    return None


def step_name(step: Node) -> str | None:
    """Return the name that a step `.name` or `["name"]` selects, or None for any other kind of step."""
    if type(step) is Attr:
        return step.name
    return str(step.key.value) if type(step) is Index and type(step.key) is Literal else None
