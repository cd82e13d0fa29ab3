"""A call passes its value through the module's other way in."""

from collections.abc import Iterator

from tfkeys.refactor.calls.twins import twin_for
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    # Instances of another block cannot be paired with the old ones, so that is only advised.
    if (found := twin_for(site, project)) and found[0].keeps_block:
        twin, edits = found
        risk = "" if twin.dropped else "must be kept in step with the value"
        yield Proposal(twin.action, edits, risk, rekeys=bool(twin.dropped))
