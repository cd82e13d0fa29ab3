"""The formats of `tfkeys diff`. Scripts depend on the JSON fields: add, but never rename or remove."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from tfkeys.cli.completeness import gaps_as_json, incomplete_headline
from tfkeys.cli.formats.json import dumps, position
from tfkeys.cli.terminal import Line, inert, show
from tfkeys.features.data import Deployment, Location, counted, shown, some_of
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
_LOSSES = {"destroy", "replace"}
_MAX_NAMES = 4
# GitHub drops a job summary of more than 1 MiB.
_MAX_MARKDOWN_LINES = 2_000
_MAX_MARKDOWN_WIDTH = 400


def deployment_title(deployment: Deployment) -> str:
    if deployment.unit:
        return shown(os.path.dirname(deployment.unit)) + (f":{deployment.entry}" if deployment.entry else "")
    return shown(deployment.root) + (f":{deployment.name}" if deployment.name else "")


def deployment_fields(deployment: Deployment) -> dict[str, object]:
    return {"root": shown(deployment.root), "environment": deployment.name or None}


def _position(location: Location | None) -> dict[str, object]:
    return position(location) if location else dict.fromkeys(("file", "line", "column"))


def _json(diff: Diff, written: Sequence[MovedBlock], verbose: bool) -> None:
    changes = [
        {
            **deployment_fields(compared.deployment),
            "address": change.address,
            "action": change.action,
            "certain": change.certain,
            "same_as": change.same_as,
            "can_be_kept": change.can_be_kept,
            "why_not_kept": change.obstacle or None,
            "moved_from": change.moved_from,
            "reason": change.reason or None,
            "result_of": change.follows,
            "uncertain_because": change.doubt or None,
            **_position(change.location),
        }
        for compared in diff.deployments
        for change in compared.changes
    ]
    notes = [
        {
            **deployment_fields(compared.deployment),
            "kind": note.kind,
            "message": note.message,
            **_position(note.location),
        }
        for compared in diff.deployments
        for note in compared.notes
    ]
    blocks = [
        {"file": shown(moved.path), "from": moved.source, "to": moved.target, "written": moved in written}
        for moved in (*written, *diff.blocks)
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


def _text(diff: Diff, written: Sequence[MovedBlock], verbose: bool) -> None:
    if headline := _headline(diff):
        show([[(headline, "bold yellow")], ()])
    show([[(_totals(diff), "bold")], *([(sentence, "")] for sentence in _remarks(diff, written, verbose))])
    for title, lines in _sections(diff, verbose):
        show([(), [(title, "bold")], *([("  ", ""), *line] for line in lines)])


def _markdown(diff: Diff, written: Sequence[MovedBlock], verbose: bool) -> None:
    parts = ["### What this change does", _fenced([_totals(diff), *_remarks(diff, written, verbose)], "text")]
    if headline := _headline(diff):
        parts.insert(1, f"**{headline}**")
    room = _MAX_MARKDOWN_LINES
    for title, styled in _sections(diff, verbose):
        lines = ["".join(text for text, _ in line) for line in styled]
        if room > 0:
            parts.append(_fenced([f"@@ {title} @@", *lines[:room]], "diff"))
        room -= len(lines)
    if room < 0:
        parts.append(f"And {-room:,} more. `tfkeys diff` lists them all.")
    elif diff.blocks and len(diff.blocks) * 6 < room:
        blocks = (f"# {inert(shown(moved.path))}\n{moved.text}\n" for moved in diff.blocks)
        parts += ["#### The blocks that keep them", _fenced("\n".join(blocks).rstrip().split("\n"), "hcl")]
    print("\n\n".join(parts))


def _fenced(lines: Iterable[str], language: str) -> str:
    """Wrap lines in a Markdown code block whose fence is longer than any run of backticks, so that users' text
    stays text.
    """
    text = "\n".join(inert(line if language == "hcl" else line[:_MAX_MARKDOWN_WIDTH]).rstrip() for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _sections(diff: Diff, verbose: bool) -> Iterator[tuple[str, Sequence[Line]]]:
    """Yield a title and lines for each deployment, those that lose the most first, and then the notes.

    Deployments to which the change does just the same share one section.
    """
    alike: dict[tuple[Line, ...], list[DeploymentDiff]] = {}
    for deployment in sorted((found for found in diff.deployments if found.changes), key=_harm):
        alike.setdefault(tuple(map(tuple, _lines_of(deployment.changes, verbose))), []).append(deployment)
    for lines, deployments in alike.items():
        yield _names([found.deployment for found in deployments], verbose), lines
    if notes := list(_notes(diff, verbose)):
        yield "Notes", notes


def _harm(deployment: DeploymentDiff) -> tuple[bool, bool]:
    losses = [change for change in deployment.changes if change.action in _LOSSES]
    return not any(change.certain for change in losses), not losses


def _names(deployments: Sequence[Deployment], verbose: bool) -> str:
    # A full stop by itself is not recognisable as the name of a folder.
    titles = [re.sub(r"^\.(?=:|$)", "this folder", deployment_title(deployment)) for deployment in deployments]
    return some_of(titles, len(titles) if verbose else _MAX_NAMES)


def _lines_of(changes: Sequence[InstanceChange], verbose: bool) -> Iterator[Line]:
    ordered = sorted(changes, key=lambda change: list(_ACTIONS).index(change.action))
    by_doubt: dict[str, list[InstanceChange]] = {}
    for change in ordered:
        if change.certain:
            yield _line_of(change)
        else:
            by_doubt.setdefault(change.doubt, []).append(change)
    for doubt, uncertain in by_doubt.items():
        amounts = Counter(change.action for change in uncertain)
        effects = ", ".join(f"may {action} {amount:,}" for action, amount in amounts.items())
        style = "red" if amounts.keys() & _LOSSES else "yellow"
        yield [(f"? {len(uncertain):,} uncertain ({effects})", style), (f", because {doubt}", "")]
        # The doubt starts at a change that follows from no other.
        uncertain.sort(key=lambda change: change.follows is not None)
        yield from ([("    ", ""), *_line_of(change)] for change in (uncertain if verbose else uncertain[:1]))


def _line_of(change: InstanceChange) -> Line:
    sign, style = _ACTIONS[change.action]
    verb = f"{sign} {change.action:<7} " if change.certain else f"may {change.action} "
    details = "; ".join(_details(change))
    edit = change.edit if change.action == "replace" else None
    return [(verb, style), (change.address, ""), (details and f"  ({details})", "dim"), (_place(edit), "dim")]


def _details(change: InstanceChange) -> Iterator[str]:
    if change.moved_from:
        yield f"from {change.moved_from}"
    if change.same_as:
        way = "a moved block would keep it" if change.can_be_kept else f"no moved block helps: {change.obstacle}"
        yield f"same as {change.same_as}; {way}"
    elif change.reason:
        # A reason that quotes replace_triggered_by already starts with the address.
        names_its_source = change.follows is None or change.reason.startswith(f"{change.follows},")
        yield change.reason if names_its_source else f"{change.reason}, as a result of {change.follows}"


def _place(location: Location | None) -> str:
    return f"  {shown(location.path)}:{location.line}" if location else ""


def _notes(diff: Diff, verbose: bool) -> Iterator[Line]:
    """Yield one output line for each distinct note of a diff, naming its deployments where that is needed."""
    having: dict[tuple[str, str], list[Deployment]] = {}
    for deployment in diff.deployments:
        for note in deployment.notes:
            having.setdefault((note.message, _place(note.location)), []).append(deployment.deployment)
    for (message, place), deployments in having.items():
        names = f"  (in {_names(deployments, verbose)})" if len(diff.deployments) > 1 or not place else ""
        yield [("note: ", "cyan"), (message, ""), (place + names, "dim")]


def _totals(diff: Diff) -> str:
    certain: Counter[str] = Counter(change.action for change in diff.changes if change.certain)
    parts = [f"{certain[action]:,} to {action}" for action in _ACTIONS if certain[action]]
    if uncertain := [change for change in diff.changes if not change.certain]:
        losses = sum(change.action in _LOSSES for change in uncertain)
        parts.append(
            f"{len(uncertain):,} uncertain" + (f" (of which {losses:,} may destroy or replace)" if losses else "")
        )
    roots = counted(diff.roots, "root")
    if diff.roots_compared < diff.roots:
        roots = f"{diff.roots_compared:,} of {roots}"
        if diff.is_against_revision and not diff.failures:
            roots = f"the {roots} that the change reaches"
    if _headline(diff) or diff.has_accepted_gaps:
        return f"{', '.join(parts) or 'Nothing found'} in the part that was compared against {diff.against}, in {roots}"
    return f"{', '.join(parts) or 'No changes'} against {diff.against}, in {roots}"


def _remarks(diff: Diff, written: Sequence[MovedBlock], verbose: bool) -> Iterator[str]:
    for path, amount in Counter(moved.path for moved in written).items():
        yield f"Wrote {counted(amount, 'moved block')} to {shown(path)}."
    if diff.blocks:
        kept = counted(sum(change.can_be_kept for change in diff.changes), "instance")
        yield f"--write-moved would keep {kept}, with {counted(len(diff.blocks), 'moved block')}."
    doubts = Counter(
        (found.deployment, change.doubt) for found in diff.deployments for change in found.changes if change.doubt
    )
    if not verbose and any(amount > 1 for amount in doubts.values()):
        yield "Only the first uncertain change of each cause is listed. --verbose lists them all."


RENDERERS: dict[str, Callable[[Diff, Sequence[MovedBlock], bool], None]] = {
    "text": _text,
    "json": _json,
    "markdown": _markdown,
}
