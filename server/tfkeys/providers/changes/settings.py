"""What a resource inherits from its `provider` block, such as `default_tags`, `default_labels` and `project`."""

from collections.abc import Iterator

from tfkeys.providers.bodies import conformed
from tfkeys.providers.changes.model import ArgumentChange, Effect
from tfkeys.providers.request import Body, Request
from tfkeys.providers.schema import IGNORED, IN_PLACE, ON_CHANGE, ON_REMOVE, REPLACES, BlockSchema
from tfkeys.values.marks import deep_unmarked
from tfkeys.values.sameness import Sameness, sameness
from tfkeys.values.types import STRING
from tfkeys.values.value import NULL, Value, object_value

# By the attribute that holds the merged result: the names that a resource's own tags or labels have.
MERGED_INTO = {"tags_all": ("tags",), "terraform_labels": ("labels", "resource_labels", "user_labels")}
_NO_TAGS = object_value({})
# Before release 6, the aws provider looks for each resource in the provider block's region. If that changes, the
# refresh finds none of them, and the plan creates them anew. Only the services that have no regions are spared.
_REGION_OF_THE_PROVIDER = "provider's region"
_WITHOUT_REGIONS = ("aws_cloudfront_", "aws_iam_", "aws_organizations_", "aws_route53_record", "aws_route53_zone")


def inherited(request: Request, block: BlockSchema | None) -> dict[str, Value]:
    """Return what the `provider` block gives a resource, by the attribute that takes it.

    For `tags_all` and `terraform_labels` that is the defaults which the resource does not override. For an argument
    such as `project` or `region` it is the provider's setting, unless the resource has its own.
    """
    provider, found = request.provider.configuration(), {}
    if not block:
        return {}
    for name, field in block.fields.items():
        if name in MERGED_INTO:
            own = next(filter(None, map(request.body.argument, MERGED_INTO[name])), NULL)
            found[name] = _not_overridden(_defaults(provider) if provider else _NO_TAGS, own)
        elif field.setting and (request.body.argument(name) or NULL).is_null:
            found[name] = deep_unmarked((provider and provider.argument(field.setting)) or NULL)
    is_aws_before_6 = request.provider.name == "aws" and (request.provider.version or (6,)) < (6,)
    if is_aws_before_6 and provider and not request.type_name.startswith(_WITHOUT_REGIONS):
        found[_REGION_OF_THE_PROVIDER] = deep_unmarked(provider.argument("region") or NULL)
    return found


def inherited_changes(block: BlockSchema, old: dict[str, Value], new: dict[str, Value]) -> Iterator[ArgumentChange]:
    """Yield what an edit of the `provider` block does to a resource, given what it inherited before and after."""
    for name in old.keys() & new.keys():
        if name == _REGION_OF_THE_PROVIDER:
            if not old[name].is_null and not new[name].is_null and sameness(old[name], new[name]) is Sameness.DIFFERENT:
                yield ArgumentChange(name, Effect.NONE, Effect.REPLACE)
            continue
        verdict = _verdict(block, name)
        outcome = sameness(old[name], new[name])
        if verdict == IGNORED or outcome is Sameness.SAME:
            continue
        # A setting that is not written may come from the environment, with the very value that is written now.
        is_certain = outcome is Sameness.DIFFERENT and not old[name].is_null and not new[name].is_null
        surely = {REPLACES: Effect.REPLACE, IN_PLACE: Effect.UPDATE}.get(str(verdict), Effect.NONE)
        at_most = Effect.UPDATE if verdict == IN_PLACE else Effect.REPLACE
        yield ArgumentChange(name, surely if is_certain else Effect.NONE, at_most)


def _verdict(block: BlockSchema, name: str) -> str | None:
    field = block.fields[name]
    if name not in MERGED_INTO:
        # A setting that changes is planned like an argument that is taken out: the state and the setting disagree.
        return field.effect_of(ON_REMOVE)
    # Where no probe changed a default, it does what a change of the resource's own tags or labels does.
    candidates = [field, *(block.fields[own] for own in MERGED_INTO[name] if own in block.fields)]
    return next(filter(None, (candidate.effect_of(ON_CHANGE) for candidate in candidates)), None)


def _defaults(provider: Body) -> Value:
    if "default_tags" not in provider.block_names():
        return _as_tags(provider.argument("default_labels"))
    blocks = provider.blocks("default_tags")
    if isinstance(blocks, Value):
        return deep_unmarked(blocks)
    tags = _as_tags(blocks[0].argument("tags") if blocks else None)
    ignoring = provider.blocks("ignore_tags") if "ignore_tags" in provider.block_names() else ()
    if isinstance(ignoring, Value) or not ignoring or tags.unresolved:
        return tags
    keys, prefixes = (_texts(ignoring[0].argument(name)) for name in ("keys", "key_prefixes"))
    return object_value(
        {key: tag for key, tag in tags.data.items() if key not in keys and not key.startswith(prefixes)}
    )


def _texts(collection: Value | None) -> tuple[str, ...]:
    return tuple(item.data for item in (collection or NULL).parts if isinstance(item.data, str))


def _as_tags(given: Value | None) -> Value:
    """Return tags as an object of strings with no nulls, or as they are if tfkeys does not have their keys."""
    tags = deep_unmarked(given or NULL)
    if not isinstance(tags.data, dict):
        return tags if tags.unresolved else _NO_TAGS
    present = {key: tag for key, tag in tags.data.items() if not tag.is_null}
    return object_value({key: tag if tag.unresolved else conformed(tag, STRING, key) for key, tag in present.items()})


def _not_overridden(defaults: Value, own: Value) -> Value:
    overridden = _as_tags(own)
    if defaults.unresolved or overridden.unresolved:
        return defaults
    return object_value({key: tag for key, tag in defaults.data.items() if key not in overridden.data})
