"""Each file in `examples/` has some code, and then what `tfkeys fix --unsafe --not-deployed` says and does to it.

To add an example, write the code alone. To write or renew the second half of each file, run

    UPDATE_EXAMPLES=1 pytest tests/refactor/test_examples.py

and read the diff. An example with a `terraform.tfstate` is fixed as a deployed stack.
"""

import os
from pathlib import Path

import pytest

from support import write
from tfkeys.cli.main import main

EXAMPLES = Path(__file__).with_name("examples")
SEPARATOR = "==== tfkeys fix ====\n"
# VS Code's menu shows about this many characters of a title.
MAX_TITLE = 72


@pytest.mark.parametrize("example", sorted(EXAMPLES.rglob("*.txt")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_example(example, tmp_path, monkeypatch, capsys):
    code, _, expected = example.read_text(encoding="utf-8").partition(SEPARATOR)
    before = write(tmp_path, code)
    monkeypatch.chdir(tmp_path)
    main(["fix", "--unsafe", "--engine", "terraform-1.15", ".", "--not-deployed"])
    lines = [line.removeprefix("tfkeys: ") for line in capsys.readouterr().err.splitlines()]
    said = [line for line in lines if line.startswith(("fixed ", "withheld ", "  "))]
    assert said, lines
    assert all(len(line.partition(": ")[2]) <= MAX_TITLE for line in said if line.startswith("fixed "))
    after = {name: text for name in before if (text := (tmp_path / name).read_text(encoding="utf-8")) != before[name]}
    result = "".join(f"{line}\n" for line in said) + "".join(f"-- {name} --\n{text}" for name, text in after.items())
    if os.environ.get("UPDATE_EXAMPLES"):
        example.write_text(code + SEPARATOR + result, encoding="utf-8")
    else:
        assert result == expected
