"""Checks the arguments that name things instead of computing a value, such as `depends_on` and `provider`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS, AddressKind, InstanceAddress, ModuleStep, address_from
from tfkeys.config.references import target_in
from tfkeys.engines import Engine
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import dotted_names, free_references, static_steps, traversal_of
from tfkeys.validation.language.spellings import provider_name_violations
from tfkeys.validation.language.table import PROVIDER_INSTANCES
from tfkeys.validation.violation import Violation

ONLY_RESOURCES_TRIGGER = (
    "`replace_triggered_by` can only name managed resources and their attributes, with `count.index`, `each.key` or a "
    "literal as a key. To react to any other value, make it the `input` of a `terraform_data` resource, and name that."
)
_READ_EARLY = "Terraform reads it before it evaluates anything"


class ProviderReference(NamedTuple):
    """A reference to a provider configuration, such as `aws`, `aws.west`, or in OpenTofu `aws.by_region[each.key]`."""

    name: str
    alias: str
    key: Node | None

    def __str__(self) -> str:
        return f"{self.name}.{self.alias}" if self.alias else self.name


def as_reference(node: Node) -> nodes.Traversal | None:
    """Read an expression as a reference, or return None.

    A reference in quotes, as Terraform 0.11 wrote it, also counts.
    """
    if isinstance(node, nodes.Literal) and isinstance(node.value, str):
        node = parse_expression(node.value)
    source, steps = (node.source, node.steps) if isinstance(node, nodes.Traversal) else (node, ())
    # In `provider = null.west`, the keyword is the name of the `null` provider.
    if isinstance(source, nodes.Literal) and source.value is None:
        source = nodes.Name("null").at(source.start, source.end)
    return traversal_of(source, steps) if isinstance(source, nodes.Name) else None


def as_static_reference(node: Node) -> nodes.Traversal | None:
    """Read an expression as a reference that has only names and literal keys, or return None if it is not one."""
    reference = as_reference(node)
    return reference if reference and len(static_steps(reference)) == len(reference.steps) else None


def provider_reference(node: Node) -> ProviderReference | None:
    """Read an expression such as `aws`, `aws.west` or `aws.west[key]`. Return None if it is not of that form."""
    reference = as_reference(node)
    if reference is None:
        return None
    name, *aliases = dotted_names(reference)
    match aliases, reference.steps[len(aliases) :]:
        case (([] | [_]), []):
            return ProviderReference(name, "".join(aliases), None)
        case ([alias], [nodes.Index(key=key)]):
            return ProviderReference(name, alias, key)
    return None


def provider_violations(attribute: Attribute, node: Node, engine: Engine) -> Iterator[Violation]:
    """Yield the mistakes in one reference to a provider configuration, such as `aws.west`."""
    reference, place = provider_reference(node), attribute.place_of(node)
    if reference is None or (reference.key and not PROVIDER_INSTANCES.includes(engine)):
        message = (
            f"`{attribute.name}` must name a provider configuration, such as `aws` or `aws.west`. "
            f"It cannot be computed, because {_READ_EARLY}."
        )
        yield Violation(place, message, "Invalid provider configuration reference")
    else:
        yield from provider_name_violations(reference.name, place)


def providers_violations(attribute: Attribute, engine: Engine) -> Iterator[Violation]:
    """Yield the mistakes in the `providers` map of a module call."""
    if not isinstance(attribute.tree, nodes.Object):
        message = "`providers` must be a map that is written out, such as `{ aws = aws.west }`."
        yield Violation(attribute.value_place, message, "Invalid expression")
        return
    passed = set()
    for key, value in attribute.tree.entries:
        yield from provider_violations(attribute, key, engine)
        yield from provider_violations(attribute, value, engine)
        if (name := provider_reference(key)) and name in passed:
            message = f"`providers` passes `{name}` twice. Remove one of the two."
            yield Violation(attribute.place_of(key), message, "Duplicate provider address")
        passed.add(name)


def _not_a_list(attribute: Attribute, example: str) -> Violation:
    message = f"`{attribute.name}` must be a list that is written out, such as `{example}`, because {_READ_EARLY}."
    return Violation(attribute.value_place, message, "Invalid expression")


def dependency_violations(attribute: Attribute) -> Iterator[Violation]:
    """Yield the mistakes in a `depends_on` list."""
    if not isinstance(attribute.tree, nodes.Tuple):
        yield _not_a_list(attribute, "[aws_vpc.main]")
        return
    for item in attribute.tree.items:
        reference, place = as_static_reference(item), attribute.place_of(item)
        if reference is None or dotted_names(reference) == ["each", "value"]:
            message = (
                "Each element of `depends_on` must name a resource or a module, such as `aws_vpc.main`. "
                "It cannot use a function, a splat or a computed key."
            )
            yield Violation(place, message, "Invalid expression")
        elif (target := target_in(reference)) is None:
            continue
        elif target.address.kind is AddressKind.ACTION:
            message = "`depends_on` cannot name an action. Name the resource that triggers it."
            yield Violation(place, message, "Invalid depends_on Action Reference")
        elif _goes_past_the_object(target.address.kind, target.rest):
            message = f"`depends_on` must name a whole object, and not one of its attributes. Write `{target.address}`."
            yield Violation(place, message, "Invalid depends_on reference", replacement=str(target.address))


def _goes_past_the_object(kind: AddressKind, steps: Sequence[Node]) -> bool:
    if kind not in (AddressKind.VARIABLE, AddressKind.LOCAL) and steps and isinstance(steps[0], nodes.Index):
        steps = steps[1:]
    # The output of a module counts as an object of its own.
    return len(steps) > (kind is AddressKind.MODULE)


def ignored_changes_violations(attribute: Attribute) -> Iterator[Violation]:
    """Yield the mistakes in an `ignore_changes` list."""
    tree = attribute.tree
    if isinstance(tree, nodes.Name) and tree.name == "all":
        return
    if not isinstance(tree, nodes.Tuple):
        yield _not_a_list(attribute, "[tags]")
        return
    for item in tree.items:
        if isinstance(item, nodes.Literal) and item.value == "*":
            message = "To ignore every change, write `ignore_changes = all`."
            yield Violation(attribute.value_place, message, "Invalid ignore_changes wildcard", replacement="all")
        elif as_static_reference(item) is None:
            message = (
                'Each element of `ignore_changes` must name an argument, such as `tags` or `tags["Name"]`. '
                "It cannot use a function, a splat or a computed key."
            )
            yield Violation(attribute.place_of(item), message, "Invalid expression")


def trigger_violations(attribute: Attribute) -> Iterator[Violation]:
    """Yield the mistakes in a `replace_triggered_by` list."""
    if not isinstance(attribute.tree, nodes.Tuple):
        yield _not_a_list(attribute, "[aws_vpc.main.id]")
        return
    for item in attribute.tree.items:
        targets = [target_in(reference) for reference in free_references(item) if not _is_instance_key(reference)]
        if not targets or not all(target and target.address.kind in RESOURCE_KINDS for target in targets):
            error_name = "Invalid reference in replace_triggered_by expression"
            yield Violation(attribute.place_of(item), ONLY_RESOURCES_TRIGGER, error_name)


def _is_instance_key(node: Node) -> bool:
    return dotted_names(node) in (["count", "index"], ["each", "key"])


def is_usable_trigger(item: Node) -> bool:
    """Return whether an element of `replace_triggered_by` names a managed resource, with only the steps that a
    plan takes.
    """
    target = target_in(item)
    if target is None or target.address.kind is not AddressKind.RESOURCE:
        return False
    keys = [step.key if isinstance(step, nodes.Index) else step for step in target.rest]
    return all(isinstance(key, nodes.Attr | nodes.Literal | nodes.Numeral) or _is_instance_key(key) for key in keys)


def written_address(node: Node) -> InstanceAddress | None:
    """Read an unquoted expression as the address of a resource or module call, with 0 for each key.

    Return None otherwise.
    """
    if not (isinstance(node, nodes.Traversal) and isinstance(node.source, nodes.Name)):
        return None
    parts = [ModuleStep(node.source.name)]
    for step in node.steps:
        if isinstance(step, nodes.Attr):
            parts.append(ModuleStep(step.name))
        elif isinstance(step, nodes.Index) and parts[-1].key is None:
            parts[-1] = ModuleStep(parts[-1].name, 0)
        else:
            return None
    return address_from(parts)


def _invalid_address(attribute: Attribute, wanted: str) -> Violation:
    violation = Violation(attribute.value_place, f"`{attribute.name}` must be {wanted}.", "Invalid address")
    quoted = attribute.literal
    if isinstance(quoted, str) and written_address(parse_expression(quoted)):
        message = f"`{attribute.name}` takes an address without quotes."
        return violation._replace(message=message, error_name="Invalid expression", replacement=quoted)
    return violation


def moved_address_violations(attribute: Attribute) -> Iterator[Violation]:
    if not (written_address(attribute.tree) and as_static_reference(attribute.tree)):
        yield _invalid_address(attribute, 'the address of a resource or a module with literal keys, as in `a_b.c["d"]`')


def removed_address_violations(attribute: Attribute) -> Iterator[Violation]:
    address = written_address(attribute.tree)
    if address is None or address.block.kind not in (AddressKind.RESOURCE, AddressKind.MODULE):
        yield _invalid_address(attribute, "the address of a managed resource or a module")
    elif address != address.without_keys:
        message = f"A `removed` block applies to all instances, so it takes no key. Write `{address.without_keys}`."
        yield Violation(attribute.value_place, message, "Resource instance keys not allowed")


def import_address_violations(attribute: Attribute) -> Iterator[Violation]:
    address = written_address(attribute.tree)
    if address is None or address.block.kind is AddressKind.MODULE:
        yield _invalid_address(attribute, "the address of a managed resource, such as `aws_vpc.main`")
