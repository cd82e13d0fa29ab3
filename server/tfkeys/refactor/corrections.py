"""Obvious corrections of a slip, such as a misspelt name.

They guess at what was meant, which nothing can prove. So an editor offers them, and `tfkeys fix` never makes them.
"""

from typing import NamedTuple

from tfkeys.checks.findings import error_of
from tfkeys.checks.model import Finding
from tfkeys.checks.reports import report_of
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.rules.descriptions import failing_node, nearest_name
from tfkeys.rules.rule import ERROR
from tfkeys.syntax import nodes
from tfkeys.syntax.lines import newline_of
from tfkeys.syntax.quoting import object_key, quoted
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind


class Correction(NamedTuple):
    title: str
    path: str
    # The file's whole new text.
    text: str


def correction_of(finding: Finding, snapshot: Snapshot) -> Correction | None:
    """Return the obvious correction for a finding, such as a respelt name, or None unless it really makes the
    finding go away.
    """
    path, documents = finding.site.path, snapshot.files
    if documents.is_downloaded(path) or not path.endswith((".tf", ".tofu")):
        return None
    correction = _proposed(finding, snapshot)
    if correction is None:
        return None
    after = report_of(snapshot.edited({path: correction.text}), finding.root).findings
    # Another environment may have the key that this one lacks.
    still_fails = any(
        other.site[:2] == finding.site[:2]
        and other.severity in (ERROR, finding.severity)
        and other.code == finding.code
        for other in after
    )
    return None if still_fails else correction


def _proposed(finding: Finding, snapshot: Snapshot) -> Correction | None:
    site, lines = finding.site, snapshot.files.lines(finding.site.path)
    if finding.replacement:
        start, end = (lines.start(site.line - 1) + column - 1 for column in (site.column, site.end_column))
        text = lines.text[:start] + finding.replacement + lines.text[end:]
        return Correction(f"Change to {finding.replacement.removeprefix('.')}", site.path, text)
    error = finding.deployment and error_of(finding, snapshot.plan(finding.deployment))
    if not error or error.site:
        return None
    if error.kind is ErrorKind.SENSITIVE_OUTPUT:
        return _declared_sensitive(error, lines.text)
    return _respelt(error, lines.text)


def _respelt(error: PlanError, text: str) -> Correction | None:
    if (name := nearest_name(error)) is None:
        return None
    step = failing_node(error)
    if error.kind in (ErrorKind.UNDECLARED, ErrorKind.UNKNOWN_ARGUMENT):
        written = name
    elif isinstance(step, nodes.Attr) and object_key(name) == name:
        written = f".{name}"
    elif isinstance(step, nodes.Index) and isinstance(step.key, nodes.Literal):
        written = f"[{quoted(name)}]"
    else:
        return None
    path, start, end = error.place.span
    return Correction(f"Change to {written.lstrip('.')}", path, text[:start] + written + text[end:])


def _declared_sensitive(error: PlanError, text: str) -> Correction | None:
    block = error.scope.module.declared_block(error.address)
    path, start, end = block.place.span
    newline, last_line = newline_of(text), text.rfind("\n", start, end) + 1
    if "sensitive" in block.attributes or not last_line or text[last_line:end].strip() != "}":
        return None
    # After an empty line, so that the other arguments need no aligning.
    added = f"{newline}  sensitive = true{newline}"
    return Correction(f"Declare {error.address} sensitive", path, text[:last_line] + added + text[last_line:])
