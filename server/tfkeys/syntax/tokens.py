"""Splits the text of an expression into tokens, one at a time, for the parser."""

from tfkeys.backports import re

# Wider than HCL allows past the first letter; `check_name` narrows it, which is cheaper than a full class.
NAME = r"[^\W\d][\w\-\u0300-\u1fff\u3099\u309a\ufe00-\ufe0f]*+"
INLINE_SPACE = r"(?:[ \t]++|/\*(?s:.*?)\*/|(?:#|//)[^\n]*+|\r(?=\n))*+"
ANY_SPACE = r"(?:[ \t\r\n]++|/\*(?s:.*?)\*/|(?:#|//)[^\n]*+)*+"
MAX_NESTING = 150
# Each fault may cost a scan to the end of the file, so recovery gives up after this many.
MAX_FAULTS = 30
NOT_UTF8 = "this is not UTF-8; save the file as UTF-8"

_TOKEN = (
    rf"(?:(?P<name>{NAME})"
    r'|(?P<plain>"[^"\\$%\n\ud800-\udfff]*+")'
    r"|(?P<number>[0-9](?:[0-9.]|[eE][+-]?[0-9])*(?<!\.))"
    r"|(?P<symbol>\.\.\.|=>|[=!<>]=|&&|\|\||::|~\}|<<|/\*|(?s:.)|\Z))"
)
_WITH_NEWLINES = re.compile(INLINE_SPACE + _TOKEN).match
_WITHOUT_NEWLINES = re.compile(ANY_SPACE + _TOKEN).match
# Decoding leaves one of these for each byte that is not UTF-8. Terraform allows such bytes only in comments.
STRAY_BYTE = re.compile(r"[\ud800-\udfff]")


class ParseError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.message, self.offset = message, offset


class TooDeep(ParseError):
    """Raised for code that is nested more deeply than tfkeys can parse. Terraform may still accept it."""

    def __init__(self, offset: int) -> None:
        super().__init__(f"this is nested more than {MAX_NESTING} levels deep", offset)


def check_encoding(text: str, offset: int) -> None:
    """Raise ParseError if the text came from bytes that are not valid UTF-8."""
    if not text.isascii() and (stray := STRAY_BYTE.search(text)):
        raise ParseError(NOT_UTF8, offset + stray.start())


def check_name(name: str, offset: int) -> None:
    """Raise ParseError if the name has a character that HCL does not allow in an identifier."""
    if not name.replace("-", "_").isidentifier():
        raise ParseError("this name has a character that names cannot have", offset)


class Tokens:
    """A cursor that stands on one token of an expression at a time.

    `kind` is `name`, `plain` (a string with no escape or template in it), `number`, a symbol, or empty at the end.
    """

    __slots__ = ("_match", "depth", "end", "kind", "last_end", "start", "text")

    def __init__(self, text: str, offset: int = 0) -> None:
        self.text = text
        self.kind = ""
        self.start = self.end = self.last_end = offset
        self.depth = 0
        self._match = _WITH_NEWLINES

    @property
    def word(self) -> str:
        return self.text[self.start : self.end]

    def advance(self) -> None:
        self.last_end = self.end
        match = self._match(self.text, self.end)
        assert match is not None
        kind = match.lastgroup or ""
        self.start, self.end = match.span(kind)
        self.kind = match[kind] if kind == "symbol" else kind

    def newlines_matter(self, matter: bool) -> bool:
        """Set whether a line break counts as a token from here on, and return the previous setting."""
        before = self._match is _WITH_NEWLINES
        self._match = _WITH_NEWLINES if matter else _WITHOUT_NEWLINES
        return before

    def at_word(self, word: str) -> bool:
        return self.kind == "name" and self.word == word

    def take(self, kind: str) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: str) -> None:
        if not self.take(kind):
            raise self.unexpected(f"`{kind}`")

    def name(self) -> str:
        if self.kind != "name":
            raise self.unexpected("a name")
        name = self.text[self.start : self.end]
        if not name.isascii():
            check_name(name, self.start)
        self.advance()
        return name

    def unexpected(self, wanted: str) -> ParseError:
        if STRAY_BYTE.match(self.kind):
            return ParseError(NOT_UTF8, self.start)
        described = {
            "": "the end of the text",
            "\n": "the end of the line",
            "plain": "a string",
            '"': "a string",
            "name": "a name",
            "number": "a number",
            "/*": "a comment that is never closed",
        }
        found = described.get(self.kind) or (f"`{self.kind}`" if self.kind.isascii() else f"U+{ord(self.kind[0]):04X}")
        return ParseError(f"expected {wanted}, found {found}", self.start)
