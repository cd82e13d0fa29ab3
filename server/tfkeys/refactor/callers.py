"""The calls of a module, in every root."""

from tfkeys.config.addresses import Address
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.refactor.cursor import Cursor, argument_cursor, attribute_cursor
from tfkeys.refactor.project import Project
from tfkeys.refactor.uses import uses_of
from tfkeys.syntax import nodes
from tfkeys.syntax.places import Span


def _same_module_everywhere(scope: Scope, project: Project) -> list[Module]:
    return [module for path in scope.module.definitions.files[:1] for module in project.modules_at(path)]


def _instances(scope: Scope, project: Project) -> list[Scope]:
    """Of the same module wherever it is called, `scope` first. A call that has no instances now counts too."""
    modules = _same_module_everywhere(scope, project)
    return [it for it in (scope, *(it for module in modules for it in some_scopes_of(module))) if it.parent]


def is_run_as_a_root(scope: Scope, project: Project) -> bool:
    """Whether some deployment, a test or a Terragrunt unit say, gives the module inputs that no call shows."""
    return any(module.parent is None for module in (scope.module, *_same_module_everywhere(scope, project)))


def calls_of(scope: Scope, project: Project) -> list[Scope]:
    """One instance of the module for each call that is written."""
    found: dict[Span, Scope] = {}
    for instance in _instances(scope, project):
        if call := instance.module.call_block:
            found.setdefault(call.header_place.span, instance)
    return list(found.values())


def arguments_for(scope: Scope, variable: Address, project: Project) -> list[Cursor]:
    """One for each call that is written, in whichever of its instances shows an unknown."""
    found: dict[Span, Cursor] = {}
    for cursor in filter(None, (argument_cursor(it, variable.name) for it in _instances(scope, project))):
        if cursor.span not in found or (not found[cursor.span].holds_unknown and cursor.holds_unknown):
            found[cursor.span] = cursor
    return list(found.values())


def given_for(scope: Scope, variable: Address, project: Project) -> list[Cursor]:
    """The callers' arguments, then the variable's default."""
    return [*arguments_for(scope, variable, project), *filter(None, [attribute_cursor(scope, variable, "default")])]


def reads_of_output(scope: Scope, name: str) -> list[Cursor] | None:
    """Each `module.call.name` in the caller of a module instance. None if it also reads all the outputs at once."""
    assert scope.parent is not None
    found = []
    for use in uses_of(scope.parent, scope.module.call):
        rest = use.rest
        rest = rest[1:] if rest and isinstance(rest[0], nodes.Index) else rest
        if use.attribute.name == "depends_on":
            continue
        if not rest or not isinstance(rest[0], nodes.Attr):
            return None
        if rest[0].name == name:
            found.append(use.without_steps(len(rest) - 1))
    return found
