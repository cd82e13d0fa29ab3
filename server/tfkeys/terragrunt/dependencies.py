"""Evaluates `dependency` blocks. The named unit is taken as applied, so its real outputs come before its mocks."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tfkeys.config.references import step_name
from tfkeys.evaluation.expressions.access import OTHER_ATTRIBUTES
from tfkeys.syntax.nodes import Node
from tfkeys.terragrunt.environment import as_assumed, assumption_in
from tfkeys.terragrunt.evaluation import fetched
from tfkeys.terragrunt.faults import lacking
from tfkeys.terragrunt.files import UNIT_FILES, joined
from tfkeys.terragrunt.inputs import as_json, deeply_merged
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.sets import has_uncertain_length
from tfkeys.values.terms import identified, term
from tfkeys.values.types import ANY, BOOL, MAPPINGS, NUMBER, SEQUENCES, STRING
from tfkeys.values.value import NULL, Value, object_value, opaque, tuple_value

if TYPE_CHECKING:
    from tfkeys.terragrunt.configs import Config

# The outputs of the unit in a folder once it is applied, from `as_stored`. None if they cannot even be listed.
OutputsOf = Callable[[str], Mapping[str, Value] | None]


class Dependency:
    def __init__(self, name: str, arguments: Mapping[str, Value], unit: Config) -> None:
        self._name = name
        self._arguments = arguments
        self._outputs_of = unit.reading.surroundings.outputs_of
        path = arguments.get("config_path", NULL).data
        folder = joined(unit.folder, path) if isinstance(path, str) and "\0" not in path else None
        # The folder of the unit that it names. None if that is opaque.
        self.folder = os.path.dirname(folder) if folder and os.path.basename(folder) in UNIT_FILES else folder

    def resolve(self, steps: Sequence[Node]) -> tuple[Value, int]:
        """Evaluate a reference such as `dependency.vpc.outputs`, given the steps after `dependency`.

        Also return how many it used.
        """
        names = [step_name(step) for step in steps[:3]]
        outputs, reference = self._outputs, ".".join(["dependency", *filter(None, names)])
        if names[1:2] != ["outputs"]:
            other = fetched(reference)
            return object_value({"outputs": outputs or other, OTHER_ATTRIBUTES: other}), 1
        if outputs is None:
            return fetched(reference), 2
        if len(names) == 3 and names[2] and names[2] not in outputs.data and not outputs.marks:
            message = f"The unit that `dependency.{self._name}` names has no output `{names[2]}`."
            if names[2] in self._mocks_as_written:
                message += " Once that unit is applied, Terragrunt does not use the mock for `plan`."
            raise lacking(message, names[2], outputs.data)
        return outputs, 2

    @property
    def _mocks_as_written(self) -> Mapping[str, Value]:
        mocks = as_json(self._arguments.get("mock_outputs", NULL))
        is_known = isinstance(mocks.data, dict)
        return {name: mock.marked(mocks.marks) for name, mock in mocks.data.items()} if is_known else {}

    @cached_property
    def _outputs(self) -> Value | None:
        """Return the dependency's outputs as an object, real or mocked, or None if tfkeys cannot list them."""
        settings = {name: value for name, value in self._arguments.items() if name != "mock_outputs"}
        if not all(value.wholly_known for value in settings.values()):
            return None
        is_read = (
            settings.get("enabled", NULL).data is not False and settings.get("skip_outputs", NULL).data is not True
        )
        real = (self._outputs_of(self.folder) if self.folder else None) if is_read else {}
        if real is None:
            return None
        commands = [word.data for word in settings.get("mock_outputs_allowed_terraform_commands", NULL).parts]
        strategy = settings.get("mock_outputs_merge_strategy_with_state", NULL).data or "no_merge"
        is_merged = strategy != "no_merge" or settings.get("mock_outputs_merge_with_state", NULL).data is True
        uses_mocks = (is_merged or not real) and (not commands or "plan" in commands)
        if uses_mocks and self._arguments.get("mock_outputs", NULL).unresolved:
            return None
        outputs = dict(self._mocks_as_written) if uses_mocks else {}
        for name, value in real.items():
            value = _named(value, f"dependency.{self._name}.outputs.{name}")
            if value.is_null:
                # The state has no null output. But it is null only on the inputs that tfkeys sees.
                outputs[name] = _named(_OPAQUE["any"], f"dependency.{self._name}.outputs.{name}")
            elif name in outputs and strategy == "deep_map_only":
                outputs[name] = _with_missing_keys(value, outputs[name])
            else:
                outputs[name] = value
        identity = term("outputs", settings.get("config_path", NULL).data)
        return as_assumed(identified(object_value(outputs), identity), assumption_in(*settings.values()))


def dependencies_of(unit: Config) -> dict[str, Dependency]:
    """Collect a unit's `dependency` blocks by name.

    Its own block replaces an included one, unless the include is deep.
    """
    deep = {include.config for include in unit.includes if include.strategy == "deep"}
    found: dict[str, dict[str, Value]] = {}
    merged_deeply = set()
    for layer in unit.layers:
        for name, arguments, _ in layer.labelled("dependency"):
            earlier = found[name] if name in merged_deeply and not layer.is_autoinclude else {}
            shared = {key: deeply_merged(earlier[key], value) for key, value in arguments.items() if key in earlier}
            found[name] = {**earlier, **arguments, **shared}
            if layer in deep:
                merged_deeply.add(name)
    return {name: Dependency(name, arguments, unit) for name, arguments in found.items()}


_STORED = Cause(CauseKind.TERRAGRUNT, "an output of a dependency")
# The same objects every time, so that an edit which leaves a unit's outputs alone is seen to do so.
_OPAQUE = {type_.kind: opaque(type_, _STORED) for type_ in (STRING, NUMBER, BOOL, ANY)}


def as_stored(value: Value) -> Value:
    """Convert an output to what Terragrunt would read from the state's JSON.

    Missing and sensitive parts become opaque.
    """
    # A sensitive output is opaque too, so that a secret of one unit is not shown in the report of another.
    if value.unresolved or value.marks or has_uncertain_length(value):
        return _OPAQUE.get(value.kind, _OPAQUE["any"])
    if value.is_null:
        return NULL
    if value.kind in SEQUENCES:
        return tuple_value(map(as_stored, value.data))
    if value.kind in MAPPINGS:
        return object_value({key: as_stored(entry) for key, entry in value.data.items()})
    return value


def _named(value: Value, reference: str) -> Value:
    """Give each opaque part of a dependency's output the name `reference`, for use in messages."""
    if value.unresolved:
        return opaque(value.type, Cause(CauseKind.TERRAGRUNT, reference))
    return value.with_parts([_named(part, reference) for part in value.parts]) if value.flags else value


def _with_missing_keys(real: Value, mock: Value) -> Value:
    if not (isinstance(real.data, dict) and isinstance(mock.data, dict)):
        return real
    shared = {key: _with_missing_keys(entry, mock.data[key]) for key, entry in real.data.items() if key in mock.data}
    return object_value(mock.data | real.data | shared).marked(mock.marks)
