"""A function such as file() waits for the apply while its path is unknown, and so can read what a script makes."""

from collections import Counter

from tfkeys.config.module import attributes_of
from tfkeys.evaluation.graph import Vertex, ancestors, is_resource
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.refactor.model import Unsafe
from tfkeys.semantics.effects import may_write_files
from tfkeys.semantics.forms import FunctionCall, walk
from tfkeys.semantics.lower import lowered
from tfkeys.semantics.values import holds_unknown


def require_no_earlier_file_read(old: Vertex, new: Vertex) -> None:
    for function in _reads_left_to_the_apply(old) - _reads_left_to_the_apply(new):
        for module, writer in filter(may_write_files, filter(is_resource, ancestors([old]))):
            reader = old[0].address_of(old[1])
            raise Unsafe(
                f"After the fix, {function}() in {reader} would run before {module.address_of(writer)} is applied."
            )


def _reads_left_to_the_apply(vertex: Vertex) -> Counter[str]:
    """How many calls of each function have an unknown path."""
    module, address = vertex
    definition = module.definitions.get(address)
    found: Counter[str] = Counter()
    # Each such function has "file" in its name, so most attributes need not be parsed.
    for written in (written for written in attributes_of(definition) if "file" in written.text) if definition else ():
        for part in walk(lowered(some_scopes_of(module)[0], address, written)):
            if isinstance(part, FunctionCall) and Trait.READS_FILES in traits_of(part.name):
                found[part.name] += any(map(holds_unknown, part.arguments[: 2 if part.name == "fileset" else 1]))
    return found
