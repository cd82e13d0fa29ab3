"""Terraform's `csvdecode` function."""

from tfkeys.backports import re
from tfkeys.functions.context import TEXT_PER_STEP, Context
from tfkeys.functions.signature import TEXT, builtin
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import ANY, STRING, object_of
from tfkeys.values.value import Value, list_value, object_value, string

# The csv module lets a quote stand inside a bare field, which Terraform refuses.
_FIELD = re.compile(r'(?:"((?:[^"]|"")*+)"|([^",\n]*+))(,|\n)')


@builtin("csvdecode", TEXT, result=ANY, traits=Trait.READS_TEXT | Trait.PARSES)
def csvdecode(context: Context, text: Value) -> Value:
    context.spend(len(text.data) // TEXT_PER_STEP + text.data.count(",") + text.data.count("\n"))
    records = _records((text.data + "\n").replace("\r\n", "\n"))
    if not records:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is no header line")
    header, *rows = records
    if len(set(header)) < len(header) or any(len(row) != len(header) for row in rows):
        raise EvalError(
            ErrorKind.FUNCTION_CALL, "columns must have distinct names, and every row must have each of them"
        )
    items = [object_value(dict(zip(header, map(string, row), strict=True))) for row in rows]
    return list_value(object_of(dict.fromkeys(header, STRING)), items)


def _records(text: str) -> list[list[str]]:
    records: list[list[str]] = []
    fields: list[str] = []
    position = 0
    while position < len(text):
        field = _FIELD.match(text, position)
        if field is None:
            raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not valid CSV")
        position = field.end()
        if fields or field[0] != "\n":
            fields.append(field[2] if field[1] is None else field[1].replace('""', '"'))
            if field[3] == "\n":
                records.append(fields)
                fields = []
    return records
