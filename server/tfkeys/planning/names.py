"""What references mean in a module instance: locals, paths, and the way to variables, modules and resources."""

from __future__ import annotations

from collections.abc import Sequence

from tfkeys.planning.expressions.evaluator import MAX_STEPS, Bindings, Evaluator
from tfkeys.planning.memo import memoised
from tfkeys.planning.scopes import Scope
from tfkeys.syntax.nodes import Attr, Index, Literal, Node, Splat
from tfkeys.syntax.outline import Attribute
from tfkeys.values.errors import EvalError
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.types import ANY, BOOL, STRING
from tfkeys.values.unresolved import traced
from tfkeys.values.value import NOT_NULL, Marks, Value, opaque, string, unknown

_NAMESPACES = {"data": 2, "ephemeral": 2, "resource": 2}
_STEPS_PER_ATTRIBUTE = 20


def evaluate(scope: Scope, attribute: Attribute, bindings: Bindings | None = None) -> Value:
    evaluator = Evaluator(ScopeNames(scope), attribute, bindings or {})
    value = evaluator.run()
    scope.memo.spend(min(evaluator.steps, MAX_STEPS) + _STEPS_PER_ATTRIBUTE)
    return value


def split_reference(root: str, steps: Sequence[Node]) -> tuple[str, int] | None:
    """The address that a reference starts with, and the number of steps in it."""
    used = _NAMESPACES.get(root, 1)
    parts = [] if root == "resource" else [root]
    for step in steps[:used]:
        if type(step) is Attr:
            parts.append(step.name)
        elif type(step) is Index and type(step.key) is Literal:
            parts.append(str(step.key.value))
        else:
            return None
    return (".".join(parts), used) if len(steps) >= used else None


class ScopeNames:
    __slots__ = ("engine", "files", "scope")

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.engine = scope.plan.engine
        self.files = scope.plan.files

    def resolve(self, root: str, steps: Sequence[Node]) -> tuple[Value, int]:
        # These evaluate expressions in turn, so they import this module.
        from tfkeys.planning import modules, resources, variables

        scope = self.scope
        address, used = split_reference(root, steps) or ("", 0)
        if root == "var":
            return variables.variable_value(scope, address), used
        if root == "local":
            return local_value(scope, address), used
        if root in ("path", "terraform", "tofu"):
            return _built_in(scope, address.partition(".")[2]), used
        if (repeated := _is_repeated(scope, address)) is None:
            return undefined(address or root), used
        read = modules.module_value if root == "module" else resources.resource_value
        return read(scope, address, _wanted_attribute(steps[used:], repeated)), used


def undefined(address: str) -> Value:
    """Terraform rejects the whole configuration, even inside `try`. Most likely it is being typed."""
    return opaque(ANY, Cause(CauseKind.FAILED, f"{address} is not defined"))


@memoised
def _is_repeated(scope: Scope, address: str) -> bool | None:
    block = scope.module.block(address)
    return None if block is None else "count" in block.attributes or "for_each" in block.attributes


def _wanted_attribute(steps: Sequence[Node], repeated: bool) -> str | None:
    """The one attribute or output that the steps read, so that the others need no evaluating."""
    if repeated and steps:
        steps = steps[0].steps if isinstance(steps[0], Splat) else steps[1:]
    return steps[0].name if steps and isinstance(steps[0], Attr) else None


@memoised
def local_value(scope: Scope, address: str) -> Value:
    attribute = scope.module.definitions.get(address)
    if attribute is None:
        return undefined(address)
    step = Cause(CauseKind.LOCAL, f"{address} uses it", attribute.name_place, subject=scope.prefix + address)
    return traced(evaluate(scope, attribute), step)


def _built_in(scope: Scope, name: str) -> Value:
    plan = scope.plan
    if name == "applying":
        cause = Cause(CauseKind.MARKED, "terraform.applying is ephemeral")
        value = unknown(BOOL, cause) if plan.validating else opaque(BOOL, cause, NOT_NULL)
        return value.marked(Marks(ephemeral=cause))
    if name not in ("module", "root", "cwd", "workspace"):
        raise EvalError("there is no such attribute")
    # One validation serves every root that calls the module, so it cannot depend on which does.
    module = plan.validated_call or scope.module
    if name == "cwd" or module.plan.validating:
        return opaque(STRING, Cause(CauseKind.ENVIRONMENT, "the folder that Terraform runs in"), NOT_NULL)
    if name == "workspace":
        return string(module.plan.facts.get("workspace") or "default")
    return string(module.relative_folder if name == "module" else ".")
