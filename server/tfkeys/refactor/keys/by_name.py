"""Adds a map input beside a list input whose elements become keys, for a module's author who has no failing call.

    for_each = toset(var.policy_arns)

becomes

    for_each = merge({ for arn in toset(var.policy_arns) : arn => arn }, var.policy_arns_by_name)

The map goes in at the very place where the list is read, so whatever guards the list guards the map too. Every other
reader of the list gets a local with the elements of both. That relies on the list being declared to hold strings.
"""

from tfkeys.config.addresses import Address, variable_address
from tfkeys.edit.editor import Editor
from tfkeys.edit.printer import spot_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.keys.definitions import BY_NAME
from tfkeys.refactor.keys.followers import OldKeys
from tfkeys.refactor.keys.keying import InputStyle, Keying
from tfkeys.refactor.keys.maps import MapBuilder
from tfkeys.refactor.keys.proposals import rekeying_proposal
from tfkeys.refactor.keys.static_keys import rekey_set
from tfkeys.refactor.keys.unknown_keys import rekey_map
from tfkeys.refactor.model import DoesNotApply, Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.semantics.building import call
from tfkeys.semantics.claims import AlwaysOfKind, DistinctKeys
from tfkeys.semantics.elements import keys_of
from tfkeys.semantics.facts import kind_of, likely_kind
from tfkeys.semantics.forms import Access, Choice, Constant, Expr, ListOf, ObjectOf, Operation, Reference, is_constant
from tfkeys.semantics.origins import ingredients
from tfkeys.semantics.references import attribute_at, same, through_locals, uses_of


def with_map_beside(scope: Scope, variable: Address, project: Project) -> tuple[Proposal, Address]:
    """Propose a new map input, `NAME_by_name`, beside a list input whose elements become keys.

    Also return its address.

    `scope` is the module planned as a root, with an unknown element in the list.
    """
    added = variable_address(variable.name + BY_NAME)
    old, keying = Reference(scope, variable), Keying(project, InputStyle.GETS_A_MAP, adds_attributes=True)
    holds_text = AlwaysOfKind(Access(old, Constant(0)), "string")

    def rekey(keying: Keying, builder: MapBuilder) -> list[tuple[Expr, OldKeys]]:
        rekeyed = []
        for for_each in _keyed_by(old):
            if likely_kind(for_each) in ("set", "list"):
                keying.claims.append(AlwaysOfKind(for_each, "set"))
                rekeyed += rekey_set(for_each, keying, builder)
            else:
                keying.claims.append(holds_text)
                rekeyed += rekey_map(for_each, keying, builder)
        for use in uses_of(scope, variable):
            if spot_of(use) not in builder.definitions.settled and use.where.address != variable:
                keying.claims.append(holds_text)
                keying.editor.replace(use, _all_elements(old, Reference(scope, added), keying.editor))
        return rekeyed

    description = f"More {variable.name}, under names that you choose. Their values may be unknown until apply."
    keying.editor.add_variable(scope, added.name, variable, description, "map(string)", ObjectOf([]))
    try:
        proposal = rekeying_proposal(scope, keying, rekey)
    except DoesNotApply:
        raise Unsafe(f"The module does more with the elements of {variable} than use them as keys.") from None
    details = f"A caller passes the elements that are not known until apply in {added.name}, under names of its choice."
    # The elements of the list keep their keys, and a caller chooses those of the map. So equal keys stay equal.
    claims = [claim for claim in proposal.relies_on if not isinstance(claim, DistinctKeys)]
    return Proposal(f"Add the input {added.name}", proposal.edit, claims, details=details), added


def _keyed_by(variable: Reference) -> list[Expr]:
    """Return each `for_each` in the module whose keys are made of the list's elements, other than through
    another block.
    """
    scope, found = variable.scope, []
    for address in scope.module.definitions.with_sites:
        for_each = attribute_at(scope, address, "for_each")
        if for_each is None:
            continue
        keys = for_each if likely_kind(for_each) in ("set", "list") else keys_of(through_locals(for_each))
        if any(same(origin.expr, variable) for origin in ingredients(keys, through_arguments=False)):
            found.append(for_each)
    if not found:
        raise Unsafe(f"No for_each in this module itself takes its keys from {variable.address}.")
    return found


def _all_elements(old: Reference, more: Reference, editor: Editor) -> Expr:
    """Add a local that combines the old list input with the new map's values, and return a reference to it.

    It equals the old input for a caller who passes only that.
    """
    may_be_null = is_constant(attribute_at(old.scope, old.address, "default"), None)
    listed = call("coalesce", old, ListOf([])) if may_be_null else old
    joined = call("setunion" if kind_of(old) == "set" else "concat", listed, call("values", more))
    value = Choice(Operation("==", [call("length", more), Constant(0)]), old, joined)
    return editor.add_local(old.scope, old.address, f"all_{old.address.name}", value, before=False)
