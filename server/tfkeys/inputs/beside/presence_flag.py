"""A string that is tested for being set gets a flag, with which a caller says that it will be."""

from tfkeys.config.addresses import Address, AddressKind, variable_address
from tfkeys.evaluation.plan import Plan
from tfkeys.inputs.beside.trial import CannotFix, Inputs, made_by, require_no_probe_error
from tfkeys.inputs.parts import PROBE
from tfkeys.refactor.calls.additions import Additions
from tfkeys.refactor.calls.sources import sources_of
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.editing import optional_variable
from tfkeys.refactor.flag_names import Flag, flag_or_test, why_not_as_before
from tfkeys.refactor.presence import PresenceTest, presence_tests
from tfkeys.refactor.snippets import choice
from tfkeys.syntax import nodes
from tfkeys.validation.sites import block_sites
from tfkeys.values.plain import from_plain
from tfkeys.values.types import STRING
from tfkeys.values.value import TRUE, string, unknown

_PREFIX = "has_"
_SET = string("set")


def add(plan: Plan, old: Address, others: Inputs, additions: Additions) -> Address:
    """Raises CannotFix."""
    module, scope = plan.root.module, plan.variant(inputs={**others, old.name: _SET}).root
    new = variable_address(_PREFIX + old.name)
    sites = [site for address in module.definitions.with_sites for site in block_sites(scope, address)]
    sources = [source for site in sites for source in sources_of(site) if source.scope is scope]
    found = (test for source in sources for test in presence_tests(source))
    tests = {test.cursor.span: test for test in found if test.subject.refers_to(AddressKind.VARIABLE) == old}
    if not tests:
        raise CannotFix(f"this module itself does more with {old} than test whether it is set")
    for test in tests.values():
        if reason := why_not_as_before(test.subject, test.blanks):
            raise CannotFix(reason)
        additions.replace(*_answered(test, Flag(new.name)))
    description = f"Whether {old.name} is set. Needed only if it is not known until apply; if null, its value decides."
    additions.declare(module, new, module.declared_block(old), optional_variable(new.name, description, "bool"))
    return new


def _answered(test: PresenceTest, flag: Flag) -> tuple[Cursor, str]:
    """`has ? 1 : 0` reads better than `!has ? 0 : 1`."""
    answer, around = test.rewritten(flag_or_test(flag, test.subject.text, test.blanks)), test.cursor.parent
    node = around.node if around and len(presence_tests(around)) == 1 else None
    if around and isinstance(node, nodes.Conditional) and test.cursor.is_at(node.condition) and answer.startswith("!"):
        return around, choice(answer, around.at(node.if_true).text, around.at(node.if_false).text)
    return test.cursor, test.cursor.fitted(answer)


def check(before: Plan, after: Plan, old: Address, new: Address, others: Inputs) -> None:
    """Raises CannotFix."""
    for value in (None, "", _SET.data):
        inputs = {**others, old.name: from_plain(value)}
        if made_by(before, inputs).exact != made_by(after, inputs).exact:
            raise CannotFix("an existing caller would get another plan")
    require_no_probe_error(after, {**others, old.name: unknown(STRING, PROBE), new.name: TRUE})
