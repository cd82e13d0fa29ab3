"""Fixes a comparison of the unknown ids of two instances of one block, by comparing their keys instead.

    { for name, vpc in module.vpc : name => vpc if vpc.id != module.vpc[var.hub].id }

becomes

    { for name, vpc in module.vpc : name => vpc if name != var.hub }

It relies on each instance having an id of its own.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.edit.editor import Editor
from tfkeys.edit.naming import without_identifier
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import unsettled_parts
from tfkeys.semantics.building import call
from tfkeys.semantics.claims import DistinctElements
from tfkeys.semantics.facts import instances_in, kind_of, may_be_unknown
from tfkeys.semantics.forms import Expr, LoopVariable, Operation, Reference, meaning, split_access
from tfkeys.semantics.references import local_value, same, through_locals
from tfkeys.semantics.values import holds_unknown
from tfkeys.validation.sites import Site

ACTION = "Compare the keys in place of the ids"


class _InstanceRead(NamedTuple):
    """A read such as `module.vpc[key].id`."""

    block: Reference
    key: Expr
    path: Sequence[Expr]


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose comparing the keys of two instances of one block, where the code compares their unknown ids."""
    editor, claims = Editor(project), []
    for part in unsettled_parts(site):
        if not (isinstance(part, Operation) and part.operator in ("==", "!=") and holds_unknown(part)):
            continue
        first, second = map(_instance_read, part.operands)
        if (
            first
            and second
            and same(first.block, second.block)
            and [*map(meaning, first.path)] == [*map(meaning, second.path)]
        ):
            editor.replace(part, part.with_children([_key_at(read, part, editor) for read in (first, second)]))
            claims.append(DistinctElements(first.block, first.path))
    if claims:
        details = (
            "Two instances of one block have the same id only if they have the same key, and a plan knows the keys."
        )
        yield Proposal(ACTION, editor, claims, "assumes that ids differ", details)


def _instance_read(expr: Expr) -> _InstanceRead | None:
    root, keys = split_access(through_locals(expr))
    if isinstance(root, Reference) and local_value(root):
        root, inner = split_access(through_locals(root))
        keys = inner + keys
    if isinstance(root, LoopVariable) and not root.is_key:
        keys = [root.iteration.key, *keys]
        root = through_locals(root.iteration.source)
    if isinstance(root, Reference) and instances_in(root) and len(keys) > 1 and not may_be_unknown(keys[0]):
        return _InstanceRead(root, keys[0], keys[1:])
    return None


def _key_at(read: _InstanceRead, comparison: Expr, editor: Editor) -> Expr:
    """Return an instance key to compare, converted to the type of the block's keys, since `==` does not convert
    as `[]` does.
    """
    key = read.key
    if key.written and key.written.attribute is not comparison.where.attribute:
        key = editor.shared(key, f"{without_identifier(key.written.address.name)}_key")
    wanted = "string" if kind_of(read.block) == "map" else "number"
    return key if kind_of(read.key) == wanted else call(f"to{wanted}", key)
