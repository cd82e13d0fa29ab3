"""`moved` and `removed` blocks. Each expectation of what Terraform does is from a real plan on 1.15 or OpenTofu 1.11."""

import pytest

from tfkeys.compare.moves import MoveObstacle, Transition, fewest_blocks
from tfkeys.config.addresses import STAND_IN, parse_address
from tfkeys.config.moves import Declarations, Move, Repetition, apply_moves, removal_in
from tfkeys.engines import parse_engine
from tfkeys.syntax.files import parse_file


def address(text):
    """`M.a[0].r[x]` is short for `module.a[0].t.r["x"]`."""
    names = text.replace("[x]", '["x"]').replace("[y]", '["y"]').split(".")
    if names[-2:-1] != ["M"]:
        names.insert(-1, "t")
    return parse_address(".".join("module" if name == "M" else name for name in names))


def short(it):
    return str(it).replace("module.", "M.").replace("t.", "").replace('"', "")


def addresses(text):
    return [address(it) for it in text.split()]


def moves(text):
    """`a>b`, or `m:a>b` for one that is written in the module that `module.m` calls."""
    written = [it.rpartition(":") for it in text.split()]
    return [Move(*map(address, ends.split(">")), (call,) if call else ()) for call, _, ends in written]


def declarations(declared, written="", engine="terraform-1.15"):
    kinds = {type(None): Repetition.NONE, int: Repetition.COUNT, str: Repetition.FOR_EACH}
    blocks = {}
    for it in addresses(declared):
        blocks[it.without_keys] = kinds[type(it.key)]
        blocks |= {address(f"M.{step.name}"): kinds[type(step.key)] for step in it.module[:1]}
    return Declarations(parse_engine(engine), blocks, moves(written))


@pytest.mark.parametrize(
    ("deployed", "declared", "written", "result"),
    [
        ("a", "a[0] a[1]", "", "a[0]"),
        ("a[0] a[1]", "a", "", "a a[1]"),
        ("a", "a[x]", "", "a"),
        ("a", "b[0]", "a>b", "b"),
        ("a", "a[0] a[1]", "a>a[1]", "a[1]"),
        ("a", "a[0] a[1]", "z>a[1]", "a"),
        ("a[0] a[1]", "a c", "a[1]>c", "a[0] c"),
        ("a", "c", "b>c a>b", "c"),
        ("a[0] a[1]", "b[x]", "b[0]>b[x] a>b", "b[x] b[1]"),
        ("a[0] a[1]", "b[0] b[1] c", "a>b a[0]>c", "c b[1]"),
        ("a[0] a[1]", "a[0]", "a[1]>a[0]", "a[0] a[1]"),
        ("a[0] a[1] b[0]", "b[0] b[1]", "a>b", "a[0] a[1] b[0]"),
        ("a[0] a[1] b[0]", "b[0] b[1]", "a[0]>b[0] a[1]>b[1]", "a[0] b[1] b[0]"),
        ("M.a.r", "M.a[0].r", "", "M.a.r"),
        ("M.a.r", "M.b[0].r", "M.a>M.b", "M.b.r"),
        ("M.a.r", "M.b.r[0]", "M.a>M.b", "M.b.r"),
        ("M.a.r", "M.b.s", "b:r>s M.a>M.b", "M.b.s"),
        ("M.a.r M.b.q", "M.b.r M.b.q", "M.a>M.b", "M.a.r M.b.q"),
        ("M.a[0].r M.a[1].r", "M.a[0].s", "M.a.r>M.a.s", "M.a[0].r M.a[1].r"),
        ("M.a[0].r M.a[1].r", "M.a[x].s", "M.a[0]>M.a[x] a:r>s", "M.a[x].s M.a[1].s"),
        ("M.a[0].r M.a[1].r", "M.a[0].r[0]", "M.a[0].r>M.a[0].r[1]", "M.a[0].r[1] M.a[1].r[0]"),
    ],
)
def test_where_instances_end_up(deployed, declared, written, result):
    moved = apply_moves(declarations(declared, written), addresses(deployed))
    assert " ".join(short(moved.addresses[it]) for it in addresses(deployed)) == result


def test_opentofu_also_moves_a_call_that_gains_count():
    moved = apply_moves(declarations("M.a[0].r[0]", engine="tofu-1.11"), addresses("M.a.r"))
    assert list(moved.addresses.values()) == addresses("M.a[0].r[0]")


def test_moves_that_do_nothing_or_are_refused():
    moved = apply_moves(declarations("b c", "typo>b a>c"), addresses("a c"))
    assert (moved.unmatched, moved.blocked) == (moves("typo>b"), moves("a>c"))
    assert set(apply_moves(declarations("b[x]", "a>b a[0]>b[x]"), addresses("a[0]")).cycle) == set(
        moves("a>b a[0]>b[x]")
    )
    refused = transition("", "a[0] b", "").refused(moves("a>c a[0]>d a>a[1] y>b z>b"))
    assert list(refused.values()) == [MoveObstacle.STILL_DECLARED, MoveObstacle.STILL_DECLARED, MoveObstacle.AMBIGUOUS]


@pytest.mark.parametrize(
    ("engine", "lifecycle", "forgets"),
    [
        ("terraform-1.15", "", False),
        ("tofu-1.11", "", True),
        ("terraform-1.15", "lifecycle { destroy = false }", True),
        ("tofu-1.11", "lifecycle { destroy = true }", False),
    ],
)
def test_removed_blocks(engine, lifecycle, forgets):
    (block,) = parse_file("main.tf", f"removed {{\nfrom = module.b\n{lifecycle}\n}}").body.blocks
    said = declarations("")._replace(removals=[removal_in(block, ("a",), parse_engine(engine))])
    assert said.forgets(address("M.a[0].M.b[x].r[1]")) is forgets
    assert not said.forgets(address("M.a[0].r"))


def transition(deployed, declared, pairs, written="", folders=None, engine="terraform-1.15"):
    paired = {move.source: move.target for move in moves(pairs)}
    return Transition(
        declarations(declared, written, engine),
        addresses(deployed),
        addresses(declared),
        paired,
        {(): ""} | (folders or {}),
    )


def blocks_for(*transitions):
    solution = fewest_blocks(transitions)
    written = " ".join(
        f"{it.folder and it.folder + ':'}{short(it.source)}>{short(it.target)}" for it in solution.blocks
    )
    return written, [obstacle for left in solution.left for obstacle in left.values()]


@pytest.mark.parametrize(
    ("deployed", "declared", "pairs", "written", "expected"),
    [
        ("a[x] a[y]", "b[x] b[y]", "a[x]>b[x] a[y]>b[y]", "", "a>b"),
        ("a[0] a[1]", "a[x] a[y]", "a[0]>a[y] a[1]>a[x]", "", "a[0]>a[y] a[1]>a[x]"),
        # A whole move would put a[y] on an instance that it is not.
        ("a[x] a[y]", "b[x] b[y]", "a[x]>b[x]", "", "a[x]>b[x]"),
        ("a[0] a[1] a[2]", "b[0] b[1]", "a[0]>b[0] a[1]>b[1]", "", "a>b"),
        ("a[x] b[y]", "b[x] b[y]", "a[x]>b[x]", "", "a[x]>b[x]"),
        ("M.a[0].r M.a[1].r", "M.b[0].r M.b[1].r", "M.a[0].r>M.b[0].r M.a[1].r>M.b[1].r", "", "M.a>M.b"),
        ("M.a.r M.a.s", "M.a[0].r M.a[0].s", "M.a.r>M.a[0].r M.a.s>M.a[0].s", "", "M.a>M.a[0]"),
        (
            "M.a.q M.a.r M.a.s",
            "M.b.q M.b.r M.b.s[0]",
            "M.a.q>M.b.q M.a.r>M.b.r M.a.s>M.b.s[0]",
            "",
            "M.a>M.b M.b.s>M.b.s[0]",
        ),
        ("r[x] r[y]", "M.a[x].r M.a[y].r", "r[x]>M.a[x].r r[y]>M.a[y].r", "", "r[x]>M.a[x].r r[y]>M.a[y].r"),
        ("a", "a[0]", "a>a[0]", "", ""),
        ("a", "a[0] a[1]", "a>a[1]", "", "a>a[1]"),
        # Naming the resource switches off its implied move.
        ("a[0] a[1]", "a c", "a[1]>c", "", "a[0]>a a[1]>c"),
        ("a", "c", "a>c", "a>b", "b>c"),
        ("a", "c", "a>c", "older>c", "a>older"),
    ],
)
def test_the_fewest_blocks(deployed, declared, pairs, written, expected):
    assert blocks_for(transition(deployed, declared, pairs, written)) == (expected, [])


def test_a_shared_module_takes_a_rename_but_not_its_callers_keys():
    folders = {("a",): "shared", ("b",): "shared"}
    assert blocks_for(transition("M.a.r M.b.r", "M.a.s M.b.s", "M.a.r>M.a.s M.b.r>M.b.s", folders=folders)) == (
        "shared:r>s",
        [],
    )
    assert blocks_for(transition("M.a.r[0]", "M.a.r[x]", "M.a.r[0]>M.a.r[x]", folders=folders)) == (
        "M.a.r[0]>M.a.r[x]",
        [],
    )


def test_deployments_share_their_blocks():
    first = transition("a[0]", "a[x]", "a[0]>a[x]")
    assert blocks_for(first, transition("a[1]", "a[x]", "a[1]>a[x]")) == ("a[0]>a[x] a[1]>a[0]", [])
    assert blocks_for(first, transition("a[0]", "a[y]", "a[0]>a[y]")) == ("a[0]>a[x]", [MoveObstacle.CONFLICT])
    assert blocks_for(transition("a[x]", "a[y]", "a[x]>a[y]"), transition("a[x]", "a[x]", "")) == (
        "",
        [MoveObstacle.CONFLICT],
    )


def test_what_no_block_can_do():
    shifted = transition("a[0] a[1] a[2]", "a[0] a[1]", "a[1]>a[0] a[2]>a[1]")
    assert blocks_for(shifted) == ("", [MoveObstacle.STILL_DECLARED, MoveObstacle.TAKEN])
    assert blocks_for(transition("a", "b", "a>b", engine="terraform-1.0")) == ("", [MoveObstacle.NO_MOVED_BLOCKS])


def test_keys_that_are_not_known_move_only_as_a_whole():
    old, new, single = address("a")._replace(key=STAND_IN), address("b")._replace(key=STAND_IN), address("b[x]")
    assert blocks_for(Transition(declarations("b[x]"), [old], [new], {old: new}, {(): ""})) == ("a>b", [])
    assert blocks_for(Transition(declarations("b[x]"), [old], [single], {old: single}, {(): ""})) == (
        "",
        [MoveObstacle.KEY_NOT_KNOWN],
    )
