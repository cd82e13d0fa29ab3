"""Evaluates references to resources, data sources and ephemeral resources."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from tfkeys.config.addresses import Address, Key
from tfkeys.engines import Behaviour
from tfkeys.evaluation import instances
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.deployed import pending
from tfkeys.evaluation.deployed.changes import Action, change_of
from tfkeys.evaluation.deployed.differences import ignored_by
from tfkeys.evaluation.deployed.prior_files import attribute_of_file, with_packed_files
from tfkeys.evaluation.expressions.access import OTHER_ATTRIBUTES
from tfkeys.evaluation.memo import memoised, memoised_value
from tfkeys.evaluation.provider_blocks import provider_block_of, provider_name
from tfkeys.evaluation.requests import attribute_origin, request_for, schema_type
from tfkeys.evaluation.scopes import Scope
from tfkeys.evaluation.worlds import Applied, OnTopOf, Simulated
from tfkeys.providers.changes.regions import attribute_from_region
from tfkeys.providers.changes.spellings import keeps_arguments_as_written
from tfkeys.providers.changes.updates import AfterUpdate, with_kept_parts
from tfkeys.providers.request import Phase, Request
from tfkeys.syntax.outline import Block
from tfkeys.values.cases import either
from tfkeys.values.convert import convert
from tfkeys.values.errors import EvalError
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.terms import Term, derived_term, identified, if_known_at_plan, term
from tfkeys.values.types import ANY
from tfkeys.values.unresolved import traced
from tfkeys.values.value import Marks, Value, object_value, opaque, unknown


@memoised_value
def resource_value(scope: Scope, address: Address, only: str | None) -> Value:
    """Return the value of a reference to a resource, with all its instances.

    With `only`, each has just that attribute.
    """
    block = scope.module.declared_block(address)
    marks = None
    if block.type == "ephemeral":
        cause = Cause(CauseKind.MARKED, f"{address} is ephemeral", block.header_place, name=str(address))
        marks = Marks(ephemeral=cause)
    if scope.plan.is_validation:
        return _as_validated(scope, address, block, only).marked(marks)

    def value_of(key: Key) -> Value:
        if only is None and key is not None:
            return _whole_instance(scope, address, key).marked(marks)
        return ResourceInstance(scope, address, key, block).value(only).marked(marks)

    # A new tag on these instances must not put the keys of a `for_each` over them in doubt.
    return instances.gathered(scope, address, value_of, is_known_by_name=only is None and block.type == "resource")


@memoised
def _whole_instance(scope: Scope, address: Address, key: Key) -> Value:
    """Return one instance of a repeated resource with all its attributes.

    That is costly, so it is cached apart from the other instances, which an edit may not concern.
    """
    return ResourceInstance(scope, address, key, scope.module.declared_block(address)).value(None)


def _as_validated(scope: Scope, address: Address, block: Block, only: str | None) -> Value:
    """Return the value of a resource as `terraform validate` sees it, which is unknown.

    Newer releases know the types of its attributes if it has no `count` or `for_each`.
    """
    plan = scope.plan
    if not plan.engine.has(Behaviour.VALIDATES_RESOURCE_TYPES) or instances.repetition(block, plan.engine):
        return unknown(ANY, instances.VALIDATION)
    type_ = schema_type(scope, address)
    if type_ is None or (only and only not in type_.names):
        # Terraform has a type here that we lack, so nothing may fail for the lack of one.
        return opaque(ANY, instances.VALIDATION)
    types = type_.attributes
    return object_value({name: unknown(types[name], instances.VALIDATION) for name in ([only] if only else types)})


class ResourceInstance:
    """One instance of a resource, as its provider would plan it."""

    def __init__(self, scope: Scope, address: Address, key: Key, block: Block) -> None:
        self._scope = scope
        self._address = address
        self._key = key
        self._block = block
        self._catalog = scope.plan.catalog
        self._wait = None if block.type == "resource" else pending.deferral(scope, address, key)
        self._change = change_of(scope, address, key)

    def value(self, only: str | None) -> Value:
        scope, wait = self._scope, self._wait
        if self._block.type == "resource":
            phase = Phase.CREATE if self._change.surely >= Action.REPLACE else Phase.EXISTS
        else:
            phase = Phase.DEFERRED if wait else Phase.READ
        request = request_for(scope, self._address, self._key, phase, self._origin)
        if only and self._catalog.lacks_attribute(request, only):
            # With all that it does have, the reference fails and can say what there is.
            only = None
        wanted = [only] if only else self._catalog.attribute_names(request)
        if wanted is None:
            wanted = ["id", "arn", *request.body.argument_names(), *request.body.block_names(), OTHER_ATTRIBUTES]
        elif not (only or self._catalog.trusts_other_releases or self._catalog.has_every_attribute(request)):
            wanted = [*wanted, OTHER_ATTRIBUTES]
        if isinstance(scope.plan.world, Simulated):
            simulation = scope.plan.world.simulation
            planned, instance = partial(self._catalog.attribute, request), (scope, self._address, self._key)
            return object_value({name: simulation.attribute(*instance, name, planned) for name in wanted})
        return object_value({name: self._attribute(request, name) for name in wanted})

    def _attribute(self, request: Request, name: str) -> Value:
        wait = self._wait
        if request.phase is Phase.EXISTS:
            value = self._of_existing(request, name)
        elif request.phase is Phase.READ:
            value = self._as_read(request, name)
        else:
            value = self._catalog.attribute(request, name)
        if wait and wait.conditional_on:
            value = either(wait.conditional_on, (value, self._as_read(request._replace(phase=Phase.READ), name)), wait)
        if value.flags and (written := self._block.attributes.get(name)):
            return traced(value, Cause(CauseKind.ATTRIBUTE, f"{self._address} takes it as {name}", written.name_place))
        return value

    def _as_read(self, request: Request, name: str) -> Value:
        """Return an attribute of a data source that is read during the plan.

        If its arguments have not changed, it is assumed to give what it gave before. One that reads a local file gives
        that file's present contents.
        """
        value = self._catalog.attribute(request, name)
        if value.wholly_known:
            return value
        plan = self._scope.plan
        if isinstance(plan.world, OnTopOf | Applied) and (read := attribute_of_file(plan.files, request, name)):
            return read.marked(value.marks)
        is_between_revisions = plan.is_symbolic and isinstance(plan.world, OnTopOf | Applied)
        if is_between_revisions and (read := attribute_from_region(request, name)):
            return read
        if plan.is_symbolic:
            from tfkeys.providers.changes.policy_documents import policy_term

            identity = policy_term(request, name) or term(_query_term(self._scope, self._address, self._key), name)
            if is_between_revisions:
                identity = with_packed_files(identity, plan.files, request, name)
            return _with_identity(value, identity)
        is_asked_anew = any(difference.is_certain for difference in self._change.differences)
        return value if is_asked_anew else self._deployed(name, value) or value

    def _deployed(self, name: str, like: Value) -> Value | None:
        prior, origin = self._scope.plan.prior, self._change.origin
        return prior.attribute(origin, name, like) if prior and origin else None

    def _typed(self, request: Request, name: str, value: Value) -> Value:
        """Return the value that gives an attribute its type.

        For one of no fixed type, that is its value in a creation plan.

        Plain JSON from a state does not show that type.
        """
        if value.type != ANY:
            return value
        return self._catalog.attribute(request._replace(phase=Phase.CREATE), name).unmarked().marked(value.marks)

    def _of_existing(self, request: Request, name: str) -> Value:
        change = self._change
        value = kept = self._catalog.attribute(request, name)
        if change.origin is None and change.at_most is not Action.CREATE:
            return self._as_applied(request, name, value) if isinstance(self._scope.plan.world, Applied) else value
        changed = [difference.name for difference in change.differences]
        is_ignored = any(path[:1] in ((), (name,)) for path in ignored_by(self._block, request))
        if name not in changed and (is_ignored or not value.wholly_known):
            # What `ignore_changes` names keeps its deployed value, even if the new one is unknown.
            fallback = opaque(value.type, self._origin(CauseKind.EXISTING, name)) if is_ignored else value
            kept = self._deployed(name, self._typed(request, name, value)) or fallback.marked(value.marks)
        elif name in changed and name in request.body.block_names() and (deployed := self._deployed(name, value)):
            kept = with_kept_parts(self._catalog.block_of(request), name, value, deployed, changed)
        if change.at_most is Action.NONE:
            return kept
        created = self._catalog.attribute(request._replace(phase=Phase.CREATE), name)
        condition = change.condition(self._scope.address_of(self._address, self._key))
        if changed and not is_ignored and name not in (*changed, *self._block.attributes):
            certain = [difference.name for difference in change.differences if difference.is_certain]
            if certain and self._catalog.after_update(request, name, certain) is AfterUpdate.UNKNOWN:
                return created
            if self._catalog.after_update(request, name, changed) is not AfterUpdate.KEPT:
                if change.at_most is Action.UPDATE:
                    condition = Cause(CauseKind.EXISTING, f"whether the update of {self._address} keeps its {name}")
                return either(condition, (created, kept), change)
        return kept if change.at_most is Action.UPDATE else either(condition, (created, kept), change)

    def _as_applied(self, request: Request, name: str, value: Value) -> Value:
        """Return an attribute's value after apply, if it follows from the configuration, such as an id that is the
        name.

        Otherwise return a missing value with a symbol that identifies it, so that two plans can still be compared.
        """
        if value.unresolved and name not in self._block.attributes:
            from tfkeys.providers.identifiers import spelled

            created = self._catalog.attribute(request._replace(phase=Phase.CREATE), name)
            if created.wholly_known and keeps_arguments_as_written(request.provider):
                return created
            own, version = partial(self._of_existing, request), request.provider.version
            if found := spelled(request.type_name, name, own, lambda *_: value, version):
                return found.unmarked().marked(value.marks)
        instance = self._scope.address_of(self._address, self._key)
        id_of = request.type_name if name == "id" and not instance.has_stand_in else ""
        return _with_identity(value, term(instance, name)._replace(id_of=id_of))

    def _origin(self, kind: CauseKind, path: str) -> Cause:
        cause = attribute_origin(self._scope, self._address, kind, path)
        cause.key = self._key
        if kind is not CauseKind.COMPUTED:
            return cause
        if self._wait:
            message = f"{self._address} is read during apply, so its {path} is unknown"
            return Cause(CauseKind.DEFERRED, message, cause.place, self._wait.cause, cause.subject, cause.name)
        if self._change.origin and self._change.reason:
            verb = "updated" if Action.UPDATE in (self._change.surely, self._change.at_most) else "replaced"
            cause.message += f": it {'is' if self._change.surely else 'may be'} {verb}, since {self._change.reason}"
        return cause


def _with_identity(value: Value, identity: Term) -> Value:
    return identified(value, identity, if_known_at_plan)


@memoised
def _query_term(scope: Scope, address: Address, key: Key) -> Term:
    """Make a symbol for a data source's result, equal for all data sources with the same type, provider and
    arguments.
    """
    arguments = dict(BlockBody.of(scope, address, key).values())
    # A provider has the same name with or without a `provider` block, so adding a block changes no data source.
    configured = provider_block_of(scope.module, address)
    provider = configured[1].name if configured else provider_name(scope.module.declared_block(address))
    asked = derived_term((address.type, provider, sorted(arguments)), (arguments[name] for name in sorted(arguments)))
    return asked or term(id(scope), address, key)


def as_recorded(planned: Value, recorded: Any) -> Value:
    """Convert an attribute from a state's JSON into a value, with the type and sensitivity of its planned value."""
    value = from_plain(recorded)
    with suppress(EvalError):
        value = convert(value, planned.type)
    return value.marked(planned.marks)
