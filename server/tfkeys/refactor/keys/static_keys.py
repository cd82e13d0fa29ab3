"""Fixes a `for_each` over a set of unknown values by turning the set into a map with static keys.

    for_each = toset([aws_subnet.private.id, aws_subnet.public.id])
    subnet   = each.key

becomes

    for_each = { private = aws_subnet.private.id, public = aws_subnet.public.id }
    subnet   = each.value

It relies on no two of the elements being equal, since a set would make one instance of those and a map two.
"""

from collections.abc import Iterator
from functools import partial

from tfkeys.edit.printer import spot_of
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.refactor.keys.followers import OldKeys
from tfkeys.refactor.keys.keying import Around, Keying
from tfkeys.refactor.keys.maps import MapBuilder
from tfkeys.refactor.keys.proposals import proposals, values_as_old_keys
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of
from tfkeys.semantics.claims import DistinctKeys
from tfkeys.semantics.facts import likely_kind, may_be_unknown
from tfkeys.semantics.forms import Expr, meaning, walk
from tfkeys.semantics.references import attribute_at, uses_of
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose replacing a `for_each` over a set of unknown values with a map whose keys are known."""
    for_each = expression_of(site)
    if site.kind is SiteKind.FOR_EACH and likely_kind(for_each) in ("set", "list") and may_be_unknown(for_each):
        for proposal in proposals(site, project, partial(rekey_set, for_each)):
            yield proposal._replace(relies_on=[DistinctKeys(for_each), *proposal.relies_on])


def rekey_set(for_each: Expr, keying: Keying, builder: MapBuilder) -> list[tuple[Expr, OldKeys]]:
    """Rewrite a `for_each` set as a map with known keys. Return each rewritten expression with its old keys."""
    as_map = builder.as_map(for_each, Around(drops_repeats=True))
    keying.editor.replace(for_each, as_map)
    old_keys, rekeyed = values_as_old_keys(for_each, keying), [for_each]
    for other in _in_step_with(for_each):
        # This one repeats the first, so it also repeats the first's new map.
        keying.editor.replace(other, as_map)
        builder.definitions.settled |= {spot_of(part) for part in walk(other)}
        rekeyed.append(other)
    return [(mapping, old_keys) for mapping in rekeyed]


def _in_step_with(for_each: Expr) -> list[Expr]:
    """Return the identical `for_each` of each block that looks this block's instances up by key, and so must
    change with it.
    """
    scope = for_each.where.scope
    others = (attribute_at(scope, address, "for_each") for address in scope.module.definitions.with_sites)
    alike = [other for other in others if other and other is not for_each and meaning(other) == meaning(for_each)]

    def reads(reader: Expr, read: Expr) -> bool:
        return any(use.where.address == reader.where.address for use in uses_of(scope, read.where.address))

    family = [for_each]
    for member in family:
        family += [other for other in alike if other not in family and (reads(other, member) or reads(member, other))]
    return family[1:]
