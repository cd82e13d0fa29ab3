"""Describes a block's instances for hovers and inlay hints."""

from collections.abc import Iterable

from tfkeys.config.addresses import STAND_IN, Key
from tfkeys.evaluation.instances import Expansion
from tfkeys.syntax.quoting import quoted
from tfkeys.values.display import cut

_MAX_KEYS = 20


def instance_count(expanded: Expansion) -> int | None:
    """Return how many instances a block has, or None if that is uncertain, sensitive, or its `count` or
    `for_each` fails.
    """
    certain = STAND_IN not in expanded.instances and not any(
        instance.conditional_on for instance in expanded.instances.values()
    )
    return len(expanded.instances) if certain and not expanded.verdict.fault and not expanded.value.marks else None


def display_keys(keys: Iterable[Key]) -> str:
    listed = [quoted(cut(key)) if isinstance(key, str) else str(key) for key in keys if key is not None]
    more = len(listed) - _MAX_KEYS
    return ", ".join(listed[:_MAX_KEYS]) + (f", … {more:,} more" if more > 0 else "")
