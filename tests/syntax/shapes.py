"""Expression trees as text in which every grouping shows."""

import json

from tfkeys.syntax import nodes


def shape(node):
    match node:
        case nodes.Broken():
            return "broken"
        case nodes.Literal():
            return json.dumps(node.value, ensure_ascii=False)
        case nodes.Numeral():
            return node.digits
        case nodes.Name():
            return node.name
        case nodes.Attr():
            return f".{node.name}"
        case nodes.Index():
            return f"[{shape(node.key)}]"
        case nodes.Splat():
            return f"<*{''.join(map(shape, node.steps))}>"
        case nodes.Traversal():
            return "".join(map(shape, node.children()))
        case nodes.Parens():
            return shape(node.inner)
        case nodes.Call():
            return f"{node.name}({_listed(node.arguments)}{'...' * node.expands})"
        case nodes.Unary():
            return f"({node.operator}{shape(node.operand)})"
        case nodes.Binary():
            return f"({shape(node.left)} {node.operator} {shape(node.right)})"
        case nodes.Conditional():
            return "({} ? {} : {})".format(*map(shape, node.children()))
        case nodes.Tuple():
            return f"[{_listed(node.items)}]"
        case nodes.Object():
            return "{" + ", ".join(f"{shape(key)} = {shape(value)}" for key, value in node.entries) + "}"
        case nodes.For():
            names = ", ".join(filter(None, (node.key_name, node.value_name)))
            key = f"{shape(node.key)} => " if node.key else ""
            condition = f" if {shape(node.condition)}" if node.condition else ""
            return f"(for {names} in {shape(node.source)} : {key}{shape(node.value)}{'...' * node.groups}{condition})"
        case nodes.Template():
            return f"text({_listed(node.parts)})"
        case nodes.Joined():
            return f"join{shape(node.loop)}"
    raise AssertionError(node)


def _listed(items):
    return ", ".join(map(shape, items))


def outline(block):
    """A body as a dict: each attribute's shape, and each block's body under its header."""
    found = {name: shape(attribute.tree) for name, attribute in block.attributes.items()}
    return found | {" ".join((inner.type, *inner.labels)): outline(inner) for inner in block.blocks}
