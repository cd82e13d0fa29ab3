"""python-hcl2 as an independent check on text that tfkeys is about to write."""


def breaks_syntax(before: str, after: str) -> bool:
    """Whether python-hcl2 reads `before` and not `after`. It rejects some valid files, hence the comparison."""
    return not _parses(after) and _parses(before)


def _parses(text: str) -> bool:
    import hcl2
    import hcl2.parser
    import platformdirs
    from lark.exceptions import LarkError

    # Its own cache is in site-packages, so a read-only install would rebuild the grammar on each run.
    hcl2.parser.PARSER_FILE = platformdirs.user_cache_path("tfkeys", ensure_exists=True) / "hcl2-grammar.bin"
    try:
        hcl2.parses_to_tree(text.removeprefix("\ufeff"))
    except LarkError:
        return False
    return True
