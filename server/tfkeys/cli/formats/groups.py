"""Groups findings that have the same cause, so that a report explains it once."""

from collections.abc import Iterable, Sequence

from tfkeys.features.data import Finding

_MAX_NAMED = 5


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Group the findings that have the same cause, even across roots and environments, keeping their order."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.code, finding.severity, _cause(finding)), []).append(finding)
    return list(groups.values())


def _cause(finding: Finding) -> object:
    if shared := finding.missing_source or finding.missing_declaration:
        return shared
    if len(finding.trace) < 2:
        return finding.blame, finding.site, not finding.trace and finding.message
    # Roots that were copied from one template each have their own line for it, with the same text.
    origin = finding.trace[0]
    return finding.blame, origin.message, origin.location.text.strip()


def some_of(names: Iterable[str], everything: bool) -> str:
    """Join names with commas. Unless `everything` is set, a long list is cut short with "and N more"."""
    distinct: Sequence[str] = list(dict.fromkeys(names))
    if everything or len(distinct) <= _MAX_NAMED + 1:
        return ", ".join(distinct)
    return f"{', '.join(distinct[:_MAX_NAMED])} and {len(distinct) - _MAX_NAMED:,} more, which --verbose names"
