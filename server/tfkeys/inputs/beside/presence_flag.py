"""A string that is tested for being set gets a flag, with which a caller says that it will be."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address, variable_address
from tfkeys.fixes.calls.additions import Additions
from tfkeys.fixes.calls.sources import sources_of
from tfkeys.fixes.cursor import Cursor
from tfkeys.inputs.beside.trial import CannotFix, Inputs, made_by, require_no_probe_error
from tfkeys.inputs.parts import PROBE
from tfkeys.planning.plan import Plan
from tfkeys.planning.sites import block_sites
from tfkeys.syntax import nodes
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
    tests = {test.span: test for source in sources for test in _tests_in(source, old)}
    if not tests:
        raise CannotFix(f"this module itself does not just test whether {old} is set")
    for test in tests.values():
        # A conditional, since before Terraform 1.12 `true || unknown` is unknown.
        text = f"{new} ? {str(test.value.data).lower()} : {test.text}"
        additions.replace(test, text if test.node is test.attribute.tree else f"({text})")
    description = f"Set to true if {old.name} is set, but is not known until apply."
    body = f'description = "{description}"\n  type        = bool\n  default     = false'
    additions.declare(module, new, module.declared_block(old), f'variable "{new.name}" {{\n  {body}\n}}')
    return new


def _tests_in(cursor: Cursor, old: Address) -> Iterator[Cursor]:
    """The outermost conditions that only compare the input with null or "", or its length with 0."""
    node, targets = cursor.node, {reference.target_address for reference in cursor.references()}
    if old not in targets:
        return
    is_test = (
        isinstance(node, nodes.Binary | nodes.Unary) and targets == {old} and all(map(_is_plain, nodes.walk(node)))
    )
    if is_test and isinstance(cursor.value.data, bool):
        yield cursor
    else:
        for child in node.children():
            yield from _tests_in(cursor.at(child), old)


def _is_plain(node: nodes.Node) -> bool:
    match node:
        case nodes.Literal():
            return node.value in (None, "")
        case nodes.Numeral():
            return node.digits == "0"
        case nodes.Call():
            return node.name == "length"
    return not isinstance(node, nodes.Template | nodes.For)


def check(before: Plan, after: Plan, old: Address, new: Address, others: Inputs) -> None:
    """Raises CannotFix."""
    for value in (None, "", _SET.data):
        inputs = {**others, old.name: from_plain(value)}
        if made_by(before, inputs).exact != made_by(after, inputs).exact:
            raise CannotFix("an existing caller would get another plan")
    require_no_probe_error(after, {**others, old.name: unknown(STRING, PROBE), new.name: TRUE})
