"""An `import` block must go on naming the same instance."""

from tfkeys.config.addresses import Address, InstanceAddress, Key, ModuleStep, address_from
from tfkeys.diff.applied import as_applied
from tfkeys.diff.comparison import Comparison
from tfkeys.fixes.proof import Refusal
from tfkeys.fixes.proof.scenarios import Scenario
from tfkeys.fixes.proof.trial import Trial
from tfkeys.planning.evaluation import evaluate
from tfkeys.planning.graph import imports_of
from tfkeys.planning.instances import expansion
from tfkeys.planning.plan import Plan
from tfkeys.syntax.nodes import Attr, Index, Name, Traversal


def require_same_imports(trial: Trial, scenario: Scenario, comparison: Comparison) -> None:
    moved = {address.without_keys for address in comparison.pairs}
    for resource, blocks in imports_of(trial.old.root.module).items():
        for _, address in blocks:
            if resource in moved or trial.old.root.address_of(address) in trial.reach.values:
                before, after = (_targets(as_applied(scenario.of(it), {}), address) for it in (trial.old, trial.new))
                if None in before or {comparison.pairs.get(it, it) for it in filter(None, before)} != after:
                    raise Refusal(f"an import block names an instance of {resource} by its old key")


def _targets(plan: Plan, address: Address) -> set[InstanceAddress | None]:
    """None stands for one whose key cannot be worked out."""
    block = plan.root.module.block(address)
    attribute = block.attributes.get("to") if block else None
    target = attribute.tree if attribute else None
    if not (attribute and isinstance(target, Traversal) and isinstance(target.source, Name)):
        return {None}
    found = set()
    for instance in expansion(plan.root, address).instances.values():
        parts, is_known = [ModuleStep(target.source.name)], True
        for step in target.steps:
            if isinstance(step, Attr):
                parts.append(ModuleStep(step.name))
            elif isinstance(step, Index):
                key: Key = evaluate(plan.root, attribute, instance.bindings, step.key).data
                parts[-1], is_known = ModuleStep(parts[-1].name, key), is_known and isinstance(key, str | int)
        found.add(address_from(parts) if is_known else None)
    return found
