"""Evaluates references, such as `var.name`, `local.tags`, `path.module` and `aws_vpc.main`, in one module instance."""

from __future__ import annotations

from collections.abc import Sequence

from tfkeys.config.addresses import Address, AddressKind, local_address, variable_address
from tfkeys.config.module import repetition_name
from tfkeys.config.references import step_name, target_of
from tfkeys.evaluation.attributes import undeclared
from tfkeys.evaluation.instances import attribute_outcome
from tfkeys.evaluation.memo import memoised, memoised_value
from tfkeys.evaluation.modules import module_value
from tfkeys.evaluation.resources import resource_value
from tfkeys.evaluation.scopes import ANY_WORKSPACE, Scope
from tfkeys.evaluation.variables import variable_value
from tfkeys.evaluation.worlds import Validation
from tfkeys.syntax.nodes import Attr, Index, Literal, Node, Splat
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import BOOL, STRING
from tfkeys.values.unresolved import traced
from tfkeys.values.value import NOT_NULL, Marks, Value, opaque, string, unknown


def resolve(scope: Scope, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
    """Look up a reference. Return its value and how many of `steps` that used.

    The caller applies the remaining steps.
    """
    # Most references are these two, so they go round the general way.
    if root in ("var", "local") and steps and type(steps[0]) is Attr:
        address = variable_address(steps[0].name) if root == "var" else local_address(steps[0].name)
        # A symbolic evaluation must take each step itself, to give its result a term.
        if len(steps) > 1 and not scope.plan.is_symbolic and (keys := _fixed_keys(steps[1:])):
            return _part_of(scope, address, keys)
        return (variable_value if root == "var" else local_value)(scope, address), 1
    if root in ("path", "terraform", "tofu"):
        return _built_in(scope, step_name(steps[0]) if steps else None), 1
    target = target_of(root, steps)
    if target is None:
        return undeclared(root), 0
    address, rest = target
    used = len(steps) - len(rest)
    if root == "var":
        return variable_value(scope, address), used
    if root == "local":
        return local_value(scope, address), used
    if (repeated := _is_repeated(scope, address)) is None or address.kind is AddressKind.ACTION:
        return undeclared(address), used
    read = module_value if root == "module" else resource_value
    return read(scope, address, _wanted_attribute(rest, repeated)), used


def _fixed_keys(steps: Sequence[Node]) -> tuple[str, ...]:
    """Return the leading keys that a reference spells out literally: `a` and `b` for the steps `.a["b"][local.c]`."""
    keys = []
    for step in steps:
        if type(step) is Attr:
            keys.append(step.name)
        elif type(step) is Index and type(step.key) is Literal and type(step.key.value) is str:
            keys.append(step.key.value)
        else:
            break
    return tuple(keys)


@memoised
def _part_of(scope: Scope, address: Address, keys: tuple[str, ...]) -> tuple[Value, int]:
    """Look up keys inside a variable or a local, as in `var.context.region`.

    Return the value and the number of steps used.

    The result is cached separately, so an edit to another key does not invalidate its readers. The lookup stops early
    at a key that is not plainly there.
    """
    value, used = (variable_value if address.kind is AddressKind.VARIABLE else local_value)(scope, address), 1
    for key in keys:
        if type(value.data) is not dict or value.marks or key not in value.data:
            break
        value, used = value.data[key], used + 1
    return value, used


@memoised
def _is_repeated(scope: Scope, address: Address) -> bool | None:
    """Return whether the block has `count` or `for_each`, or None if there is no such block."""
    block = scope.module.block(address)
    return None if block is None else repetition_name(block) is not None


def _wanted_attribute(steps: Sequence[Node], repeated: bool) -> str | None:
    """Return the one attribute or output that a reference reads, so that the others need not be evaluated.

    None means all.
    """
    if repeated and steps:
        steps = steps[0].steps if isinstance(steps[0], Splat) else steps[1:]
    return steps[0].name if steps and isinstance(steps[0], Attr) else None


@memoised_value
def local_value(scope: Scope, address: Address) -> Value:
    """Return the value of `local.name` in a module instance.

    An unknown in it records that it passed through this local.
    """
    attribute = scope.module.definitions.local(address)
    if attribute is None:
        return undeclared(address)
    value = attribute_outcome(scope, address, None, attribute).value
    if not value.flags:
        return value
    step = Cause(CauseKind.LOCAL, f"{address} uses it", attribute.name_place, subject=scope.address_of(address))
    return traced(value, step)


def _built_in(scope: Scope, name: str | None) -> Value:
    world = scope.plan.world
    if name == "applying":
        cause = Cause(CauseKind.MARKED, "terraform.applying is ephemeral", name="terraform.applying")
        value = unknown(BOOL, cause) if scope.plan.is_validation else opaque(BOOL, cause, NOT_NULL)
        return value.marked(Marks(ephemeral=cause))
    if name not in ("module", "root", "cwd", "workspace"):
        return undeclared(name)
    # One validation serves every root that calls the module, so it cannot depend on which does.
    module = world.call if isinstance(world, Validation) and world.call else scope.module
    if name == "cwd" or module.plan.is_validation:
        return opaque(STRING, Cause(CauseKind.ENVIRONMENT, "the folder that Terraform runs in"), NOT_NULL)
    if name == "workspace" and module.plan.workspace == ANY_WORKSPACE:
        return opaque(STRING, Cause(CauseKind.ASSUMED, "terraform.workspace"), NOT_NULL)
    if name == "workspace":
        return string(module.plan.workspace or "default")
    return string(module.relative_folder if name == "module" else ".")
