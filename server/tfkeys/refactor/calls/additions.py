"""The new blocks, arguments and expressions of one fix, gathered so that none is added twice."""

from itertools import chain, count

from tfkeys.config.addresses import Address
from tfkeys.evaluation.scopes import Module
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.editing import new_argument, new_block_after
from tfkeys.refactor.model import Edit
from tfkeys.refactor.project import Project
from tfkeys.syntax.outline import Block
from tfkeys.syntax.places import Span


class Additions:
    """The edits of one fix, with the names that it has taken."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._replacements: dict[Edit, None] = {}
        self._names: dict[tuple[str, Address, str], Address] = {}
        # By folder and address: the block that each new one follows, and its text.
        self._declared: dict[tuple[str, Address], tuple[Block, str]] = {}
        self._arguments: dict[Block, dict[str, None]] = {}

    @property
    def edits(self) -> list[Edit]:
        inserted: dict[Span, str] = {}
        for block, text in self._declared.values():
            span, added = new_block_after(block, text, self._project)
            inserted[span] = inserted.get(span, "") + added
        arguments = [new_argument(call, "\n  ".join(lines), self._project) for call, lines in self._arguments.items()]
        return [*self._replacements, *arguments, *(Edit(*entry) for entry in inserted.items())]

    def replace(self, cursor: Cursor, text: str) -> None:
        self._replacements[cursor.becomes(text)] = None

    def declare(self, module: Module, address: Address, after: Block, text: str) -> None:
        self._declared.setdefault((module.folder, address), (after, text))

    def argument(self, call: Block, line: str) -> None:
        self._arguments.setdefault(call, {})[line] = None

    def unused(self, module: Module, wanted: Address, meaning: str) -> Address:
        """An address that is free in a module. The same meaning gets the same one again."""
        key = module.folder, wanted, meaning
        if key not in self._names:
            taken = {address for other, address in self._names.items() if other[0] == module.folder}
            numbered = (wanted._replace(name=f"{wanted.name}_{number}") for number in count(2))
            free = (it for it in chain([wanted], numbered) if it not in taken and not module.definitions.get(it))
            self._names[key] = next(free)
        return self._names[key]
