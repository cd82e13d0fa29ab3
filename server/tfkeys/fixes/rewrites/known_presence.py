"""A test of whether an unknown input is null or empty becomes a test of an object around it.

An object is known to be there even when its attribute is unknown. A flag that defaults to false
would do too, but would silently destroy the instance for callers that are not updated; a
changed type makes them fail loudly instead.
"""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.fixes.callers import arguments_for
from tfkeys.fixes.cursor import Cursor, uses_of
from tfkeys.fixes.editing import new_argument
from tfkeys.fixes.model import Edit, Proposal
from tfkeys.fixes.project import Project
from tfkeys.planning.sites import Site
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Block

_NULL, _EMPTY = "null", '""'


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    seen = set()
    for cursor in Cursor.of(site).upstream():
        found = _test(cursor)
        if found and cursor.scope.parent and found[0].value.is_unknown and found[0].text not in seen:
            seen.add(found[0].text)
            if edits := _wrapped(found[0], found[1], site, project):
                name = found[0].text.removeprefix("var.")
                action = f"make the input {name} an object, {{ value = ... }}, whose presence is known"
                yield Proposal(action, edits, "the module's interface changes; its callers here are updated")


def _test(cursor: Cursor) -> tuple[Cursor, str, str] | None:
    """The variable that a node tests, the value that means "not set", and the same test on the object."""
    node = cursor.node
    counted = cursor.argument_of("signum")
    if counted and (subject := counted.argument_of("length")):
        return _of_variable(
            subject, _EMPTY, "({} != null ? 1 : 0)" if node is not cursor.attribute.tree else "{} != null ? 1 : 0"
        )
    if not isinstance(node, nodes.Binary):
        return None
    left, right = cursor.at(node.left), cursor.at(node.right)
    if left.text in (_NULL, _EMPTY):
        left, right = right, left
    if node.operator in ("==", "!=") and right.text in (_NULL, _EMPTY):
        return _of_variable(left, right.text, f"{{}} {node.operator} null")
    if node.operator in (">", "!=", "==") and right.text == "0" and (subject := left.argument_of("length")):
        return _of_variable(subject, _EMPTY, f"{{}} {'==' if node.operator == '==' else '!='} null")
    return None


def _of_variable(subject: Cursor, unset: str, test: str) -> tuple[Cursor, str, str] | None:
    address = subject.refers_to(AddressKind.VARIABLE)
    if address is None or (unset == _EMPTY and subject.value.kind != "string"):
        return None
    return subject, unset, test.format(address)


def _wrapped(variable: Cursor, unset: str, site: Site, project: Project) -> list[Edit] | None:
    scope, address = variable.scope, variable.target_address
    block = variable.target_block
    if address is None or block is None or "nullable" in block.attributes:
        return None
    edits = _declaration(block, unset, project)
    for argument in arguments_for(scope, address, project):
        if (text := _argument(argument, unset)) is None:
            return None
        edits.append(argument.becomes(text))
    for use in uses_of(scope, address):
        tests = ((it, _test(it)) for it in use.at(use.attribute.tree).walk())
        own = next(
            ((it, test[2]) for it, test in tests if test and test[0].node is use.node and test[1] == unset), None
        )
        if own:
            edits.append(own[0].becomes(own[1]))
        elif use.attribute.name != "depends_on":
            guarded = (
                use.address == site.address and use.attribute is not site.attribute and _needs(site, variable.text)
            )
            read = f"{address} == null ? {unset} : {address}.value"
            whole = use.node is use.attribute.tree and not use.rest
            edits.append(use.at(use.head).becomes(f"{address}.value" if guarded else read if whole else f"({read})"))
    return edits


def _needs(site: Site, address: str) -> bool:
    """Whether the site's block has instances only when the variable is set."""
    cursor = Cursor.of(site).bare
    node = cursor.node
    if isinstance(node, nodes.Conditional):
        test = _test(cursor.at(node.condition).bare)
        when_unset = node.if_false if test and "!=" in test[2] else node.if_true
        return test is not None and test[0].text == address and cursor.at(when_unset).text == "0"
    return (test := _test(cursor)) is not None and test[0].text == address and "!=" in test[2]


def _declaration(block: Block, unset: str, project: Project) -> list[Edit]:
    written, default = block.attributes.get("type"), block.attributes.get("default")
    type_ = f"object({{ value = {written.text if written else 'any'} }})"
    edits = [Edit(written.value_place.span, type_) if written else new_argument(block, f"type = {type_}", project)]
    if default:
        edits.append(
            Edit(default.value_place.span, _NULL if default.text == unset else f"{{ value = {default.text} }}")
        )
    return edits


def _argument(argument: Cursor, unset: str) -> str | None:
    node = argument.bare.node
    if argument.text == unset:
        return _NULL
    if isinstance(node, nodes.Conditional) and not argument.at(node.condition).holds_unknown:
        texts = {branch: _argument(argument.at(branch), unset) for branch in (node.if_true, node.if_false)}
        return None if None in texts.values() else argument.replaced({it: str(text) for it, text in texts.items()})
    if isinstance(node, nodes.Literal):
        return f"{{ value = {argument.text} }}"
    if not argument.value.is_unknown:
        return f"{argument.operand} == {unset} ? null : {{ value = {argument.text} }}"
    # An unknown that is handed on may be unset for other inputs, and only a person can tell.
    source = argument.through_locals()
    handed_on = source.text.startswith(("var.", "each.", "try(", "one(", "lookup("))
    return None if handed_on or isinstance(source.node, nodes.Conditional) else f"{{ value = {argument.text} }}"
