"""Treats a Terraform state as what is deployed."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

from tfkeys.config.addresses import InstanceAddress
from tfkeys.config.state import Recorded, State
from tfkeys.evaluation.deployed.differences import Configuration, Difference
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.resources import as_recorded
from tfkeys.providers.changes.model import ArgumentChange, Effect
from tfkeys.providers.changes.spellings import as_providers_see
from tfkeys.values.plain import from_plain
from tfkeys.values.sameness import Sameness, all_of, any_of
from tfkeys.values.types import ANY
from tfkeys.values.value import HAS_OPAQUE, NULL, Value, null


class PriorState(Prior):
    def __init__(self, state: State) -> None:
        self.state = state

    @property
    def addresses(self) -> Collection[InstanceAddress]:
        return self.state.keys()

    def attribute(self, origin: InstanceAddress, name: str, like: Value) -> Value | None:
        return as_recorded(like, self.state[origin][name]) if name in self.state[origin] else None

    def is_tainted(self, origin: InstanceAddress) -> bool:
        return isinstance(recorded := self.state[origin], Recorded) and recorded.is_tainted

    def provider_alias(self, origin: InstanceAddress) -> str | None:
        return recorded.provider_alias if isinstance(recorded := self.state[origin], Recorded) else None

    def sensitivities(self, origin: InstanceAddress, names: list[str], configuration: Configuration) -> dict[str, bool]:
        recorded = self.state[origin]
        if not isinstance(recorded, Recorded) or recorded.sensitive is None:
            return {}
        found = {name: name in recorded.sensitive for name in names if configuration.written(name).wholly_known}
        # A state also has the marks of the schema, and another release of a cloud's provider may have more of those.
        return {name: was for name, was in found.items() if configuration.is_verbatim or not was}

    def may_have(self, address: InstanceAddress) -> bool:
        return address.has_stand_in and address.without_keys in self._blocks

    @cached_property
    def _blocks(self) -> set[InstanceAddress]:
        return {address.without_keys for address in self.state}

    def differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]:
        recorded, names = self.state[origin], configuration.names
        # Elsewhere a value in the state that no argument sets may as well be the cloud's own default.
        if configuration.is_verbatim:
            names = list({*names, *recorded})
        compared = (name for name in sorted(names) if not configuration.ignores(name))
        return [found for name in compared if (found := _difference(name, recorded, configuration))]

    def inherited_differences(self, origin: InstanceAddress, configuration: Configuration) -> list[Difference]:
        """Return the provider's default tags or labels that are new or changed compared with the state.

        A state does not say which tags were defaults, so a removed default is not seen.
        """
        deployed = {}
        for name, defaults in configuration.inherited.items():
            recorded = self.state[origin].get(name)
            if isinstance(recorded, dict) and isinstance(defaults.data, dict) and defaults.wholly_known:
                deployed[name] = from_plain({key: tag for key, tag in recorded.items() if key in defaults.data})
        return configuration.inherited_differences(deployed)


class _RecordedArguments(NamedTuple):
    """An instance of a state, as the provider's comparison reads it."""

    recorded: dict[str, Any]
    configuration: Configuration

    def written(self, name: str) -> Value:
        like = null(self.configuration.type_of(name) or ANY)
        return self.configuration.without_ignored(name, as_recorded(like, self.recorded.get(name)))

    def planned(self, name: str) -> Value:
        return self.written(name)


def _difference(name: str, recorded: dict[str, Any], configuration: Configuration) -> Difference | None:
    """Return how an argument differs from the state, ignoring values that the cloud filled in, or None if it
    does not.
    """
    written = configuration.written(name)
    outcome = Sameness.DIFFERENT
    if not configuration.has_unknown(name):
        outcome = _sameness_with_state(name, recorded, configuration)
    if outcome is Sameness.SAME:
        type_ = recorded.types.get(name) if isinstance(recorded, Recorded) else None
        if not configuration.is_verbatim or configuration.ignored or not _has_another_kind(written, type_):
            return None
        effect = (
            Effect.REPLACE if configuration.catalog.forces_replacement(configuration.request, name) else Effect.UPDATE
        )
        return Difference(name, [ArgumentChange(name, effect, effect)])
    found = configuration.difference(name, _RecordedArguments(recorded, configuration))
    if found is None or outcome is Sameness.DIFFERENT:
        return found
    return Difference(name, [change._replace(surely=Effect.NONE) for change in found.changes])


def _sameness_with_state(name: str, recorded: dict[str, Any], configuration: Configuration) -> Sameness:
    written, planned = configuration.written(name), configuration.planned(name)
    if name not in recorded or (written.is_null and not planned.wholly_known):
        return Sameness.SAME
    old = configuration.without_ignored(name, from_plain(recorded[name]))
    # Without a schema's type, such as that of a set, only equality means anything.
    outcome = _against(written if planned.unresolved else planned, old, configuration.is_verbatim)
    if (planned.unresolved and outcome is Sameness.DIFFERENT) or (
        written.flags & HAS_OPAQUE and outcome is Sameness.SAME
    ):
        return Sameness.CANNOT_TELL
    return outcome


def _has_another_kind(planned: Value, type_: Any) -> bool:
    """Return whether a value is of another kind than the state recorded, such as a list for a tuple or a map for an
    object.

    That is a change for an attribute that accepts any type.
    """
    if planned.unresolved or planned.is_null or not (isinstance(type_, list) and len(type_) == 2):
        return False
    kind, inner = type_
    if kind == planned.kind == "object" and isinstance(inner, dict):
        return any(_has_another_kind(part, inner.get(name)) for name, part in planned.data.items())
    if kind == planned.kind == "tuple" and isinstance(inner, list):
        return any(map(_has_another_kind, planned.data, inner))
    return kind != planned.kind or any(_has_another_kind(part, inner) for part in planned.parts)


def _against(planned: Value, recorded: Value, is_verbatim: bool) -> Sameness:
    """Compare a planned value with the one in the state, looking only at the parts of the planned value that
    are known.
    """
    new, old = planned.data, recorded.data
    if planned.unresolved or (not is_verbatim and (new is None or (new == () and old is None))):
        return Sameness.SAME
    if isinstance(new, dict) and isinstance(old, dict):
        parts = [_against(part, old.get(name, NULL), is_verbatim) for name, part in new.items()]
        if is_verbatim and new.keys() != old.keys():
            parts.append(Sameness.DIFFERENT)
        elif planned.kind == "map" and old.keys() - new.keys():
            # The provider may have added them, as it does default tags.
            parts.append(Sameness.CANNOT_TELL)
        return all_of(parts)
    if isinstance(new, tuple) and isinstance(old, tuple):
        if len(new) != len(old):
            # A provider reports nested blocks that nobody wrote.
            has_objects = any(part.kind == "object" for part in old)
            is_doubtful = (has_objects and not is_verbatim and len(new) < len(old)) or not planned.wholly_known
            return Sameness.CANNOT_TELL if is_doubtful else Sameness.DIFFERENT
        if planned.kind == "set":
            return all_of(any_of(_against(part, other, is_verbatim) for other in old) for part in new)
        return all_of(_against(part, other, is_verbatim) for part, other in zip(new, old, strict=True))
    if new == old and isinstance(new, bool) == isinstance(old, bool):
        return Sameness.SAME
    return Sameness.DIFFERENT if is_verbatim else as_providers_see(recorded, planned)
