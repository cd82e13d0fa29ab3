"""The planner's one way in: what an attribute of a resource is at plan time."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tfkeys.providers.builtin import BUILT_IN
from tfkeys.providers.cached import cached_block
from tfkeys.providers.changes import updates
from tfkeys.providers.documents import read_document
from tfkeys.providers.releases import is_measured, measured_block
from tfkeys.providers.request import Phase, Provider, Request
from tfkeys.providers.resource import Resource
from tfkeys.providers.rules import RULES
from tfkeys.providers.schema import MEASURED, Block, Field
from tfkeys.providers.unlisted import unlisted_attribute
from tfkeys.values.types import Type
from tfkeys.values.value import Value


class Catalog:
    def __init__(self, schemas: Sequence[Mapping[str, Any]] = ()) -> None:
        """`schemas` are what `terraform providers schema -json` prints. Raises ValueError on anything else."""
        self._supplied = {
            (provider.name, *key): block
            for document in schemas
            for provider in read_document(document)
            for key, block in provider.types.items()
        }
        self._blocks: dict[tuple[object, ...], Block | None] = {}

    def attribute_names(self, request: Request) -> Sequence[str] | None:
        """The names of the type's attributes and blocks, or None for a type in no table."""
        block = self._block(request)
        return None if block is None else sorted(block.fields)

    def attribute(self, request: Request, name: str) -> Value:
        """Any name has a value, since the user's release of the provider may have names that ours lacks."""
        block = self._block(request)
        if block is None or name not in block.fields:
            return unlisted_attribute(request, name, type_is_listed=block is not None)
        resource = Resource(request, block, request.body)
        rule = RULES.get((request.type_name, name)) or RULES.get((request.provider.name, name))
        ruled = rule(resource, name) if rule and request.phase is Phase.CREATE else None
        return ruled or resource.attribute(name)

    def block_of(self, request: Request) -> Block | None:
        """Return the type's schema with its measured facts, which `providers.changes` takes. None if there is none."""
        return self._block(request)

    def forces_replacement(self, request: Request, path: str) -> bool | None:
        """Whether any other value of the argument at a dotted path would replace the resource, if that is known."""
        return updates.forces_replacement(request, self._block(request), path)

    def after_update(self, request: Request, name: str, changed: Collection[str]) -> updates.AfterUpdate | None:
        """What an attribute that is not set becomes when the arguments `changed` are updated in place, if known."""
        return updates.after_update(request, self._block(request), name, changed)

    def validation_type(self, request: Request) -> Type | None:
        block = self._block(request)
        return None if block is None else block.type

    def _block(self, request: Request) -> Block | None:
        provider, type_key = request.provider, (request.mode, request.type_name)
        key = (provider.namespace, provider.name, provider.version, *type_key)
        if key not in self._blocks:
            measured = BUILT_IN.get(type_key) or measured_block(provider, *type_key)
            supplied = None if type_key in BUILT_IN else self._users_block(provider, *type_key)
            self._blocks[key] = _with_facts(supplied, measured) if supplied and measured else supplied or measured
        return self._blocks[key]

    def _users_block(self, provider: Provider, mode: str, type_name: str) -> Block | None:
        given = self._supplied.get((provider.name, mode, type_name))
        if given or is_measured(provider.namespace, provider.name, provider.version):
            return given
        return cached_block(provider, mode, type_name)


def _with_facts(supplied: Block, measured: Block) -> Block:
    """The user's schema says which fields there are. Those that are as we measured them keep their facts."""
    return Block({name: _field_with_facts(field, measured.fields.get(name)) for name, field in supplied.fields.items()})


def _field_with_facts(supplied: Field, measured: Field | None) -> Field:
    if measured is None or (supplied.flags, supplied.nesting) != (measured.flags.rstrip(MEASURED), measured.nesting):
        return supplied
    if isinstance(supplied.content, Block) and isinstance(measured.content, Block):
        content = _with_facts(supplied.content, measured.content)
        return supplied._replace(flags=measured.flags, content=content, facts=measured.facts)
    return measured if supplied.content == measured.content else supplied
