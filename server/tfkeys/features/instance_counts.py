"""Counts the instances that each `count` and `for_each` of a file makes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tfkeys.checks.display import instance_count
from tfkeys.config.module import REPETITION, address_of
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.features.analysis import Analysis
from tfkeys.features.values.evaluations import MAX_ROOTS
from tfkeys.values.errors import LimitError


class InstanceCount(NamedTuple):
    # Where the `count` or `for_each` ends.
    offset: int
    # Over all the calls of its module.
    fewest: int
    most: int


def instance_counts(analysis: Analysis, path: str, lines: range) -> Iterator[InstanceCount]:
    """Yield how many instances each `count` or `for_each` on these lines makes, where that is certain.

    Lines count from 0.
    """
    snapshot = analysis._snapshot
    file = snapshot.files.parsed(path)
    scopes: list[Scope] = []
    with suppress(LimitError):
        modules = snapshot.modules_in(os.path.dirname(path), snapshot.roots_using(path)[:MAX_ROOTS])
        scopes = [scope for _, module in modules for scope, _ in scopes_of(module)]
    if not (file and scopes):
        return
    for block in file.body.blocks:
        address = address_of(block)
        attribute = next((block.attributes[name] for name in REPETITION if name in block.attributes), None)
        if address and attribute and analysis.lines(path).position(end := attribute.place.span.end)[0] in lines:
            counts = [count for scope in scopes if (count := instance_count(expansion(scope, address))) is not None]
            if len(counts) == len(scopes):
                yield InstanceCount(end, min(counts), max(counts))
