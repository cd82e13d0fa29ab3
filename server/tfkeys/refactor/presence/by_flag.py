"""Adds a bool input beside a string input that is tested for being set. It serves a module's author, with no caller.

    count = var.key_id != null ? 1 : 0      becomes     count = coalesce(var.has_key_id, var.key_id != null) ? 1 : 0

The flag is null by default, and the old test then decides, so it relies on nothing.
"""

from tfkeys.config.addresses import Address, variable_address
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.model import Proposal, Unsafe
from tfkeys.refactor.presence.flags import Flag, flag_or_test
from tfkeys.refactor.presence.known_presence import put_condition
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import expression_of
from tfkeys.semantics.forms import Reference
from tfkeys.semantics.origins import attributes_behind
from tfkeys.semantics.presence import NULL_OR_EMPTY, presence_tests
from tfkeys.semantics.references import same
from tfkeys.validation.sites import block_sites


def with_flag(scope: Scope, variable: Address, project: Project) -> tuple[Proposal, Address]:
    """Propose a `has_NAME` flag beside an input that the module tests for being set. Also return the flag's address.

    `scope` is the module planned as a root. Raises Unsafe.
    """
    added, old = variable_address(f"has_{variable.name}"), Reference(scope, variable)
    sites = [site for address in scope.module.definitions.with_sites for site in block_sites(scope, address)]
    behind = [whole for site in sites for whole in attributes_behind(expression_of(site)) if whole.where.scope is scope]
    tests = {test.expr: test for whole in behind for test in presence_tests(whole) if same(test.subject, old)}
    if not tests:
        raise Unsafe(f"The module does more with {variable} than test whether it is set, so a flag would not help.")
    if len({test.blanks for test in tests.values()}) > 1 and any(
        test.blanks - NULL_OR_EMPTY for test in tests.values()
    ):
        raise Unsafe(f"The module compares {variable} with several values, so one flag cannot answer for it.")
    editor = Editor(project)
    for test in tests.values():
        put_condition(editor, test.expr, test.answered_by(flag_or_test(scope, Flag(added.name), test.is_set)))
    description = (
        f"Whether {variable.name} is set. Needed only if it is not known until apply; if null, its value decides."
    )
    editor.add_variable(scope, added.name, variable, description, "bool")
    details = f"A caller whose {variable.name} is not known until apply passes `{added.name} = true` with it."
    return Proposal(f"Add the input {added.name}", editor, details=details), added
