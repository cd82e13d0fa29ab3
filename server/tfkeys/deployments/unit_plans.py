"""Supplies a Terragrunt unit's plan with the outputs of its dependencies and the files that the unit adds."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.config.addresses import AddressKind
from tfkeys.config.module_sources import ModuleRequest
from tfkeys.deployments.environments import deployment_of_unit
from tfkeys.deployments.modules import validation_in
from tfkeys.deployments.repository.units import (
    dependencies_of,
    dependency_in,
    read_with_outputs,
    root_of_unit,
    unit_at,
)
from tfkeys.deployments.unit_modules import unit_module
from tfkeys.engines import Behaviour, Engine
from tfkeys.evaluation.definitions import Definitions
from tfkeys.evaluation.memo import Memo, memoised_eagerly, memoised_lasting
from tfkeys.evaluation.modules import output_value
from tfkeys.evaluation.scopes import Scope, Sources
from tfkeys.evaluation.worlds import Applied
from tfkeys.files.disk import InputError
from tfkeys.terragrunt.dependencies import as_stored
from tfkeys.terragrunt.units import Unit, UnitName
from tfkeys.values.errors import LimitError
from tfkeys.values.value import Value

if TYPE_CHECKING:
    from tfkeys.deployments.snapshot import Snapshot

# Each dependency in a chain takes a few frames of the stack.
_MAX_DEPENDENCIES = 300


@memoised_eagerly
def unit_with_outputs(snapshot: Snapshot, name: UnitName) -> Unit | None:
    """Return a Terragrunt unit, read with the outputs that its dependencies would have once applied.

    The outputs stay opaque if the dependencies form a cycle or are too many.
    """
    files, unit = snapshot.files, unit_at(snapshot.files, name)
    if unit is None or not unit.dependencies:
        return unit
    reached = dependencies_of(files, name)
    if name in reached or len(reached) > _MAX_DEPENDENCIES:
        return unit

    def outputs_of(folder: str) -> Mapping[str, Value] | None:
        dependency = dependency_in(files, folder, name.environment)
        return _outputs(snapshot, dependency) if dependency and dependency in reached else None

    return read_with_outputs(files, name, outputs_of)


@memoised_lasting
def _outputs(snapshot: Snapshot, name: UnitName) -> dict[str, Value] | None:
    """Return the outputs that a unit would have once applied, or None if tfkeys lacks some of the code that it runs."""
    unit, root = unit_at(snapshot.files, name), root_of_unit(snapshot.files, name)
    if not (unit and root) or unit.is_source_guessed or unit.has_unread_include or snapshot.asked.units.stands_in(unit):
        return None
    with suppress(InputError, LimitError), snapshot.memo.budget():
        deployment = deployment_of_unit(root, unit)
        plan = snapshot.plan(deployment).variant(Applied(), snapshot.inputs(deployment).without_assumptions)
        definitions = plan.root.module.definitions
        if definitions.is_complete:
            outputs = definitions.of_kind(AddressKind.OUTPUT)
            return {output.name: as_stored(output_value(plan.root, output)) for output in outputs}
    return None


@memoised_eagerly
def sources_for(snapshot: Snapshot, name: UnitName, root: str) -> Sources:
    """Return the object through which a unit's plan reads its modules, including any files that the unit adds.

    A unit that adds nothing shares its module, and the validation of that, with all the others.
    """
    unit = unit_at(snapshot.files, name)
    changes_code = unit is not None and (
        unit.generated or unit.hooks_writing_code or unit.not_copied or unit_module(snapshot.files, unit, root).copied
    )
    return UnitSources(snapshot, name, root) if changes_code else snapshot.sources


class UnitSources(NamedTuple):
    """Finds the modules of one Terragrunt unit's plan. Its root module also has the files that Terragrunt adds."""

    snapshot: Snapshot
    unit: UnitName
    root: str

    @property
    def memo(self) -> Memo:
        return self.snapshot.memo

    def definitions(self, folder: str, engine: Engine) -> Definitions:
        if folder != self.root:
            return self.snapshot.sources.definitions(folder, engine)
        return _definitions(self.snapshot, self.root, engine.has(Behaviour.TOFU_FILES), self.unit)

    def locate(self, base: str, relative: str) -> str | None:
        return self.snapshot.sources.locate(base, relative)

    def holds_a_download(self, folder: str) -> bool:
        return self.snapshot.sources.holds_a_download(folder)

    def copy_of(self, request: ModuleRequest, engine: Engine) -> str | None:
        return self.snapshot.sources.copy_of(request, engine)

    def validation(self, folder: str, engine: Engine) -> Scope:
        if folder != self.root:
            return self.snapshot.sources.validation(folder, engine)
        return _validation(self.snapshot, self.root, engine, self.unit)


@memoised_eagerly
def _definitions(snapshot: Snapshot, root: str, reads_tofu: bool, name: UnitName) -> Definitions:
    definitions: Definitions = snapshot.memo.previous_result() or Definitions(snapshot.memo)
    if unit := unit_with_outputs(snapshot, name):
        definitions.replace(unit_module(snapshot.files, unit, root).contents(snapshot.files, reads_tofu))
    return definitions


@memoised_lasting
def _validation(snapshot: Snapshot, root: str, engine: Engine, name: UnitName) -> Scope:
    return validation_in(UnitSources(snapshot, name, root), snapshot.files, root, engine)
