"""Finds references that Terraform rejects before it evaluates anything, even inside `try` or a branch not taken."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, TYPED_KINDS, Address, AddressKind
from tfkeys.config.module import declared_by, is_override_file, iterator_name, repetition_name
from tfkeys.config.references import target_in
from tfkeys.evaluation.arguments import arguments_of
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.syntax.nodes import Attr, Index, Literal, Name, Node, Numeral, Traversal, walk
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.syntax.references import free_references
from tfkeys.validation.language.table import FILE
from tfkeys.validation.rejections import Rejection
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.numbers import parse_number
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import NULL, object_value, string

# By the type of their block: attributes that hold a keyword, a type, a name or plain text, and not an expression.
_NOT_EXPRESSIONS = {
    "variable": {"type", "default", "description", "deprecated"},
    "output": {"type", "description", "deprecated"},
    "module": {"providers"},
    "import": {"to", "provider"},
    "lifecycle": {"ignore_changes"},
    "action_trigger": {"events", "on_failure"},
    "provisioner": {"when", "on_failure"},
    "dynamic": {"iterator"},
    **{kind.value: {"provider"} for kind in TYPED_KINDS},
}
# These are not expressions, but an instance key in them is one.
_ADDRESSES_WITH_KEYS = ("to", "provider", "providers")
# These name a block, with or without an instance.
NAME_BLOCKS = ("depends_on", "replace_triggered_by", "actions")
_WITH_SELF = ("provisioner", "connection", "postcondition", "action_trigger", "action")
_BUILT_IN = {
    "path": ("module", "root", "cwd"),
    "terraform": ("workspace", "applying"),
    "tofu": ("workspace", "applying"),
    "each": ("key", "value"),
    "count": ("index",),
}
_NEEDS = {"each": "a block with for_each", "count": "a block with count", "self": "a provisioner or a postcondition"}
# Terraform checks the references in a dynamic block's content only as it makes a block of it.
_IF_IT_HAS_ELEMENTS = Cause(CauseKind.UNSUPPORTED, "whether the dynamic block has elements")
_WHOLE_REFERENCES = {"var": "var.NAME", "local": "local.NAME", "module": "module.NAME", "data": "data.TYPE.NAME"}
_MISTAKEN_STARTS = {
    "locals": AddressKind.LOCAL,
    "vars": AddressKind.VARIABLE,
    "variable": AddressKind.VARIABLE,
    "modules": AddressKind.MODULE,
}
_TYPE_KEYWORDS = ("string", "number", "bool", "any", "list", "map")


class WrittenReference(NamedTuple):
    attribute: Attribute
    node: Traversal
    # Which of `each`, `count` and `self` have a meaning there.
    context: Collection[str]
    # The `for_each` of the innermost dynamic block whose content it is in.
    inside_dynamic: Attribute | None = None

    @property
    def root(self) -> str:
        assert isinstance(self.node.source, Name)
        return self.node.source.name


@memoised
def references_in(shared: Scope, address: Address) -> tuple[WrittenReference, ...]:
    """Return every reference in one block or local of a module. `shared` is the module's `shared_scope`."""
    definition = shared.module.definitions.get(address)
    if isinstance(definition, Attribute):
        return tuple([WrittenReference(definition, node, ()) for node in free_references(definition.tree)])
    if definition is None:
        return ()
    context = {name for name, given in (("each", "for_each"), ("count", "count")) if given in definition.attributes}
    return tuple(_in_block(definition, (), context, is_top=True))


def _in_block(
    block: Block, bound: Collection[str], context: set[str], is_top: bool = False
) -> Iterator[WrittenReference]:
    skipped = _NOT_EXPRESSIONS.get(block.type, ())
    context = context | {"self", "caller"} if block.type in _WITH_SELF else context
    inner = {*bound, iterator_name(block)} if block.type == "dynamic" else bound
    for name, attribute in block.attributes.items():
        if name not in skipped:
            is_repetition = name in ("for_each", "count")
            names = bound if is_repetition else inner
            for node in free_references(attribute.tree, names):
                yield WrittenReference(attribute, node, () if is_top and is_repetition else context)
        elif name in _ADDRESSES_WITH_KEYS:
            for key in (step.key for step in walk(attribute.tree) if isinstance(step, Index)):
                yield from (WrittenReference(attribute, node, context) for node in free_references(key))
    for nested in block.blocks:
        # A check's data source is a definition of its own.
        if (block.type, nested.type) != ("check", "data"):
            references = _in_block(nested, inner, context)
            is_content = (block.type, nested.type) == ("dynamic", "content")
            for_each = block.attributes.get("for_each") if is_content else None
            for reference in references:
                yield reference._replace(inside_dynamic=reference.inside_dynamic or for_each) if for_each else reference


@memoised
def reference_rejections(shared: Scope, address: Address) -> tuple[Rejection, ...]:
    """Return the errors in a definition's references, such as undeclared names and missing instance keys."""
    module = shared.module
    return tuple(
        [
            # The declaration may be in a part of a file that does not parse.
            Rejection(
                reference.attribute,
                error,
                conditional_on=_IF_IT_HAS_ELEMENTS if reference.inside_dynamic else None,
                is_hidden=not module.definitions.is_complete,
            )
            for reference in references_in(shared, address)
            if (error := _error_in(module, reference))
        ]
    )


@memoised
def rejections_in_duplicate_locals(shared: Scope) -> dict[Address, tuple[Rejection, ...]]:
    """Return the bad references in the second definition of each local that is defined twice.

    Only the first definition is planned, so nothing else would find them.
    """
    module = shared.module
    found: dict[Address, tuple[Rejection, ...]] = {}
    blocks = (block for block in module.definitions.written if isinstance(block, Block) and block.type == "locals")
    for address, local in (declared for block in blocks for declared in declared_by(block)):
        kept = module.definitions.local(address)
        if isinstance(local, Attribute) and kept and kept is not local and not is_override_file(kept.anchor.path):
            errors = (_error_in(module, WrittenReference(local, node, ())) for node in free_references(local.tree))
            found[address] = (*found.get(address, ()), *(Rejection(local, error) for error in errors if error))
    return found if module.definitions.is_complete else {}


def reached_references(scope: Scope, address: Address) -> Iterator[Rejection]:
    """Yield the invalid references inside a dynamic block, for each instance in which that block has elements."""
    shared = scope.module.shared_scope
    if not (waiting := [found for found in reference_rejections(shared, address) if found.conditional_on]):
        return
    for key, instance in expansion(scope, address).instances.items():
        reached = {argument.attribute for argument in arguments_of(scope, address, key) if not argument.conditional_on}
        for rejection in waiting:
            if rejection.attribute in reached:
                yield rejection._replace(key=key, conditional_on=instance.conditional_on)


def _error_in(module: Module, reference: WrittenReference) -> EvalError | None:
    attribute, node, root = reference.attribute, reference.node, reference.root
    target = target_in(node)
    if target and (definition := module.definitions.get(target.address)):
        if not all(isinstance(step, Attr) for step in node.steps[: len(node.steps) - len(target.rest)]):
            return _invalid(reference, f"a name cannot be given in brackets here. Write `{target.address}`")
        needs_instance = target.address.kind in RESOURCE_KINDS and attribute.name not in NAME_BLOCKS
        return _wrong_instance_key(reference, definition) if needs_instance and isinstance(definition, Block) else None
    # JSON does not tell nested blocks from objects, so there any other name may be a dynamic block's iterator.
    if attribute.anchor.path.endswith(".json") and root not in ("var", "local", "module", "data"):
        return None
    # In an action, this is the resource that triggers it.
    if root == "caller" and root in reference.context:
        return None
    # A block of a type that we do not know has its own finding, and may well declare the name.
    if root in _unknown_block_types(module):
        return None
    if target:
        place = _place_up_to(reference, len(node.steps) - len(target.rest))
        meant = _with_another_start(module, target.address)
        declared = meant or [str(other) for other in module.definitions.addresses if other.kind is target.address.kind]
        return _undeclared(f"{target.address} is not declared", place, str(target.address), declared)
    if root in _NEEDS and root not in reference.context:
        return EvalError(ErrorKind.UNDECLARED, f"{root} has a meaning only in {_NEEDS[root]}", attribute.place_of(node))
    if root in _BUILT_IN:
        names = [f"{root}.{name}" for name in _BUILT_IN[root]]
        if not (node.steps and isinstance(node.steps[0], Attr)):
            return _invalid(reference, f"`{root}` must be followed by a dot and a name, as in `{names[0]}`")
        if (written := node.steps[0].name) in _BUILT_IN[root]:
            return None
        if (root, written) == ("terraform", "env"):
            return _invalid(reference, "`terraform.env` was removed in Terraform 0.12. Write `terraform.workspace`")
        return _undeclared(f"there is no {root}.{written}", _place_up_to(reference, 1), f"{root}.{written}", names)
    # `convert()` takes a type as its argument.
    if root in reference.context or (root in _TYPE_KEYWORDS and "convert" in attribute.text):
        return None
    if example := _WHOLE_REFERENCES.get(root):
        return _invalid(reference, f"this reference is not complete. It must have the form `{example}`")
    return _invalid(reference, f"`{root}` is not a valid reference. If you meant a string, put it in quotes")


@memoised
def _unknown_block_types(module: Module) -> frozenset[str]:
    """Return the types of the module's top-level blocks that are not part of the language as tfkeys knows it."""
    written = {part.type for part in module.definitions.written if isinstance(part, Block)}
    return frozenset(block_type for block_type in written if block_type not in FILE.blocks)


def _invalid(reference: WrittenReference, message: str) -> EvalError:
    return EvalError(ErrorKind.UNDECLARED, message, reference.attribute.place_of(reference.node.source))


def _with_another_start(module: Module, written: Address) -> list[str]:
    """Return what an undeclared reference means if only its first word is wrong or missing.

    For example, `locals.name` means `local.name`, and `aws_ami.ubuntu` may mean `data.aws_ami.ubuntu`.
    """
    meant = []
    for declared in module.definitions.addresses:
        if declared.name == written.name:
            is_other_mode = {declared.kind, written.kind} <= set(RESOURCE_KINDS) and declared.type == written.type
            if is_other_mode or _MISTAKEN_STARTS.get(written.type) is declared.kind:
                meant.append(str(declared))
    return meant


def _undeclared(message: str, place: Place, written: str, declared: list[str]) -> EvalError:
    choices = object_value(dict.fromkeys(declared, NULL))
    return EvalError(ErrorKind.UNDECLARED, message, place, subject=choices, key=string(written))


def _place_up_to(reference: WrittenReference, steps: int) -> Place:
    end = reference.attribute.place_of(reference.node.steps[steps - 1]).end
    return reference.attribute.place_of(reference.node)._replace(end=end)


def _wrong_instance_key(reference: WrittenReference, block: Block) -> EvalError | None:
    target = target_in(reference.node)
    assert target is not None
    step = target.rest[0] if target.rest else None
    repetition = repetition_name(block)
    if repetition and isinstance(step, Attr):
        message = missing_key_message(target.address, repetition, step.name)
    elif not repetition and isinstance(step, Index) and isinstance(step.key, Literal | Numeral):
        message = stray_key_message(target.address)
    elif isinstance(step, Index) and _can_name_no_instance(step.key):
        message = f"an instance of {target.address} is named by a whole number or a string"
    else:
        return None
    return EvalError(ErrorKind.INSTANCE_KEY, message, reference.attribute.place_of(reference.node))


def missing_key_message(address: Address, repetition: str, attribute: str) -> str:
    example = "[0]" if repetition == "count" else '["key"]'
    return f"{address} has {repetition}, so a reference must pick one instance, as in {address}{example}.{attribute}"


def stray_key_message(address: Address) -> str:
    return f"{address} has neither count nor for_each, so it takes no instance key"


def _can_name_no_instance(key: Node) -> bool:
    if isinstance(key, Numeral):
        return parse_number(key.digits).denominator != 1
    return isinstance(key, Literal) and isinstance(key.value, bool)
