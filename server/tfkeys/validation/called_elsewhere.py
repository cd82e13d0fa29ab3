"""Judges whether a folder that nothing here calls may be a module for other repositories, rather than a root."""

import os
import re

from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.scopes import Scope
from tfkeys.paths import is_kept_with_modules

_PUBLISHED = re.compile(r"terraform-(aws|azurerm|google|kubernetes|helm|oci|null|github|datadog|cloudflare)-[\w-]+")

# A root that uses only these has no need of a `provider` block.
_NEED_NO_CONFIGURATION = ("terraform", "null", "random", "time", "tls", "local", "external", "archive", "cloudinit")


def may_be_called_elsewhere(root: Scope) -> bool:
    """Return whether a folder that tfkeys treats as a root may really be a module that other repositories call."""
    definitions, inputs = root.module.definitions, root.plan.inputs
    if definitions.has_backend or definitions.of_kind(AddressKind.PROVIDER):
        return False
    unset = [variable for variable in definitions.variables if inputs.get(variable.name) is None]
    if any("default" not in root.module.declared_block(variable).attributes for variable in unset):
        return True
    return len(unset) == len(definitions.variables) and (is_laid_out_as_a_module(root) or _lacks_a_provider_block(root))


def is_reusable_module(root: Scope) -> bool:
    """Return whether a folder is a reusable module that nobody plans by itself: it has no inputs and cannot run
    alone.
    """
    is_given_inputs = any(
        root.plan.inputs.get(variable.name) is not None for variable in root.module.definitions.variables
    )
    if is_given_inputs or not may_be_called_elsewhere(root):
        return False
    return is_laid_out_as_a_module(root) or _lacks_a_provider_block(root)


def is_laid_out_as_a_module(root: Scope) -> bool:
    """Return whether a module lies below `modules/`, or in a folder named like `terraform-aws-NAME`."""
    return is_kept_with_modules(root.module.folder) or bool(_PUBLISHED.fullmatch(os.path.basename(root.module.folder)))


def _lacks_a_provider_block(root: Scope) -> bool:
    modules = list(all_modules(root.module))
    types = (resource.type for module in modules for resource in module.definitions.of_kind(AddressKind.RESOURCE))
    needs_one = any(type_.partition("_")[0] not in _NEED_NO_CONFIGURATION for type_ in types)
    return needs_one and not any(module.definitions.of_kind(AddressKind.PROVIDER) for module in modules)
