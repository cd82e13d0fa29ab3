"""The entry point through which evaluation asks what an attribute of a resource is at plan time."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

from tfkeys.providers.builtin import BUILT_IN
from tfkeys.providers.changes import updates
from tfkeys.providers.documents import read_document
from tfkeys.providers.releases import GivenRelease, MeasuredRelease, SchemaMatch, measured_block, nearest_schema
from tfkeys.providers.request import Phase, Provider, Request
from tfkeys.providers.resource import Resource
from tfkeys.providers.rules import RULES
from tfkeys.providers.schema import MEASURED, BlockSchema, Field
from tfkeys.providers.unlisted import unlisted_attribute, untyped_attribute
from tfkeys.values.types import PRIMITIVES, Type
from tfkeys.values.value import Value

_BUILT_IN_MATCH = SchemaMatch("terraform", GivenRelease(BUILT_IN), is_exact=True)


class Catalog:
    """Answers questions about resource types, from the user's provider schemas and tfkeys' built-in table."""

    def __init__(self, schemas: Sequence[Mapping[str, Any]] = ()) -> None:
        """Load the user's schemas, as `terraform providers schema -json` prints them.

        Raise ValueError on anything else.
        """
        self._supplied: dict[str, dict[tuple[str, str], BlockSchema]] = {}
        for document in schemas:
            for provider in read_document(document):
                self._supplied.setdefault(provider.name, {}).update(provider.types)
        self._matches: dict[tuple[object, ...], SchemaMatch | None] = {}
        self._blocks: dict[tuple[object, ...], BlockSchema | None] = {}
        self.trusts_other_releases = True

    @cached_property
    def only_what_is_certain(self) -> Catalog:
        """Return the same catalog, but one that takes no names and no shapes from a release other than the user's.

        An error that a plan still has with it does not rest on which release tfkeys happens to have.
        """
        cautious = copy(self)
        cautious.trusts_other_releases = False
        return cautious

    def match_for(self, provider: Provider) -> SchemaMatch | None:
        """Return the schema by which a provider is judged. Return None if tfkeys has none of any of its releases."""
        key = provider.namespace, provider.name, provider.version
        if key not in self._matches:
            if provider.name == "terraform" and provider.namespace in ("builtin", "hashicorp"):
                self._matches[key] = _BUILT_IN_MATCH
            elif types := self._supplied.get(provider.name):
                self._matches[key] = SchemaMatch(provider.name, GivenRelease(types), is_exact=True)
            else:
                self._matches[key] = nearest_schema(*key)
        return self._matches[key]

    def attribute_names(self, request: Request) -> Sequence[str] | None:
        """Return the names of a resource type's attributes and nested blocks, or None if there is no schema for it."""
        block = self._block(request)
        return None if block is None else sorted(block.fields)

    def has_every_attribute(self, request: Request) -> bool:
        """Return whether the user's release surely has no attribute for this type besides `attribute_names`."""
        match = self.match_for(request.provider)
        if match is _BUILT_IN_MATCH and request.engine.is_newer_than_known:
            return False
        return match is not None and match.is_exact and self._block(request) is not None

    def lacks_attribute(self, request: Request, name: str) -> bool:
        """Return whether it is certain that the type has no such attribute."""
        block = self._block(request)
        if block is None or name in block.fields or name in request.body.block_names():
            return False
        return self.has_every_attribute(request)

    def attribute(self, request: Request, name: str) -> Value:
        """Return the plan-time value of one attribute of a resource instance.

        A name that is not in the schema also gets a value, since the user's release of the provider may have it.
        """
        block = self._block(request)
        if block is None or name not in block.fields:
            return unlisted_attribute(request, name, type_is_listed=block is not None)
        resource = Resource(request, block, request.body)
        rule = RULES.get((request.type_name, name)) or RULES.get((request.provider.name, name))
        ruled = rule(resource, name) if rule and request.phase is Phase.CREATE else None
        value = ruled or resource.attribute(name)
        if has_a_shape(block.fields[name]) and self._doubts_shapes(request.provider):
            return untyped_attribute(request, name, value)
        return value

    def _doubts_shapes(self, provider: Provider) -> bool:
        """Return whether a list in our schema may be a set or an object in the user's release, as between helm
        2 and 3.
        """
        match = self.match_for(provider)
        if match is None or match.is_exact:
            return False
        return not self.trusts_other_releases or (match.wanted is not None and not match.is_same_major)

    def block_of(self, request: Request) -> BlockSchema | None:
        """Return the type's schema with its measured facts, which `providers.changes` takes. None if there is none."""
        return self._block(request)

    def forces_replacement(self, request: Request, path: str) -> bool | None:
        """Return whether changing the argument at a dotted path replaces the resource, or None if that is not known."""
        return updates.forces_replacement(request, self._block(request), path)

    def after_update(self, request: Request, name: str, changed: Collection[str]) -> updates.AfterUpdate | None:
        """Return what a computed attribute becomes when the arguments `changed` are updated in place, or None
        if not known.
        """
        return updates.after_update(request, self._block(request), name, changed)

    def validation_type(self, request: Request) -> Type | None:
        block = self._block(request)
        return None if block is None else block.type

    def certain_type(self, request: Request) -> Type | None:
        """Return the resource's type as `validation_type` does, or None if it may differ in the user's provider
        release.
        """
        return None if self._doubts_shapes(request.provider) else self.validation_type(request)

    def _block(self, request: Request) -> BlockSchema | None:
        provider, type_key = request.provider, (request.mode, request.type_name)
        key = (provider.namespace, provider.name, provider.version, *type_key)
        if key not in self._blocks:
            measured = BUILT_IN.get(type_key) or measured_block(provider, *type_key)
            supplied = None if type_key in BUILT_IN else self._users_block(provider, *type_key)
            self._blocks[key] = _with_facts(supplied, measured) if supplied and measured else supplied or measured
        return self._blocks[key]

    def _users_block(self, provider: Provider, mode: str, type_name: str) -> BlockSchema | None:
        match = self.match_for(provider)
        if match is None or isinstance(match.schema, MeasuredRelease):
            return None
        return match.schema.load(mode, type_name)


def has_a_shape(field: Field) -> bool:
    """Return whether a field is a list, set, object or block, which another provider release may turn into another of
    those.

    Strings, numbers, bools and maps of them stay the same from release to release.
    """
    content = field.content
    if isinstance(content, BlockSchema):
        return True
    return (content.element if content.kind == "map" else content).kind not in PRIMITIVES


def _with_facts(supplied: BlockSchema, measured: BlockSchema) -> BlockSchema:
    """Add tfkeys' measured plan-time facts to a schema that the user supplied, for each field that is the same
    in both.
    """
    return BlockSchema(
        {name: _field_with_facts(field, measured.fields.get(name)) for name, field in supplied.fields.items()}
    )


def _field_with_facts(supplied: Field, measured: Field | None) -> Field:
    if measured is None or (supplied.flags, supplied.nesting) != (measured.flags.rstrip(MEASURED), measured.nesting):
        return supplied
    if isinstance(supplied.content, BlockSchema) and isinstance(measured.content, BlockSchema):
        content = _with_facts(supplied.content, measured.content)
        return supplied._replace(flags=measured.flags, content=content, facts=measured.facts)
    return measured if supplied.content == measured.content else supplied
