"""Code actions: a finding's quick fixes, and all the safe fixes of a file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types

from tfkeys.api.data import Finding
from tfkeys.api.fixing import all_fixes, fixes_for
from tfkeys.lsp.commands import NEEDS_TRUST, Offer
from tfkeys.lsp.diagnostics import diagnostic, distinct
from tfkeys.lsp.edits import as_command, workspace_edit
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.registry import OFFERS
from tfkeys.lsp.session import Session
from tfkeys.lsp.settings import EditorSettings

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.tfkeys"
_MAX_FINDINGS = 5

Action = types.CodeAction | types.Command


class Menu(NamedTuple):
    session: Session
    positions: Positions
    client: types.ClientCapabilities
    settings: EditorSettings

    def actions(self, path: str, asked: types.CodeActionParams) -> list[Action]:
        only = [str(getattr(kind, "value", kind)) for kind in asked.context.only or [QUICK_FIX]]
        found: list[types.CodeAction] = []
        if QUICK_FIX in only:
            found += self._quick_fixes(path, range(asked.range.start.line + 1, asked.range.end.line + 2))
        if any(f"{FIX_ALL}.".startswith(f"{kind}.") for kind in only):
            found += [self._action(offer, FIX_ALL) for offer in self._all_safe_fixes(path)]
        return list(self._as_supported(found))

    def _quick_fixes(self, path: str, lines: range) -> list[types.CodeAction]:
        findings = [it for it in self.session.findings_in(path) if it.blame.path == path and it.blame.line in lines]
        by_title: dict[str, types.CodeAction] = {}
        for finding in distinct(findings)[:_MAX_FINDINGS]:
            shown = [diagnostic(finding, self.positions)]
            for offer in self._offers(finding):
                by_title.setdefault(offer.title, self._action(offer, QUICK_FIX, shown))
        return list(by_title.values())

    def _offers(self, finding: Finding) -> Iterator[Offer]:
        fixes = fixes_for(self.session.analysis, finding)
        for position, fix in enumerate(fixes):
            yield Offer(fix.title, texts=fix.texts, reason=fix.reason, is_preferred=position == 0)
        for source in OFFERS:
            yield from source(self.session, finding, fixes)

    def _all_safe_fixes(self, path: str) -> Iterator[Offer]:
        analysis = self.session.analysis
        roots = analysis.roots_using(path)
        run = all_fixes(analysis, roots, False, lambda found: [it for it in found if it.blame.path == path])
        if run.changes:
            yield Offer("Apply all safe tfkeys fixes", texts={path: it.after for path, it in run.changes.items()})

    def _action(self, offer: Offer, kind: str, shown: Sequence[types.Diagnostic] | None = None) -> types.CodeAction:
        edit = workspace_edit(offer, self.session, self.positions, self.client) if offer.texts else None
        if offer.texts and not edit:
            obstacle = "It needs a new file, which this editor cannot make; run `tfkeys fix`"
        elif offer.command and offer.command.program and self.settings.trusted is False:
            obstacle = NEEDS_TRUST
        elif not (edit or offer.command):
            obstacle = offer.reason or "A person must make this change"
        else:
            command = offer.command and types.Command(offer.title, offer.command.name, arguments=offer.arguments)
            return types.CodeAction(offer.title, kind, shown, offer.is_preferred, edit=edit, command=command)
        return types.CodeAction(offer.title, kind, shown, disabled=types.CodeActionDisabled(obstacle))

    def _as_supported(self, actions: Sequence[types.CodeAction]) -> Iterator[Action]:
        abilities = self.client.text_document.code_action if self.client.text_document else None
        for action in actions:
            if abilities and abilities.code_action_literal_support:
                if abilities.disabled_support or not action.disabled:
                    yield action
            elif command := as_command(action.title, action.edit) if action.edit else action.command:
                yield command
