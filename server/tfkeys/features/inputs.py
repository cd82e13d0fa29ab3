"""Reports which inputs of a module its callers must know at plan time."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.checks.model import Finding, Step, locate, note
from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.config.module import address_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, called_module
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError
from tfkeys.files.writing import FileChange
from tfkeys.inputs.fragility import FragileInput, Fragility, fragility_of
from tfkeys.inputs.module_plan import module_plan
from tfkeys.inputs.needs import DEPENDS_ON, Need, Requirement, strongest
from tfkeys.inputs.search import finished
from tfkeys.paths import shown
from tfkeys.refactor.model import Fix
from tfkeys.rules.notes import FRAGILE_INPUT
from tfkeys.values.errors import LimitError

__all__ = [
    "DEPENDS_ON",
    "FragileInput",
    "Fragility",
    "ModuleReport",
    "Need",
    "Requirement",
    "changes_of",
    "fix_for_hint",
    "fix_for_input",
    "fragile_inputs",
    "hints_for",
    "module_report",
    "modules_worth_hints",
    "strongest",
]


class ModuleReport(NamedTuple):
    folder: str
    engine: str
    fragility: Fragility


def module_report(analysis: Analysis, folder: str) -> ModuleReport:
    """Find the inputs of the module in a folder that must be known at plan time. Raises InputError."""
    try:
        plan = _readable_plan(analysis._snapshot, folder)
        return ModuleReport(folder, str(plan.engine), finished(fragility_of(plan, analysis._snapshot.files)))
    except LimitError as error:
        raise InputError(f"{shown(folder)} was not analysed: {error}") from None


def fix_for_input(analysis: Analysis, folder: str, name: str) -> Fix:
    """Return a fix that adds a second variable beside `name`, through which callers can pass values unknown until
    apply.

    If there is no such fix, the result has a `reason` and no `texts`. Raises InputError.
    """
    # A report never needs the rewrites, so it does not pay for importing them.
    from tfkeys.inputs.fixing import fix_input
    from tfkeys.refactor.project import Project

    return fix_input(_readable_plan(analysis._snapshot, folder), name, Project(analysis._snapshot))


def fix_for_hint(analysis: Analysis, finding: Finding) -> Fix | None:
    """Return the fix for a `fragile-input` hint, or None for any other finding."""
    if finding.code == FRAGILE_INPUT.code:
        with suppress(InputError):
            return fix_for_input(analysis, os.path.dirname(finding.site.path), finding.address)
    return None


def changes_of(analysis: Analysis, fix: Fix) -> dict[str, FileChange]:
    """Return the old and new text of each file that a fix changes, by path."""
    return {path: FileChange(analysis.lines(path).text, text) for path, text in fix.texts.items()}


def _readable_plan(snapshot: Snapshot, folder: str) -> Plan:
    # The options are about the module's own variables, not those of the root that downloaded it.
    plan = module_plan(snapshot, folder, with_own_inputs=bool(snapshot.options.inputs))
    _require_readable(snapshot, plan)
    return plan


def _require_readable(snapshot: Snapshot, plan: Plan) -> None:
    """Raise InputError unless the module's files all parse, since a list of inputs from half a module would
    look complete.
    """
    top, documents = plan.root.module, snapshot.files
    if not top.definitions.files:
        raise InputError(f"no Terraform files in {shown(top.folder)} itself: name one module's folder")
    for path in (path for module in plan.modules for path in module.definitions.files):
        if (file := documents.parsed(path)) and file.problems:
            raise InputError(
                f"{shown(path)}:{locate(documents, file.problems[0].span).line}: {file.problems[0].message}"
            )


def fragile_inputs(analysis: Analysis, folder: str) -> Generator[None, None, list[FragileInput]]:
    """Find the inputs of a module that must be known at plan time, as a generator that pauses after each small trial.

    It must be abandoned if a file changes. The result is empty if the module cannot be analysed.
    """
    snapshot = analysis._snapshot
    try:
        return (yield from fragility_of(module_plan(snapshot, folder), snapshot.files)).inputs
    except (InputError, LimitError):
        return []


def modules_worth_hints(analysis: Analysis, path: str) -> Iterator[str]:
    """Yield the module folders to look for `fragile-input` hints in when this file is open: its own, and those
    that it calls.
    """
    file, module = analysis._snapshot.files.parsed(path), _first_module(analysis._snapshot, path)
    if file is None or module is None:
        return
    if analysis.report(module.plan.setup.folder).rules.get(FRAGILE_INPUT.code) == "off":
        return
    if file.body.nested("variable") and (module.parent or not _is_deployed_by_itself(module)):
        yield module.folder
    called = [called_module(module, call) for call in map(address_of, file.body.nested("module")) if call]
    yield from (child.folder for child in called if isinstance(child, Module))


def hints_for(analysis: Analysis, folder: str, found: Sequence[FragileInput]) -> Iterator[Finding]:
    """Yield a hint at each `variable` block whose value callers must know at plan time. Downloaded modules get none."""
    snapshot = analysis._snapshot
    module = _first_module(snapshot, os.path.join(folder, "main.tf"))
    if module is None or analysis.is_downloaded(folder + os.sep):
        return
    for fragile in found:
        if fragile.likely_needs and (block := module.block(variable_address(fragile.variable))):
            hint = note(FRAGILE_INPUT, fragile.summary, locate(snapshot.files, block.header_place.span))
            steps = tuple(Step(site, "it decides the instances here") for site in fragile.sites)
            yield hint._replace(address=fragile.variable, trace=steps, root=module.plan.setup.folder)


def _first_module(snapshot: Snapshot, path: str) -> Module | None:
    return next((module for _, module in snapshot.modules_in(os.path.dirname(path), snapshot.roots_using(path))), None)


def _is_deployed_by_itself(module: Module) -> bool:
    """Return whether a module configures a provider or a backend, which shows that it is a root and not for reuse."""
    return module.definitions.has_backend or bool(module.definitions.of_kind(AddressKind.PROVIDER))
