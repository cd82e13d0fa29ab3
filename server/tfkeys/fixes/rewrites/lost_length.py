"""A set with unknown parts can be iterated, but a list made from it has no known length. So make none."""

from collections.abc import Iterator

from tfkeys.fixes.cursor import Cursor, uses_of
from tfkeys.fixes.editing import removal
from tfkeys.fixes.model import Proposal
from tfkeys.fixes.project import Project
from tfkeys.planning.sites import Site
from tfkeys.syntax import nodes


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    for cursor in Cursor.of(site).upstream():
        if isinstance(cursor.node, nodes.For) and not cursor.node.key_name:
            yield from _without_conversion(cursor.at(cursor.node.source))
        elif isinstance(cursor.node, nodes.Call) and cursor.node.name == "zipmap" and len(cursor.node.arguments) == 2:
            keys, values = map(cursor.at, cursor.node.arguments)
            yield from _without_zipmap(cursor, keys, values, project)


def _without_conversion(source: Cursor) -> Iterator[Proposal]:
    source = source.through_locals()
    inner = source.argument_of("tolist")
    if inner is None or inner.value.kind != "set" or not source.value.unresolved:
        return
    # A local that others read too must stay a list for them; the comparison would not see every use.
    if source.node is not source.attribute.tree or len(uses_of(source.scope, source.address)) == 1:
        yield Proposal("remove tolist(), which hides how many elements the set has", [source.becomes(inner.text)])


def _without_zipmap(call: Cursor, keys: Cursor, values: Cursor, project: Project) -> Iterator[Proposal]:
    names, listed = keys.through_locals(), values.through_locals().argument_of("tolist")
    loop = names.node
    if not (isinstance(loop, nodes.For) and listed) or loop.key or loop.key_name or loop.condition:
        return
    if names.at(loop.source).text != listed.text:
        return
    name = loop.value_name
    edits = [call.becomes(f"{{ for {name} in {listed.text} : {names.at(loop.value).text} => {name} }}")]
    if keys.target_address == names.address and len(uses_of(names.scope, names.address)) == 1:
        edits.append(removal(names.attribute, project))
    yield Proposal("replace zipmap() with a for over the set", edits, "two elements with one key become an error")
