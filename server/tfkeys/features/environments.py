"""Lists the environments to choose from, and finds mistakes in the options that choose them."""

from contextlib import suppress

from tfkeys.config.patterns import placeholder_fault
from tfkeys.deployments.environments import Environments
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.memo import memoised_lasting
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError


def workspace_fault(pattern: str) -> str | None:
    """Return an error message if a `--workspace` value is empty or has an unknown placeholder, and otherwise None."""
    return placeholder_fault(pattern) if pattern else "the name is empty"


def environment_names(analysis: Analysis) -> list[str]:
    """Return the name of every environment and Terragrunt unit, including those that the options leave out."""
    return sorted({name for root in analysis.roots for name in _names_in(analysis._snapshot, root)})


@memoised_lasting
def _names_in(snapshot: Snapshot, root: str) -> list[str]:
    # A root whose settings cannot be read reports that itself.
    with suppress(InputError):
        environments = Environments(root, snapshot.root(root).settings, snapshot.files)
        every = environments.deployments(snapshot.asked.units.running(root), snapshot.options._replace(environments=()))
        return [deployment.name for deployment in every if deployment.name]
    return []
