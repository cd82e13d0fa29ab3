"""Which arguments of a deployed resource are updated in place, and which attributes keep their values then."""

from collections.abc import Collection
from enum import Enum, auto

from tfkeys.providers import schema
from tfkeys.providers.changes.rules import replaces_nearly_always
from tfkeys.providers.request import Body, Request
from tfkeys.providers.schema import BLOCK, COMPUTED, ON_ADD, ON_CHANGE, ON_UPDATE, BlockSchema, Field
from tfkeys.values.provenance import CauseKind
from tfkeys.values.value import NULL, Value


class AfterUpdate(Enum):
    """An attribute that the configuration does not set, in the plan of an update in place."""

    KEPT = auto()
    UNKNOWN = auto()


# By type: an argument, and the attributes that an update makes unknown only while that argument is true.
_ONLY_WHEN_TRUE = {
    "aws_lambda_function": ("publish", ("version", "qualified_arn", "qualified_invoke_arn")),
    "aws_launch_template": ("update_default_version", ("default_version",)),
    "aws_lex_bot": ("create_version", ("version",)),
    "aws_lex_intent": ("create_version", ("version",)),
    "aws_lex_slot_type": ("create_version", ("version",)),
    "aws_sfn_state_machine": ("publish", ("state_machine_version_arn",)),
}
# Types that compare a file, or ask the cloud, to decide whether these attributes become unknown.
_DECIDED_ELSEWHERE = {
    "aws_acm_certificate": ("pending_renewal",),
    "aws_instance": ("launch_template",),
    "azurerm_resource_group_template_deployment": ("output_content",),
    "google_apigee_api": ("meta_data", "latest_revision_id", "revision"),
    "google_apigee_sharedflow": ("meta_data", "latest_revision_id", "revision"),
    "google_endpoints_service": ("config_id",),
    "google_storage_bucket_object": ("md5hash", "crc32c", "generation"),
}


def forces_replacement(request: Request, block: BlockSchema | None, path: str) -> bool | None:
    """Return whether any other value of an argument would replace the resource.

    Return None if that is unknown, or varies.

    `path` may lead into nested blocks, as `root_block_device.encrypted` does.
    """
    field = block.field_at(path) if block else None
    if field is None:
        return None
    verdict = field.facts.get(ON_CHANGE)
    if verdict == schema.REPLACES or replaces_nearly_always(request.type_name, path):
        # A computed argument that is not written has whatever value the cloud chose, which may be the new one.
        is_left_to_the_cloud = COMPUTED in field.flags and field.default is None and not _is_set(request.body, path)
        return None if is_left_to_the_cloud else True
    return False if verdict == schema.IN_PLACE else None


def _is_set(body: Body, path: str) -> bool:
    """Return whether the argument or block is surely written, in every block on the way to it."""
    name, _, rest = path.partition(".")
    if name not in body.block_names():
        return not rest and not (body.argument(name) or NULL).is_null
    blocks = body.blocks(name)
    return not isinstance(blocks, Value) and bool(blocks) and all(not rest or _is_set(one, rest) for one in blocks)


def between_releases(
    earlier: BlockSchema, later: BlockSchema, done: dict[tuple[BlockSchema, BlockSchema], BlockSchema] | None = None
) -> BlockSchema:
    """Return a resource's schema for a provider release between two measured ones, marking facts they disagree on as
    disputed.

    An argument that could not be updated in the earlier release may have become updatable after the user's.
    """
    done = {} if done is None else done
    if (earlier, later) not in done:
        fields = dict(later.fields)
        for name in fields.keys() & earlier.fields.keys():
            old, new = earlier.fields[name], fields[name]
            if isinstance(old.content, BlockSchema) and isinstance(new.content, BlockSchema):
                new = new._replace(content=between_releases(old.content, new.content, done))
            disputed = [kind for kind in schema.EDITS if _disagree(old.effect_of(kind), new.effect_of(kind))]
            fields[name] = new._replace(facts={**new.facts, **dict.fromkeys(disputed, schema.DISPUTED)})
        done[earlier, later] = BlockSchema(fields)
    return done[earlier, later]


def _disagree(first: str | None, second: str | None) -> bool:
    return (
        None not in (first, second)
        and schema.IGNORED not in (first, second)
        and (first == schema.REPLACES) != (second == schema.REPLACES)
    )


def after_update(
    request: Request, block: BlockSchema | None, name: str, changed: Collection[str]
) -> AfterUpdate | None:
    """Return what an attribute becomes when the arguments `changed` are updated in place, or None if not known."""
    field = block.fields.get(name) if block else None
    if block is None or field is None:
        return AfterUpdate.KEPT if name == "id" else None
    if COMPUTED not in field.flags and BLOCK not in field.flags:
        return AfterUpdate.KEPT
    if name in _DECIDED_ELSEWHERE.get(request.type_name, ()):
        return None
    switch, attributes = _ONLY_WHEN_TRUE.get(request.type_name, ("", ()))
    if name not in attributes:
        return _measured(block, field, name, changed, is_switched_on=False)
    setting = request.body.argument(switch) or NULL
    if setting.unresolved:
        return None
    if setting.data not in (True, "true"):
        return AfterUpdate.KEPT
    return _measured(block, field, name, changed, is_switched_on=True)


def _measured(
    block: BlockSchema, field: Field, name: str, changed: Collection[str], is_switched_on: bool
) -> AfterUpdate | None:
    are_all_measured = all(_is_measured(block, other) for other in changed)
    match field.facts.get(ON_UPDATE):
        case schema.KEPT:
            return AfterUpdate.KEPT
        case schema.UNKNOWN if are_all_measured:
            return AfterUpdate.UNKNOWN
        case [schema.AFTER, unknown, varying]:
            # The probes set the switch in some plans and not in others, which is why they saw the outcome vary.
            if any(other in unknown or (is_switched_on and other in varying) for other in changed):
                return AfterUpdate.UNKNOWN
            if are_all_measured and not any(other in varying for other in changed):
                return AfterUpdate.KEPT
        case None if name == "id" or block.is_older_sdk:
            # The older SDK keeps every attribute, unless the type has code that says otherwise.
            return AfterUpdate.KEPT
    return None


def _is_measured(block: BlockSchema, name: str) -> bool:
    facts = block.fields[name].facts if name in block.fields else {}
    return ON_CHANGE in facts or ON_ADD in facts or name == "timeouts"


def with_kept_parts(
    block: BlockSchema | None, name: str, planned: Value, deployed: Value, changed: Collection[str]
) -> Value:
    """Return edited nested blocks with the computed attributes that the update keeps, as they are deployed.

    An example is `vpc_config[0].cluster_security_group_id` of an EKS cluster whose `public_access_cidrs` change.
    """
    if block is None or name not in block.fields:
        return planned
    return _with_kept_parts(block, block.fields[name], planned, deployed, changed)


def _with_kept_parts(
    block: BlockSchema, field: Field, planned: Value, deployed: Value, changed: Collection[str]
) -> Value:
    if (
        not isinstance(field.content, BlockSchema)
        or field.nesting in ("set", "map")
        or planned.unresolved
        or type(planned.data) is not type(deployed.data)
    ):
        return planned
    if isinstance(planned.data, tuple):
        # Blocks beyond those that are deployed are new, and keep nothing.
        pairs = zip(planned.data, deployed.data, strict=False)
        kept = [_with_kept_parts(block, field, new, old, changed) for new, old in pairs]
        return planned.with_parts([*kept, *planned.data[len(kept) :]])
    if not isinstance(planned.data, dict):
        return planned
    parts = []
    for name, part in planned.data.items():
        inner, old = field.content.fields.get(name), deployed.data.get(name)
        if inner is None or old is None:
            parts.append(part)
        elif (
            COMPUTED in inner.flags
            and part.is_opaque
            and part.data.cause.kind is CauseKind.EXISTING
            and not part.data.term
        ):
            is_kept = _measured(block, inner, "", changed, is_switched_on=False) is AfterUpdate.KEPT
            parts.append(old.marked(part.marks) if is_kept else part)
        else:
            parts.append(_with_kept_parts(block, inner, part, old, changed))
    return planned.with_parts(parts)
