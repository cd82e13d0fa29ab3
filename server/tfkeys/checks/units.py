"""What a plan's findings mean for the Terragrunt unit that runs it."""

import os

from tfkeys.checks.downgrades import downgraded_to_warning, no_longer_behind_warnings
from tfkeys.checks.findings import error_of, without_input_values
from tfkeys.checks.model import Finding, Step, locate
from tfkeys.config.addresses import variable_address
from tfkeys.config.module import is_config_file, is_override_file
from tfkeys.evaluation.plan import Plan
from tfkeys.files.view import Files
from tfkeys.rules.rule import ERROR, WARNING
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.outline import Attribute
from tfkeys.terragrunt.delivery import becomes_text
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.terragrunt.units import Unit
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import opaque

_ANY_INPUT = opaque(ANY, Cause(CauseKind.UNSET_VARIABLE, "an input"))


def for_unit(findings: list[Finding], unit: Unit, plan: Plan, files: Files) -> list[Finding]:
    own_names = {os.path.basename(path) for path in plan.root.module.definitions.files}
    generated = {name: it.text for name, it in unit.generated_code.items() if it.overwrites or name not in own_names}
    added = {*files_added_by(unit, plan.setup.folder, files), *generated}
    condition = None
    overrides = {name for name in filter(is_override_file, added) if not _only_configures(generated.get(name))}
    if replacing := sorted(overrides | (added & own_names)):
        condition = f"unless {replacing[0]}, which Terragrunt adds, changes it"
    elif unit.source.kind is SourceKind.PINNED:
        condition = "once the unit's ref has the module as it is here"
    elif unit.is_excluded:
        condition = "once the unit is no longer excluded"
    may_choose_providers = any(text is None or "required_providers" in text for text in map(generated.get, added))
    result = []
    for finding in findings:
        error = error_of(finding, plan)
        # One of the files that Terragrunt adds may declare it.
        if error and error.kind is ErrorKind.UNDECLARED and added and error.scope.parent is None:
            continue
        if (finding.is_about_absence and added) or (finding.code == "provider-schema" and may_choose_providers):
            continue
        if error and finding.severity == ERROR:
            finding = _blamed_on_input(finding, error, unit, plan, files)
            if condition:
                finding = finding._replace(severity=WARNING, message=f"{condition}, {finding.message}")
        if files.is_downloaded(finding.blame.path):
            finding = finding._replace(blame=locate(files, unit.source_place.span))
        result.append(finding)
    return no_longer_behind_warnings(result)


def _blamed_on_input(finding: Finding, error: PlanError, unit: Unit, plan: Plan, files: Files) -> Finding:
    """The blame moves to an input if the block need not fail with another value for it."""

    def depends_on(*names: str) -> bool:
        other = plan.variant(inputs=dict.fromkeys(names, _ANY_INPUT))
        return downgraded_to_warning(finding, error, other, "").severity != ERROR

    root, inputs = plan.root.module, unit.inputs.named
    declared = [name for name in inputs if root.block(variable_address(name)) and not _is_overridden(name, unit, plan)]
    if not depends_on(*declared):
        return finding
    # A line in the unit's own file is the likelier mistake than one that it shares with others.
    declared.sort(key=lambda name: inputs[name].place.anchor.path != unit.path)
    name = next(filter(depends_on, declared), None)
    if name is None:
        return finding
    finding = without_input_values(finding, error, files)
    where, message = locate(files, inputs[name].place.span), finding.message
    step = f"with this value for var.{name}"
    if "type" not in root.declared_block(variable_address(name)).attributes and becomes_text(inputs[name].value):
        step = f"Terragrunt passes inputs as text, and var.{name} has no type, so it gets a string"
        message = f"{message}: {step}"
    return finding._replace(blame=where, message=message, trace=(Step(where, step), *finding.trace))


def _is_overridden(name: str, unit: Unit, plan: Plan) -> bool:
    """Every var file is stronger than an input."""
    generated = (it.variables for it in unit.generated.values() if it.variables and not it.variables.unresolved)
    return isinstance(plan.inputs.get(name), Attribute) or any(name in variables.data for variables in generated)


def _only_configures(text: str | None) -> bool:
    """Whether a generated file is known to hold nothing but versions, a backend or providers."""
    return text is not None and all(it.type in ("terraform", "provider") for it in parse_file("", text).body.blocks)


def files_added_by(unit: Unit, root: str, files: Files) -> list[str]:
    """The Terraform files that Terragrunt copies from the unit's folder into the module's."""
    is_separate = unit.folder != root and unit.source.kind is not SourceKind.INSTALLED
    return sorted(filter(is_config_file, files.names(unit.folder))) if is_separate else []
