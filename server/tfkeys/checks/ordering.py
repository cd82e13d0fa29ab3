"""Works out which error Terraform would report first, and which it would reach only after that one is fixed."""

from collections.abc import Collection, Sequence

from tfkeys.checks.selection import Spot, rests_on_gap, spot_of
from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.config.module import CALL_ARGUMENTS
from tfkeys.evaluation.graph import Vertex, ancestors, upstream
from tfkeys.evaluation.scopes import Module, called_module
from tfkeys.rules import RULE_FOR
from tfkeys.rules.rule import ERROR
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind


def errors_ahead(errors: Sequence[PlanError], invalid: Collection[Spot]) -> dict[int, PlanError]:
    """For each error that Terraform would not reach, return the earlier error at which it stops, keyed by index
    in `errors`.
    """
    certain = [error for error in errors if error.conditional_on is None and RULE_FOR[error.kind].level == ERROR]
    # Validation comes first. If it fails, nothing is planned.
    first = [error for error in certain if spot_of(error) in invalid] or certain
    reached = {*map(spot_of, first), *invalid}
    by_vertex = {vertex_of(error): error for error in reversed(first)}
    waiting = {at for at, error in enumerate(errors) if rests_on_gap(error)} if first is certain else set()
    head_of = _heads([vertex_of(error) for error in (*first, *(errors[at] for at in sorted(waiting)))])
    leader = next((error for vertex, error in reversed(by_vertex.items()) if vertex not in head_of), None)
    ahead = {}
    for position, error in enumerate(errors):
        vertex = vertex_of(error)
        if vertex in head_of:
            head = by_vertex.get(head_of[vertex])
        elif spot_of(error) in reached:
            # Nothing waits behind a warning, but a warning may wait behind an error.
            above = () if vertex in by_vertex or not first else ancestors([vertex])
            head = next(
                (by_vertex.get(head_of.get(ancestor, ancestor)) for ancestor in above if ancestor in by_vertex), None
            )
        elif first is not certain:
            head = leader
        else:
            head = by_vertex.get(vertex) if position in waiting else None
        if head:
            ahead[position] = head
    return ahead


def follows_from_refused_value(error: PlanError, ahead: PlanError | None) -> bool:
    """Return whether an error comes from a variable that already fails its `validation`, and so needs no
    finding of its own.
    """
    if error.site or ahead is None or ahead.kind is not ErrorKind.FAILED_VALIDATION:
        return False
    return vertex_of(ahead) in ancestors(upstream(*vertex_of(error)))


def vertex_of(error: PlanError) -> Vertex:
    """Return the node of the dependency graph at which Terraform meets an error."""
    module, address = error.scope.module, error.address
    # Terraform evaluates each argument of a call as the variable that it sets.
    is_argument = error.attribute.name not in CALL_ARGUMENTS and error.kind is not ErrorKind.UNKNOWN_ARGUMENT
    if address.kind is AddressKind.MODULE and is_argument:
        child = called_module(module, address)
        if isinstance(child, Module):
            return child, variable_address(error.attribute.name)
    return module, address


def _heads(failing: Sequence[Vertex]) -> dict[Vertex, Vertex]:
    """Map each failing block that depends on another failing block to the first failing block of that chain."""
    faulty = set(failing)
    if len(faulty) < 2:
        return {}
    # The head at or above each vertex. None also stands for "being visited", which ends a cycle.
    found: dict[Vertex, Vertex | None] = {}
    for start in failing:
        stack = [] if start in found else [(start, iter(upstream(*start)))]
        found.setdefault(start, None)
        while stack:
            vertex, above = stack[-1]
            following = None if found[vertex] else next(above, None)
            if following is None:
                stack.pop()
                found[vertex] = found[vertex] or (vertex if vertex in faulty else None)
                if stack:
                    found[stack[-1][0]] = found[vertex]
            elif following in found:
                found[vertex] = found[following]
            else:
                found[following] = None
                stack.append((following, iter(upstream(*following))))
    return {vertex: head for vertex in faulty if (head := found[vertex]) and head != vertex}
