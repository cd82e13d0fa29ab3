"""Adjusts a plan's findings for the Terragrunt unit that runs it, and reports mistakes in the unit itself."""

import os
from collections.abc import Callable, Iterator, Sequence

from tfkeys.checks.downgrades import downgraded_to_warning, no_longer_behind_warnings
from tfkeys.checks.findings import error_of, without_input_values
from tfkeys.checks.model import Finding, Step, locate, note
from tfkeys.checks.violations import is_inside
from tfkeys.config.addresses import variable_address
from tfkeys.config.module import contents_of, is_override_file
from tfkeys.deployments.repository.pipelines import variables_set_outside
from tfkeys.deployments.root_inputs import RootInputs
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.unit_modules import UnitModule, may_hide_declarations, unit_module
from tfkeys.evaluation.plan import Plan
from tfkeys.files.view import Files
from tfkeys.rules import RULES, structure
from tfkeys.rules.notes import INVALID_UNIT, MISSING_INPUT
from tfkeys.rules.rule import ERROR, WARNING
from tfkeys.syntax.outline import Attribute
from tfkeys.terragrunt.delivery import becomes_text
from tfkeys.terragrunt.files import joined
from tfkeys.terragrunt.generated.parsing import has_unseen_part
from tfkeys.terragrunt.units import Unit
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import opaque
from tfkeys.wording import as_sentence

_ANY_INPUT = opaque(ANY, Cause(CauseKind.UNSET_VARIABLE, "an input"))
_NAMES_SHOWN = 5
_ONCE_REF_HAS_TEMPLATE = "This happens once the ref in the stack has the template as it is here."
_UNLESS_INCLUDE_DECLARES = "This happens unless a file that the unit includes generates the declaration."
_ABOUT_STRUCTURE = {rule.code for rule in structure.RULES}


def for_unit(findings: list[Finding], unit: Unit, plan: Plan, snapshot: Snapshot) -> list[Finding]:
    """Adjust a plan's findings for the Terragrunt unit that runs it, by blaming its inputs and allowing for
    files it adds.
    """
    files = snapshot.files
    module = unit_module(files, unit, plan.setup.folder)
    doubt, doubt_of_source = _doubt_of_plan(unit, module), _doubt_of_source(unit, snapshot)
    result = []
    for finding in findings:
        error = error_of(finding, plan)
        undeclared = _undeclared_in_root(error) if error else None
        if _may_be_cured_by_unseen_code(finding, error, unit, module, files):
            continue
        if error and finding.severity == ERROR:
            finding = _blamed_on_input(finding, error, unit, plan, files)
        # What validation rejects is wrong in the module as it is here, whoever runs it.
        is_invalid = error.in_validation if error else finding.code in _ABOUT_STRUCTURE
        condition = doubt or (None if is_invalid else doubt_of_source)
        if undeclared is not None:
            condition = condition or _doubt_of_declaration(undeclared, unit, module, plan)
        finding = _only_if(finding, condition or _doubt_of_subfolder(finding, module))
        if files.is_downloaded(finding.blame.path):
            finding = finding._replace(blame=locate(files, unit.source_place.span))
        result.append(finding)
    result += (note(INVALID_UNIT, fault.message, locate(files, fault.place.span)) for fault in module.conflicts)
    result += _missing_inputs(unit, plan, files, is_certain=not (doubt or doubt_of_source))
    return no_longer_behind_warnings(result)


def faults_of(unit: Unit, files: Files) -> Iterator[Finding]:
    """Return a finding for each mistake in a unit that stops Terragrunt before it runs Terraform."""
    condition = _ONCE_REF_HAS_TEMPLATE if unit.is_from_other_revision else None
    for fault in unit.faults:
        yield _only_if(note(INVALID_UNIT, fault.message, locate(files, fault.place.span)), condition)


def _only_if(finding: Finding, condition: str | None) -> Finding:
    """Make an error a warning that ends with the sentence `condition`, if there is one."""
    if condition and finding.severity == ERROR:
        return finding._replace(severity=WARNING, message=f"{as_sentence(finding.message)} {condition}")
    return finding


def without_a_unit(findings: list[Finding], plan: Plan, snapshot: Snapshot) -> list[Finding]:
    """Return the findings of a module that no known Terragrunt unit runs, less the false "undeclared" errors.

    A name is only seemingly undeclared if a file that units add would declare it. The module may be run by a unit that
    tfkeys could not follow, or be written for the same units as the modules beside it.
    """
    files, folder, units = snapshot.files, plan.setup.folder, snapshot.asked.units
    unfollowed = units.perhaps_running(folder)
    modules = [unit_module(files, unit, folder) for unit in unfollowed]
    # The files beside a unit are only a part of its module.
    is_unknown = any(_waits_for_include(unit) or unit.own_folder == folder for unit in unfollowed)
    is_unknown |= any(module.may_lack_declarations for module in modules)
    modules += [unit_module(files, unit, folder) for unit in units.running_neighbours(folder)]
    declared = set(map(str, contents_of([file for each in modules for file in each.added_files(files)]).definitions))

    lacks_include = any(unit.has_unread_include for unit in unfollowed)
    adds_code = is_unknown or lacks_include or any(module.generated or module.copied for module in modules)

    def is_cured(finding: Finding) -> bool:
        error = error_of(finding, plan)
        name = _undeclared_in_root(error) if error else None
        return (adds_code and finding.is_about_absence) or (name is not None and (is_unknown or name in declared))

    def condition(finding: Finding) -> str | None:
        error = error_of(finding, plan)
        return _UNLESS_INCLUDE_DECLARES if lacks_include and error and _undeclared_in_root(error) is not None else None

    return [_only_if(finding, condition(finding)) for finding in findings if not is_cured(finding)]


def with_secret_inputs(
    findings: list[Finding], plan: Plan, inputs: RootInputs, findings_in: Callable[[Plan], Sequence[Finding]]
) -> list[Finding]:
    """Return the findings again, after settling those that depend on environment variables such as TF_VAR_name.

    Every other plan takes those values as opaque, so that no message can show them. This makes one plan with the real
    values, and uses it only to learn where it fails.
    """
    if not inputs.with_secrets:
        return findings
    real = {finding.id: finding for finding in findings_in(plan.variant(inputs=inputs.with_secrets)) if finding.id}
    kept = [
        finding
        for finding in findings
        if not (finding.id and finding.conditional_on) or (finding.id in real and real[finding.id].severity != ERROR)
    ]
    names = ", ".join(f"var.{name}" for name in inputs.with_secrets)
    why = f"This depends on what get_env() gives {names}. That may be secret, so no value is shown."
    reported = {finding.id for finding in kept}
    return kept + [
        Finding(
            found.code, ERROR, f"{RULES[found.code].summary} {why}", found.site, found.blame, found.block, found.block
        )
        for found in real.values()
        if found.severity == ERROR and found.id not in reported
    ]


def _doubt_of_plan(unit: Unit, module: UnitModule) -> str | None:
    """Return a sentence that says why no error in a Terragrunt unit's plan is certain, or None if they are."""
    for file in module.generated.values():
        if is_override_file(file.name) and may_hide_declarations(file):
            return f"This happens unless {file.name}, which Terragrunt generates, changes it."
    return "This happens once the unit is no longer excluded." if unit.is_never_planned else None


def _doubt_of_source(unit: Unit, snapshot: Snapshot) -> str | None:
    if snapshot.asked.units.stands_in(unit):
        return "This happens once the unit's ref has the module as it is here."
    if unit.is_from_other_revision:
        return _ONCE_REF_HAS_TEMPLATE
    return "This happens if the unit's source turns out to be this module." if unit.is_source_guessed else None


def _doubt_of_declaration(name: str, unit: Unit, module: UnitModule, plan: Plan) -> str | None:
    """Return a sentence that says where a seemingly undeclared name, such as `local.tags`, may be declared, or None."""
    if unit.has_unread_include:
        return _UNLESS_INCLUDE_DECLARES
    # A file of providers may well declare the locals and the data sources that it needs, or a variable for an input.
    kind, _, variable = name.partition(".")
    is_set = variable in unit.inputs.named or _is_overridden(variable, unit, plan)
    if (kind == "var" and not is_set) or not module.taken_for_settings:
        return None
    return f"This happens unless {module.taken_for_settings[0]}, which Terragrunt generates, declares it."


def _doubt_of_subfolder(finding: Finding, module: UnitModule) -> str | None:
    """Return a sentence of doubt if the finding is in a called module into which Terragrunt generates a file.

    Else None.
    """
    for file in module.in_subfolders:
        if os.path.dirname(joined(module.folder, file.name)) == os.path.dirname(finding.site.path):
            return f"This happens unless {file.name}, which Terragrunt generates, changes it."
    return None


def _waits_for_include(unit: Unit) -> bool:
    """Return whether a unit includes a file that tfkeys cannot read until the user supplies something.

    A template does not count, since nothing that the user supplies makes its includes readable.
    """
    return unit.has_unread_include and not unit.is_template


def _may_be_cured_by_unseen_code(
    finding: Finding, error: PlanError | None, unit: Unit, module: UnitModule, files: Files
) -> bool:
    if error and _undeclared_in_root(error) is not None:
        return _waits_for_include(unit)
    if error and error.site:
        return False
    codes = [file.code for file in module.generated.values()]
    unseen = [each for code in codes for each in code.file.body.all_attributes() if has_unseen_part(each)]
    lacks_settings = unit.has_unread_include or bool(module.unseen) or any(code.omitted for code in codes)
    # What is missing may configure a provider, or choose another release of one.
    if finding.is_about_absence and (lacks_settings or any(each.name == "alias" for each in unseen)):
        return True
    if finding.code == "provider-schema" and (lacks_settings or any(each.name == "version" for each in unseen)):
        return True
    # Terraform sees plain text where tfkeys has an opaque part, so it may well accept it.
    return any(is_inside(finding.site, attribute.place.span, files) for attribute in unseen)


def _undeclared_in_root(error: PlanError) -> str | None:
    """Return the name, such as `var.stage`, if the error is that the root module does not declare it."""
    if error.kind is not ErrorKind.UNDECLARED or error.scope.parent is not None:
        return None
    return str(error.raised.key.data) if error.raised and error.raised.key else ""


def _missing_inputs(unit: Unit, plan: Plan, files: Files, is_certain: bool) -> Iterator[Finding]:
    root = plan.root.module
    if unit.is_template or unit.faults or not root.definitions.is_complete:
        return
    required = (each for each in root.definitions.variables if "default" not in root.declared_block(each).attributes)
    if not (unset := [variable for variable in required if plan.inputs.get(variable.name) is None]):
        return
    outside = variables_set_outside(files, unit.own_folder)
    if not (unset := [variable for variable in unset if variable.name not in outside.names]):
        return
    listed = ", ".join(map(str, unset[:_NAMES_SHOWN]))
    listed += f" and {len(unset) - _NAMES_SHOWN} more" if unset[_NAMES_SHOWN:] else ""
    message = f"This unit gives no value to {listed}, which its module requires."
    is_secret = all("sensitive" in root.declared_block(variable).attributes for variable in unset)
    is_certain = is_certain and not (is_secret or unit.has_hooks or outside.has_unnamed)
    finding = note(MISSING_INPUT, message, locate(files, unit.inputs_place.span))
    trace = [
        Step(locate(files, root.declared_block(each).header_place.span), f"{each} has no default") for each in unset
    ]
    finding = finding._replace(trace=tuple(trace[:_NAMES_SHOWN]))
    yield (
        finding
        if is_certain
        else finding._replace(
            severity=WARNING,
            message=f"{message} A pipeline may still supply it.",
            conditional_on="variable",
        )
    )


def _blamed_on_input(finding: Finding, error: PlanError, unit: Unit, plan: Plan, files: Files) -> Finding:
    """Move a finding's marked line to a Terragrunt input, if the error would go away with another value for
    that input.
    """

    def depends_on(*names: str) -> bool:
        other = plan.variant(inputs=dict.fromkeys(names, _ANY_INPUT))
        return downgraded_to_warning(finding, error, other, "").severity != ERROR

    root, inputs = plan.root.module, unit.inputs.named
    declared = [name for name in inputs if root.block(variable_address(name)) and not _is_overridden(name, unit, plan)]
    if not depends_on(*declared):
        return finding
    # A line in the unit's own file is the likelier mistake than one that it shares with others.
    declared.sort(key=lambda name: inputs[name].place.anchor.path in unit.included)
    name = next(filter(depends_on, declared), None)
    if name is None:
        return finding
    finding = without_input_values(finding, error, files)
    where, message = locate(files, inputs[name].place.span), finding.message
    step = f"with this value for var.{name}"
    if "type" not in root.declared_block(variable_address(name)).attributes and becomes_text(inputs[name].value):
        step = f"Terragrunt passes inputs as text, and var.{name} has no type, so it gets a string"
        message = f"{as_sentence(message)} {step}."
    return finding._replace(blame=where, message=message, trace=(Step(where, step), *finding.trace))


def _is_overridden(name: str, unit: Unit, plan: Plan) -> bool:
    """Return whether a var file sets this variable, which takes precedence over a Terragrunt input."""
    generated = (file.variables for file in unit.generated if file.variables and not file.variables.unresolved)
    return isinstance(plan.inputs.get(name), Attribute) or any(name in variables.data for variables in generated)
