"""Holds a module's definitions as separate inputs of the cache, so that an edit invalidates only the results
that read it.
"""

from collections.abc import Mapping

from tfkeys.config.addresses import Address, AddressKind
from tfkeys.config.module import Definition, ModuleContents, has_sites
from tfkeys.evaluation.memo import Input, Memo, Table
from tfkeys.syntax.outline import Attribute, Block


class Definitions:
    def __init__(self, memo: Memo) -> None:
        self._by_address: Table[Address, Definition] = Table(memo)
        self._is_declared: Table[Address, bool] = Table(memo)
        self._arguments: Table[tuple[Address, str], Attribute] = Table(memo)
        self._by_kind: Table[AddressKind, tuple[Address, ...]] = Table(memo)
        self._addresses: Input[tuple[Address, ...]] = Input(memo, ())
        self._with_sites: Input[tuple[Address, ...]] = Input(memo, ())
        self._files: Input[tuple[str, ...]] = Input(memo, ())
        self._settings: Input[tuple[Block, ...]] = Input(memo, ())
        self._written: Input[tuple[Block | Attribute, ...]] = Input(memo, ())
        self._moves: Input[tuple[Block, ...]] = Input(memo, ())
        self._removals: Input[tuple[Block, ...]] = Input(memo, ())
        self._is_complete = Input(memo, True)

    def replace(self, contents: ModuleContents) -> None:
        definitions = contents.definitions
        by_kind: dict[AddressKind, list[Address]] = {}
        for address in definitions:
            by_kind.setdefault(address.kind, []).append(address)
        self._by_address.replace(definitions)
        self._is_declared.replace(dict.fromkeys(definitions, True))
        calls = [(at, it) for at in by_kind.get(AddressKind.MODULE, ()) if isinstance(it := definitions[at], Block)]
        self._arguments.replace(
            {(at, name): argument for at, call in calls for name, argument in call.attributes.items()}
        )
        self._by_kind.replace({kind: tuple(addresses) for kind, addresses in by_kind.items()})
        self._addresses.set(tuple(definitions))
        self._with_sites.set(
            tuple(
                [
                    at
                    for at, definition in definitions.items()
                    if isinstance(definition, Block) and has_sites(definition)
                ]
            )
        )
        self._files.set(contents.files)
        self._settings.set(contents.settings)
        self._written.set(contents.written)
        self._moves.set(contents.moves)
        self._removals.set(contents.removals)
        self._is_complete.set(contents.is_complete)

    def get(self, address: Address) -> Definition | None:
        return self._by_address.get(address)

    def declares(self, address: Address) -> bool:
        """Return whether there is such a definition. A cached result that asks stays valid when that is edited."""
        return bool(self._is_declared.get(address))

    def block(self, address: Address) -> Block | None:
        found = self._by_address.get(address)
        return found if isinstance(found, Block) else None

    def argument(self, call: Address, name: str) -> Attribute | None:
        """Return one argument of a module call.

        A cached result that reads it stays valid when the other arguments are edited.
        """
        return self._arguments.get((call, name))

    def local(self, address: Address) -> Attribute | None:
        found = self._by_address.get(address)
        return found if isinstance(found, Attribute) else None

    def of_kind(self, kind: AddressKind) -> tuple[Address, ...]:
        return self._by_kind.get(kind) or ()

    @property
    def by_address(self) -> Mapping[Address, Definition]:
        return self._by_address.entries

    @property
    def addresses(self) -> tuple[Address, ...]:
        return self._addresses.get()

    @property
    def calls(self) -> tuple[Address, ...]:
        return self.of_kind(AddressKind.MODULE)

    @property
    def variables(self) -> tuple[Address, ...]:
        return self.of_kind(AddressKind.VARIABLE)

    @property
    def imports(self) -> tuple[Address, ...]:
        return self.of_kind(AddressKind.IMPORT)

    @property
    def with_sites(self) -> tuple[Address, ...]:
        """Return the addresses of the blocks that have a `for_each`, a `count`, an `enabled` or a dynamic block."""
        return self._with_sites.get()

    @property
    def files(self) -> tuple[str, ...]:
        return self._files.get()

    @property
    def settings(self) -> tuple[Block, ...]:
        """Return the `terraform` blocks, and OpenTofu's `language` blocks."""
        return self._settings.get()

    @property
    def written(self) -> tuple[Block | Attribute, ...]:
        """Return everything at the top level of the module's files, before override files are merged in."""
        return self._written.get()

    @property
    def moves(self) -> tuple[Block, ...]:
        return self._moves.get()

    @property
    def removals(self) -> tuple[Block, ...]:
        return self._removals.get()

    @property
    def is_complete(self) -> bool:
        return self._is_complete.get()

    @property
    def has_backend(self) -> bool:
        return any(block.nested("backend") or block.nested("cloud") for block in self.settings)
