"""Terraform's functions on paths and files."""

import posixpath

from tfkeys.functions.arguments import to_base64, utf8
from tfkeys.functions.context import TEXT_PER_STEP, Context, OutOfReach
from tfkeys.functions.globs import glob_matcher, literal_folder
from tfkeys.functions.signature import MARKED_TEXT, TEXT, builtin, plain
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.sets import set_value
from tfkeys.values.types import BOOL, STRING, set_of
from tfkeys.values.value import Value, string


def _clean(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/") if path.startswith("/") else path)


def read(context: Context, path: str) -> bytes:
    """Return the bytes of a file for a function such as `file()`. Raise EvalError if it does not exist."""
    data = context.files.read(pathexpand(context, path))
    if data is None:
        raise EvalError(ErrorKind.MISSING_FILE, "there is no such file").of_argument(0)
    context.spend(len(data) // (16 * TEXT_PER_STEP))
    return data


@plain("basename", TEXT, traits=Trait.READS_TEXT)
def basename(_: Context, path: str) -> str:
    return posixpath.basename(path.rstrip("/")) or ("/" if path else ".")


@plain("dirname", TEXT, traits=Trait.READS_TEXT)
def dirname(_: Context, path: str) -> str:
    return _clean(path[: path.rfind("/") + 1])


@plain("abspath", TEXT)
def abspath(context: Context, path: str) -> str:
    return _clean(path) if path.startswith("/") else context.files.absolute(path)


@plain("pathexpand", TEXT)
def pathexpand(_: Context, path: str) -> str:
    if not path.startswith("~"):
        return path
    if path[1:2] not in "/\\":
        raise EvalError(ErrorKind.FUNCTION_CALL, "another user's home folder cannot be expanded")
    raise OutOfReach("the home folder depends on who runs Terraform")


@plain("file", MARKED_TEXT, traits=Trait.READS_TEXT | Trait.READS_FILES)
def file(context: Context, path: str) -> str:
    return utf8(read(context, path))


@plain("filebase64", MARKED_TEXT, traits=Trait.READS_TEXT | Trait.READS_FILES)
def filebase64(context: Context, path: str) -> str:
    return to_base64(read(context, path))


@plain("fileexists", MARKED_TEXT, result=BOOL, traits=Trait.READS_TEXT | Trait.READS_FILES)
def fileexists(context: Context, path: str) -> bool:
    return context.files.read(pathexpand(context, path)) is not None


@builtin("fileset", MARKED_TEXT, MARKED_TEXT, result=set_of(STRING), traits=Trait.READS_FILES)
def fileset(context: Context, folder: Value, pattern: Value) -> Value:
    base = _clean(folder.data)
    start, rest = literal_folder(_clean(f"{base}/{pattern.data}"))
    matches = glob_matcher(rest)
    names = context.files.walk(start)
    context.spend(len(names))
    # Both are made absolute so that the real working folder plays no part.
    origin = context.files.absolute(base)
    inner = context.files.absolute(start)
    found = [posixpath.relpath(f"{inner}/{name}", origin) for name in names if matches(name)]
    return set_value(STRING, map(string, found))
