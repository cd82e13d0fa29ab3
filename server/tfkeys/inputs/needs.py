"""Describes what a module needs of an input at plan time, and puts that into words."""

from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

from tfkeys.checks.model import Location
from tfkeys.inputs.parts import Choice, Choices, Part, Size
from tfkeys.syntax.quoting import quoted
from tfkeys.values.value import Value
from tfkeys.wording import as_sentence

DEPENDS_ON = "depends_on"
_MAX_CLAUSES = 3


class Requirement(Enum):
    """What a module can require of an input, such as that its keys are known at plan time. The strongest comes first.

    The values appear in JSON output.
    """

    VALUE = "value"
    ELEMENTS = "elements"
    KEYS = "keys"
    LENGTH = "length"
    NULLNESS = "nullness"
    NOTHING_SENSITIVE = "nothing-sensitive"
    NOT_SENSITIVE = "not-sensitive"
    NO_DEPENDS_ON = "no-depends-on"

    @property
    def is_about_secrecy(self) -> bool:
        return self in (Requirement.NOTHING_SENSITIVE, Requirement.NOT_SENSITIVE)


_SUBJECTS = {
    Requirement.VALUE: "{}",
    Requirement.ELEMENTS: "every element of {}",
    Requirement.KEYS: "the keys of {}",
    Requirement.LENGTH: "the length of {}",
    Requirement.NULLNESS: "whether {} is null",
    Requirement.NOTHING_SENSITIVE: "any part of {}",
    Requirement.NOT_SENSITIVE: "{}",
}


class InputUse(NamedTuple):
    location: Location
    address: str
    argument: str
    # Other inputs' values with which it fails. Empty if their defaults will do.
    when: str


class Need(NamedTuple):
    path: str
    requirement: Requirement
    places: tuple[InputUse, ...]
    # How likely a caller is to pass something unknown there: see `likelihood.likelihood`.
    likelihood: int = 0

    @property
    def rank(self) -> tuple[int, bool, int]:
        """Return a sort key for requirements: the likeliest first, then those that fail with the defaults, then
        the outermost.
        """
        return -self.likelihood, all(place.when for place in self.places), self.path.count(".")

    def subject(self, quote: str = "") -> str:
        return _SUBJECTS[self.requirement].format(f"{quote}{self.path}{quote}")

    @property
    def sentence(self) -> str:
        if self.requirement is Requirement.NO_DEPENDS_ON:
            return "the depends_on of a call to this module must not name anything with pending changes"
        if self.requirement is Requirement.NOTHING_SENSITIVE:
            return f"no part of {self.path} may be sensitive"
        demand = "not be sensitive" if self.requirement.is_about_secrecy else "be known at plan time"
        return f"{self.subject()} must {demand}"


def strongest(needs: Sequence[Need]) -> list[Need]:
    """Drop each requirement on an input that a stronger one implies.

    `needs` must be sorted by path, then by strength.
    """
    kept: list[Need] = []
    for need in needs:
        if not any(_implies(other, need) for other in kept):
            kept.append(need)
    return kept


def _implies(first: Need, second: Need) -> bool:
    if first.requirement.is_about_secrecy != second.requirement.is_about_secrecy:
        return False
    covers_parts = first.requirement in (Requirement.VALUE, Requirement.ELEMENTS, Requirement.NOTHING_SENSITIVE)
    return first.path == second.path or (covers_parts and second.path.startswith((f"{first.path}.", f"{first.path}[")))


def summary(needs: Sequence[Need]) -> str:
    """Put what a module needs of one input into a single sentence.

    It mentions sensitivity only if there is nothing else.
    """
    main = [
        need for need in strongest(needs) if need.requirement.is_about_secrecy == needs[0].requirement.is_about_secrecy
    ]
    first = main[0].places[0]
    site = f"the {first.argument} of {first.address}"
    if others := len({(place.address, place.location) for need in needs for place in need.places}) - 1:
        site += f" and {others} more block{'s' * (others > 1)}"
    if main[0].requirement is Requirement.NO_DEPENDS_ON:
        verb = "need" if others else "needs"
        return as_sentence(f"{main[0].sentence}, because that delays reading a data source that {site} {verb}")
    if len(main) == 1 or main[0].requirement.is_about_secrecy:
        claim = main[0].sentence
    else:
        subjects = [need.subject() for need in main[:_MAX_CLAUSES]]
        if len(main) > _MAX_CLAUSES:
            subjects.append(f"{len(main) - _MAX_CLAUSES} more of its parts")
        claim = f"{', '.join(subjects[:-1])} and {subjects[-1]} must be known at plan time"
    plural = len(main) > 1 or main[0].requirement is Requirement.KEYS
    return as_sentence(f"{claim}, because {site} {'use' if others else 'uses'} {'them' if plural else 'it'}")


def condition(witness: Choices, secret: Collection[str]) -> str:
    """Describe in words the values of the other inputs under which a failure happens."""
    innermost = [part for part in witness if not any(part in other.lineage[:-1] for other in witness)]
    shown = [part for part in witness if part in innermost or isinstance(witness[part], Size)]
    return " and ".join(f"{part.path} {_described(part, witness[part], secret)}" for part in shown)


def _described(part: Part, choice: Choice, secret: Collection[str]) -> str:
    if isinstance(choice, Size):
        return f"has {choice.elements} element{'s' * (choice.elements != 1)}" if choice.elements else "is empty"
    if isinstance(choice, Value) and part.lineage[0].name not in secret:
        if isinstance(choice.data, str):
            return f"is {quoted(choice.data)}"
        return "is null" if choice.is_null else f"is {str(choice.data).lower()}"
    return "is true" if part.kind == "bool" and not isinstance(choice, Value) else "is set"
