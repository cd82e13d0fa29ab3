"""Terraform's regular expression functions, which use RE2's syntax and run in linear time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from tfkeys.functions.context import TEXT_PER_STEP, Context, NotModelled
from tfkeys.functions.signature import TEXT, builtin, plain
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError, LimitError
from tfkeys.values.types import ANY, STRING, Type, list_of, object_of, tuple_of
from tfkeys.values.value import Value, list_value, null, object_value, string, tuple_value

_REFERENCE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)\})")


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Any:
    """Compile a regular expression in Terraform's syntax, to match against bytes. Raise EvalError if it is invalid."""
    import re2

    if "\\C" in re.findall(r"\\Q.*?(?:\\E|$)|\\.", pattern):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the regular expression is not valid")
    options = re2.Options()
    options.log_errors = False
    try:
        # On bytes, since the binding would encode the whole text again for each match.
        return re2.compile(pattern.encode(), options)
    except re2.error as error:
        if "too large" in str(error):
            raise LimitError("a regular expression is too large") from None
        raise EvalError(ErrorKind.FUNCTION_CALL, "the regular expression is not valid") from None


def _matches(context: Context, compiled: Any, text: bytes) -> Iterator[Any]:
    """Yield the matches of a regular expression as Terraform finds them: an empty match right after another
    does not count.
    """
    position, previous_end = 0, -1
    context.spend(len(text) * (1 + compiled.programsize // 64) // TEXT_PER_STEP)
    while position <= len(text) and (match := compiled.search(text, position)):
        context.spend(4 + compiled.groups + (len(text) - position) // (32 * TEXT_PER_STEP))
        start, position = match.span()
        if start < position or start != previous_end:
            yield match
        previous_end = position
        if start == position:
            position += 1
            while position < len(text) and text[position] & 0xC0 == 0x80:
                position += 1


def _match_type(pattern: Value, _: Value) -> Type:
    if pattern.unresolved:
        return ANY
    compiled = compile_pattern(pattern.data)
    if not compiled.groupindex:
        return tuple_of([STRING] * compiled.groups) if compiled.groups else STRING
    if len(compiled.groupindex) < compiled.groups:
        if len(re.findall(r"\(\?P?<", pattern.data)) > len(compiled.groupindex):
            raise NotModelled("two groups have the same name")
        raise EvalError(ErrorKind.FUNCTION_CALL, "named and unnamed groups cannot be mixed")
    return object_of({name.decode(): STRING for name in compiled.groupindex})


def _captured(match: Any, type_: Type) -> Value:
    def group(key: int | bytes) -> Value:
        return null(STRING) if match[key] is None else string(match[key].decode(errors="replace"))

    if type_.kind == "object":
        return object_value({name: group(name.encode()) for name in type_.names})
    return tuple_value([group(n + 1) for n in range(len(type_.parts))]) if type_.parts else group(0)


@builtin("regex", TEXT, TEXT, result=_match_type, traits=Trait.READS_TEXT)
def regex(context: Context, pattern: Value, text: Value) -> Value:
    type_ = _match_type(pattern, text)
    for match in _matches(context, compile_pattern(pattern.data), text.data.encode()):
        return _captured(match, type_)
    raise EvalError(ErrorKind.FUNCTION_CALL, "the pattern does not match")


@builtin(
    "regexall",
    TEXT,
    TEXT,
    result=lambda pattern, text: list_of(_match_type(pattern, text)),
    traits=Trait.GIVES_LIST | Trait.READS_TEXT,
)
def regexall(context: Context, pattern: Value, text: Value) -> Value:
    type_ = _match_type(pattern, text)
    matches = _matches(context, compile_pattern(pattern.data), text.data.encode())
    return list_value(type_, [_captured(match, type_) for match in matches])


@plain("replace", TEXT, TEXT, TEXT, traits=Trait.READS_TEXT)
def replace(context: Context, text: str, old: str, new: str) -> str:
    if not (len(old) > 1 and old[0] == old[-1] == "/"):
        context.spend((len(text) + text.count(old) * len(new)) // TEXT_PER_STEP)
        return text.replace(old, new)
    compiled, encoded = compile_pattern(old[1:-1]), text.encode()
    pieces, position = [], 0
    for match in _matches(context, compiled, encoded):
        context.spend((len(new) + new.count("$") * len(match[0])) // TEXT_PER_STEP + new.count("$"))
        pieces += [encoded[position : match.start()].decode(errors="replace"), _expand(new, compiled, match)]
        position = match.end()
    return "".join(pieces) + encoded[position:].decode(errors="replace")


def _expand(template: str, compiled: Any, match: Any) -> str:
    def substitute(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        if not name:
            return "$"
        is_index = re.fullmatch(r"0|[1-9][0-9]{0,7}", name)
        group = int(name) if is_index else compiled.groupindex.get(name.encode())
        if group is None or group > compiled.groups:
            return ""
        return bytes(match[group] or b"").decode(errors="replace")

    return _REFERENCE.sub(substitute, template)
