"""The two ways on when a fix is withheld for want of a state: pull it, or say that there is none."""

import asyncio
from collections.abc import Callable, Iterator, Sequence

from tfkeys.features.data import Finding, Fix, InputError, StateOptions, Who, combined, counted
from tfkeys.features.states import Unsettled, pull_states, unsettled_deployments
from tfkeys.lsp.commands import Command, Context, Offer
from tfkeys.lsp.session import Session
from tfkeys.lsp.squiggles import marked_places

# An editor stays open across applies, after which neither answer holds.
_MINUTES_REMEMBERED = 10
_NAMES_SHOWN = 3


async def _pull(context: Context, root: str, path: str) -> None:
    def unsettled(session: Session) -> list[Unsettled]:
        findings = combined([session.report(root)]) if root in session.analysis.roots else []
        return unsettled_deployments(
            session.analysis, [it for it in findings if path in (at.path for at in marked_places(it))], path
        )

    pulled = await asyncio.to_thread(pull_states, await context.ask(unsettled))
    _remember(context, lambda options: options._replace(pulled={**options.pulled, **pulled}))
    if failures := [it.failure for it in pulled.values() if it.failure]:
        raise InputError(failures[0])
    context.say(f"pulled the state of {counted(len(pulled), 'root')}; open the quick fixes again")


async def _assume_not_deployed(context: Context, *names: str) -> None:
    _remember(context, lambda options: options._replace(not_deployed=(*options.not_deployed, *map(Who, names))))
    context.say(f"taken as not deployed for {_MINUTES_REMEMBERED} minutes; open the quick fixes again")


def _remember(context: Context, changed: Callable[[StateOptions], StateOptions]) -> None:
    def take_in(session: Session) -> None:
        options = session.analysis.recipe.options
        session.reopen(options._replace(state_options=changed(options.state_options)))

    def forget(session: Session) -> None:
        if session.analysis.recipe.options != session.settings.options:
            session.reopen(session.settings.options)

    context.change(take_in)
    asyncio.get_running_loop().call_later(60 * _MINUTES_REMEMBERED, context.change, forget)


PULL_STATE = Command("tfkeys.pullState", _pull, program="terraform state pull")
NOT_DEPLOYED = Command("tfkeys.notDeployed", _assume_not_deployed)


def offers(session: Session, finding: Finding, fixes: Sequence[Fix]) -> Iterator[Offer]:
    if any(fix.reason for fix in fixes):
        yield from ways_on(unsettled_deployments(session.analysis, [finding]), finding.root, finding.blame.path)


def ways_on(unsettled: Sequence[Unsettled], root: str, path: str) -> Iterator[Offer]:
    if any(it.can_be_pulled for it in unsettled):
        yield Offer("Pull the state, so that a fix can keep deployed instances", PULL_STATE, [root, path])
    if unsettled:
        names = ", ".join(it.label for it in unsettled[:_NAMES_SHOWN])
        more = f" and {len(unsettled) - _NAMES_SHOWN} more" if unsettled[_NAMES_SHOWN:] else ""
        yield Offer(
            f"Not deployed yet ({names}{more}): allow new addresses", NOT_DEPLOYED, [it.who for it in unsettled]
        )
