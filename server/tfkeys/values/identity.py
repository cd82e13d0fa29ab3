"""Whether two values are the same to tfkeys, as opposed to equal in Terraform."""

from tfkeys.values.value import Value


def identical(first: Value, second: Value) -> bool:
    """Known parts are equal, and unresolved parts and marks are the very same ones."""
    if first is second:
        return True
    if first.kind != second.kind or first.flags != second.flags or first.size != second.size:
        return False
    if first.marks != second.marks or type(first.data) is not type(second.data):
        return False
    if first.unresolved:
        return first.data is second.data
    if (first.kind not in ("tuple", "object") or first.is_null) and first.type != second.type:
        return False
    if type(first.data) is tuple:
        return len(first.data) == len(second.data) and all(map(identical, first.data, second.data))
    if type(first.data) is dict:
        others = second.data
        return first.data.keys() == others.keys() and all(identical(v, others[k]) for k, v in first.data.items())
    return bool(first.data == second.data)
