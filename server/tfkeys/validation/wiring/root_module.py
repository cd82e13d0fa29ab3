"""Checks what applies only to a root module: its backend, and what its outputs may declare."""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.engines import TERRAFORM, Engine
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.scopes import Module
from tfkeys.syntax.outline import Block
from tfkeys.validation.called_elsewhere import may_be_called_elsewhere
from tfkeys.validation.language.blocks import block_violations, engine_title
from tfkeys.validation.language.constants import not_constant, unknown_during_init
from tfkeys.validation.language.table import (
    BACKENDS,
    COMMON_BACKEND_ARGUMENTS,
    EARLY_EVALUATION,
    NOWHERE,
    STATE_SETTINGS,
)
from tfkeys.validation.schemas.doubts import is_slip_for
from tfkeys.validation.violation import Violation, is_json
from tfkeys.values.errors import ErrorKind


@memoised
def root_violations(root: Module, engine: Engine) -> tuple[Violation, ...]:
    """Return the mistakes in a module's backend and outputs that are errors only in a root module."""
    settings = root.definitions.settings
    backends = [block for outer in settings for block in outer.blocks if block.type in ("backend", "cloud")]
    # Override files come last, and their backend replaces the one before.
    found = list(_of_backend(root, backends[-1], engine)) if backends and not is_json(backends[-1]) else []
    of_outputs = list(_of_outputs(root, engine))
    return tuple(found if of_outputs and may_be_called_elsewhere(root.plan.root) else found + of_outputs)


def _of_backend(root: Module, backend: Block, engine: Engine) -> Iterator[Violation]:
    name = "".join(backend.labels)
    if backend.type == "backend" and len(backend.labels) == 1 and not BACKENDS.get(name, NOWHERE).includes(engine):
        message = f"{engine_title(engine)} has no backend `{name}`."
        violation = Violation(backend.header_place, message, "Unsupported backend type", unknown_part=backend.place)
        available = [other for other, releases in BACKENDS.items() if releases.includes(engine)]
        yield violation.suggesting(name, available, 'backend "{}"')
        return
    if shape := STATE_SETTINGS.get((backend.type, name)):
        yield from block_violations(root.shared_scope, backend, shape, engine)
    yield from _misspelt_arguments(backend, name)
    for attribute in backend.all_attributes():
        if EARLY_EVALUATION.includes(engine):
            yield from unknown_during_init(attribute)
        elif refusal := not_constant(attribute, attribute.tree):
            advice = "To vary it, leave it out here and pass it with `init -backend-config`."
            yield refusal._replace(message=f"{refusal.message} {advice}")


def _misspelt_arguments(backend: Block, name: str) -> Iterator[Violation]:
    common = COMMON_BACKEND_ARGUMENTS.get(name, ())
    for written, attribute in backend.attributes.items():
        if written not in common and (meant := [other for other in common if is_slip_for(written, other)]):
            message = f"The backend `{name}` has no argument `{written}`."
            yield Violation(attribute.name_place, message, "Unsupported argument").suggesting(written, meant)


def _of_outputs(root: Module, engine: Engine) -> Iterator[Violation]:
    for output in map(root.declared_block, root.definitions.of_kind(AddressKind.OUTPUT)):
        if "ephemeral" in output.attributes and output.literal("ephemeral") is True:
            message = "An output of the root module cannot be ephemeral, because it is stored in the state. Remove it."
            place = output.attributes["ephemeral"].place
            yield Violation(place, message, "Ephemeral output not allowed", ErrorKind.MISPLACED_EPHEMERAL)
        if engine.product == TERRAFORM and (deprecated := output.attributes.get("deprecated")):
            message = "An output of the root module cannot be deprecated, because no caller would see the warning."
            yield Violation(deprecated.place, f"{message} Remove the argument.", "Root module output deprecated")
