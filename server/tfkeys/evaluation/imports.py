"""Works out which resource instances `import` blocks bring in."""

from tfkeys.config.addresses import STAND_IN, Address, InstanceAddress, Key, ModuleStep, address_from
from tfkeys.evaluation import instances
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.graph import imports_of
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.nodes import Attr, Index, Name, Traversal


def is_imported(scope: Scope, address: Address, key: Key) -> bool:
    """Return whether an `import` block imports this resource instance, or may do so."""
    root = scope.plan.root
    if scope.module.address_of(address) not in imports_of(root.module):
        return False
    targets = import_targets(root, scope.module.address_of(address))
    return targets is None or scope.address_of(address, key) in targets or key == STAND_IN


@memoised
def import_targets(root: Scope, resource: InstanceAddress) -> frozenset[InstanceAddress] | None:
    """Return the instances of a resource that `import` blocks name, or None if tfkeys cannot tell which they are."""
    found = set()
    for module, address in imports_of(root.module).get(resource, ()):
        for scope, _ in scopes_of(module):
            found |= {imported_by(scope, address, key) for key in instances.expansion(scope, address).instances}
    return None if None in found else frozenset(filter(None, found))


def imported_by(scope: Scope, address: Address, key: Key) -> InstanceAddress | None:
    """Return the full address that one instance of an `import` block imports to, or None if a key in it is not
    known.
    """
    attribute = scope.module.declared_block(address).attributes["to"]
    target = attribute.tree
    assert isinstance(target, Traversal) and isinstance(target.source, Name)
    parts = [ModuleStep(target.source.name)]
    for step in target.steps:
        if isinstance(step, Attr):
            parts.append(ModuleStep(step.name))
        elif isinstance(step, Index):
            index = evaluate(scope, attribute, instances.bindings_of(scope, address, key), step.key)
            if not isinstance(index.data, str | int):
                return None
            parts[-1] = ModuleStep(parts[-1].name, index.data)
    instance = address_from(parts)
    return instance and instance._replace(module=scope.path + instance.module)
