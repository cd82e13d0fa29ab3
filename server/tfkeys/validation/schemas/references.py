"""Finds references to attributes that a resource does not have. Terraform rejects them even inside `try`."""

from collections.abc import Iterator, Sequence

from tfkeys.config.addresses import RESOURCE_KINDS, Address
from tfkeys.config.module import repetition_name
from tfkeys.config.references import target_in
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module
from tfkeys.providers import schema
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import dotted_names, static_steps
from tfkeys.validation.language.static_references import as_static_reference
from tfkeys.validation.reference_checks import NAME_BLOCKS, WrittenReference, references_in
from tfkeys.validation.schemas.doubts import users_release_agrees, users_release_lacks, with_doubt
from tfkeys.validation.schemas.lookup import TypeSchema, schema_of
from tfkeys.validation.violation import Violation, is_json
from tfkeys.values.errors import ErrorKind
from tfkeys.values.types import PRIMITIVES, Type, with_article
from tfkeys.wording import capitalised


def attribute_violations(module: Module, address: Address) -> tuple[Violation, ...]:
    """Return the mistakes in how one definition reads the attributes of resources, and names them in
    `ignore_changes`.
    """
    found: list[Violation] = []
    for reference in references_in(module.shared_scope, address):
        if reference.root not in ("var", "local", "module") and reference.attribute.name not in NAME_BLOCKS:
            found += _of_reference(module, address, reference)
    if (block := module.block(address)) and block.blocks:
        found += _of_ignored_changes(module, address, block)
    return tuple(found)


def _of_reference(module: Module, address: Address, reference: WrittenReference) -> Iterator[Violation]:
    node, attribute = reference.node, reference.attribute
    if reference.root == "self" and "self" in reference.context:
        read, steps, is_repeated = address, node.steps, False
    elif (target := target_in(node)) and target.address.kind in RESOURCE_KINDS:
        read, steps, is_repeated = target.address, target.rest, _is_repeated(module, target.address)
    else:
        return
    described = schema_of(module, read) if steps and read.kind in RESOURCE_KINDS else None
    if described is None or described.block is None:
        return
    fixed = len(static_steps(node)) - (len(node.steps) - len(steps))
    if not is_repeated:
        # An index directly after the name is a stray instance key, which has its own error.
        steps = steps[:fixed] if isinstance(steps[0], nodes.Attr) else ()
    elif fixed:
        steps = steps[1:fixed] if isinstance(steps[0], nodes.Index) else ()
    elif described.match.is_exact or "try(" in attribute.text or "can(" in attribute.text:
        # After a computed key or a splat, it fails only if it is evaluated. With the user's own schema, that shows.
        return
    else:
        steps = (steps[0].steps if isinstance(steps[0], nodes.Splat) else steps[1:])[:1]
        steps = [step for step in steps if isinstance(step, nodes.Attr)]
    if violation := _first_bad_step(described, attribute, steps):
        yield violation._replace(inside_dynamic=reference.inside_dynamic)


@memoised
def _is_repeated(module: Module, address: Address) -> bool:
    block = module.block(address)
    return block is not None and repetition_name(block) is not None


def _of_ignored_changes(module: Module, address: Address, block: Block) -> Iterator[Violation]:
    for lifecycle in block.nested("lifecycle"):
        ignored = lifecycle.attributes.get("ignore_changes")
        described = ignored and schema_of(module, address)
        if not (ignored and described and described.block and isinstance(ignored.tree, nodes.Tuple)):
            continue
        for item in ignored.tree.items:
            if reference := as_static_reference(item):
                first = nodes.Attr(dotted_names(reference)[0]).at(reference.source.start, reference.source.end)
                if violation := _first_bad_step(described, ignored, [first, *reference.steps], first):
                    if dotted_names(reference) == ["all"]:
                        advice = "To ignore every change, write `ignore_changes = all` without the brackets."
                        violation = violation._replace(message=f"{violation.message} {advice}")
                    # The steps of a name in quotes have no places of their own in the file.
                    is_quoted = isinstance(item, nodes.Literal)
                    yield violation._replace(place=ignored.place_of(item), replacement="") if is_quoted else violation


def _first_bad_step(
    described: TypeSchema, attribute: Attribute, steps: Sequence[Node], without_a_dot: Node | None = None
) -> Violation | None:
    """Follow a reference's steps through a resource's schema, and return the mistake at the first that does not
    exist.
    """
    assert described.block is not None
    # Either the fields of an object, or a plain type. `nesting` says if we are at a collection of those objects.
    content: schema.BlockSchema | Type = described.block
    nesting = ""
    path: list[str] = []
    for step in steps:
        kind = nesting or (content.kind if isinstance(content, Type) else "object")
        if kind in ("any", "tuple"):
            break
        if kind == "map" or (kind == "list" and isinstance(step, nodes.Index)):
            content = content if nesting or isinstance(content, schema.BlockSchema) else content.element
            nesting = ""
        elif kind != "object":
            return _has_no_such_part(described, attribute, step, kind, path)
        elif not isinstance(step, nodes.Attr):
            break
        elif isinstance(content, Type) and step.name in content.names:
            content, path = content.attributes[step.name], [*path, step.name]
        elif isinstance(content, schema.BlockSchema) and (field := content.fields.get(step.name)):
            content, path = field.content, [*path, step.name]
            nesting = "" if field.nesting in ("single", "group") else field.nesting
        else:
            names = content.names if isinstance(content, Type) else list(content.fields)
            return _no_such_attribute(described, attribute, step, names, path, "{}" if step is without_a_dot else ".{}")
    return None


def _no_such_attribute(
    described: TypeSchema, attribute: Attribute, step: nodes.Attr, names: Sequence[str], path: list[str], spelling: str
) -> Violation | None:
    if not users_release_lacks(described, [*path, step.name], names):
        return None
    owner = capitalised(f"`{path[-1]}` of {described.title}" if path else described.title)
    message = f"{owner} has no attribute `{step.name}`."
    violation = Violation(attribute.place_of(step), message, "Unsupported attribute", ErrorKind.REFUSED_BY_SCHEMA)
    if described.match.provider == "terraform":
        # The engine's own types are the same for everyone, so this is a missing attribute like that of any value.
        violation = violation._replace(kind=ErrorKind.MISSING_ATTRIBUTE, unknown_part=violation.place)
    return with_doubt(violation.suggesting(step.name, names, "" if is_json(attribute) else spelling), described.match)


def _has_no_such_part(
    described: TypeSchema, attribute: Attribute, step: Node, kind: str, path: list[str]
) -> Violation | None:
    if not users_release_agrees(described, path):
        return None
    message = f"`{path[-1]}` of {described.title} is {with_article(kind)}"
    if kind in PRIMITIVES:
        message += ", which has no attributes and no elements."
        error_name = "Unsupported attribute" if isinstance(step, nodes.Attr) else "Invalid index"
    elif kind == "set":
        message += ", whose elements have no order. Read the only one with `one(...)`, or all of them with `[*]`."
        error_name = "Cannot index a set value" if isinstance(step, nodes.Index) else "Unsupported attribute"
    else:
        message += ". Choose an element first, as with `[0]`, or read all of them with `[*]`."
        error_name = "Unsupported attribute"
    violation = Violation(attribute.place_of(step), message, error_name, ErrorKind.REFUSED_BY_SCHEMA)
    return with_doubt(violation, described.match)
