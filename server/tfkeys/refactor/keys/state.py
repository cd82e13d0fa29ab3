"""What the parts of one re-keying share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tfkeys.config.addresses import Address
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.cursor import Cursor, Loop
from tfkeys.refactor.draft import Draft
from tfkeys.refactor.key_names import KeyNames
from tfkeys.refactor.keys.repeats import Repeats
from tfkeys.refactor.old_keys import Translations
from tfkeys.refactor.parts import ValuePart
from tfkeys.refactor.project import Project
from tfkeys.syntax.places import Span


class Context(NamedTuple):
    """What the code around a sequence does with it."""

    # Equal elements became one, as in toset(). Otherwise they were an error, so any finer key will do.
    drops_repeats: bool = False
    # Inside compact(), which drops null and "".
    compacts: bool = False
    flattens: bool = False
    # Its keys will be merged with others.
    merges: bool = False
    # False where the expression is copied, since others still need the sequence.
    in_place: bool = True
    # The loop that gave the elements their old keys. None if each was its own key.
    keyed_by: Loop | None = None
    # In `objects[*].id`, the one attribute by which two elements were equal or not.
    attribute: str = ""
    depth: int = 0


# Rewrites a sequence into a map with the same elements as its values.
MakeMap = Callable[[Cursor, Context], None]


class Converted(NamedTuple):
    """A local, a variable or a part of one that was a sequence, and is now a map."""

    scope: Scope
    part: ValuePart
    was_set: bool


class Keying:
    def __init__(self, project: Project, changes_inputs: bool = True, adds_attributes: bool = True) -> None:
        self.project = project
        # If false, a list input stays as it is, and gets a map input beside it.
        self.changes_inputs = changes_inputs
        # Whether an object that a loop builds may be given the loop's key as one more attribute.
        self.adds_attributes = adds_attributes
        self.draft = Draft()
        self.names = KeyNames()
        self.repeats = Repeats()
        self.translations = Translations()
        # The key variable of each loop whose own key is used.
        self.key_names: dict[Span, str] = {}
        # The loops whose source was a sequence, and is now a map.
        self.over_new_maps: set[Span] = set()
        self.converted: dict[tuple[str, ValuePart], Converted] = {}
        self.added_inputs: set[tuple[str, Address]] = set()
        # The references that already expect a map.
        self.settled: set[Span] = set()
        # For the title: "the keys of aws_subnet.private".
        self.keyed_by: list[str] = []
        self.risks: list[str] = []

    def each_apart(self, steps: Iterable[Callable[[], None]]) -> None:
        """For the branches of a conditional, or for different callers, whose elements never meet in one map."""
        names, seen = set(self.names.taken), list(self.repeats.seen)
        all_names, all_seen = set(names), list(seen)
        for step in steps:
            self.names.taken, self.repeats.seen = set(names), list(seen)
            step()
            all_names |= self.names.taken
            all_seen += self.repeats.seen[len(seen) :]
        self.names.taken, self.repeats.seen = all_names, all_seen

    @property
    def description(self) -> str:
        names = list(dict.fromkeys(self.translations.renamed.values()))
        static = (
            [f"the static key{'s' * (len(names) > 1)} {', '.join(names[:3])}{', …' if len(names) > 3 else ''}"]
            if names
            else []
        )
        return next(iter([*static, *self.keyed_by]), "values that are known")
