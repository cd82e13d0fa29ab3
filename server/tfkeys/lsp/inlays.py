"""Inlay hints: how many instances each `count` and `for_each` makes."""

from contextlib import suppress

from lsprotocol import types

from tfkeys.checks.display import instance_count
from tfkeys.config.module import REPETITION, address_of
from tfkeys.lsp.positions import Positions
from tfkeys.planning.instances import expansion
from tfkeys.planning.modules import scopes_of
from tfkeys.planning.scopes import Scope
from tfkeys.values.errors import LimitError
from tfkeys.workspace.inspection import modules_in
from tfkeys.workspace.workspace import Workspace


def inlay_hints(workspace: Workspace, positions: Positions, path: str, visible: types.Range) -> list[types.InlayHint]:
    file, lines = workspace.documents.parsed(path), workspace.documents.lines(path)
    scopes: list[Scope] = []
    with suppress(LimitError):
        scopes = [scope for _, module in modules_in(workspace, path) for scope, _ in scopes_of(module)]
    hints = []
    for block in file.body.blocks if file and scopes else ():
        address = address_of(block)
        attribute = next((block.attributes[name] for name in REPETITION if name in block.attributes), None)
        if address is None or attribute is None:
            continue
        position = positions.position(lines, attribute.place.span.end)
        if visible.start.line <= position.line <= visible.end.line:
            counts = [count for scope in scopes if (count := instance_count(expansion(scope, address))) is not None]
            if len(counts) == len(scopes):
                low, high = min(counts), max(counts)
                label = f"{low:,} instance{'s' * (low != 1)}" if low == high else f"{low:,} to {high:,} instances"
                hints.append(types.InlayHint(position, label, padding_left=True))
    return hints
