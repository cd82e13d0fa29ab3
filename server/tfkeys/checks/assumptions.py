"""Softens the failures that depend on an input which tfkeys only assumed, such as a default or the workspace
`default`.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tfkeys.checks.downgrades import downgraded_to_warning, holds_in, no_longer_behind_warnings
from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Finding, Gap
from tfkeys.config.addresses import Address
from tfkeys.deployments.root_inputs import RootInputs
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import ANY_WORKSPACE
from tfkeys.rules.notes import ASSUMED_INPUT
from tfkeys.rules.rule import ERROR, WARNING
from tfkeys.validation.called_elsewhere import is_laid_out_as_a_module, is_reusable_module, may_be_called_elsewhere
from tfkeys.validation.errors import PlanError
from tfkeys.validation.scopes import reads_workspace
from tfkeys.values.errors import ErrorKind
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY
from tfkeys.values.value import opaque
from tfkeys.wording import counted


class Supplier(NamedTuple):
    """Something that gives a root's variables their real values: an unselected var file, or Terragrunt."""

    name: str
    # None for any variable.
    variables: frozenset[str] | None
    # True if it may also add Terraform files that tfkeys cannot read.
    may_add_code: bool = True


class _Assumption(NamedTuple):
    # The same plan, with the assumed inputs left open.
    without: Plan
    # The sentence that ends a warning, with `{}` for the variable that decides; and what the note says is assumed.
    reason: str
    assumed: str
    remedy: str
    level: str = ASSUMED_INPUT.level
    lowers_key_errors: bool = True
    # False for the defaults of a reusable module. Nobody plans it on those, so their failing leaves nothing unchecked.
    is_worth_a_note: bool = True


def allowing_for_assumptions(
    findings: Sequence[Finding],
    plan: Plan,
    suppliers: Sequence[Supplier] | None,
    findings_in: Callable[[Plan], Sequence[Finding]],
    inputs: RootInputs,
) -> list[Finding]:
    """Soften the findings that fail only because of an input that tfkeys assumed, such as a variable's default.

    A `for_each` or `count` error becomes a warning, and the other failures become one note. `suppliers` is None if the
    user has said which inputs apply.
    """
    kept, note = list(findings), None
    if any(supplier.variables is None and supplier.may_add_code for supplier in suppliers or ()):
        # A caller that we cannot evaluate may generate files, with more declarations.
        kept = [
            finding
            for finding in kept
            if not (finding.is_about_absence or _is_undeclared_in_root(error_of(finding, plan)))
        ]
    for assumption in _assumptions(plan, suppliers, inputs):
        judged = [(finding, error_of(finding, plan)) for finding in kept]
        certain = [
            (candidate, error)
            for candidate, error in judged
            if error and not error.site and _rests_on_inputs_alone(error)
        ]
        assumed = [candidate for candidate, error in certain if not holds_in(assumption.without, error)]
        kept = [
            downgraded_to_warning(finding, error, assumption.without, assumption.reason)
            if assumption.lowers_key_errors
            else finding
            for finding, error in judged
            if finding not in assumed
        ]
        if assumed and assumption.is_worth_a_note:
            note = note or _note(assumed, assumption)
        elif assumed:
            # What failed on the defaults hid everything that reads it, so look again with the inputs left open.
            found = {finding.id for finding in kept}
            kept += [
                finding
                for finding in findings_in(assumption.without)
                if finding.severity == ERROR and finding.id not in found
            ]
    return no_longer_behind_warnings([*kept, note] if note else kept)


def rests_on_assumptions(plan: Plan, suppliers: Sequence[Supplier] | None, inputs: RootInputs) -> bool:
    """Return whether the plan uses an assumed input that deserves a note if it makes part of the root fail."""
    return any(assumption.is_worth_a_note for assumption in _assumptions(plan, suppliers, inputs))


def has_assumed_inputs(plan: Plan, suppliers: Sequence[Supplier] | None, inputs: RootInputs) -> bool:
    """Return whether the plan uses an assumed input, such as a default, that turns the errors it causes into
    warnings.
    """
    return any(assumption.lowers_key_errors for assumption in _assumptions(plan, suppliers, inputs))


def _rests_on_inputs_alone(error: PlanError) -> bool:
    return error.conditional_on is None or error.conditional_on.kind is CauseKind.OTHER_RELEASE


def _is_undeclared_in_root(error: PlanError | None) -> bool:
    return error is not None and error.kind is ErrorKind.UNDECLARED and error.scope.parent is None


def _assumptions(plan: Plan, suppliers: Sequence[Supplier] | None, inputs: RootInputs) -> Iterator[_Assumption]:
    if inputs.assumed:
        plan = plan.variant(inputs=inputs.without_assumptions)
        reason = f"with the default that get_env() has for {' or '.join(inputs.assumed[:3])}, which is only assumed"
        remedy = "Set the variable in the env table of an environment in .tfkeys.toml."
        yield _Assumption(plan, f"This happens {reason}.", reason, remedy)
    if plan.workspace is None and any(map(reads_workspace, plan.modules)):
        plan = _in_any_workspace(plan)
        remedy = "Pass --workspace, or set workspace for an environment in .tfkeys.toml."
        reason = "This happens in the workspace default, which is only assumed."
        yield _Assumption(plan, reason, "in the workspace default, which is only assumed", remedy, WARNING)
    module, inputs_are_chosen, suppliers = plan.root.module, suppliers is None, suppliers or ()
    unset = [variable for variable in module.definitions.variables if plan.inputs.get(variable.name) is None]
    defaulted = [variable for variable in unset if "default" in module.declared_block(variable).attributes]
    if not (inputs_are_chosen or suppliers) and defaulted and is_reusable_module(plan.root):
        # Keys that fail on the defaults fail for each caller who leaves those alone, unless a required input decides.
        lowers_key_errors = is_laid_out_as_a_module(plan.root) or len(unset) > len(defaulted)
        assumption = _of_defaults(plan, defaulted, "a caller of this module")
        yield assumption._replace(lowers_key_errors=lowers_key_errors, is_worth_a_note=False)
        return
    if not suppliers and (required := [variable for variable in unset if variable not in defaulted]):
        suppliers = [Supplier(f"the pipeline or var file that sets {required[0]}", None)]
    elif len(unset) > len(defaulted):
        suppliers = [supplier._replace(variables=None) for supplier in suppliers]
    setters = {
        variable: [by.name for by in suppliers if by.variables is None or variable.name in by.variables]
        for variable in defaulted
    }
    if replaceable := [variable for variable in defaulted if setters[variable]]:
        who = " or ".join(list(dict.fromkeys(name for names in setters.values() for name in names))[:3])
        yield _of_defaults(plan, replaceable, who)
    if not inputs_are_chosen and len(replaceable) < len(defaulted) and (likely := _likely_supplier(plan)):
        # Nothing shows that it sets any, and keys that fail on the defaults fail for whoever leaves those alone.
        yield _of_defaults(plan, defaulted, likely)._replace(lowers_key_errors=False)


def _likely_supplier(plan: Plan) -> str | None:
    for settings in plan.root.module.definitions.settings:
        if settings.nested("cloud") or any(
            list(backend.labels) == ["remote"] for backend in settings.nested("backend")
        ):
            return "the remote workspace"
    return "a caller of this module" if may_be_called_elsewhere(plan.root) else None


def _of_defaults(plan: Plan, variables: Sequence[Address], who: str) -> _Assumption:
    inputs = {variable.name: opaque(ANY, Cause(CauseKind.UNSET_VARIABLE, str(variable))) for variable in variables}
    remedy = "Pass --var-file, or add an environment to .tfkeys.toml."
    reason = f"This happens with the default of {{}}, which {who} may replace."
    return _Assumption(plan.variant(inputs=inputs), reason, f"with default values that {who} may replace", remedy)


@memoised
def _in_any_workspace(plan: Plan) -> Plan:
    return plan.variant(workspace=ANY_WORKSPACE)


def _note(assumed: Sequence[Finding], assumption: _Assumption) -> Finding:
    first = next((finding for finding in assumed if not finding.behind), assumed[0])
    fail = f"{counted(len(assumed), 'expression')} {'fails' if len(assumed) == 1 else 'fail'}"
    gap = Gap("Part of this root", f"{fail} {assumption.assumed}", assumption.remedy)
    message = f"{gap} The first failure: {first.message}"
    return Finding(ASSUMED_INPUT.code, assumption.level, message, first.site, first.blame, root=first.root, gap=gap)
