"""The rules of the language that span several parts of one block, such as "not both `count` and `for_each`"."""

from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse

from tfkeys.config.addresses import AddressKind, variable_address
from tfkeys.config.module import address_of, repetition_name
from tfkeys.config.references import target_in
from tfkeys.engines import Engine
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.language import table
from tfkeys.validation.language.constants import unknown_during_init
from tfkeys.validation.language.static_references import (
    ONLY_RESOURCES_TRIGGER,
    is_usable_trigger,
    trigger_violations,
    written_address,
)
from tfkeys.validation.violation import Violation
from tfkeys.values.errors import ErrorKind

_Rule = Callable[[Block, Engine], Iterator[Violation]]


def combination_violations(block: Block, engine: Engine, is_override: bool) -> Iterator[Violation]:
    """Yield the mistakes that involve several parts of one block, such as having both `count` and `for_each`."""
    for rule in _RULES.get(block.type, ()):
        yield from rule(block, engine)
    if is_override:
        yield from _cannot_be_overridden(block, engine)


def _one_kind_of_repetition(block: Block, engine: Engine) -> Iterator[Violation]:
    written = [block.attributes.get("count"), block.attributes.get("for_each")]
    if table.FILE.blocks["module"].blocks["lifecycle"].releases.includes(engine):
        written += [lifecycle.attributes.get("enabled") for lifecycle in block.nested("lifecycle")]
    repetitions = [attribute for attribute in written if attribute]
    if len(repetitions) > 1:
        first, second = repetitions[:2]
        message = (
            f"This block has both `{first.name}` and `{second.name}`, but only one of them can decide its instances. "
            f"Keep `{'for_each' if 'for_each' in block.attributes else 'count'}`, and put the condition into it."
        )
        yield Violation(second.name_place, message, f'Invalid combination of "{first.name}" and "{second.name}"')


def _references_in(attributes: Iterable[Attribute]) -> Iterator[tuple[Attribute, nodes.Traversal]]:
    for attribute in attributes:
        for reference in free_references(attribute.tree):
            yield attribute, reference


def _conditions_use_self(resource: Block, engine: Engine) -> Iterator[Violation]:
    address = address_of(resource)
    for lifecycle in resource.nested("lifecycle"):
        for condition in (*lifecycle.nested("precondition"), *lifecycle.nested("postcondition")):
            for attribute, reference in _references_in(condition.attributes.values()):
                if (target := target_in(reference)) and target.address == address:
                    message = f"A {condition.type} cannot name its own resource. In a postcondition, write `self`."
                    error_name = f"Invalid reference in {condition.type}"
                    yield Violation(attribute.place_of(reference), message, error_name)


def _triggers_can_be_planned(resource: Block, engine: Engine) -> Iterator[Violation]:
    """Yield the `replace_triggered_by` entries that Terraform accepts when it loads the file, but rejects
    during the plan.
    """
    doubt = "The plan fails only if the resource has an instance." if repetition_name(resource) else ""
    for lifecycle in resource.nested("lifecycle"):
        triggers = lifecycle.attributes.get("replace_triggered_by")
        if triggers and isinstance(triggers.tree, nodes.Tuple) and not any(trigger_violations(triggers)):
            for item in filterfalse(is_usable_trigger, triggers.tree.items):
                error_name = "Invalid replace_triggered_by expression"
                yield Violation(triggers.place_of(item), ONLY_RESOURCES_TRIGGER, error_name, doubt=doubt)


def _runs_on_destroy(provisioner: Block) -> bool:
    when = provisioner.attributes.get("when")
    return when is not None and when.text.strip('"') == "destroy"


def _destroy_provisioners_stand_alone(resource: Block, engine: Engine) -> Iterator[Violation]:
    provisioners = list(filter(_runs_on_destroy, resource.nested("provisioner")))
    if not provisioners:
        return
    for block in (*provisioners, *resource.nested("connection")):
        attributes = [attribute for attribute in block.all_attributes() if attribute.name not in ("when", "on_failure")]
        for attribute, reference in _references_in(attributes):
            names = dotted_names(reference)
            if names[0] not in ("self", "path", "terraform", "tofu", "count") and names[:2] != ["each", "key"]:
                message = (
                    "A provisioner that runs on destroy, and its connection, can only refer to `self`, `count.index` "
                    "and `each.key`. Store the value in an argument of the resource, and read it from `self`."
                )
                yield Violation(attribute.place_of(reference), message, "Invalid reference from destroy provisioner")


def _only_destroy_provisioners(removed: Block, engine: Engine) -> Iterator[Violation]:
    for provisioner in removed.nested("provisioner"):
        if not _runs_on_destroy(provisioner):
            message = "A provisioner in a `removed` block can only run on destroy. Add `when = destroy`."
            yield Violation(provisioner.header_place, message, "Invalid provisioner block")


def _variable_rules(variable: Block, engine: Engine) -> Iterator[Violation]:
    name = variable.labels[0]
    if table.RESERVED_VARIABLE_NAMES.get(name, table.NOWHERE).includes(engine):
        message = f"A variable cannot be called `{name}`, because that has a meaning of its own in a `module` block."
        yield Violation(variable.header_place, f"{message} Choose another name.", "Invalid variable name")
    for mark in ("sensitive", "ephemeral"):
        if variable.literal("const") is True and variable.literal(mark) is True:
            message = f"A variable cannot be both `const` and `{mark}`. Remove one of the two."
            yield Violation(variable.header_place, message, f"Const variable cannot be {mark}")


def _validations_test_their_variable(variable: Block, engine: Engine) -> Iterator[Violation]:
    own = variable_address(variable.labels[0])

    def is_own(reference: nodes.Traversal) -> bool:
        target = target_in(reference)
        return target is not None and target.address == own

    for validation in variable.nested("validation"):
        condition = validation.attributes.get("condition")
        tested = list(free_references(condition.tree)) if condition else []
        if condition and tested and not any(map(is_own, tested)):
            message = f"This condition does not refer to `{own}`, the variable that it validates. Make it test that."
            yield Violation(condition.value_place, message, "Invalid variable validation condition")
        elif not table.VALIDATIONS_READ_ANYTHING.includes(engine):
            for attribute, reference in _references_in(validation.attributes.values()):
                if not is_own(reference):
                    message = f"Before release 1.9, a validation can only refer to its own variable, `{own}`."
                    yield Violation(attribute.place_of(reference), message, "Invalid reference in variable validation")


def _version_needs_a_registry(call: Block, engine: Engine) -> Iterator[Violation]:
    source, version = call.literal("source"), call.attributes.get("version")
    if not (isinstance(source, str) and version and isinstance(version.literal, str)):
        return
    if source.startswith((".", "/", "github.com/", "bitbucket.org/", "git@")) or "::" in source or "://" in source:
        message = (
            "Only a module from a registry takes a `version`. "
            "Remove it. For a git repository, choose the release with `?ref=` in the source."
        )
        yield Violation(version.place, message, "Invalid registry module source address")


def _calls_take_a_map_of_providers(call: Block, engine: Engine) -> Iterator[Violation]:
    if provider := call.attributes.get("provider"):
        message = "A `module` block has no argument `provider`. Pass a map instead: `providers = { aws = aws.west }`."
        kind = ErrorKind.PROVIDER_REFERENCE
        yield Violation(provider.name_place, message, "Unsupported argument", kind, unknown_part=provider.place)


def _instances_need_an_alias(provider: Block, engine: Engine) -> Iterator[Violation]:
    for_each = provider.attributes.get("for_each")
    if for_each and table.PROVIDER_INSTANCES.includes(engine):
        yield from unknown_during_init(for_each)
        if isinstance(for_each.tree, nodes.Tuple):
            message = "`for_each` takes a map or a set of strings, and not a list. Wrap the list in `toset(...)`."
            yield Violation(for_each.value_place, message, "Invalid for_each argument")
        if "alias" not in provider.attributes:
            message = "Only a provider configuration with an `alias` can have `for_each`. Add an alias."
            yield Violation(for_each.name_place, message, 'Alias required when using "for_each"')


def _needs_a_block(inner_type: str, error_name: str) -> _Rule:
    def rule(block: Block, engine: Engine) -> Iterator[Violation]:
        if not block.nested(inner_type):
            message = f"This `{block.type}` block holds no `{inner_type}` block, which it needs. Add one."
            yield Violation(block.header_place, message, error_name)

    return rule


def _moves_keep_their_kind(moved: Block, engine: Engine) -> Iterator[Violation]:
    source, target = (
        written_address(moved.attributes[end].tree) if end in moved.attributes else None for end in ("from", "to")
    )
    if source is None or target is None:
        return
    if (source.block.kind is AddressKind.MODULE) != (target.block.kind is AddressKind.MODULE):
        message = (
            "`from` and `to` must both be resources, or both be modules. "
            "To move a resource into a module, write its whole address, as in `module.a.aws_vpc.main`."
        )
        yield Violation(moved.header_place, message, 'Invalid "moved" addresses')
    elif source.block.type != target.block.type and not table.MOVES_BETWEEN_TYPES.includes(engine):
        message = "Before Terraform 1.8 and OpenTofu 1.10, a resource cannot be moved to another type."
        yield Violation(moved.header_place, message, "Resource type mismatch")


def _one_way_to_identify(imported: Block, engine: Engine) -> Iterator[Violation]:
    if ("id" in imported.attributes) == ("identity" in imported.attributes):
        message = "An `import` block must say what to import with either `id` or `identity`, and not with both."
        yield Violation(imported.header_place, message, "Invalid import block")


def _triggers_an_action(trigger: Block, engine: Engine) -> Iterator[Violation]:
    for attribute in trigger.attributes.values():
        if isinstance(attribute.tree, nodes.Tuple) and not attribute.tree.items:
            message = f"`{attribute.name}` is empty, so this trigger does nothing. Fill it in, or remove the trigger."
            yield Violation(attribute.value_place, message, f"No {attribute.name} specified")


def _no_experiments(settings: Block, engine: Engine) -> Iterator[Violation]:
    experiments = settings.attributes.get("experiments")
    if experiments and table.EXPERIMENTS_ARE_REFUSED.includes(engine):
        message = "Only alpha releases allow `experiments`. Remove the argument."
        yield Violation(experiments.place, message, "Module uses experimental features", unknown_part=experiments.place)


def _cannot_be_overridden(block: Block, engine: Engine) -> Iterator[Violation]:
    depends_on = block.attributes.get("depends_on")
    # Terraform 1.3 still let an override give a call its dependencies.
    is_refused = block.type != "module" or engine.version >= (1, 4)
    if depends_on and isinstance(depends_on.tree, nodes.Tuple) and depends_on.tree.items and is_refused:
        message = "An override file cannot change `depends_on`. Change it in the original block."
        yield Violation(depends_on.name_place, message, "Unsupported override")
    is_condition = block.type in ("validation", "precondition", "postcondition")
    if is_condition or table.NOT_OVERRIDDEN.get(block.type, table.NOWHERE).includes(engine):
        message = f"An override file cannot hold a `{block.type}` block. Move it to another file."
        yield Violation(block.header_place, message, f"Cannot override {block.type} blocks")


_RULES: dict[str, tuple[_Rule, ...]] = {
    "resource": (
        _one_kind_of_repetition,
        _conditions_use_self,
        _triggers_can_be_planned,
        _destroy_provisioners_stand_alone,
    ),
    "data": (_one_kind_of_repetition, _conditions_use_self),
    "ephemeral": (_one_kind_of_repetition, _conditions_use_self),
    "action": (_one_kind_of_repetition,),
    "module": (_one_kind_of_repetition, _version_needs_a_registry, _calls_take_a_map_of_providers),
    "variable": (_variable_rules, _validations_test_their_variable),
    "provider": (_instances_need_an_alias,),
    "check": (_needs_a_block("assert", "Zero assert blocks"),),
    "dynamic": (_needs_a_block("content", "Missing dynamic content block"),),
    "action_trigger": (_triggers_an_action,),
    "moved": (_moves_keep_their_kind,),
    "removed": (_only_destroy_provisioners, _destroy_provisioners_stand_alone),
    "import": (_one_way_to_identify,),
    "terraform": (_no_experiments,),
}
