"""Gets known keys from a template that one unknown variable makes wholly unknown, by rendering it again without it.

    for_each = yamldecode(templatefile("apps.yaml", { id = random_id.release.hex }))

becomes

    for_each = { for key in keys(local.app_outline) : key => yamldecode(templatefile(...))[key] }

where the local renders the template with a fixed text for the id. The keys stay what they were. It assumes that the
ids go on deciding no key: the template has no directive, and two different texts give the same keys.
"""

from collections.abc import Iterator

from tfkeys.edit.editor import Editor
from tfkeys.edit.printer import Printer
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.functions.dispatch import traits_of
from tfkeys.functions.traits import Trait
from tfkeys.refactor.model import DoesNotApply, Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of
from tfkeys.semantics.building import call
from tfkeys.semantics.elements import MAX_DEPTH
from tfkeys.semantics.forms import (
    Access,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    Loop,
    ObjectOf,
    Repeats,
    arguments_of,
    meaning,
    substituted,
)
from tfkeys.semantics.identity import is_identifier_read
from tfkeys.semantics.references import through_locals
from tfkeys.semantics.values import holds_unknown, is_unknown, values_of_text
from tfkeys.validation.sites import Site

ACTION = "Take the keys from the template"
_STAND_IN, _ANOTHER = "known-after-apply", "another"


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose taking the `for_each` keys from a second rendering of a template, made without its unknown variables."""
    home = through_locals(expression_of(site))
    loop = home if isinstance(home, Loop) else None
    source = loop.source if loop else expression_of(site)
    if site.kind is not SiteKind.FOR_EACH or not is_unknown(source) or (loop and (not loop.key or loop.groups)):
        return
    outline, other = (_rendered_with(source, stand_in, 0) for stand_in in (_STAND_IN, _ANOTHER))
    keys, other_keys = (
        _today(loop.with_children([rendered, *loop.body]) if loop else rendered, home) for rendered in (outline, other)
    )
    if (
        meaning(outline) == meaning(other)
        or not (isinstance(keys, dict) and isinstance(other_keys, dict))
        or keys.keys() != other_keys.keys()
    ):
        return
    editor = Editor(project)
    local = editor.add_local(site.scope, source.where.address, f"{site.address.name}_outline", outline)
    if loop:
        value = substituted(loop.value, [(loop.iteration.value, Access(source, loop.iteration.key))])
        editor.replace(
            loop, loop.with_children([local, *(value if part is loop.value else part for part in loop.body)])
        )
    else:
        each_key = Iteration(Repeats.FOR, call("keys", local), "key")
        editor.replace(source, Loop(each_key, Access(source, each_key.value), each_key.value))
    details = "The template is rendered a second time, with a fixed text in place of each id, to find the keys."
    yield Proposal(ACTION, editor, (), "assumes that ids add no key", details)


def _today(built: Expr, place: Expr) -> object:
    """Evaluate a newly built expression with today's inputs, as if it stood at `place`, and return its plain data."""
    printed = Printer({}, {}).print(built, place.where.scope.module.folder)
    return next((value.data for value in values_of_text(printed, place)), None)


def _rendered_with(expr: Expr, stand_in: str, depth: int) -> Expr:
    """Return the expression with its locals written out, and with a fixed text for each id that a template is given."""
    if not holds_unknown(expr):
        return expr
    written = through_locals(expr)
    arguments = arguments_of(written, "templatefile")
    variables = through_locals(arguments[1]) if len(arguments) == 2 else None
    if isinstance(variables, ObjectOf):
        unknown = [value for _, value in variables.entries if holds_unknown(value)]
        template = _today(call("file", arguments[0]), written)
        # A directive could test one of the values. An id is one word, which holds no line break or separator.
        if not isinstance(template, str) or "%{" in template or not all(map(is_identifier_read, unknown)):
            raise DoesNotApply
        fixed = variables.with_children(
            [Constant(stand_in) if child in unknown else child for child in variables.children]
        )
        return written.with_children([arguments[0], fixed])
    takes_it_apart = isinstance(written, FunctionCall) and (
        Trait.PARSES in traits_of(written.name) or written.name == "trimspace"
    )
    if depth > MAX_DEPTH or not (takes_it_apart or isinstance(written, Access)):
        raise DoesNotApply
    return written.with_children([_rendered_with(child, stand_in, depth + 1) for child in written.children])
