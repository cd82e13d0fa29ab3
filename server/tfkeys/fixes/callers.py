"""What every caller passes for a module's variable."""

from tfkeys.config.addresses import Address
from tfkeys.fixes.cursor import Cursor
from tfkeys.fixes.project import Project
from tfkeys.planning.modules import some_scopes_of
from tfkeys.planning.scopes import Scope
from tfkeys.syntax.places import Span


def arguments_for(scope: Scope, variable: Address, project: Project) -> list[Cursor]:
    """One for each call that is written, in whichever of its instances shows an unknown."""
    name, block = variable.name, scope.module.block(variable)
    found: dict[Span, Cursor] = {}
    for module in project.modules_at(block.anchor.path) if block else ():
        call = module.call_block
        if module.parent and call and (attribute := call.attributes.get(name)):
            # A call that has no instances now must be updated all the same.
            for parent in some_scopes_of(module.parent):
                cursor = Cursor(parent, module.call, attribute, attribute.tree)
                if cursor.span not in found or (cursor.holds_unknown and not found[cursor.span].holds_unknown):
                    found[cursor.span] = cursor
    return list(found.values())
