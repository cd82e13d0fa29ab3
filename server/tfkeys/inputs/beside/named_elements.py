"""A list of strings that becomes keys gets a twin: a map from names that the caller chooses to such strings."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address, AddressKind, local_address, variable_address
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.variables import variable_value
from tfkeys.inputs.beside.trial import CannotFix, Inputs, made_by, require_no_probe_error
from tfkeys.inputs.parts import PROBE
from tfkeys.refactor.calls.additions import Additions
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.editing import optional_variable
from tfkeys.refactor.parts import declared_type, part_read
from tfkeys.refactor.presence import NULL, presence_test
from tfkeys.refactor.provisioners import evaluated_at_destroy
from tfkeys.refactor.snippets import TRUE, both, choice, either, negated, singular, unused_name
from tfkeys.refactor.uses import member_uses, uses_of
from tfkeys.syntax import nodes
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.values.plain import from_plain
from tfkeys.values.types import STRING
from tfkeys.values.value import object_value, unknown

_SUFFIX = "_by_name"
_FIRST, _SECOND = "10.0.0.0/16", "10.1.0.0/16"
_MAKE_SETS = ("setintersection", "setsubtract", "setunion", "toset")
_MAKE_MAPS = ("merge", "tomap", "transpose", "zipmap")
_MAKE_TEXTS = ("compact", "formatlist", "keys", "sort", "split")
_KEEP_ELEMENTS = ("coalesce", "coalescelist", "concat", "distinct", "flatten", "tolist", *_MAKE_SETS)
_FAIL_ON_NULL = ("compact", "concat", "distinct", "flatten", "setintersection", "setsubtract", "setunion", "sort")


def add(plan: Plan, old: Address, others: Inputs, additions: Additions) -> Address:
    """`others` are inputs with which the sites have instances. Raises CannotFix."""
    module, block = plan.root.module, plan.root.module.declared_block(old)
    scope = plan.variant(inputs={**others, old.name: from_plain([_FIRST])}).root
    new = variable_address(old.name + _SUFFIX)
    description = f"More {old.name}, under names that you choose. Their values may be unknown until apply."
    additions.declare(module, new, block, optional_variable(new.name, description, "map(string)", "{}"))
    is_null = variable_value(plan.root, old).is_null
    present = f"coalesce({old}, [])" if is_null else str(old)
    feeding: list[Cursor] = []
    for address in module.definitions.with_sites:
        if attribute := module.declared_block(address).attributes.get("for_each"):
            site = Cursor(scope, address, attribute, attribute.tree)
            site = _taken_branch(site, old, additions)
            if ways := list(_ways_in(site, old, TRUE)):
                feeding += [reference for reference, _ in ways]
                _merge_into(site, old, new, ways, present, additions)
    if not feeding:
        raise CannotFix(f"no for_each in this module itself takes its keys from {old}")
    if is_null and not all(_is_tested_first(it, old) or _fails_on_null(it) for it in feeding):
        raise CannotFix(f"the module may treat a null {old} differently from an empty one")
    merged = {reference.attribute for reference in feeding if reference.attribute.name == "for_each"}
    for reference in uses_of(scope, old):
        if reference.address == old or reference.attribute in merged:
            continue
        head = reference.at(reference.head)
        if any(reference.span == it.span for it in feeding):
            additions.replace(head, present)
        else:
            additions.replace(head, str(_all_of(reference, old, new, present, additions)))
    return new


def _taken_branch(site: Cursor, old: Address, additions: Additions) -> Cursor:
    """`set` for `flag ? set : []`, whose other branch becomes an empty map. Otherwise the whole."""
    node = site.node
    if not isinstance(node, nodes.Conditional) or site.at(node.if_false).text not in ("[]", "toset([])", "{}"):
        return site
    if _tests(site.at(node.condition), old) or not any(_ways_in(site.at(node.if_true), old, TRUE)):
        return site
    additions.replace(site.at(node.if_false), "{}")
    return site.at(node.if_true)


def _tests(condition: Cursor, old: Address) -> bool:
    return any(it.target_address == old for it in condition.through_locals().references())


def _ways_in(cursor: Cursor, old: Address, condition: str) -> Iterator[tuple[Cursor, str]]:
    """Each reference whose elements end up in the value, and the condition on which they do."""
    node = cursor.node
    if cursor.target_address == old:
        yield cursor, condition
    elif cursor.refers_to(AddressKind.LOCAL):
        yield from _ways_in(next(cursor.definitions()), old, condition)
    elif isinstance(node, nodes.Conditional):
        test = cursor.at(node.condition)
        # A test of the input itself only keeps a null or an empty list out.
        is_own = _tests(test, old)
        for branch, holds in ((node.if_true, test.text), (node.if_false, negated(test.text))):
            yield from _ways_in(cursor.at(branch), old, condition if is_own else both(condition, holds))
    elif isinstance(node, nodes.For):
        names = {dotted_names(it)[0] for it in free_references(node.condition)} if node.condition else set()
        if node.condition and not names & {node.key_name, node.value_name}:
            condition = both(condition, cursor.at(node.condition).text)
        yield from _ways_in(cursor.at(node.source), old, condition)
    elif not isinstance(node, nodes.Traversal):
        for child in node.children():
            yield from _ways_in(cursor.at(child), old, condition)


def _is_tested_first(reference: Cursor, old: Address) -> bool:
    """Whether it is on a branch that a null does not take."""

    def excludes_null(condition: Cursor, outcome: bool) -> bool:
        node = condition.node
        if isinstance(node, nodes.Binary) and node.operator == ("&&" if outcome else "||"):
            return any(excludes_null(condition.at(it).bare, outcome) for it in node.children())
        test = presence_test(condition)
        is_for_null = test and test.subject.refers_to(AddressKind.VARIABLE) == old and NULL in test.blanks
        return bool(test and is_for_null and test.asks_if_set == outcome)

    return any(
        branch.start <= reference.node.start < branch.end and excludes_null(it.at(node.condition).bare, outcome)
        for it in reference.enclosing()
        if isinstance(node := it.node, nodes.Conditional)
        for branch, outcome in ((node.if_true, True), (node.if_false, False))
    )


def _fails_on_null(cursor: Cursor) -> bool:
    """Whether a null here stops the plan, so that no working call can tell it from an empty list."""
    parent = cursor.parent
    if parent is None:
        return cursor.attribute.name == "for_each" and cursor.address.kind is not AddressKind.LOCAL
    if any(it.arguments_of("can", "try") for it in cursor.enclosing()):
        return False
    if isinstance(parent.node, nodes.Parens | nodes.Conditional) or parent.argument_of("tolist", "toset"):
        return _fails_on_null(parent)
    return bool(parent.as_loop or parent.arguments_of(*_FAIL_ON_NULL))


def _is_always_a_set(cursor: Cursor) -> bool:
    """Of a value that is a set with the made-up inputs. With others, `try` or an index could give a map."""
    cursor = cursor.through_locals()
    # It converts its arguments to one type.
    if options := cursor.arguments_of("coalesce"):
        return any(map(_is_always_a_set, options))
    # So does a conditional, but not where the branch that is not taken fails.
    if options := cursor.branches or cursor.arguments_of("try"):
        return all(isinstance(it.bare.node, nodes.Tuple) or it.text == NULL or _is_always_a_set(it) for it in options)
    return _declared(cursor).startswith("set(") or bool(cursor.arguments_of(*_MAKE_SETS))


def _is_always_a_map(cursor: Cursor) -> bool:
    """Of a value that is a map with the made-up inputs. merge() would refuse another caller's set."""
    cursor = cursor.through_locals()
    if options := cursor.branches or cursor.arguments_of("try", "coalesce"):
        return all(it.text == NULL or _is_always_a_map(it) for it in options)
    is_written = cursor.as_loop.key if cursor.as_loop else isinstance(cursor.node, nodes.Object)
    return bool(is_written or cursor.arguments_of(*_MAKE_MAPS)) or _declared(cursor).startswith(("map", "object("))


def _holds_text(cursor: Cursor) -> bool:
    """Whether its elements are strings for every caller. The made-up ones are, even in a `list(any)`."""
    cursor = cursor.through_locals()
    if parts := cursor.branches or cursor.arguments_of(*_KEEP_ELEMENTS):
        return all(map(_holds_text, parts))
    if isinstance(cursor.node, nodes.Tuple):
        return all(isinstance(it, nodes.Literal) and isinstance(it.value, str) for it in cursor.node.items)
    return _declared(cursor) in ("list(string)", "set(string)") or bool(cursor.arguments_of(*_MAKE_TEXTS))


def _declared(cursor: Cursor) -> str:
    """The type of the input that it reads, without spaces. Empty if there is none."""
    part = part_read(cursor)
    declared = declared_type(cursor.scope, part) if part else None
    return "".join(declared.text.split()) if declared else ""


def _has_its_keys_as_values(cursor: Cursor) -> bool:
    """Of a map, whatever the inputs: `lower(name) => name` looks like that only with some."""
    cursor = cursor.through_locals()
    if parts := cursor.branches or cursor.arguments_of("merge", "tomap"):
        return all(map(_has_its_keys_as_values, parts))
    loop = cursor.as_loop
    if not (loop and loop.key) or loop.node.groups:
        return cursor.text == "{}"
    # A key is always text, and an element of an input with no type need not be.
    return _holds_text(loop.source) and loop.key.bare.text == loop.value.bare.text == loop.node.value_name


def _merge_into(
    site: Cursor, old: Address, new: Address, ways: list[tuple[Cursor, str]], present: str, additions: Additions
) -> None:
    """An element of the old input keeps itself as its key, so that no instance moves."""
    condition = ways[0][1]
    for _, other in ways[1:]:
        condition = either(condition, other)
    text = site.replaced({it.head: present for it, _ in ways if it.attribute is site.attribute})
    item = unused_name(singular(old.name), text)
    is_map = site.value.kind in ("map", "object")
    if not is_map and not _is_always_a_set(site):
        raise CannotFix(f"the for_each of {site.address} may be a map for other callers")
    keyed = text if is_map else f"{{ for {item} in {text} : {item} => {item} }}"
    additions.replace(site, f"merge({keyed}, {choice(condition, str(new), '{}')})")
    block = site.scope.module.declared_block(site.address)
    # The key of a block with the same for_each stays a key.
    indexes = {
        it.place_of(node.key).span
        for it in block.all_attributes()
        for reference in Cursor(site.scope, site.address, it, it.tree).references()
        if reference.target_block and "for_each" in reference.target_block.attributes
        for node in reference.rest[:1]
        if isinstance(node, nodes.Index)
    }
    at_destroy = {it for inner in evaluated_at_destroy(block) for it in inner.all_attributes()}
    for key in member_uses(site.scope, site.address, "each", "key") or ():
        if key.attribute in at_destroy:
            raise CannotFix(f"a destroy provisioner of {site.address} reads each.key, and may not read each.value")
        if key.span in indexes:
            continue
        if is_map and not _has_its_keys_as_values(site):
            raise CannotFix(
                f"an existing caller would get another plan if each.key is not each.value in {site.address}"
            )
        additions.replace(key, "each.value")
    if is_map and not _is_always_a_map(site):
        raise CannotFix(f"the for_each of {site.address} may be a set for other callers")


def _all_of(reference: Cursor, old: Address, new: Address, present: str, additions: Additions) -> Address:
    """A local with the elements of both inputs, for whatever else reads the old one."""
    if not _holds_text(reference.at(reference.head)):
        raise CannotFix(f"{reference.address} would get a caller's numbers as text: declare {old} as a list of strings")
    module = reference.scope.module
    local = additions.unused(module, local_address(f"all_{old.name}"), "")
    join = "setunion" if variable_value(reference.scope, old).kind == "set" else "concat"
    value = f"length({new}) == 0 ? {old} : {join}({present}, values({new}))"
    additions.declare(module, local, module.declared_block(old), f"locals {{\n  {local.name} = {value}\n}}")
    return local


def check(before: Plan, after: Plan, old: Address, new: Address, others: Inputs) -> None:
    """Raises CannotFix."""

    def given(**values: object) -> Inputs:
        names = {"old": old.name, "new": new.name}
        return {**others, **{names[which]: from_plain(value) for which, value in values.items()}}

    for inputs in (given(), given(old=None), given(old=[]), given(old=[_FIRST, _SECOND])):
        was = made_by(before, inputs)
        # A null that failed may now succeed, or fail in another way.
        is_null = variable_value(before.variant(inputs=inputs).root, old).is_null
        if not (is_null and was.fails) and was.exact != made_by(after, inputs).exact:
            raise CannotFix("an existing caller would get another plan")
    wanted = made_by(before, given(old=[_FIRST, _SECOND]))
    same_keys = made_by(after, given(old=[_FIRST], new={_SECOND: _SECOND}))
    own_keys = made_by(after, given(old=[_FIRST], new={"name": _SECOND}))
    if same_keys.exact != wanted.exact or own_keys.unkeyed != wanted.unkeyed:
        raise CannotFix(f"the module does more with the elements of {old} than use them as they are")
    require_no_probe_error(after, {**given(old=[_FIRST]), new.name: object_value({"name": unknown(STRING, PROBE)})})
