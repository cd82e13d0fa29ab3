"""Provides the module instance in which `terraform validate` is imitated: it has no inputs, and nothing is planned."""

import re

from tfkeys.config.addresses import RESOURCE_KINDS
from tfkeys.config.module import attributes_of
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.provider_blocks import provider_name, required_release
from tfkeys.evaluation.scopes import Module, RootFacts, Scope
from tfkeys.evaluation.worlds import Validation

_READS_FILES = re.compile(r"file\w*\s*\(")
_READS_WORKSPACE = re.compile(r"(?:terraform|tofu)\W+workspace")


@memoised
def validation_scope(module: Module) -> Scope:
    """Return the instance in which to check a module as `terraform validate` would.

    All its callers share one, unless the module depends on files, the workspace or the root's provider releases.
    """
    shared = module.shared_scope
    differs = _reads_files(shared) or _reads_workspace(shared) or has_other_releases(module)
    return own_validation(module) if differs else shared


@memoised
def has_other_releases(module: Module) -> bool:
    """Return whether the calling root makes a module use other provider releases or schemas than it would by itself."""
    alone = module.shared_scope.module
    if module.plan.catalog is not alone.plan.catalog:
        return True
    return any(required_release(module, name) != required_release(alone, name) for name in _providers_used(alone))


@memoised
def _providers_used(module: Module) -> tuple[str, ...]:
    resources = [address for kind in RESOURCE_KINDS for address in module.definitions.of_kind(kind)]
    names = {provider_name(module.declared_block(address)).partition(".")[0] for address in resources}
    return tuple(sorted(names))


@memoised
def own_validation(module: Module) -> Scope:
    """Return an instance for validating a module that sees its root's files, paths and workspace, and so is not
    shared.
    """
    plan = module.plan
    setup = plan.setup._replace(folder=module.folder, facts=RootFacts(plan.memo))
    return plan.variant(Validation(module), setup=setup).root


def reads_workspace(module: Module) -> bool:
    return _reads_workspace(module.shared_scope)


# With the scope for their only argument, these two are kept between edits.
@memoised
def _reads_workspace(shared: Scope) -> bool:
    return _mentions(shared, "workspace", _READS_WORKSPACE)


@memoised
def _reads_files(shared: Scope) -> bool:
    return _mentions(shared, "file", _READS_FILES)


def _mentions(shared: Scope, word: str, pattern: re.Pattern[str]) -> bool:
    """Return whether an expression in a module matches a pattern. `word` is in every match, and quicker to find."""
    found = shared.module.definitions.by_address.values()
    texts = [attribute.text for definition in found for attribute in attributes_of(definition)]
    return any(pattern.search(text) for text in texts if word in text)
