"""Narrows down which deployed instances a declared one could be, without comparing it with all of them.

First the arguments narrow the search: a subnet with `cidr_block = "10.0.1.0/24"` can only be one that had that block.
Where many are left, as with 300 `random_id`s of one length, only those with a related address are looked at.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from tfkeys.compare.evidence import element_marks
from tfkeys.compare.naming import contents_of
from tfkeys.config.addresses import AddressKind, InstanceAddress, ModulePath
from tfkeys.evaluation.deployed.changes import configuration_of
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.scopes import Scope
from tfkeys.values.value import Value

# Up to this many instances are simply all compared.
FEW = 24

_Contents = frozenset[object]


class Lookalikes:
    """Deployed instances of one type that their simple arguments do not tell apart."""

    def __init__(self, members: Sequence[InstanceAddress]) -> None:
        self.members = members

    def beside(self, member: InstanceAddress, across_modules: bool) -> Sequence[InstanceAddress]:
        """Return the lookalikes from the same block as `member`, itself included: in its own module instance,
        or in any.
        """
        return self._by_block[member.without_keys if across_modules else (member.module, member.block)]

    @cached_property
    def _by_block(self) -> Mapping[object, list[InstanceAddress]]:
        found: defaultdict[object, list[InstanceAddress]] = defaultdict(list)
        for member in self.members:
            found[member.without_keys].append(member)
            found[member.module, member.block].append(member)
        return found


class DeployedByArguments:
    def __init__(self, prior: Prior) -> None:
        self._prior = prior
        self._by_type = defaultdict(list)
        for origin in prior.addresses:
            self._by_type[origin.block.kind, origin.block.type].append(origin)
        # By type and argument. The key None has the instances whose value is not recorded, or is a default.
        self._indexes: dict[object, dict[_Contents | None, dict[InstanceAddress, None]]] = {}
        self._found: dict[object, Lookalikes] = {}

    def like(self, scope: Scope, new: InstanceAddress, only: Collection[str] | None = None) -> Lookalikes:
        """Return the deployed instances that may have the same arguments as a declared one.

        `only` limits which are compared.
        """
        type_, configuration = (new.block.kind, new.block.type), configuration_of(scope, new.block, new.key)
        wanted: dict[str, _Contents] = {}
        if len(self._by_type[type_]) > 1:
            for name in configuration.request.body.argument_names():
                if (only is not None and name not in only) or configuration.ignores(name):
                    continue
                if configuration.has_unknown(name):
                    return Lookalikes(())
                # A state records what the provider made of an argument.
                given = configuration.written(name) if self._prior.is_symbolic else configuration.planned(name)
                is_partly_ignored = any(path[:1] == (name,) for path in configuration.ignored)
                if not is_partly_ignored and (contents := contents_of(given)):
                    self._make_index(type_, name, given)
                    wanted[name] = contents
        key = type_, frozenset(wanted.items())
        if key not in self._found:
            self._found[key] = Lookalikes(self._having(type_, wanted))
        return self._found[key]

    def _make_index(self, type_: tuple[AddressKind, str], name: str, like: Value) -> None:
        if (type_, name) not in self._indexes:
            index = self._indexes[type_, name] = defaultdict(dict)
            for origin in self._by_type[type_]:
                value = self._prior.argument(origin, name, like)
                index[contents_of(value) if value and not value.is_null else None][origin] = None

    def _having(self, type_: tuple[AddressKind, str], wanted: Mapping[str, _Contents]) -> list[InstanceAddress]:
        groups = [
            (self._indexes[type_, name][given], self._indexes[type_, name][None]) for name, given in wanted.items()
        ]
        if not groups:
            return self._by_type[type_]
        same, unrecorded = min(groups, key=lambda group: len(group[0]) + len(group[1]))
        return [origin for origin in (*same, *unrecorded) if all(origin in one or origin in two for one, two in groups)]


class Shortlists:
    """Narrows down, for each declared instance, the similar deployed instances that are worth a full comparison."""

    def __init__(
        self, prior: Prior, free: Collection[InstanceAddress], former_modules: Mapping[ModulePath, ModulePath]
    ) -> None:
        """Start from `free`, the deployed instances with no pair yet.

        `former_modules` has the old path of each moved module.
        """
        self._prior = prior
        self._free = free
        self._former_modules = former_modules
        self._free_among: dict[Lookalikes, list[InstanceAddress]] = {}
        self._related: dict[Lookalikes, dict[object, list[InstanceAddress]]] = {}

    def among(self, lookalikes: Lookalikes, scope: Scope, new: InstanceAddress) -> Sequence[InstanceAddress]:
        if lookalikes not in self._free_among:
            self._free_among[lookalikes] = [origin for origin in lookalikes.members if origin in self._free]
        if len(free := self._free_among[lookalikes]) <= FEW:
            return free
        if lookalikes not in self._related:
            index = self._related[lookalikes] = defaultdict(list)
            for origin in free:
                old_scope = self._prior.instances[origin].scope if isinstance(self._prior, PriorRevision) else None
                for mark in set(_marks_of(old_scope, origin, origin.module)):
                    index[mark].append(origin)
        # What a great many have in common singles none of them out.
        groups = (self._related[lookalikes].get(mark, ()) for mark in _marks_of(scope, new, self._former(new.module)))
        return list(dict.fromkeys(origin for group in groups if len(group) <= FEW for origin in group))

    def _former(self, path: ModulePath) -> ModulePath:
        for depth in range(len(path), 0, -1):
            if path[:depth] in self._former_modules:
                return self._former_modules[path[:depth]] + path[depth:]
        return path


def _marks_of(scope: Scope | None, address: InstanceAddress, module: ModulePath) -> Iterator[object]:
    """Yield the parts of an address that may survive a change, such as its keys, for finding related addresses.

    `module` is the deployed path of its module.
    """
    keys = tuple(key for key in address.keys if key is not None)
    yield from (("keys", keys), ("keys", keys, address.block), ("key", module, address.key))
    yield "block", module, address.block
    for element in element_marks(scope, address):
        yield from (("element", element), ("element", element, address.block, address.key))
        yield from (("element", element, module, address.block), ("element", element, address.without_keys))
