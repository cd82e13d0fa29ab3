"""Holds the options and the state that all the steps of one change of `for_each` keys share."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.edit.editor import Editor
from tfkeys.refactor.keys.labels import Labels
from tfkeys.refactor.project import Project
from tfkeys.semantics.claims import Claim
from tfkeys.semantics.forms import Access, Expr, Iteration, is_variable, split_access, substituted, varies
from tfkeys.semantics.references import same, through_locals


class InputStyle(Enum):
    """What happens to a module's list input whose elements need keys."""

    # Its type changes, and every caller passes a map.
    BECOMES_A_MAP = auto()
    # It stays, and callers whose elements are unknown also pass a list of keys, as `NAME_keys`.
    GETS_KEYS = auto()
    # It stays, and callers may pass more elements in a map, as `NAME_by_name`.
    GETS_A_MAP = auto()


class OldKeyRule(NamedTuple):
    """The expression by which a loop made each old key from an element of a list of objects."""

    iteration: Iteration
    key: Expr

    def of(self, element: Expr) -> Expr:
        return substituted(self.key, [(self.iteration.value, element)])


class Around(NamedTuple):
    """What the code around a list does with it, such as dropping duplicates or flattening.

    The new map must do the same.
    """

    # Equal elements became one, as in toset(). Otherwise equal keys were an error, so any finer key will do.
    drops_repeats: bool = False
    # It is inside compact(), which drops null and "".
    compacts: bool = False
    flattens: bool = False
    # Its keys will be merged with those of other lists.
    shares_keys: bool = False
    # Its elements may meet those of a list that is written somewhere else.
    meets_others: bool = False
    # False where the map is made beside the list, which others still need.
    in_place: bool = True
    # None if each element was its own key.
    old_key: OldKeyRule | None = None
    depth: int = 0

    def old_key_of(self, element: Expr) -> Expr:
        return self.old_key.of(element) if self.old_key else element


# Gives a map that has the elements of a list or a set as its values.
AsMap = Callable[[Expr, Around], Expr]


class KeyPair(NamedTuple):
    """An old key and its new one, in terms of the variables of `iteration` if there is one."""

    old: Expr
    new: Expr
    iteration: Iteration | None = None


class Keying:
    """The working state of one fix that changes instance keys: its editor, the keys used so far, and its claims."""

    def __init__(self, project: Project, inputs: InputStyle, adds_attributes: bool) -> None:
        """Start a change of keys. `adds_attributes` allows adding the loop's key to objects that a loop builds."""
        self.project = project
        self.inputs = inputs
        self.adds_attributes = adds_attributes
        self.editor = Editor(project)
        self.labels = Labels()
        self.claims: list[Claim] = []
        self.pairs: list[KeyPair] = []
        # Sentences about the inputs and outputs that change.
        self.interface_changes: list[str] = []

    def new_key_for(self, old: Expr) -> Expr | None:
        """Return an expression for the new key of the instance that had the key `old`, if the code spells one."""
        _, steps = split_access(through_locals(old))
        for pair in self.pairs:
            if pair.iteration is None:
                if same(pair.old, old):
                    return old if pair.new is pair.old else pair.new
                continue
            for key in steps:
                variables = [(pair.iteration.key, key), (pair.iteration.value, Access(pair.iteration.source, key))]
                if same(substituted(pair.old, variables), old) and not varies(new := substituted(pair.new, variables)):
                    return new
                if same(substituted(pair.old, variables[1:]), old) and is_variable(pair.new, pair.iteration.key):
                    return key
                if same(substituted(pair.old, [(pair.new, key)]), old):
                    return key
        return None
