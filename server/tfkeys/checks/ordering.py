"""Terraform's order of work: which error it reaches first, and which wait behind it."""

from collections.abc import Sequence

from tfkeys.planning.graph import Vertex, upstream


def heads(failing: Sequence[Vertex]) -> dict[Vertex, Vertex]:
    """For each failing block that is downstream of another, the failing block at the head of its chain."""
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
