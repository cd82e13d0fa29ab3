"""Works out the plan-time value of each attribute of a resource, from its schema and the facts measured from
its provider.
"""

from collections.abc import Sequence
from functools import partial

from tfkeys.engines import Behaviour
from tfkeys.providers import schema
from tfkeys.providers.bodies import ObjectBody, conformed, typed_argument
from tfkeys.providers.request import Body, Phase, Request
from tfkeys.providers.rewrites import REWRITES
from tfkeys.providers.schema import (
    BLOCK,
    COMPUTED,
    KEPT,
    MEASURED,
    OPAQUE,
    OPTIONAL,
    UNKNOWN,
    BlockSchema,
    Field,
    Outcome,
)
from tfkeys.values.cases import for_each_case, perhaps
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.sets import set_value
from tfkeys.values.types import MAPPINGS, PRIMITIVES, SEQUENCES, Type
from tfkeys.values.unresolved import blocked, first_with, unrefined
from tfkeys.values.value import (
    HAS_UNKNOWN,
    MAY_BE_UNKNOWN,
    NOT_NULL,
    UNREFINED,
    Marks,
    Value,
    list_value,
    map_value,
    null,
    object_value,
    opaque,
    string,
    tuple_value,
    unknown,
)

# Every provider leaves these unknown until it has created the object.
IDENTIFIERS = ("id", "arn")
OPAQUE_KINDS = {Phase.READ: CauseKind.DATA_RESULT, Phase.EXISTS: CauseKind.EXISTING}

_ANY_UNKNOWN = HAS_UNKNOWN | MAY_BE_UNKNOWN


class Resource:
    """Plans the attributes of one resource instance, or of one object nested in it, as its provider would."""

    def __init__(self, request: Request, block: BlockSchema, body: Body, prefix: str = "") -> None:
        self.request = request
        self.fields = block.fields
        self._body = body
        self._prefix = prefix

    def attribute(self, name: str) -> Value:
        field = self.fields[name]
        if schema.WRITE_ONLY in field.flags:
            value = null(field.type)
        elif isinstance(field.content, BlockSchema) and name in self._body.block_names():
            value = self._from_blocks(name, field.content)
        elif BLOCK in field.flags or (given := self._body.argument(name)) is None:
            value = self._unset(name)
        else:
            value = for_each_case(partial(self._from_argument, name), given)
        if schema.SENSITIVE in field.flags:
            return value.marked(Marks(sensitive=self.origin(CauseKind.MARKED, name)))
        return value

    def given(self, name: str) -> Value:
        """Return an argument as the provider receives it: converted to its type, null if not set, and with no
        sensitive marks.
        """
        return deep_unmarked(typed_argument(self._body, name, self.fields[name].type))

    def origin(self, kind: CauseKind, name: str) -> Cause:
        return self.request.origin(kind, self._prefix + name)

    def unknown(self, name: str, *inputs: Value) -> Value:
        """Return the attribute as a value unknown until apply.

        If one of `inputs` is unknown, that is recorded as the reason.
        """
        found = first_with(HAS_UNKNOWN, inputs)
        return unknown(self.fields[name].type, found.data.cause if found else self.origin(CauseKind.COMPUTED, name))

    def opaque(self, name: str) -> Value:
        kind = OPAQUE_KINDS.get(self.request.phase, CauseKind.PROVIDER_DEFAULT)
        return opaque(self.fields[name].type, self.origin(kind, name))

    def _from_argument(self, name: str, given: Value) -> Value:
        field = self.fields[name]
        if given.is_null:
            return self._unset(name).marked(given.marks)
        if isinstance(field.content, BlockSchema) and not given.unresolved:
            value = self._from_objects(name, field.content, given.unmarked())
        else:
            value = conformed(given.unmarked(), field.type, name)
        # A set takes on the marks of its elements.
        return self._configured(name, value.unmarked()).marked(value.marks).marked(given.marks)

    def _from_blocks(self, name: str, block: BlockSchema) -> Value:
        bodies = self._body.blocks(name)
        field = self.fields[name]
        if isinstance(bodies, Value):
            if BLOCK not in field.flags or not self.request.engine.has(Behaviour.UNKNOWN_DYNAMIC_HIDES_ALL_BLOCKS):
                # Terraform plans one block whose arguments are unknown, and we cannot see which it has.
                return opaque(field.type, self.origin(CauseKind.UNSUPPORTED, name))
            hidden = blocked(field.type, bodies)
            return for_each_case(partial(self._configured, name), hidden).marked(bodies.marks)
        if not bodies:
            return self._unset(name)
        if field.nesting == "map":
            # A `Body` does not give the labels that would be the keys.
            return opaque(field.type, self.origin(CauseKind.UNSUPPORTED, name))
        value = _collection(field, [self._nested(name, block, body) for body in bodies])
        return self._configured(name, value.unmarked()).marked(value.marks)

    def _from_objects(self, name: str, block: BlockSchema, given: Value) -> Value:
        """Plan an argument that holds objects, filling in each object's defaults and computed attributes as for
        a nested block.
        """

        def planned(item: Value) -> Value:
            if item.unresolved or item.is_null or item.kind not in MAPPINGS:
                return conformed(item, block.type, name)
            return self._nested(name, block, ObjectBody(item.data)).marked(item.marks)

        field = self.fields[name]
        if field.nesting in ("single", "group"):
            return planned(given)
        if given.kind not in (MAPPINGS if field.nesting == "map" else SEQUENCES):
            return conformed(given, field.type, name)
        items = [for_each_case(planned, item) for item in given.parts]
        if field.nesting == "map":
            return map_value(block.type, dict(zip(given.data, items, strict=True)))
        return _collection(field, items)

    def _nested(self, name: str, block: BlockSchema, body: Body) -> Value:
        inner = Resource(self.request, block, body, f"{self._prefix}{name}.")
        return object_value({key: inner.attribute(key) for key in block.fields})

    def _configured(self, name: str, value: Value) -> Value:
        field, phase = self.fields[name], self.request.phase
        if phase is Phase.DEFERRED:
            return value
        if phase is Phase.READ:
            # Such as `tags`, where the argument is a filter and the result is all that was found.
            replaced = COMPUTED in field.flags and field.type.kind not in PRIMITIVES
            return self.opaque(name) if replaced else value
        outcome = field.facts.get(_situation(value, field), KEPT)
        if outcome == KEPT:
            return unrefined(value)
        if isinstance(outcome, str) and outcome in REWRITES:
            return self.opaque(name) if value.unresolved else string(REWRITES[outcome](value.data))
        if outcome == UNKNOWN and value.flags & _ANY_UNKNOWN:
            return self._spread(name, value)
        return self.opaque(name) if phase is Phase.EXISTS else self._planned(name, outcome)

    def _spread(self, name: str, value: Value) -> Value:
        """Make a whole collection argument unknown because one element is, as providers built on the older SDK do."""
        type_ = self.fields[name].type
        found = first_with(HAS_UNKNOWN, [value])
        if found is None:
            return blocked(type_, value)
        subject = self.origin(CauseKind.COMPUTED, name)
        message = f"one unknown element makes the provider plan all of {self._prefix}{name} as unknown"
        return unknown(type_, Cause(CauseKind.PROVIDER, message, subject.place, found.data.cause, subject.subject))

    def _unset(self, name: str) -> Value:
        field, phase = self.fields[name], self.request.phase
        if phase in OPAQUE_KINDS or field.nesting == "group":
            return self.opaque(name)
        if phase is Phase.DEFERRED:
            return self._planned(name, field.usual_when_unset)
        if MEASURED in field.flags:
            return self._triggered(name) or self._planned(name, field.facts.get(schema.UNSET, field.usual_when_unset))
        if COMPUTED not in field.flags:
            return self.opaque(name)
        if OPTIONAL in field.flags and name not in IDENTIFIERS:
            # This is also how the plugin framework declares an argument with a default.
            return perhaps(self.origin(CauseKind.UNSTATED_DEFAULT, name), self.unknown(name))
        return self.unknown(name)

    def _triggered(self, name: str) -> Value | None:
        """Return the planned value of an unset attribute when setting another argument affects it.

        Otherwise return None.
        """
        # In reverse, so that an unknown argument wins over one that is set.
        for key, outcome in sorted(self.fields[name].facts.items(), reverse=True):
            _, is_trigger, other = key.partition(":")
            if not is_trigger or other not in self.fields:
                continue
            value = _as_written(self._body, other)
            if key.startswith(schema.WHEN_UNKNOWN):
                if value.flags & _ANY_UNKNOWN:
                    return blocked(self.fields[name].type, value) if outcome == UNKNOWN else self.opaque(name)
            elif not value.flags & HAS_UNKNOWN and value.data not in (None, "", (), {}):
                # Only a few of the argument's values were tried.
                return self._planned(name, schema.PERHAPS_UNKNOWN if outcome == UNKNOWN else outcome)
        return None

    def _planned(self, name: str, outcome: Outcome) -> Value:
        type_ = self.fields[name].type
        match outcome:
            case schema.UNKNOWN:
                return self.unknown(name)
            case schema.UNKNOWN_NOT_NULL:
                refinement = NOT_NULL if self.request.engine.has(Behaviour.REFINEMENTS) else UNREFINED
                return unknown(type_, self.origin(CauseKind.COMPUTED, name), refinement)
            case schema.PERHAPS_UNKNOWN:
                return perhaps(self.origin(CauseKind.PROVIDER_DEFAULT, name), self.unknown(name))
            case [schema.CONSTANT, constant]:
                return conformed(from_plain(constant), type_, name)
            case [schema.SETTING, setting]:
                return self._copied(name, self.request.provider.configuration(), setting, type_)
            case [schema.COPY, other]:
                return self._copied(name, self._body, other, type_)
        assert outcome == OPAQUE, outcome
        return self.opaque(name)

    def _copied(self, name: str, body: Body | None, source: str, type_: Type) -> Value:
        # A provider never sees marks, and has other places to look, such as the environment.
        value = deep_unmarked(typed_argument(body, source, type_))
        return value if value.wholly_known and value.data else self.opaque(name)


def _situation(value: Value, field: Field) -> str:
    """Classify a configured value as unknown, partly unknown, empty or known, to look up what the provider
    plans for it.
    """
    if value.is_unknown:
        return schema.WHOLLY_UNKNOWN
    # Each nested object has facts of its own, so only the outermost elements count.
    parts = value.parts if isinstance(field.content, Type) else ()
    if any(part.unresolved and part.flags & _ANY_UNKNOWN for part in parts):
        return schema.PARTLY_UNKNOWN
    return schema.EMPTY if value.data in ("", (), {}) else schema.KNOWN


def _collection(field: Field, items: Sequence[Value]) -> Value:
    type_ = field.type
    if field.nesting in ("single", "group"):
        return items[0]
    if type_.kind == "any":
        return tuple_value(items)
    return (set_value if field.nesting == "set" else list_value)(type_.element, items)


def _as_written(body: Body, name: str) -> Value:
    """Return an argument's value or, for a type of nested block, a tuple of all the values in those blocks."""
    if name not in body.block_names():
        return body.argument(name) or from_plain(None)
    blocks = body.blocks(name)
    if isinstance(blocks, Value):
        return blocks
    return tuple_value(
        tuple_value(_as_written(block, key) for key in (*block.argument_names(), *block.block_names()))
        for block in blocks
    )
