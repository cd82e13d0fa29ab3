"""A block's instances, as hovers and hints show them."""

from collections.abc import Iterable

from tfkeys.config.addresses import STAND_IN, Key
from tfkeys.evaluation.instances import Expansion
from tfkeys.syntax.quoting import quoted
from tfkeys.values.display import cut

_MAX_KEYS = 20


def instance_count(expanded: Expansion) -> int | None:
    """None where it cannot be told, or may not be."""
    certain = STAND_IN not in expanded.instances and not any(it.conditional_on for it in expanded.instances.values())
    return len(expanded.instances) if certain and not expanded.verdict.fault and not expanded.value.marks else None


def display_keys(keys: Iterable[Key]) -> str:
    listed = [quoted(cut(key)) if isinstance(key, str) else str(key) for key in keys if key is not None]
    more = len(listed) - _MAX_KEYS
    return ", ".join(listed[:_MAX_KEYS]) + (f", … {more:,} more" if more > 0 else "")
