"""Finds deployments that no environment declares, but in which a change must still be checked.

A root may have `envs/prod.tfvars`, or test for the workspace `prod`, while `.tfkeys.toml` lists no environment for it.
An edit to that file, or to a resource that only prod has, changes nothing in the root as it stands. Taking that for
"no changes" would hide what the edit does to prod.
"""

import os

from tfkeys.config.deployments import Deployment
from tfkeys.config.starter import may_be_deployed_with
from tfkeys.deployments.listing import deployments_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.memo import memoised_lasting


@memoised_lasting
def undeclared_deployments(snapshot: Snapshot, root: str) -> list[Deployment]:
    """Return a deployment for each var file and workspace of a root that has no declared environments.

    The list is empty if the user has said which inputs apply. Raises InputError and LimitError.
    """
    judged = snapshot.deployments(root)
    if len(judged) != 1 or judged[0].name or snapshot.options.workspace or snapshot.inputs(judged[0]).has_chosen_file:
        return []
    with snapshot.memo.budget():
        listed = deployments_of(snapshot, root, ()).real
    return [
        deployment
        for deployment in listed
        if not deployment.unit
        and (deployment.var_files or deployment.workspace != judged[0].workspace)
        and all(may_be_deployed_with(os.path.basename(path)) for path in deployment.var_files)
    ]
