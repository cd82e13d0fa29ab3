"""Which instances the root's `import` blocks bring in."""

from tfkeys.config.addresses import STAND_IN, Address, InstanceAddress, Key, ModuleStep, address_from
from tfkeys.evaluation import instances
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.graph import imports_of
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.nodes import Attr, Index, Name, Traversal


def is_imported(scope: Scope, address: Address, key: Key) -> bool:
    root = scope.plan.root
    if scope.module.address_of(address) not in imports_of(root.module):
        return False
    targets = import_targets(root, scope.module.address_of(address))
    return targets is None or scope.address_of(address, key) in targets or key == STAND_IN


@memoised
def import_targets(root: Scope, resource: InstanceAddress) -> frozenset[InstanceAddress] | None:
    """The instances that are imported, or None if they could be any."""
    found = set()
    for module, address in imports_of(root.module).get(resource, ()):
        attribute = module.declared_block(address).attributes["to"]
        target = attribute.tree
        assert isinstance(target, Traversal) and isinstance(target.source, Name)
        for instance in instances.expansion(root, address).instances.values():
            parts = [ModuleStep(target.source.name)]
            for step in target.steps:
                if isinstance(step, Attr):
                    parts.append(ModuleStep(step.name))
                elif isinstance(step, Index):
                    key = evaluate(root, attribute, instance.bindings, step.key)
                    if not isinstance(key.data, str | int):
                        return None
                    parts[-1] = ModuleStep(parts[-1].name, key.data)
            found.add(address_from(parts))
    return frozenset(filter(None, found))
