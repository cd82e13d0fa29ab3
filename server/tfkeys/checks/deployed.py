"""Findings on top of what is deployed: an error is what fails now, and the rest would fail in a new environment."""

from collections.abc import Callable, Sequence
from functools import cached_property

from tfkeys.checks.downgrades import no_longer_behind_warnings
from tfkeys.checks.model import Finding
from tfkeys.config.addresses import STAND_IN, Key, parse_address
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.worlds import OnTopOf
from tfkeys.rules import RULES
from tfkeys.rules.rule import ERROR, WARNING
from tfkeys.wording import as_sentence


def against_deployed(
    fresh: Sequence[Finding], plan: Plan, priors: Sequence[Prior], findings_in: Callable[[Plan], Sequence[Finding]]
) -> list[Finding]:
    """`fresh` are the findings of `plan` in a new environment. An error stays one unless it plans on every prior."""
    found = {_spot(it): _downgraded(it, "This plans today, but fails in a new environment.") for it in fresh}
    # On top of a state, an error in a value shows none of its values. The fresh plan's finding can.
    in_full = {_spot(it): it for it in fresh if RULES[it.code].family and it.severity == ERROR}
    plans_afresh = not any(finding.trace for finding in fresh)
    for prior in priors:
        failed_before = _FailuresAtBase(prior, findings_in)
        for finding in findings_in(on_top_of(plan, prior)):
            finding = finding if isinstance(prior, PriorRevision) else _without_recorded_values(finding, plan, prior)
            if finding.severity == ERROR:
                found[_spot(finding)] = failed_before.judged(in_full.get(_spot(finding), finding))
            elif finding.trace and plans_afresh:
                # The fresh plan is clean, so this warning is only about a deployed value that tfkeys lacks.
                continue
            elif _spot(finding) not in found or found[_spot(finding)].severity != ERROR:
                found[_spot(finding)] = finding
    return no_longer_behind_warnings(list(found.values()))


@memoised
def on_top_of(plan: Plan, prior: Prior) -> Plan:
    """The plan with something deployed already. It is the same object each time, so an edit redoes only its part."""
    return plan.variant(OnTopOf(prior))


def _without_recorded_values(finding: Finding, fresh: Plan, state: Prior) -> Finding:
    """A new key may be made from an attribute in the state, which may be a secret. It is shown as `[*]`."""
    address = parse_address(finding.address) if '["' in finding.address else None
    if address is None:
        # No resource or call has such an address, so there is no telling its keys from the rest.
        return finding._replace(address=finding.block) if '["' in finding.address else finding
    public = [*state.addresses, *(instance.address for instance in fresh.instances)]
    keys = {key for it in public for key in it.keys}

    def shown(key: Key) -> Key:
        return STAND_IN if isinstance(key, str) and key not in keys else key

    return finding._replace(address=str(address.with_keys(shown)))


class _FailuresAtBase:
    """The errors that the deployed revision has already. They are worked out once, and only if any is asked about."""

    def __init__(self, prior: Prior, findings_in: Callable[[Plan], Sequence[Finding]]) -> None:
        self._prior = prior
        self._findings_in = findings_in

    def judged(self, error: Finding) -> Finding:
        if self._marks.isdisjoint(_marks_of(error)):
            return error._replace(fails_now=True)
        return _downgraded(error, "This failed before the change too.")

    @cached_property
    def _marks(self) -> set[object]:
        earlier = self._findings_in(self._prior.plan) if isinstance(self._prior, PriorRevision) else ()
        return {mark for finding in earlier if finding.severity == ERROR for mark in _marks_of(finding)}


def _marks_of(error: Finding) -> list[object]:
    """An error is known again by its message or by its line, since a message may show values that differ."""
    return [(error.code, error.block, "message", error.message), (error.code, error.block, "line", error.site.text)]


def _spot(finding: Finding) -> object:
    return finding.code, finding.block, finding.site.position


def _downgraded(finding: Finding, reason: str) -> Finding:
    if finding.severity != ERROR:
        return finding
    return finding._replace(severity=WARNING, message=f"{as_sentence(finding.message)} {reason}")
