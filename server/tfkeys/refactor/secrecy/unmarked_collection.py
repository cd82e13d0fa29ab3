"""Fixes a call that passes a sensitive collection to a module, by marking each element instead of the whole.

    volumes = [for id in local.secret_ids : { kms_key_id = id }]

becomes

    volumes = [for id in nonsensitive(local.secret_ids) : sensitive({ kms_key_id = id })]

This is for a module that cannot be edited. It relies on no key being made from a sensitive value.
"""

from collections.abc import Iterator
from itertools import islice

from tfkeys.edit.editor import Editor
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.secrecy.secret_keys import KeysAreNoSecrets, disclosed
from tfkeys.refactor.sites import expression_of, unsettled_attributes
from tfkeys.semantics.building import call
from tfkeys.semantics.facts import is_sensitive, likely_kind
from tfkeys.semantics.forms import Access, Expr, Iteration, Loop, Repeats, Text
from tfkeys.validation.sites import Site

ACTION = "Mark each element in place of the whole"
_MAX_PROPOSALS = 4


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose marking a collection's elements sensitive instead of the whole, when the failing module cannot be
    edited.
    """
    if project.can_edit(expression_of(site)):
        return
    own = filter(project.can_edit, unsettled_attributes(site))
    for marked in islice((part for whole in own for part in _marked_parts(whole)), _MAX_PROPOSALS):
        editor, kind = Editor(project), likely_kind(marked)
        if isinstance(marked, Loop) and is_sensitive(marked.source):
            editor.replace(marked.source, disclosed(marked.source, project, site.scope.plan))
            editor.replace(marked.value, call("sensitive", marked.value))
        elif kind in ("map", "list") and not isinstance(marked, Loop):
            each = Iteration(Repeats.FOR, disclosed(marked, project, site.scope.plan))
            editor.replace(marked, Loop(each, call("sensitive", each.value), each.key if kind == "map" else None))
        else:
            continue
        shows = "the keys" if kind == "map" else "the length"
        details = f"Plans will show {shows} of this collection, and its elements stay sensitive."
        yield Proposal(
            ACTION, editor, [KeysAreNoSecrets(marked)] if kind == "map" else [], f"plans show {shows}", details
        )


def _marked_parts(expr: Expr) -> Iterator[Expr]:
    """Yield the outermost parts of an expression that are sensitive as a whole."""
    if is_sensitive(expr):
        yield expr
    elif not isinstance(expr, Access | Text):
        for child in expr.children:
            yield from _marked_parts(child)
