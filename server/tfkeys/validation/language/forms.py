"""Checks that an argument's value is written in the form that the language requires, such as a literal or a list."""

from collections.abc import Iterator

from tfkeys.engines import Engine
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.syntax.references import dotted_names, free_references
from tfkeys.validation.language import spellings, static_references
from tfkeys.validation.language.constants import constant_violation, unknown_during_init
from tfkeys.validation.language.requirements import requirement_violations
from tfkeys.validation.language.table import STRICT_FORMS, Form, LanguageArgument
from tfkeys.validation.language.type_constraints import type_violations
from tfkeys.validation.violation import Violation
from tfkeys.values.types import ANY, BOOL, STRING

_CONSTANT_TYPES = {Form.CONSTANT: ANY, Form.FLAG: BOOL}
_CONSTANT_TYPES |= dict.fromkeys((Form.TEXT, Form.QUOTED_NAME, Form.MODULE_SOURCE, Form.VERSION_CONSTRAINT), STRING)

# The forms that can be checked from the argument alone.
_CHECKS = {
    Form.PROVIDER_REQUIREMENT: requirement_violations,
    Form.DEPENDENCIES: static_references.dependency_violations,
    Form.IGNORED_CHANGES: static_references.ignored_changes_violations,
    Form.REPLACEMENT_TRIGGERS: static_references.trigger_violations,
    Form.MOVED_ADDRESS: static_references.moved_address_violations,
    Form.REMOVED_ADDRESS: static_references.removed_address_violations,
    Form.IMPORT_ADDRESS: static_references.import_address_violations,
}


def form_violations(
    shared: Scope, attribute: Attribute, parameter: LanguageArgument, engine: Engine
) -> Iterator[Violation]:
    """Yield the mistakes in an argument that must be written in a special form, such as a constant or a list of
    references.
    """
    form = parameter.form
    if form is Form.EXPRESSION or not STRICT_FORMS.includes(engine):
        return
    if form in _CHECKS:
        yield from _CHECKS[form](attribute)
    elif form in _CONSTANT_TYPES:
        yield from _constant_violations(shared, attribute, parameter, engine)
    elif form is Form.TYPE:
        yield from type_violations(shared, attribute, engine)
    elif form is Form.PROVIDER:
        yield from static_references.provider_violations(attribute, attribute.tree, engine)
    elif form is Form.PROVIDERS:
        yield from static_references.providers_violations(attribute, engine)
    elif form is Form.KEYWORD:
        yield from _keyword_violations(attribute, attribute.tree, parameter, engine)
    elif form is Form.KEYWORDS:
        if isinstance(attribute.tree, nodes.Tuple):
            for item in attribute.tree.items:
                yield from _keyword_violations(attribute, item, parameter, engine)
    elif form is Form.BARE_NAME and not isinstance(attribute.tree, nodes.Name):
        message = f"`{attribute.name}` must be a single name without quotes, such as `rule`."
        yield Violation(attribute.value_place, message, "Invalid expression")
    elif form is Form.CONDITION and not any(free_references(attribute.tree)):
        message = "This condition refers to nothing, so it would always have the same result. Make it test a value."
        yield Violation(attribute.value_place, message, "Invalid condition expression")


def _constant_violations(
    shared: Scope, attribute: Attribute, parameter: LanguageArgument, engine: Engine
) -> Iterator[Violation]:
    form, place = parameter.form, attribute.value_place
    text = attribute.text if isinstance(attribute.tree, nodes.Numeral) else attribute.literal
    is_read_by_init = form in (Form.MODULE_SOURCE, Form.VERSION_CONSTRAINT)
    is_evaluated = parameter.evaluated_in.includes(engine)
    if form is Form.MODULE_SOURCE:
        # A source that refers to nothing is a constant, whatever the release would evaluate.
        is_evaluated &= any(isinstance(node, nodes.Name | nodes.Call) for node in nodes.walk(attribute.tree))
    if is_evaluated and not isinstance(attribute.tree, nodes.Tuple | nodes.Object):
        if is_read_by_init:
            yield from unknown_during_init(attribute)
    elif attribute.name == "version" and attribute.text == "null":
        # It counts as no version at all.
        return
    elif violation := constant_violation(shared, attribute, _CONSTANT_TYPES[form]):
        yield violation
    if not isinstance(text, str):
        return
    if form is Form.MODULE_SOURCE:
        yield from spellings.module_source_violations(text, place)
    elif form is Form.VERSION_CONSTRAINT:
        yield from spellings.version_constraint_violations(text, place)
    elif form is Form.QUOTED_NAME and not spellings.is_identifier(text):
        message = (
            f"`{attribute.name}` must start with a letter or an underscore, "
            "and hold only letters, digits, underscores and dashes."
        )
        yield Violation(place, message, "Invalid provider configuration alias")


def _keyword_violations(
    attribute: Attribute, node: Node, parameter: LanguageArgument, engine: Engine
) -> Iterator[Violation]:
    keywords = [word for word, releases in parameter.keywords.items() if releases.includes(engine)]
    reference = static_references.as_reference(node)
    written = ".".join(dotted_names(reference)) if reference else ""
    if written not in keywords:
        choices = ", ".join(f"`{word}`" for word in keywords)
        place, message = attribute.place_of(node), f"`{attribute.name}` takes one of these keywords: {choices}."
        violation = Violation(place, message, f'Invalid "{attribute.name}" keyword', unknown_part=attribute.place)
        yield violation.suggesting(written, keywords)
