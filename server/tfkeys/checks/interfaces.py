"""Examines errors about something that a module does not declare, such as an argument or an output."""

from tfkeys.config.addresses import AddressKind
from tfkeys.config.module import is_local_source
from tfkeys.config.module_sources import request_of
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.scopes import Module, called_module
from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind


def module_that_lacks_it(error: PlanError) -> Module | None:
    """For an error about an unknown module argument or output, return the module that does not declare it.

    Otherwise None.
    """
    if error.kind is ErrorKind.UNKNOWN_ARGUMENT:
        called = called_module(error.scope.module, error.address)
        return called if isinstance(called, Module) else None
    subject = error.raised and error.raised.subject
    if error.kind is not ErrorKind.MISSING_ATTRIBUTE or subject is None or subject.kind != "object":
        return None
    _, *children = all_modules(error.scope.plan.root.module)
    names = set(subject.type.names)
    return next(
        (child for child in children if names == {o.name for o in child.definitions.of_kind(AddressKind.OUTPUT)}), None
    )


def missing_declaration(error: PlanError) -> tuple[str, str] | None:
    """Return the module's folder and what it fails to declare, to group the errors that one declaration would
    fix, or None.
    """
    if error.kind is ErrorKind.UNDECLARED:
        return error.scope.module.folder, error.detail
    called = module_that_lacks_it(error) if error.kind is ErrorKind.UNKNOWN_ARGUMENT else None
    return (called.folder, error.attribute.name) if called else None


def may_be_outdated(module: Module) -> bool:
    """Return whether tfkeys uses a cached or borrowed copy of this module, where `terraform init` might get a
    newer one.
    """
    request, plan = request_of(module.call_block), module.plan
    if request is None or is_local_source(request.source) or request.is_exact:
        return False
    own = plan.facts.installed_module([step.name for step in module.path])
    return own is None or plan.sources.locate(plan.setup.folder, own.folder) != module.folder
