"""A function such as file() waits for the apply while its path is unknown, and so can read what a script makes."""

from collections import Counter

from tfkeys.evaluation.graph import Vertex, ancestors, is_resource
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.refactor.cursor import attribute_cursors
from tfkeys.refactor.early_reads import may_write_files
from tfkeys.refactor.proof import Refusal
from tfkeys.syntax import nodes

# Every function that reads the disk has this in its name: fileset, filemd5, templatefile.
_READS_FILES = "file"


def require_no_earlier_file_read(old: Vertex, new: Vertex) -> None:
    for function in _reads_left_to_the_apply(old) - _reads_left_to_the_apply(new):
        for module, writer in filter(may_write_files, filter(is_resource, ancestors([old]))):
            reader = old[0].address_of(old[1])
            raise Refusal(f"{function}() in {reader} would run before {module.address_of(writer)} has been applied")


def _reads_left_to_the_apply(vertex: Vertex) -> Counter[str]:
    """How many calls of each function have an unknown path."""
    module, address = vertex
    found: Counter[str] = Counter()
    for scope in some_scopes_of(module)[:1]:
        for attribute in (it for it in attribute_cursors(scope, address) if _READS_FILES in it.text):
            for node in nodes.walk(attribute.node):
                if isinstance(node, nodes.Call) and _READS_FILES in node.name:
                    paths = node.arguments[: 2 if node.name == "fileset" else 1]
                    found[node.name] += any(attribute.at(path).holds_unknown for path in paths)
    return found
