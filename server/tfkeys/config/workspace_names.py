"""Finds the workspaces that a configuration mentions, as in `terraform.workspace == "prod"`."""

from collections.abc import Iterator, Mapping, Sequence

from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, SourceFile
from tfkeys.syntax.references import dotted_names, free_references

_WORKSPACE = (["terraform", "workspace"], ["tofu", "workspace"])


def workspaces_named_in(files: Sequence[SourceFile]) -> set[str]:
    """Return the strings that `terraform.workspace` is compared with, and the keys of the maps that it is looked up in.

    The files are those of a root and its modules. Names are matched across them, so that the workspace is followed
    through locals and module arguments. A wrong extra name does little harm: the user is asked about one more
    deployment.
    """
    if not any(".workspace" in file.text for file in files):
        return set()
    search = _Search(_definitions_in(files))
    return {
        name for file in files for attribute in file.body.all_attributes() for name in search.names_in(attribute.tree)
    }


def puts_workspace_in_text(files: Sequence[SourceFile]) -> bool:
    """Return whether the code builds strings from the workspace's name, as in `"app-${terraform.workspace}"`.

    Such code can be deployed in a workspace of any name.
    """
    search = _Search(_definitions_in(files))
    trees = (attribute.tree for file in files for attribute in file.body.all_attributes() if "${" in attribute.text)
    templates = (node for tree in trees for node in nodes.walk(tree) if isinstance(node, nodes.Template))
    return any(search.is_workspace(part) for template in templates for part in template.parts)


def _definitions_in(files: Sequence[SourceFile]) -> dict[tuple[str, ...], list[Attribute]]:
    definitions: dict[tuple[str, ...], list[Attribute]] = {}
    for block in (block for file in files for block in file.body.blocks):
        if block.type in ("locals", "module"):
            for name, attribute in block.attributes.items():
                definitions.setdefault(("local" if block.type == "locals" else "var", name), []).append(attribute)
        elif block.type == "variable" and block.labels and "default" in block.attributes:
            definitions.setdefault(("var", block.labels[0]), []).append(block.attributes["default"])
    return definitions


def reads_workspace(files: Sequence[SourceFile]) -> bool:
    """Return whether any expression in the files refers to `terraform.workspace`."""
    attributes = (attribute for file in files if ".workspace" in file.text for attribute in file.body.all_attributes())
    return any(
        dotted_names(reference) in _WORKSPACE
        for attribute in attributes
        for reference in free_references(attribute.tree)
    )


class _Search:
    def __init__(self, definitions: Mapping[tuple[str, ...], Sequence[Attribute]]) -> None:
        self._definitions = definitions

    def names_in(self, tree: nodes.Node) -> Iterator[str]:
        pending = [tree]
        for node in pending:
            pending += node.children()
            for subject, options in choices_in(node):
                if self.is_workspace(subject):
                    yield from (name for option in self._meanings(options) for name in _strings(option))

    def is_workspace(self, node: nodes.Node) -> bool:
        return any(dotted_names(meaning) in _WORKSPACE for meaning in self._meanings(node))

    def _meanings(self, node: nodes.Node) -> list[nodes.Node]:
        """Return the expression and all that it may get its value from: definitions of locals and variables,
        branches, arguments.
        """
        found, seen = [nodes.unwrapped(node)], set()
        for meaning in found:
            if (name := tuple(dotted_names(meaning))) in self._definitions and name not in seen:
                seen.add(name)
                found += [nodes.unwrapped(attribute.tree) for attribute in self._definitions[name]]
            elif isinstance(meaning, nodes.Call | nodes.Conditional):
                found += map(nodes.unwrapped, meaning.children())
        return found


def choices_in(node: nodes.Node) -> Iterator[tuple[nodes.Node, nodes.Node]]:
    """Yield pairs of an expression and what this node compares it with or looks it up in: `(a, b)` for `a == b`
    or `b[a]`.
    """
    if isinstance(node, nodes.Binary) and node.operator in ("==", "!="):
        yield node.left, node.right
        yield node.right, node.left
    elif isinstance(node, nodes.Call) and node.name in ("contains", "lookup") and len(node.arguments) > 1:
        yield node.arguments[1], node.arguments[0]
    elif isinstance(node, nodes.Traversal):
        for position, step in enumerate(node.steps):
            if isinstance(step, nodes.Index):
                collection = nodes.Traversal(node.source, node.steps[:position]).at(node.start, step.start)
                yield step.key, collection if position else node.source


def _strings(node: nodes.Node) -> list[str]:
    if isinstance(node, nodes.Object):
        parts: Sequence[nodes.Node] = [key for key, _ in node.entries]
    else:
        parts = node.children() if isinstance(node, nodes.Tuple) else [node]
    return [
        part.value for part in parts if isinstance(part, nodes.Literal) and isinstance(part.value, str) and part.value
    ]
