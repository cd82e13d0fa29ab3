"""Whether python-hcl2 can read a file. Users' other Python tools may parse with it.

It rejects some valid HCL, so its answer is worth a note on a fix and never a refusal.
"""

import os
import re
from contextlib import suppress
from functools import cache


def breaks_syntax(before: str, after: str) -> bool:
    """Whether python-hcl2 reads `before` and not `after`."""
    # It is slow, and an editor is waiting. So try first the top-level blocks that have changed.
    old, new = (set(re.split(r"(?<=\n})\r?\n", text)) for text in (before, after))
    if all(python_hcl2_reads(f"{block}\n") for block in new - old):
        return False
    return not python_hcl2_reads(after) and python_hcl2_reads(before)


def python_hcl2_reads(text: str) -> bool:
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
    """Building the grammar takes seconds, and python-hcl2's own cache is in site-packages, which may be read-only."""
    import hcl2.parser
    import platformdirs

    # With no home folder the path is relative, and would land in the user's project.
    with suppress(OSError, RuntimeError):
        if (folder := platformdirs.user_cache_path("tfkeys")).is_absolute():
            os.makedirs(folder, exist_ok=True)
            hcl2.parser.PARSER_FILE = folder / "hcl2-grammar.bin"
