"""Whether a value that is unknown at plan time will be there once it is applied, as a condition that is known."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import reduce

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.refactor.cursor import Cursor, attribute_cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.origins import (
    IDENTIFIERS,
    attribute_of,
    attribute_read,
    entry_of,
    instance_read,
    is_computed,
    is_listed_as_identifying,
    step_back,
    written_at,
)
from tfkeys.refactor.parts import ValuePart, part_read, replaces_null
from tfkeys.refactor.presence import EMPTY, NULL, NULL_OR_EMPTY, SPACES, Blanks, PresenceTest, is_set, presence_test
from tfkeys.refactor.snippets import FALSE, TRUE, both, choice, either, operand
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.references import free_references

_ALWAYS_SET = IDENTIFIERS | {"json", "minified_json", "rendered", "rfc3339", "zone_id", "account_id", "partition"}
_NEVER_BLANK = frozenset(
    {"coalesce", "jsonencode", "yamlencode", "md5", "sha1", "sha256", "sha512", "timestamp", "uuid", "cidrsubnet"}
)
_NEVER_NULL = frozenset({"concat", "format", "join", "merge", "replace", "templatefile", "trimspace"})
_AS_BLANK_AS_THEIR_ARGUMENT = ("base64encode", "lower", "nonsensitive", "sensitive", "tostring", "upper")
_MAX_DEPTH = 40


class Presence:
    """Writes conditions that can stand at `place`. Raises Declined where the code does not settle the question."""

    def __init__(self, place: Cursor, blanks: Blanks, of_flag: Callable[[Cursor, Blanks], str | None] | None = None):
        self._place = place
        self._blanks = blanks
        # A name or a function's result is never empty, but may well be "default".
        self._has_placeholder = bool(blanks - NULL_OR_EMPTY - {SPACES})
        # Answers with a flag, for what only the callers of the module or the elements of a collection can tell.
        self._of_flag = of_flag

    def condition(self, cursor: Cursor, depth: int = 0) -> str:
        cursor, depth = cursor.bare, depth + 1
        node = cursor.node
        if depth > _MAX_DEPTH:
            raise Declined
        if isinstance(node, nodes.Literal):
            is_blank = cursor.text in self._blanks or (SPACES in self._blanks and str(node.value).isspace())
            return FALSE if is_blank else TRUE
        if isinstance(node, nodes.Numeral | nodes.Object | nodes.Tuple | nodes.For) or self._is_set_text(cursor):
            return TRUE
        if not is_computed(cursor):
            return self._folded(is_set(self._written_here(cursor), self._blanks))
        if isinstance(node, nodes.Conditional):
            if test := self._only_replaces_blanks(cursor, node):
                return Presence(self._place, self._blanks | test.blanks, self._of_flag).condition(test.subject, depth)
            if_true, if_false = (self.condition(cursor.at(it), depth) for it in (node.if_true, node.if_false))
            return if_true if if_true == if_false else self._chosen(cursor.at(node.condition), if_true, if_false)
        is_here = cursor.scope is self._place.scope
        if is_here and self._of_flag and (answer := self._of_flag(cursor, self._blanks)):
            return answer
        if isinstance(node, nodes.Call):
            return self._of_call(cursor, node, depth)
        read = attribute_read(cursor)
        always_set = ("arn", "id") if self._has_placeholder else _ALWAYS_SET
        if read and read[1].kind is not AddressKind.MODULE and read[2] in always_set and _ends_at(cursor, read[2]):
            return TRUE
        if is_listed_as_identifying(cursor):
            return TRUE
        is_splat = any(isinstance(step, nodes.Splat) for step in cursor.steps)
        if read and is_splat and _ends_at(cursor, read[2]) and (written := attribute_of(*read)):
            return self.condition(written, depth)
        if by_key := self._by_key(cursor, depth):
            return by_key
        if (earlier := step_back(cursor)) and not (is_here and cursor.scope.parent and cursor.root_name == "var"):
            if (part := part_read(cursor)) and replaces_null(cursor.scope, part):
                require_never_null(earlier, part)
            return self.condition(earlier, depth)
        raise Declined(f"tfkeys cannot tell whether {cursor.text} will be {' or '.join(sorted(self._blanks))}")

    def _only_replaces_blanks(self, cursor: Cursor, node: nodes.Conditional) -> PresenceTest | None:
        """The test in `x == null ? "" : x`."""
        test = presence_test(cursor.at(node.condition).bare)
        if test is None or not (test.blanks | self._blanks) <= NULL_OR_EMPTY:
            return None
        if_set, otherwise = (node.if_true, node.if_false) if test.asks_if_set else (node.if_false, node.if_true)
        is_plain = cursor.at(if_set).text == test.subject.text and cursor.at(otherwise).text in self._blanks
        return test if is_plain else None

    def _by_key(self, subject: Cursor, depth: int) -> str | None:
        """For a loop over a map that is built in this module: an answer for each unknown value, else the old test."""
        last = next(reversed(subject.steps), None) if subject.text != "each.value" else None
        element, name = (subject.without_steps(1), last.name) if isinstance(last, nodes.Attr) else (subject, None)
        found = keyed_source(element) if self._is_visible(element) else None
        answers = self.answers_by_key(found[0], name, depth) if found else None
        return f"lookup({answers}, {found[1]}, {is_set(subject.text, self._blanks)})" if found and answers else None

    def answers_by_key(self, collection: Cursor, attribute: str | None = None, depth: int = 0) -> str | None:
        """`{ db = true }`, for the unknown values of a map, or for an attribute of those."""
        written = _last_merged(collection)

        def tested(value: Cursor) -> Cursor | None:
            found = entry_of(value.through_locals(), attribute) if attribute else value
            return found if found and is_computed(found) else None

        loop = written.as_loop
        if loop and loop.key and not loop.node.groups and (value := tested(loop.value)):
            answer = Presence(value, self._blanks, self._of_flag).condition(value, depth)
            return written.replaced({loop.node.value: answer})
        entries = written.node.entries if isinstance(written.node, nodes.Object) else ()
        # A later key that is computed could be the same as an earlier one, and replace its value.
        if not all(isinstance(key, nodes.Literal) for key, _ in entries[1:]):
            return None
        computed = [(written.at(key), value) for key, it in entries if (value := tested(written.at(it)))]
        answers = ", ".join(f"{key.text} = {self.condition(value, depth)}" for key, value in computed)
        return f"{{ {answers} }}" if answers else None

    def holds_for_each(self, sequence: Cursor) -> bool:
        """Whether every element is set, whatever the inputs."""
        written = written_at(sequence) if sequence.root_name == "module" else sequence.through_locals()
        node = written.node
        if parts := written.branches or written.arguments_of("concat", "tolist", "toset"):
            return all(map(self.holds_for_each, parts))
        if isinstance(node, nodes.Tuple | nodes.For):
            elements = node.items if isinstance(node, nodes.Tuple) else [node.value]
            return all(self.condition(written.at(element)) == TRUE for element in elements)
        is_splat = isinstance(next(reversed(written.steps), None), nodes.Splat)
        return is_splat and is_computed(written) and self.condition(written) == TRUE

    def _is_set_text(self, cursor: Cursor) -> bool:
        if not isinstance(cursor.node, nodes.Template) or self._has_placeholder:
            return False
        texts = [str(it.value) for it in cursor.node.parts if isinstance(it, nodes.Literal)]
        return EMPTY not in self._blanks or any(map(str.strip, texts))

    def _chosen(self, condition: Cursor, if_true: str, if_false: str) -> str:
        if not condition.holds_unknown:
            return self._either_way(self._folded(self._written_here(condition)), if_true, if_false)
        if test := presence_test(condition.bare):
            answer = Presence(self._place, test.blanks, self._of_flag).condition(test.subject)
            return self._either_way(test.rewritten(answer), if_true, if_false)
        raise Declined(f"whether it is set depends on {condition.text}, which is unknown too")

    def _either_way(self, condition: str, if_true: str, if_false: str) -> str:
        if_true = TRUE if if_true == condition else if_true
        # Before Terraform 1.12, `&&` evaluates both its sides. Only a conditional guards an index.
        if if_false == FALSE and "[" not in if_true:
            return both(condition, if_true)
        return (
            either(condition, if_false)
            if if_true == TRUE and "[" not in if_false
            else choice(condition, if_true, if_false)
        )

    def _of_call(self, cursor: Cursor, call: nodes.Call, depth: int) -> str:
        if self._has_placeholder and not _optional_instance(cursor):
            raise Declined(f"tfkeys cannot tell what {call.name}() will give")
        if call.name == "coalesce" and SPACES in self._blanks:
            raise Declined("tfkeys cannot tell whether coalesce() will give only spaces")
        if call.name in _NEVER_BLANK or _decodes_a_document(cursor):
            return TRUE
        if call.name == "base64encode" and SPACES in self._blanks:
            raise Declined("tfkeys cannot tell whether base64encode() will be given only spaces")
        if inner := cursor.argument_of(*_AS_BLANK_AS_THEIR_ARGUMENT):
            return self.condition(inner, depth)
        tried = cursor.arguments_of("try")
        if len(tried) == 2 and tried[1].text in self._blanks and (options := tried[0].arguments_of("coalesce")):
            if failing := next(filter(_may_fail, options), None):
                raise Declined(f"{failing.text} may fail, and try() then passes over the other values too")
            each = Presence(self._place, NULL_OR_EMPTY, self._of_flag)
            return reduce(either, (each.condition(option, depth) for option in options))
        if optional := _optional_instance(cursor):
            read, address, fallback = optional
            if_missing = self.condition(fallback, depth) if isinstance(fallback, Cursor) else TRUE
            if_missing = FALSE if fallback in self._blanks else if_missing
            if_there = self.condition(read, depth)
            return (
                if_there
                if if_there == if_missing
                else self._either_way(self._exists(read, address), if_there, if_missing)
            )
        pattern = next(iter(cursor.arguments_of("format")), None)
        spells_text = (
            pattern
            and isinstance(pattern.node, nodes.Literal)
            and re.sub(r"%[^a-z]*[a-z]", "", str(pattern.node.value)).strip()
        )
        if spells_text or (call.name in _NEVER_NULL and EMPTY not in self._blanks):
            return TRUE
        raise Declined(f"tfkeys cannot tell whether {call.name}() will give {' or '.join(sorted(self._blanks))}")

    def _exists(self, read: Cursor, address: Address) -> str:
        """Whether a block has the instance that is read."""
        found = instance_read(read)
        if found and "for_each" in found.block.attributes and isinstance(found.selector, nodes.Index):
            if read.scope is not self._place.scope:
                raise Declined
            return f"contains(keys({address}), {self._written_here(read.at(found.selector.key))})"
        if read.scope is self._place.scope:
            return f"length({address}) > 0"
        count = attribute_cursor(read.scope, address, "count")
        assert count is not None
        node = count.bare.node
        if isinstance(node, nodes.Conditional) and [count.at(it).text for it in node.children()[1:]] == ["1", "0"]:
            return self._folded(self._written_here(count.at(node.condition)))
        return self._folded(f"{operand(self._written_here(count))} > 0")

    def _written_here(self, cursor: Cursor, depth: int = 0) -> str:
        """The text of an expression from elsewhere, in the names that `place` can see."""
        replacements = {}
        for reference in cursor.references():
            address = reference.target_address
            if reference.root_name == "terraform" or self._is_visible(reference):
                continue
            head = reference.without_steps(len(reference.rest))
            earlier = step_back(head) if address and address.kind in (AddressKind.VARIABLE, AddressKind.LOCAL) else None
            if earlier is None or depth > _MAX_DEPTH:
                raise Declined(f"whether it is set depends on {reference.text}, which the caller cannot read")
            text = self._written_here(earlier, depth + 1)
            if default := _default_for_null(head, earlier):
                text = choice(f"{operand(text)} != null", text, default.text)
            replacements[head.node] = head.fitted(text)
        return cursor.replaced(replacements)

    def _is_visible(self, reference: Cursor) -> bool:
        place = self._place
        if reference.scope is not place.scope or reference.target_address:
            return reference.scope is place.scope
        if loop := reference.declaring_loop:
            return any(it.node is loop.node for it in place.loops())
        return reference.address == place.address

    def _folded(self, condition: str) -> str:
        if any(free_references(parse_expression(condition))):
            return condition
        truth = self._place.value_of(condition).data
        return TRUE if truth is True else FALSE if truth is False else condition


def _may_fail(cursor: Cursor) -> bool:
    """False only where that is plain."""
    if isinstance(cursor.node, nodes.Literal) or cursor.refers_to(AddressKind.VARIABLE, AddressKind.LOCAL):
        return False
    if tried := cursor.arguments_of("try"):
        return _may_fail(tried[-1])
    read = instance_read(cursor)
    return bool(read.selector or read.goes_deeper) if read else _optional_instance(cursor) is None


def _ends_at(read: Cursor, attribute: str) -> bool:
    """A part of an attribute may be blank, even one of the same name, as in `data.external.x.result.result`."""
    direct = instance_read(read)
    return read.text.endswith(attribute) and not (direct and direct.goes_deeper)


def _default_for_null(variable: Cursor, passed: Cursor) -> Cursor | None:
    """What a variable with `nullable = false` takes, if what is passed for it could be null."""
    part = part_read(variable)
    is_never_null = isinstance(passed.node, nodes.Literal | nodes.Numeral | nodes.Binary | nodes.Unary)
    if not (part and replaces_null(variable.scope, part)) or (is_never_null and passed.text != NULL):
        return None
    return attribute_cursor(variable.scope, part.address, "default")


def require_never_null(passed: Cursor | None, part: ValuePart) -> None:
    """For an input whose default replaces a null: what is passed then says nothing of what the module sees."""
    if passed is None or Presence(passed, frozenset({NULL})).condition(passed) != TRUE:
        name = ".".join([str(part.address), *part.way])
        raise Declined(f"{name} may be passed a null, and then takes its default")


def keyed_source(element: Cursor) -> tuple[Cursor, str] | None:
    """For a loop's variable or `each.value`: the map that gives it, if that one has its key, and the key."""
    loop = element.declaring_loop
    if loop and loop.node.key_name and element.text == loop.node.value_name:
        return _last_merged(loop.source), loop.node.key_name
    repeated = attribute_cursor(element.scope, element.address, "for_each") if element.text == "each.value" else None
    return (_last_merged(repeated), "each.key") if repeated else None


def _last_merged(collection: Cursor) -> Cursor:
    """Whatever else is merged, the entries of this map are in the result."""
    written = collection.through_locals()
    merged = written.arguments_of("merge", "tomap")
    return _last_merged(merged[-1]) if merged else written


def _optional_instance(cursor: Cursor) -> tuple[Cursor, Address, Cursor | str] | None:
    """The ways to read an instance that may not be there: the read, the block, and what it gives for none."""
    tried, joined, picked = (cursor.arguments_of(name) for name in ("try", "join", "element"))
    padded = picked[0].arguments_of("concat") if len(picked) == 2 and picked[1].text == "0" else []
    fallback: Cursor | str
    if inner := cursor.argument_of("one"):
        read, fallback = inner, NULL
    elif len(tried) == 2:
        read, fallback = tried
    elif len(joined) == 2:
        read, fallback = joined[1], EMPTY
    elif len(padded) == 2 and padded[1].text == f"[{EMPTY}]":
        read, fallback = padded[0], EMPTY
    else:
        return None
    found = instance_read(read)
    if not (found and found.selector) or found.goes_deeper:
        return None
    if "for_each" in found.block.attributes:
        is_by_key = tried and isinstance(found.selector, nodes.Index) and _is_always_text(read.at(found.selector.key))
        return (read, found.address, fallback) if is_by_key else None
    is_first = read.at(found.selector).text in ("[0]", ".0")
    return (read, found.address, fallback) if (is_first if tried else isinstance(found.selector, nodes.Splat)) else None


def _is_always_text(key: Cursor) -> bool:
    """An index turns a number into text, and contains() does not. A null would be caught by the `try` alone."""
    loop = key.declaring_loop
    is_a_key = key.text == "each.key" or bool(loop and key.text == loop.node.key_name)
    return key.value.kind == "string" and (is_a_key or isinstance(key.node, nodes.Literal))


def _decodes_a_document(cursor: Cursor) -> bool:
    """`yamldecode(templatefile(...))`, where the template plainly starts a mapping or a list."""
    rendered = cursor.argument_of("jsondecode", "yamldecode")
    arguments = rendered.arguments_of("templatefile") if rendered else []
    text = cursor.value_of(f"file({arguments[0].text})").data if arguments else None
    return isinstance(text, str) and bool(re.match(r"\ufeff?(?:\s|---|#.*\n)*(?:[{\[]|- |[\w-]+:\s)", text))
