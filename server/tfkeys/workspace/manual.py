"""The rules' pages, which ship inside the package."""

import os

from tfkeys.workspace.disk import load

_PAGES = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "rules")


def rule_page_path(code: str) -> str:
    """A wheel holds a copy of `docs/rules`; a checkout has only the original."""
    folder = _PAGES if os.path.isdir(_PAGES) else os.path.join(_PAGES, "..", "..", "..", "docs", "rules")
    return os.path.normpath(os.path.join(folder, f"{code}.md"))


def rule_page(code: str) -> str:
    return load(rule_page_path(code), "rule's page", str)
