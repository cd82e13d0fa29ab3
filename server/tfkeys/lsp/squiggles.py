"""Groups findings into the underlines that an editor shows: one for each place and cause, and one at the module
call.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfkeys.features.data import Finding, Location

# A module with a hundred callers may fail on one line for a hundred causes. Those past this many share a squiggle.
_MAX_CAUSES = 4


class Squiggle(NamedTuple):
    location: Location
    # Those of the different calls and roots that fail here. The first speaks for all.
    findings: Sequence[Finding]
    has_one_cause: bool = True

    @property
    def first(self) -> Finding:
        return self.findings[0]


def marked_places(finding: Finding) -> Iterator[Location]:
    """Yield where the editor underlines a finding: the code to blame, and the module call that causes it, if any."""
    yield finding.blame
    if finding.call:
        yield finding.call


def squiggles_of(findings: Iterable[Finding]) -> list[Squiggle]:
    """Group findings into the underlines that an editor shows, so that alike findings at one place share one."""
    groups: dict[tuple[Location, object], dict[str, list[Finding]]] = {}
    for finding in findings:
        for location in marked_places(finding):
            by_cause = groups.setdefault((location, _likeness(finding, location)), {})
            by_cause.setdefault(_cause(finding, location), []).append(finding)
    squiggles = []
    for (location, _), by_cause in groups.items():
        causes = list(by_cause.values())
        squiggles += [Squiggle(location, alike) for alike in causes[:_MAX_CAUSES]]
        if rest := causes[_MAX_CAUSES:]:
            squiggles.append(Squiggle(location, [finding for alike in rest for finding in alike], len(rest) == 1))
    return sorted(squiggles, key=lambda squiggle: squiggle.location[:3])


def _cause(finding: Finding, location: Location) -> str:
    """Return a text for what goes wrong in a finding, the same for each call of its module, so that they can be
    grouped.
    """
    if finding.trace and finding.site.path != location.path:
        return finding.trace[0].message
    return finding.message.replace(finding.block, "")


def _likeness(finding: Finding, location: Location) -> object:
    if not (finding.block and finding.trace):
        return finding.code, finding.severity, finding.message
    # The calls that reach one site belong together, and so do the sites that one argument breaks.
    is_at_site = location == finding.blame and finding.site.path == location.path
    return finding.code, finding.severity, finding.site if is_at_site else finding.trace[0]
