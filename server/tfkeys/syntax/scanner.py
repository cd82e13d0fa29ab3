"""Finds blocks and attributes without parsing expressions, and carries on past a half-typed line."""

from tfkeys.backports import re
from tfkeys.syntax.expressions import Parser, parse_expression
from tfkeys.syntax.nodes import Broken, Literal
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Anchor
from tfkeys.syntax.templates import TemplateReader
from tfkeys.syntax.tokens import (
    ANY_SPACE,
    INLINE_SPACE,
    MAX_FAULTS,
    MAX_NESTING,
    NAME,
    ParseError,
    TooDeep,
    check_encoding,
    check_name,
)

_STRING = r'"(?:[^"\\\n$%]++|\\.|\$\{[^"{}\n#/]*+\}|[$%](?!\{))*+"'
_FLAT = rf'(?:[^"()\[\]{{}}#/<\r\n]++|{_STRING}|/(?![/*])|<(?!<))'
_RUN = re.compile(rf"(?:{_FLAT}|\({_FLAT}*+\)|\[{_FLAT}*+\]|\{{\}})*+").match
_SPACE = re.compile(ANY_SPACE).match
_INLINE_SPACE = re.compile(INLINE_SPACE).match
_ITEM = re.compile(rf"({NAME}){INLINE_SPACE}(=(?![=>]){INLINE_SPACE})?").match
# Most lines of a block: an ASCII name, and a value with no comment or nested bracket. One match reads them.
_PLAIN_LINE = re.compile(r"[ \t\r\n]*+([A-Za-z_][A-Za-z0-9_-]*+) *+= *+(?![=>\t])").match
_LABEL = re.compile(rf'({NAME}|"(?:[^"\\\n]|\\.)*+"){INLINE_SPACE}').match
_INDENT = re.compile(r"[ \t]*").match
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
NEXT_DEFINITION = re.compile(
    r'^(?:(?:resource|data|ephemeral|module|variable|output|provider|check) +"|(?:locals|terraform|import|moved) *\{)',
    re.MULTILINE,
)


def _end(match: re.Match[str] | None) -> int:
    assert match is not None, "these patterns match the empty string"
    return match.end()


def skip_space(text: str, offset: int) -> int:
    """Return the offset of the first character from `offset` on that is neither white space nor in a comment."""
    return _end(_SPACE(text, offset))


def scan_item(path: str, text: str, start: int, check: bool) -> tuple[Attribute | Block | None, int, ParseError | None]:
    """Read the top-level block or attribute at `start`.

    Return it, the offset where it ends, and its first syntax error.

    With `check`, its expressions are parsed too, so that errors inside them are found.
    """
    anchor = Anchor(path, start)
    try:
        return *_Scanner(text, anchor, check).item(start, 0), None
    except ParseError as error:
        # The fault may have thrown the brackets off, so go by the layout instead.
        following = NEXT_DEFINITION.search(text, start + 1)
        limit = following.start() if following else len(text)
        recovery = _Recovery(text[start:limit], Anchor(path, 0), check)
        item, end = recovery.tolerant_item(0, 0)
        recovery.anchor.offset = start
        if recovery.fault is None or isinstance(error, TooDeep):
            return item, start + end, error
        recovery.fault.offset += start
        return item, start + end, recovery.fault


class _Scanner:
    def __init__(self, text: str, anchor: Anchor, check: bool) -> None:
        self.text = text
        self.anchor = anchor
        self.check = check

    def item(self, start: int, depth: int, one_line: bool = False) -> tuple[Attribute | Block, int]:
        head = _ITEM(self.text, start)
        if not head:
            check_encoding(self.text[start : start + 1], start)
            unclosed = self.text.startswith("/*", start)
            raise ParseError("this comment is not closed" if unclosed else "expected an argument or a block", start)
        if not head[1].isascii():
            check_name(head[1], start)
        item: Attribute | Block
        if head[2]:
            item, end = self._attribute(head[1], start, head.end())
        elif one_line:
            raise ParseError("a block on one line holds one argument and nothing else", start)
        else:
            item, end = self._block(head[1], start, head.end(), depth)
        after = _end(_INLINE_SPACE(self.text, end))
        if self.text[after : after + 1] not in (("}",) if one_line else ("\n", "")):
            wanted = "`}` to close this one-line block" if one_line else "the end of the line"
            raise ParseError(f"expected {wanted}", after)
        return item, end

    def _attribute(self, name: str, start: int, value_start: int) -> tuple[Attribute, int]:
        end = self._skip_expression(value_start)
        if end == value_start:
            raise ParseError("expected an expression after `=`", start)
        base = self.anchor.offset
        attribute = Attribute(name, self.anchor, start - base, value_start - base, self.text[value_start:end])
        if self.check and isinstance(tree := attribute.tree, Broken):
            raise TooDeep(value_start) if tree.too_deep else ParseError(tree.message, value_start + tree.start)
        return attribute, end

    def _skip_expression(self, offset: int) -> int:
        text, end = self.text, offset
        opened: list[int] = []
        while True:
            after = _end(_RUN(text, offset))
            if not opened and (run := text[offset:after].rstrip(" \t")):
                end = offset + len(run)
            char, offset = text[after : after + 1], after + 1
            if char in _CLOSERS:
                opened.append(after)
            elif char in (")", "]", "}") and opened:
                if char != _CLOSERS[text[opened[-1]]]:
                    break
                opened.pop()
                end = offset
            elif char in ('"', "<"):
                parser = Parser(text, after)
                parser.advance()
                reader = TemplateReader(parser)
                reader.quoted() if char == '"' else reader.heredoc()
                end = offset = parser.end
            elif (offset := _end((_SPACE if opened else _INLINE_SPACE)(text, after))) == after:
                break
        if opened:
            raise ParseError(f"this `{text[opened[-1]]}` is not closed", opened[-1])
        return end

    def _block(self, type_: str, start: int, offset: int, depth: int) -> tuple[Block, int]:
        text, labels, header_end = self.text, [], start + len(type_)
        if depth > MAX_NESTING:
            raise TooDeep(start)
        while label := _LABEL(text, offset):
            labels.append(_label_text(label[1], offset))
            header_end, offset = label.end(1), label.end()
        if not text.startswith("{", offset):
            check_encoding(text[offset : offset + 1], offset)
            raise ParseError("expected `=` for an argument, or `{` for a block", start)
        base = self.anchor.offset
        block = Block(type_, labels, self.anchor, start - base, header_end - base)
        first = _end(_INLINE_SPACE(text, offset + 1))
        if text[first : first + 1] in ("\n", ""):
            end = self._body(block, first, depth + 1)
        elif text[first] == "}":
            end = first + 1
        else:
            only, end = self.item(first, depth + 1, one_line=True)
            _add(block, only, first)
            end = _end(_INLINE_SPACE(text, end)) + 1
        block.end = end - base
        return block, end

    def _body(self, block: Block, offset: int, depth: int) -> int:
        text = self.text
        while (offset := _end(_SPACE(text, self._plain_lines(block, offset)))) < len(text):
            if text[offset] == "}":
                return offset + 1
            item, end = self.item(offset, depth)
            _add(block, item, offset)
            offset = end
        raise ParseError("this block is not closed", self.anchor.offset + block.start)

    def _plain_lines(self, block: Block, offset: int) -> int:
        """Add simple one-line attributes to the block, as a fast path.

        Return the offset of the first line that is not one.
        """
        text, anchor, attributes = self.text, self.anchor, block.attributes
        while line := _PLAIN_LINE(text, offset):
            name, start, end = line[1], line.end(), _end(_RUN(text, line.end()))
            value = text[start:end].rstrip(" \t")
            if not value or name in attributes or not text.startswith(("\n", "\r\n"), end):
                break
            attribute = Attribute(name, anchor, line.start(1) - anchor.offset, start - anchor.offset, value)
            if self.check and isinstance(attribute.tree, Broken):
                break
            attributes[name], offset = attribute, end
        return offset


class _Recovery(_Scanner):
    """Scans a definition that has a syntax error, going by indentation where the brackets cannot be trusted."""

    fault: ParseError | None = None
    _faults = 0

    def tolerant_item(self, start: int, depth: int) -> tuple[Attribute | Block | None, int]:
        if self._faults > MAX_FAULTS:
            return None, len(self.text)
        head = _ITEM(self.text, start)
        whole, limit = self.text, self._extent(start) if depth or (head and head[2]) else len(self.text)
        # A heredoc's lines follow no layout, so one that is closed may reach further.
        if "<<" not in whole[start:limit]:
            self.text = whole[:limit]
        try:
            return self.item(start, depth)
        except ParseError as error:
            self.fault, self._faults = self.fault or error, self._faults + 1
            if not (head and head[2]):
                return None, self._extent(start)
            text = whole[head.end() : limit].rstrip()
            return Attribute(head[1], self.anchor, start, head.end(), text, Broken(error.message).at(0, 0)), limit
        finally:
            self.text = whole

    def _body(self, block: Block, offset: int, depth: int) -> int:
        margin = self._margin(block.start)
        while (offset := _end(_SPACE(self.text, offset))) < len(self.text):
            if self.text[offset] == "}" and self._margin(offset) <= margin:
                return offset + 1
            item, end = self.tolerant_item(offset, depth)
            try:
                _add(block, item, offset)
            except ParseError as error:
                self.fault = self.fault or error
            offset = end
        self.fault = self.fault or ParseError("this block is not closed", block.start)
        return offset

    def _margin(self, offset: int) -> int:
        line = self.text.rfind("\n", 0, offset) + 1
        return _end(_INDENT(self.text, line)) - line

    def _extent(self, start: int) -> int:
        text, margin = self.text, self._margin(start)
        end = text.find("\n", start)
        while end >= 0:
            first = _end(_INDENT(text, end + 1))
            char, indent = text[first : first + 1], first - end - 1
            if char not in ("\r", "\n", "#") and (indent < margin or (indent == margin and char not in ")]}")):
                return end + 1
            end = text.find("\n", first)
        return len(text)


def _label_text(written: str, offset: int) -> str:
    if not written.startswith('"'):
        return written
    check_encoding(written, offset)
    if "\\" not in written and "{" not in written:
        return written[1:-1]
    tree = parse_expression(written)
    if not isinstance(tree, Literal):
        raise ParseError("a block's label must be plain text", offset)
    return str(tree.value)


def _add(block: Block, item: Attribute | Block | None, offset: int) -> None:
    if isinstance(item, Block):
        block.blocks.append(item)
    elif item and block.attributes.setdefault(item.name, item) is not item:
        raise ParseError(f"{item.name} is set twice", offset)
