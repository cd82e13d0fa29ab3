"""Terraform's functions on RFC 3339 timestamps, such as `timeadd` and `formatdate`."""

from datetime import datetime, timedelta, timezone
from fractions import Fraction

from tfkeys.backports import re
from tfkeys.functions.context import Context, NotModelled
from tfkeys.functions.signature import TEXT, plain, since
from tfkeys.functions.traits import Trait
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.types import NUMBER

_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))", re.ASCII
)
_SPAN = re.compile(r"(\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(ns|us|µs|μs|ms|s|m|h)", re.ASCII)
_SECOND = 10**9
_NANOSECONDS = {"ns": 1, "us": 1000, "µs": 1000, "μs": 1000, "ms": 10**6, "s": _SECOND}
_NANOSECONDS |= {"m": 60 * _SECOND, "h": 3600 * _SECOND}
_FIELD = re.compile(r"''|'(?:[^']|'')*+'|'|([a-zA-Z])\1*")
# strftime would name these in the user's language.
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def _parse(text: str) -> tuple[datetime, int]:
    """Parse an RFC 3339 timestamp into its time in whole seconds, and the nanoseconds past that."""
    match = _TIMESTAMP.fullmatch(text)
    if not match:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not an RFC 3339 timestamp")
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    if year == 0:
        raise NotModelled("the year is out of range")
    offset = timedelta(hours=int(match[9] or 0), minutes=int(match[10] or 0))
    try:
        moment = datetime(year, month, day, hour, minute, second, 0, timezone(-offset if match[8] == "-" else offset))
    except ValueError:
        raise EvalError(ErrorKind.FUNCTION_CALL, "there is no such date or time") from None
    return moment, int((match[7] or "")[:9].ljust(9, "0"))


def _duration(text: str) -> int:
    spans = text[1:] if text[:1] in ("+", "-") else text
    if spans != "0" and (not spans or _SPAN.sub("", spans)):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the text is not a duration")
    total = sum(int(Fraction(amount) * _NANOSECONDS[unit]) for amount, unit in _SPAN.findall(spans))
    if total >= 2**63:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the duration is too long")
    return -total if text[0] == "-" else total


@plain("timeadd", TEXT, TEXT, nullable=True, traits=Trait.READS_TEXT)
def timeadd(_: Context, timestamp: str, duration: str) -> str:
    moment, nanoseconds = _parse(timestamp)
    try:
        moment += timedelta(seconds=(nanoseconds + _duration(duration)) // _SECOND)
    except OverflowError:
        raise NotModelled("the year is out of range") from None
    return moment.isoformat().replace("+00:00", "Z")


@plain("timecmp", TEXT, TEXT, result=NUMBER, terraform=since(1, 3), traits=Trait.READS_TEXT)
def timecmp(_: Context, first: str, second: str) -> int:
    left, right = _parse(first), _parse(second)
    return (left > right) - (left < right)


@plain("formatdate", TEXT, TEXT, traits=Trait.READS_TEXT)
def formatdate(context: Context, layout: str, timestamp: str) -> str:
    context.spend(len(layout) // 4)
    fields = _fields(_parse(timestamp)[0])

    def substitute(match: re.Match[str]) -> str:
        token = match[0]
        if token in fields:
            return fields[token]
        if match[1] or token == "'":
            raise EvalError(ErrorKind.FUNCTION_CALL, "the date format is not valid")
        return token[1:-1].replace("''", "'")

    return _FIELD.sub(substitute, layout)


def _fields(moment: datetime) -> dict[str, str]:
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    zone = moment.isoformat()[-6:]
    half = "AM" if moment.hour < 12 else "PM"
    fields = {"''": "'", "YYYY": f"{moment.year:04}", "YY": f"{moment.year % 100:02}", "AA": half, "aa": half.lower()}
    fields |= {"MMMM": month, "MMM": month[:3], "EEEE": day, "EEE": day[:3]}
    fields |= {"ZZZZZ": zone, "ZZZZ": zone.replace(":", "")}
    fields |= {"ZZZ": "UTC", "Z": "Z"} if zone == "+00:00" else {"ZZZ": fields["ZZZZ"], "Z": zone}
    amounts = (moment.month, moment.day, moment.hour, moment.hour % 12 or 12, moment.minute, moment.second)
    for letter, amount in zip("MDhHms", amounts, strict=True):
        fields |= {letter: str(amount), letter * 2: f"{amount:02}"}
    return fields
