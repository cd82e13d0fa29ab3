"""Code actions: a finding's quick fixes, and all the safe fixes of a file."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types

from tfkeys.features.data import SAFE, Location
from tfkeys.features.fixing import fixes_for
from tfkeys.features.on_save import safely_fixed
from tfkeys.lsp.changes import offers_on_edited_lines
from tfkeys.lsp.commands import NEEDS_TRUST, Offer
from tfkeys.lsp.converting import conversions
from tfkeys.lsp.deployments import ways_on
from tfkeys.lsp.diagnostics import diagnostic
from tfkeys.lsp.edits import NEEDS_A_NEW_FILE, as_command, workspace_edit
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.registry import OFFERS
from tfkeys.lsp.saving import saving_command
from tfkeys.lsp.session import Session
from tfkeys.lsp.squiggles import Squiggle, marked_places, squiggles_of

QUICK_FIX, REWRITE, FIX_ALL = "quickfix", "refactor.rewrite", "source.fixAll.tfkeys"
_MAX_SQUIGGLES = 5

Action = types.CodeAction | types.Command


class Menu(NamedTuple):
    session: Session
    positions: Positions
    client: types.ClientCapabilities

    def actions(self, path: str, asked: types.CodeActionParams) -> list[Action]:
        found = self._actions(path, asked)
        # An editor may not report a change on the disk, and it cannot refuse an edit to a file that it has not open.
        if any(action.edit for action in found) and self.session.look_at_disk():
            found = self._actions(path, asked)
        return list(self._as_supported(found))

    def _actions(self, path: str, asked: types.CodeActionParams) -> list[types.CodeAction]:
        only = [str(getattr(kind, "value", kind)) for kind in asked.context.only or [QUICK_FIX, REWRITE]]
        found: list[types.CodeAction] = []
        if QUICK_FIX in only:
            found += self._quick_fixes(path, range(asked.range.start.line + 1, asked.range.end.line + 2))
        if any(f"{REWRITE}.".startswith(f"{kind}.") for kind in only):
            lines = range(asked.range.start.line, asked.range.end.line + 1)
            found += [self._action(path, offer, REWRITE) for offer in conversions(self.session, path, lines)]
        if any(f"{FIX_ALL}.".startswith(f"{kind}.") for kind in only):
            found += [self._action(path, offer, FIX_ALL) for offer in self._all_safe_fixes(path)]
        return found

    def _quick_fixes(self, path: str, lines: range) -> list[types.CodeAction]:
        by_title: dict[str, types.CodeAction] = {}
        for squiggle in self._squiggles(path, lines)[:_MAX_SQUIGGLES]:
            shown = [diagnostic(squiggle, self.positions, self.session.settings.diagnostics_in_hover)]
            for offer in self._offers(squiggle):
                by_title.setdefault(offer.title, self._action(path, offer, QUICK_FIX, shown))
        for offer in offers_on_edited_lines(self.session, path, range(lines.start - 1, lines.stop - 1)):
            by_title.setdefault(offer.title, self._action(path, offer, QUICK_FIX))
        return list(by_title.values())

    def _squiggles(self, path: str, lines: Container[int]) -> list[Squiggle]:
        def is_here(location: Location) -> bool:
            return location.path == path and location.line in lines

        findings = self.session.findings_in(path, lambda finding: any(map(is_here, marked_places(finding))))
        return [squiggle for squiggle in squiggles_of(findings) if is_here(squiggle.location)]

    def _offers(self, squiggle: Squiggle) -> Iterator[Offer]:
        fixes = fixes_for(self.session.analysis, squiggle.first)
        for position, fix in enumerate(fixes):
            if fix.needs_state:
                yield from ways_on(self.session, squiggle.first, fix)
            if fix.texts or fix.reason:
                # The whole reason names flags, and the offers above do what they would.
                title = f"Withheld until the state is known: {fix.action}" if fix.needs_state else fix.title
                yield Offer(
                    title, texts=fix.texts, reason=fix.reason, is_preferred=position == 0 and fix.safety == SAFE
                )
        for source in OFFERS:
            yield from source(self.session, squiggle.first._replace(blame=squiggle.location), fixes)

    def _all_safe_fixes(self, path: str) -> Iterator[Offer]:
        analysis = self.session.analysis
        squiggles = self._squiggles(path, range(len(analysis.lines(path)) + 1))
        if texts := safely_fixed(analysis, path, [squiggle.first for squiggle in squiggles]):
            yield Offer("Apply all safe tfkeys fixes", texts=texts)

    def _action(
        self, path: str, offer: Offer, kind: str, shown: Sequence[types.Diagnostic] | None = None
    ) -> types.CodeAction:
        edit = workspace_edit(offer, self.session, self.positions, self.client) if offer.texts else None
        if offer.texts and not edit:
            obstacle = NEEDS_A_NEW_FILE
        elif offer.command and offer.command.program and self.session.settings.trusted is False:
            obstacle = NEEDS_TRUST
        elif not (edit or offer.command):
            obstacle = offer.reason or "A person must make this change"
        else:
            command = offer.command and types.Command(offer.title, offer.command.name, arguments=offer.arguments)
            command = command or saving_command(path, offer.texts, self.positions)
            return types.CodeAction(offer.title, kind, shown, offer.is_preferred, edit=edit, command=command)
        return types.CodeAction(offer.title, kind, shown, disabled=types.CodeActionDisabled(obstacle))

    def _as_supported(self, actions: Sequence[types.CodeAction]) -> Iterator[Action]:
        abilities = self.client.text_document.code_action if self.client.text_document else None
        for action in actions:
            if abilities and abilities.code_action_literal_support:
                if abilities.disabled_support or not action.disabled:
                    yield action
            elif command := as_command(action.title, action.edit, action.command) if action.edit else action.command:
                yield command
