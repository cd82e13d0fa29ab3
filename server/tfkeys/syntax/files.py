"""Parses a file into its blocks and attributes, and reuses the definitions that an edit did not touch."""

from tfkeys.syntax.outline import Attribute, Block, Problem, SourceFile
from tfkeys.syntax.places import Anchor, Span
from tfkeys.syntax.scanner import scan_item, skip_space
from tfkeys.syntax.tokens import MAX_FAULTS, ParseError, TooDeep

# Each local, and each argument of a call, is a definition of its own: an edit to one leaves the others valid.
_SPLIT = ("locals", "module")


def parse_file(path: str, text: str, previous: SourceFile | None = None, check: bool = True) -> SourceFile:
    """Parse a Terraform file. Syntax errors are listed in the result's `problems`, and are never raised.

    Without `check`, errors inside expressions are not looked for. `previous` is the same file before an edit. Its
    unchanged definitions are moved into the result, so the caller must not use `previous` again.
    """
    if path.endswith(".json"):
        from tfkeys.syntax.json_files import parse_json_file

        return parse_json_file(path, text)
    body = Block("", (), Anchor(path, 0), 0, 0)
    problems: list[tuple[int, int, bool, Problem]] = []
    reusable = _Reusable(previous)
    offset = skip_space(text, 0)
    while offset < len(text) and len(problems) < MAX_FAULTS:
        item: Attribute | Block | None = reusable.block_at(text, offset)
        if isinstance(item, Block):
            end, fault = offset + item.end, None
        else:
            item, end, fault = scan_item(path, text, offset, check)
            if isinstance(item, Block) and item.type in _SPLIT:
                item.attributes = {
                    name: reusable.attribute(item, attribute) for name, attribute in item.attributes.items()
                }
        if isinstance(item, Block):
            body.blocks.append(item)
        elif item and body.attributes.setdefault(item.name, item) is not item:
            fault = ParseError(f"{item.name} is set twice", offset)
        if fault:
            problems.append((offset, end, item is None, problem_at(path, text, fault)))
        offset = skip_space(text, end)
    return SourceFile(path, text, body, _first_of_each_run(text, problems))


def problem_at(path: str, text: str, fault: ParseError) -> Problem:
    """Turn a parse error into a Problem that marks one visible character of the file."""
    start = max(min(fault.offset, len(text) - 1), 0)
    # A fault at the end of a line is shown on the last character before it.
    while start and text[start] in "\r\n":
        start -= 1
    return Problem(Span(path, start, min(start + 1, len(text))), fault.message, isinstance(fault, TooDeep))


def _first_of_each_run(text: str, problems: list[tuple[int, int, bool, Problem]]) -> list[Problem]:
    """Drop each syntax error that is only unreadable text directly after another error, which probably caused it."""
    ends = {skip_space(text, end) for _, end, _, _ in problems}
    return [problem for start, _, formless, problem in problems if not (formless and start in ends)]


class _Reusable:
    def __init__(self, previous: SourceFile | None) -> None:
        self._blocks: dict[str, list[tuple[str, Block]]] = {}
        self._attributes: dict[object, Attribute] = {}
        if previous is None:
            return
        blocks = previous.body.blocks
        limits = [block.anchor.offset for block in blocks[1:]] + [len(previous.text)]
        for block, limit in zip(blocks, limits, strict=False):
            start = block.anchor.offset
            # The line end is part of the text, so that anything typed after the brace counts as a change.
            text = previous.text[start : previous.text.find("\n", start + block.end) + 1]
            if text and not any(start <= problem.span.start <= limit for problem in previous.problems):
                self._blocks.setdefault(text[: text.find("\n")], []).append((text, block))
            if block.type in _SPLIT:
                self._attributes.update(
                    {_identity(block, attribute): attribute for attribute in block.attributes.values()}
                )

    def block_at(self, text: str, offset: int) -> Block | None:
        if not self._blocks:
            return None
        candidates = self._blocks.get(text[offset : text.find("\n", offset)], [])
        for position, (old_text, block) in enumerate(candidates):
            if not text.startswith(old_text, offset):
                continue
            own_anchors = list(block.attributes.values()) if block.type in _SPLIT else []
            if any(self._attributes.get(_identity(block, attribute)) is not attribute for attribute in own_anchors):
                continue
            del candidates[position]
            for attribute in own_anchors:
                del self._attributes[_identity(block, attribute)]
                attribute.anchor.offset += offset - block.anchor.offset
            block.anchor.offset = offset
            return block
        return None

    def attribute(self, block: Block, scanned: Attribute) -> Attribute:
        """Return the attribute from before the edit if it is unchanged.

        Otherwise give `scanned` its own anchor and return it.
        """
        start = scanned.anchor.offset + scanned.start
        if kept := self._attributes.pop(_identity(block, scanned), None):
            kept.anchor.offset = start
            return kept
        scanned.anchor = Anchor(scanned.anchor.path, start)
        scanned.start, scanned.value_start = 0, scanned.value_start - scanned.start
        return scanned


def _identity(block: Block, attribute: Attribute) -> object:
    return *block.labels, attribute.name, attribute.value_start - attribute.start, attribute.text
