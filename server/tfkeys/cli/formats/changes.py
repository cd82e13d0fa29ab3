"""The formats of `tfkeys diff`. Scripts depend on the JSON fields: add, but never rename or remove."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from tfkeys.cli.completeness import gaps_as_json, incomplete_headline
from tfkeys.cli.formats.json import dumps, position
from tfkeys.cli.terminal import Line, inert, show
from tfkeys.features.data import Deployment, Location, counted, shown
from tfkeys.features.diffing import DeploymentDiff, Diff, InstanceChange, MovedBlock

# The worst first. In Markdown, the sign gives the line its colour.
_ACTIONS = {
    "destroy": ("-", "red"),
    "replace": ("!", "red"),
    "forget": ("#", "yellow"),
    "create": ("+", "green"),
    "update": ("~", "yellow"),
    "move": (">", "cyan"),
}
# GitHub drops a job summary of more than 1 MiB.
_MAX_MARKDOWN_LINES = 2_000
_MAX_MARKDOWN_WIDTH = 400


def deployment_title(deployment: Deployment) -> str:
    if deployment.unit:
        return shown(os.path.dirname(deployment.unit))
    return shown(deployment.root) + (f":{deployment.name}" if deployment.name else "")


def deployment_fields(deployment: Deployment) -> dict[str, object]:
    return {"root": shown(deployment.root), "environment": deployment.name or None}


def _position(location: Location | None) -> dict[str, object]:
    return position(location) if location else dict.fromkeys(("file", "line", "column"))


def _json(diff: Diff, written: Sequence[MovedBlock]) -> None:
    changes = [
        {
            **deployment_fields(it.deployment),
            "address": change.address,
            "action": change.action,
            "certain": change.certain,
            "same_as": change.same_as,
            "can_be_kept": change.can_be_kept,
            "why_not_kept": change.obstacle or None,
            "moved_from": change.moved_from,
            "reason": change.reason or None,
            **_position(change.location),
        }
        for it in diff.deployments
        for change in it.changes
    ]
    notes = [
        {**deployment_fields(it.deployment), "kind": note.kind, "message": note.message, **_position(note.location)}
        for it in diff.deployments
        for note in it.notes
    ]
    blocks = [
        {"file": shown(it.path), "from": it.source, "to": it.target, "written": it in written}
        for it in (*written, *diff.blocks)
    ]
    summary = {
        "against": diff.against,
        "roots": diff.roots,
        "roots_compared": diff.roots_compared,
        "unread": diff.unread,
        "complete": not _headline(diff),
    }
    gaps = gaps_as_json(diff.gaps)
    print(dumps({"changes": changes, "notes": notes, "moved_blocks": blocks, "not_analysed": gaps, "summary": summary}))


def _headline(diff: Diff) -> str:
    return incomplete_headline(diff.gaps, diff.failures)


def _text(diff: Diff, written: Sequence[MovedBlock]) -> None:
    if headline := _headline(diff):
        show([[(headline, "bold yellow")], ()])
    for deployment in _with_news(diff):
        show([[(deployment_title(deployment.deployment), "bold")]])
        show([*([("  ", ""), *line] for line in _lines_of(deployment)), ()])
    show([[(_totals(diff), "bold")], *([(sentence, "")] for sentence in _remarks(diff, written))])


def _markdown(diff: Diff, written: Sequence[MovedBlock]) -> None:
    parts = ["### What this change does", _fenced([_totals(diff), *_remarks(diff, written)], "text")]
    if headline := _headline(diff):
        parts.insert(1, f"**{headline}**")
    room = _MAX_MARKDOWN_LINES
    for deployment in _with_news(diff):
        lines = ["".join(text for text, _ in line) for line in _lines_of(deployment)]
        if room > 0:
            parts.append(_fenced([f"@@ {deployment_title(deployment.deployment)} @@", *lines[:room]], "diff"))
        room -= len(lines)
    if room < 0:
        parts.append(f"And {-room:,} more. `tfkeys diff` lists them all.")
    elif diff.blocks and len(diff.blocks) * 6 < room:
        blocks = (f"# {inert(shown(it.path))}\n{it.text}\n" for it in diff.blocks)
        parts += ["#### The blocks that keep them", _fenced("\n".join(blocks).rstrip().split("\n"), "hcl")]
    print("\n\n".join(parts))


def _fenced(lines: Iterable[str], language: str) -> str:
    """Inside a fence, users' text stays text."""
    text = "\n".join(inert(it if language == "hcl" else it[:_MAX_MARKDOWN_WIDTH]).rstrip() for it in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _with_news(diff: Diff) -> list[DeploymentDiff]:
    return [it for it in diff.deployments if it.changes or it.notes]


def _lines_of(deployment: DeploymentDiff) -> Iterator[Line]:
    for change in sorted(deployment.changes, key=lambda it: (not it.certain, list(_ACTIONS).index(it.action))):
        sign, style = _ACTIONS[change.action]
        verb = change.action if change.certain else f"may {change.action}"
        details = "; ".join(_details(change))
        yield [(f"{sign} {verb:<7} ", style), (change.address, ""), (details and f"  ({details})", "dim")]
    for note in deployment.notes:
        where = f"  {shown(note.location.path)}:{note.location.line}" if note.location else ""
        yield [("note: ", "cyan"), (note.message, ""), (where, "dim")]


def _details(change: InstanceChange) -> Iterator[str]:
    if change.moved_from:
        yield f"from {change.moved_from}"
    if change.same_as:
        way = "a moved block would keep it" if change.can_be_kept else f"no moved block helps: {change.obstacle}"
        yield f"same as {change.same_as}; {way}"
    elif change.reason:
        yield change.reason


def _totals(diff: Diff) -> str:
    certain: Counter[str] = Counter(it.action for it in diff.changes if it.certain)
    parts = [f"{certain[action]:,} to {action}" for action in _ACTIONS if certain[action]]
    if uncertain := len(diff.changes) - certain.total():
        parts.append(f"{uncertain:,} uncertain")
    roots = counted(diff.roots, "root")
    if diff.roots_compared < diff.roots:
        roots = f"{diff.roots_compared:,} of {roots}"
        if diff.is_against_revision and not diff.failures:
            roots = f"the {roots} that the change reaches"
    if _headline(diff):
        return f"{', '.join(parts) or 'Nothing found'} in the part that was compared against {diff.against}, in {roots}"
    return f"{', '.join(parts) or 'No changes'} against {diff.against}, in {roots}"


def _remarks(diff: Diff, written: Sequence[MovedBlock]) -> Iterator[str]:
    for path, amount in Counter(it.path for it in written).items():
        yield f"Wrote {counted(amount, 'moved block')} to {shown(path)}."
    if diff.blocks:
        kept = counted(sum(it.can_be_kept for it in diff.changes), "instance")
        yield f"--write-moved would keep {kept}, with {counted(len(diff.blocks), 'moved block')}."
    yield from diff.unread
    yield "tfkeys reads no cloud, so it sees no drift."


RENDERERS: dict[str, Callable[[Diff, Sequence[MovedBlock]], None]] = {
    "text": _text,
    "json": _json,
    "markdown": _markdown,
}
