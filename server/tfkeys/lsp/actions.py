"""Code actions: the fixes, ignoring a finding, and all the safe fixes of a file."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import accumulate

from lsprotocol import types

from tfkeys.checks.ignores import ignore_comment
from tfkeys.checks.model import Finding
from tfkeys.fixes.engine import fixes_for
from tfkeys.lsp.diagnostics import diagnostic, distinct
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.session import Session
from tfkeys.syntax.lines import newline_of, split_lines
from tfkeys.workspace.fixing import fix_all
from tfkeys.workspace.project import WorkspaceProject, restoring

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
        self._workspace = session.workspace
        self._positions = positions
        self._client = client

    def quick_fixes(self, finding: Finding) -> Iterator[types.CodeAction]:
        shown = [diagnostic(finding, self._positions)]
        abilities = self._client.text_document.code_action if self._client.text_document else None
        for position, fix in enumerate(list(fixes_for(finding, WorkspaceProject(self._workspace)))):
            if fix.texts:
                yield types.CodeAction(
                    fix.title, QUICK_FIX, shown, is_preferred=position == 0, edit=self._edit(fix.texts)
                )
            elif abilities and abilities.disabled_support:
                reason = types.CodeActionDisabled("A person must make this change")
                yield types.CodeAction(fix.title, QUICK_FIX, shown, disabled=reason)
        blame = finding.blame
        if (
            (finding.trace or finding.severity != "error")
            and finding.code != "unused-ignore"
            and self._can_comment(blame.path)
        ):
            lines = self._workspace.documents.lines(blame.path)
            start, newline = lines.start(blame.line - 1), newline_of(lines.text)
            indent = blame.text[: len(blame.text) - len(blame.text.lstrip())]
            text = lines.text[:start] + indent + ignore_comment(finding.code) + newline + lines.text[start:]
            yield types.CodeAction(f"Ignore this {finding.code}", QUICK_FIX, shown, edit=self._edit({blame.path: text}))

    def _can_comment(self, path: str) -> bool:
        return not path.endswith(".json") and not self._workspace.documents.is_downloaded(path)

    def all_safe_fixes(self, path: str) -> Iterator[types.CodeAction]:
        workspace, warm = self._workspace, set(self._workspace.warm)
        with restoring(workspace):
            _, originals = fix_all(
                workspace,
                workspace.roots_using(path),
                False,
                lambda found: [it for it in found if it.blame.path == path],
            )
            texts = {changed: workspace.documents.buffers[changed] for changed in originals}
        workspace.warm = warm
        if texts:
            yield types.CodeAction("Apply all safe tfkeys fixes", FIX_ALL, edit=self._edit(texts))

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
        lines = self._workspace.documents.lines(path)
        # An editor's buffer has no byte order mark.
        old, new = (split_lines(it.removeprefix("\ufeff")) for it in (lines.text, text))
        starts = list(accumulate(map(len, old), initial=lines.start(0)))
        for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if change != "equal":
                extent = self._positions.between(lines, starts[old_start], starts[old_end])
                yield types.TextEdit(extent, "".join(new[new_start:new_end]))
