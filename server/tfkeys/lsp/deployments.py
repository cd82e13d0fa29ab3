"""Offers two choices when a fix needs a state that tfkeys lacks: pull the state, or assume that nothing is deployed.

Each answer serves the one action that it was given for. An editor stays open across applies, after which neither holds.
"""

import threading
from collections.abc import Iterator, Sequence
from functools import partial

from tfkeys.features.analysis import Analysis
from tfkeys.features.converting import count_to_for_each
from tfkeys.features.data import Finding, Fix, InputError, Pulled
from tfkeys.features.fixing import fixes_for
from tfkeys.features.states import RootToPull, pull_states, roots_to_pull
from tfkeys.lsp.commands import Command, CommandContext, Offer
from tfkeys.lsp.edits import apply_texts
from tfkeys.lsp.session import Session
from tfkeys.lsp.squiggles import marked_places
from tfkeys.wording import some_of

STATE_SETTINGS = "Name the state file in the setting tfkeys.states or, if there is none yet, use tfkeys.notDeployed."


def ways_on(lacking: Sequence[str], pull: Offer | None, undeployed: Offer) -> Iterator[Offer]:
    """Yield the menu entries for a fix that cannot be made until the states of some deployments are known.

    The entry that can do no harm comes first. `undeployed` is the fix as it would be if nothing were deployed. The fix
    itself is listed too, and is disabled.
    """
    action = undeployed.title
    ways = [pull] if pull else []
    if undeployed.can_be_chosen:
        ways.append(undeployed._replace(title=f"{action} (only if nothing is deployed yet)"))
    yield from ways
    choices = " or ".join(f'"{way.title}"' for way in ways)
    problem = (
        f"This changes instance keys, and tfkeys cannot see the state of {some_of(lacking) or 'every deployment'}."
    )
    cure = f"Choose {choices}." if ways else STATE_SETTINGS
    yield Offer(f"Withheld until the state is known: {action}", reason=f"{problem} {cure}")


def pull_offer(title: str, path: str, line: int, action: str, code: str = "") -> Offer:
    """Return the menu entry that first pulls the state from the backend, and then makes the fix."""
    return Offer(f"Pull the state, and {title[0].lower()}{title[1:]}", PULL_STATE, [path, line, action, code])


def same_fix(action: str, fixes: Sequence[Fix]) -> Fix | None:
    """Return the fix with this action that can be made, or None."""
    return next((fix for fix in fixes if fix.texts and fix.action == action), None)


async def _pull_and_fix(context: CommandContext, path: str, line: int, action: str, code: str = "") -> None:
    """Pull the remote states, and then apply the fix for the finding on a line.

    With no `code`, convert its `count` instead.
    """

    def findings_in(session: Session) -> list[Finding]:
        return session.findings_in(
            path,
            lambda candidate: candidate.code == code and (path, line) in (at[:2] for at in marked_places(candidate)),
        )

    def fixes_in(session: Session, analysis: Analysis) -> list[Fix]:
        if code:
            return [fix for finding in findings_in(session)[:1] for fix in fixes_for(analysis, finding)]
        return list(filter(None, [count_to_for_each(analysis, path, range(line - 1, line))]))

    def fix_with(pulled: tuple[Pulled, ...], session: Session) -> Fix:
        session.look_at_disk()
        fixes = fixes_in(session, session.analysis.with_states(session.settings.options.states._replace(pulled=pulled)))
        if fix := same_fix(action, fixes):
            return fix
        reason = next((fix.reason for fix in fixes if fix.reason), "The code has changed since the fix was offered.")
        raise InputError(f"the state was pulled, but nothing was changed. {reason}")

    roots = await context.ask(lambda session: roots_to_pull(session.analysis, findings_in(session), path))
    pulled = await context.run_with_progress("Pulling the state", partial(_pull, roots))
    for failure in filter(None, (root.failure for root in pulled)):
        raise InputError(failure)
    fix = await apply_texts(context, path, partial(fix_with, pulled))
    context.say(fix.title)


def _pull(roots: Sequence[RootToPull], cancelled: threading.Event) -> tuple[Pulled, ...]:
    return tuple(pull_states(roots, cancelled))


PULL_STATE = Command("tfkeys.pullState", _pull_and_fix, program="terraform state pull")
