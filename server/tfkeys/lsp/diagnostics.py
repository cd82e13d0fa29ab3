"""Findings as diagnostics."""

import os
from collections.abc import Iterable, Iterator

from lsprotocol import types
from pygls import uris

from tfkeys.api.data import SEVERITIES, UNUSED_IGNORE, Finding, rule_page_path
from tfkeys.lsp.positions import Positions


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Many calls of a module can fail at one line for one reason, which is one squiggle."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        origin = finding.trace[0] if finding.block and finding.trace else finding.message
        # What a call's argument breaks inside a downloaded module is one cause, however many sites.
        site = finding.site if finding.site.path == finding.blame.path else None
        kept.setdefault((finding.code, finding.severity, finding.blame, site, origin, finding.environments), finding)
    return list(kept.values())


def seen_from(root: str, path: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/").removeprefix(".terraform/modules/")


def _related(finding: Finding, positions: Positions) -> Iterator[types.DiagnosticRelatedInformation]:
    # Editors show only a file's name, and every module has a main.tf. So say where the chain changes folder.
    last = os.path.dirname(finding.blame.path)
    for location, message in finding.trace:
        if (folder := os.path.dirname(location.path)) != last:
            message += f" (in {'the root' if folder == finding.root else seen_from(finding.root, folder)})"
        last = folder
        yield types.DiagnosticRelatedInformation(positions.location(location), message)


def diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    related = list(_related(finding, positions))
    if finding.behind:
        message = "Terraform stops at this error first"
        related.append(types.DiagnosticRelatedInformation(positions.location(finding.behind), message))
    environments = f" (in {', '.join(finding.environments)})" if finding.environments else ""
    return types.Diagnostic(
        range=positions.range(finding.blame),
        message=finding.message + environments,
        severity=types.DiagnosticSeverity(SEVERITIES.index(finding.severity) + 1),
        code=finding.code,
        code_description=types.CodeDescription(uris.from_fs_path(rule_page_path(finding.code)) or ""),
        source="tfkeys",
        related_information=related or None,
        tags=[types.DiagnosticTag.Unnecessary] if finding.code == UNUSED_IGNORE.code else None,
    )
