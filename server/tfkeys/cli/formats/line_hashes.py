"""`primaryLocationLineHash`, by which GitHub follows an alert from one commit to the next.

Any other value would work too, but GitHub's upload action warns about each one that differs from its own.
"""

import re
from collections import Counter

_WINDOW = 100
_BASE = 37
_END_OF_FILE = 0xFFFF


def line_hashes(text: str) -> list[str]:
    """Return GitHub's fingerprint for each line of a text: a hash of the next 100 characters, and a count of repeats.

    The characters are UTF-16 units, and spaces and tabs are left out.
    """
    squeezed = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", text))
    units = [*memoryview(squeezed.encode("utf-16", "surrogatepass")).cast("H")[1:], _END_OF_FILE]
    starts = [0, *(position + 1 for position, unit in enumerate(units) if unit == ord("\n"))]
    units += [0] * _WINDOW
    seen: Counter[int] = Counter()
    hashes = []
    for start in starts:
        value = 0
        for unit in units[start : start + _WINDOW]:
            value = (value * _BASE + unit) % 2**64
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
