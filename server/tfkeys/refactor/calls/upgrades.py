"""Finds out whether a newer Terraform or provider release would accept a failing `for_each` or `count` as it is."""

from bisect import bisect_left
from collections.abc import Iterator
from copy import copy

from tfkeys.config.versions import newest_allowed, provider_requirement
from tfkeys.engines import BEHAVIOURS, NEWEST, TERRAFORM, Engine, Version
from tfkeys.evaluation.computed import computed_attribute
from tfkeys.evaluation.scopes import RootSetup
from tfkeys.providers import table
from tfkeys.validation.sites import Site, judged_again, validation_faults
from tfkeys.values.provenance import CauseKind

_PRODUCTS = {"terraform": "Terraform", "tofu": "OpenTofu"}


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def engine_name(engine: Engine) -> str:
    return f"{_PRODUCTS[engine.product]} {dotted(engine.version)}"


def is_same_series(first: Engine, second: Engine) -> bool:
    """Return whether two engines have the same major and minor version, as 1.9.2 and 1.9.8 do."""
    return first.version[:2] == second.version[:2]


def first_engine_that_plans(site: Site) -> Engine | None:
    """Return the oldest newer release of Terraform or OpenTofu in which this `for_each` or `count` works, or None."""
    setup = site.scope.plan.setup
    product, current = setup.engine.product, setup.engine.version
    rows = (row[product != TERRAFORM] for row in BEHAVIOURS.values())
    changes = {(*version, 0, 0)[:3] for releases in rows for version in releases}
    later = [Engine(product, (a, b, c)) for a, b, c in sorted(changes) if current < (a, b, c) <= NEWEST[product]]

    def plans(engine: Engine) -> bool:
        return _plans(site, setup._replace(engine=engine))

    return later[bisect_left(later, True, key=plans)] if later and plans(later[-1]) else None


def upgrades_for(site: Site, has_fix: bool) -> Iterator[str]:
    """Yield a sentence of advice for each upgrade of Terraform or a provider that would make this error go away."""
    engine = first_engine_that_plans(site)
    # Within a series, the fix has said so.
    if engine and not (has_fix and is_same_series(engine, site.scope.plan.engine)):
        yield f"Upgrade to {engine_name(engine)} or later, which plans this as it is"
    yield from _provider_upgrade(site)


def _provider_upgrade(site: Site) -> Iterator[str]:
    plan, cause = site.scope.plan, site.verdict.fault and site.verdict.fault.cause
    attribute = computed_attribute(plan, cause.origin) if cause else None
    if attribute is None or (provider := attribute.provider).version is None:
        return
    source = f"{provider.namespace}/{provider.name}"
    for release in table.releases(provider.name):
        facts = copy(plan.facts)
        facts.upgraded = {source: release}
        if release > provider.version and _plans(site, plan.setup._replace(facts=facts)):
            advice = f"Upgrade {source}: {dotted(release)} knows {attribute.address}.{attribute.name} at plan time"
            for module in site.scope.module.lineage():
                limit = newest_allowed(provider_requirement(module.definitions.settings, provider.name)[1])
                if module.parent and limit and limit < release:
                    advice += f". {module.call} does not allow that release, so upgrade it too"
                    break
            yield advice
            return


def _plans(site: Site, setup: RootSetup) -> bool:
    again = judged_again(site, site.scope.plan.variant(setup=setup))
    for retried in again:
        undecided_by = retried.verdict.conditional_on
        # A site that no longer evaluates has no error either.
        if retried.verdict.fault or (undecided_by and undecided_by.kind is CauseKind.FAILED):
            return False
    return bool(again) and not any(fault.address == site.address for fault in validation_faults(again[0].scope.module))
