"""Checks a block against its provider's schema: unknown and missing names, and the number of nested blocks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from tfkeys.config.addresses import RESOURCE_KINDS, Address, AddressKind
from tfkeys.config.module import address_of, is_override_file, nested_type
from tfkeys.config.versions import required_providers
from tfkeys.evaluation.provider_blocks import named_provider
from tfkeys.evaluation.scopes import Module
from tfkeys.providers import schema
from tfkeys.providers.builtin import CONNECTION, PROVISIONERS
from tfkeys.providers.catalog import has_a_shape
from tfkeys.providers.releases import GivenRelease, SchemaMatch
from tfkeys.providers.schema import BLOCK, Field
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.validation.called_elsewhere import may_be_called_elsewhere
from tfkeys.validation.language.table import FILE, THIRD_PARTY_PROVISIONERS, Shape
from tfkeys.validation.provider_checks import users_of
from tfkeys.validation.schemas.doubts import is_slip_for, users_release_agrees, users_release_lacks, with_doubt
from tfkeys.validation.schemas.lookup import (
    TypeSchema,
    block_limits,
    bodies_of,
    is_read_only,
    is_required,
    may_be_written_as_blocks,
    schema_of,
    shape_of,
)
from tfkeys.validation.violation import Violation, is_json, type_place
from tfkeys.validation.wiring.providers import configures
from tfkeys.values.errors import ErrorKind
from tfkeys.wording import capitalised, counted

_UNKNOWN_TYPE_ERRORS = {"resource": "resource type", "data": "data source", "ephemeral": "ephemeral resource"}
_LIFECYCLE = FILE.blocks["resource"].blocks["lifecycle"]
_PROVISIONER = FILE.blocks["resource"].blocks["provisioner"]
# Provisioners come with the engine, so their schemas are always the user's own.
_OF_THE_ENGINE = SchemaMatch("terraform", GivenRelease({}), is_exact=True)


def body_violations(module: Module, address: Address) -> tuple[Violation, ...]:
    """Return the mistakes in the names of one resource, data source, ephemeral resource or provider block."""
    block, described = module.declared_block(address), schema_of(module, address)
    found = list(_provisioner_violations(module, address, block)) if address.kind is AddressKind.RESOURCE else []
    if described and described.block is None:
        found += _unknown_type(described, block)
    elif described is None and address.kind in RESOURCE_KINDS:
        found += _misspelt_provider(module, block)
    elif described and described.block:
        found += _BodyReader(module, address, described).violations(block, described.block, shape_of(block))
    # Terraform never looks at the configuration of a provider that nothing uses.
    if found and address.kind is AddressKind.PROVIDER and not any(users_of(module, address)):
        return ()
    # In a called module, an empty `provider` block only says that the module expects to be passed one.
    if found and address.kind is AddressKind.PROVIDER and not configures(block) and _may_be_called(module):
        return ()
    return tuple(found)


def _may_be_called(module: Module) -> bool:
    return module.parent is not None or may_be_called_elsewhere(module.plan.root)


def _unknown_type(described: TypeSchema, block: Block) -> Iterator[Violation]:
    match, (mode, type_name) = described.match, described.key
    what = _UNKNOWN_TYPE_ERRORS[mode]
    message = f"The provider `{match.provider}` has no {what} `{type_name}`."
    violation = Violation(block.header_place, message, f"Invalid {what}", ErrorKind.REFUSED_BY_SCHEMA)
    names = [name for name in match.schema.type_names(mode) if name != type_name]
    if not users_release_lacks(described, (), names):
        return
    other_mode = next((other for other in _UNKNOWN_TYPE_ERRORS if match.schema.load(other, type_name)), None)
    if other_mode:
        violation = violation._replace(
            message=f"{message} For its {_UNKNOWN_TYPE_ERRORS[other_mode]} of that name, write a `{other_mode}` block."
        )
    else:
        header = " ".join([block.type, '"{}"', f'"{block.labels[1]}"'])
        violation = violation.suggesting(type_name, names, "" if is_json(block) else header)
    yield with_doubt(violation._replace(unknown_part=_if_of_the_engine(described, block)), match)


def _misspelt_provider(module: Module, block: Block) -> Iterator[Violation]:
    """Yield the mistake in a type such as `asw_vpc` or `azure_subnet`, whose first word names no provider.

    Terraform looks for `hashicorp/asw` in the registry. tfkeys cannot, so it speaks only if that word is nearly the
    name of a provider that the module declares, and that provider has the type.
    """
    written, _, rest = block.labels[0].partition("_")
    declared = [*required_providers(module.definitions.settings)]
    declared += [address.name.partition(".")[0] for address in module.definitions.of_kind(AddressKind.PROVIDER)]
    if "provider" in block.attributes or written in declared:
        return
    for name in declared:
        is_near = is_slip_for(written, name) or name.startswith(written) or written == f"{name}s"
        match = module.plan.catalog.match_for(named_provider(module, name)) if is_near else None
        if match and match.schema.load(block.type, meant := f"{name}_{rest}"):
            message = (
                f"The type `{block.labels[0]}` asks for a provider `{written}`, which this module does not declare. "
                f"Did you mean `{meant}`?"
            )
            yield Violation(
                block.header_place,
                message,
                "Failed to query available provider packages",
                ErrorKind.PROVIDER_REFERENCE,
                replacement="" if is_json(block) else f'{block.type} "{meant}" "{block.labels[1]}"',
                is_about_absence=True,
            )
            return


def _if_of_the_engine(described: TypeSchema, part: Block | Attribute) -> Place | None:
    """Return the place of an unknown name if its type is built into Terraform, so that no provider could add it.

    Else None.
    """
    return part.place if described.match.provider == "terraform" else None


def _provisioner_violations(module: Module, address: Address, resource: Block) -> Iterator[Violation]:
    provisioners = [block for block in resource.nested("provisioner") if len(block.labels) == 1]
    shared_connections = resource.nested("connection") if provisioners else []
    connections = list(shared_connections)
    for provisioner in provisioners:
        name, own_connections = provisioner.labels[0], provisioner.nested("connection")
        connections += own_connections
        if described := PROVISIONERS.get(name):
            reader = _BodyReader(module, address, TypeSchema(_OF_THE_ENGINE, ("provisioner", name), described))
            yield from reader.violations(provisioner, described, _PROVISIONER)
        elif not THIRD_PARTY_PROVISIONERS.includes(module.plan.engine):
            message = f"There is no provisioner `{name}`. There are `local-exec`, `remote-exec` and `file`."
            place = provisioner.header_place
            yield Violation(place, message, "Missing required provisioner plugin", unknown_part=provisioner.place)
        together = shared_connections + own_connections
        if together and not any("host" in connection.attributes for connection in together):
            message = "This `connection` block lacks the argument `host`, which is required. Add it."
            yield Violation(together[-1].header_place, message, "Missing required argument")
    for connection in connections:
        reader = _BodyReader(module, address, TypeSchema(_OF_THE_ENGINE, ("connection", "connection"), CONNECTION))
        yield from reader.violations(connection, CONNECTION, Shape())


class _BodyReader:
    def __init__(self, module: Module, address: Address, described: TypeSchema) -> None:
        self._module = module
        self._address = address
        self._described = described

    def violations(
        self, body: Block, described: schema.BlockSchema, meta: Shape, path: tuple[str, ...] = ()
    ) -> Iterator[Violation]:
        """Yield the unknown, missing and miscounted arguments and blocks in a body, going by its schema.

        `meta` has the names that the language takes for itself, and `path` leads here from the top of the type.
        """
        for name, attribute in body.attributes.items():
            if name not in meta.arguments and name not in meta.reserved_arguments:
                yield from self._argument(attribute, body, described, meta, path)
        blocks = [block for block in body.blocks if block.type not in (*meta.blocks, *meta.reserved_blocks)]
        for block in blocks:
            yield from self._nested(block, described, meta, path)
        written = Counter(map(nested_type, blocks))
        # Terraform can ask for a provider's missing arguments, or finds them in the environment.
        if self._address.kind is not AddressKind.PROVIDER or path:
            yield from self._missing_arguments(body, described, written, path)
        yield from self._numbers_of_blocks(body, blocks, described, written, path)

    def _title(self, path: tuple[str, ...]) -> str:
        title = self._described.title
        return capitalised(f"the `{path[-1]}` block of {title}" if path else title)

    def _of_field(self, violation: Violation, path: tuple[str, ...]) -> Iterator[Violation]:
        """Yield a mistake in a field that the schema has, but only if the user's provider release very likely
        agrees.
        """
        if users_release_agrees(self._described, path):
            yield with_doubt(violation._replace(kind=ErrorKind.REFUSED_BY_SCHEMA), self._described.match)

    def _unknown(
        self, violation: Violation, part: Block | Attribute, names: list[str], meta: Shape, path: tuple[str, ...]
    ) -> Iterator[Violation]:
        """Yield the mistake for a name that the schema lacks, the last one of `path`, with a suggestion from
        the valid `names`.
        """
        written, meta_names = path[-1], [*meta.arguments, *meta.blocks]
        violation = violation._replace(unknown_part=_if_of_the_engine(self._described, part))
        # No release of a provider will add a name that is, or nearly is, one of the language's own.
        if advice := _misplaced_meta_name(written, part, meta):
            yield violation._replace(message=f"{violation.message} {advice}")
        elif slips := [name for name in meta_names if len(name) > len("count") and is_slip_for(written, name)]:
            yield violation.suggesting(written, slips) if not set(slips) & set(names) else violation
        elif users_release_lacks(self._described, path, names):
            is_renamable = not (isinstance(part, Block) and part.type == "dynamic")
            violation = violation.suggesting(written, [*names, *meta_names], "{}" if is_renamable else 'dynamic "{}"')
            yield with_doubt(violation._replace(kind=ErrorKind.REFUSED_BY_SCHEMA), self._described.match)

    def _argument(
        self, attribute: Attribute, body: Block, described: schema.BlockSchema, meta: Shape, path: tuple[str, ...]
    ) -> Iterator[Violation]:
        name, field = attribute.name, described.fields.get(attribute.name)
        if (field and BLOCK not in field.flags) or (is_json(attribute) and (field or name in meta.blocks)):
            return
        if field:
            message = f"`{name}` is a block, and not an argument. Write `{name} {{ ... }}` without the `=`."
            yield from self._of_field(Violation(attribute.name_place, message, "Unsupported argument"), (*path, name))
        else:
            message = f"{self._title(path)} has no argument `{name}`."
            unset = [
                other
                for other, its in described.fields.items()
                if other not in body.attributes and not is_read_only(its)
            ]
            violation = Violation(attribute.name_place, message, "Unsupported argument")
            yield from self._unknown(violation, attribute, unset, meta, (*path, name))

    def _nested(
        self, block: Block, described: schema.BlockSchema, meta: Shape, path: tuple[str, ...]
    ) -> Iterator[Violation]:
        name, is_dynamic = nested_type(block), block.type == "dynamic"
        field, place = described.fields.get(name), block.header_place if is_dynamic else type_place(block)
        if field and isinstance(field.content, schema.BlockSchema) and may_be_written_as_blocks(field):
            if field.nesting == "map" and is_json(block):
                return
            yield from self._labels(block, field, (*path, name))
            for_each = block.attributes.get("for_each") if is_dynamic else None
            for body in bodies_of(block):
                for violation in self.violations(body, field.content, Shape(), (*path, name)):
                    yield violation._replace(inside_dynamic=violation.inside_dynamic or for_each)
        elif name == "dynamic" or (is_json(block) and not is_dynamic):
            # A dynamic block without a label has its own violation. In JSON, this is an argument as well.
            return
        elif field:
            message = f"`{name}` is an argument, and not a block. Write `{name} = ...` with an `=`."
            if is_read_only(field):
                message = f"`{name}` cannot be set, because the provider computes it. Remove the block."
            violation = Violation(place, message, "Unsupported block type")
            # A block stands for objects. No release within one major version can turn a plain value into that.
            if self._described.match.is_same_major and not has_a_shape(field) and not is_read_only(field):
                yield violation._replace(kind=ErrorKind.REFUSED_BY_SCHEMA)
            else:
                yield from self._of_field(violation, (*path, name))
        else:
            violation = Violation(place, f"{self._title(path)} has no block `{name}`.", "Unsupported block type")
            names = [other for other, its in described.fields.items() if may_be_written_as_blocks(its)]
            yield from self._unknown(violation, block, names, meta, (*path, name))

    def _labels(self, block: Block, field: Field, path: tuple[str, ...]) -> Iterator[Violation]:
        if field.nesting == "map" or is_json(block):
            return
        if block.type == "dynamic" and (labels := block.attributes.get("labels")):
            message = f"A `{path[-1]}` block takes no label, so remove `labels`."
            yield from self._of_field(Violation(labels.name_place, message, "Unsupported argument"), path)
        elif block.type != "dynamic" and block.labels:
            message = f"A `{path[-1]}` block takes no label. Write `{path[-1]} {{`."
            yield from self._of_field(Violation(block.header_place, message, f"Extraneous label for {path[-1]}"), path)

    def _missing_arguments(
        self, body: Block, described: schema.BlockSchema, written: Counter[str], path: tuple[str, ...]
    ) -> Iterator[Violation]:
        for name in _required_arguments(described):
            attribute = body.attributes.get(name)
            if attribute and not path and self._is_only_in_an_override(attribute):
                advice = "An override file can change it, but only if the original block has it too."
            elif attribute or name in written or _is_misspelt_in(body, described, name):
                continue
            else:
                advice = "Add it."
            message = f"{self._title(path)} requires the argument `{name}`. {advice}"
            yield from self._of_field(Violation(body.header_place, message, "Missing required argument"), (*path, name))

    def _is_only_in_an_override(self, attribute: Attribute) -> bool:
        if not is_override_file(attribute.anchor.path) or self._described.key[0] != self._address.kind.value:
            return False
        blocks = (part for part in self._module.definitions.written if isinstance(part, Block))
        original = next((block for block in blocks if address_of(block) == self._address), None)
        return original is not None and attribute.name not in original.attributes

    def _numbers_of_blocks(
        self,
        body: Block,
        blocks: list[Block],
        described: schema.BlockSchema,
        written: Counter[str],
        path: tuple[str, ...],
    ) -> Iterator[Violation]:
        """Yield a mistake for each type of nested block that is written too few or too many times.

        Where there is a dynamic block, the number depends on values, and `values.py` checks it.
        """
        dynamic = {nested_type(block) for block in blocks if block.type == "dynamic"}
        for name in dict.fromkeys([*_required_blocks(described), *written]):
            field = described.fields.get(name)
            if (
                field is None
                or BLOCK not in field.flags
                or name in dynamic
                or (name in body.attributes and not written[name])
            ):
                continue
            fewest, most = block_limits(field)
            if written[name] < fewest and not _is_misspelt_in(body, described, name):
                message = (
                    f"{self._title(path)} needs at least {counted(fewest, f'`{name}` block')}. Add what is missing."
                )
                yield from self._of_field(
                    Violation(body.header_place, message, f"Insufficient {name} blocks"), (*path, name)
                )
            elif most is not None and written[name] > most:
                message = (
                    f"{self._title(path)} takes at most {counted(most, f'`{name}` block')}. Merge them, or remove one."
                )
                extra = [block for block in blocks if block.type == name][most]
                yield from self._of_field(
                    Violation(extra.header_place, message, f"Too many {name} blocks"), (*path, name)
                )


def _required_arguments(described: schema.BlockSchema) -> list[str]:
    return [name for name, field in described.fields.items() if BLOCK not in field.flags and is_required(field)]


def _required_blocks(described: schema.BlockSchema) -> list[str]:
    return [name for name, field in described.fields.items() if field.min_items]


def _is_misspelt_in(body: Block, described: schema.BlockSchema, name: str) -> bool:
    """Return whether the body has a misspelling of `name`. If so, `name` need not be reported as missing too."""
    written = [*body.attributes, *map(nested_type, body.blocks)]
    return any(other not in described.fields and is_slip_for(other, name) for other in written)


def _misplaced_meta_name(name: str, part: Block | Attribute, meta: Shape) -> str:
    """Return advice if one of Terraform's own names, such as `lifecycle`, is in the wrong form or place.

    Else an empty string.
    """
    if isinstance(part, Block) and part.type == "dynamic" and name in meta.blocks:
        return f"A `dynamic` block cannot generate `{name}`, because Terraform reads that before it evaluates anything."
    if name in meta.blocks:
        return f"It is a block, so write `{name} {{ ... }}` without the `=`."
    if name in meta.arguments:
        return f"It is an argument, so write `{name} = ...` with an `=`."
    is_of_lifecycle = name in _LIFECYCLE.blocks or (name in _LIFECYCLE.arguments and "_" in name)
    return "Move it into a `lifecycle` block." if is_of_lifecycle and "lifecycle" in meta.blocks else ""
