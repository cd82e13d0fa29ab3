"""From a map with new keys to a whole proposal."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from tfkeys.config.addresses import AddressKind
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.key_names import noun_for
from tfkeys.refactor.keys.sequences import MapBuilder
from tfkeys.refactor.keys.state import Keying
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.old_keys import OldKeys
from tfkeys.refactor.origins import attribute_read
from tfkeys.refactor.project import Project
from tfkeys.refactor.rekeying import Rekeying
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.references import dotted_names

# Gives some maps new keys, and returns each with the way back to its old ones.
Rewrite = Callable[[Keying, MapBuilder], Sequence[tuple[Cursor, OldKeys]]]

_WITHHELD = "give the instances static keys"


def proposals(rewrite: Rewrite, project: Project) -> Iterator[Proposal | Withheld]:
    """The rewrite in each of its styles, the one that reads best first."""
    found: list[Proposal] = []
    reasons = []
    for changes_inputs, adds_attributes in ((True, True), (True, False), (False, True), (False, False)):
        try:
            proposal = _proposal(rewrite, Keying(project, changes_inputs, adds_attributes))
        except Declined as error:
            reasons += [error.reason] if error.reason else []
            continue
        if all(set(proposal.edits) != set(it.edits) for it in found):
            found.append(proposal)
            yield proposal
    if reasons and not found:
        yield Withheld(_WITHHELD, reasons[0])


def _proposal(rewrite: Rewrite, keying: Keying) -> Proposal:
    builder, rekeying = MapBuilder(keying), Rekeying(keying.draft, keying.project)
    rekeyed = list(rewrite(keying, builder))
    rekeyed += [(site, values_as_old_keys(site, keying)) for site in builder.definitions.adapt_readers()]
    for cursor, old_keys in rekeyed:
        rekeying.follow(cursor, old_keys)
    rekeying.finish()
    flags = [f"adds the optional input {name}" for name in builder.flags.inputs]
    risks = dict.fromkeys([*keying.risks[-1:], *flags, *rekeying.risks])
    return Proposal(f"key the instances by {keying.description}", keying.draft.edits, "; ".join(risks), rekeys=True)


def values_as_old_keys(cursor: Cursor, keying: Keying) -> OldKeys:
    """For a map that was a set, so that each of its values is an old key."""
    text, name = keying.draft.text(cursor), table_name(cursor)
    names = dotted_names(parse_expression(text))

    @cache
    def table() -> str:
        if ".".join(names) == text:
            return text
        if cursor.address.kind is AddressKind.LOCAL:
            return str(cursor.address)
        local = keying.draft.add_local(cursor, name, text, keying.project)
        keying.draft.replace(cursor, local)
        return local

    lookup = keying.translations.only_lookup(cursor.scope)
    name = names[-1] if ".".join(names) == text else name
    return OldKeys(name, table, keying.translations, lambda element: element, lookup)


def table_name(cursor: Cursor, old_key: Cursor | None = None) -> str:
    """`subnet_ids`, if that is what the old keys were. Otherwise it is named after the block that had them."""
    written = old_key or cursor
    parts = (
        [it for reference in written.walk() for it in reference.through_locals().walk()] if not old_key else [old_key]
    )
    reads = {read[1:] for it in parts if (read := attribute_read(it))}
    attributes = {attribute for _, attribute in reads}
    if len(reads) == 1:
        ((address, attribute),) = reads
        return attribute if attribute.endswith("s") else f"{noun_for(address)}_{attribute}s"
    if len(attributes) == 1 and cursor.attribute.name not in ("for_each", "value"):
        return f"{cursor.attribute.name.removesuffix('s')}_{attributes.pop()}s"
    owner = noun_for(cursor.address)
    return f"{owner}_target_{attributes.pop()}s" if len(attributes) == 1 else f"{owner}_old_keys"
