"""Checks that a fix keeps the order of an apply, and makes no data source read something before it exists."""

from collections.abc import Collection, Iterator

from tfkeys.config.addresses import STAND_IN, Address, AddressKind, InstanceAddress, Key
from tfkeys.config.module import META_ARGUMENTS
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.deployed.pending import deferral
from tfkeys.evaluation.graph import Vertex, ancestors, attribute_targets, is_resource, upstream
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.providers.traits import looks_nothing_up, opt_in_for
from tfkeys.refactor.model import Unsafe
from tfkeys.refactor.verify.file_reads import require_no_earlier_file_read
from tfkeys.refactor.verify.trial import Trial, vertices_at
from tfkeys.semantics.effects import ReadsTheSameEarlier


def require_same_order(trial: Trial, let_go: Collection[InstanceAddress]) -> None:
    """Raise Unsafe if, after a fix, a block would no longer wait for a resource that it waited for before.

    `let_go` has the resources for which the fix openly says that this happens.
    """
    before, after = _Waits(), _Waits()
    excused = {awaited for vertex in vertices_at(trial.old, frozenset(let_go)) for awaited in before.of(vertex)}.union(
        let_go
    )
    now = {
        module.address_of(address): (module, address)
        for module, address in vertices_at(trial.new, trial.reach.everything)
    }
    for vertex in vertices_at(trial.old, trial.reach.everything):
        block = vertex[0].address_of(vertex[1])
        if block not in now:
            continue
        require_no_earlier_file_read(vertex, now[block])
        if is_resource(vertex):
            for lost in sorted(before.of(vertex) - after.of(now[block]) - excused, key=str):
                raise Unsafe(f"After the fix, {block} would no longer wait for {lost}.")
        elif vertex[1].kind is AddressKind.DATA:
            _require_still_readable(vertex, now[block])


class _Waits:
    """Finds and caches the managed resources that each block depends on.

    It does not recurse, since long chains are common.
    """

    def __init__(self) -> None:
        self._found: dict[Vertex, frozenset[InstanceAddress]] = {}

    def of(self, start: Vertex) -> frozenset[InstanceAddress]:
        found, pending, entered = self._found, [start], set()
        while pending:
            vertex = pending[-1]
            if vertex not in found and vertex not in entered:
                entered.add(vertex)
                pending += [above for above in upstream(*vertex) if above not in entered]
                continue
            pending.pop()
            if vertex not in found:
                direct = frozenset(
                    module.address_of(resource) for module, resource in filter(is_resource, upstream(*vertex))
                )
                found[vertex] = direct.union(*(found.get(above, ()) for above in upstream(*vertex)))
        return found[start]


def _require_still_readable(old: Vertex, new: Vertex) -> None:
    address = old[1]
    if looks_nothing_up(address.type) and not opt_in_for(address.type):
        return
    # One whose own `for_each` failed was not read either.
    waited = any(key is STAND_IN or deferral(scope, address, key) for scope, key in _instances(old))
    early = [(scope, key) for scope, key in _instances(new) if waited and not deferral(scope, address, key)]
    if not early:
        return
    asked = [
        argument for argument in new[0].declared_block(address).all_attributes() if argument.name not in META_ARGUMENTS
    ]
    sources = filter(
        is_resource, ancestors(vertex for argument in asked for vertex in attribute_targets(new[0], argument))
    )
    # It may also find a resource by a name or a path that both spell out.
    texts = {text for scope, key in early for text in _texts(scope, address, key)}
    awaited = filter(is_resource, ancestors([old]) if texts else ())
    namesakes = (
        candidate
        for candidate in awaited
        if any(texts.intersection(_texts(scope, candidate[1], key)) for scope, key in _instances(candidate))
    )
    for module, resource in (*sources, *namesakes):
        raise Unsafe(
            f"After the fix, {new[0].address_of(address)} would be read before {module.address_of(resource)} exists."
        )
    if reason := ReadsTheSameEarlier(new, [old]).doubt():
        raise Unsafe(reason)


def _instances(vertex: Vertex) -> Iterator[tuple[Scope, Key]]:
    return ((scope, key) for scope, _ in scopes_of(vertex[0]) for key in expansion(scope, vertex[1]).instances)


def _texts(scope: Scope, address: Address, key: Key) -> set[str]:
    """Return the non-empty strings among an instance's arguments, any of which could be the name of something."""
    values = [part for _, value in BlockBody.of(scope, address, key).values() for part in (value, *value.parts)]
    return {value.data.removeprefix("./") for value in values if isinstance(value.data, str) and value.data}
