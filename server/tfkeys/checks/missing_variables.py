"""Reports a required variable that one environment does not set, although another of the same root does."""

from collections.abc import Iterator
from contextlib import suppress

from tfkeys.checks.model import Finding, locate
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.environments import Environments
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.memo import memoised_lasting
from tfkeys.evaluation.plan import Plan
from tfkeys.files.disk import InputError
from tfkeys.rules.structure import MISSING_VARIABLE
from tfkeys.syntax.outline import Attribute


def missing_variables(snapshot: Snapshot, deployment: Deployment, plan: Plan) -> Iterator[Finding]:
    """Yield a finding for each required variable that this environment does not set, although another environment does.

    A variable that no environment sets is taken to come from the pipeline, and is no finding.
    """
    root = plan.root.module
    if not deployment.entry or deployment.unit or not root.definitions.is_complete:
        return
    for address in root.definitions.variables:
        if plan.inputs.get(address.name) is not None or "default" in root.declared_block(address).attributes:
            continue
        if other := _environment_that_sets(snapshot, deployment.root).get(address.name):
            message = (
                f"`{address}` has no default, and this environment gives it no value, although `{other}` does. "
                "Set it in the environment's var file. If the pipeline supplies it, list it in the environment's "
                '`outside-variables` in `.tfkeys.toml`. Terraform reports "No value for required variable".'
            )
            where = locate(snapshot.files, root.declared_block(address).header_place.span)
            code, level = MISSING_VARIABLE.code, MISSING_VARIABLE.level
            yield Finding(code, level, message, where, where, str(address), str(address), root=deployment.root)


@memoised_lasting
def _environment_that_sets(snapshot: Snapshot, root: str) -> dict[str, str]:
    """Return the name of the first environment that sets each variable of a root, including environments not
    being checked.
    """
    found: dict[str, str] = {}
    settings = snapshot.root(root).settings
    for environment in settings.environments:
        # A mistake in another environment is reported when that one is checked.
        with suppress(InputError):
            for other in Environments(root, settings, snapshot.files).of_environment(environment):
                values = snapshot.inputs(other).values
                in_files = [name for name, value in values.items() if isinstance(value, Attribute)]
                found = dict.fromkeys([*in_files, *environment.variables], other.name) | found
    return found
