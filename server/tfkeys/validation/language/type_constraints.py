"""The mistakes in a type constraint, such as `list(object({ name = string }))`."""

from collections.abc import Iterator

from tfkeys.engines import Engine
from tfkeys.evaluation.attributes import evaluate
from tfkeys.evaluation.expressions.constraints import parse_constraint
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax import nodes
from tfkeys.syntax.nodes import Node
from tfkeys.syntax.outline import Attribute
from tfkeys.validation.language.constants import constant_violation
from tfkeys.validation.language.table import OPTIONAL_ATTRIBUTES, UNIQUE_OBJECT_ATTRIBUTES
from tfkeys.validation.violation import Violation
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.value import Value

_KEYWORDS = ("string", "number", "bool", "any")
_EXAMPLES = {
    "list": "list(string)",
    "set": "set(string)",
    "map": "map(string)",
    "object": "object({ name = string })",
    "tuple": "tuple([string, number])",
}
# What other languages call Terraform's types.
_SYNONYMS = {"int": "number", "integer": "number", "float": "number", "boolean": "bool", "str": "string"}


def type_violations(shared: Scope, attribute: Attribute, engine: Engine) -> Iterator[Violation]:
    tree = attribute.tree
    # By themselves, these two stand for `list(any)` and `map(any)`.
    if not (isinstance(tree, nodes.Name) and tree.name in ("list", "map")):
        yield from _TypeReader(shared, attribute, engine).violations(tree)


class _TypeReader:
    def __init__(self, shared: Scope, attribute: Attribute, engine: Engine) -> None:
        self._shared = shared
        self._attribute = attribute
        self._engine = engine

    def _invalid(self, node: Node, message: str) -> Violation:
        return Violation(self._attribute.place_of(node), message, "Invalid type specification")

    def violations(self, node: Node) -> Iterator[Violation]:
        match node:
            case nodes.Name(name=name) if name in _KEYWORDS:
                return
            case nodes.Call(name="list" | "set" | "map", arguments=[element]):
                yield from self.violations(element)
            case nodes.Call(name="tuple", arguments=[nodes.Tuple(items=items)]):
                for item in items:
                    yield from self.violations(item)
            case nodes.Call(name="object", arguments=[nodes.Object() as attributes]):
                yield from self._of_object(attributes)
            case nodes.Call(name="optional"):
                message = "`optional()` can only mark an attribute of an `object` type."
                yield self._invalid(node, f"{message} To make a variable optional, give it a `default`.")
            case nodes.Name(name=name) | nodes.Call(name=name) if name in _EXAMPLES:
                yield self._invalid(node, f"`{name}` must say what it holds, as in `{_EXAMPLES[name]}`.")
            case nodes.Name(name=name):
                violation = self._invalid(node, f"`{name}` is not a type.")
                yield violation.suggesting(name, _KEYWORDS) if name not in _SYNONYMS else _with_synonym(violation, name)
            case nodes.Literal(value=str(name)) if name in (*_KEYWORDS, "list", "map"):
                bare = name if name in _KEYWORDS else f"{name}(string)"
                violation = self._invalid(node, f"A type is written without quotes. Write `{bare}`.")
                yield violation._replace(error_name="Invalid quoted type constraints", replacement=bare)
            case _:
                examples = "`string`, `number`, `bool`, `list(string)` or `object({ name = string })`"
                yield self._invalid(node, f"This is not a type. Write one such as {examples}.")

    def _of_object(self, attributes: nodes.Object) -> Iterator[Violation]:
        names = set()
        for key, written in attributes.entries:
            name = self._attribute.text_of(key)
            if not isinstance(key, nodes.Literal) or name.startswith('"'):
                yield self._invalid(key, "The attributes of an `object` type must have plain names, without quotes.")
            elif name in names and UNIQUE_OBJECT_ATTRIBUTES.includes(self._engine):
                yield self._invalid(key, f"This `object` type has the attribute `{name}` twice. Remove one.")
            names.add(name)
            is_optional = isinstance(written, nodes.Call) and written.name == "optional"
            if is_optional and isinstance(written, nodes.Call) and OPTIONAL_ATTRIBUTES.includes(self._engine):
                yield from self._of_optional(written)
            else:
                yield from self.violations(written)

    def _of_optional(self, call: nodes.Call) -> Iterator[Violation]:
        if len(call.arguments) not in (1, 2):
            yield self._invalid(call, '`optional()` takes a type and perhaps a default, as in `optional(string, "a")`.')
        elif in_type := list(self.violations(call.arguments[0])):
            yield from in_type
        elif len(call.arguments) == 2 and (in_default := self._of_default(*call.arguments)):
            yield in_default

    def _of_default(self, type_node: Node, default: Node) -> Violation | None:
        def value_of(node: Node) -> Value:
            return evaluate(self._shared, self._attribute, {}, node)

        if violation := constant_violation(self._shared, self._attribute, tree=default):
            return violation
        try:
            convert(value_of(default), parse_constraint(type_node, value_of).type)
        except EvalError as error:
            message = f"This default does not have the type of its attribute: {error.message}."
            return Violation(self._attribute.place_of(default), message, "Invalid default value for optional attribute")
        return None


def _with_synonym(violation: Violation, name: str) -> Violation:
    return violation._replace(message=f"{violation.message} Write `{_SYNONYMS[name]}`.", replacement=_SYNONYMS[name])
