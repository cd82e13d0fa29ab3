"""Measuring all the facts about edits of one resource type."""

from collections import defaultdict
from collections.abc import Iterator

from tfkeys.providers import schema
from tfkeys.providers.schema import IN_PLACE, ON_CHANGE, ON_UPDATE, REPLACES, VARIES, BlockSchema, Field
from tools.provider_table.changes.effects import Effects, Facts
from tools.provider_table.changes.outline import Outline
from tools.provider_table.changes.planning import EditPlanner, PlannedEdit, ResourceType
from tools.provider_table.changes.spellings import measure_spellings
from tools.provider_table.changes.starting_values import StartingValues
from tools.provider_table.changes.unknowns import Unknowns
from tools.provider_table.samples import Path

ABOUT_EDITS = (*schema.EDITS, ON_UPDATE, schema.DEFAULT, schema.SPELLINGS, schema.OLDER_SDK)
# Where a provider merges a resource's own tags or labels with the defaults of the provider block: the attribute
# that gets the fact, all the attributes that hold the result, and the names that the resource's own argument has.
_MERGED = (
    ("tags_all", ("tags_all",), ("tags",)),
    ("terraform_labels", ("terraform_labels", "effective_labels"), ("labels", "resource_labels", "user_labels")),
)


def measure_changes(provider: str, root: BlockSchema, resource: ResourceType, starting: StartingValues) -> BlockSchema:
    """Return the block with its facts about edits. Raises Refused if no configuration plans on its own state."""
    outline = Outline(root)
    planner = EditPlanner(outline, resource)
    if not planner.prepare(starting):
        raise planner.last_refusal
    groups = planner.accepted_groups(outline.arguments)
    facts: Facts = defaultdict(dict, Effects(planner, groups).measure())
    unknowns = Unknowns(planner)
    for group in groups:
        unknowns.update(group, [path for path in group if facts[path].get(ON_CHANGE) in (IN_PLACE, VARIES)])
    for name, trial in _changes_of_defaults(planner):
        facts[name,][ON_CHANGE] = REPLACES if trial.replacing else IN_PLACE
        if not trial.replacing:
            unknowns.record(trial, [name])
    for path, outcome in unknowns.facts().items():
        facts[path][ON_UPDATE] = outcome
    for path, names in measure_spellings(planner, groups, provider).items():
        facts[path][schema.SPELLINGS] = list(names)
    if resource.is_older_sdk:
        facts["id",][schema.OLDER_SDK] = "older"
    return with_facts(outline, facts)


def _changes_of_defaults(planner: EditPlanner) -> Iterator[tuple[str, PlannedEdit]]:
    """Plan on a state that holds one more default tag or label than the provider block has now."""
    for name, merged, owns in _MERGED:
        own = next((own for own in owns if (own,) in planner.types), None)
        if own and all(attribute in planner.root.fields for attribute in merged):
            written = planner.firsts([(own,)])
            unchanged = planner.edit(written, written)
            if unchanged is None:
                continue
            drift = {attribute: (unchanged.state[attribute] or {}) | {"default": "sample"} for attribute in merged}
            trial = planner.edit(written, written, drift)
            if trial and trial.changes((name,)):
                yield name, trial


def with_facts(outline: Outline, facts: Facts) -> BlockSchema:
    """Return the type with these facts about edits in place of those that it had."""

    def rebuilt(field: Field, path: Path) -> Field:
        path = outline.probed_at(path, field)
        kept = {key: outcome for key, outcome in field.facts.items() if key not in ABOUT_EDITS}
        field = field._replace(facts=kept | facts.get(path, {}))
        return field._replace(content=block(field.content, path)) if isinstance(field.content, BlockSchema) else field

    def block(content: BlockSchema, path: Path) -> BlockSchema:
        return BlockSchema({name: rebuilt(field, (*path, name)) for name, field in content.fields.items()})

    return block(outline.root, ())
