"""Formats a hover's text as Markdown, or as plain text for an editor that cannot show Markdown."""

from lsprotocol import types

from tfkeys.lsp import markdown


class Markdown:
    kind = types.MarkupKind.Markdown
    rule = "---"
    text = staticmethod(markdown.text)
    code = staticmethod(markdown.code)
    block = staticmethod(markdown.block)
    link = staticmethod(markdown.link)

    def strong(self, plain: str) -> str:
        return f"**{markdown.text(plain)}**"


class PlainText:
    kind = types.MarkupKind.PlainText
    rule = "----"

    def text(self, plain: str) -> str:
        return plain

    code = strong = text

    def block(self, plain: str, language: str) -> str:
        return "    " + plain.replace("\n", "\n    ")

    def link(self, label: str, uri: str, line: int) -> str:
        return label


Markup = Markdown | PlainText


def markup_for(client: types.ClientCapabilities) -> Markup:
    """Return the writer for hovers: Markdown if that is the editor's first choice, and otherwise plain text."""
    hover = client.text_document.hover if client.text_document else None
    formats = hover.content_format if hover else None
    return Markdown() if formats and formats[0] == types.MarkupKind.Markdown else PlainText()
