"""Reports a block in a var file, such as `tags { ... }`, where Terraform takes only `name = value`."""

from collections.abc import Iterator

from tfkeys.checks.model import Finding, locate
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.rules import RULE_FOR
from tfkeys.rules.rule import ERROR
from tfkeys.validation.violation import is_json, type_place
from tfkeys.values.errors import ErrorKind


def blocks_in_var_files(snapshot: Snapshot, deployment: Deployment) -> Iterator[Finding]:
    """Yield a finding for each block in the var files of a deployment.

    The parser cannot refuse these, since a file for `init -backend-config` may have a block and end in `.tfvars` too.
    """
    for file in map(snapshot.files.parsed, snapshot.inputs(deployment).var_files):
        for block in file.body.blocks if file and not file.problems else ():
            if is_json(block):
                continue
            if block.type == "variable":
                advice = "Declare the variable in a `.tf` file, and give only its value here, as `name = value`."
            else:
                advice = f"To set a variable, write `{block.type} = {{ ... }}` with an `=`."
            where = locate(snapshot.files, type_place(block).span)
            code = RULE_FOR[ErrorKind.INVALID_STRUCTURE].code
            yield Finding(code, ERROR, f"A var file cannot hold a block. {advice}", where, where, root=deployment.root)
