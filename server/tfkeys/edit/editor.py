"""Gathers the changes of one edit, and gives the new text of each file.

    editor.replace(for_each, new_map)
    flag = editor.add_variable(scope, "has_key", after=variable, description="...", type_="bool")

Changes may nest and come in any order. A replacement may hold the expression that it replaces, and any other written
one, which is then printed with the changes that were made inside it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tfkeys.config.addresses import Address, local_address, output_address, variable_address
from tfkeys.edit.formatter import INDENT, realigned
from tfkeys.edit.naming import free_name
from tfkeys.edit.printer import CannotWrite, Printer, Spot, spot_of
from tfkeys.edit.rendering import AddedBlock, EditableCodebase, Rendering, TextEdit, applied, end_of_line, insertion
from tfkeys.edit.wrapping import laid_out
from tfkeys.evaluation.scopes import Scope
from tfkeys.paths import real_path
from tfkeys.semantics.building import as_written
from tfkeys.semantics.claims import Claim
from tfkeys.semantics.forms import Ambient, Constant, Expr, ListOf, Reference, Written, meaning, walk
from tfkeys.semantics.lower import lowered, repetition_of
from tfkeys.semantics.mentions import mentions_of
from tfkeys.semantics.references import attribute_at, local_value
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Span


class Edited(NamedTuple):
    """The result of an edit: the new text of each file, and the claims that must hold for it to be safe."""

    # The whole new text of each file that changes.
    texts: dict[str, str]
    # What must hold because expressions were copied to other places.
    claims: Sequence[Claim]


class Editor:
    """Collects the changes of one edit, such as replaced expressions and added blocks, and then writes the new
    file texts.
    """

    def __init__(self, codebase: EditableCodebase) -> None:
        self.codebase = codebase
        self._replacements: dict[Spot, Expr] = {}
        self._entries: dict[Spot, list[tuple[str, Expr]]] = {}
        # The attributes that hold a replacement, by their place.
        self._attributes: dict[Span, Written] = {}
        # What each definition that is added means, by the folder of its module and its address.
        self._declared: dict[tuple[str, Address], object] = {}
        # Each gives its text edits once all the replacements are known. The key keeps one from being made twice.
        self._additions: dict[object, Callable[[Rendering], Sequence[TextEdit]]] = {}
        # The attributes that get a new one below them, and so must stay.
        self._anchors: set[Span] = set()
        self.paths: set[str] = set()

    # Expressions.

    def replace(self, old: Expr, new: Expr) -> None:
        """Puts an expression in the place of a written one. Raises CannotWrite if it has another replacement."""
        if new is old:
            return
        if meaning(self._replacements.setdefault(spot_of(old), new)) != meaning(new):
            raise CannotWrite("The fix would have to change one expression in two different ways.")
        self._note(old)

    def replacement_of(self, old: Expr) -> Expr | None:
        return self._replacements.get(spot_of(old))

    def replace_again(self, old: Expr, new: Expr) -> None:
        """Replace an expression like `replace`, overriding any replacement that it was given earlier."""
        self._replacements.pop(spot_of(old), None)
        self.replace(old, new)

    def add_entry(self, after: Expr, name: str, value: Expr) -> None:
        """Adds an attribute to a written object, after the one that has the value `after`."""
        entries = self._entries.setdefault(spot_of(after), [])
        if all(name != other for other, _ in entries):
            entries.append((name, value))
        self._note(after)

    def _note(self, edited: Expr) -> None:
        self._attributes.setdefault(edited.where.attribute.place.span, edited.where)
        self.paths.add(edited.where.span.path)

    def _add(self, key: object, path: str, addition: Callable[[Rendering], Sequence[TextEdit]]) -> None:
        self._additions.setdefault(key, addition)
        self.paths.add(path)

    # Definitions.

    def free_address(self, scope: Scope, wanted: Address, purpose: object) -> Address:
        """Return an unused address in a module, like `wanted` but numbered if need be.

        Asking again for one purpose gives the same.
        """

        def is_taken(name: str) -> bool:
            address = wanted._replace(name=name)
            return (
                bool(scope.module.definitions.get(address)) or self._declared.get((folder, address), purpose) != purpose
            )

        folder = scope.module.folder
        address = wanted._replace(name=free_name(wanted.name, is_taken))
        self._declared[folder, address] = purpose
        return address

    def add_block(self, scope: Scope, beside: Block, block: AddedBlock, before: bool = False) -> None:
        """Adds a top-level block below another one or, with `before`, above it and above its comments."""
        path, start, end = beside.place.span

        def edits(rendering: Rendering) -> list[TextEdit]:
            text, written = rendering.text(path), rendering.block(scope, block)
            if not before:
                return [insertion(path, end_of_line(text, end), "\n\n" + written)]
            comments = re.search(r"(?:^[ \t]*(?:#|//).*\n)*\Z", text[:start], re.MULTILINE)
            return [insertion(path, comments.start() if comments else start, written + "\n\n")]

        names = tuple(block.labels) or tuple(name for name, _ in block.arguments)
        self._add((scope.module.folder, block.type, names), path, edits)

    def add_local(
        self, scope: Scope, beside: Address, name: str, value: Expr, comment: str = "", before: bool = True
    ) -> Reference:
        """Adds a local below the local at `beside`, or in a `locals` block next to the block there."""
        existing = local_value(Reference(scope, local_address(name)))
        if existing and meaning(existing) == meaning(value):
            return Reference(scope, local_address(name))
        address = self.free_address(scope, local_address(name), meaning(value))
        if local := scope.module.definitions.local(beside):
            self._add_attribute(scope, beside, address.name, value, after=local)
        else:
            block = AddedBlock("locals", (), [(address.name, value)], comment)
            self.add_block(scope, scope.module.declared_block(beside), block, before)
        return Reference(scope, address)

    def shared(self, expr: Expr, name: str) -> Expr:
        """Return an expression that a second place can also use.

        If it has a literal, move it into a local, so the two stay equal.
        """
        if not any(isinstance(part, Constant) and part.where.stands_alone for part in walk(expr)):
            return expr
        earlier = self.replacement_of(expr)
        if isinstance(earlier, Reference):
            return earlier
        # The local gets a copy, since the written expression itself is about to be printed as a reference to it.
        local = self.add_local(expr.where.scope, expr.where.address, name, as_written(expr))
        self.replace(expr, local)
        return local

    def add_variable(
        self, scope: Scope, name: str, after: Address, description: str, type_: str, default: Expr | None = None
    ) -> Reference:
        """Adds an input that callers may leave out. Its default is null unless one is given."""
        arguments = [
            ("description", Constant(description)),
            ("type", Ambient(type_)),
            ("default", default or Constant(None)),
        ]
        self.add_block(scope, scope.module.declared_block(after), AddedBlock("variable", [name], arguments))
        self._declared.setdefault((scope.module.folder, variable_address(name)), after)
        return Reference(scope, variable_address(name))

    def add_output(self, beside: Expr, name: str, description: str, value: Expr) -> str:
        """Adds an output below the one whose value is `beside`, unless the module has it. Returns its name."""
        scope = beside.where.scope
        existing = attribute_at(scope, output_address(name), "value")
        if existing and meaning(existing) == meaning(value):
            return name
        name = self.free_address(scope, output_address(name), meaning(value)).name
        block = AddedBlock("output", [name], [("description", Constant(description)), ("value", value)])
        self.add_block(scope, scope.module.declared_block(beside.where.address), block)
        return name

    # Arguments.

    def add_argument(self, scope: Scope, address: Address, name: str, value: Expr, after: Expr | None = None) -> None:
        """Adds an argument to a block: below the argument whose value is `after`, or else at the end."""
        self._add_attribute(scope, address, name, value, after.where.attribute if after else None)

    def _add_attribute(self, scope: Scope, address: Address, name: str, value: Expr, after: Attribute | None) -> None:
        anchor = after.place.span if after else scope.module.declared_block(address).place.span
        self._anchors.add(anchor)

        def edits(rendering: Rendering) -> list[TextEdit]:
            repetition = repetition_of(scope, address)
            printed = rendering.printer.print(value, scope.module.folder, [repetition] if repetition else [])
            return rendering.line_added(
                anchor, after is not None, f"{name} = {laid_out(printed, INDENT, len(name) + 5)}"
            )

        self._add((scope.module.folder, address, name), anchor.path, edits)

    def add_dependencies(self, scope: Scope, address: Address, awaited: Sequence[Expr]) -> None:
        if written := attribute_at(scope, address, "depends_on"):
            self._extend(written, awaited)
        else:
            self.add_argument(scope, address, "depends_on", ListOf(awaited))

    def _extend(self, listed: Expr, items: Sequence[Expr]) -> None:
        self.replace(listed, ListOf([*listed.children, *items]))

    def remove(self, attribute: Attribute) -> None:
        """Takes an argument or a local out, with its line. Its comments stay."""
        self._add(attribute.place.span, attribute.anchor.path, lambda rendering: [rendering.removal(attribute)])

    def rename(self, name: Span, new_name: str) -> None:
        """Changes a name that is no expression, such as that of an argument or a block."""
        self._add(name, name.path, lambda _: [TextEdit(name, new_name)])

    # The result.

    def result(self) -> Edited:
        """Apply all the collected changes, and return the new text of each file.

        Raise CannotWrite if that is not possible.
        """
        rendering = Rendering(self.codebase, Printer(self._replacements, self._entries))
        additions = [edit for addition in self._additions.values() for edit in addition(rendering)]
        values = {
            span: rendering.value_changed(place)
            for span, place in self._attributes.items()
            if span not in self._additions
        }
        for local in self._unread_locals(values, additions):
            values[local.place.span] = [rendering.removal(local)]
        edits = [*(edit for changed in values.values() for edit in changed), *additions]
        texts = {}
        # Insertions at one place keep their order, and a block that is opened up twice is opened once.
        in_order = sorted(dict.fromkeys(edits), key=lambda edit: edit.span)
        for path, group in groupby(in_order, key=lambda edit: edit.span.path):
            old = rendering.text(path)
            if (new := applied(old, list(group))) != old:
                texts[path] = realigned(old, new)
        # Two roots that share a file through a link each make the same change to it.
        linked = [path for path in texts if real_path(path) != path and texts.get(real_path(path)) == texts[path]]
        return Edited({path: text for path, text in texts.items() if path not in linked}, rendering.printer.claims)

    def _unread_locals(self, values: dict[Span, list[TextEdit]], additions: list[TextEdit]) -> Iterator[Attribute]:
        """Yield the locals whose every use the edit takes away."""
        changed = dict(values)
        wholes = [lowered(place.scope, place.address, place.attribute) for place in self._attributes.values()]
        for whole in wholes:
            for reference in (part for part in walk(whole) if isinstance(part, Reference)):
                defined = local_value(reference)
                if defined is None or changed.get(defined.where.attribute.place.span) == []:
                    continue
                if defined.where.attribute.place.span in self._anchors:
                    continue
                mention = re.compile(rf"\blocal\.{re.escape(reference.address.name)}(?![\w-])")
                new_texts = [edit.text for edits in (*changed.values(), additions) for edit in edits]
                if any(map(mention.search, new_texts)):
                    continue
                uses = mentions_of(reference.scope, reference.address, self.codebase)
                if all(use.expr.where.attribute.place.span in changed for use in uses):
                    changed[defined.where.attribute.place.span] = []
                    wholes.append(defined)
                    yield defined.where.attribute
