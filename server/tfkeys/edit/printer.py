"""Turns an expression into HCL.

What was written keeps its own text, with its layout and its comments. What a rewrite has built gets the parentheses
and the loop variables that it needs. The printer also notices when an expression is put where it means something
else: it refuses a name that is out of reach there, and records a claim for what is taken out of a guard.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tfkeys.edit.naming import element_name, free_name, key_variable_name
from tfkeys.semantics.claims import CannotFail, Claim
from tfkeys.semantics.facts import Guard, guards_in, guards_of, instances_in, is_counted
from tfkeys.semantics.forms import (
    Access,
    Ambient,
    Choice,
    Constant,
    Expr,
    FunctionCall,
    Iteration,
    ListOf,
    Loop,
    LoopVariable,
    ObjectOf,
    Operation,
    Reference,
    Repeats,
    Text,
    Vouched,
    free_variables,
    is_variable,
    shown,
    split_access,
    walk,
)
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import PRECEDENCE, parse_expression
from tfkeys.syntax.places import Span
from tfkeys.syntax.quoting import is_name, object_key, quoted
from tfkeys.values.numbers import format_number

# How tightly an expression holds together. The binary operators come between the first two.
_CONDITIONAL, _UNARY, _SPLAT, _TERM = 0, 7, 8, 9

# Identifies a written expression in every instance of its module.
Spot = tuple[Span, type]


def spot_of(expr: Expr) -> Spot:
    """Return a key that identifies an expression by its position in its file."""
    return expr.where.span, type(expr)


class CannotWrite(Exception):
    """Raised when an edit cannot be written as HCL. The message tells the user why."""


class _Printed(NamedTuple):
    text: str
    precedence: int = _TERM


class _Variables:
    """The names of one loop's variables, and whether its key has been printed."""

    def __init__(self, identity: Hashable, key: str, value: str) -> None:
        self.identity, self.key, self.value = identity, key, value
        self.key_is_read = False


class _Position(NamedTuple):
    """What surrounds the expression that is being printed."""

    loops: tuple[_Variables, ...]
    guards: frozenset[Guard]
    is_vouched: bool = False
    # The written expressions whose replacements are being printed. Inside its own, each stands for itself.
    replacing: frozenset[Spot] = frozenset()


class Printer:
    def __init__(self, replacements: Mapping[Spot, Expr], entries: Mapping[Spot, Sequence[tuple[str, Expr]]]) -> None:
        """Set up printing with an edit's replacements.

        `entries` has the attributes added to objects, by the value they follow.
        """
        self._replacements, self._entries = replacements, entries
        self._edited = [span for span, _ in (*replacements, *entries)]
        self._folder = ""
        self.claims: list[Claim] = []

    def print(self, expr: Expr, folder: str, repetitions: Sequence[Iteration] = (), in_place: bool = False) -> str:
        """Write an expression as HCL, for an attribute of the module in `folder` that lies inside the given loops.

        With `in_place`, `expr` is that attribute's own written value. Raises CannotWrite.
        """
        self._folder = folder
        loops = tuple(_Variables(loop.identity, loop.key_name or "", loop.value_name) for loop in repetitions)
        position = _Position(loops, frozenset(loop.identity for loop in repetitions))
        return _on_one_line_or_in_parentheses((self._in_place if in_place else self._moved)(expr, position)).text

    def _moved(self, expr: Expr, position: _Position) -> _Printed:
        """Print an expression that stands inside newly built code, checking that it still means the same there."""
        if expr.written is None:
            return self._built(expr, position)
        if spot_of(expr) not in self._replacements or spot_of(expr) in position.replacing:
            if not position.is_vouched and not guards_of(expr) <= position.guards:
                self.claims.append(CannotFail(expr, position.guards))
            if not self._has_edits(expr):
                self._require_in_reach(expr, position)
        if not expr.written.stands_alone and not self._is_replaced(expr, position):
            return self._structure(expr, position)
        return self._in_place(expr, position)

    def _in_place(self, expr: Expr, position: _Position) -> _Printed:
        """Prints a written expression, with the edits that have been made to it and inside it."""
        if self._is_replaced(expr, position):
            inside = position._replace(replacing=position.replacing | {spot_of(expr)})
            return self._moved(self._replacements[spot_of(expr)], inside)
        if not self._has_edits(expr):
            return _Printed(expr.where.attribute.text_of(expr.where.node), _precedence_of(expr.where.node))
        if not expr.children or self._loses_its_spelling(expr, position):
            return self._structure(expr, position)
        return self._spliced(expr, expr, position)

    def _is_replaced(self, expr: Expr, position: _Position) -> bool:
        return spot_of(expr) in self._replacements and spot_of(expr) not in position.replacing

    def _has_edits(self, expr: Expr) -> bool:
        path, start, end = expr.where.span
        return any(span.path == path and start <= span.start and span.end <= end for span in self._edited)

    def _loses_its_spelling(self, expr: Expr, position: _Position) -> bool:
        """Return whether an edit replaces a part that has no text of its own, such as the `.id` of a splat."""
        pending = [child for child in expr.children if not child.where.stands_alone]
        for part in pending:
            if self._is_replaced(part, position) and not (isinstance(expr, ObjectOf) and _is_a_bare_key(part)):
                return True
            pending += [child for child in part.children if not child.where.stands_alone]
        return False

    def _require_in_reach(self, expr: Expr, position: _Position) -> None:
        for part in walk(expr):
            if isinstance(part, Reference):
                self._structure(part, position)
        for variable in free_variables(expr):
            self._variable(variable, position)

    def _built(self, expr: Expr, position: _Position) -> _Printed:
        if isinstance(expr, Vouched):
            return self._moved(expr.inner, position._replace(is_vouched=True))
        if expr.like and _fits_into(expr, expr.like):
            return self._spliced(expr, expr.like, position)
        return self._structure(expr, position)

    # The parts of an expression.

    def _part(self, parent: Expr, number: int, position: _Position) -> _Printed:
        child = parent.children[number]
        guards = position.guards | guards_in(parent, child)
        model = parent.like
        if model and type(model) is type(parent) and len(model.children) == len(parent.children):
            guards |= guards_in(model, model.children[number])
        stays = parent.written is not None and (
            child.where.stands_alone or not self._loses_its_spelling(parent, position)
        )
        printed = (self._in_place if stays else self._moved)(child, position._replace(guards=guards))
        if isinstance(parent, ObjectOf):
            if child.written and not child.written.stands_alone and isinstance(child, Constant):
                printed = self._moved(child, position)
            printed = _on_one_line_or_in_parentheses(printed) if number % 2 else _as_key(printed)
            if child.written and number % 2:
                for name, value in self._entries.get(spot_of(child), ()):
                    added = self._moved(value, position._replace(guards=guards)).text
                    printed = _Printed(f"{printed.text}{_separator_after(child)}{object_key(name)} = {added}")
        return printed

    def _parts(self, expr: Expr, position: _Position) -> tuple[list[_Printed], _Variables | None]:
        """Print each subexpression. For a loop, also return the names chosen for its variables."""
        if not isinstance(expr, Loop):
            return [self._part(expr, number, position) for number in range(len(expr.children))], None
        variables = self._variables_of(expr, position)
        inside = position._replace(loops=(*position.loops, variables))
        body = [self._part(expr, number, inside) for number in range(1, len(expr.children))]
        return [self._part(expr, 0, position), *body], variables

    def _variables_of(self, loop: Loop, position: _Position) -> _Variables:
        iteration = loop.iteration
        in_use = self._names_inside(loop) | {name for outer in position.loops for name in (outer.key, outer.value)}
        if iteration.written_source and iteration.repeats is Repeats.FOR:
            value, key = iteration.value_name, iteration.key_name
        else:
            is_named = (
                iteration.written_source is None
                and iteration.value_name.isidentifier()
                and iteration.value_name != "item"
            )
            value = free_name(iteration.value_name if is_named else element_name(loop.source), in_use.__contains__)
            key = None
        if key is None:
            wanted = iteration.key_name or ("index" if is_counted(loop.source) else key_variable_name(loop.source))
            key = free_name(f"{value}_{wanted}" if wanted in in_use or wanted == value else wanted, in_use.__contains__)
        return _Variables(iteration.identity, key, value)

    def _names_inside(self, loop: Loop) -> set[str]:
        """Return the variables of the written loops in a loop's body.

        A new variable with such a name would be hidden.
        """
        parts = [part for whole in loop.body for part in walk(whole)]
        for part in parts:
            if part.written and (new := self._replacements.get(spot_of(part))) and new not in parts:
                parts += walk(new)
        written = [part.iteration for part in parts if isinstance(part, Loop) and part.iteration.written_source]
        return {name for inner in written for name in (inner.key_name, inner.value_name) if name}

    def _variable(self, variable: LoopVariable, position: _Position) -> str:
        hidden: set[str] = set()
        for loop in reversed(position.loops):
            name = loop.key if variable.is_key else loop.value
            if loop.identity == variable.iteration.identity and name not in hidden:
                loop.key_is_read |= variable.is_key
                return name
            hidden |= {loop.key, loop.value}
        raise CannotWrite(f"The fix would need {shown(variable)} in a place where that name is not defined.")

    # Text.

    def _spliced(self, expr: Expr, model: Expr, position: _Position) -> _Printed:
        """Print `expr` in the layout of the user's original `model`, by replacing only the text of its
        subexpressions.
        """
        parts, variables = self._parts(expr, position)
        lowest = _lowest_precedences(expr)
        if isinstance(expr, ObjectOf) and isinstance(model, ListOf):
            parts = [_Printed(f"{key.text} = {value.text}") for key, value in zip(parts[::2], parts[1::2], strict=True)]
        elif isinstance(expr, Loop) and isinstance(model, Loop) and expr.key and not model.key:
            parts[1:3] = [_Printed(f"{parts[1].text} => {parts[2].text}")]
        place = model.where
        source, text, end = place.attribute.text, "", place.node.start
        in_order = sorted(zip(model.children, parts, lowest, strict=False), key=lambda slot: slot[0].where.node.start)
        stay = [old for old, new in zip(model.children, expr.children, strict=False) if old is new]
        for child, printed, precedence in in_order:
            if (
                child in stay
                and type(expr) is type(model)
                and len(parts) == len(expr.children)
                and not self._has_edits(child)
            ):
                continue
            node, outer = child.where.node, child.where.outer
            is_unchanged = (
                printed.text == source[node.start : node.end] or printed.text == source[outer.start : outer.end]
            )
            is_a_name_step = isinstance(model, Access) and child is model.key and not child.where.stands_alone
            if is_unchanged or is_a_name_step:
                continue
            is_interpolated = source[outer.start - 2 : outer.start] + source[outer.end : outer.end + 1] == "${}"
            if isinstance(model, Text) and is_interpolated and source[place.node.start] == '"':
                text, end = text + source[end : outer.start - 2] + _template([printed.text])[1:-1], outer.end + 1
                continue
            # Parentheses that span lines let the expression span them too, so they stay.
            spans_lines = "\n" in source[outer.start : outer.end] and outer is not node
            stays_inside = spans_lines and type(expr) is type(model) and len(expr.children) == len(model.children)
            replaced = node if stays_inside else outer
            text += source[end : replaced.start] + (printed.text if stays_inside else _at_least(printed, precedence))
            end = replaced.end
        text += source[end : place.node.end]
        if variables and variables.key_is_read and isinstance(model, Loop) and not model.iteration.key_name:
            text = re.sub(rf"\bfor\s+(?={re.escape(variables.value)}\s)", f"for {variables.key}, ", text, count=1)
        return _Printed(_with_brackets_of(expr, model, text), _precedence_of(place.node))

    def _structure(self, expr: Expr, position: _Position) -> _Printed:
        """Print an expression from scratch, without using any original text for its own syntax."""
        match expr:
            case Constant(value):
                return _Printed(_constant(value))
            case Reference(scope, address):
                if scope.module.folder != self._folder:
                    raise CannotWrite(f"The fix would need {address} in another module, which cannot read it.")
                return _Printed(str(address))
            case Ambient(name):
                return _Printed(name)
            case LoopVariable():
                return _Printed(self._variable(expr, position))
        printed, variables = self._parts(_with_plain_parts(expr), position)
        parts = [_at_least(part, lowest) for part, lowest in zip(printed, _lowest_precedences(expr), strict=False)]
        match expr:
            case Access():
                return _Printed(parts[0] + _step(expr, parts[1]))
            case FunctionCall(name, _, expands):
                return _Printed(f"{name}({', '.join(parts)}{'...' if expands else ''})")
            case Operation(operator, [_]):
                return _Printed(operator + parts[0], _UNARY)
            case Operation(operator):
                return _Printed(f" {operator} ".join(parts), PRECEDENCE[operator])
            case Choice():
                return _Printed(f"{parts[0]} ? {parts[1]} : {parts[2]}", _CONDITIONAL)
            case ListOf():
                return _Printed(f"[{', '.join(parts)}]")
            case ObjectOf():
                entries = ", ".join(f"{key} = {value}" for key, value in zip(parts[::2], parts[1::2], strict=True))
                return _Printed(f"{{ {entries} }}" if entries else "{}")
            case Loop() if variables:
                return _loop(expr, printed[0], parts[1:], variables)
        return _Printed(_template(parts))


def _with_plain_parts(expr: Expr) -> Expr:
    """Return a copy of an expression that is detached from its original text, so that each part is printed by
    itself.
    """
    if expr.written is None:
        return expr
    copy = expr.with_children([Vouched(child) for child in expr.children])
    copy.like = None
    return copy


def _constant(value: str | bool | int | Fraction | None) -> str:
    if isinstance(value, str):
        return quoted(value)
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else format_number(value)


def _step(access: Access, key: str) -> str:
    """Print an access as `.name` where possible, and as `[key]` for an instance key or where the user wrote
    brackets.
    """
    name = access.key.value if isinstance(access.key, Constant) else None
    picks_an_instance = isinstance(access.owner, Reference) and instances_in(access.owner) is not None
    was_in_brackets = access.key.written is not None and access.key.written.stands_alone
    is_dotted = isinstance(name, str) and is_name(name) and key == quoted(name)
    return f".{name}" if is_dotted and not (picks_an_instance or was_in_brackets) else f"[{key}]"


def _loop(loop: Loop, source: _Printed, body: list[str], variables: _Variables) -> _Printed:
    is_a_splat = loop.iteration.repeats is Repeats.SPLAT and not (loop.key or loop.condition or variables.key_is_read)
    steps = body[0].removeprefix(variables.value)
    if (
        is_a_splat
        and is_variable(split_access(loop.value)[0], loop.iteration.value)
        and re.fullmatch(r"(\.[\w-]+)*", steps)
    ):
        return _Printed(f"{_at_least(source, _TERM)}[*]{steps}", _SPLAT)
    names = f"{variables.key}, {variables.value}" if variables.key_is_read else variables.value
    condition = f" if {body.pop()}" if loop.condition else ""
    inside = (
        f"for {names} in {_at_least(source, _CONDITIONAL + 1)} : {' => '.join(body)}{'...' * loop.groups}{condition}"
    )
    return _Printed(f"{{ {inside} }}" if loop.key else f"[{inside}]")


def _template(parts: list[str]) -> str:
    text = ""
    for part in parts:
        is_text = part.startswith('"') and isinstance(parse_expression(part), nodes.Literal | nodes.Template)
        # A `$` at the end would escape the `${` that follows it.
        text += part[1:-1] if is_text and not part.endswith(('$"', '%"')) else f"${{{part}}}"
    return f'"{text}"'


def _lowest_precedences(expr: Expr) -> list[int]:
    """Return, for each part of an expression, the lowest precedence that it may have without parentheses."""
    match expr:
        case Access():
            return [_TERM, _CONDITIONAL]
        case Loop(iteration) if iteration.repeats is Repeats.SPLAT and (expr.written or expr.like) and not expr.key:
            return [_TERM, _CONDITIONAL, _CONDITIONAL]
        case Operation(_, [_]):
            return [_UNARY]
        case Operation("&&" | "||" as operator, operands):
            # People put `&&` in parentheses inside `||`, although Terraform does not need them.
            mixes = [isinstance(part, Operation) and (operator, part.operator) == ("||", "&&") for part in operands]
            return [PRECEDENCE["=="] if is_mixed else PRECEDENCE[operator] for is_mixed in mixes]
        case Operation(operator):
            return [PRECEDENCE[operator], PRECEDENCE[operator] + 1]
        case Choice():
            return [_CONDITIONAL + 1] * 3
    return [_CONDITIONAL] * len(expr.children)


def _precedence_of(node: nodes.Node) -> int:
    if isinstance(node, nodes.Traversal) and isinstance(node.steps[-1], nodes.Splat):
        return _SPLAT
    if isinstance(node, nodes.Binary):
        return PRECEDENCE[node.operator]
    return _CONDITIONAL if isinstance(node, nodes.Conditional) else _UNARY if isinstance(node, nodes.Unary) else _TERM


def _at_least(printed: _Printed, lowest: int) -> str:
    return printed.text if printed.precedence >= lowest else f"({printed.text})"


def _on_one_line_or_in_parentheses(printed: _Printed) -> _Printed:
    """Put parentheses around a printed expression if a line break in it would otherwise end the attribute."""
    if "\n" in printed.text and printed.precedence < _TERM and isinstance(parse_expression(printed.text), nodes.Broken):
        return _Printed(f"({printed.text})")
    return printed


def _as_key(printed: _Printed) -> _Printed:
    tree = parse_expression(printed.text)
    if isinstance(tree, nodes.Literal) and isinstance(tree.value, str):
        return _Printed(object_key(tree.value))
    return printed if isinstance(tree, nodes.Template | nodes.Numeral) else _Printed(f"({printed.text})")


def _is_a_bare_key(part: Expr) -> bool:
    return isinstance(part, Constant) and part.where.node.start < part.where.node.end


def _separator_after(value: Expr) -> str:
    """Return what goes between the value of an object's attribute and a new attribute: a new line, if the
    others have one.
    """
    after = value.where.attribute.text[value.where.outer.end :]
    ends_its_line = re.match(r"[ \t,]*(\r?\n|#|//)", after)
    return (",\n" if after.startswith(",") else "\n") if ends_its_line else ", "


def _fits_into(expr: Expr, model: Expr) -> bool:
    """Return whether a new expression has the same shape as the user's `model`, so that it can keep the model's
    layout.
    """
    if not model.where.stands_alone:
        return False
    # A part without text of its own can stay, but nothing else can be put in its place.
    kept = {id(child) for child in expr.children}
    if any(
        not child.where.stands_alone and id(child) not in kept and not isinstance(model, ObjectOf)
        for child in model.children
    ):
        return False
    match expr, model:
        case Loop(), Loop():
            is_alike = (expr.condition is None) == (model.condition is None) and expr.groups == model.groups
            is_splat = model.iteration.repeats is Repeats.SPLAT
            return (
                is_alike
                and expr.iteration.identity == model.iteration.identity
                and (expr.key is None if is_splat else expr.key is not None or model.key is None)
            )
        case ObjectOf(entries), ListOf(items):
            return len(entries) == len(items)
        case FunctionCall(expands=expands), FunctionCall() | ListOf():
            return len(expr.children) == len(model.children) and expands == (
                isinstance(model, FunctionCall) and model.expands
            )
        case Operation(operator), Operation():
            return operator == model.operator and len(expr.children) == len(model.children)
    return type(expr) is type(model) and len(expr.children) == len(model.children)


def _with_brackets_of(expr: Expr, model: Expr, text: str) -> str:
    """Change the brackets or the function name around reused text, where a list becomes a map or a call becomes
    another.
    """
    if isinstance(expr, FunctionCall):
        return f"{expr.name}({text[text.index('(' if isinstance(model, FunctionCall) else '[') + 1 : -1]})"
    becomes_a_map = isinstance(expr, ObjectOf) or (isinstance(expr, Loop) and expr.key is not None)
    if not (becomes_a_map and text.startswith("[")):
        return text
    inside = text[1:-1]
    if "\n" in inside and not inside.rpartition("\n")[2].strip():
        return f"{{{inside if inside[0].isspace() else ' ' + inside}}}"
    return f"{{ {inside.strip().rstrip(',')} }}" if inside.strip() else "{}"
