"""Finds references to something that is declared, but may not be used in that place."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.module import address_of
from tfkeys.config.references import target_in
from tfkeys.engines import Engine
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import free_references
from tfkeys.validation.language.static_references import as_static_reference
from tfkeys.validation.language.table import SOURCES_NEED_CONST
from tfkeys.validation.reference_checks import references_in
from tfkeys.validation.violation import Violation, is_json


@memoised
def misuse_violations(shared: Scope, engine: Engine) -> tuple[tuple[Address, Violation], ...]:
    """Return the references to things that are declared but cannot be used there, such as a `check` block's data
    source.

    Each comes with the address of the definition that holds it. `shared` is the module's `shared_scope`.
    """
    found = list(_scoped_data_sources(shared))
    if SOURCES_NEED_CONST.includes(engine):
        for call in shared.module.definitions.calls:
            for name in ("source", "version"):
                if (attribute := shared.module.definitions.argument(call, name)) and attribute.literal is None:
                    found += [(call, violation) for violation in _variables_that_are_not_const(shared, attribute)]
    return tuple(found)


def _scoped_data_sources(shared: Scope) -> Iterator[tuple[Address, Violation]]:
    module = shared.module
    checks = module.definitions.of_kind(AddressKind.CHECK)
    owners = {address_of(data): check for check in checks for data in module.declared_block(check).nested("data")}
    if not owners:
        return
    for address in module.definitions.addresses:
        for reference in references_in(shared, address):
            target = target_in(reference.node)
            if target and (check := owners.get(target.address)) and check != address:
                message = f"Only `{check}` can read `{target.address}`, which is inside it. Move it out of the check."
                place = reference.attribute.place_of(reference.node)
                yield address, Violation(place, message, "Reference to scoped resource")


def _variables_that_are_not_const(shared: Scope, attribute: Attribute) -> Iterator[Violation]:
    for reference in free_references(attribute.tree):
        target = target_in(reference)
        variable = (
            shared.module.block(target.address) if target and target.address.kind is AddressKind.VARIABLE else None
        )
        if target and variable and "const" not in variable.attributes:
            message = (
                f"`init` needs the `{attribute.name}` of a module, and it knows only the variables that are constant. "
                f"Declare `{target.address}` with `const = true`, or write the value out."
            )
            yield Violation(attribute.place_of(reference), message, f"Unknown module {attribute.name}")


def quoted_dependency_violations(shared: Scope, address: Address) -> Iterator[Violation]:
    """Yield a mistake for each quoted name in `depends_on` that the module does not declare."""
    block = shared.module.block(address)
    depends_on = block.attributes.get("depends_on") if block else None
    if depends_on is None or is_json(depends_on) or not isinstance(depends_on.tree, nodes.Tuple):
        return
    for item in depends_on.tree.items:
        reference = as_static_reference(item) if isinstance(item, nodes.Literal) else None
        target = target_in(reference) if reference else None
        if reference and not (target and shared.module.definitions.get(target.address)):
            message = "This names nothing that the module declares. Write the address of a resource, without quotes."
            yield Violation(
                depends_on.place_of(item), message, "Reference to undeclared resource", is_about_absence=True
            )
