"""A set of unknown values becomes a map with static keys."""

from collections.abc import Iterator
from functools import partial

from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.cursor import Cursor, attribute_cursor
from tfkeys.refactor.keys.proposals import proposals, values_as_old_keys
from tfkeys.refactor.keys.sequences import MapBuilder
from tfkeys.refactor.keys.state import Context, Keying
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.old_keys import OldKeys
from tfkeys.refactor.origins import is_computed
from tfkeys.refactor.project import Project
from tfkeys.refactor.shapes import collection_kind
from tfkeys.refactor.uses import uses_of
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    root = Cursor.of(site)
    if site.kind is SiteKind.FOR_EACH and collection_kind(root) in ("set", "list") and is_computed(root):
        yield from proposals(partial(_rewrite, root), project)


def _rewrite(root: Cursor, keying: Keying, builder: MapBuilder) -> list[tuple[Cursor, OldKeys]]:
    builder.make_map(root, Context(drops_repeats=True))
    text, rekeyed = keying.draft.text(root), [(root, values_as_old_keys(root, keying))]
    for twin in _twins(root):
        keying.draft.replace(twin, text)
        keying.settled |= {reference.at(reference.head).span for reference in twin.references()}
        rekeyed.append((twin, values_as_old_keys(twin, keying)))
    return rekeyed


def _twins(root: Cursor) -> list[Cursor]:
    """The blocks with the very same `for_each` that look each other up by key, and so must change together."""
    addresses = root.scope.module.definitions.with_sites
    sites = filter(None, (attribute_cursor(root.scope, address, "for_each") for address in addresses))
    alike = [site for site in sites if site.text.split() == root.text.split()]
    family = [root]
    for member in family:
        users = {use.address for use in uses_of(root.scope, member.address)}
        for site in (it for it in alike if all(it.address != other.address for other in family)):
            if site.address in users or any(use.address == member.address for use in uses_of(root.scope, site.address)):
                family.append(site)
    return family[1:]
