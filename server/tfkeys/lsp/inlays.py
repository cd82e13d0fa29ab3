"""Inlay hints: how many instances each `count` and `for_each` makes."""

from lsprotocol import types

from tfkeys.features.analysis import Analysis
from tfkeys.features.data import counted
from tfkeys.features.instance_counts import instance_counts
from tfkeys.lsp.positions import Positions


def inlay_hints(analysis: Analysis, positions: Positions, path: str, visible: types.Range) -> list[types.InlayHint]:
    hints = []
    for offset, fewest, most in instance_counts(analysis, path, range(visible.start.line, visible.end.line + 1)):
        label = counted(most, "instance") if fewest == most else f"{fewest:,} to {most:,} instances"
        hints.append(types.InlayHint(positions.position(analysis.lines(path), offset), label, padding_left=True))
    return hints
