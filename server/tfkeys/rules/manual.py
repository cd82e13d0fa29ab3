"""Finds the documentation page of each rule, which ships inside the package."""

import os

_HERE = os.path.dirname(os.path.abspath(__file__))


def rule_page_path(code: str) -> str:
    """Return the path of a rule's documentation page: in the installed package, or in `docs/rules` of a checkout."""
    packaged = os.path.join(_HERE, "pages")
    folder = packaged if os.path.isdir(packaged) else os.path.join(_HERE, "..", "..", "..", "docs", "rules")
    return os.path.normpath(os.path.join(folder, f"{code}.md"))


def rule_page(code: str) -> str:
    with open(rule_page_path(code), encoding="utf-8") as page:
        return page.read()
