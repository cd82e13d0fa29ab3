"""Texts that are kept in a file, so that a change to them is seen in review."""

import os


def assert_as_kept(path, text):
    """To accept a change, run the test with TFKEYS_REGENERATE=1, and read the file's diff."""
    if os.environ.get("TFKEYS_REGENERATE"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
