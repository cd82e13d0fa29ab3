"""Code actions: a finding's quick fixes, and all the safe fixes of a file."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types

from tfkeys.features.data import Location
from tfkeys.features.on_save import safely_fixed
from tfkeys.lsp import ignoring
from tfkeys.lsp.changes import offers_on_edited_lines
from tfkeys.lsp.commands import NEEDS_TRUST, Offer
from tfkeys.lsp.converting import conversions
from tfkeys.lsp.diagnostics import diagnostic
from tfkeys.lsp.edits import NEEDS_A_NEW_FILE, as_command, workspace_edit
from tfkeys.lsp.fixes import fix_offers
from tfkeys.lsp.positions import Positions
from tfkeys.lsp.registry import OFFERS
from tfkeys.lsp.saving import saving_command
from tfkeys.lsp.session import Session
from tfkeys.lsp.squiggles import Squiggle, marked_places, squiggles_of

QUICK_FIX, REWRITE, FIX_ALL = "quickfix", "refactor.rewrite", "source.fixAll.tfkeys"
_MAX_SQUIGGLES = 5

Action = types.CodeAction | types.Command


class Entry(NamedTuple):
    offer: Offer
    kind: str
    # The diagnostic that it is a fix for.
    squiggle: Squiggle | None = None


def resolvable_properties(client: types.ClientCapabilities) -> Sequence[str]:
    """Return the parts of a code action that the editor can ask for later, once the user has chosen the action."""
    abilities = client.text_document.code_action if client.text_document else None
    can_resolve = abilities and abilities.code_action_literal_support and abilities.data_support
    return abilities.resolve_support.properties if can_resolve and abilities and abilities.resolve_support else ()


class Menu(NamedTuple):
    session: Session
    positions: Positions
    client: types.ClientCapabilities

    def actions(self, path: str, asked: types.CodeActionParams) -> list[Action]:
        entries = self.entries(path, asked)
        # An editor may not report a change on the disk, and it cannot refuse an edit to a file that it has not open.
        if any(entry.offer.texts for entry in entries) and self.session.look_at_disk():
            entries = self.entries(path, asked)
        actions = [self._action(path, *entry) for entry in entries]
        request = types.CodeActionParams(
            asked.text_document, asked.range, types.CodeActionContext([], asked.context.only)
        )
        for entry, action in zip(entries, actions, strict=True):
            if entry.offer.verify:
                action.data = {"request": request, "version": self.session.versions.get(path)}
        return list(self._as_supported(actions))

    def entries(self, path: str, asked: types.CodeActionParams) -> list[Entry]:
        only = [
            kind.value if isinstance(kind, types.CodeActionKind) else kind
            for kind in asked.context.only or [QUICK_FIX, REWRITE]
        ]
        lines, found = range(asked.range.start.line, asked.range.end.line + 1), []
        if QUICK_FIX in only:
            found += self._quick_fixes(path, lines)
        if any(f"{REWRITE}.".startswith(f"{kind}.") for kind in only):
            found += [
                Entry(offer, REWRITE) for offer in conversions(self.session.analysis, path, lines, self._resolves)
            ]
        if any(f"{FIX_ALL}.".startswith(f"{kind}.") for kind in only):
            found += [Entry(offer, FIX_ALL) for offer in self._all_safe_fixes(path)]
        return found

    @property
    def _resolves(self) -> bool:
        return "edit" in resolvable_properties(self.client)

    def _quick_fixes(self, path: str, lines: range) -> list[Entry]:
        by_title: dict[str, Entry] = {}
        for squiggle in self._squiggles(path, range(lines.start + 1, lines.stop + 1))[:_MAX_SQUIGGLES]:
            for offer in self._offers(squiggle):
                by_title.setdefault(offer.title, Entry(offer, QUICK_FIX, squiggle))
        for offer in offers_on_edited_lines(self.session, path, lines):
            by_title.setdefault(offer.title, Entry(offer, QUICK_FIX))
        return list(by_title.values())

    def _squiggles(self, path: str, lines: Container[int]) -> list[Squiggle]:
        def is_here(location: Location) -> bool:
            return location.path == path and location.line in lines

        findings = self.session.findings_in(path, lambda finding: any(map(is_here, marked_places(finding))))
        return [squiggle for squiggle in squiggles_of(findings) if is_here(squiggle.location)]

    def _offers(self, squiggle: Squiggle) -> list[Offer]:
        """Return the quick fixes for one underlined finding, in menu order.

        Disabled entries come after those that can be chosen, and ignoring the finding comes last.
        """
        marked = squiggle.first._replace(blame=squiggle.location)
        offers = list(fix_offers(self.session.analysis, squiggle.first, self._resolves))
        offers += [offer for source in OFFERS for offer in source(self.session, marked)]
        return [*sorted(offers, key=lambda offer: not offer.can_be_chosen), *ignoring.offers(self.session, marked)]

    def _all_safe_fixes(self, path: str) -> Iterator[Offer]:
        analysis = self.session.analysis
        squiggles = self._squiggles(path, range(len(analysis.lines(path)) + 1))
        if texts := safely_fixed(analysis, path, [squiggle.first for squiggle in squiggles]):
            yield Offer("Apply all safe tfkeys fixes", texts=texts)

    def _action(self, path: str, offer: Offer, kind: str, squiggle: Squiggle | None = None) -> types.CodeAction:
        shown = squiggle and [diagnostic(squiggle, self.positions, self.session.settings.diagnostics_in_hover)]
        edit = workspace_edit(offer, self.session, self.positions, self.client) if offer.texts else None
        if offer.texts and not edit:
            obstacle = NEEDS_A_NEW_FILE
        elif offer.command and offer.command.program and self.session.settings.trusted is False:
            obstacle = NEEDS_TRUST
        elif not offer.can_be_chosen:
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
