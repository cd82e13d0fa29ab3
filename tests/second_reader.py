"""python-hcl2 as an independent reader, so that our parser is not the only judge of what tests and rewrites write."""

import hcl2

from tfkeys.syntax.files import parse_file
from tfkeys.syntax.second_opinion import python_hcl2_reads


def assert_same_outline(name, text):
    """Where python-hcl2 reads a file, both parsers find the same blocks and attributes."""
    ours = parse_file(name, text)
    if name.endswith(".tf") and not ours.problems and python_hcl2_reads(text):
        assert _our_outline(ours.body) == _their_outline(hcl2.parses_to_tree(text).children[0]), name


def assert_still_read(name, before, after):
    assert python_hcl2_reads(after) or not python_hcl2_reads(before), f"python-hcl2 cannot read {name}:\n{after}"
    assert_same_outline(name, after)


def _our_outline(block):
    return sorted(block.attributes), [(inner.type, _our_outline(inner)) for inner in block.blocks]


def _their_outline(body):
    def first_word(tree):
        return str(next(tree.scan_values(lambda _: True)))

    attributes, blocks = ([it for it in body.children if it.data == kind] for kind in ("attribute", "block"))
    inner = [next(it for it in block.children if getattr(it, "data", None) == "body") for block in blocks]
    return sorted(map(first_word, attributes)), list(
        zip(map(first_word, blocks), map(_their_outline, inner), strict=True)
    )
