"""The rules' pages, which ship inside the package."""

import os

_HERE = os.path.dirname(os.path.abspath(__file__))


def rule_page_path(code: str) -> str:
    """A wheel holds a copy of `docs/rules`; a checkout has only the original."""
    packaged = os.path.join(_HERE, "pages")
    folder = packaged if os.path.isdir(packaged) else os.path.join(_HERE, "..", "..", "..", "docs", "rules")
    return os.path.normpath(os.path.join(folder, f"{code}.md"))


def rule_page(code: str) -> str:
    with open(rule_page_path(code), encoding="utf-8") as page:
        return page.read()
