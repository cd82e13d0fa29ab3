"""Completion of the attributes and keys that a value really has."""

from lsprotocol import types

from tfkeys.features.analysis import Analysis
from tfkeys.features.values.completion import completions_at
from tfkeys.lsp.positions import Positions

TRIGGERS = [".", '"']


def completion_list(
    analysis: Analysis, positions: Positions, path: str, position: types.Position
) -> types.CompletionList:
    lines = analysis.lines(path)
    found = completions_at(analysis, path, positions.offset(lines, position))
    items = [
        types.CompletionItem(
            label=item.key,
            kind=types.CompletionItemKind.Field,
            # Editors show this beside every key, and `detail` beside the selected one.
            label_details=types.CompletionItemLabelDetails(item.caveat and f" ({item.caveat})", item.values),
            detail=item.values + (item.caveat and f" ({item.caveat})"),
            # An editor matches this against the text that the edit replaces, which may begin with the dot.
            filter_text="." * lines.text.startswith(".", item.start) + item.key,
            text_edit=types.TextEdit(positions.between(lines, item.start, item.end), item.text),
        )
        for item in found.items
    ]
    return types.CompletionList(found.is_partial, items)
