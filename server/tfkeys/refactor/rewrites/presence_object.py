"""An input that is tested for null or "" becomes an object, which is known to be there even when its value is not.

Its type changes, so a caller that was not updated fails loudly and does not lose its instance.
"""

from collections.abc import Iterator
from contextlib import suppress

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.evaluation.scopes import Scope
from tfkeys.refactor.callers import given_for
from tfkeys.refactor.cursor import Cursor, attribute_cursor
from tfkeys.refactor.draft import Declined, Draft
from tfkeys.refactor.known_conditions import Presence
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.presence import NULL, PresenceTest, presence_tests, when_set
from tfkeys.refactor.project import Project
from tfkeys.refactor.snippets import choice
from tfkeys.refactor.uses import reads_of
from tfkeys.syntax import nodes
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    attributes = [it for it in Cursor.of(site).upstream() if it.node is it.attribute.tree and it.scope.parent]
    for test in (test for it in attributes for test in presence_tests(it) if test.cursor.holds_unknown):
        variable = test.subject.refers_to(AddressKind.VARIABLE)
        # With two blank values, the object could not tell which one the caller had passed.
        if variable and len(test.blanks) == 1:
            with suppress(Declined):
                wrapping = _Wrapping(project, *test.blanks)
                wrapping.wrap(test.cursor.scope, variable)
                action = f"make the input {variable.name} an object, {{ value = ... }}, whose presence is known"
                yield Proposal(action, wrapping.draft.edits, "the module's interface changes")
            return


class _Wrapping:
    def __init__(self, project: Project, blank: str) -> None:
        self.draft = Draft()
        self._project, self._blank = project, blank
        self._done: set[tuple[str, Address]] = set()

    def wrap(self, scope: Scope, variable: Address) -> None:
        if (scope.module.folder, variable) in self._done:
            return
        self._done.add((scope.module.folder, variable))
        declared = attribute_cursor(scope, variable, "type")
        if declared is None or "nullable" in scope.module.declared_block(variable).attributes:
            raise Declined
        self.draft.replace(declared, f"object({{ value = {declared.text} }})")
        for given in given_for(scope, variable, self._project):
            self._pass(given)
        for read in reads_of(scope, variable):
            if not self.draft.covers(read) and read.attribute.name != "depends_on":
                self._read(read)

    def _pass(self, given: Cursor) -> None:
        handed_on = given.bare.refers_to(AddressKind.VARIABLE)
        if handed_on and given.scope.parent and given.holds_unknown:
            self.draft.replace(given, given.text)
            self.wrap(given.scope, handed_on)
        else:
            is_set = Presence(given, frozenset({self._blank})).condition(given)
            value = when_set(given) if self._only_blank_in(given) else given
            self.draft.replace(given, choice(is_set, f"{{ value = {value.text} }}", NULL))

    def _only_blank_in(self, given: Cursor) -> bool:
        return all(it.text == self._blank for it in given.walk() if it.text in (NULL, '""'))

    def _read(self, read: Cursor) -> None:
        test = next((it for it in self._tests(read.at(read.attribute.tree), read) if it.subject.is_at(read.node)), None)
        if test:
            self.draft.replace(test.cursor, test.rewritten(f"{read.text} != null"))
        elif self._is_only_reached_when_set(read):
            self.draft.replace(read, f"{read.text}.value")
        elif self._blank == NULL:
            self.draft.replace(read, f"one({read.text}[*].value)")
        else:
            self.draft.replace(read, f"{read.text} == null ? {self._blank} : {read.text}.value")

    def _tests(self, cursor: Cursor, read: Cursor) -> list[PresenceTest]:
        return [it for it in presence_tests(cursor) if it.subject.text == read.text and it.blanks == {self._blank}]

    def _is_only_reached_when_set(self, read: Cursor) -> bool:
        count = attribute_cursor(read.scope, read.address, "count")
        if count is None or count.attribute is read.attribute:
            return False
        node = count.bare.node
        for test in self._tests(count, read):
            if isinstance(node, nodes.Conditional) and test.cursor.is_at(node.condition):
                return count.at(node.if_false if test.asks_if_set else node.if_true).text == "0"
            return test.counts and test.cursor.parent is None
        return False
