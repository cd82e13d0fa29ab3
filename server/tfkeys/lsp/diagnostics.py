"""Turns the findings at one place in a file into a diagnostic for the editor."""

import os
from collections.abc import Iterator, Sequence

from lsprotocol import types
from pygls import uris

from tfkeys.features.data import SEVERITIES, UNUSED_IGNORE, Finding, Step, rule_page_path
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.squiggles import Squiggle
from tfkeys.paths import relative, without_download_folder
from tfkeys.wording import counted, some_of

_MAX_OTHER_CALLS = 5


def diagnostic(squiggle: Squiggle, positions: Positions, brief: bool) -> types.Diagnostic:
    """Build the editor diagnostic for the findings at one place.

    `brief` is for an editor that shows the related places above our hover, where they would hide the fix.
    """
    finding = squiggle.first
    steps = _briefly(squiggle) if brief else _in_full(squiggle, positions)
    related = [types.DiagnosticRelatedInformation(positions.location(step.location), step.message) for step in steps]
    return types.Diagnostic(
        range=positions.range(squiggle.location),
        message=headline(squiggle, positions),
        severity=types.DiagnosticSeverity(SEVERITIES.index(finding.severity) + 1),
        code=finding.code,
        code_description=types.CodeDescription(uris.from_fs_path(rule_page_path(finding.code)) or ""),
        source="tfkeys",
        related_information=related or None,
        tags=[types.DiagnosticTag.Unnecessary] if finding.code == UNUSED_IGNORE.code else None,
    )


def headline(squiggle: Squiggle, positions: Positions) -> str:
    """Return a diagnostic's message, starting with the environments and roots that it applies to.

    Those come first because the editor's list of problems cuts long lines off.
    """
    where = _where(squiggle.findings, positions)
    if squiggle.has_one_cause:
        return f"{where}: {squiggle.first.message}" if where else squiggle.first.message
    example = _where([squiggle.first], positions).removeprefix("In ")
    others = f"this fails for other reasons, such as {example and f'in {example}'}".rstrip()
    return f"{where or 'In other calls'}, {others}: {squiggle.first.message}"


def _where(findings: Sequence[Finding], positions: Positions) -> str:
    """Name the environments and roots that have these findings, as in "In dev, prod".

    Empty if there is nothing to name.
    """
    roots = list(dict.fromkeys(finding.root for finding in findings if finding.block and finding.trace))
    environments = list(dict.fromkeys(name for finding in findings for name in finding.environments))
    of_roots = f"{counted(len(roots), 'root')} ({some_of(list(map(positions.name, roots)))})" if roots[1:] else ""
    places = " of ".join(filter(None, [some_of(environments), of_roots]))
    return f"In {places}" if places else ""


def seen_from(root: str, path: str) -> str:
    """Return a path as messages show it: relative to the root module, and without the folder of downloaded modules."""
    return without_download_folder(relative(path, root))


def _briefly(squiggle: Squiggle) -> Iterator[Step]:
    finding = squiggle.first
    if finding.site.path != squiggle.location.path:
        yield Step(finding.site, f"it fails in {_module_of(finding, finding.site.path)}")


def _in_full(squiggle: Squiggle, positions: Positions) -> Iterator[Step]:
    finding, here = squiggle.first, os.path.dirname(squiggle.location.path)
    last = here
    for step in finding.trace:
        # Editors show only a file's name, and every module has a main.tf.
        folder = os.path.dirname(step.location.path)
        where = f"{'still in' if folder == last else 'in'} {_module_of(finding, step.location.path)}"
        yield step if folder == here == last else step._replace(message=f"{step.message} ({where})")
        last = folder
    for other in squiggle.findings[1 : _MAX_OTHER_CALLS + 1]:
        if other.call and other.call != squiggle.location:
            yield Step(other.call, f"{other.block} fails here too (in {positions.name(other.root)})")
    if finding.behind:
        yield Step(finding.behind, "Terraform stops at this error first")


def _module_of(finding: Finding, path: str) -> str:
    folder = os.path.dirname(path)
    return "the root" if folder == finding.root else seen_from(finding.root, folder)
