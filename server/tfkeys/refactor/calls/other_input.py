"""Fixes an error by passing the value through another input of the module, one with static keys or a flag.

    subnet_ids = [azurerm_subnet.nodes.id]          becomes     subnet_ids_by_name = { nodes = azurerm_subnet.nodes.id }

tfkeys keeps no list of such inputs. It tries those that decide the failing block, or another block of its type, and
takes one with which the error goes and the call makes the same resources with the same arguments. It relies on nothing
else, since the module itself offers that input for this purpose.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.edit.editor import Editor
from tfkeys.edit.printer import CannotWrite, Printer
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import PlanContext, Scope
from tfkeys.evaluation.sketch import sketch_of, with_named_unknowns
from tfkeys.evaluation.variables import variable_value
from tfkeys.refactor.keys.labels import Labels
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of
from tfkeys.semantics.forms import Access, Constant, Expr, ListOf, ObjectOf, is_constant, key_name, walk
from tfkeys.semantics.lower import repetition_of
from tfkeys.semantics.origins import attributes_behind
from tfkeys.semantics.references import argument_for, attribute_at, refers_to, uses_of_variable
from tfkeys.semantics.values import value_of
from tfkeys.validation.errors import site_errors
from tfkeys.validation.sites import Site, block_sites
from tfkeys.values.provenance import CauseKind
from tfkeys.values.types import MAPPINGS, PRIMITIVES, SEQUENCES

ACTION = "Use the module's other input"
_MAX_TRIALS = 40
_MAX_FIELDS = 3


class OtherInput(NamedTuple):
    # The arguments to pass, and the one that they take the place of.
    passed: Mapping[str, Expr]
    dropped: str = ""
    # Whether the failing block itself still makes the instances.
    keeps_block: bool = True

    def editor(self, argument: Expr, project: Project) -> Editor:
        editor, (scope, call_address) = Editor(project), argument.where[:2]
        if not self.dropped and any(argument in walk(value) for value in self.passed.values()):
            # Both inputs then read one local, so that they cannot drift apart.
            editor.shared(argument, f"{call_address.name}_{argument.where.attribute.name}")
        dropped = attribute_at(scope, call_address, self.dropped)
        for position, (name, value) in enumerate(self.passed.items()):
            if dropped and position == 0:
                editor.rename(dropped.where.attribute.name_place.span, name)
                editor.replace(dropped, value)
            else:
                editor.add_argument(scope, call_address, name, value, after=dropped or argument)
        return editor

    def described(self, argument: Expr) -> str:
        printer, folder = Printer({}, {}), argument.where.scope.module.folder
        passed = " and ".join(
            f"{name} = {' '.join(printer.print(value, folder).split())}" for name, value in self.passed.items()
        )
        return f"Pass {passed}" + (f" in place of {self.dropped}." if self.dropped else ".")


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose passing the value through another input of the called module, with which its keys are known."""
    # The instances of another block cannot be paired with the old ones, so that is only advised.
    if (found := other_input_for(site, project)) and found[0].keeps_block:
        other, argument = found
        risk = "" if other.dropped else "keep both in step"
        editor, action = other.editor(argument, project), f"Pass {next(iter(other.passed))} to the module"
        yield Proposal(action, editor, (), risk, other.described(argument), rekeys=bool(other.dropped))


def other_input_for(site: Site, project: Project) -> tuple[OtherInput, Expr] | None:
    """Find another input of the module that avoids a `for_each` error.

    Return it with the argument that is unknown today.
    """
    entry = _entry(site, project)
    if entry is None:
        return None
    (callee, argument), plan, wanted = entry, site.scope.plan, None
    for other in islice(_candidates(site, callee, argument), _MAX_TRIALS):
        with suppress(CannotWrite):
            trial = project.plan_after(plan, other.editor(argument, project).result().texts)
            if _fails_less(site, trial):
                wanted = wanted or _made_by(plan, callee)
                if _made_by(trial, callee) == wanted:
                    return other, argument
    return None


def _entry(site: Site, project: Project) -> tuple[Scope, Expr] | None:
    """Return the module instance and argument through which the unknown value last leaves the user's editable
    code, or None.
    """
    cause = site.verdict.fault and site.verdict.fault.cause
    if cause:
        for step in reversed(cause.chain()):
            if (
                step.kind is CauseKind.ARGUMENT
                and step.subject
                and step.place
                and not project.why_read_only(step.place.anchor.path)
            ):
                callee = site.scope.plan.scope_at(step.subject.module)
                argument = argument_for(callee, step.subject.block) if callee else None
                return (callee, argument) if callee and argument else None
    return None


def _fails_less(site: Site, trial: Plan) -> bool:
    scope = trial.scope_at(site.scope.path)
    if scope is None or any(again.verdict.fault for again in block_sites(scope, site.address)):
        return False
    return {error.block for error in site_errors(trial)} < {error.block for error in site_errors(site.scope.plan)}


def _made_by(plan: PlanContext, callee: Scope) -> Counter[object]:
    """Summarise the resources that a module call makes, by type and arguments but not address, to compare two
    ways of calling it.
    """
    instances = with_named_unknowns(plan).instances
    inside = (instance for instance in instances if instance.address.module[: len(callee.path)] == callee.path)
    return Counter((instance.address.block.type, sketch_of(instance)) for instance in inside)


def _candidates(site: Site, callee: Scope, argument: Expr) -> Iterator[OtherInput]:
    call_block = callee.module.call_block
    assert call_block is not None
    given = call_block.attributes
    deciding, name = _inputs_of(site, callee), argument.where.attribute.name
    for flag in deciding:
        if flag not in given:
            yield from (OtherInput({flag: value}) for value in _settings(callee, flag, argument))
    switches = [flag for flag in deciding if flag in given and given[flag].literal is True]
    for sibling in _siblings(site):
        unset = [other for other in _inputs_of(sibling, callee) if other not in given]
        counts = [
            (other, value)
            for other in unset
            for value in _settings(callee, other, argument)
            if not is_constant(value, True, False)
        ]
        for other in unset:
            for value in _shapes(callee, other, argument, sibling):
                # An input of the same block may only take precedence, while others still read the old one.
                for dropped in (name, *switches, *([""] if sibling is site else [])):
                    yield OtherInput({other: value}, dropped, sibling is site)
                    yield from (
                        OtherInput({other: value, count: size}, dropped, sibling is site) for count, size in counts
                    )


def _siblings(site: Site) -> Iterator[Site]:
    """Yield the `for_each` or `count` of each other block of the same type in the module, and then the failing one."""
    for address in site.scope.module.definitions.with_sites:
        if address != site.address and (address.kind, address.type) == (site.address.kind, site.address.type):
            yield from block_sites(site.scope, address)[:1]
    yield site


def _inputs_of(site: Site, callee: Scope) -> list[str]:
    """Return the names of the variables of the module `callee` that a `for_each` or `count` depends on."""
    parts = (
        part for whole in attributes_behind(expression_of(site)) if whole.where.scope is callee for part in walk(whole)
    )
    return list(
        dict.fromkeys(variable.address.name for part in parts if (variable := refers_to(part, AddressKind.VARIABLE)))
    )


def _settings(callee: Scope, name: str, argument: Expr) -> list[Expr]:
    """Return the other values worth trying for a module's bool or number variable: the opposite, or the
    argument's length.
    """
    default = variable_value(callee, variable_address(name))
    if default.kind == "bool":
        return [Constant(truth) for truth in (True, False) if default.data is not truth]
    return [Constant(len(argument.items))] if default.kind == "number" and isinstance(argument, ListOf) else []


def _shapes(callee: Scope, name: str, argument: Expr, sibling: Site) -> Iterator[Expr]:
    """Yield a module argument rewritten in each shape that the input `name` might accept, such as a list or a map."""
    default, is_single = variable_value(callee, variable_address(name)), value_of(argument).kind in PRIMITIVES
    items = argument.items if isinstance(argument, ListOf) else [argument] if is_single else []
    if default.kind in SEQUENCES:
        yield ListOf([argument]) if is_single else argument
    elif default.kind in (*MAPPINGS, "any"):
        type_ = default.type.element if default.kind == "map" else default.type
        fields = list(type_.names or _fields_read(sibling))[:_MAX_FIELDS]
        labels = Labels()
        keyed = [(Constant(labels.fresh(item)), item) for item in items]
        if not items:
            yield argument
        elif default.kind == "object" and type_.names:
            yield from (ObjectOf([(Constant(field), argument)]) for field in fields)
        else:
            yield ObjectOf(keyed)
            yield from (
                ObjectOf([(key, ObjectOf([(Constant(field), item)])) for key, item in keyed]) for field in fields
            )


def _fields_read(site: Site) -> list[str]:
    """Return the attribute names that a block reads from `each.value`."""
    iteration = repetition_of(site.scope, site.address)
    reads = [read.parent for read in uses_of_variable(iteration.value)] if iteration else []
    return list(dict.fromkeys(name for read in reads if isinstance(read, Access) and (name := key_name(read.key))))
