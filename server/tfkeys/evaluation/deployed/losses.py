"""Finds the deployed instances that a plan no longer declares, and works out what becomes of them."""

from tfkeys.config.address_sets import AddressSet
from tfkeys.config.addresses import Address, InstanceAddress
from tfkeys.engines import Behaviour
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.deployed.changes import arrivals
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.moves import declarations_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.syntax.outline import Attribute


@memoised
def surely_gone(plan: Plan) -> dict[InstanceAddress, InstanceAddress]:
    """Map each instance that is certainly deployed and certainly no longer declared to its address after the
    `moved` blocks.
    """
    prior, declared = plan.prior, AddressSet(instance.address for instance in plan.instances)
    return {
        origin: address
        for origin, address in arrivals(plan).moved.addresses.items()
        if not declared.may_hold(address)
        and not (isinstance(prior, PriorRevision) and prior.instances[origin].conditional_on)
    }


def is_forgotten(plan: Plan, origin: InstanceAddress, address: InstanceAddress) -> bool:
    """Return whether the instance is dropped from the state where it would otherwise be destroyed.

    `destroy = false` asks for that, in a `removed` block or in the resource's own `lifecycle`.
    """
    declarations, scope = declarations_of(plan), plan.scope_at(address.module)
    if scope and scope.module.block(address.block):
        return lifecycle_setting(scope, address.block, "destroy") is False
    if declarations.forgets(address):
        return True
    if not (isinstance(plan.prior, PriorRevision) and plan.engine.has(Behaviour.STATE_REMEMBERS_DESTROY_FALSE)):
        return False
    is_overruled = any(removal.source == address for removal in declarations.removals)
    return not is_overruled and lifecycle_setting(plan.prior.instances[origin].scope, origin.block, "destroy") is False


def lifecycle_argument(module: Module, resource: Address, name: str) -> Attribute | None:
    blocks = module.declared_block(resource).nested("lifecycle")
    return next((block.attributes[name] for block in blocks if name in block.attributes), None)


def lifecycle_setting(scope: Scope, resource: Address, name: str) -> bool | None:
    """Return a true-or-false argument of a resource's `lifecycle`.

    Return None if it is not set, or tfkeys lacks its value.
    """
    attribute = lifecycle_argument(scope.module, resource, name)
    value = evaluate(scope, attribute).data if attribute else None
    return True if value in (True, "true") else False if value in (False, "false") else None
