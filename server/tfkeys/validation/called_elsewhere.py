"""Whether a folder that nothing here calls, and so is taken as a root, may be a module for other repositories."""

import os

from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.scopes import Scope

# A root that uses only these has no need of a `provider` block.
_NEED_NO_CONFIGURATION = ("terraform", "null", "random", "time", "tls", "local", "external", "archive", "cloudinit")


def may_be_called_elsewhere(root: Scope) -> bool:
    definitions, inputs = root.module.definitions, root.plan.inputs
    if definitions.has_backend or definitions.of_kind(AddressKind.PROVIDER):
        return False
    unset = [it for it in definitions.variables if inputs.get(it.name) is None]
    if any("default" not in root.module.declared_block(it).attributes for it in unset):
        return True
    return len(unset) == len(definitions.variables) and (_is_kept_with_modules(root) or _lacks_a_provider_block(root))


def _is_kept_with_modules(root: Scope) -> bool:
    return os.path.basename(os.path.dirname(root.module.folder)) == "modules"


def _lacks_a_provider_block(root: Scope) -> bool:
    modules = list(all_modules(root.module))
    types = (it.type for module in modules for it in module.definitions.of_kind(AddressKind.RESOURCE))
    needs_one = any(type_.partition("_")[0] not in _NEED_NO_CONFIGURATION for type_ in types)
    return needs_one and not any(module.definitions.of_kind(AddressKind.PROVIDER) for module in modules)
