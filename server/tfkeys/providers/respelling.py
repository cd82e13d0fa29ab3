"""Values that differ as text, and that a provider may take for the same."""

import re

from tfkeys.providers.request import Provider
from tfkeys.values.sameness import Sameness
from tfkeys.values.value import Value

_HASH = re.compile(r"[0-9a-f]{32,}")
# By type: two names for one argument.
SYNONYMS = dict.fromkeys(("random_password", "random_string"), ("number", "numeric"))


def keeps_arguments_as_written(provider: Provider) -> bool:
    """Any other provider may respell an argument, or fill in one that is unset."""
    return provider.name in ("terraform", "null", "random", "time", "local")


def as_providers_see(old: Value, new: Value) -> Sameness:
    """For two known values that are not equal: whether a provider would plan a change."""
    if all(it.is_null or it.data in ("", (), {}) for it in (old, new)):
        return Sameness.SAME
    if isinstance(old.data, str) and isinstance(new.data, str) and _may_be_respelled(old.data, new.data):
        return Sameness.CANNOT_TELL
    return Sameness.DIFFERENT


def _may_be_respelled(first: str, second: str) -> bool:
    """Such as a name and its ARN or URL, a document in two layouts, or a text and its hash."""
    short, long = sorted((it.strip().lower().rstrip("./") for it in (first, second)), key=len)
    if short == long or (short and long.endswith((f"/{short}", f":{short}"))) or long.startswith(f"{short}."):
        return True
    return long.startswith(("{", "[")) or "\n" in long or bool(_HASH.fullmatch(first))
