"""Builds hovers: why a `for_each` or `count` fails, and what an expression's value is at plan time."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lsprotocol import types

from tfkeys.features.data import DISPLAY_ONLY, Finding, Location, Remedy
from tfkeys.features.details import detailed
from tfkeys.features.inspection import Inspection, ShownValue, inspect
from tfkeys.lsp.diagnostics import headline, seen_from
from tfkeys.lsp.markup import Markup
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.session import Session
from tfkeys.lsp.squiggles import Squiggle, marked_places, squiggles_of
from tfkeys.wording import some_of

_MAX_SQUIGGLES = 3
_MAX_OTHERS = 5
_MAX_READINGS = 6


class Hover(NamedTuple):
    session: Session
    positions: Positions
    markup: Markup
    # What must be known of a module's input, by the module's folder and the input's name.
    notes: Callable[[str, str], Sequence[str]]

    def at(self, path: str, position: types.Position) -> types.Hover | None:
        analysis = self.session.analysis
        lines = analysis.lines(path)
        offset = self.positions.offset(lines, position)
        squiggles = self._squiggles_at(path, *(part + 1 for part in lines.position(offset)))
        explained = [detailed(analysis, squiggle.first) for squiggle in squiggles]
        sections = [list(self._explanation(*pair)) for pair in zip(explained, squiggles, strict=True)]
        found = inspect(analysis, path, offset)
        said = {finding.evaluated.value for finding in explained if finding.evaluated}
        if found and not (found.readings and said.issuperset(reading.text for reading in found.readings)):
            sections.append(list(self._values(found)))
        text = f"\n\n{self.markup.rule}\n\n".join("\n\n".join(section) for section in sections if section)
        if not text:
            return None
        extent = (
            self.positions.between(lines, found.span.start, found.span.end)
            if found
            else self.positions.range(squiggles[0].location)
        )
        return types.Hover(types.MarkupContent(self.markup.kind, text), extent)

    def _squiggles_at(self, path: str, line: int, column: int) -> list[Squiggle]:
        def is_here(location: Location) -> bool:
            return location[:2] == (path, line) and location.column <= column <= location.end_column

        findings = self.session.findings_in(
            path, lambda candidate: any(map(is_here, (*marked_places(candidate), candidate.site)))
        )
        squiggles = squiggles_of(finding for finding in findings if finding.trace)
        # A site in a downloaded module has no squiggle of its own, and is explained all the same.
        return ([squiggle for squiggle in squiggles if is_here(squiggle.location)] or squiggles)[:_MAX_SQUIGGLES]

    def _explanation(self, finding: Finding, squiggle: Squiggle) -> Iterator[str]:
        """Yield the paragraphs of a finding's hover.

        The fixes come before the trace, since a hover shows only about ten lines.
        """
        markup = self.markup
        if not (self.session.settings.diagnostics_in_hover and self._is_marked(squiggle)):
            yield markup.strong(headline(squiggle, self.positions))
        yield from map(self._remedy, finding.remedies)
        if finding.commands:
            commands = " or ".join(map(markup.code, finding.commands))
            yield f"{markup.strong('Workaround:')} run {commands} first, then apply again."
        if finding.behind:
            yield f"Terraform reports this only once {self._link(finding, finding.behind)} is fixed."
        yield markup.strong(f"Why{self._root_of(finding, squiggle)}:")
        steps = (f"{markup.text(step.message)} · {self._link(finding, step.location)}" for step in finding.trace)
        yield "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        yield from self._others(squiggle)
        if site := finding.evaluated:
            owner = "" if finding.site.path == squiggle.location.path else f" in {site.block}"
            yield markup.strong(f"What Terraform sees at plan time{owner}:")
            yield markup.block(f"{site.name} = {site.value}", "hcl")

    def _remedy(self, remedy: Remedy) -> str:
        if remedy.safety == DISPLAY_ONLY:
            return f"{self.markup.strong('Advice:')} {self.markup.text(remedy.title)}"
        return f"{self.markup.strong('Possible fix:')} {self.markup.text(f'{remedy.title}. {remedy.details}')}"

    def _is_marked(self, squiggle: Squiggle) -> bool:
        return squiggle.location.path in self.session.versions

    def _others(self, squiggle: Squiggle) -> Iterator[str]:
        code, text = self.markup.code, self.markup.text
        others = list({(other.root, other.block): other for other in squiggle.findings}.values())[1:]
        listed = [
            f"{code(other.block)} {text(self._root_of(other, squiggle))}".rstrip() + f" ({self._lead(other, squiggle)})"
            for other in others[:_MAX_OTHERS]
        ]
        if listed:
            more = f" and {len(others) - _MAX_OTHERS} more" if len(others) > _MAX_OTHERS else ""
            yield f"It also fails {', '.join(listed)}{more}."

    def _lead(self, finding: Finding, squiggle: Squiggle) -> str:
        """Return a link to the other end of a finding: from the failing line to its cause, or from a call to
        the failing line.
        """
        if finding.site.path != squiggle.location.path:
            return self._link(finding, finding.site)
        return self._link(finding, finding.call or finding.trace[0].location)

    def _root_of(self, finding: Finding, squiggle: Squiggle) -> str:
        is_obvious = finding.root == os.path.dirname(squiggle.location.path) or len(self.session.analysis.roots) == 1
        return "" if is_obvious else f" in {self.positions.name(finding.root)}"

    def _link(self, finding: Finding, location: Location) -> str:
        """Return a link to a line, labelled with the file's folder too, since every module has a `main.tf`."""
        is_downloaded = self.session.analysis.is_downloaded(location.path)
        name = seen_from(finding.root, location.path) if is_downloaded else self.positions.name(location.path)
        return self.markup.link(f"{name}:{location.line}", self.positions.uri(location.path), location.line)

    def _values(self, found: Inspection) -> Iterator[str]:
        markup = self.markup

        def heading_of(reading: ShownValue) -> str:
            heading = f"{markup.code(found.subject)}: {markup.text(reading.type)}"
            if len(found.readings) > 1 and reading.labels:
                heading += f" in {some_of([markup.code(label) for label in reading.labels], 2)}"
            return heading

        shown = found.readings[: max(_MAX_READINGS, found.leading)]
        # The turns of a loop share a heading.
        for heading, readings in groupby(shown, heading_of):
            values = "\n".join(reading.text for reading in readings if reading.text)
            yield heading + ("\n" + markup.block(values, "hcl") if values else "")
        if found.partial or len(found.readings) > len(shown):
            yield "Other calls and instances are not shown."
        yield from map(markup.text, self.notes(*found.input) if found.input else ())
