"""A configuration played through as if it had been applied.

What a state records has its recorded value. Any other string that a plan would not have gets a
placeholder that names it, so two versions of a configuration can be compared value by value.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from tfkeys.config.addresses import Address, Key, key_text, path_prefix
from tfkeys.config.module import CALL_ARGUMENTS
from tfkeys.fixes.echoes import echoed_argument
from tfkeys.planning.bodies import BlockBody
from tfkeys.planning.evaluation import evaluate
from tfkeys.planning.instances import Instance, expansion
from tfkeys.planning.modules import all_modules, scopes_of
from tfkeys.planning.plan import Plan
from tfkeys.planning.resources import as_recorded
from tfkeys.planning.scopes import Module, Scope, called_module
from tfkeys.planning.variables import variable_value
from tfkeys.syntax.outline import Block
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.value import Value, string

# From the private use area, so that no real key is mistaken for a placeholder.
PLACEHOLDER = "\ue000"

# By a block's old address: the old key of each new key.
FormerKeys = Mapping[str, Mapping[Key, Key]]


State = dict[str, dict[str, Any]]


def with_key(address: str, key: Key) -> str:
    return address + key_text(key)


class Applied(NamedTuple):
    """One instance, or one output."""

    element: Value | None
    arguments: dict[str, Value]


class AppliedBlock(NamedTuple):
    # Its address now, which differs from its old one inside a module whose keys changed.
    address: str
    instances: dict[Key, Applied]


def snapshot(
    plan: Plan, folders: Mapping[str, Collection[Address]], state: State, former: FormerKeys
) -> dict[str, AppliedBlock]:
    """What the listed blocks of each folder's module configure and return, by each block's old address."""
    simulation = _Simulation(state, former)
    simulated = plan.variant(plan.options._replace(simulation=simulation), _inputs(plan))
    found = {}
    for module in all_modules(simulated.root.module):
        for scope, _ in scopes_of(module) if module.folder in folders else ():
            for address in folders[module.folder]:
                block = module.block(address)
                if block and block.type in ("resource", "data", "module", "output"):
                    listed = expansion(scope, address).instances
                    applied = {key: _applied(scope, address, block, it, folders) for key, it in listed.items()}
                    found[simulation.former_prefix(scope) + str(address)] = AppliedBlock(
                        str(scope.address_of(address)), applied
                    )
    return found


def _inputs(plan: Plan) -> dict[str, Value]:
    values = {address: variable_value(plan.root, address) for address in plan.root.module.definitions.variables}
    return {at.name: _placeholder(str(at)) for at, it in values.items() if it.is_opaque and it.kind == "string"}


def _placeholder(name: str) -> Value:
    return string(f"<{PLACEHOLDER}{name}>")


def _applied(scope: Scope, address: Address, block: Block, instance: Instance, folders: Collection[str]) -> Applied:
    each = instance.bindings.get("each")
    child = called_module(scope.module, address) if block.type == "module" else None
    if isinstance(child, Module) and child.folder in folders:
        # Its inputs may have been reshaped. What it does with them is compared instead.
        arguments = {}
    elif block.type == "module":
        given = {name: it for name, it in block.attributes.items() if name not in CALL_ARGUMENTS}
        arguments = {name: evaluate(scope, it, instance.bindings) for name, it in given.items()}
    else:
        arguments = dict(BlockBody(scope, block, instance.bindings).values())
    element = deep_unmarked(each if each.unresolved else each.data["value"]) if each else None
    return Applied(element, {name: deep_unmarked(value) for name, value in arguments.items()})


class _Simulation:
    def __init__(self, state: State, former: FormerKeys) -> None:
        self._state = state
        self._former = former

    def former_prefix(self, scope: Scope) -> str:
        return f"{self._former_address(scope.parent, scope.module.call, scope.key)}." if scope.parent else ""

    def _former_address(self, scope: Scope, address: Address, key: Key) -> str:
        block = self.former_prefix(scope) + str(address)
        return with_key(block, self._former.get(block, {}).get(key, key))

    def attribute(self, scope: Scope, address: Address, key: Key, name: str, planned: Callable[[str], Value]) -> Value:
        value, block = planned(name), scope.module.block(address)
        if value.wholly_known or block is None or name in block.attributes:
            return value
        instance = self._former_address(scope, address, key)
        if name in self._state.get(instance, ()):
            return as_recorded(value, self._state[instance][name])
        if (argument := echoed_argument(block, name)) and (echoed := planned(argument)).wholly_known:
            return echoed
        is_string = value.kind == "string" or (value.kind == "any" and name in ("id", "arn"))
        return _placeholder(f"{instance}.{name}").marked(value.marks) if value.unresolved and is_string else value


def written_moves(plan: Plan) -> list[tuple[str, str]]:
    """The `from` and `to` of the configuration's `moved` blocks, as addresses from the root."""
    return [
        (
            path_prefix(scope.path) + block.attributes["from"].text.strip('"'),
            path_prefix(scope.path) + block.attributes["to"].text.strip('"'),
        )
        for module in all_modules(plan.root.module)
        for block in module.definitions.moves
        if block.attributes.keys() >= {"from", "to"}
        for scope, _ in scopes_of(module)
    ]


def after_moves(state: State, moves: list[tuple[str, str]]) -> State:
    """The state as the next plan will see it."""

    def moved(address: str) -> str:
        left = list(moves)
        while move := next((move for move in left if _applies(*move, address)), None):
            left.remove(move)
            address = move[1] + address[len(move[0]) :]
        return address

    return {moved(address): attributes for address, attributes in state.items()} if moves else state


def _applies(source: str, target: str, address: str) -> bool:
    names_one_instance = source.endswith("]") or target.endswith("]")
    return address == source or address.startswith(
        (f"{source}.",) if names_one_instance else (f"{source}.", f"{source}[")
    )
