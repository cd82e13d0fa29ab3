"""`tfkeys get`, as the quick fix of a module that is not installed."""

import asyncio
from collections.abc import Iterator, Sequence

from tfkeys.features.data import MODULE_NOT_INSTALLED, Finding, Fix, InputError
from tfkeys.lsp.commands import Command, Context, Offer
from tfkeys.lsp.session import Session

_running = asyncio.Lock()


async def _get(context: Context) -> None:
    from tfkeys.features.get import get_missing

    if _running.locked():
        context.say("modules are being fetched already")
        return
    async with _running:
        recipe, buffers = await context.ask(lambda session: (session.analysis.recipe, dict(session.analysis.buffers)))
        context.say("fetching the missing modules")
        results = await asyncio.to_thread(lambda: list(get_missing(recipe, buffers=buffers)))
    context.change(_start_afresh)
    if failed := [it for it in results if it.failure]:
        others = f" (and {len(failed) - 1} more, which `tfkeys get` lists)" if failed[1:] else ""
        raise InputError(f"cannot fetch {failed[0].subject}{others}: {failed[0].failure}")
    context.say(f"{len(results)} fetched")


def _start_afresh(session: Session) -> None:
    """No editor watches the cache."""
    session.reopen(session.analysis.recipe.options)


GET = Command("tfkeys.get", _get, program="terraform get")


def offers(session: Session, finding: Finding, fixes: Sequence[Fix]) -> Iterator[Offer]:
    if finding.code == MODULE_NOT_INSTALLED.code:
        yield Offer("Fetch the missing modules (tfkeys get)", GET)
