"""The values that var files and tests give a module when they run it as a root."""

import os
from collections.abc import Iterator

from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.keys.known import keyed_as_before
from tfkeys.refactor.model import Edit
from tfkeys.refactor.parts import ValuePart, written_parts
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import braced
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, Block

_TESTS = (".tftest.hcl", ".tofutest.hcl")


def lists_as_maps(scope: Scope, part: ValuePart, keyed_by: Loop | None, project: Project) -> list[Edit]:
    """Each element keeps the key that it had, so no address changes."""
    edits = []
    for attribute in _values_of(scope.module.folder, part.address.name, project):
        for value, rest in written_parts(Cursor(scope, part.address, attribute, attribute.tree), part.way):
            if rest:
                raise Declined
            edits += [value.becomes(_as_map(value, keyed_by))] if value.text != "null" else []
    return edits


def _values_of(folder: str, variable: str, project: Project) -> Iterator[Attribute]:
    documents = project.snapshot.files
    for inner in (folder, os.path.join(folder, "tests")):
        for name in sorted(documents.names(inner)):
            is_wanted = name.endswith(_TESTS) or (name.endswith(".tfvars") and inner == folder)
            file = documents.parsed(os.path.join(inner, name)) if is_wanted else None
            for block in _variable_blocks(file.body) if file else ():
                yield from filter(None, [block.attributes.get(variable)])


def _variable_blocks(body: Block) -> list[Block]:
    """A run with a `module` block is about another module."""
    own_runs = [run for run in body.nested("run") if not run.nested("module")]
    return [body, *(block for holder in (body, *own_runs) for block in holder.nested("variables"))]


def _as_map(value: Cursor, keyed_by: Loop | None) -> str:
    tree, path = value.node, value.span.path
    if keyed_by:
        # A var file can call no function.
        if path.endswith(".tfvars") and any(isinstance(it.node, nodes.Call) for it in (keyed_by.key or value).walk()):
            raise Declined
        return keyed_as_before(value.text, keyed_by)
    if isinstance(tree, nodes.Tuple) and all(isinstance(item, nodes.Literal) for item in tree.items):
        return braced(value.replaced({it: f"{value.at(it).text} = {value.at(it).text}" for it in tree.items})[1:-1])
    # It may read what an earlier run has made, and its tests may name instances by those values.
    if path.endswith(_TESTS):
        return f"{{ for item in toset({value.text}) : item => item }}"
    raise Declined
