"""Parses string templates: quoted strings, heredocs and template files."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from tfkeys.backports import re
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Literal, Node
from tfkeys.syntax.tokens import NAME, ParseError, check_encoding

if TYPE_CHECKING:
    from tfkeys.syntax.expressions import Parser

_QUOTED_TEXT = re.compile(r'(?:[^"\\$%\n]++|\\[^\n]|\$\$\{|%%\{|[$%](?!\{))*+')
_LINE_TEXT = re.compile(r"(?:[^$%\n]++|\$\$\{|%%\{|[$%](?!\{))*+\n?")
_HEREDOC = re.compile(rf"(-?)({NAME})\r?\n")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|\$\$\{|%%\{")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}


class _Piece(NamedTuple):
    """One part of a template: up to a line of literal text, a `${...}` interpolation, or a `%{...}` directive."""

    role: str
    node: Node
    names: tuple[str | None, str] = (None, "")


class TemplateReader:
    """Reads one template from the parser's current token, and leaves the parser at its end."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._text = parser.text
        self._offset = parser.end
        self._pieces: list[_Piece] = []
        self._strip_next = False

    def quoted(self) -> Node:
        opening = self._parser.start
        while True:
            self._literal(_QUOTED_TEXT)
            if self._text.startswith('"', self._offset):
                return self._finish(self._offset + 1)
            if not self._text.startswith(("${", "%{"), self._offset):
                raise ParseError("this string is not closed on its line", opening)
            self._sequence()

    def heredoc(self) -> Node:
        opening = self._parser.start
        header = _HEREDOC.match(self._text, self._offset)
        if not header:
            raise ParseError("a heredoc needs a marker and then a new line", opening)
        self._offset = header.end()
        while (line_end := self._text.find("\n", self._offset)) >= 0:
            line = self._text[self._offset : line_end]
            if line.strip() == header[2]:
                if header[1]:
                    self._dedent()
                return self._finish(self._offset + len(line.rstrip()))
            self._line()
        raise ParseError("this heredoc has no closing marker on a line of its own", opening)

    def bare(self) -> Node:
        while self._offset < len(self._text):
            self._line()
        return self._finish(self._offset).at(0, self._offset)

    def _line(self) -> None:
        while not self._literal(_LINE_TEXT).endswith("\n") and self._offset < len(self._text):
            self._sequence()

    def _literal(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._text, self._offset)
        assert match is not None
        if raw := match[0]:
            check_encoding(raw, self._offset)
            if pattern is _QUOTED_TEXT:
                text = _ESCAPE.sub(self._unescape, raw)
            else:
                text = raw.replace("$${", "${").replace("%%{", "%{")
            self._pieces.append(_Piece("text", Literal(text.lstrip() if self._strip_next else text).at(*match.span())))
        self._offset, self._strip_next = match.end(), False
        return raw

    def _unescape(self, match: re.Match[str]) -> str:
        escape = match[1]
        if escape is None:
            return match[0][1:]
        if escape in _ESCAPES:
            return _ESCAPES[escape]
        if len(escape) > 1 and (code := int(escape[1:], 16)) <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
            return chr(code)
        raise ParseError(r"this is not an escape sequence; write \\ for a backslash", self._offset + match.start())

    def _sequence(self) -> None:
        """Read one `${...}` interpolation or `%{...}` directive, and add it to the template's pieces."""
        parser, start = self._parser, self._offset
        parser.end = start + 2
        if self._text.startswith("~", parser.end):
            parser.end += 1
            if self._pieces and self._pieces[-1].role == "text":
                _set_text(self._pieces[-1], _text_of(self._pieces[-1]).rstrip())
        outer = parser.newlines_matter(False)
        parser.advance()
        piece = _Piece("value", parser.expression()) if self._text[start] == "$" else self._directive()
        parser.newlines_matter(outer)
        if parser.kind not in ("}", "~}"):
            raise parser.unexpected("`}`")
        self._pieces.append(piece)
        self._offset, self._strip_next = parser.end, parser.kind == "~}"

    def _directive(self) -> _Piece:
        parser = self._parser
        if parser.at_word("for"):
            names, source = parser.loop_header()
            return _Piece("for", source, names)
        start, end = parser.start, parser.end
        keyword = parser.name()
        if keyword not in ("if", "else", "endif", "endfor"):
            raise ParseError("expected if, else, endif, for or endfor", start)
        return _Piece(keyword, parser.expression() if keyword == "if" else Node().at(start, end))

    def _dedent(self) -> None:
        starts, at_start = [], True
        for piece in self._pieces:
            text = _text_of(piece)
            if at_start and not (text.isspace() and text.endswith("\n")):
                starts.append(piece)
            at_start = text.endswith("\n")
        margin = min((len(text) - len(text.lstrip()) for text in map(_text_of, starts)), default=0)
        if margin:
            for piece in starts:
                _set_text(piece, _text_of(piece)[margin:])

    def _finish(self, end: int) -> Node:
        self._parser.end = end
        pieces = self._pieces
        if all(piece.role == "text" for piece in pieces):
            return Literal("".join(map(_text_of, pieces)))
        if len(pieces) == 1 and pieces[0].role == "value":
            return nodes.Parens(pieces[0].node)
        pieces.reverse()
        template = self._nest(end)
        if pieces:
            raise ParseError(f"this {pieces[-1].role} closes nothing", pieces[-1].node.start)
        return template

    def _nest(self, empty_at: int) -> Node:
        """Build a template node from the pieces up to the next `else`, `endif` or `endfor`, nesting inner
        directives.
        """
        pieces, parts = self._pieces, []
        self._parser.descend()
        while pieces and pieces[-1].role not in ("else", "endif", "endfor"):
            role, node, names = pieces.pop()
            if role in ("if", "for"):
                body, otherwise = self._nest(node.end), Literal("").at(node.end, node.end)
                if role == "if" and pieces and pieces[-1].role == "else":
                    otherwise = self._nest(pieces.pop().node.end)
                if not pieces or pieces[-1].role != f"end{role}":
                    raise ParseError(f"this {role} has no end{role}", node.start)
                extent = node.start, pieces.pop().node.end
                if role == "if":
                    node = nodes.Conditional(node, body, otherwise).at(*extent)
                else:
                    node = nodes.Joined(nodes.For(names, node, body).at(*extent)).at(*extent)
            parts.append(node)
        self._parser.depth -= 1
        return nodes.Template(parts).at(*((parts[0].start, parts[-1].end) if parts else (empty_at, empty_at)))


def _text_of(piece: _Piece) -> str:
    return str(piece.node.value) if piece.role == "text" and isinstance(piece.node, Literal) else ""


def _set_text(piece: _Piece, text: str) -> None:
    assert isinstance(piece.node, Literal)
    piece.node.value = text
