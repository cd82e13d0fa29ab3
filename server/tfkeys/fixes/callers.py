"""What every caller passes for a module's variable."""

from tfkeys.fixes.cursor import Cursor
from tfkeys.fixes.model import Project
from tfkeys.planning.instances import STAND_IN
from tfkeys.planning.modules import scopes_of
from tfkeys.planning.scopes import Module, Scope
from tfkeys.syntax.places import Span


def arguments_for(scope: Scope, variable: str, project: Project) -> list[Cursor]:
    """One for each call that is written, in whichever of its instances shows an unknown."""
    name, block = variable.removeprefix("var."), scope.module.block(variable)
    found: dict[Span, Cursor] = {}
    for module in project.modules_at(block.anchor.path) if block else ():
        call = module.call_block
        if module.parent and call and (attribute := call.attributes.get(name)):
            for parent in _scopes(module.parent):
                cursor = Cursor(parent, module.call, attribute, attribute.tree)
                if cursor.span not in found or (cursor.holds_unknown and not found[cursor.span].holds_unknown):
                    found[cursor.span] = cursor
    return list(found.values())


def _scopes(module: Module) -> list[Scope]:
    """A call that has no instances now must be updated all the same."""
    scopes = [scope for scope, _ in scopes_of(module)]
    return scopes if scopes or module.parent is None else [_scopes(module.parent)[0].child(module, STAND_IN)]
