"""Checks that a fix does not make file() run at plan time, before a script has made the file during the apply."""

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
    """Raise Unsafe if a fix makes `file()` or the like run during the plan, before a resource that may write
    the file.
    """
    for function in _reads_left_to_the_apply(old) - _reads_left_to_the_apply(new):
        for module, writer in filter(may_write_files, filter(is_resource, ancestors([old]))):
            reader = old[0].address_of(old[1])
            raise Unsafe(
                f"After the fix, {function}() in {reader} would run before {module.address_of(writer)} is applied."
            )


def _reads_left_to_the_apply(vertex: Vertex) -> Counter[str]:
    """Count, for each file-reading function, the calls in a definition that wait until apply because the path
    is unknown.
    """
    module, address = vertex
    definition = module.definitions.get(address)
    found: Counter[str] = Counter()
    # Each such function has "file" in its name, so most attributes need not be parsed.
    if definition:
        for written in (written for written in attributes_of(definition) if "file" in written.text):
            for part in walk(lowered(some_scopes_of(module)[0], address, written)):
                if isinstance(part, FunctionCall) and Trait.READS_FILES in traits_of(part.name):
                    found[part.name] += any(map(holds_unknown, part.arguments[: 2 if part.name == "fileset" else 1]))
    return found
