"""Offers to run `tfkeys get`, as the quick fix for a module that is not installed."""

import asyncio
from collections.abc import Iterator

from tfkeys.features.data import MODULE_NOT_INSTALLED, Finding, InputError
from tfkeys.lsp.commands import Command, CommandContext, Offer
from tfkeys.lsp.session import Session

_running = asyncio.Lock()


async def _get(context: CommandContext) -> None:
    from tfkeys.features.get import get_missing

    if _running.locked():
        context.say("modules are being fetched already")
        return
    async with _running:
        recipe, buffers = await context.ask(lambda session: (session.analysis.recipe, dict(session.analysis.buffers)))
        try:
            results = await context.run_with_progress(
                "Fetching the missing modules", lambda cancelled: list(get_missing(recipe, cancelled, buffers=buffers))
            )
        finally:
            # The provider schemas in the cache are read only once, so everything is analysed again.
            context.change(Session.reopen)
    if failed := [result for result in results if result.failure]:
        others = f" (and {len(failed) - 1} more, which `tfkeys get` lists)" if failed[1:] else ""
        raise InputError(f"cannot fetch {failed[0].subject}{others}: {failed[0].failure}")
    context.say(f"{len(results)} fetched")


GET = Command("tfkeys.get", _get, program="terraform get")


def offers(session: Session, finding: Finding) -> Iterator[Offer]:
    """Yield the quick fix that runs `tfkeys get`, if the finding is about a module that is not installed."""
    if finding.code == MODULE_NOT_INSTALLED.code:
        yield Offer("Fetch the missing modules (tfkeys get)", GET)
