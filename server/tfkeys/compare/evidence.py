"""Gathers the evidence that a deployed instance and a declared one, at different addresses, are the same object."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from tfkeys.compare.elements import element_of
from tfkeys.compare.module_instances import differing_modules
from tfkeys.compare.naming import (
    comes_from_caller,
    fixed_arguments,
    identifying_arguments,
    is_generated,
    leaves_of,
    naming_arguments,
    reads_its_element,
)
from tfkeys.config.addresses import Address, AddressKind, InstanceAddress, Key, ModulePath
from tfkeys.evaluation.arguments import Role, arguments_of
from tfkeys.evaluation.deployed.changes import Action, configuration_of, effect_of
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.provider_blocks import provider_block_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.outline import Attribute
from tfkeys.values.terms import fingerprint
from tfkeys.values.value import HAS_UNKNOWN, NULL, Value, string

# These are part of an identifier, and name nothing by themselves.
_PLACES = {"location", "path", "project", "region", "resource_group_name", "zone"}


class Evidence(IntEnum):
    """How strong the sign is that an old and a new instance are the same thing, beyond having equal arguments.

    Equal arguments alone would give Bob the `random_password` of Alice.
    """

    NONE = 0
    # Its arguments are made from its element, and no other instance of the block has them.
    OWN_ARGUMENTS = 1
    # The old key and the new one stand for the same element, or for the same instance of a module.
    SAME_ELEMENT = 2
    SAME_KEYS = 3
    # Both have one name in the cloud, so the new one could not even be created while the old one is there.
    SAME_IDENTIFIER = 4


def is_configured_alike(prior: Prior, origin: InstanceAddress, scope: Scope, address: InstanceAddress) -> bool:
    """Return whether the instance now declared at `address` has the same arguments and provider as the deployed
    `origin`.
    """
    configuration = configuration_of(scope, address.block, address.key)
    # What is ignored still tells two instances apart, unless it is unknown or may have drifted.
    configuration.ignored = [
        path
        for path in configuration.ignored
        if path and (isinstance(prior, PriorState) or _is_unknown(configuration.request.body.argument(path[0])))
    ]
    return not prior.differences(origin, configuration) and _could_be_at(prior, origin, scope, address)


def differs_only_where_ignored(prior: Prior, origin: InstanceAddress, scope: Scope, address: InstanceAddress) -> bool:
    """Return whether a deployed and a declared instance have the same fixed name, and differ only in
    `ignore_changes`.
    """
    configuration = configuration_of(scope, address.block, address.key)
    if not configuration.ignored:
        return False
    names = (argument.name for argument in naming_arguments(scope, address) if isinstance(argument, Attribute))
    is_named = any(configuration.catalog.forces_replacement(configuration.request, name) for name in names)
    return is_named and not prior.differences(origin, configuration) and _could_be_at(prior, origin, scope, address)


def has_same_identifier(prior: Prior, origin: InstanceAddress, scope: Scope, address: InstanceAddress) -> bool:
    """Return whether a deployed and a declared instance would have the same ARN or id, and differ only in
    updatable arguments.
    """
    configuration, names = configuration_of(scope, address.block, address.key), identifying_arguments(address)
    configuration.ignored = []
    if all(configuration.written(name).is_null for name in names - _PLACES):
        return False
    differences = prior.differences(origin, configuration)
    is_in_place = all(
        difference.name not in names and effect_of(difference).at_most is Action.UPDATE for difference in differences
    )
    return is_in_place and _could_be_at(prior, origin, scope, address)


def changes_in_place(prior: Prior, origin: InstanceAddress, scope: Scope, address: InstanceAddress) -> bool:
    """Return whether moving a deployed instance to `address` would only update it in place, keeping its name in the
    cloud.

    At least one argument must also keep its text, as a sign that the two are related.
    """
    configuration, fixed = configuration_of(scope, address.block, address.key), fixed_arguments(scope, address)
    configuration.ignored = [path for path in configuration.ignored if path and path[0] not in fixed]
    for difference in prior.differences(origin, configuration):
        # An unknown value most likely reads another instance that is new, or that has yet to be paired.
        if difference.name in fixed or _is_unknown(configuration.written(difference.name)):
            return False
        if effect_of(difference).at_most is not Action.UPDATE:
            return False
    kept = (_has_kept_text(prior, origin, name, configuration.written(name)) for name in configuration.names)
    return any(kept) and not is_generated(address) and _could_be_at(prior, origin, scope, address)


def _has_kept_text(prior: Prior, origin: InstanceAddress, name: str, written: Value) -> bool:
    deployed = prior.argument(origin, name, written)
    was, now = (
        {fingerprint(part) for part in leaves_of(value) if part.kind not in ("number", "bool") and not part.is_null}
        for value in (deployed or NULL, written)
    )
    return bool(was & now - {None})


def _could_be_at(prior: Prior, origin: InstanceAddress, scope: Scope, address: InstanceAddress) -> bool:
    if prior.is_tainted(origin):
        return False
    if isinstance(prior, PriorRevision):
        if origin.has_stand_in and not prior.surely_has(origin, scope.plan, address):
            return False
        return _surroundings(prior.instances[origin].scope, origin) == _surroundings(scope, address)
    assert isinstance(prior, PriorState)
    provider = provider_block_of(scope.module, address.block)
    return prior.provider_alias(origin) in (None, provider[1].name.partition(".")[2] if provider else "")


def _is_unknown(value: Value | None) -> bool:
    return value is not None and bool(value.flags & HAS_UNKNOWN)


def _surroundings(scope: Scope, address: InstanceAddress) -> list[object]:
    """Return what identifies an instance apart from its arguments: its provider configuration and its provisioners."""
    found: list[object] = []
    if provider := provider_block_of(scope.module, address.block):
        found.append((provider[0].path, provider[1]))
    if scope.module.declared_block(address.block).nested("provisioner"):
        for argument in arguments_of(scope, address.block, address.key):
            if argument.role is Role.PROVISIONER:
                found.append(
                    (
                        argument.path,
                        argument.attribute.text
                        if "self" in argument.bindings
                        else fingerprint(argument.value) or object(),
                    )
                )
    return found


def key_evidence(
    prior: Prior,
    origin: InstanceAddress,
    scope: Scope,
    address: InstanceAddress,
    modules: set[tuple[ModulePath, ModulePath]],
) -> Evidence:
    """Return how strongly the instance keys of an old and a new address suggest that they are the same thing.

    `modules` are the old and new module instances of the pairs so far.
    """
    old_scope = prior.instances[origin].scope if isinstance(prior, PriorRevision) else None
    old, new = list(_keyed_steps(old_scope, origin)), list(_keyed_steps(scope, address))
    if origin.module != address.module and differing_modules(origin, address) in modules:
        old, new = ([step for step in steps if step[1].kind is not AddressKind.MODULE] for steps in (old, new))
        if [step[2] for step in old] == [step[2] for step in new]:
            return Evidence.SAME_ELEMENT
    lost = [step for step in old if step[2] not in [other[2] for other in new]]
    gained = [step for step in new if step[2] not in [other[2] for other in old]]
    # A block that gains or loses `count` keeps its only instance.
    if not (lost and gained) and all(_is_only_instance(*step) for step in (*lost, *gained)):
        return Evidence.SAME_KEYS
    # A state does not say what a position stood for. It may have been Alice, in a list of one.
    may_be_another = lost and gained and old_scope is None and not naming_arguments(scope, address)
    if not may_be_another and _only_changes_repetition(prior, origin, address, lost, gained):
        return Evidence.SAME_KEYS
    if lost and gained and all(any(_stand_for_one_element(was, now) for now in gained) for was in lost):
        return Evidence.SAME_ELEMENT
    return Evidence.NONE


_Step = tuple[Scope | None, Address, Key]


def _keyed_steps(scope: Scope | None, address: InstanceAddress) -> Iterator[_Step]:
    """Yield the resource and each module call in an address that has an instance key, with the module instance
    that holds it.
    """
    if address.key is not None:
        yield scope, address.block, address.key
    for step in reversed(address.module):
        scope = scope.parent if scope else None
        if step.key is not None:
            yield scope, Address(AddressKind.MODULE, step.name), step.key


def _is_only_instance(scope: Scope | None, address: Address, key: Key) -> bool:
    return key == 0 and (scope is None or len(expansion(scope, address).instances) == 1)


def _only_changes_repetition(
    prior: Prior, origin: InstanceAddress, address: InstanceAddress, lost: list[_Step], gained: list[_Step]
) -> bool:
    """Return whether a block with a single instance has only switched between `count`, `for_each` and neither."""
    if origin.without_keys != address.without_keys or len({step[1] for step in (*lost, *gained)}) != 1:
        return False
    if len({type(step[2]) for step in (*lost, *gained)}) < len(lost) + len(gained):
        return False
    # A list of one has an element to go by.
    if (
        lost
        and gained
        and any(step[0] and isinstance(step[2], int) and element_of(step[0], *step[1:]) for step in lost + gained)
    ):
        return False
    if not all(scope and len(expansion(scope, block).instances) == 1 for scope, block, _ in gained):
        return False
    others = (
        deployed
        for deployed in prior.addresses
        if deployed.block == origin.block and deployed.without_keys == origin.without_keys
    )
    kept = [at for at, (old, new) in enumerate(zip(origin.keys, address.keys, strict=True)) if old == new]
    return all(deployed == origin or any(deployed.keys[at] != origin.keys[at] for at in kept) for deployed in others)


def element_marks(scope: Scope | None, address: InstanceAddress) -> set[object]:
    """Return fingerprints of the keys and elements behind an instance. Two instances for the same element share one."""
    return {mark for step in _keyed_steps(scope, address) for marks in _element(*step) for mark in marks}


def _stand_for_one_element(old: _Step, new: _Step) -> bool:
    (old_names, old_parts), (new_names, new_parts) = _element(*old), _element(*new)
    # Equal values under two keys say little: Alice and Bob may both be "admin".
    return bool(old_names & (new_names | new_parts) or old_parts & new_names)


def _element(scope: Scope | None, address: Address, key: Key) -> tuple[set[object], set[object]]:
    """Return two sets of fingerprints for an instance's element: those that identify it, and those that may under a new
    key.

    The first is its key, or what a counted list holds there. The second is its `each.value` or, since a list of objects
    often becomes a map by one of their attributes, those.
    """
    element = element_of(scope, address, key) if scope else None
    name, value = fingerprint(string(str(key))), fingerprint(element) if element else None
    if not isinstance(key, int):
        return {name}, {value} - {None}
    attributes = element.parts if element and element.kind in ("object", "map") else ()
    return {name, value} - {None}, {
        fingerprint(attribute) for attribute in attributes if isinstance(attribute.data, str)
    }


def has_own_arguments(origin: InstanceAddress, scope: Scope, address: InstanceAddress) -> bool:
    """Return whether an instance has a name-like argument that is built from the part of its address that has
    changed.
    """
    # Where a position or no key at all becomes a key, no element has left and none has joined.
    is_restructured = list(map(type, origin.keys)) != list(map(type, address.keys))
    arguments = naming_arguments(scope, address, with_settings=is_restructured and origin.key != address.key)
    if origin.key not in (None, address.key) and address.key is not None:
        return any(map(reads_its_element, arguments))
    if origin.module and address.module and origin.module != address.module:
        return any(comes_from_caller(scope, argument) for argument in arguments)
    return bool(arguments)
