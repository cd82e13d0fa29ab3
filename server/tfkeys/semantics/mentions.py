"""Finds every place in a repository that names a definition, as renaming or removing the definition requires."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.module import address_of
from tfkeys.deployments.repository.search import TEST_SUFFIXES
from tfkeys.deployments.test_runs import ModuleTests
from tfkeys.evaluation.scopes import Scope
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Choice,
    Expr,
    ObjectOf,
    Operation,
    Reference,
    arguments_of,
    key_name,
    walk,
)
from tfkeys.semantics.lower import lowered, lowered_apart, repetition_of
from tfkeys.semantics.origins import origins
from tfkeys.semantics.parts import written_parts
from tfkeys.semantics.references import Codebase, attributes_with_word, calls_of, element_reads, uses_of
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.places import Span
from tfkeys.syntax.references import dotted_names


class MentionKind(Enum):
    # A reference in an expression. For an output, that is in a caller of its module.
    REFERENCE = auto()
    # An argument of a `module` block, which gives a variable its value.
    ARGUMENT = auto()
    # A value for a variable in a var file, in a test's `variables` block or in Terragrunt's `inputs`.
    INPUT = auto()
    # The same in a place that only a rename edits, such as a JSON var file or a file that Terragrunt units include.
    OTHER_INPUT = auto()
    # The `from` or the `to` of a `moved`, `removed` or `import` block, in its own module or in one that calls it.
    ADDRESS = auto()
    # A reference in a test, such as in an assertion.
    TEST = auto()


class Mention(NamedTuple):
    kind: MentionKind
    # Where the name itself is written, without a dot or quotes.
    name: Span
    # The reference, the value that is given, or the whole address.
    expr: Expr


# No definition has this address, so `each` and `count` mean nothing there.
_NOWHERE = Address(AddressKind.CHECK, "(outside the definitions)")
_HAVE_ADDRESSES = ("moved", "import")


def mentions_of(scope: Scope, address: Address, codebase: Codebase) -> list[Mention]:
    """Return all the mentions of a definition apart from its own declaration. Each place is listed once."""
    unread = [part for whole in _unread_expressions(scope, address.name, codebase) for part in walk(whole)]
    uses = [*uses_of(scope, address), *(part for part in unread if _refers_to(part, address))]
    found = [Mention(MentionKind.REFERENCE, _last_name(use), use) for use in uses]
    if address.kind is AddressKind.VARIABLE:
        found += _in_calls(scope, address, codebase)
        given = codebase.places_that_set(scope.module.folder, address.name)
        found += [Mention(MentionKind.OTHER_INPUT, place, Ambient(address.name)) for place in given]
    if address.kind is AddressKind.OUTPUT:
        for called in calls_of(scope, codebase):
            found += _reads_of_output(called, address.name, codebase)
    found += _in_addresses(scope, address, codebase)
    for tested in codebase.tests_of(scope.module.folder):
        found += _in_test(scope, address, tested)
    if address.kind is AddressKind.VARIABLE:
        for file in codebase.input_files(scope.module.folder):
            found += _in_input_file(scope, address, file)
    # Of two mentions at one place the later is the more exact, as the `to` of an import is no plain reference.
    return list({mention.name: mention for mention in found}.values())


def _refers_to(part: Expr, address: Address) -> bool:
    return isinstance(part, Reference) and part.address == address


def _unread_expressions(scope: Scope, word: str, codebase: Codebase) -> Iterator[Expr]:
    """Yield the attributes that contain `word` but that no plan evaluates, such as one that an override file
    replaces.
    """
    defined = {attribute for _, attribute in attributes_with_word(scope.module, word)}
    for file in codebase.module_files(scope.module.folder):
        if word not in file.text:
            continue
        for block in file.body.blocks:
            if block.type not in _HAVE_ADDRESSES:
                for attribute in block.all_attributes():
                    if word in attribute.text and attribute not in defined:
                        yield lowered(scope, _NOWHERE, attribute)


def _in_calls(scope: Scope, variable: Address, codebase: Codebase) -> Iterator[Mention]:
    """Yield each argument that sets a variable in a call of its module, including those in override files."""
    for called in calls_of(scope, codebase):
        assert called.parent is not None
        for file in codebase.module_files(called.parent.module.folder):
            for block in file.body.nested("module"):
                if address_of(block) == called.module.call and (given := block.attributes.get(variable.name)):
                    argument = lowered(called.parent, called.module.call, given)
                    yield Mention(MentionKind.ARGUMENT, given.name_place.span, argument)


def _last_name(reference: Expr) -> Span:
    node = reference.where.node
    return _name_in(reference.where.attribute, node.steps[-1] if isinstance(node, nodes.Traversal) else node)


def _name_in(attribute: Attribute, node: nodes.Node) -> Span:
    """Return the range of just the name inside a step such as `.name` or `["name"]`, or inside an object's key."""
    written = attribute.text_of(node)
    name = written.strip('.[]" \t')
    path, start, _ = attribute.place_of(node).span
    return Span(path, start + written.index(name), start + written.index(name) + len(name))


def _reads_of_output(called: Scope, name: str, codebase: Codebase) -> Iterator[Mention]:
    caller = called.parent
    assert caller is not None
    steps = 2 if repetition_of(caller, called.module.call) else 1
    wholes = [lowered(caller, user, attribute) for user, attribute in attributes_with_word(caller.module, name)]
    wholes += _unread_expressions(caller, name, codebase)
    for tested in codebase.tests_of(caller.module.folder):
        wholes += [lowered(caller, _NOWHERE, attribute) for attribute in tested.attributes if name in attribute.text]
    for part in (part for whole in wholes for part in walk(whole)):
        for owner, key in _lookups(part, name):
            for origin in origins(owner, (key,), stop_at=[AddressKind.MODULE, AddressKind.VARIABLE]):
                if _refers_to(origin.expr, called.module.call) and len(origin.path) == steps:
                    yield Mention(MentionKind.REFERENCE, _name_of_key(key), part)


def _lookups(part: Expr, name: str) -> list[tuple[Expr, Expr]]:
    """Return `[(owner, key)]` if an expression is `owner.name` or `lookup(owner, "name", default)`, and
    otherwise `[]`.
    """
    pair = part.children if isinstance(part, Access) else arguments_of(part, "lookup")[:2]
    return [(pair[0], pair[1])] if len(pair) == 2 and key_name(pair[1]) == name else []


def _name_of_key(key: Expr) -> Span:
    return _name_in(key.where.attribute, key.where.node)


def unfollowed_reads_of_output(scope: Scope, name: str, codebase: Codebase) -> Iterator[Expr]:
    """Yield the uses of a module call that may read an output without naming it, as `value = module.vpc` does."""
    for called in calls_of(scope, codebase):
        assert called.parent is not None
        pending: list[tuple[Expr, bool]] = [
            (use, repetition_of(called.parent, called.module.call) is not None)
            for use in uses_of(called.parent, called.module.call)
            if use.where.attribute.name != "depends_on"
        ]
        for use, is_collection in pending:
            if (following := _next_holders(use, is_collection)) is None:
                yield use
            pending += [holder for holder in following or () if holder not in pending]


def _next_holders(holder: Expr, is_collection: bool) -> list[tuple[Expr, bool]] | None:
    """Return the expressions that a module instance, or a collection of them, flows into next.

    None if it cannot be followed.
    """
    parent, where = holder.parent, holder.where
    if parent is None and where.address.kind is AddressKind.LOCAL:
        return [(use, is_collection) for use in uses_of(where.scope, where.address)]
    if parent and (arguments_of(parent, "try") or isinstance(parent, Choice)):
        return [(parent, is_collection)]
    if isinstance(parent, Operation):
        return []
    if is_collection:
        elements = [parent] if parent and arguments_of(parent, "one") else element_reads(holder)
        return None if elements is None else [(element, False) for element in elements]
    pair = parent.children if isinstance(parent, Access) else arguments_of(parent, "lookup")[:2]
    return [] if len(pair) == 2 and pair[0] is holder and key_name(pair[1]) else None


def _in_addresses(scope: Scope, address: Address, codebase: Codebase) -> Iterator[Mention]:
    for module in (scope.module, *codebase.modules_in(scope.module.folder)):
        wanted = str(address).split(".")
        for caller in module.lineage():
            definitions = caller.definitions
            blocks = [*definitions.moves, *definitions.removals, *map(caller.declared_block, definitions.imports)]
            overrides = [block for tested in codebase.tests_of(caller.folder) for block in tested.overrides]
            for block in (*blocks, *overrides):
                for attribute in filter(None, map(block.attributes.get, ("from", "to", "target"))):
                    if step := _step_that_ends(attribute.tree, wanted):
                        whole = lowered_apart(scope, address, attribute)
                        yield Mention(MentionKind.ADDRESS, _name_in(attribute, step), whole)
            if address.kind is AddressKind.OUTPUT:
                yield from _in_overridden_outputs(scope, address, overrides, wanted[:-2])
            wanted = ["module", caller.call.name, *wanted]


def _in_overridden_outputs(scope: Scope, output: Address, overrides: list[Block], call: list[str]) -> Iterator[Mention]:
    """Yield the places where a test's `override_module` block sets this output by name."""
    for block in overrides:
        target, outputs = block.attributes.get("target"), block.attributes.get("outputs")
        if target and outputs and call and _names_in(target.tree) == call:
            yield from _keys_in(lowered_apart(scope, output, outputs), output.name, MentionKind.TEST)


def _names_in(written: nodes.Node) -> list[str]:
    """Return the names in an address, without its instance keys."""
    if not (isinstance(written, nodes.Traversal) and isinstance(written.source, nodes.Name)):
        return []
    return [written.source.name, *(step.name for step in written.steps if isinstance(step, nodes.Attr))]


def _step_that_ends(written: nodes.Node, wanted: list[str]) -> nodes.Node | None:
    """If an address starts with the `wanted` names, return the step that has the last of them.

    Instance keys are skipped.
    """
    if _names_in(written)[: len(wanted)] != wanted:
        return None
    return [step for step in written.children() if isinstance(step, nodes.Attr)][len(wanted) - 2]


def _in_input_file(scope: Scope, variable: Address, file: SourceFile) -> Iterator[Mention]:
    holders = [file.body]
    if file.path.endswith(TEST_SUFFIXES):
        # A run with a `module` block is about another module.
        runs = [run for run in file.body.nested("run") if not run.nested("module")]
        holders = [block for outer in (file.body, *runs) for block in outer.nested("variables")]
    elif file.path.endswith(".hcl"):
        holders = []
        if inputs := file.body.attributes.get("inputs"):
            yield from _keys_in(lowered_apart(scope, variable, inputs), variable.name, MentionKind.INPUT)
    for holder in holders:
        if given := holder.attributes.get(variable.name):
            yield Mention(MentionKind.INPUT, given.name_place.span, lowered_apart(scope, variable, given))


def _in_test(scope: Scope, address: Address, tested: ModuleTests) -> Iterator[Mention]:
    """Yield the places where a test file names a module's definition, including an output read as `run.setup.id`."""
    own, runs = set(tested.attributes), [["run", *run.labels] for run in tested.runs]
    for attribute in tested.file.body.all_attributes():
        if address.name not in attribute.text:
            continue
        for part in walk(lowered(scope, _NOWHERE, attribute)):
            if attribute in own and _refers_to(part, address):
                yield Mention(MentionKind.TEST, _last_name(part), part)
            if address.kind is not AddressKind.OUTPUT:
                continue
            for owner, key in _lookups(part, address.name):
                names = dotted_names(owner.where.node)
                if names in runs or (attribute in own and names == ["output"]):
                    yield Mention(MentionKind.TEST, _name_of_key(key), part)


def _keys_in(written: Expr, name: str, kind: MentionKind) -> Iterator[Mention]:
    for value, rest in written_parts(written, (name,)):
        if not rest and isinstance(value.parent, ObjectOf):
            key = next(key for key, other in value.parent.entries if other is value)
            yield Mention(kind, _name_of_key(key), value)
