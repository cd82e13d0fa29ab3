"""A module's other way in: an input with static keys, or a flag, that makes the same instances and plans."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Scope
from tfkeys.evaluation.sketch import sketch_of, with_named_unknowns
from tfkeys.evaluation.variables import variable_value
from tfkeys.refactor.calls.sources import sources_of
from tfkeys.refactor.calls.trials import edited_plan
from tfkeys.refactor.cursor import Cursor, argument_cursor
from tfkeys.refactor.editing import new_argument
from tfkeys.refactor.key_names import KeyNames
from tfkeys.refactor.model import Edit
from tfkeys.refactor.project import Project
from tfkeys.syntax import nodes
from tfkeys.syntax.quoting import object_key
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.errors import site_errors
from tfkeys.validation.sites import Site, block_sites
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import PRIMITIVES, SEQUENCES

_MAX_TRIALS = 40
_MAX_FIELDS = 3


class Twin(NamedTuple):
    # The arguments to pass, as written, and the one that they take the place of.
    passed: Mapping[str, str]
    dropped: str = ""
    # Whether the failing block itself still makes the instances.
    keeps_block: bool = True

    @property
    def action(self) -> str:
        arguments = " and ".join(f"{name} = {' '.join(text.split())}" for name, text in self.passed.items())
        return f"pass {arguments}" + (f" in place of {self.dropped}" if self.dropped else "")

    def edits(self, callee: Scope, project: Project) -> list[Edit]:
        call = callee.module.call_block
        assert call is not None
        lines = "\n  ".join(f"{name} = {text}" for name, text in self.passed.items())
        if self.dropped:
            return [Edit(call.attributes[self.dropped].place.span, lines)]
        return [new_argument(call, lines, project)]


def twin_for(site: Site, project: Project) -> tuple[Twin, list[Edit]] | None:
    """Found by trying the inputs that decide the same kind of block, so no module needs to be known beforehand."""
    entry = _entry(site, project)
    if entry is None:
        return None
    callee, argument = entry
    plan, wanted = site.scope.plan, None
    for twin in islice(_candidates(site, callee, argument), _MAX_TRIALS):
        edits = twin.edits(callee, project)
        trial = edited_plan(plan, edits, project)
        if trial and _fails_less(site, trial):
            wanted = wanted or _made(with_named_unknowns(plan), callee)
            if _made(with_named_unknowns(trial), callee) == wanted:
                return twin, edits
    return None


def _entry(site: Site, project: Project) -> tuple[Scope, Cursor] | None:
    """The last module that the unknown enters through a call of the user's own, and the argument that it is in."""
    cause = site.verdict.fault and site.verdict.fault.cause
    for step in reversed(cause.chain()) if cause else ():
        if (
            step.kind is CauseKind.ARGUMENT
            and step.subject
            and step.place
            and not project.why_read_only(step.place.anchor.path)
        ):
            callee = site.scope.plan.scope_at(step.subject.module)
            argument = callee and argument_cursor(callee, step.subject.block.name)
            return (callee, argument) if callee and argument else None
    return None


def _fails_less(site: Site, trial: Plan) -> bool:
    scope = trial.scope_at(site.scope.path)
    if scope is None or any(it.verdict.fault for it in block_sites(scope, site.address)):
        return False
    plan = site.scope.plan
    assert isinstance(plan, Plan)
    return {it.block for it in site_errors(trial)} < {it.block for it in site_errors(plan)}


def _made(plan: Plan, callee: Scope) -> Counter[object]:
    """The resources and data sources of a call, whatever their addresses."""
    inside = (it for it in plan.instances if it.address.module[: len(callee.path)] == callee.path)
    return Counter((it.address.block.kind, it.address.block.type, sketch_of(it)) for it in inside)


def _candidates(site: Site, callee: Scope, argument: Cursor) -> Iterator[Twin]:
    call = callee.module.call_block
    assert call is not None
    deciding, name = _inputs_of(site, callee), argument.attribute.name
    for flag in deciding:
        if flag not in call.attributes:
            yield from (Twin({flag: text}) for text in _settings(callee, flag, argument))
    switches = [it for it in deciding if it in call.attributes and call.attributes[it].literal is True]
    for sibling in _siblings(site):
        unset = [it for it in _inputs_of(sibling, callee) if it not in call.attributes]
        counts = [it for it in unset if _kind(callee, it) == "number"]
        for other in unset:
            for text in _shapes(callee, other, argument, sibling):
                # An input of the same block may only take precedence, while others still read the old one.
                for dropped in (name, *switches, *[""] * (sibling is site)):
                    yield Twin({other: text}, dropped, sibling is site)
                    for count in counts:
                        yield from (
                            Twin({other: text, count: it}, dropped, sibling is site)
                            for it in _settings(callee, count, argument)
                        )


def _siblings(site: Site) -> Iterator[Site]:
    """The sites of the module's other blocks of the same type, and then the site itself."""
    for address in site.scope.module.definitions.with_sites:
        if address != site.address and (address.kind, address.type) == (site.address.kind, site.address.type):
            yield from block_sites(site.scope, address)[:1]
    yield site


def _inputs_of(site: Site, callee: Scope) -> list[str]:
    """The variables of `callee` that a site reads."""
    sources = [source for source in sources_of(site) if source.scope is callee]
    addresses = (reference.target_address for source in sources for reference in source.references())
    return list(dict.fromkeys(it.name for it in addresses if it and it.kind is AddressKind.VARIABLE))


def _kind(callee: Scope, name: str) -> str:
    return variable_value(callee, variable_address(name)).kind


def _settings(callee: Scope, name: str, argument: Cursor) -> list[str]:
    """The values that a flag or a count could be given, besides its default."""
    default, items = variable_value(callee, variable_address(name)), argument.bare.node
    if default.kind == "bool":
        return [str(truth).lower() for truth in (True, False) if default.data is not truth]
    return [str(len(items.items))] if default.kind == "number" and isinstance(items, nodes.Tuple) else []


def _shapes(callee: Scope, name: str, argument: Cursor, sibling: Site) -> Iterator[str]:
    """The argument, written in each way that another input might take it."""
    default, written = variable_value(callee, variable_address(name)), argument.bare
    if isinstance(written.node, nodes.Tuple):
        items = [written.at(item) for item in written.node.items]
    else:
        items = [written] if written.value.kind in PRIMITIVES else []
    names = KeyNames()
    keyed = {object_key(names.fresh(item)): item.text for item in items}
    if default.kind in SEQUENCES:
        yield f"[{written.text}]" if written.value.kind in PRIMITIVES else written.text
    elif default.kind in ("map", "object", "any"):
        type_ = default.type.element if default.kind == "map" else default.type
        fields = list(type_.names) if type_.kind == "object" and type_.names else _fields_read(sibling)
        fields = fields[:_MAX_FIELDS]
        if not items:
            yield written.text
        elif default.kind == "object" and type_.names:
            yield from (f"{{ {field} = {written.text} }}" for field in fields)
        else:
            for wrap in ("{}", *(f"{{{{ {field} = {{}} }}}}" for field in fields)):
                yield f"{{ {', '.join(f'{key} = {wrap.format(text)}' for key, text in keyed.items())} }}"


def _fields_read(site: Site) -> list[str]:
    """Each `name` in the block's `each.value.name`."""
    attributes = site.scope.module.declared_block(site.address).all_attributes()
    names = (dotted_names(reference) for it in attributes for reference in free_references(it.tree))
    return list(dict.fromkeys(it[2] for it in names if it[:2] == ["each", "value"] and len(it) > 2))
