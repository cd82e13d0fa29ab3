"""Evaluates `condition ? a : b`. Both branches are evaluated, since together they decide the type."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from tfkeys.engines import Behaviour
from tfkeys.evaluation.expressions import failed_branches
from tfkeys.evaluation.expressions.constructors import as_condition
from tfkeys.evaluation.expressions.operators import bounds
from tfkeys.syntax import nodes
from tfkeys.values.cases import assume, either, has_cases
from tfkeys.values.convert import convert
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.provenance import CauseKind
from tfkeys.values.sets import has_uncertain_length
from tfkeys.values.types import ANY, COLLECTIONS, PRIMITIVES, Type, set_of
from tfkeys.values.unify import unify
from tfkeys.values.unresolved import blocked, length_bounds, unrefined
from tfkeys.values.value import HAS_OPAQUE, Refinement, Value, merge_marks, null, opaque, tuple_value

if TYPE_CHECKING:
    from tfkeys.evaluation.expressions.evaluator import Evaluator


def conditional(evaluator: Evaluator, node: nodes.Conditional) -> Value:
    """Evaluate `condition ? a : b`. An error in a branch counts only if that branch is taken."""
    condition = evaluator.evaluate(node.condition)
    evaluator.unchecked_operations += condition.is_opaque
    branches, failures = [], {}
    for truth, branch in ((True, node.if_true), (False, node.if_false)):
        if condition.data is (not truth) and (unused := failed_branches.value_if_it_plainly_fails(evaluator, branch)):
            branches.append(unused)
            continue
        checkpoint = evaluator.checkpoint()
        try:
            branches.append(evaluator.evaluate(branch))
        except EvalError as error:
            # It counts only if the branch is taken.
            failures[truth] = error.bare()
            branches.append(failed_branches.failed_branch_value(evaluator, branch))
        if condition.data is (not truth):
            evaluator.forget_failures_since(checkpoint)
        elif len(evaluator.possible_errors) > checkpoint[1]:
            errors = evaluator.possible_errors[checkpoint[1] :]
            evaluator.possible_errors[checkpoint[1] :] = [
                possible for possible in errors if _can_meet(possible, condition, truth)
            ]
    is_settled = type(condition.data) is bool and not condition.marks and condition.data not in failures
    if is_settled and (plain := _plain_choice(evaluator, *(branches if condition.data else branches[::-1]))):
        return plain
    return BranchPicker(evaluator, node, failures).decide(condition, *branches)


def _plain_choice(evaluator: Evaluator, taken: Value, other: Value) -> Value | None:
    """Return the branch that is taken if the other has no effect on it, as when both are strings or the other is null.

    Otherwise return None.
    """
    if taken.marks or other.marks or taken.is_opaque or other.is_opaque or (taken.flags and not evaluator.refines):
        return None
    return taken if other.kind == "any" or (other.kind == taken.kind and taken.kind in PRIMITIVES) else None


def _can_meet(error: EvalError, condition: Value, truth: bool) -> bool:
    """Return whether a possible error in a branch can really happen when the condition selects that branch.

    In `var.on ? aws_vpc.main[0].id : null` it cannot, if `var.on` also decides whether the instance exists.
    """
    if condition.is_unknown:
        return False
    if error.case is None or not condition.is_opaque:
        return True
    choice, position = error.case
    if choice is condition.data:
        return truth is (position == 0)
    return assume(condition, choice, position).data is not (not truth)


class BranchPicker:
    """Picks between the values of a conditional's branches. `failures` holds the error of each branch that failed."""

    def __init__(self, evaluator: Evaluator, node: nodes.Conditional, failures: dict[bool, EvalError]) -> None:
        self._evaluator = evaluator
        self._node = node
        self._failures = failures

    def decide(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        # Terraform does not look at the type of an unknown condition.
        if not condition.is_unknown:
            condition = self._evaluator.checked(as_condition, condition, self._node.condition)
        if condition.is_opaque:
            result = self._every_way(condition, if_true, if_false)
        elif condition.is_unknown:
            result = self._evaluator.each_case(
                self._node, lambda *branches: self._unknown(condition, *branches), if_true, if_false
            )
        else:
            result = self._known(condition.data, if_true, if_false)
        marking = Behaviour.UNKNOWN_CONDITION_MARKS_RESULT if condition.is_unknown else Behaviour.CONDITION_MARKS_RESULT
        if self._evaluator.engine.has(marking):
            return result.marked(merge_marks(condition.marks, merge_marks(if_true.marks, if_false.marks)))
        return result

    def _every_way(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        data = condition.data
        choice = data.choice if has_cases(condition) else data
        results, errors = [], []
        for position, case in enumerate(data.cases or (True, False)):
            branches = assume(if_true, choice, position), assume(if_false, choice, position)
            try:
                results.append(self._known(case, *branches) if isinstance(case, bool) else self.decide(case, *branches))
            except EvalError as error:
                errors.append((position, error.bare()))
                results.append(opaque(ANY, data.cause))
        if len(errors) == len(results):
            raise errors[0][1]
        for position, failure in errors:
            failure.case = choice, position
            self._evaluator.locate(failure, self._node)
            self._evaluator.may_fail(failure, data.cause)
        return either(data.cause, results, choice)

    def _known(self, truth: bool, if_true: Value, if_false: Value) -> Value:
        if truth in self._failures:
            raise self._failures[truth]
        branches = (if_true, if_false) if truth else (if_false, if_true)
        return self._evaluator.each_case(self._node, self._take, *branches, monotonic=True)

    def _shared_type(self, first: Value, second: Value) -> Type:
        try:
            return shared_type(first, second)
        except EvalError as error:
            self._evaluator.locate(error, self._node.if_true)
            raise

    def _take(self, taken: Value, other: Value) -> Value:
        if other.is_opaque and other.kind == "any" and taken.kind == "tuple":
            # Had the other branch been a set, this one would have become a set too.
            try:
                as_set = convert(taken, set_of(ANY))
            except EvalError:
                return taken
            cause = self._evaluator.cause(CauseKind.UNSUPPORTED, "the type of the other branch", self._node)
            return either(cause, (taken, as_set))
        result = convert(taken, self._shared_type(taken, other))
        return result if self._evaluator.refines else unrefined(result)

    def _unknown(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        type_ = self._shared_type(if_true, if_false)
        refinement = Refinement()
        if self._evaluator.refines:
            if if_true.is_null and if_false.is_null:
                return null(type_)
            refinement = _covering(if_true, if_false)
        result = blocked(type_, condition, refinement=refinement)
        if if_true.is_opaque or if_false.is_opaque:
            return _with_opaque_branch(result, if_true, if_false)
        return self._evaluator.spread(
            result, CauseKind.CONDITION, "it is the condition, so the result is unknown", self._node.condition
        )


def shared_type(first: Value, second: Value) -> Type:
    """Return the type to which a conditional converts its two results. Raise EvalError if there is none."""
    # Only a plain `null` takes the type of the other result. A sensitive one does not.
    if first.kind == "any" and first.is_null and not first.marks:
        return second.type
    if second.kind == "any" and second.is_null and not second.marks:
        return first.type
    if "any" in (first.kind, second.kind):
        return ANY
    shared = unify((first.type, second.type))
    if shared is None and not (first.flags | second.flags) & HAS_OPAQUE:
        both = tuple_value((first, second))
        raise EvalError(
            ErrorKind.INCONSISTENT_BRANCHES,
            "the two results of this conditional cannot be converted to one type",
            subject=both,
        )
    return shared or ANY


def _covering(first: Value, second: Value) -> Refinement:
    """Return what is certain of a conditional's result whichever branch is taken, such as "not null" or a range."""
    not_null = first.never_null and second.never_null
    if first.is_null or second.is_null or first.type != second.type:
        return Refinement(not_null)
    if first.kind == "number":
        ends = (*bounds(first), *bounds(second))
        low, high = (None if isinstance(end, float) else end for end in (min(ends), max(ends)))
        return Refinement(not_null, "", low, high)
    if first.kind in COLLECTIONS and not (has_uncertain_length(first) or has_uncertain_length(second)):
        (low, high), (other_low, other_high) = length_bounds(first), length_bounds(second)
        most = max(math.inf if high is None else high, math.inf if other_high is None else other_high)
        return Refinement(not_null, "", min(low, other_low), None if isinstance(most, float) else most)
    return Refinement(not_null)


def _with_opaque_branch(result: Value, if_true: Value, if_false: Value) -> Value:
    """Weaken a conditional's unknown result to "perhaps unknown", because tfkeys lacks the value of one branch.

    Terraform has that value, so it may refine the result, or find that both branches are the same.
    """
    hidden, other = (if_true, if_false) if if_true.is_opaque else (if_false, if_true)
    if other.kind in ("string", "bool", "tuple", "object") and hidden.never_null:
        return result
    return either(hidden.data.cause, (result, opaque(result.type, hidden.data.cause)))
