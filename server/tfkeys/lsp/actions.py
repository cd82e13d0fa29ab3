"""Code actions: the fixes, ignoring a finding, and all the safe fixes of a file."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import accumulate

from lsprotocol import types

from tfkeys.api.data import Finding, split_lines
from tfkeys.api.fixing import all_fixes, fixes_for, with_ignore_comment
from tfkeys.lsp.diagnostics import diagnostic, distinct
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.session import Session

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.tfkeys"
_MAX_FINDINGS = 5


def code_actions(
    session: Session, positions: Positions, path: str, asked: types.CodeActionParams, client: types.ClientCapabilities
) -> list[types.CodeAction]:
    only = [str(getattr(kind, "value", kind)) for kind in asked.context.only or [QUICK_FIX]]
    builder = _Actions(session, positions, client)
    actions: list[types.CodeAction] = []
    if QUICK_FIX in only:
        lines = range(asked.range.start.line + 1, asked.range.end.line + 2)
        findings = [it for it in session.findings_in(path) if it.blame.path == path and it.blame.line in lines]
        found = [action for finding in distinct(findings)[:_MAX_FINDINGS] for action in builder.quick_fixes(finding)]
        actions += {action.title: action for action in found}.values()
    if any(f"{FIX_ALL}.".startswith(f"{kind}.") for kind in only):
        actions += builder.all_safe_fixes(path)
    return actions


class _Actions:
    def __init__(self, session: Session, positions: Positions, client: types.ClientCapabilities) -> None:
        self._session = session
        self._analysis = session.analysis
        self._positions = positions
        self._client = client

    def quick_fixes(self, finding: Finding) -> Iterator[types.CodeAction]:
        shown = [diagnostic(finding, self._positions)]
        abilities = self._client.text_document.code_action if self._client.text_document else None
        for position, fix in enumerate(fixes_for(self._analysis, finding)):
            if fix.texts:
                yield types.CodeAction(
                    fix.title, QUICK_FIX, shown, is_preferred=position == 0, edit=self._edit(fix.texts)
                )
            elif abilities and abilities.disabled_support:
                reason = types.CodeActionDisabled(fix.reason or "A person must make this change")
                yield types.CodeAction(fix.title, QUICK_FIX, shown, disabled=reason)
        if text := with_ignore_comment(self._analysis, finding):
            edit = self._edit({finding.blame.path: text})
            yield types.CodeAction(f"Ignore this {finding.code}", QUICK_FIX, shown, edit=edit)

    def all_safe_fixes(self, path: str) -> Iterator[types.CodeAction]:
        roots = self._analysis.roots_using(path)
        run = all_fixes(self._analysis, roots, False, lambda found: [it for it in found if it.blame.path == path])
        if run.changes:
            edit = self._edit({changed: change.after for changed, change in run.changes.items()})
            yield types.CodeAction("Apply all safe tfkeys fixes", FIX_ALL, edit=edit)

    def _edit(self, texts: Mapping[str, str]) -> types.WorkspaceEdit:
        """One undoable edit, which an editor refuses if a document has moved on since."""
        edits = {path: list(self._changed_lines(path, text)) for path, text in texts.items()}
        abilities = self._client.workspace.workspace_edit if self._client.workspace else None
        if not (abilities and abilities.document_changes):
            return types.WorkspaceEdit({self._positions.uri(path): changes for path, changes in edits.items()})
        identify, versions = types.OptionalVersionedTextDocumentIdentifier, self._session.versions
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(identify(self._positions.uri(path), versions.get(path)), changes)
                for path, changes in edits.items()
            ]
        )

    def _changed_lines(self, path: str, text: str) -> Iterator[types.TextEdit]:
        lines = self._analysis.lines(path)
        old, new = split_lines(lines.text), split_lines(text)
        starts = list(accumulate(map(len, old), initial=lines.start(0)))
        for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if change != "equal":
                extent = self._positions.between(lines, starts[old_start], starts[old_end])
                yield types.TextEdit(extent, "".join(new[new_start:new_end]))
