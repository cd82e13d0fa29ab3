"""Adjusts findings for what is already deployed: what fails now is an error, and what fails only from scratch a
warning.
"""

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
    """Check a plan again on top of each deployed state or revision, and turn the errors that do not occur there into
    warnings.

    `fresh` are the findings of `plan` from an empty state. An error stays one unless it plans on every one of `priors`.
    """
    found = {
        _spot(fresh_finding): _downgraded(fresh_finding, "This plans today, but fails in a new environment.")
        for fresh_finding in fresh
    }
    # On top of a state, an error in a value shows none of its values. The fresh plan's finding can.
    in_full = {
        _spot(fresh_finding): fresh_finding
        for fresh_finding in fresh
        if RULES[fresh_finding.code].family and fresh_finding.severity == ERROR
    }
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
    """Return the plan as made on top of a deployed state or revision.

    It is cached, so that an edit redoes only its part.
    """
    return plan.variant(OnTopOf(prior))


def _without_recorded_values(finding: Finding, fresh: Plan, state: Prior) -> Finding:
    """Replace any instance key in a finding's address that may come from a state's attributes, and so be
    secret, with `[*]`.
    """
    address = parse_address(finding.address) if '["' in finding.address else None
    if address is None:
        # No resource or call has such an address, so there is no telling its keys from the rest.
        return finding._replace(address=finding.block) if '["' in finding.address else finding
    public = [*state.addresses, *(instance.address for instance in fresh.instances)]
    keys = {key for known in public for key in known.keys}

    def shown(key: Key) -> Key:
        return STAND_IN if isinstance(key, str) and key not in keys else key

    return finding._replace(address=str(address.with_keys(shown)))


class _FailuresAtBase:
    """The errors that the deployed revision had already. They are worked out once, on first use."""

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
    """Return the keys by which to recognise the same error in another revision: its message, and the text of
    its line.
    """
    return [(error.code, error.block, "message", error.message), (error.code, error.block, "line", error.site.text)]


def _spot(finding: Finding) -> object:
    return finding.code, finding.block, finding.site.position


def _downgraded(finding: Finding, reason: str) -> Finding:
    if finding.severity != ERROR:
        return finding
    return finding._replace(severity=WARNING, message=f"{as_sentence(finding.message)} {reason}")
