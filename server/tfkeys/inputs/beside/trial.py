"""A module before and after an edit, called with the same made-up inputs."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.modules import output_value
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import RootInput
from tfkeys.evaluation.sketch import sketch_of, sketch_of_value, with_named_unknowns
from tfkeys.inputs.parts import PROBE, Part, Setting
from tfkeys.inputs.search import Search, Trials, finished
from tfkeys.inputs.uses import Use, Uses
from tfkeys.validation.errors import site_errors, value_errors
from tfkeys.values.types import PRIMITIVES
from tfkeys.values.value import FALSE, TRUE

Inputs = Mapping[str, RootInput]


class CannotFix(Exception):
    """Its text says why."""


class Made(NamedTuple):
    # Each instance by its address and its arguments, each output, and each error.
    exact: Counter[Hashable]
    # The instances and errors alone, whatever their keys.
    unkeyed: Counter[Hashable]
    fails: bool


def made_by(plan: Plan, inputs: Inputs) -> Made:
    applied = with_named_unknowns(plan.variant(inputs=inputs))
    instances = [(it.address, sketch_of(it)) for it in applied.instances]
    errors = [
        (error.block, error.kind)
        for error in (*site_errors(applied), *value_errors(applied))
        if error.conditional_on is None
    ]
    names = applied.root.module.definitions.of_kind(AddressKind.OUTPUT)
    outputs = [(name, sketch_of_value(output_value(applied.root, name))) for name in names]
    unkeyed = [(address.without_keys, arguments) for address, arguments in instances]
    return Made(Counter([*instances, *errors, *outputs]), Counter([*unkeyed, *errors]), bool(errors))


def require_no_probe_error(plan: Plan, inputs: Inputs) -> None:
    for error in site_errors(plan.variant(inputs=inputs)):
        if error.cause and error.cause.origin is PROBE:
            raise CannotFix(f"{error.block} would still need the value at plan time")


def settings_that_reach(plan: Plan, name: str) -> Iterator[Inputs]:
    """Values for the other inputs: those with which `name` fails each site, and then with each flag both ways."""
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
            flags = [str(it.name) for it in (*use.guards, *use.reads) if it and not it.parent and it.kind == "bool"]
            yield from ({**inputs, flag: truth} for flag in flags for truth in (TRUE, FALSE))


def _unknown_part(use: Use, name: str) -> Part | None:
    part = next((it for it in use.reads if it and it.parent is None and it.name == name), None)
    return part if part is None or part.kind in PRIMITIVES else part.child(None)
