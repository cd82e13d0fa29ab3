import stat

import pytest

from support import write
from tfkeys.cli.main import main
from tfkeys.syntax.second_opinion import breaks_syntax

MIXED = """
variable "readers" {
  type    = set(string)
  default = ["one", "two"]
}

resource "terraform_data" "a" {}

resource "terraform_data" "safe" {
  for_each = { for it in tolist(toset([for name in var.readers : [name, terraform_data.a.id]])) : it[0] => it }
}

resource "terraform_data" "unsafe" {
  for_each = toset([terraform_data.a.id])
}
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    write(tmp_path, MIXED)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "main.tf"


def test_only_safe_fixes_are_made_unless_asked(file):
    assert main(["fix"]) == 1
    assert "tolist(" not in file.read_text()
    assert "toset([terraform_data.a.id])" in file.read_text()
    assert main(["fix", "--unsafe", "--not-deployed"]) == 0
    assert "{ a = terraform_data.a.id }" in file.read_text()


def test_diff_writes_nothing(file, capsys):
    before = file.read_bytes()
    assert main(["fix", "--unsafe", "--diff", "--not-deployed"]) == 1
    assert file.read_bytes() == before
    printed = capsys.readouterr().out
    assert printed.startswith("--- a/main.tf\n+++ b/main.tf\n")
    assert "+  for_each = { a = terraform_data.a.id }\n" in printed


def test_line_ends_mark_and_mode_are_kept(file):
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    file.chmod(0o640)
    assert main(["fix", "--unsafe", "--not-deployed"]) == 0
    written = file.read_bytes()
    assert written.startswith(b'\xef\xbb\xbfvariable "readers"')
    assert written.count(b"\n") == written.count(b"\r\n")
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert [path.name for path in file.parent.iterdir()] == ["main.tf"]


def test_an_ignored_finding_is_not_fixed(file):
    file.write_text(file.read_text().replace("a.id])", "a.id]) # tfkeys-ignore: unknown-for-each applied in two steps"))
    assert main(["fix", "--unsafe", "--not-deployed"]) == 0
    assert "toset([terraform_data.a.id])" in file.read_text()


def test_a_corrupt_state_stops_everything(file, capsys):
    before = file.read_bytes()
    (file.parent / "state.json").write_text("[1")
    assert main(["fix", "--unsafe", "--state", "state.json"]) == 2
    assert "state.json" in capsys.readouterr().err
    assert file.read_bytes() == before


def test_a_module_outside_the_named_folders_is_left_alone(tmp_path, monkeypatch, capsys):
    write(tmp_path, '-- app/main.tf --\nmodule "m" {\n  source = "../m"\n}\n-- m/main.tf --' + MIXED)
    monkeypatch.chdir(tmp_path)
    assert main(["fix", "--unsafe", "app"]) == 1
    assert (tmp_path / "m/main.tf").read_text() == MIXED.lstrip("\n")
    assert "outside the folders being checked" in capsys.readouterr().err


def test_explain_prints_the_chain_the_value_and_the_way_out(file, capsys):
    assert main(["explain", "main.tf:13"]) == 0
    printed = capsys.readouterr().out
    assert "terraform_data.a.id is known only after apply" in printed
    assert "at plan time: for_each = [(known after apply)]" in printed
    assert "terraform apply -target terraform_data.a" in printed
    assert main(["explain", "main.tf:13", "--engine", "tofu-1.9"]) == 0
    assert "tofu apply -exclude terraform_data.unsafe" in capsys.readouterr().out


def test_explain_prints_a_rules_page_or_the_nearest_name(file, capsys):
    assert main(["explain", "unknown-count"]) == 0
    assert capsys.readouterr().out.startswith("# unknown-count\n")
    assert main(["explain", "unknown-cuont"]) == 2
    assert "did you mean 'unknown-count'" in capsys.readouterr().err


def test_a_state_is_for_the_named_root_and_not_those_below_it(file, stack):
    write(file.parent, "-- example/main.tf --" + MIXED)
    stack.deploy({("", "terraform_data", "a", None): {"id": "x"}, ("", "terraform_data", "unsafe", "x"): {}}, "s.json")
    assert main(["fix", "--unsafe", "--state", "s.json", "--not-deployed"]) == 0
    assert '\n  from = terraform_data.unsafe["x"]' in file.read_text()
    assert '"x"' not in (file.parent / "example/main.tf").read_text()


def test_the_second_opinion_objects_only_to_new_faults():
    assert breaks_syntax("a = 1\n", "a = [1\n")
    assert not breaks_syntax("a = 1\n", "a = [1]\n")
    # Valid, but python-hcl2 cannot read it, so it has no opinion.
    assert not breaks_syntax("é = 1\n", "é = [1]\n")


def test_check_names_a_possible_fix_for_every_finding_and_verifies_none(file, capsys, monkeypatch):
    monkeypatch.delattr("tfkeys.refactor.engine.verify")
    site = 'resource "terraform_data" "s{}" {{\n  for_each = ["a"]\n}}\n'
    file.write_text("".join(map(site.format, range(6))))
    assert main(["check"]) == 1
    printed = capsys.readouterr().out
    assert (printed.count("possible fix (unsafe): Make it a set with toset()"), printed.count("advice: ")) == (6, 0)


def test_the_target_command_names_every_origin_that_another_does_not_imply(file, capsys):
    file.write_text("""
resource "terraform_data" "base" {}
resource "terraform_data" "a" { input = terraform_data.base.id }
resource "terraform_data" "b" {}
resource "terraform_data" "it" { for_each = toset([terraform_data.base.id, terraform_data.a.id, terraform_data.b.id]) }
""")
    assert main(["check"]) == 1
    assert "terraform apply -target terraform_data.a -target terraform_data.b`" in capsys.readouterr().out
