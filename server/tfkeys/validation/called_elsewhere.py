"""Whether a folder that nothing here calls, and so is taken as a root, may be a module for other repositories."""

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
    definitions, inputs = root.module.definitions, root.plan.inputs
    if definitions.has_backend or definitions.of_kind(AddressKind.PROVIDER):
        return False
    unset = [it for it in definitions.variables if inputs.get(it.name) is None]
    if any("default" not in root.module.declared_block(it).attributes for it in unset):
        return True
    return len(unset) == len(definitions.variables) and (is_laid_out_as_a_module(root) or _lacks_a_provider_block(root))


def is_reusable_module(root: Scope) -> bool:
    """Whether nobody plans it by itself: it is given no inputs, and it cannot or is not meant to run alone."""
    is_given_inputs = any(root.plan.inputs.get(it.name) is not None for it in root.module.definitions.variables)
    if is_given_inputs or not may_be_called_elsewhere(root):
        return False
    return is_laid_out_as_a_module(root) or _lacks_a_provider_block(root)


def is_laid_out_as_a_module(root: Scope) -> bool:
    """Whether it lies below `modules/`, or in a folder that is named as the registry names a module's repository."""
    return is_kept_with_modules(root.module.folder) or bool(_PUBLISHED.fullmatch(os.path.basename(root.module.folder)))


def _lacks_a_provider_block(root: Scope) -> bool:
    modules = list(all_modules(root.module))
    types = (it.type for module in modules for it in module.definitions.of_kind(AddressKind.RESOURCE))
    needs_one = any(type_.partition("_")[0] not in _NEED_NO_CONFIGURATION for type_ in types)
    return needs_one and not any(module.definitions.of_kind(AddressKind.PROVIDER) for module in modules)
