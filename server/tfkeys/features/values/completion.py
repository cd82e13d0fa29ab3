"""Finds the attributes and keys that really exist after `each.value.` or `local.config["`, with their values."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from tfkeys.config.addresses import RESOURCE_KINDS
from tfkeys.config.deployments import Deployment
from tfkeys.config.references import BUILT_IN_NAMES, target_in
from tfkeys.evaluation.expressions.access import OTHER_ATTRIBUTES
from tfkeys.evaluation.instances import STAND_IN_NAME
from tfkeys.features.analysis import Analysis
from tfkeys.features.values.evaluations import (
    MAX_EVALUATIONS,
    Evaluation,
    LoopHeader,
    attribute_at,
    deployment_labels,
    in_loops,
)
from tfkeys.syntax.nodes import Name
from tfkeys.syntax.quoting import is_name, quoted
from tfkeys.syntax.references import dotted_names
from tfkeys.syntax.unfinished import UnfinishedStep, open_loops, unfinished_step
from tfkeys.values.cases import leaves
from tfkeys.values.display import cut, one_line
from tfkeys.values.unresolved import blocked
from tfkeys.values.value import Value
from tfkeys.wording import some_of

_MAX_KEYS = 500
_MAX_VALUES = 3


class Completion(NamedTuple):
    key: str
    # What to write, in place of the file's text from `start` to `end`.
    text: str
    start: int
    end: int
    # Such as `3`, or `dev: 1 · prod: 3` where the environments differ.
    values: str
    # Such as "missing in dev". Empty for a key that is always there.
    caveat: str


class Completions(NamedTuple):
    items: Sequence[Completion] = ()
    # Whether there are more keys than these, so that an editor must ask again as the user types.
    is_partial: bool = False


# For each deployment, the parts of each value that the reference has there.
_PartsByDeployment = dict[Deployment, list[Mapping[str, Value]]]


def completions_at(analysis: Analysis, path: str, offset: int) -> Completions:
    """Return the attributes and keys that can follow the reference being typed at an offset of a file."""
    snapshot = analysis._snapshot
    found = attribute_at(snapshot, path, offset)
    if found is None:
        return Completions()
    text, start = found.attribute.text, found.attribute.value_place.span.start
    step = unfinished_step(text, offset - start)
    if step is None:
        return Completions()
    loops = [LoopHeader(*header) for header in open_loops(text, offset - start)]
    parts: _PartsByDeployment = {}
    for deployment, evaluations in found.evaluations(snapshot):
        turns = (turn for evaluation in evaluations for turn in in_loops(evaluation, loops))
        for turn in islice(turns, MAX_EVALUATIONS):
            if not _is_left_to_other_servers(step, turn):
                parts.setdefault(deployment, []).extend(_parts_of(turn.value_of(step.reference)))
    parts = {deployment: alternatives for deployment, alternatives in parts.items() if alternatives}
    keys = sorted({key for alternatives in parts.values() for by_key in alternatives for key in by_key})
    file_text, opener_at = analysis.lines(path).text, start + step.start
    if is_partial := len(keys) > _MAX_KEYS:
        typed = file_text[opener_at + len(step.opener) : offset].lower()
        keys = [key for key in keys if typed in key.lower()][:_MAX_KEYS]
    labels = deployment_labels(list(parts))
    items = [
        Completion(
            key, *_edit(key, file_text, opener_at, offset), _values(key, parts, labels), _caveat(key, parts, labels)
        )
        for key in keys
    ]
    return Completions(items, is_partial)


def _is_left_to_other_servers(step: UnfinishedStep, evaluation: Evaluation) -> bool:
    """Return whether terraform-ls completes this already, as it does after `var.`, `each.` or a resource's name."""
    root, reference = dotted_names(step.reference)[0], step.reference
    if root in evaluation.elements:
        return isinstance(reference, Name) and evaluation.elements[root].is_pair
    if root in BUILT_IN_NAMES or (target := target_in(reference)) is None:
        return True
    is_instance = target.address.kind in RESOURCE_KINDS and dotted_names(reference)[-1] == target.address.name
    return is_instance and step.opener == "." and len(target.rest) <= 1


def _parts_of(value: Value) -> Iterator[Mapping[str, Value]]:
    """Yield the keys and values of each object that a value may be.

    A sensitive value yields none, since its keys are secret.
    """
    if value.marks:
        return
    for case in leaves(value):
        if case.marks:
            continue
        if isinstance(case.data, dict):
            yield {key: part for key, part in case.data.items() if key != OTHER_ATTRIBUTES and STAND_IN_NAME not in key}
        elif case.unresolved and case.kind == "object":
            yield {name: blocked(type_, case) for name, type_ in case.type.attributes.items()}


def _edit(key: str, text: str, opener_at: int, offset: int) -> tuple[str, int, int]:
    """Return the text and the range that complete a key.

    A key that is not a plain name replaces the dot with `["key"]`.
    """
    if text[opener_at] == ".":
        return (key, opener_at + 1, offset) if is_name(key) else (f"[{quoted(key)}]", opener_at, offset)
    # An editor may have closed the quote and the bracket already.
    closed = next(len(closer) for closer in ('"]', '"', "]", "") if text.startswith(closer, offset))
    return f"{quoted(key)[1:]}]", opener_at + 2, offset + closed


def _values(key: str, parts: _PartsByDeployment, labels: Mapping[Deployment, str]) -> str:
    by_values: dict[str, list[str]] = {}
    for deployment, alternatives in parts.items():
        if values := _distinct([by_key[key] for by_key in alternatives if key in by_key]):
            by_values.setdefault(values, []).append(labels[deployment])
    if len(by_values) == 1:
        return next(iter(by_values))
    return " · ".join(f"{some_of(names, 2)}: {values}" for values, names in by_values.items())


def _distinct(values: Sequence[Value]) -> str:
    texts: dict[str, None] = {}
    for value in values:
        texts[one_line(value)] = None
        if len(texts) > _MAX_VALUES:
            return cut(", ".join([*list(texts)[:_MAX_VALUES], "…"]))
    return cut(", ".join(texts))


def _caveat(key: str, parts: _PartsByDeployment, labels: Mapping[Deployment, str]) -> str:
    lacking = [labels[deployment] for deployment, found in parts.items() if not any(key in by_key for by_key in found)]
    if lacking:
        return f"missing in {some_of(lacking)}"
    return "" if all(key in by_key for found in parts.values() for by_key in found) else "missing in some elements"
