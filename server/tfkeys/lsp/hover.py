"""Hovers: why a site fails, and what a name is at plan time."""

from collections.abc import Callable, Iterator, Sequence

from lsprotocol import types

from tfkeys.api.data import DISPLAY_ONLY, Finding, Location
from tfkeys.api.details import detailed
from tfkeys.api.inspection import Inspection, inspect
from tfkeys.lsp import markdown
from tfkeys.lsp.diagnostics import distinct, seen_from
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.session import Session

_MAX_FINDINGS = 3
_MAX_READINGS = 6


def hover(
    session: Session, positions: Positions, path: str, at: types.Position, notes: Callable[[str, str], Sequence[str]]
) -> types.Hover | None:
    """`notes` gives what must be known of a module's input, by folder and name."""
    analysis = session.analysis
    lines = analysis.lines(path)
    offset = positions.offset(lines, at)
    line, column = (part + 1 for part in lines.position(offset))

    def is_here(location: Location) -> bool:
        return location[:2] == (path, line) and location.column <= column <= location.end_column

    findings = [it for it in session.findings_in(path) if it.trace and (is_here(it.blame) or is_here(it.site))]
    sections = []
    for finding in distinct(findings)[:_MAX_FINDINGS]:
        others = [it for it in findings if it is not finding and it.trace[0] == finding.trace[0]]
        sections.append("\n\n".join(_explanation(detailed(analysis, finding), others, positions)))
    found = inspect(analysis, path, offset)
    if found and (text := "\n\n".join(_values(found, notes(*found.input) if found.input else ()))):
        sections.append(text)
    if not sections:
        return None
    extent = positions.between(lines, found.span.start, found.span.end) if found else positions.range(findings[0].blame)
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(sections)), extent)


def _explanation(finding: Finding, others: Sequence[Finding], positions: Positions) -> Iterator[str]:
    def link(location: Location) -> str:
        label = seen_from(finding.root, location.path)
        return markdown.link(f"{label}:{location.line}", positions.uri(location.path), location.line)

    yield f"**{markdown.text(finding.message)}**"
    # The fixes go first, since a long chain fills a hover.
    for remedy in finding.remedies:
        heading = "Advice" if remedy.safety == DISPLAY_ONLY else f"Fix ({remedy.safety})"
        yield f"**{heading}:** {markdown.text(remedy.title)}"
    yield "\n".join(f"{n}. {markdown.text(it.message)} · {link(it.location)}" for n, it in enumerate(finding.trace, 1))
    if site := finding.evaluated:
        owner = "" if finding.site.path == finding.blame.path else f"# in {site.block}\n"
        yield markdown.block(f"{owner}{site.name} = {site.value}", "hcl")
    if also := {it.block: it for it in others if it.block != finding.block}:
        yield "It also fails " + ", ".join(f"{markdown.code(it.block)} ({link(it.site)})" for it in also.values())
    if finding.commands:
        yield "**To get past it once:**\n" + markdown.block("\n".join(finding.commands), "sh")
    if finding.behind:
        yield f"Terraform reports this only once {link(finding.behind)} is fixed."


def _values(found: Inspection, notes: Sequence[str]) -> Iterator[str]:
    for reading in found.readings[:_MAX_READINGS]:
        heading = f"{markdown.code(found.subject)}: {markdown.text(reading.type)}"
        if len(found.readings) > 1 and reading.labels:
            more = f" and {len(reading.labels) - 2} more" if len(reading.labels) > 2 else ""
            heading += f" in {', '.join(map(markdown.code, reading.labels[:2]))}{more}"
        yield heading + ("\n" + markdown.block(reading.text, "hcl") if reading.text else "")
    if found.partial or len(found.readings) > _MAX_READINGS:
        yield "Other calls and instances are not shown."
    yield from map(markdown.text, notes)
