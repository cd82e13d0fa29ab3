"""Terraform's functions on strings."""

from tfkeys.functions.arguments import spend_on_characters, whole
from tfkeys.functions.context import TEXT_PER_STEP, Context
from tfkeys.functions.signature import (
    AMOUNT,
    OPAQUES,
    STRINGS,
    TEXT,
    UNKNOWNS_IF_REFINED,
    WHOLE,
    Parameter,
    builtin,
    plain,
    since,
)
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.graphemes import graphemes
from tfkeys.values.numbers import Number
from tfkeys.values.types import BOOL, STRING
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import Value, boolean, string

_SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_PARTS = Parameter(STRINGS, WHOLE)


def _one_for_one(character: str, *mapped: str) -> str:
    """Return the first case mapping that is a single character, or else the character itself.

    Terraform changes case one code point at a time, so `ß` never becomes `SS`.
    """
    return next((candidate for candidate in mapped if len(candidate) == 1), character)


@plain("upper", TEXT, traits=Trait.KEEPS_EMPTY | Trait.READS_TEXT)
def upper(context: Context, text: str) -> str:
    spend_on_characters(context, text)
    return text.upper() if text.isascii() else "".join([_one_for_one(c, c.upper(), c.title()) for c in text])


@plain("lower", TEXT, traits=Trait.KEEPS_EMPTY | Trait.READS_TEXT)
def lower(context: Context, text: str) -> str:
    spend_on_characters(context, text)
    return text.lower() if text.isascii() else "".join([c.lower()[0] for c in text])


@plain("title", TEXT, traits=Trait.READS_TEXT)
def title(context: Context, text: str) -> str:
    context.spend(len(text) // 4)

    def ends_word(c: str) -> bool:
        return not (c.isalnum() or c == "_") if c.isascii() else c in _SPACES

    pairs = zip(" " + text, text, strict=False)
    return "".join([_one_for_one(c, c.title()) if ends_word(before) else c for before, c in pairs])


@plain("chomp", TEXT, traits=Trait.READS_TEXT)
def chomp(_: Context, text: str) -> str:
    return text.rstrip("\r\n")


@plain("trimspace", TEXT, traits=Trait.READS_TEXT)
def trimspace(_: Context, text: str) -> str:
    return text.strip(_SPACES)


@plain("trim", TEXT, TEXT, traits=Trait.READS_TEXT)
def trim(_: Context, text: str, characters: str) -> str:
    return text.strip(characters)


@plain("trimprefix", TEXT, TEXT, traits=Trait.READS_TEXT)
def trimprefix(_: Context, text: str, prefix: str) -> str:
    return text.removeprefix(prefix)


@plain("trimsuffix", TEXT, TEXT, traits=Trait.READS_TEXT)
def trimsuffix(_: Context, text: str, suffix: str) -> str:
    return text.removesuffix(suffix)


@plain("strrev", TEXT, traits=Trait.READS_TEXT)
def strrev(context: Context, text: str) -> str:
    spend_on_characters(context, text)
    return "".join(reversed(graphemes(text)))


@plain("substr", TEXT, AMOUNT, AMOUNT, traits=Trait.READS_TEXT)
def substr(context: Context, text: str, offset: Number, length: Number) -> str:
    spend_on_characters(context, text)
    rest = graphemes(text)[whole(offset) :]
    # With a negative offset, a length of zero also means "to the end".
    return "".join(rest if whole(length) < 0 or (length == 0 and offset < 0) else rest[: whole(length)])


@plain("indent", AMOUNT, TEXT)
def indent(context: Context, spaces: Number, text: str) -> str:
    if whole(spaces) < 0:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the number of spaces must not be negative")
    context.spend(whole(spaces) * (text.count("\n") + 1) // TEXT_PER_STEP)
    return text.replace("\n", "\n" + " " * whole(spaces))


@plain("split", TEXT, TEXT, result=STRINGS, traits=Trait.READS_TEXT | Trait.PARSES)
def split(context: Context, separator: str, text: str) -> list[str]:
    context.spend(text.count(separator))
    return text.split(separator) if separator else list(text)


@builtin("join", TEXT, _PARTS, rest=_PARTS, result=STRING, monotonic=True, traits=Trait.KEEPS_DIFFERENCES)
def join(context: Context, separator: Value, *lists: Value) -> Value:
    texts = [item.data for items in lists for item in items.data]
    if None in texts:
        position = next(at for at, items in enumerate(lists, 1) if any(item.is_null for item in items.data))
        raise EvalError(ErrorKind.FUNCTION_CALL, "a null cannot be joined").of_argument(position)
    context.spend((sum(map(len, texts)) + len(texts) * len(separator.data)) // TEXT_PER_STEP)
    return string(separator.data.join(texts))


@builtin(
    "startswith",
    Parameter(STRING, OPAQUES, UNKNOWNS_IF_REFINED),
    TEXT,
    result=BOOL,
    terraform=since(1, 3),
    traits=Trait.READS_TEXT,
)
def startswith(_: Context, text: Value, prefix: Value) -> Value:
    if not text.unresolved:
        return boolean(text.data.startswith(prefix.data))
    start = text.data.refinement.prefix
    if len(start.encode()) >= len(prefix.data.encode()):
        return boolean(start.startswith(prefix.data))
    return blocked(BOOL, text)


@plain("endswith", TEXT, TEXT, result=BOOL, terraform=since(1, 3), traits=Trait.READS_TEXT)
def endswith(_: Context, text: str, suffix: str) -> bool:
    return text.endswith(suffix)


@plain("strcontains", TEXT, TEXT, result=BOOL, nullable=True, terraform=since(1, 5), traits=Trait.READS_TEXT)
def strcontains(_: Context, text: str, part: str) -> bool:
    return part in text
