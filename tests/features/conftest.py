import pytest

from support import write
from tfkeys.features.analysis import Analysis, Recipe
from tfkeys.features.data import Options

CURSOR = "‸"


@pytest.fixture
def at_cursor(tmp_path):
    """Lay out a fixture in which ‸ marks the cursor, and give the analysis, the cursor's file and its offset."""

    def lay_out(fixture, newline="\n"):
        folder = tmp_path.resolve()
        (folder / ".git").mkdir(exist_ok=True)
        for name, written in write(folder, fixture).items():
            text = written.replace("\n", newline)
            (folder / name).write_bytes(text.replace(CURSOR, "").encode())
            if CURSOR in text:
                cursor = str(folder / name), text.index(CURSOR)
        return Analysis(Recipe([str(folder)], Options())), *cursor

    return lay_out
