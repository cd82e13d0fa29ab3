"""Reading the rule files."""

import re
from pathlib import Path

from tfkeys.engines import Behaviour, Engine
from tfkeys.functions.dispatch import exists
from tools.differential.terms import Grammar


def load(engine: Engine, providers: bool) -> Grammar:
    """The rules that `engine` understands."""

    def allowed(need: str) -> bool:
        if need in Behaviour.__members__:
            return engine.has(Behaviour[need])
        if need == "IMPORT_FOR_EACH":
            return engine.version >= (1, 7)
        return providers if need == "providers" else exists(need, engine)

    grammar: Grammar = {}
    kinds: list[str] = []
    for name in ("expressions.txt", "sites.txt", "errors.txt"):
        text = Path(__file__).with_name(name).read_text(encoding="utf-8")
        for entry in re.findall(r"^[^#\s].*(?:\n  .*)*", text, re.MULTILINE):
            if heading := re.fullmatch(r"\[([a-z_ ]+)\]", entry):
                kinds = heading[1].split()
                continue
            rule = entry.replace("\n  ", "\n")
            if guard := re.match(r"\?(\w+) ", rule):
                if not allowed(guard[1]):
                    continue
                rule = rule[guard.end() :]
            for kind in kinds:
                grammar.setdefault(kind, []).append(rule.replace("<same", f"<{kind}"))
    return grammar
