"""Judges whether a module instance at a new address is an old one that moved, by the resources in both."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from tfkeys.compare.instances import InstanceChanges
from tfkeys.compare.naming import fixed_arguments, texts_in
from tfkeys.config.addresses import InstanceAddress, ModulePath
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.values.value import HAS_UNKNOWN, Value


class Kinship(Enum):
    UNDISPUTED = auto()
    # Something in it is configured otherwise, so it may be another use of the same module.
    DOUBTFUL = auto()
    # Something in it is named after the call or its key, and changes with that: Alice has left and Bob has joined.
    STRANGERS = auto()


class _DifferingArgument(NamedTuple):
    old_texts: frozenset[str]
    new_texts: frozenset[str]
    # True for a map that changes in place, as tags do. It describes the resource, and does not name it.
    is_a_label: bool


def differing_modules(origin: InstanceAddress, address: InstanceAddress) -> tuple[ModulePath, ModulePath]:
    """Return the module paths of an old and a new address, without the innermost calls that they have in common."""
    old, new = origin.module, address.module
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return old, new


class ModuleInstances:
    def __init__(self, changes: InstanceChanges) -> None:
        self._changes = changes
        self._found: dict[tuple[ModulePath, ModulePath], Kinship] = {}

    def kinship(self, origin: InstanceAddress, address: InstanceAddress) -> Kinship:
        old, new = differing_modules(origin, address)
        if not (old and new):
            return Kinship.UNDISPUTED
        if (old, new) not in self._found:
            self._found[old, new] = self._judged(old, new)
        return self._found[old, new]

    def _judged(self, old: ModulePath, new: ModulePath) -> Kinship:
        differing = list(self._differing(old, new))
        labels = [(old[-1].name, new[-1].name), (old[-1].key, new[-1].key)]
        for was, now in labels:
            if not (isinstance(was, str) and isinstance(now, str)) or was == now:
                continue
            for before, after, is_a_label in differing:
                if not is_a_label and _has_word(before - after, was) and _has_word(after - before, now):
                    return Kinship.STRANGERS
        return Kinship.DOUBTFUL if differing and old[-1].name != new[-1].name else Kinship.UNDISPUTED

    def _differing(self, old: ModulePath, new: ModulePath) -> Iterator[_DifferingArgument]:
        """Yield each argument that differs between corresponding resources of an old and a new module instance."""
        prior, declared = self._changes.prior, self._changes.declared
        for origin in self._gone_inside.get(old, ()):
            counterpart = declared.get(origin._replace(module=new + origin.module[len(old) :]))
            if counterpart is None:
                continue
            configuration = configuration_of(counterpart.scope, origin.block, origin.key)
            fixed = fixed_arguments(counterpart.scope, counterpart.address)
            for difference in prior.differences(origin, configuration):
                now: Value = configuration.written(difference.name)
                # An unknown value most likely reads a neighbour, which is new until it has been paired.
                if not now.flags & HAS_UNKNOWN:
                    was = prior.argument(origin, difference.name, now)
                    is_a_label = difference.name not in fixed and isinstance(now.data, dict)
                    yield _DifferingArgument(texts_in(was) if was else frozenset(), texts_in(now), is_a_label)

    @cached_property
    def _gone_inside(self) -> dict[ModulePath, list[InstanceAddress]]:
        found: dict[ModulePath, list[InstanceAddress]] = {}
        for origin in self._changes.gone:
            for depth in range(1, len(origin.module) + 1):
                found.setdefault(origin.module[:depth], []).append(origin)
        return found


def _has_word(texts: frozenset[str], word: str) -> bool:
    return any(re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text, re.IGNORECASE) for text in texts)
