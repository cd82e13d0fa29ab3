"""Seeded damage to files, and what must hold of the result.

For a longer run on files of your own: PYTHONPATH=tests python -m syntax.fuzzing ROUNDS FILE...
"""

import random
import sys
from pathlib import Path

from syntax.shapes import shape
from tfkeys.config.module import contents_of
from tfkeys.syntax.files import parse_file
from tfkeys.syntax.nodes import Broken, walk

PIECES = [
    *'{}[]()"\\\n\r\t #=,.:?*!-<~$%0é\0\ufeff\u2028',
    "${",
    "%{",
    "<<E\n",
    "\nE\n",
    "/*",
    "*/",
    "=>",
    "...",
    "for ",
]
PIECES += ["\nlocals {\n", "\n}\n", "%{ if a }", "%{ endfor }", "\\u12", "\\ud800", "::", "null"]


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randint(0, len(text)), chance.randint(0, len(text))
        text = chance.choice(
            [
                text[:at],
                text[:at] + chance.choice(PIECES) + text[at:],
                text[:at] + chance.choice(PIECES) + text[at + 1 :],
                text[:at] + text[at + chance.randint(1, 40) :],
                text[:at] + text[other : other + chance.randint(1, 200)] + text[at:],
            ]
        )
    return text


def described(file):
    attributes = [(it.name, it.place.span, shape(it.tree)) for it in file.body.all_attributes()]
    return attributes, [(it.type, it.labels, it.place.span) for it in file.body.blocks], file.problems


def examine(name, before, text):
    file = parse_file(name, text)
    contents_of([file, parse_file(name, text, check=False)])
    for problem in file.problems:
        assert 0 <= problem.span.start <= problem.span.end <= len(text)
    for attribute in file.body.all_attributes():
        span = attribute.value_place.span
        assert text[span.start : span.end] == attribute.text
        for node in walk(attribute.tree):
            assert 0 <= node.start <= node.end <= len(attribute.text)
            assert file.problems or name.endswith(".json") or not isinstance(node, Broken)
    assert described(parse_file(name, text, parse_file(name, before))) == described(file)


def fuzz(name, text, seed, rounds):
    chance = random.Random(seed)
    for _ in range(rounds):
        # The earlier version is sometimes broken too, as it is while someone types.
        before = chance.choice([text, damaged(text, chance)])
        after = damaged(before, chance)
        try:
            examine(name, before, after)
            examine(name, after, before)
        except Exception as error:
            error.add_note(f"{name}, seed {seed}: {before!r} edited to {after!r}")
            raise


if __name__ == "__main__":
    for position, path in enumerate(sys.argv[2:]):
        fuzz(path, Path(path).read_bytes().decode(), position, int(sys.argv[1]))
