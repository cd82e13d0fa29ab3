"""Finds version constraints that cannot be met: on the engine, or on a provider that several modules require."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tfkeys.config.engine_choice import FIRST_WITH_LANGUAGE_BLOCK, engine_constraints
from tfkeys.config.versions import newest_allowed, oldest_allowed
from tfkeys.engines import OLDEST, TERRAFORM, TOFU, Engine
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.provider_blocks import VersionRequirement, requirements_in
from tfkeys.evaluation.scopes import Module, Scope
from tfkeys.syntax.outline import Attribute
from tfkeys.validation.language.blocks import engine_title
from tfkeys.validation.violation import Violation
from tfkeys.values.errors import ErrorKind

_KIND = ErrorKind.UNMET_VERSION
_ERROR_NAME = "Unsupported Terraform Core version"


@memoised
def version_violations(root: Module) -> tuple[tuple[Module, Violation], ...]:
    """Return the Terraform and provider version constraints that cannot be met, each with the module that has it."""
    modules = [module for module in all_modules(root) if module.definitions.is_complete]
    return *_of_the_engine(modules, root.plan.engine), *_of_providers(modules)


@memoised
def _engine_constraints(shared: Scope) -> tuple[tuple[Attribute, str], ...]:
    engine = shared.plan.engine
    reads_language = engine.product == TOFU and (
        engine.version >= FIRST_WITH_LANGUAGE_BLOCK or engine.version_is_assumed
    )
    attributes = engine_constraints(shared.module.definitions.settings, reads_language)
    written = [(attribute, attribute.text.strip('"')) for attribute in attributes]
    # Unlike for a provider, `~> 1` sets no upper limit for the engine.
    return tuple([(attribute, re.sub(r"~>(?=\s*\d+\s*(?:,|$))", ">=", text)) for attribute, text in written])


def _of_the_engine(modules: list[Module], engine: Engine) -> Iterator[tuple[Module, Violation]]:
    # A pin on a release that is older than tfkeys knows is judged as the oldest that it does know.
    if engine.version == OLDEST[TERRAFORM]:
        return
    major, minor, patch = engine.version
    # A name such as `terraform-1.15` stands for its whole series.
    in_use = f"{major}.{minor}.{patch}" if patch else f"~> {major}.{minor}.0"
    accepted: dict[str, Attribute] = {}
    for module in modules:
        for attribute, constraint in _engine_constraints(module.shared_scope):
            related = None
            if not engine.version_is_assumed and _conflict(constraint, in_use):
                used = engine_title(engine) + (f".{patch}" if patch else "")
                message = f"This constraint does not allow {used}, which the root is planned with."
                message += " Change the constraint, or plan with a release that it allows."
            elif _conflict(constraint, "< 2"):
                message = "No release meets this constraint. Correct it."
            elif other := next((other for other in accepted if _conflict(constraint, other)), None):
                message = f"No release meets both this constraint and `{other}`. Widen one of the two."
                related = accepted[other].place, "the other constraint is here"
            else:
                accepted.setdefault(constraint, attribute)
                continue
            violation = Violation(attribute.value_place, message, _ERROR_NAME, _KIND, related=related)
            yield module, violation._replace(called=module if module.parent else None)


def _of_providers(modules: list[Module]) -> Iterator[tuple[Module, Violation]]:
    by_source: dict[str, list[VersionRequirement]] = {}
    for module in modules:
        for requirement in requirements_in(module.shared_scope):
            accepted = by_source.setdefault(requirement.source, [])
            against = next(
                (other for other in (requirement, *accepted) if _conflict(requirement.constraint, other.constraint)),
                None,
            )
            if against is None:
                accepted.append(requirement)
                continue
            message = f"No release of {requirement.source} meets `{requirement.constraint}`"
            message += (
                ". Correct it."
                if against is requirement
                else f" and also `{against.constraint}`. Widen one of the two."
            )
            related = None if against is requirement else (against.attribute.place, "the other constraint is here")
            error_name = "Failed to query available provider packages"
            yield (
                module,
                Violation(
                    requirement.attribute.value_place,
                    message,
                    error_name,
                    _KIND,
                    related=related,
                    called=module if module.parent else None,
                ),
            )


@lru_cache(maxsize=1024)
def _conflict(*constraints: str) -> bool:
    oldest, newest = oldest_allowed(constraints), newest_allowed(constraints)
    return oldest is not None and newest is not None and oldest > newest
