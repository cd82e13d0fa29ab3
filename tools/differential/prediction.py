"""The findings and the values that tfkeys has for the probes of a root module."""

from collections.abc import Iterable
from pathlib import Path

from tfkeys.checks.combining import combined
from tfkeys.checks.model import Finding
from tfkeys.checks.reports import report_of
from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.deployments import Deployment
from tfkeys.deployments.options import Options
from tfkeys.deployments.workspace import Workspace
from tfkeys.engines import Engine
from tfkeys.evaluation.attributes import evaluate
from tfkeys.values.provenance import CauseKind
from tools.differential.describe import ERROR, describe


def findings_in(root: Path, engine: Engine) -> list[Finding]:
    # The engine plans in this workspace. Were it only assumed, what fails in it would not be an error.
    workspace = Workspace([str(root)], Options(engine=engine, workspace="default"))
    report = report_of(workspace.snapshot, str(root))
    assert not report.failures, report.failures
    return combined([report])


def predicted_inputs(root: Path, engine: Engine, names: Iterable[str]) -> dict[str, str]:
    scope = Workspace([str(root)], Options(engine=engine)).snapshot.plan(Deployment(str(root))).root
    described = {}
    for name in names:
        block = scope.module.block(Address(AddressKind.RESOURCE, f"{name}_0", "terraform_data"))
        assert block is not None
        value = evaluate(scope, block.attributes["input"])
        if value.unresolved:
            cause = value.data.cause
            described[name] = ERROR if cause.kind is CauseKind.FAILED else cause.message
        else:
            described[name] = describe(value.data[0])
    return described
