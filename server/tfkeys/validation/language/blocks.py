"""Checks a block against the table of the language: its type, its labels, and the names of its arguments and blocks."""

from collections.abc import Iterator

from tfkeys.config.module import is_override_file
from tfkeys.engines import TERRAFORM, Engine
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.validation.language.combinations import combination_violations
from tfkeys.validation.language.forms import form_violations
from tfkeys.validation.language.spellings import is_identifier, provider_name_violations
from tfkeys.validation.language.table import DYNAMIC, FILE, Availability, Shape
from tfkeys.validation.violation import Violation, is_json, type_place
from tfkeys.wording import counted

# Where the blocks that people put at the top level by mistake belong.
_BELONG_IN_SETTINGS = FILE.blocks["terraform"].blocks


@memoised
def top_level_violations(shared: Scope, written: Block | Attribute, engine: Engine) -> tuple[Violation, ...]:
    """Return the mistakes in one top-level block or argument. `shared` is its module's `shared_scope`."""
    walk = _Walk(shared, engine, is_override_file(written.anchor.path))
    if isinstance(written, Attribute):
        message = (
            f"`{written.name}` is an argument, but only blocks can stand at the top level of a file. "
            "Move it into a block such as `locals` or, if it sets a variable, into a `.tfvars` file."
        )
        return (Violation(written.name_place, message, "Unsupported argument", unknown_part=written.place),)
    return tuple(walk.nested_block(written, FILE, "A Terraform file"))


def block_violations(shared: Scope, block: Block, shape: Shape, engine: Engine) -> Iterator[Violation]:
    """Return the mistakes in a block that should have this shape."""
    return _Walk(shared, engine, is_override=False).block(block, shape)


def missing_from(engine: Engine, releases: Availability, what: str) -> str:
    """Return a message that says that this release lacks a language feature, and which releases have it."""
    having = [
        f"{product} {'.'.join(map(str, span.first))} or later"
        for product, span in (("Terraform", releases.terraform), ("OpenTofu", releases.tofu))
        if span.first < span.removed
    ]
    return f"{engine_title(engine)} does not have {what}. It needs {', or '.join(having)}."


def engine_title(engine: Engine) -> str:
    """Return a release's name for messages, such as "Terraform 1.15"."""
    return f"{'Terraform' if engine.product == TERRAFORM else 'OpenTofu'} {engine.version[0]}.{engine.version[1]}"


class _Walk:
    def __init__(self, shared: Scope, engine: Engine, is_override: bool) -> None:
        self._shared = shared
        self._engine = engine
        self._is_override = is_override

    def nested_block(self, block: Block, around: Shape, around_name: str) -> Iterator[Violation]:
        """Yield the mistakes in a block, given the shape of the block that holds it."""
        shape = around.blocks.get(block.type)
        if shape is None and around.has_schema and block.type not in around.reserved_blocks:
            yield from self._dynamic_blocks(block)
        elif shape is None:
            yield self._unknown_block(block, around, around_name)
        elif not shape.releases.includes(self._engine):
            message = missing_from(self._engine, shape.releases, f"`{block.type}` blocks here")
            yield Violation(type_place(block), message, "Unsupported block type", unknown_part=block.place)
        else:
            yield from self.block(block, shape, is_top_level=around is FILE)

    def _unknown_block(self, block: Block, around: Shape, around_name: str) -> Violation:
        message = f"{around_name} cannot hold a `{block.type}` block."
        violation = Violation(type_place(block), message, "Unsupported block type", unknown_part=block.place)
        if around is FILE and block.type in _BELONG_IN_SETTINGS:
            return violation._replace(message=f"{message} Move it into a `terraform` block.")
        if block.type in around.arguments or (around.other_arguments and not block.labels):
            return violation._replace(message=f"{message} To set an argument, write `{block.type} = {{ ... }}`.")
        return violation if is_json(block) else violation.suggesting(block.type, around.blocks)

    def block(self, block: Block, shape: Shape, is_top_level: bool = False) -> Iterator[Violation]:
        if is_json(block):
            yield from self._json_block(block, shape)
            return
        if len(block.labels) != len(shape.labels):
            yield _wrong_number_of_labels(block, shape)
            return
        yield from _invalid_labels(block, shape)
        for attribute in block.attributes.values():
            yield from self._argument(attribute, block, shape)
        first_of_type: dict[str, Block] = {}
        for inner in block.blocks:
            first = first_of_type.setdefault(inner.type, inner)
            if first is not inner and inner.type in shape.blocks and shape.blocks[inner.type].is_single:
                message = f"A `{block.type}` block can hold only one `{inner.type}` block. Merge the two."
                related = first.header_place, "the first one is here"
                yield Violation(inner.header_place, message, f"Duplicate {inner.type} block", related=related)
            else:
                yield from self.nested_block(inner, shape, f"A `{block.type}` block")
        # An override needs only the arguments that it changes.
        if not (self._is_override and is_top_level):
            yield from _missing_arguments(block, shape)
        yield from combination_violations(block, self._engine, self._is_override)

    def _json_block(self, block: Block, shape: Shape) -> Iterator[Violation]:
        """Yield the mistakes in a block of a JSON file.

        Only names can be checked, since any object may be a nested block.
        """
        if len(block.labels) == len(shape.labels):
            yield from _invalid_labels(block, shape)
            if not self._is_override:
                yield from _missing_arguments(block, shape)
            for name, attribute in block.attributes.items():
                if name not in shape.blocks and (violation := self._unknown_argument(attribute, block, shape)):
                    yield violation._replace(error_name="Extraneous JSON object property")

    def _argument(self, attribute: Attribute, block: Block, shape: Shape) -> Iterator[Violation]:
        if violation := self._unknown_argument(attribute, block, shape):
            yield violation
        elif parameter := shape.arguments.get(attribute.name) or shape.other_arguments:
            yield from form_violations(self._shared, attribute, parameter, self._engine)

    def _unknown_argument(self, attribute: Attribute, block: Block, shape: Shape) -> Violation | None:
        name, parameter = attribute.name, shape.arguments.get(attribute.name)
        if parameter and parameter.releases.includes(self._engine):
            return None
        if not parameter and (shape.other_arguments or shape.has_schema) and name not in shape.reserved_arguments:
            return None
        message = f"A `{block.type}` block has no argument `{name}`."
        violation = Violation(attribute.name_place, message, "Unsupported argument", unknown_part=attribute.place)
        if parameter:
            what = f"the argument `{name}` in a `{block.type}` block"
            return violation._replace(message=missing_from(self._engine, parameter.releases, what))
        if name in shape.blocks:
            return violation._replace(message=f"{message} It is a block, so write `{name} {{ ... }}` without the `=`.")
        if block.type == "dynamic":
            return violation._replace(message=f"{message} Arguments of the generated block go inside `content`.")
        return violation.suggesting(name, shape.arguments.keys() - block.attributes.keys())

    def _dynamic_blocks(self, block: Block) -> Iterator[Violation]:
        """Yield the mistakes in the `dynamic` blocks at or under a block that belongs to a schema."""
        if block.type != "dynamic":
            for inner in block.blocks:
                yield from self._dynamic_blocks(inner)
            return
        contents = [content.place for content in block.nested("content")]
        for violation in self.block(block, DYNAMIC):
            is_in_content = any(content.start < violation.place.start < content.end for content in contents)
            if is_in_content and violation.inside_dynamic is None:
                violation = violation._replace(inside_dynamic=block.attributes.get("for_each"))
            yield violation


def _wrong_number_of_labels(block: Block, shape: Shape) -> Violation:
    example = " ".join([block.type, *(f'"{label.upper()}"' for label in shape.labels), "{"])
    takes = counted(len(shape.labels), "label") if shape.labels else "no label"
    message = f"A `{block.type}` block takes {takes}, but this one has {len(block.labels)}. Write `{example}`."
    if len(block.labels) > len(shape.labels):
        return Violation(block.header_place, message, f"Extraneous label for {block.type}")
    return Violation(block.header_place, message, f"Missing {shape.labels[len(block.labels)]} for {block.type}")


def _invalid_labels(block: Block, shape: Shape) -> Iterator[Violation]:
    if block.type == "provider":
        yield from provider_name_violations(block.labels[0], block.header_place)
    elif "name" in shape.labels:
        for role, label in zip(shape.labels, block.labels, strict=True):
            if not is_identifier(label):
                message = (
                    f"`{label}` cannot be the {role} of a `{block.type}` block. It must start with a letter or an "
                    "underscore, and hold only letters, digits, underscores and dashes."
                )
                yield Violation(block.header_place, message, f"Invalid {block.type} {role}")


def _missing_arguments(block: Block, shape: Shape) -> Iterator[Violation]:
    for name, parameter in shape.arguments.items():
        if parameter.is_required and name not in block.attributes:
            message = f"This `{block.type}` block lacks the argument `{name}`, which is required. Add it."
            yield Violation(block.header_place, message, "Missing required argument")
