"""Advice that takes trials to find: a module's other way in, and the upgrades that cure an error."""

from collections.abc import Iterator

from tfkeys.refactor.calls.twins import twin_for
from tfkeys.refactor.calls.upgrades import upgrades_for
from tfkeys.refactor.project import Project
from tfkeys.validation.sites import Site


def ways_around(site: Site, project: Project, has_fix: bool) -> Iterator[str]:
    """Where the user's own code can be fixed, these would only distract."""
    if has_fix and not project.why_read_only(site.attribute.anchor.path):
        return
    if (found := twin_for(site, project)) and not (has_fix and found[0].keeps_block):
        yield f"The module has another way in: {found[0].action}"
    yield from upgrades_for(site, has_fix)
