"""Defines `ArgumentEdit`, which each replacement rule receives, and the rules that many arguments share.

A rule takes an `ArgumentEdit` whose value differs, or may differ. It returns True if the edit replaces the resource,
False if it is made in place, and None if that cannot be told. For example:

    "aws_sagemaker_notebook_instance": {"volume_size": lambda edit: edit.new < edit.old}

Values are plain Python data. Reading one that tfkeys lacks ends the rule with "cannot tell", so a rule need not check.
"""

import re
from collections.abc import Callable, Collection
from typing import Any

from tfkeys.engines import Version
from tfkeys.providers.schema import IGNORED, IN_PLACE, REPLACES, VARIES
from tfkeys.values.cases import leaves
from tfkeys.values.sameness import Sameness, any_of, sameness
from tfkeys.values.value import HAS_UNKNOWN, MAY_BE_UNKNOWN, Value


class _NotAtHand(Exception):
    """Raised when a rule reads a value that tfkeys lacks, which makes the rule's answer "cannot tell"."""


class Disregarded(Exception):
    """A rule raises this to say that the provider plans no change at all."""


class ArgumentEdit:
    """One argument's old and new value, each with its default filled in, and a way to the other arguments."""

    def __init__(self, old: Value, new: Value, other: Callable[[str, bool], Value], version: Version | None) -> None:
        self.old_value, self.new_value = old, new
        self._other, self._version = other, version

    @property
    def old(self) -> Any:
        return _plain(self.old_value)

    @property
    def new(self) -> Any:
        return _plain(self.new_value)

    @property
    def was_set(self) -> bool:
        """Return whether the old value is anything but null, "", 0, false or empty. It need not be known for that."""
        return _is_set(self.old_value)

    @property
    def is_set(self) -> bool:
        return _is_set(self.new_value)

    def before(self, path: str) -> Any:
        """Return the old value of another argument, given its dotted path from the top of the resource."""
        return _plain(self._other(path, False))

    def after(self, path: str) -> Any:
        return _plain(self._other(path, True))

    def of(self, path: str) -> "ArgumentEdit":
        """Return the edit of another argument, which may be unchanged."""
        return ArgumentEdit(self._other(path, False), self._other(path, True), self._other, self._version)

    @property
    def differs(self) -> bool:
        return not _decided(sameness(self.old_value, self.new_value))

    @property
    def growth(self) -> int:
        """Return how many more elements or blocks the new value has than the old."""
        return len(_elements(self.new_value)) - len(_elements(self.old_value))

    @property
    def kept(self) -> int:
        """Return how many of the old elements or blocks the new value still has."""
        news = _elements(self.new_value)
        return sum(_decided(any_of(sameness(old, new) for new in news)) for old in _elements(self.old_value))

    @property
    def loses_an_element(self) -> bool:
        return self.growth < 0 or self.kept < len(_elements(self.old_value))

    def is_before(self, *release: int) -> bool:
        """Return whether the user's provider is older than a release."""
        return self._version is not None and self._version < release


ChangeRule = Callable[[ArgumentEdit], bool | None]


def judged(rule: ChangeRule, edit: ArgumentEdit) -> str:
    """Run a replacement rule on an edit, and return its answer as one of the verdicts REPLACES, IN_PLACE,
    IGNORED or VARIES.
    """
    try:
        replaces = rule(edit)
    except Disregarded:
        return IGNORED
    except (_NotAtHand, TypeError, ValueError, AttributeError, LookupError, ArithmeticError):
        # The others come from a value of a kind that the provider would reject, such as a size that is no number.
        return VARIES
    return VARIES if replaces is None else REPLACES if replaces else IN_PLACE


def is_empty(value: Value) -> bool:
    """Return whether a value is null, "", 0, false or an empty collection, which the older SDK cannot tell apart."""
    return not value.unresolved and not value.data


def _is_set(value: Value) -> bool:
    cases = {not is_empty(case) for case in leaves(value)}
    # A provider reads an unknown as empty. Only text that is built from other resources is sure not to be empty.
    if len(cases) > 1 or (
        value.unresolved and (value.kind != "string" or value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN))
    ):
        raise _NotAtHand
    return cases.pop()


def _plain(value: Value) -> Any:
    if value.unresolved:
        raise _NotAtHand
    if isinstance(value.data, dict):
        return {key: _plain(item) for key, item in value.data.items()}
    return [_plain(item) for item in value.data] if isinstance(value.data, tuple) else value.data


def _elements(value: Value) -> list[Value]:
    if value.unresolved or value.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
        raise _NotAtHand
    return list(value.parts)


def _decided(outcome: Sameness) -> bool:
    if outcome is Sameness.CANNOT_TELL:
        raise _NotAtHand
    return outcome is Sameness.SAME


def always(edit: ArgumentEdit) -> bool:
    """The rule that any change replaces the resource.

    It is for an argument with exceptions so narrow, such as just after an import, that measuring may have hit one.
    """
    return True


def never(edit: ArgumentEdit) -> bool:
    """The rule that no change replaces the resource.

    It is for an argument that could not be measured by changing it alone.
    """
    return False


def cannot_tell(edit: ArgumentEdit) -> None:
    """The rule that gives no answer, for an argument about which the provider asks the cloud, or that has no
    rule yet.
    """


def when_removed(edit: ArgumentEdit) -> bool:
    """The rule that removing, emptying or turning off the argument or block replaces the resource."""
    return not edit.is_set and edit.was_set


def when_added(edit: ArgumentEdit) -> bool:
    """Return whether the argument was unset and now is set."""
    return not edit.was_set and edit.is_set


def when_added_or_removed(edit: ArgumentEdit) -> bool:
    """Return whether the argument goes from unset to set, or from set to unset."""
    return edit.was_set != edit.is_set


def once_set(edit: ArgumentEdit) -> bool:
    """The rule that the argument can be added in place, but that any later change replaces the resource."""
    return edit.was_set


def when_changed_to_a_value(edit: ArgumentEdit) -> bool:
    """The rule that setting the argument to any new value replaces the resource, while removing it is done in place."""
    return edit.is_set


def when_smaller(edit: ArgumentEdit) -> bool:
    """Return whether the argument's new number is smaller than its old one. Unset counts as 0."""
    return bool((edit.new or 0) < (edit.old or 0))


def when_an_element_goes(edit: ArgumentEdit) -> bool:
    return edit.loses_an_element


def when_downgraded(edit: ArgumentEdit) -> bool:
    """Return whether the argument's new version number is lower than its old one."""
    return version_of(edit.new) < version_of(edit.old)


def version_of(text: str) -> list[int]:
    """Return the numbers in a version such as "7.1" or "REDIS_6_X", where an x stands for the latest."""
    return [int(part) if part.isdigit() else 9999 for part in re.findall(r"\d+|(?<=[._])[xX]\b", text)]


def when_leaving(*choices: str) -> ChangeRule:
    """Make the rule that the resource is replaced when the value goes from one of `choices` to anything else."""
    return lambda edit: edit.old in choices and edit.new not in choices


def when_entering_or_leaving(*choices: str) -> ChangeRule:
    """Make the rule that the resource is replaced when the value starts or stops being one of `choices`."""
    return lambda edit: (edit.old in choices) != (edit.new in choices)


def when_going(start: Collection[str], end: Collection[str]) -> ChangeRule:
    """Make the rule that the resource is replaced when the value goes from one of `start` to one of `end`."""
    return lambda edit: edit.old in start and edit.new in end


def unless_going(start: Collection[str | None], end: Collection[str | None]) -> ChangeRule:
    """Make the rule that any change replaces the resource, except one from a value in `start` to a value in `end`."""
    return lambda edit: not (edit.old in start and edit.new in end)


def when_lower_in(*order: str) -> ChangeRule:
    """Make the rule that the resource is replaced when the value moves to an earlier entry of `order`."""
    return lambda edit: order.index(edit.new) < order.index(edit.old)
