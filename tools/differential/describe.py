"""A text for a value that two values share only if a configuration cannot tell them apart."""

import json

from tfkeys.values.numbers import format_number
from tfkeys.values.value import Value

ERROR = "error"


def describe(value: Value) -> str:
    text = _unmarked(value)
    return f"sensitive({text})" if value.marks and value.marks.sensitive else text


def _unmarked(value: Value) -> str:
    data = value.data
    if value.unresolved:
        not_null, prefix, low, high = data.refinement
        facts = ["not null"] * not_null + [f"starts {prefix!r}"] * bool(prefix)
        facts += [f">= {low}"] * (low is not None and (low != 0 or value.kind == "number"))
        facts += [f"<= {high}"] * (high is not None)
        return f"{'unknown' if value.is_unknown else 'opaque'}({', '.join([str(value.type), *facts])})"
    if data is None:
        return f"null({value.type})"
    label = "" if value.kind in ("tuple", "object") else str(value.type)
    if isinstance(data, dict):
        return label + "{" + ", ".join(f"{key!r} = {describe(data[key])}" for key in sorted(data)) + "}"
    if isinstance(data, tuple):
        items = list(map(describe, data))
        # A saved plan does not keep the order of a set's unknown elements.
        return label + "[" + ", ".join(sorted(items) if value.kind == "set" and not value.wholly_known else items) + "]"
    return format_number(data) if value.kind == "number" else json.dumps(data, ensure_ascii=False)
