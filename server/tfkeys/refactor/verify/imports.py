"""Checks that after a fix each `import` block still names the same instance."""

from tfkeys.compare.applied import as_applied
from tfkeys.compare.comparison import Comparison
from tfkeys.evaluation.graph import imports_of
from tfkeys.evaluation.imports import import_targets
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.verify.scenarios import Scenario
from tfkeys.refactor.verify.trial import Trial


def require_same_imports(trial: Trial, scenario: Scenario, comparison: Comparison) -> None:
    """Raise Unsafe if, after a fix, an `import` block would no longer name the same instance."""
    moved = {address.without_keys for address in comparison.pairs}
    for resource, blocks in imports_of(trial.old.root.module).items():
        if resource in moved or any(root.address_of(block) in trial.reach.values for root, block in blocks):
            before, after = (
                import_targets(as_applied(scenario.of(plan), {}).root, resource) for plan in (trial.old, trial.new)
            )
            if before is None or frozenset(comparison.pairs.get(target, target) for target in before) != after:
                raise Unsafe(f"An import block names an instance of {resource} by its old key.")
