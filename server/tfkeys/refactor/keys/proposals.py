"""Turns a change of keys into a complete proposed fix, including the updates to the code that reads the old keys."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.edit.naming import name_of, noun_for
from tfkeys.evaluation.scopes import Scope
from tfkeys.providers.traits import trigger_argument
from tfkeys.refactor.keys.followers import Followers, OldKeys
from tfkeys.refactor.keys.keying import InputStyle, Keying
from tfkeys.refactor.keys.loop_keys import is_a_name
from tfkeys.refactor.keys.maps import MapBuilder
from tfkeys.refactor.keys.replacement import keep_replacement
from tfkeys.refactor.model import DoesNotApply, Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.semantics.building import element_at
from tfkeys.semantics.forms import Access, Expr, Loop, Reference
from tfkeys.semantics.origins import ingredients
from tfkeys.validation.sites import Site

ACTION = "Use static keys"
# Gives some written maps new keys, and returns each with the way back to its old ones.
Rekey = Callable[[Keying, MapBuilder], Sequence[tuple[Expr, OldKeys]]]
# The style that reads best comes first. The verification may turn one down, if some reader could tell.
_STYLES = [
    (inputs, adds_attributes)
    for inputs in (InputStyle.BECOMES_A_MAP, InputStyle.GETS_KEYS)
    for adds_attributes in (True, False)
]


def proposals(site: Site, project: Project, rekey: Rekey) -> Iterator[Proposal]:
    """Yield a proposed change of keys in each possible style.

    Raise Unsafe if none could be built and one gave a reason.
    """
    refusals, any_built = [], False
    for inputs, adds_attributes in _STYLES:
        try:
            yield rekeying_proposal(site.scope, Keying(project, inputs, adds_attributes), rekey)
            any_built = True
        except DoesNotApply:
            continue
        except Unsafe as unsafe:
            refusals.append(unsafe)
    if refusals and not any_built:
        raise refusals[0]


def rekeying_proposal(scope: Scope, keying: Keying, rekey: Rekey) -> Proposal:
    """Return one proposed fix that gives maps new keys with `rekey`, and updates the code that reads the old keys."""
    builder, followers = MapBuilder(keying, scope), Followers(keying)
    rekeyed = list(rekey(keying, builder))
    builder.loops.finish()
    rekeyed += [(other, values_as_old_keys(other, keying)) for other in builder.definitions.adapt_readers()]
    for mapping, old_keys in rekeyed:
        followers.follow(mapping, old_keys)
    followers.finish()
    details = [
        "Each instance gets a key that is known at plan time.",
        *keying.interface_changes,
        *builder.flags.interface_changes,
    ]
    # Where a map is added beside a list, a new trigger would replace the instances of every caller who passes the list.
    may_add = keying.inputs is not InputStyle.GETS_A_MAP
    triggered = [place for place, block in followers.blocks.items() if keep_replacement(block, keying.editor, may_add)]
    details += [
        f"{address} gets {trigger_argument(address.type)}, so that it is still replaced when its old key changes."
        for _, address in triggered
    ]
    claims = [*keying.claims, *builder.flags.claims]
    return Proposal(
        ACTION, keying.editor, claims, details=" ".join(dict.fromkeys(details)), rekeys=True, adds_triggers_to=triggered
    )


def values_as_old_keys(mapping: Expr, keying: Keying) -> OldKeys:
    """Return how to get the old `each.key` after a set has become a map: it is now `each.value`."""
    new = keying.editor.replacement_of(mapping) or mapping
    name = table_name(mapping, mapping)

    def spell(key: Expr, element: Expr | None) -> Expr | None:
        if element or is_a_name(new):
            return element or Access(new, key)
        is_a_lookup = isinstance(new, Loop) and new.keeps_keys and is_a_name(new.source)
        return element_at(new, key) if is_a_lookup else None

    return OldKeys(name_of(new) if is_a_name(new) else name, spell, partial(named, mapping, new, name, keying.editor))


def named(mapping: Expr, new: Expr, name: str, editor: Editor) -> Expr:
    """Return a reference to the new map that replaces `mapping`, moving the map into a local if it has no name yet."""
    place = mapping.where
    if is_a_name(new):
        return new
    if place.address.kind is AddressKind.LOCAL and mapping.parent is None:
        return Reference(place.scope, place.address)
    local = editor.add_local(place.scope, place.address, name, new)
    editor.replace_again(mapping, local)
    return local


def table_name(old_keys: Expr, mapping: Expr) -> str:
    """Choose a name for a local that holds the old keys: after what they were, such as `subnet_ids`, or else
    after the block.
    """
    reads = {
        (read.address, read.attribute)
        for origin in ingredients(old_keys, through_arguments=False)
        if (read := origin.read)
    }
    names = {name for _, name in reads}
    if len(reads) == 1 and all(names):
        ((address, name),) = reads
        return name if name.endswith("s") else f"{noun_for(address)}_{name}s"
    owner = noun_for(mapping.where.address)
    return f"{owner}_target_{names.pop()}s" if len(names) == 1 and all(names) else f"{owner}_keys"
