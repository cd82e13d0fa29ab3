"""Hold what tfkeys says about random edits against what the providers in the given mirrors plan for them.

The edits are unlike the probes that made the table: any arguments together, any of their choices, and several nested
blocks of one type. Exits 1 if tfkeys ever rules out a replacement that the provider plans.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from tfkeys.engines import parse_engine
from tfkeys.providers import table
from tfkeys.providers.bodies import ObjectBody
from tfkeys.providers.changes.comparison import EditedResource
from tfkeys.providers.changes.model import Effect
from tfkeys.providers.request import Phase, Provider, Request
from tfkeys.providers.schema import BlockSchema, Field
from tfkeys.values.plain import from_plain
from tfkeys.values.provenance import Cause
from tfkeys.values.value import Value
from tools.provider_table import offline
from tools.provider_table.changes.configurations import Configuration, items_of, wrapped
from tools.provider_table.changes.outline import Outline
from tools.provider_table.changes.planning import EditPlanner
from tools.provider_table.changes.realistic import shaped
from tools.provider_table.changes.starting_values import starting_values
from tools.provider_table.plugin import Plugin, PluginResource
from tools.provider_table.release import Release, parse_with_releases, running
from tools.provider_table.samples import Path, is_required

HIDDEN_REPLACEMENT = "hides a replacement"


class _Written(NamedTuple):
    """A configuration, as the provider's comparison reads it."""

    block: BlockSchema
    given: Configuration
    settings: dict[str, str]

    def written(self, name: str) -> Value:
        return from_plain(_as_written(self.block.fields[name], self.given[name]))

    def planned(self, name: str) -> Value:
        return from_plain(self.settings.get(self.block.fields[name].setting or ""))


def _as_written(field: Field, given: Any) -> Any:
    if not isinstance(field.content, BlockSchema):
        return given
    fields = field.content.fields
    items = [{name: _as_written(fields[name], part) for name, part in item.items()} for item in items_of(field, given)]
    return [{name: part for name, part in item.items() if part is not None} for item in items] or None


def _random_edit(planner: EditPlanner, chance: random.Random) -> tuple[Path, Configuration, Configuration]:
    """Return a path, and two configurations that differ only there."""
    outline = planner.outline

    def random_value(path: Path) -> Any:
        kept_as_is = path in planner.least or outline.fields[path].content.has_any
        choices = [] if kept_as_is else planner.values.choices.get(path, [])
        pair = (chance.choice(choices),) * 2 if choices else planner.values.pairs.get(path)
        return shaped(planner.types[path], path[-1], pair, chance.randrange(2))

    target = chance.choice(outline.arguments + outline.blocks)
    near = [path for path in outline.arguments if path[0] == target[0] and len(path) <= len(target) + 1]
    chosen = chance.sample(outline.arguments, min(len(outline.arguments), 4)) + chance.sample(near, len(near) // 2)
    field = outline.fields[target]
    written = {path: random_value(path) for path in chosen}
    before = planner.configuration(written | {target: random_value(target) if target in planner.types else True})
    after = parent = deepcopy(before)
    for length in range(1, len(target)):
        parent = items_of(outline.fields[target[:length]], parent[target[length - 1]])[0]
    if not is_required(field) and chance.random() < 0.4:
        parent[target[-1]] = field.nothing
    elif target in planner.types:
        parent[target[-1]] = random_value(target)
    elif field.max_items != 1 and field.nesting in ("list", "set"):
        (first,) = items_of(field, parent[target[-1]])
        inside = [name for name in first if first[name] is not None and (*target, name) in planner.types]
        second = first | {name: random_value((*target, name)) for name in inside}
        parent[target[-1]] = wrapped(field, [first, second] if second != first else [first])
    return (target, before, after) if chance.random() < 0.5 else (target, after, before)


def verdicts(release: Release, plugin: Plugin, type_name: str, edits: int, seed: int) -> Iterator[tuple[str, str]]:
    """Yield how tfkeys did on each random edit of a type that the provider accepts, and a description of the edit."""
    block = table.load(release.name, "resource", type_name, release.version)
    assert block is not None
    planner = EditPlanner(Outline(block), PluginResource(plugin, type_name))
    if planner.outline.is_huge or not planner.outline.arguments or not planner.prepare(starting_values(type_name)):
        return
    provider = Provider(release.name, "hashicorp", release.version, lambda: None)
    request = Request(
        "resource", type_name, Phase.CREATE, ObjectBody({}), provider, parse_engine("terraform-1.15"), Cause
    )
    chance, settings = random.Random(f"{type_name} {seed}"), offline.TELLTALES.get(release.name, {})
    for _ in range(edits):
        path, before, after = _random_edit(planner, chance)
        trial = planner.plan_between(before, after) if before != after else None
        if trial is None:
            continue
        real = Effect.REPLACE if trial.replacing else Effect.UPDATE if trial.changes(path[:1]) else Effect.NONE
        old, new = _Written(block, before, settings), _Written(block, after, settings)
        changes = EditedResource(request, block, old, new).changes(path[0])
        surely = max((change.surely for change in changes), default=Effect.NONE)
        at_most = max((change.at_most for change in changes), default=Effect.NONE)
        values = [_as_written(block.fields[path[0]], side[path[0]]) for side in (before, after)]
        yield (
            _verdict(real, surely, at_most),
            f"{type_name} {'.'.join(path)} is {real.name}: {values[0]} -> {values[1]}",
        )


def _verdict(real: Effect, surely: Effect, at_most: Effect) -> str:
    """Judge only the replacement. Whether there is an update at all often rests on the state, which is made up here."""
    if at_most < Effect.REPLACE:
        return HIDDEN_REPLACEMENT if real is Effect.REPLACE else "right"
    if surely < Effect.REPLACE:
        return "uncertain"
    return "right" if real is Effect.REPLACE else "false replacement"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.provider_table.verify", description=__doc__)
    parser.add_argument("--types", default="", help="a regular expression that chooses the resource types")
    parser.add_argument("--edits", default=10, type=int, help="how many edits to try for each type")
    parser.add_argument("--seed", default=0, type=int)
    options, releases = parse_with_releases(parser)
    hidden = 0
    for release in (release for release in releases if release.version in table.releases(release.name)):
        counts: Counter[str] = Counter()
        with running(release, options.terraform) as (schema, plugin):
            for name in (name for mode, name in schema.types if mode == "resource" and re.search(options.types, name)):
                for verdict, description in verdicts(release, plugin, name, options.edits, options.seed):
                    counts[verdict] += 1
                    if verdict not in ("right", "uncertain"):
                        print(f"  {verdict}: {description}")
        print(f"{release.name} {release.number}: {dict(counts.most_common())}", flush=True)
        hidden += counts[HIDDEN_REPLACEMENT]
    return int(hidden > 0)


if __name__ == "__main__":
    sys.exit(main())
