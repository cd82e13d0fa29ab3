"""Code actions."""

from lsprotocol import types

from tfkeys.checks.ignores import ignore_comment
from tfkeys.checks.model import Finding
from tfkeys.lsp.diagnostics import diagnostic, distinct
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.session import Session

FIX_ALL = "source.fixAll.tfkeys"


def code_actions(
    session: Session, positions: Positions, path: str, asked: types.CodeActionParams, client: types.ClientCapabilities
) -> list[types.CodeAction]:
    lines = range(asked.range.start.line + 1, asked.range.end.line + 2)
    findings = [it for it in distinct(session.findings_in(path)) if it.blame.path == path and it.blame.line in lines]
    return [_ignore(finding, positions) for finding in findings]


def _ignore(finding: Finding, positions: Positions) -> types.CodeAction:
    start = types.Position(finding.blame.line - 1, 0)
    edit = types.TextEdit(types.Range(start, start), ignore_comment(finding.code) + "\n")
    changes = types.WorkspaceEdit({positions.uri(finding.blame.path): [edit]})
    return types.CodeAction(
        "Ignore this finding", types.CodeActionKind.QuickFix, [diagnostic(finding, positions)], edit=changes
    )
