"""Fixes a `for_each` or `count` that is given the wrong kind of value, such as a list or null, by converting it.

    for_each = var.names            becomes    for_each = toset(var.names)
    for_each = var.users            becomes    for_each = { for user in var.users : user.name => user }
    for_each = var.maybe_null       becomes    for_each = var.maybe_null == null ? {} : var.maybe_null

Such a block has never planned as it is written, so there are no old keys to keep. It relies on the value being a list
for every caller, since another caller's map would get other keys.
"""

from collections.abc import Callable, Iterator, Sequence

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.model import Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of, inlined
from tfkeys.semantics.building import attribute, call
from tfkeys.semantics.claims import AlwaysOfKind
from tfkeys.semantics.facts import instances_in, likely_kind, simple_kind
from tfkeys.semantics.forms import (
    Access,
    Choice,
    Constant,
    Expr,
    Iteration,
    ListOf,
    Loop,
    ObjectOf,
    Operation,
    Reference,
    Repeats,
    argument_of,
    is_constant,
)
from tfkeys.semantics.origins import ingredients, origins
from tfkeys.semantics.references import refers_to, through_locals
from tfkeys.validation.sites import Site
from tfkeys.values.types import SEQUENCES
from tfkeys.values.value import Value

# Other attributes may happen to differ today. These are there in order to.
_NAMING_ATTRIBUTES = ("name", "key", "id", "username", "login", "email")
_CHOOSES_KEYS = "chooses the instance keys"


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose converting a null, list or tuple that `for_each` or `count` rejects into a value that it accepts."""
    if site.value.is_null and site.kind is not SiteKind.ENABLED:
        yield _for_null(site, Editor(project))
    elif site.kind is SiteKind.FOR_EACH and site.value.kind in SEQUENCES:
        written = expression_of(site)
        if found := _for_sequence(written, site.value):
            action, new, risk = found
            editor = Editor(project)
            editor.replace(written, new)
            claims = (
                [AlwaysOfKind(written, simple_kind(site.value.kind))]
                if site.scope.parent and isinstance(new, Loop)
                else []
            )
            yield Proposal(action, editor, claims, risk, "for_each takes only a map or a set of strings.")


def _for_null(site: Site, editor: Editor) -> Proposal:
    written, kind = expression_of(site), simple_kind(site.value.kind)
    empty: Expr
    if site.kind is SiteKind.COUNT:
        empty = Constant(0)
    elif site.kind is SiteKind.DYNAMIC:
        empty = ObjectOf([]) if kind == "map" else ListOf([])
    else:
        empty = call("toset", ListOf([])) if kind == "set" else ObjectOf([])
    made = "nested blocks" if site.kind is SiteKind.DYNAMIC else "instances"
    choice_of_null = through_locals(written) if isinstance(inlined(written), Choice) else None
    nulls = [result for result in choice_of_null.children[1:] if is_constant(result, None)] if choice_of_null else []
    if nulls:
        editor.replace(nulls[0], empty)
    elif variable := _root_variable_behind(written, whole_only=site.kind is SiteKind.DYNAMIC):
        raise Unsafe(
            f"Today a plan fails if {variable} is left unset. "
            f"After the fix, that plan would remove the {made} with no error."
        )
    elif isinstance(written, Reference | Access):
        editor.replace(written, Choice(Operation("==", [written, Constant(None)]), empty, written))
    else:
        editor.replace(written, call("coalesce", written, empty))
    details = (
        f"Today a null stops the plan. After the fix, a caller who forgets the input removes the {made} with no error."
    )
    return Proposal(f"Make no {made} when it is null", editor, (), "hides a forgotten input", details)


def _root_variable_behind(expr: Expr, whole_only: bool) -> Address | None:
    """Return the root's input that a null may come from. With `whole_only`, an optional part of one does not count."""
    for origin in origins(expr) if whole_only else ingredients(expr):
        variable = refers_to(origin.expr, AddressKind.VARIABLE)
        if variable and variable.scope.parent is None and not (whole_only and origin.path):
            return variable.address
    return None


def _for_sequence(written: Expr, value: Value) -> tuple[str, Expr, str] | None:
    """Convert a list that is given to `for_each` into a set or a map.

    Return the fix's title, the new value and its risk.
    """
    elements = list(value.parts)
    kinds = {element.kind for element in elements} or {part.kind for part in value.type.parts} or {"string"}
    source = argument_of(written, "toset") or written

    def keyed(collection: Expr, key: Callable[[Iteration], Expr]) -> Loop:
        iteration = Iteration(Repeats.FOR, collection, key_name="index")
        return Loop(iteration, iteration.value, key(iteration))

    if kinds == {"string"} and any(element.is_null for element in elements):
        return "Drop the nulls with compact()", call("toset", call("compact", source)), "drops empty strings too"
    if kinds == {"string"}:
        return "Make it a set with toset()", call("toset", written), _CHOOSES_KEYS
    if kinds <= {"number", "bool"}:
        as_set = written if value.kind == "set" else call("toset", written)
        return "Key it by each value as text", keyed(as_set, lambda each: call("tostring", each.value)), _CHOOSES_KEYS
    if instances_in(source):
        # A counted resource's own keys are its positions.
        return "Key it by position", keyed(source, lambda each: each.key), _CHOOSES_KEYS
    if name := next((name for name in _NAMING_ATTRIBUTES if names_each(elements, name)), None):
        return (
            f"Key it by each element's {name}",
            keyed(written, lambda each: attribute(each.value, name)),
            _CHOOSES_KEYS,
        )
    if likely_kind(source) != "set":
        return "Key it by position", keyed(source, lambda each: each.key), "an insertion replaces later instances"
    return None


def names_each(elements: Sequence[Value], name: str) -> bool:
    """Return whether the attribute `name` is a different, known and non-sensitive string in each element, and
    so can be a key.
    """
    values = [
        element.data.get(name) if isinstance(element.data, dict) and not element.marks else None for element in elements
    ]
    texts = {value.data for value in values if value and isinstance(value.data, str) and value.data and not value.marks}
    return bool(elements) and len(texts) == len(elements)
