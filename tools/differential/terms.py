"""Random derivations of the grammar, and the files that they spell."""

import re
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

Grammar = dict[str, list[str]]

_HOLE = re.compile(r"<([a-z_]+)>")
_SECTION = re.compile(r"^--- ?(.*)\n", re.MULTILINE)
# A hole of one of these kinds is now and then filled with another, to reach conversions and errors.
VALUE_KINDS = ("str", "num", "bool", "seq", "set", "map", "obj", "objs", "objmap", "nested", "any")


class Term(NamedTuple):
    """A rule with its holes filled.

    A rule is text with `<kind>` holes, in which `@` becomes a name of its own, and `^` after a dot its
    parent's. What follows a line `---` goes to the top of the probe's file, and what follows `--- PATH` to that file.
    """

    kind: str
    rule: str
    children: tuple["Term", ...] = ()

    @property
    def size(self) -> int:
        return len(self.rule) + sum(20 + child.size for child in self.children)

    def walk(self) -> Iterator["Term"]:
        yield self
        for child in self.children:
            yield from child.walk()


def holes(rule: str) -> list[str]:
    return _HOLE.findall(rule)


class Generator:
    def __init__(self, grammar: Grammar, random: Random, mischief: float) -> None:
        self._random = random
        self._mischief = mischief
        self._rules = grammar
        self._leaves = {
            kind: [rule for rule in rules if not set(holes(rule)) & set(VALUE_KINDS)] or rules
            for kind, rules in grammar.items()
        }

    def term(self, kind: str, depth: int) -> Term:
        is_value = kind in VALUE_KINDS
        if is_value and self._random.random() < self._mischief:
            kind = self._random.choice(VALUE_KINDS)
        stops = is_value and (depth <= 0 or self._random.random() < 0.15)
        return self.fill(kind, self._random.choice((self._leaves if stops else self._rules)[kind]), depth - is_value)

    def fill(self, kind: str, rule: str, depth: int) -> Term:
        return Term(kind, rule, tuple(self.term(hole, depth) for hole in holes(rule)))


def spell(term: Term, name: str) -> dict[str, str]:
    """The files of one probe. Their paths all start with `name`."""
    files: dict[str, str] = {}
    serial = count()

    def expand(term: Term, parent: str) -> str:
        children = iter(term.children)
        own = f"{name}_{next(serial)}"
        named = term.rule.replace("@", own).replace(".^", f".{parent}")
        text, *sections = _SECTION.split(_HOLE.sub(lambda _: expand(next(children), own), named))
        for path, content in zip(sections[::2], sections[1::2], strict=True):
            path = path or f"{name}.tf"
            files[path] = files.get(path, "") + content.rstrip("\n") + "\n"
        return text.rstrip("\n")

    text = expand(term, name)
    files[f"{name}.tf"] = files.get(f"{name}.tf", "") + text + "\n"
    return files
