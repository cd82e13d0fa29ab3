"""A `required_version` is raised to the patch release that plans the site."""

from collections.abc import Iterator

from tfkeys.config.engine_choice import BY_REQUIRED_VERSION
from tfkeys.config.versions import newest_allowed
from tfkeys.refactor.calls.upgrades import dotted, engine_name, first_engine_that_plans, is_same_series
from tfkeys.refactor.model import Edit, Proposal
from tfkeys.refactor.project import Project
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    plan = site.scope.plan
    # A pin in another file, or an engine that was asked for, would still select the old release.
    if project.snapshot.root(plan.setup.folder).engine_reason != BY_REQUIRED_VERSION:
        return
    engine = first_engine_that_plans(site)
    # A move to another series needs its upgrade guide read, so that is only advised.
    if engine is None or not is_same_series(engine, plan.engine):
        return
    edits = [
        Edit(required.value_place.span, f'">= {dotted(engine.version)}"')
        for block in plan.root.module.definitions.settings
        if (required := block.attributes.get("required_version"))
        if (limit := newest_allowed([str(required.literal)])) and limit < engine.version
    ]
    risk = f"needs {engine_name(engine)} or later"
    yield Proposal(f"set required_version to >= {dotted(engine.version)}", edits, risk, engine=engine)
