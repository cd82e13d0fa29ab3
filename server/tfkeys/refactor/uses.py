"""The references to something, in its own module."""

from tfkeys.config.addresses import Address
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.cursor import Cursor, attribute_cursors
from tfkeys.syntax import nodes


def uses_of(scope: Scope, address: Address) -> list[Cursor]:
    return [
        reference
        for user in scope.module.definitions.addresses
        for cursor in attribute_cursors(scope, user)
        if address.name in cursor.attribute.text
        for reference in cursor.references()
        if reference.target_address == address
    ]


def reads_of(scope: Scope, address: Address) -> list[Cursor]:
    """The same references, each without the steps that follow the address."""
    return [use.at(use.head) for use in uses_of(scope, address)]


def member_uses(scope: Scope, address: Address, root: str, member: str) -> list[Cursor] | None:
    """The `root.member` stretches in a block, such as `each.key`. None if `root` is also used whole."""
    found = []
    for cursor in attribute_cursors(scope, address):
        for reference in (it for it in cursor.references() if it.root_name == root):
            first = next(iter(reference.steps), None)
            if not isinstance(first, nodes.Attr):
                return None
            if first.name == member:
                found.append(reference.without_steps(len(reference.steps) - 1))
    return found
