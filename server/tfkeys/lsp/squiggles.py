"""Findings as an editor marks them: once for each place and cause, and again at the call that causes them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfkeys.features.data import Finding, Location


class Squiggle(NamedTuple):
    location: Location
    # Those of the different calls and roots that fail here. The first speaks for all.
    findings: Sequence[Finding]

    @property
    def first(self) -> Finding:
        return self.findings[0]


def marked_places(finding: Finding) -> Iterator[Location]:
    yield finding.blame
    if finding.call:
        yield finding.call


def squiggles_of(findings: Iterable[Finding]) -> list[Squiggle]:
    groups: dict[tuple[Location, object], list[Finding]] = {}
    for finding in findings:
        for location in marked_places(finding):
            groups.setdefault((location, _likeness(finding, location)), []).append(finding)
    squiggles = [Squiggle(location, alike) for (location, _), alike in groups.items()]
    return sorted(squiggles, key=lambda squiggle: squiggle.location[:3])


def _likeness(finding: Finding, location: Location) -> object:
    if not (finding.block and finding.trace):
        return finding.code, finding.severity, finding.message
    # One site is one mistake, however many calls reach it. So is one argument, however many sites it breaks.
    is_at_site = location == finding.blame and finding.site.path == location.path
    return finding.code, finding.severity, finding.site if is_at_site else finding.trace[0]
