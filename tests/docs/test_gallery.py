"""The full text of each rule's finding, each fix's title and each reason for withholding a fix.

A change of wording shows up as a change to a file in `gallery/`.
"""

import ast
import re
from pathlib import Path

import tfkeys
from docs.snapshots import assert_as_kept
from support import write
from tfkeys.cli.main import main
from tfkeys.rules import RULES
from tfkeys.rules.manual import rule_page

GALLERY = Path(__file__).parent / "gallery"
SOURCE = Path(tfkeys.__file__).parent
EDITING = [path for package in ("refactor", "semantics", "edit", "inputs") for path in (SOURCE / package).rglob("*.py")]


def test_the_report_of_each_rules_example(tmp_path, monkeypatch, capsys):
    reports = []
    for code, rule in sorted(RULES.items()):
        reports.append(f"== {code}: {rule.summary}\n")
        if example := re.search(r"## Reported\n\n```hcl\n(.*?)```", rule_page(code), re.DOTALL):
            (folder := tmp_path / code / ".git").mkdir(parents=True)
            write(folder.parent, re.sub(r" +# (error|warning|information|hint): .*", "", example[1]))
            monkeypatch.chdir(folder.parent)
            main(["check", "--engine", "tofu-1.11" if code == "unknown-enabled" else "terraform-1.15"])
            reports.append(capsys.readouterr().out.replace("\\", "/"))
    assert_as_kept(GALLERY / "rules.txt", "\n".join(reports))


def texts_in(node):
    """Each text of several words that an expression spells out, with `{…}` for what is filled in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "{…}" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield from [node.value] * (" " in node.value.strip())
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def test_every_title_detail_and_reason_of_an_edit():
    """No set of examples reaches every reason, so these are read from the source."""
    sections = []
    for path in sorted(EDITING, key=Path.as_posix):
        texts = texts_in(ast.parse(path.read_text(encoding="utf-8")))
        if sentences := [text for text in dict.fromkeys(texts) if re.search(r"[A-Za-z]{2,} [a-z]{2,}", text)]:
            sections.append("\n".join([f"== {path.relative_to(SOURCE).as_posix()}", *sentences, ""]))
    assert_as_kept(GALLERY / "edits.txt", "\n".join(sections))
