"""Terraform's functions on lists and tuples."""

from collections.abc import Sequence

from tfkeys.engines import NEVER, Behaviour, Releases
from tfkeys.functions.arguments import LISTS, require, spend_on_characters, whole
from tfkeys.functions.context import Context
from tfkeys.functions.signature import (
    AMOUNT,
    INNER_MARKS,
    MARKS,
    NULLS,
    OPAQUES,
    STRINGS,
    UNKNOWNS,
    UNKNOWNS_IF_REFINED,
    UNTYPED,
    Parameter,
    builtin,
)
from tfkeys.functions.traits import Trait
from tfkeys.values.cases import at_least, either, for_each_case, has_cases, perhaps
from tfkeys.values.convert import convert
from tfkeys.values.equality import equals
from tfkeys.values.errors import ErrorKind, EvalError
from tfkeys.values.graphemes import graphemes
from tfkeys.values.sets import element_key, has_uncertain_length
from tfkeys.values.types import ANY, MAPPINGS, NUMBER, SEQUENCES, STRING, Type, list_of, tuple_of
from tfkeys.values.unify import unify
from tfkeys.values.unresolved import blocked, length_bounds, length_of, opaque_cause, refined
from tfkeys.values.value import (
    HAS_OPAQUE,
    HAS_UNKNOWN,
    MAY_BE_UNKNOWN,
    Marks,
    Refinement,
    Value,
    list_value,
    merge_marks,
    number,
    opaque,
    tuple_value,
)

_SEQUENCE = Parameter(ANY, INNER_MARKS)
_LIST = Parameter(list_of(ANY))
_COUNTABLE = SEQUENCES | MAPPINGS


def _like(model: Value, items: Sequence[Value]) -> Value:
    return tuple_value(items) if model.kind == "tuple" else list_value(model.type.element, items)


def _own_type(items: Value, *_: Value) -> Type:
    return items.type


@builtin("length", Parameter(ANY, MARKS | UNKNOWNS | OPAQUES | UNTYPED), result=NUMBER, traits=Trait.IGNORES_ORDER)
def length(context: Context, value: Value) -> Value:
    if value.marks:
        is_unknown_text = value.is_unknown and value.kind == "string"
        keeps_marks = not is_unknown_text or context.engine.has(Behaviour.UNKNOWN_RESULTS_KEEP_MARKS)
        return length(context, value.unmarked()).marked(value.marks if keeps_marks else None)
    if value.kind in _COUNTABLE:
        return length_of(value)
    if value.kind == "any":
        return blocked(NUMBER, value, refinement=Refinement(True, low=0 if value.is_opaque else None))
    require(value, (*_COUNTABLE, "string"))
    if value.unresolved:
        return blocked(NUMBER, value, refinement=Refinement(True, low=len(graphemes(value.data.refinement.prefix))))
    spend_on_characters(context, value.data)
    return number(len(graphemes(value.data)))


def _element_type(items: Value, position: Value) -> Type:
    require(items, LISTS)
    if items.kind == "list":
        return items.type.element
    if position.unresolved:
        return ANY
    if not items.type.parts:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the list is empty")
    return items.type.parts[whole(position.data) % len(items.type.parts)]


@builtin(
    "element",
    _SEQUENCE,
    Parameter(NUMBER, OPAQUES),
    result=_element_type,
    nullable=True,
    traits=Trait.TAKES_LISTS | Trait.PICKS_ELEMENT,
)
def element(context: Context, items: Value, position: Value) -> Value:
    require(items, LISTS)
    if not items.data:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the list is empty")
    if position.unresolved:
        return either(position.data.cause, items.data)
    if position.data < 0 and not context.engine.has(Behaviour.NEGATIVE_ELEMENT_INDEX):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the index must not be negative")
    found: Value = items.data[whole(position.data) % len(items.data)]
    return found


def _concat_type(*sequences: Value) -> Type:
    if all(sequence.kind == "list" for sequence in sequences) and (
        shared := unify([sequence.type for sequence in sequences])
    ):
        return shared
    parts: list[Type] = []
    for sequence in sequences:
        require(sequence, LISTS)
        if sequence.kind == "list" and sequence.unresolved:
            return ANY
        parts += sequence.type.parts * (len(sequence.data) if sequence.kind == "list" else 1)
    return tuple_of(parts)


@builtin(
    "concat",
    _SEQUENCE,
    rest=_SEQUENCE,
    result=_concat_type,
    monotonic=True,
    traits=Trait.GIVES_LIST | Trait.TAKES_LISTS | Trait.KEEPS_ELEMENTS | Trait.PASSES_ORDER_ON,
)
def concat(context: Context, *sequences: Value) -> Value:
    for sequence in sequences:
        require(sequence, LISTS)
    context.spend(sum([len(sequence.data) for sequence in sequences]) // 16)
    if all(sequence.kind == "list" for sequence in sequences):
        shared = unify([sequence.type for sequence in sequences])
        if shared:
            lists = [convert(sequence, shared) for sequence in sequences]
            type_ = next((sequence.type for sequence in lists if sequence.data), shared)
            return list_value(type_.element, [item for sequence in lists for item in sequence.data])
    return tuple_value([item for sequence in sequences for item in sequence.data])


@builtin(
    "flatten",
    _SEQUENCE,
    result=ANY,
    monotonic=True,
    traits=Trait.GIVES_LIST | Trait.TAKES_LISTS | Trait.PASSES_ORDER_ON,
)
def flatten(context: Context, items: Value) -> Value:
    if items.kind in MAPPINGS and items.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
        # Terraform refuses a map only once all of it is known, which is during the apply.
        values = flatten(context, tuple_value(items.parts))
        return values.marked(items.marks) if items.flags & HAS_UNKNOWN else opaque(ANY, opaque_cause(items))
    require(items, SEQUENCES)
    context.spend(items.size // 16)
    flat: list[Value] = []
    gaps: list[Value] = []
    marks = _gather(items, flat, gaps)
    if not gaps:
        return tuple_value(flat).marked(marks)
    if any(gap.flags & HAS_UNKNOWN for gap in gaps):
        return blocked(ANY, *gaps).marked(marks)
    if any(map(has_cases, gaps)):
        return for_each_case(lambda *parts: flatten(context, tuple_value(parts)), *flat, monotonic=True).marked(marks)
    cause = opaque_cause(*gaps)
    context.spend(len(flat) * len(gaps) // 64)
    # Each gap stands for any number of elements: one apiece is an example.
    example = tuple_value([opaque(ANY, cause) if item in gaps else item for item in flat])
    floor = tuple_value([item for item in flat if item not in gaps])
    if not floor.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
        return opaque(ANY, cause).marked(marks)
    return at_least(cause, (floor, example, opaque(ANY, cause))).marked(marks)


def _may_be_nested(item: Value) -> bool:
    # Terraform takes an unknown of no type for a leaf if it is marked.
    return item.kind == "any" and not (item.is_unknown and item.marks)


def _gather(items: Value, flat: list[Value], gaps: list[Value]) -> Marks | None:
    """Flatten nested lists into `flat`, and return their sensitive marks.

    Parts of unknown length also go into `gaps`.
    """
    # What has no type may be a leaf, which keeps its marks to itself.
    marks = None if items.kind == "any" else items.marks
    if items.unresolved or has_uncertain_length(items):
        flat.append(items)
        gaps.append(items)
        return marks
    for item in items.data:
        if item.data is not None and (item.kind in SEQUENCES or _may_be_nested(item)):
            marks = merge_marks(marks, _gather(item, flat, gaps))
        else:
            flat.append(item)
    return marks


@builtin(
    "compact", Parameter(STRINGS), result=STRINGS, monotonic=True, traits=Trait.KEEPS_ELEMENTS | Trait.PASSES_ORDER_ON
)
def compact(_: Context, items: Value) -> Value:
    kept = [item for item in items.data if item.data is not None and item.data != ""]
    if items.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
        return blocked(STRINGS, items)
    certain = [item for item in kept if not item.unresolved or (item.never_null and item.data.refinement.prefix)]
    if len(certain) == len(kept):
        return list_value(STRING, kept)
    return blocked(STRINGS, items, refinement=Refinement(True, "", len(certain), len(kept)))


@builtin(
    "distinct",
    _LIST,
    result=_own_type,
    monotonic=True,
    traits=Trait.GIVES_LIST | Trait.KEEPS_ELEMENTS | Trait.DROPS_REPEATS | Trait.PASSES_ORDER_ON,
)
def distinct(context: Context, items: Value) -> Value:
    context.spend(items.size)
    if items.wholly_known:
        first: dict[object, Value] = {}
        for item in items.data:
            first.setdefault(element_key(item), item)
        return list_value(items.type.element, first.values())
    if items.flags & (HAS_UNKNOWN | MAY_BE_UNKNOWN):
        return blocked(items.type, items)
    if len(items.data) == 1:
        return items
    return blocked(items.type, items, refinement=Refinement(True, "", 1, len(items.data)))


@builtin(
    "sort",
    Parameter(STRINGS, OPAQUES, UNKNOWNS_IF_REFINED),
    result=STRINGS,
    monotonic=True,
    traits=Trait.KEEPS_ELEMENTS | Trait.IGNORES_ORDER,
)
def sort(context: Context, items: Value) -> Value:
    if not items.wholly_known:
        if items.flags & HAS_UNKNOWN and not context.engine.has(Behaviour.REFINEMENTS):
            return blocked(STRINGS, items)
        if items.flags & MAY_BE_UNKNOWN and not items.flags & HAS_UNKNOWN:
            return list_value(STRING, [blocked(STRING, items)] * len(items.data))
        return refined(blocked(STRINGS, items), Refinement(True, "", *length_bounds(items)))
    if any(item.is_null for item in items.data):
        raise EvalError(ErrorKind.FUNCTION_CALL, "a null cannot be sorted")
    return list_value(STRING, sorted(items.data, key=lambda item: item.data))


def _reverse_type(items: Value) -> Type:
    require(items, SEQUENCES)
    return tuple_of(items.type.parts[::-1]) if items.kind == "tuple" else list_of(items.type.element)


@builtin("reverse", _SEQUENCE, result=_reverse_type, traits=Trait.GIVES_LIST | Trait.TAKES_LISTS | Trait.KEEPS_ELEMENTS)
def reverse(_: Context, items: Value) -> Value:
    require(items, SEQUENCES)
    result = _like(items, items.data[::-1])
    if has_uncertain_length(items) and items.flags & HAS_OPAQUE:
        return perhaps(opaque_cause(items), result)
    return result


def _slice_type(items: Value, start: Value, end: Value) -> Type:
    require(items, LISTS)
    size = None if items.unresolved and items.kind == "list" else length_bounds(items)[0]
    bounds = [whole(bound.data) for bound in (start, end) if not bound.unresolved]
    for position, bound in enumerate((start, end), 1):
        if not bound.unresolved and (bound.data < 0 or (size is not None and bound.data > size)):
            raise EvalError(ErrorKind.FUNCTION_CALL, "the index is outside the list").of_argument(position)
    if bounds != sorted(bounds):
        raise EvalError(ErrorKind.FUNCTION_CALL, "the start is past the end").of_argument(1)
    if items.kind == "list":
        return items.type
    return tuple_of(items.type.parts[bounds[0] : bounds[1]]) if len(bounds) == 2 else ANY


@builtin(
    "slice",
    Parameter(ANY, INNER_MARKS | OPAQUES),
    AMOUNT,
    AMOUNT,
    result=_slice_type,
    traits=Trait.GIVES_LIST | Trait.TAKES_LISTS | Trait.KEEPS_ELEMENTS,
)
def slice_(context: Context, items: Value, start: Value, end: Value) -> Value:
    if items.unresolved and items.kind == "any":
        return blocked(ANY, items)
    _slice_type(items, start, end)
    if items.unresolved:
        # If the list is long enough, the indexes alone give the length.
        size = end.data - start.data
        context.spend(size)
        return list_value(items.type.element, [blocked(items.type.element, items) for _ in range(size)])
    return _like(items, items.data[start.data : end.data])


@builtin(
    "chunklist",
    Parameter(list_of(ANY), INNER_MARKS),
    Parameter(NUMBER, INNER_MARKS),
    result=lambda items, _: list_of(items.type),
    traits=Trait.GIVES_LIST,
)
def chunklist(_: Context, items: Value, size: Value) -> Value:
    if whole(size.data) < 0:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the size must not be negative")
    step = size.data or len(items.data) or 1
    chunks = [_like(items, items.data[start : start + step]) for start in range(0, len(items.data), step)]
    return list_value(items.type, chunks)


def _matchkeys_type(items: Value, keys: Value, wanted: Value) -> Type:
    if unify([keys.type, wanted.type]) is None:
        raise EvalError(ErrorKind.FUNCTION_CALL, "the keys and the search set must have the same type")
    return items.type


@builtin("matchkeys", _LIST, _LIST, _LIST, result=_matchkeys_type, traits=Trait.GIVES_LIST)
def matchkeys(context: Context, items: Value, keys: Value, wanted: Value) -> Value:
    type_ = _matchkeys_type(items, keys, wanted)
    if len(items.data) != len(keys.data):
        raise EvalError(ErrorKind.FUNCTION_CALL, "there must be as many keys as values")
    if not wanted.data:
        return list_value(type_.element, ())
    if not (items.wholly_known and keys.wholly_known):
        return blocked(type_, items, keys)
    if wanted.flags & HAS_OPAQUE:
        return opaque(type_, opaque_cause(wanted))
    context.spend(keys.size * wanted.size)
    shared = unify([keys.type, wanted.type]) or ANY
    candidates = convert(wanted, shared).data
    matches = []
    for item, key in zip(items.data, convert(keys, shared).data, strict=True):
        for candidate in candidates:
            found = equals(key, candidate)
            if found.unresolved:
                # Terraform gives up with an empty list, not an unknown one.
                return list_value(type_.element, ())
            if found.data:
                matches.append(item)
                break
    return list_value(type_.element, matches)


@builtin(
    "list",
    rest=Parameter(ANY, NULLS | UNKNOWNS | OPAQUES | UNTYPED),
    result=list_of(ANY),
    terraform=Releases((0,), (0, 15)),
    tofu=NEVER,
)
def old_list(_: Context, *items: Value) -> Value:
    """Implement the `list(a, b, ...)` function of older Terraform releases."""
    if not items:
        raise EvalError(ErrorKind.FUNCTION_CALL, "at least one argument is required")
    return convert(tuple_value(items), list_of(ANY))
