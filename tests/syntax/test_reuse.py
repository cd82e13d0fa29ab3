"""An edit keeps the definitions that it does not touch, since results are memoised by them."""

from tfkeys.config.module import contents_of
from tfkeys.syntax.files import parse_file

TEXT = 'module "a" {\n  n = 1\n}\n\nlocals {\n  x = 2\n  y = 3\n}\n\nmodule "b" {\n  n = 4\n}\n'
ADDRESSES = ["module.a", "local.x", "local.y", "module.b"]


def definitions_of(files):
    return {str(address): definition for address, definition in contents_of(files).definitions.items()}


def replaced_by(text):
    """The definitions that an edit replaces. All of them must end up at their places in the new text."""
    old = parse_file("a.tf", TEXT)
    before, after = definitions_of([old]), definitions_of([parse_file("a.tf", text, old)])
    fresh = definitions_of([parse_file("a.tf", text)])
    assert [after[it].place.span for it in ADDRESSES] == [fresh[it].place.span for it in ADDRESSES]
    return [address for address in ADDRESSES if after[address] is not before[address]]


def test_moving_definitions_replaces_none():
    assert replaced_by(f"# New.\n\n{TEXT}") == []
    assert replaced_by("\n\n".join(reversed(TEXT.strip().split("\n\n"))) + "\n") == []


def test_editing_a_block_replaces_that_block():
    assert replaced_by(TEXT.replace("n = 1", "n = 100")) == ["module.a"]


def test_editing_a_local_leaves_its_neighbours():
    assert replaced_by(TEXT.replace("x = 2", "x = 200")) == ["local.x"]
    assert replaced_by(TEXT.replace("x = 2", "x = [2,")) == ["local.x"]


def test_a_fault_is_found_again_after_an_edit_elsewhere():
    broken = TEXT.replace("n = 4", "n =")
    (problem,) = parse_file("a.tf", f"\n{broken}", parse_file("a.tf", broken)).problems
    assert problem.span.start == broken.index("n =\n") + 1


def test_text_typed_after_a_closing_brace_is_seen():
    assert len(parse_file("a.tf", TEXT.replace("}\n", "} x\n", 1), parse_file("a.tf", TEXT)).problems) == 1
