"""Matches the patterns of `fileset`: `*`, `**`, `?`, `[a-z]` and `{a,b}`."""

import re
from collections.abc import Callable

from tfkeys.functions.context import NotModelled
from tfkeys.functions.patterns import compile_pattern
from tfkeys.values.errors import ErrorKind, EvalError

_TOKEN = re.compile(r"(?<![^/{,])\*\*(?:/|(?![^,}]))|\[\^?(?:\\.|[^\]\\])+\]|\\.|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def literal_folder(pattern: str) -> tuple[str, str]:
    """Split a glob into its leading folder without wildcards and the rest: `a/b/*.tf` gives `a/b/` and `*.tf`."""
    literal = re.split(r"[*?\[{\\]", pattern, maxsplit=1)[0]
    cut = literal.rfind("/") + 1
    return pattern[:cut] or ".", pattern[cut:]


def glob_matcher(pattern: str) -> Callable[[str], bool]:
    """Compile a `fileset` pattern into a function that says whether a path matches it."""
    pieces = []
    depth = 0
    for token in _TOKEN.findall(pattern):
        if token in ("[", "\\"):
            raise EvalError(ErrorKind.FUNCTION_CALL, "the pattern is not valid")
        if depth and "/" in token:
            raise NotModelled("engines differ on a slash between braces")
        if token == "{" or (depth and token in (",", "}")):
            depth += {"{": 1, ",": 0, "}": -1}[token]
            pieces.append({"{": "(?:", ",": "|", "}": ")"}[token])
        elif token.startswith("["):
            negated = token[1] == "^"
            members = re.findall(r"\\.|.", token[1 + negated : -1], re.DOTALL)
            inner = "".join(member if member == "-" else _literal(member) for member in members)
            pieces.append(f"[^/{inner}]" if negated else f"[{inner}]")
        else:
            pieces.append(_WILDCARDS.get(token) or _literal(token))
    compiled = compile_pattern("(?s)" + "".join(pieces))
    return lambda path: compiled.fullmatch(path.encode(errors="replace")) is not None


def _literal(token: str) -> str:
    return f"\\x{{{ord(token[-1]):x}}}"
