"""Implements `tfkeys inputs --fix`: beside an input that must be known at plan time, it adds one that need not be."""

from collections.abc import Iterator, Mapping

from tfkeys.config.addresses import Address, variable_address
from tfkeys.edit.printer import CannotWrite
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import RootInput
from tfkeys.evaluation.variables import variable_value
from tfkeys.inputs.parts import PROBE, Part, Setting
from tfkeys.inputs.search import Search, Trials, finished
from tfkeys.inputs.uses import Use, Uses
from tfkeys.refactor.keys.by_name import with_map_beside
from tfkeys.refactor.model import DoesNotApply, Fix, Proposal, Unsafe, withheld
from tfkeys.refactor.presence.by_flag import with_flag
from tfkeys.refactor.project import Project
from tfkeys.refactor.verify.verification import verify
from tfkeys.validation.errors import site_errors
from tfkeys.values.errors import LimitError
from tfkeys.values.types import PRIMITIVES, SEQUENCES, STRING
from tfkeys.values.value import FALSE, TRUE, object_value, string, tuple_value, unknown

Inputs = Mapping[str, RootInput]
_FIRST, _SECOND = string("tfkeys-first"), string("tfkeys-second")


def fix_input(plan: Plan, name: str, project: Project) -> Fix:
    """Return a fix that adds a second variable beside `name`, through which callers can pass values unknown until
    apply.

    `plan` has the module as its root. A fix that is withheld has a `reason` and no texts.
    """
    try:
        with plan.memo.budget():
            proposal = _proposal(plan, variable_address(name), project)
        return verify(proposal, project)
    except (Unsafe, CannotWrite, LimitError) as obstacle:
        reason = str(obstacle)
    except DoesNotApply:
        reason = f"The module does more with var.{name} than tfkeys can rewrite."
    return withheld(f"Add an input beside {name}", Unsafe(reason))


def _proposal(plan: Plan, old: Address, project: Project) -> Proposal:
    module = plan.root.module
    block = module.block(old)
    if block is None:
        raise Unsafe("The module has no such input.")
    if where := project.why_read_only(block.anchor.path):
        raise Unsafe(f"The input is {where}, which tfkeys does not edit.")
    value = variable_value(plan.root, old)
    is_list = value.kind in SEQUENCES and (value.kind == "tuple" or value.type.element.kind in ("string", "any"))
    if not is_list and value.kind not in ("string", "any"):
        raise Unsafe("tfkeys can fix only a list or a set of strings, or a string that is tested for being set.")
    settings = list(_settings_that_reach(plan, old.name))
    if not settings:
        raise Unsafe("No for_each or count in the module needs its value at plan time.")
    late = unknown(STRING, PROBE)
    if is_list:
        failing = plan.variant(inputs={**settings[0], old.name: tuple_value([late])})
        proposal, new = with_map_beside(failing.root, old, project)
        today = {old.name: tuple_value([_FIRST, _SECOND])}
        the_same = {old.name: tuple_value([_FIRST]), new.name: object_value({"name": _SECOND})}
        with_unknown = {**the_same, new.name: object_value({"name": late})}
    else:
        proposal, new = with_flag(plan.root, old, project)
        today = {old.name: _FIRST}
        the_same, with_unknown = {**today, new.name: TRUE}, {old.name: late, new.name: TRUE}
    if module.block(new):
        raise Unsafe(f"The module has {new} already.")
    edited = proposal.edited()
    for others in settings:
        for error in site_errors(project.plan_after(plan, edited.texts).variant(inputs={**others, **with_unknown})):
            if error.cause and error.cause.origin is PROBE:
                raise Unsafe(f"After the fix, {error.block} would still need the value at plan time.")
    equal_inputs = [({**others, **today}, {**others, **the_same}) for others in ({}, *settings)]
    return proposal._replace(edit=edited, for_callers_of=module.folder, equal_inputs=equal_inputs)


def _settings_that_reach(plan: Plan, name: str) -> Iterator[Inputs]:
    """Yield values for a module's other inputs under which an unknown `name` causes an error, with each flag
    both ways.
    """
    reader = Uses(plan.root.module)
    uses = [
        use
        for module in plan.modules
        for address in module.definitions.with_sites
        for use in reader.sites_of(module, address, with_dynamic=False)
    ]
    trials = Trials(plan, {}, uses)
    for use in uses:
        part = _unknown_part(use, name)
        witness = finished(Search(trials, use).witness({part: Setting.UNKNOWN})) if part else None
        if witness is not None:
            inputs = {other: value for other, value in trials.inputs_for(witness).items() if other != name}
            yield inputs
            flags = [
                str(read.name) for read in (*use.guards, *use.reads) if read and not read.parent and read.kind == "bool"
            ]
            yield from ({**inputs, flag: truth} for flag in flags for truth in (TRUE, FALSE))


def _unknown_part(use: Use, name: str) -> Part | None:
    part = next((read for read in use.reads if read and read.parent is None and read.name == name), None)
    return part if part is None or part.kind in PRIMITIVES else part.child(None)
