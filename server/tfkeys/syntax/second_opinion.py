"""Checks whether the python-hcl2 library can parse a file, since users' other Python tools may depend on it.

The library rejects some valid HCL, so its answer only adds a note to a fix and never blocks one.
"""

import os
import re
from contextlib import suppress
from functools import cache


def breaks_syntax(before: str, after: str) -> bool:
    """Return whether an edit turns a file that the python-hcl2 library can parse into one that it cannot."""
    # It is slow, and an editor is waiting. So try first the top-level blocks that have changed.
    old, new = (set(re.split(r"(?<=\n})\r?\n", text)) for text in (before, after))
    if all(python_hcl2_reads(f"{block}\n") for block in new - old):
        return False
    return not python_hcl2_reads(after) and python_hcl2_reads(before)


def python_hcl2_reads(text: str) -> bool:
    """Return whether the python-hcl2 library parses the text without an error."""
    import hcl2
    from lark.exceptions import LarkError

    _choose_grammar_cache()
    try:
        hcl2.parses_to_tree(text)
    except (LarkError, RecursionError):
        return False
    return True


@cache
def _choose_grammar_cache() -> None:
    """Make python-hcl2 cache its grammar in the user's cache folder.

    Building the grammar takes seconds, and the library's default cache is in site-packages, which may be read-only.
    """
    import hcl2.parser
    import platformdirs

    # With no home folder the path is relative, and would land in the user's project.
    with suppress(OSError, RuntimeError):
        if (folder := platformdirs.user_cache_path("tfkeys")).is_absolute():
            os.makedirs(folder, exist_ok=True)
            hcl2.parser.PARSER_FILE = folder / "hcl2-grammar.bin"
