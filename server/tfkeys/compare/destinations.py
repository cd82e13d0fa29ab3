"""Edits that point a deployment somewhere else: at another state, account, project or region.

A comparison assumes that both revisions reach the same state and the same cloud. If the `key` of a backend or the
`subscription_id` of a provider changes, a plan may find nothing there and create everything anew. Only the cloud could
say, so these edits get a note.
"""

from collections.abc import Iterator, Mapping

from tfkeys.checks.model import Location, Texts, locate
from tfkeys.compare.instances import InstanceChanges
from tfkeys.compare.report import Note
from tfkeys.config.addresses import InstanceAddress
from tfkeys.evaluation.bodies import BlockBody
from tfkeys.evaluation.deployed.changes import arrivals
from tfkeys.evaluation.memo import memoised
from tfkeys.evaluation.plan import Plan, PlannedInstance
from tfkeys.evaluation.provider_blocks import provider_of
from tfkeys.evaluation.scopes import Scope
from tfkeys.syntax.outline import Block
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.value import Value
from tfkeys.wording import some_of

# The arguments of a `provider` block that choose where its resources are.
_OF_A_PROVIDER = ("region", "profile", "assume_role.0.role_arn", "project", "subscription_id", "tenant_id")
# The arguments of the common backends that choose the state.
_OF_A_BACKEND = (
    *("bucket", "key", "prefix", "workspace_key_prefix", "storage_account_name", "container_name"),
    *("path", "address", "organization", "name"),
)


def notes_on_destinations(changes: InstanceChanges, texts: Texts) -> Iterator[Note]:
    """Yield a note for a backend that names another state, and for each provider setting that names another place."""
    if changes.base is None:
        return
    old, new = _backend_of(changes.base.plan), _backend_of(changes.plan)
    if old and new and _state_named_by(old) != _state_named_by(new):
        message = (
            "the backend names another state. This report assumes that you migrate the state, as with "
            "`terraform init -migrate-state`. If the new state is empty, a plan creates everything anew"
        )
        yield Note("other-destination", message, locate(texts, new.header_place.span))
    for (setting, location), addresses in _redirected(changes, texts).items():
        message = (
            f"the provider's {setting.replace('.0.', '.')} changes for {some_of(addresses, 2)}. This report assumes "
            "that the provider still finds what is deployed, and that data sources give what they gave before. "
            "If not, a plan creates or replaces resources"
        )
        yield Note("other-destination", message, location)


def _backend_of(plan: Plan) -> Block | None:
    blocks = (inner for block in plan.root.module.definitions.settings for inner in block.blocks)
    return next((block for block in blocks if block.type in ("backend", "cloud")), None)


def _state_named_by(backend: Block) -> object:
    arguments = {argument.name: argument.text for argument in backend.all_attributes()}
    return backend.type, backend.labels, [arguments.get(name) for name in _OF_A_BACKEND]


def _redirected(changes: InstanceChanges, texts: Texts) -> Mapping[tuple[str, Location], list[str]]:
    """Return the resources that stay while a setting of their provider changes, by that setting and its block."""
    assert changes.base is not None
    found: dict[tuple[str, Location], list[str]] = {}
    # All the instances of a block share a provider, so one of them stands for the rest.
    staying: dict[InstanceAddress, tuple[InstanceAddress, InstanceAddress]] = {
        address.without_keys: (origin, address)
        for address, origin in arrivals(changes.plan).origins.items()
        if address in changes.declared and changes.is_compared(address)
    }
    for block, (origin, address) in staying.items():
        old, new = _provider_body(changes.base.instances[origin]), _provider_body(changes.declared[address])
        if old is None or new is None:
            continue
        before, after = _settings_of(old.scope, old.block), _settings_of(new.scope, new.block)
        # A setting that is written on one side only may come from the environment on the other, with the same value.
        for setting in (name for name in before if name in after):
            if sameness(before[setting], after[setting]) is Sameness.DIFFERENT:
                found.setdefault((setting, locate(texts, new.block.header_place.span)), []).append(str(block))
    return found


def _provider_body(instance: PlannedInstance) -> BlockBody | None:
    scope, block = instance.scope, instance.address.block
    body = provider_of(scope, block, scope.module.declared_block(block)).configuration()
    return body if isinstance(body, BlockBody) else None


@memoised
def _settings_of(scope: Scope, provider: Block) -> dict[str, Value]:
    written = BlockBody(scope, provider, {}).values()
    return {path: value for path, value in written if path in _OF_A_PROVIDER and not value.is_null}
