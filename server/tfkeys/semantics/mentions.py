"""Every place in a repository that names a definition: the whole index of uses, as renaming or removing it needs."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.deployments.repository.search import TEST_SUFFIXES
from tfkeys.evaluation.scopes import Scope
from tfkeys.semantics.forms import Access, Ambient, Expr, ObjectOf, Reference, key_name, walk
from tfkeys.semantics.lower import lowered, lowered_apart, repetition_of
from tfkeys.semantics.origins import origins
from tfkeys.semantics.parts import written_parts
from tfkeys.semantics.references import Codebase, arguments_for, attributes_with_word, calls_of, uses_of
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, Block, SourceFile
from tfkeys.syntax.places import Span


class MentionKind(Enum):
    # A reference in an expression. For an output, that is in a caller of its module.
    REFERENCE = auto()
    # An argument of a `module` block, which gives a variable its value.
    ARGUMENT = auto()
    # A value for a variable in a var file, in a test's `variables` block or in Terragrunt's `inputs`.
    INPUT = auto()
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


def mentions_of(scope: Scope, address: Address, codebase: Codebase) -> list[Mention]:
    """All the mentions of a definition apart from its own declaration. Each place is listed once."""
    found = [
        Mention(MentionKind.REFERENCE, _last_name(use), use)
        for use in uses_of(scope, address)
        if (use.where.address.kind, use.where.attribute.name) != (AddressKind.IMPORT, "to")
    ]
    if address.kind is AddressKind.VARIABLE:
        for argument in arguments_for(scope, address, codebase):
            found.append(Mention(MentionKind.ARGUMENT, argument.where.attribute.name_place.span, argument))
    if address.kind is AddressKind.OUTPUT:
        found += (mention for call in calls_of(scope, codebase) for mention in _reads_of_output(call, address.name))
    found += _in_addresses(scope, address, codebase)
    for file in codebase.input_files(scope.module.folder):
        found += _in_input_file(scope, address, file)
    return list({mention.name: mention for mention in found}.values())


def _last_name(reference: Expr) -> Span:
    node = reference.where.node
    return _name_in(reference.where.attribute, node.steps[-1] if isinstance(node, nodes.Traversal) else node)


def _name_in(attribute: Attribute, node: nodes.Node) -> Span:
    """The name in a step such as `.name` or `["name"]`, or in the key of an object."""
    written = attribute.text_of(node)
    name = written.strip('.[]" \t')
    path, start, _ = attribute.place_of(node).span
    return Span(path, start + written.index(name), start + written.index(name) + len(name))


def _reads_of_output(called: Scope, name: str) -> Iterator[Mention]:
    assert called.parent is not None
    steps = 2 if repetition_of(called.parent, called.module.call) else 1
    for user, attribute in attributes_with_word(called.parent.module, name):
        for part in walk(lowered(called.parent, user, attribute)):
            if not (isinstance(part, Access) and key_name(part.key) == name):
                continue
            for origin in origins(part, stop_at=[AddressKind.MODULE, AddressKind.VARIABLE]):
                is_the_call = isinstance(origin.expr, Reference) and origin.expr.address == called.module.call
                if is_the_call and len(origin.path) == steps:
                    yield Mention(MentionKind.REFERENCE, _name_in(attribute, part.key.where.node), part)


def _in_addresses(scope: Scope, address: Address, codebase: Codebase) -> Iterator[Mention]:
    for module in (scope.module, *codebase.modules_in(scope.module.folder)):
        wanted = str(address).split(".")
        for caller in module.lineage():
            definitions = caller.definitions
            blocks = [*definitions.moves, *definitions.removals, *map(caller.declared_block, definitions.imports)]
            for attribute in (block.attributes.get(name) for block in blocks for name in ("from", "to")):
                if attribute and (step := _step_that_ends(attribute.tree, wanted)):
                    yield Mention(
                        MentionKind.ADDRESS, _name_in(attribute, step), lowered_apart(scope, address, attribute)
                    )
            wanted = ["module", caller.call.name, *wanted]


def _step_that_ends(written: nodes.Node, wanted: list[str]) -> nodes.Node | None:
    """The step with the last of the names, if an address starts with them. Instance keys do not count."""
    if not (isinstance(written, nodes.Traversal) and isinstance(written.source, nodes.Name)):
        return None
    steps = [step for step in written.steps if isinstance(step, nodes.Attr)][: len(wanted) - 1]
    return steps[-1] if [written.source.name, *(step.name for step in steps)] == wanted else None


def _in_input_file(scope: Scope, address: Address, file: SourceFile) -> Iterator[Mention]:
    is_variable = address.kind is AddressKind.VARIABLE
    if file.path.endswith(TEST_SUFFIXES):
        # A run with a `module` block is about another module.
        runs = [run for run in file.body.nested("run") if not run.nested("module")]
        holders = [block for outer in (file.body, *runs) for block in outer.nested("variables")]
        yield from (mention for run in runs for mention in _in_run(scope, address, run))
    elif file.path.endswith(".hcl"):
        holders = []
        if is_variable and (inputs := file.body.attributes.get("inputs")):
            yield from _in_terragrunt_inputs(lowered_apart(scope, address, inputs), address.name)
    else:
        holders = [file.body]
    for holder in holders:
        if is_variable and (given := holder.attributes.get(address.name)):
            yield Mention(MentionKind.INPUT, given.name_place.span, lowered_apart(scope, address, given))


def _in_run(scope: Scope, address: Address, run: Block) -> Iterator[Mention]:
    # No definition has this address, so `each` and `count` mean nothing there.
    nowhere = Address(AddressKind.CHECK, "(a test)")
    for attribute in run.all_attributes():
        for part in walk(lowered(scope, nowhere, attribute)):
            is_an_output = isinstance(part, Access) and isinstance(part.owner, Ambient) and part.owner.name == "output"
            names_the_output = is_an_output and Address(AddressKind.OUTPUT, key_name(part.children[1]) or "") == address
            if names_the_output or (isinstance(part, Reference) and part.address == address):
                yield Mention(MentionKind.TEST, _last_name(part), part)


def _in_terragrunt_inputs(inputs: Expr, name: str) -> Iterator[Mention]:
    for value, rest in written_parts(inputs, (name,)):
        if not rest and isinstance(value.parent, ObjectOf):
            key = next(key for key, other in value.parent.entries if other is value)
            yield Mention(MentionKind.INPUT, _name_in(key.where.attribute, key.where.node), value)
