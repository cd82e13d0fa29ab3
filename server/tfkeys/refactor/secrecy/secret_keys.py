"""Fixes a sensitive `for_each` or `count` by applying nonsensitive() to only the map's keys, or the condition.

    for_each = var.secrets                  becomes     for_each = toset(nonsensitive(keys(var.secrets)))
    value    = each.value                               value    = var.secrets[each.key]

    count = var.key == null ? 1 : 0         becomes     count = nonsensitive(var.key == null) ? 1 : 0

It relies on no key being made from a sensitive value, for any caller. The keys of a sensitive map are marked only
because the map is.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.engines import Behaviour
from tfkeys.evaluation.scopes import PlanContext
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.model import DoesNotApply, Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of, unsettled_parts
from tfkeys.semantics.building import as_written, call
from tfkeys.semantics.facts import is_sensitive, likely_kind
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Expr,
    Loop,
    LoopVariable,
    ObjectOf,
    Reference,
    argument_of,
    arguments_of,
    is_variable,
    key_name,
    walk,
)
from tfkeys.semantics.origins import attributes_behind
from tfkeys.semantics.references import (
    Codebase,
    expressions_at,
    in_every_call,
    iteration_over,
    refers_to,
    through_locals,
    uses_of_variable,
)
from tfkeys.semantics.values import value_of, values_of
from tfkeys.validation.sites import Site
from tfkeys.values.types import MAPPINGS
from tfkeys.values.value import HAS_MARKS

ACTION = "Disclose only the keys"
_NAMES = ("name", "username", "user_name", "login")
_FIRST_WITH_NONSENSITIVE = (0, 15, 0)
_MAX_TRIED_ALONE = 3


class KeysAreNoSecrets(NamedTuple):
    """The claim that no key of a written map is made from a sensitive value, wherever its module is called."""

    mapping: Expr

    def doubt(self, codebase: Codebase) -> str | None:
        behind = (whole for seen in in_every_call(self.mapping, codebase) for whole in attributes_behind(seen))
        for part in (part for whole in behind for part in walk(whole)):
            keys = (
                [key for key, _ in part.entries]
                if isinstance(part, ObjectOf)
                else [*arguments_of(part, "transpose", "zipmap")[:1]]
            )
            if isinstance(part, Loop) and part.key and not (part.keeps_keys and likely_kind(part.source) == "map"):
                keys.append(part.key)
            if any(map(_may_hold_a_secret, keys)):
                return (
                    f"The keys are made from sensitive values in {part.where.address}, and every plan would show them."
                )
        return None


def _may_hold_a_secret(key: Expr) -> bool:
    """In a loop that is empty or unknown today a key has no value to look at, so what it is made from decides."""
    if argument_of(key, "keys"):
        return False
    if values := values_of(key):
        return any(value.flags & HAS_MARKS for value in values)
    if isinstance(key, LoopVariable):
        source = key.iteration.source
        return not (key.is_key and likely_kind(source) in ("map", "list")) and _may_hold_a_secret(source)
    if isinstance(key, Reference):
        behind = [part for whole in attributes_behind(key) for part in walk(whole)]
        return any(_is_declared_sensitive(part) or is_sensitive(part) for part in behind)
    return any(map(_may_hold_a_secret, key.children))


def _is_declared_sensitive(expr: Expr) -> bool:
    variable = refers_to(through_locals(expr), AddressKind.VARIABLE)
    return bool(variable and variable.scope.module.declared_block(variable.address).literal("sensitive"))


def disclosed(expr: Expr, project: Project, plan: PlanContext) -> Expr:
    """Build `nonsensitive(expr)`, in a form that also works before Terraform 1.7 if some caller's value is not
    sensitive.
    """
    engine = project.oldest_engine(plan)
    if engine.version < _FIRST_WITH_NONSENSITIVE:
        raise DoesNotApply
    parts = list(walk(expr))
    has_branches = any(isinstance(part, Choice | Loop) for part in parts)
    is_always_sensitive = any(map(_is_declared_sensitive, parts)) and not has_branches
    return call(
        "nonsensitive",
        expr if is_always_sensitive or engine.has(Behaviour.NONSENSITIVE_TAKES_ANY_VALUE) else call("sensitive", expr),
    )


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose using `nonsensitive()` on just the keys or the condition that a `for_each` or `count` needs."""
    disclose, for_each = partial(disclosed, project=project, plan=site.scope.plan), expression_of(site)
    # Inside a loop over a sensitive collection everything counts as sensitive, and the condition is not the cause.
    choosing = (part for part in unsettled_parts(site) if not (isinstance(part, Loop) and is_sensitive(part.source)))
    tested = (part.condition for part in choosing if isinstance(part, Choice | Loop))
    conditions = [condition for condition in tested if condition and is_sensitive(condition)]
    # A condition further away may only choose a value, and that value should stay sensitive.
    for chosen in [[condition] for condition in conditions[:_MAX_TRIED_ALONE]] + [conditions] * (len(conditions) > 1):
        editor = Editor(project)
        for condition in chosen:
            editor.replace(condition, disclose(condition))
        details = "The condition reads a sensitive value. Plans will show whether it holds, and not the value."
        yield Proposal("Wrap the condition in nonsensitive()", editor, (), "plans show its result", details)
    editor, loop = Editor(project), through_locals(for_each)
    if isinstance(loop, Loop) and (name := _naming_attribute(loop)):
        editor.replace(loop.source, disclose(loop.source))
        editor.replace(loop.value, call("sensitive", loop.value))
        details = f"The list is no longer sensitive as a whole, and each element is. Plans will show each {name}."
        yield Proposal(ACTION, editor, (), f"plans show each {name}", details)
        return
    is_a_map = site.value.kind in MAPPINGS
    if site.kind is SiteKind.FOR_EACH and is_a_map:
        iteration = iteration_over(for_each)
    elif site.kind is SiteKind.DYNAMIC and (is_a_map or site.value.kind in ("list", "tuple")):
        inside = (part for whole in expressions_at(site.scope, site.address) for part in walk(whole))
        iterations = (part.iteration for part in inside if isinstance(part, LoopVariable))
        iteration = next((found for found in iterations if found.source is for_each), None)
    else:
        return
    if iteration:
        for read in uses_of_variable(iteration.value):
            assert isinstance(read, LoopVariable)
            editor.replace(read, Access(as_written(for_each), read.iteration.key))
    keys = (
        call("toset", disclose(call("keys", for_each)))
        if is_a_map
        else call("range", disclose(call("length", for_each)))
    )
    editor.replace(for_each, keys)
    shows = "the keys" if is_a_map else "the length"
    details = f"The block is repeated over {shows} alone, and looks each value up, so the values stay sensitive."
    yield Proposal(ACTION, editor, [KeysAreNoSecrets(for_each)], f"plans show {shows}", details)


def _naming_attribute(loop: Loop) -> str | None:
    """Return the attribute, such as `name`, by which a loop keys a sensitive list of objects, or None if it does not.

    Such names are sensitive only because the whole list is.
    """
    key = loop.key
    name = key_name(key.key) if isinstance(key, Access) and is_variable(key.owner, loop.iteration.value) else None
    has_other_attributes = all(len([*element.parts]) > 1 for element in value_of(loop.source).parts)
    is_plain = not loop.condition and not loop.groups
    return name if name in _NAMES and is_plain and is_sensitive(loop.source) and has_other_attributes else None
