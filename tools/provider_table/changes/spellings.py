"""Finding the spellings that a provider takes for one value, such as a JSON document in two layouts."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfkeys.values.types import STRING
from tools.provider_table.changes.configurations import Written
from tools.provider_table.changes.planning import EditPlanner
from tools.provider_table.changes.realistic import leaf_kind, shaped
from tools.provider_table.samples import Path


class _Sample(NamedTuple):
    """A value, the same value in another spelling, and another value in that spelling."""

    first: Any
    respelled: Any
    other: Any


def _policy(actions: list[str], resource: Any) -> str:
    statement = {"Effect": "Allow", "Action": actions, "Resource": resource}
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]})


_LINK = "projects/telltale-project/global/networks/"
# Each name is a key of `tfkeys.providers.changes.spellings.SPELLINGS`, which says what it means.
_SAMPLES = {
    "case": _Sample("sample", "SAMPLE", "OTHER"),
    "json": _Sample('{"a":"one","b":1}', '{ "b": 1,\n "a": "one" }', '{ "b": 1,\n "a": "two" }'),
    "policy": _Sample(_policy(["s:A", "s:B"], "*"), _policy(["s:B", "s:A"], ["*"]), _policy(["s:C", "s:A"], ["*"])),
    "space": _Sample("sample", "sample\n", "other\n"),
    "dot": _Sample("sample.example", "sample.example.", "other.example."),
    "location": _Sample("westeurope", "West Europe", "North Europe"),
    "link": _Sample(f"{_LINK}sample", f"https://www.googleapis.com/compute/v1/{_LINK}sample", f"{_LINK}other"),
    "name": _Sample(f"{_LINK}sample", "sample", "other"),
    "duration": _Sample("60s", "1m0s", "2m0s"),
    "quantity": _Sample("1Gi", "1024Mi", "2048Mi"),
}
_ONLY_FOR = {
    "policy": ("aws",),
    "location": ("azurerm",),
    "link": ("google",),
    "name": ("google",),
    "duration": ("google", "kubernetes"),
    "quantity": ("kubernetes",),
}


def measure_spellings(planner: EditPlanner, groups: list[list[Path]], provider: str) -> dict[Path, list[str]]:
    """Return the names of the respellings that change nothing, for each argument that has any."""
    found: dict[Path, list[str]] = defaultdict(list)
    for group in groups:
        if planner.outline.is_huge:
            # Each plan of all its nested blocks takes a second.
            group = [path for path in group if len(path) == 1]
        rich = planner.firsts(group)
        texts = [path for path in group if leaf_kind(planner.types[path]) == "string"]
        for name, sample in _SAMPLES.items():
            if provider not in _ONLY_FOR.get(name, (provider,)):
                continue
            samples = {path: _samples_for(planner, path, name, sample) for path in texts}
            for path in _respelled(planner, rich, {path: sample for path, sample in samples.items() if sample}):
                found[path].append(name)
        lists = {path: _reordered(planner, path) for path in group if planner.types[path].kind == "list"}
        for path in _respelled(planner, rich, lists):
            found[path].append("order")
    return found


def _samples_for(planner: EditPlanner, path: Path, name: str, sample: _Sample) -> _Sample | None:
    type_ = planner.types[path]
    first, second = (shaped(STRING, path[-1], planner.values.pairs.get(path), side) for side in (0, 1))
    if name == "json" and first.startswith(('{"', "[")):
        # The provider may parse only documents of this shape.
        sample = _Sample(first, *(json.dumps(json.loads(text), indent=1) for text in (first, second)))
    elif name == "case":
        sample = _Sample(first, first.swapcase(), second.swapcase()) if first != first.swapcase() else sample
    elif path in planner.values.choices:
        return None
    return _Sample(*(shaped(type_, path[-1], (text, text), 0) for text in sample))


def _reordered(planner: EditPlanner, path: Path) -> _Sample:
    first, second = planner.firsts([path])[path], planner.seconds([path])[path]
    return _Sample(first + second, second + first, second)


def _respelled(planner: EditPlanner, rich: Written, samples: dict[Path, _Sample]) -> Iterator[Path]:
    """Yield the arguments whose respelling changes nothing, although another value in that spelling does."""

    def unchanged(paths: list[Path], side: int) -> Iterator[Path]:
        if not paths:
            return
        before, after = ({**rich, **{path: samples[path][at] for path in paths}} for at in (0, side))
        trial = planner.edit(before, after)
        if trial is None:
            for part in planner.split(paths):
                yield from unchanged(part, side)
        else:
            yield from (path for path in paths if not trial.changes(path))

    for paths in _rounds(planner, list(samples)):
        for path in list(unchanged(paths, 1)):
            # Each is confirmed alone, since a respelled neighbour may have made the provider disregard it.
            if not list(unchanged([path], 2)) and list(unchanged([path], 1)):
                yield path


def _rounds(planner: EditPlanner, paths: list[Path]) -> Iterator[list[Path]]:
    """Yield groups with at most one argument of each set, since any change to an element hides the others."""
    by_set: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        by_set[planner.outline.enclosing_set(path) or path].append(path)
    for position in range(min(max(map(len, by_set.values()), default=0), 8)):
        yield sorted(inside[position] for inside in by_set.values() if position < len(inside))
