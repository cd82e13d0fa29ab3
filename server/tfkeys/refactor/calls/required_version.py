"""Fixes an error by raising a pinned `required_version` to a patch release that can plan the block.

    required_version = "0.15.1"         becomes     required_version = "0.15.4"

It stays a pin. A range keeps its upper bound, so where that bound is what keeps the release out, the fix is withheld.
"""

from collections.abc import Iterator

from tfkeys.config.engine_choice import BY_REQUIRED_VERSION
from tfkeys.config.versions import newest_allowed, oldest_allowed
from tfkeys.edit.editor import Editor
from tfkeys.refactor.calls.upgrades import dotted, engine_name, first_engine_that_plans, is_same_series
from tfkeys.refactor.model import Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.semantics.forms import Constant
from tfkeys.semantics.lower import lowered_apart
from tfkeys.validation.sites import Site

ACTION = "Require a newer patch release"


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose raising `required_version` to the first patch release that can plan the failing block."""
    plan = site.scope.plan
    # A pin in another file, or an engine that was asked for, would still select the old release.
    if project.snapshot.root(plan.setup.folder).engine_reason != BY_REQUIRED_VERSION:
        return
    engine = first_engine_that_plans(site)
    # A move to another series needs its upgrade guide read, so that is only advised.
    if engine is None or not is_same_series(engine, plan.engine):
        return
    editor = Editor(project)
    for block in plan.root.module.definitions.settings:
        written = block.attributes.get("required_version")
        constraints = [str(written.literal)] if written else []
        limit = newest_allowed(constraints)
        if written and limit and limit < engine.version:
            if "," in constraints[0] or oldest_allowed(constraints) != limit:
                raise Unsafe(
                    f"{engine_name(engine)} plans this, but the upper bound in required_version keeps it out. "
                    "Somebody chose that bound, so raise it yourself if you can upgrade."
                )
            editor.replace(lowered_apart(plan.root, site.address, written), Constant(dotted(engine.version)))
    details = f"{engine_name(engine)} plans this as it is. Everybody who works on this root must then upgrade to it."
    yield Proposal(f"Pin {engine_name(engine)}", editor, (), "needs an upgrade", details, engine=engine)
