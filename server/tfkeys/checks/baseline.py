"""Reads and writes the baseline: the findings that a team has accepted for now.

They are recorded by address, so moving lines changes nothing.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence

from tfkeys.checks.model import Finding
from tfkeys.paths import relative

FORMAT_VERSION = 1
_FIELDS = ("root", "address", "code")

Entry = tuple[str, ...]


def entry_of(finding: Finding, base: str) -> Entry:
    """Return the root, address and rule code by which a baseline records a finding.

    The root is relative to `base`, the baseline's own folder, so that it means the same from any working directory.
    """
    root = finding.root if finding.block else os.path.dirname(finding.blame.path)
    address = finding.block or os.path.basename(finding.blame.path)
    return relative(root, base), address, finding.code


def format_baseline(findings: Iterable[Finding], base: str) -> str:
    """Return the JSON text of a baseline file that accepts these findings. Paths in it are relative to `base`."""
    entries = sorted(entry_of(finding, base) for finding in findings)
    document = {"version": FORMAT_VERSION, "findings": [dict(zip(_FIELDS, entry, strict=True)) for entry in entries]}
    # A folder's name may not be UTF-8; the escape that this gives it is valid JSON.
    return json.dumps(document, indent=2, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def parse_baseline(text: str) -> Counter[Entry]:
    """Parse a baseline file into a count of each accepted finding. Raise ValueError if it is not one."""
    try:
        document = json.loads(text)
        if document["version"] != FORMAT_VERSION:
            raise ValueError(f"this tfkeys reads version {FORMAT_VERSION} of the baseline format; upgrade tfkeys")
        return Counter(tuple(entry[field] for field in _FIELDS) for entry in document["findings"])
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON (line {error.lineno}); write it again with --write-baseline") from None
    except (KeyError, TypeError, RecursionError):
        raise ValueError("it is not a tfkeys baseline") from None


def beyond_baseline(findings: Sequence[Finding], accepted: Counter[Entry], base: str) -> list[Finding]:
    """Return the findings that the baseline does not accept. One that fails on today's state is never accepted."""
    left, new = accepted.copy(), []
    for finding in findings:
        entry = entry_of(finding, base)
        left[entry] -= 1
        # A baseline accepts what would fail in a new environment, and not a plan that fails today.
        if left[entry] < 0 or finding.fails_now:
            new.append(finding)
    return new
