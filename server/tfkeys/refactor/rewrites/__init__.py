"""One module for each rewrite. Each has `propose(site, project)`, which yields proposals, the best first.

`count_to_for_each` cures no error, so it is not listed here, and takes a `count` in place of a site.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from tfkeys.evaluation.verdicts import UNKNOWN_UNTIL_APPLY
from tfkeys.refactor.cascades import SiteRewrite, with_cascades
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.project import Project
from tfkeys.refactor.rewrites import (
    built_identifier,
    collections,
    depends_on,
    echoed_attribute,
    fixed_length,
    hidden_keys,
    known_presence,
    known_shape,
    lasting_input,
    lost_length,
    never_null,
    presence_object,
    rekey_loop,
    required_version,
    secret_keys,
    static_keys,
    template_keys,
    twin_input,
    unmarked_collection,
)
from tfkeys.refactor.waits import keeping_waits
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind

Rewrite = Callable[[PlanError, Project], Iterable[Proposal | Withheld]]


def _at_sites(*rewrites: SiteRewrite) -> list[Rewrite]:
    def of_error(position: int, error: PlanError, project: Project) -> Iterable[Proposal | Withheld]:
        return rewrites[position](error.site, project) if error.site else ()

    return [partial(of_error, position) for position in range(len(rewrites))]


_FOLLOWERS = (static_keys.propose, rekey_loop.propose, known_presence.propose)
_FOR_UNKNOWNS = _at_sites(
    lost_length.propose,
    depends_on.propose,
    hidden_keys.propose,
    echoed_attribute.propose,
    built_identifier.propose,
    twin_input.propose,
    known_shape.propose,
    keeping_waits(fixed_length.propose),
    template_keys.propose,
    with_cascades(keeping_waits(known_presence.propose), _FOLLOWERS),
    presence_object.propose,
    with_cascades(static_keys.propose, _FOLLOWERS),
    with_cascades(keeping_waits(rekey_loop.propose), _FOLLOWERS),
    # People read terraform_data's output in order to wait for it, so undoing that comes last.
    partial(echoed_attribute.propose, waiting=True),
    never_null.propose,
    required_version.propose,
)

# For each kind of error, the rewrites that disturb least come first.
REWRITES: dict[ErrorKind, Sequence[Rewrite]] = {
    **dict.fromkeys(UNKNOWN_UNTIL_APPLY, _FOR_UNKNOWNS),
    ErrorKind.SENSITIVE_KEYS: _at_sites(
        required_version.propose, secret_keys.propose, unmarked_collection.propose, known_presence.propose
    ),
    ErrorKind.EPHEMERAL_KEYS: _at_sites(lasting_input.propose),
    ErrorKind.INVALID_FOR_EACH: _at_sites(collections.propose),
    ErrorKind.INVALID_COUNT: _at_sites(collections.propose),
}
