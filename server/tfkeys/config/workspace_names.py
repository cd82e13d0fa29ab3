"""The workspaces that a configuration names, as in `terraform.workspace == "prod"`."""

from collections.abc import Iterator, Mapping, Sequence

from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, SourceFile
from tfkeys.syntax.references import dotted_names, free_references

_WORKSPACE = (["terraform", "workspace"], ["tofu", "workspace"])


def workspaces_named_in(files: Sequence[SourceFile]) -> set[str]:
    """The strings that the workspace is compared with, and the keys of the maps that it is looked up in.

    The files are those of a root and its modules. Names are matched across them, so that a workspace is followed
    through locals and module arguments; a name too many only asks the user about one more deployment.
    """
    if not any(".workspace" in file.text for file in files):
        return set()
    search = _Search(_definitions_in(files))
    return {name for file in files for it in file.body.all_attributes() for name in search.names_in(it.tree)}


def puts_workspace_in_text(files: Sequence[SourceFile]) -> bool:
    """Whether names are made from it, as in `"app-${terraform.workspace}"`, so that any workspace would do."""
    search = _Search(_definitions_in(files))
    trees = (it.tree for file in files for it in file.body.all_attributes() if "${" in it.text)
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
    attributes = (it for file in files if ".workspace" in file.text for it in file.body.all_attributes())
    return any(dotted_names(it) in _WORKSPACE for attribute in attributes for it in free_references(attribute.tree))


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
        return any(dotted_names(it) in _WORKSPACE for it in self._meanings(node))

    def _meanings(self, node: nodes.Node) -> list[nodes.Node]:
        """The expression, and what it stands for: a local's or a variable's value, a branch, or an argument."""
        found, seen = [nodes.unwrapped(node)], set()
        for it in found:
            if (name := tuple(dotted_names(it))) in self._definitions and name not in seen:
                seen.add(name)
                found += [nodes.unwrapped(attribute.tree) for attribute in self._definitions[name]]
            elif isinstance(it, nodes.Call | nodes.Conditional):
                found += map(nodes.unwrapped, it.children())
        return found


def choices_in(node: nodes.Node) -> Iterator[tuple[nodes.Node, nodes.Node]]:
    """Pairs of a value, and what it is compared with or looked up in."""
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
    return [it.value for it in parts if isinstance(it, nodes.Literal) and isinstance(it.value, str) and it.value]
