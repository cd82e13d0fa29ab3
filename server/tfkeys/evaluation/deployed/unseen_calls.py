"""Tells whether a change reaches a call of a module that tfkeys lacks. If not, nothing in that module changes."""

from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.module import CALL_ARGUMENTS, REPETITION
from tfkeys.evaluation.arguments import arguments_of
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, NotInstalled, called_module
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.value import Value, string


def is_call_unchanged(plan: Plan, call: InstanceAddress) -> bool:
    """Return whether the deployed revision has the same call, with the same source, instances and arguments."""
    if not isinstance(plan.prior, PriorRevision):
        return False
    old, new = _given_to(plan.prior.plan, call), _given_to(plan, call)
    if old is None or new is None or old.keys() != new.keys():
        return False
    return all(sameness(old[name], value) is Sameness.SAME for name, value in new.items())


def _given_to(plan: Plan, call: InstanceAddress) -> dict[object, Value] | None:
    """Return the source, keys and arguments of a call whose module is not available, for comparing two revisions.

    Return None if the plan has no such call, or does have its module.
    """
    caller = plan.scope_at(call.module)
    block = caller.module.block(call.block) if caller else None
    if caller is None or block is None or isinstance(called := called_module(caller.module, call.block), Module):
        return None
    found: dict[object, Value] = {
        "module": string(repr(called.request) if isinstance(called, NotInstalled) else called)
    }
    for name in CALL_ARGUMENTS.difference(REPETITION).intersection(block.attributes):
        found[name] = string("".join(block.attributes[name].text.split()))
    for scope, _ in scopes_of(caller.module):
        expanded = expansion(scope, call.block)
        found[scope.path] = expanded.value
        for key in expanded.instances:
            found |= {
                (scope.path, key, argument.path): argument.value for argument in arguments_of(scope, call.block, key)
            }
    return found
