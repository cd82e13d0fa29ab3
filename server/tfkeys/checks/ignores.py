"""Reads and applies the comments `# tfkeys-ignore: CODE reason` and `# tfkeys-ignore-file: CODE reason`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from tfkeys.checks.model import Finding, Ignore, Texts, locate, note
from tfkeys.config.settings import nearest
from tfkeys.rules import RULES
from tfkeys.rules.notes import FRAGILE_INPUT, UNUSED_IGNORE
from tfkeys.syntax.lines import Lines
from tfkeys.syntax.nodes import Literal, walk
from tfkeys.syntax.outline import Attribute, SourceFile
from tfkeys.syntax.places import Span
from tfkeys.syntax.scanner import skip_space

_COMMENT = re.compile(r"(?:#|//)[ \t]*tfkeys-ignore(-file)?\b:?[ \t]*([\w-]*(?:[ \t]*,[ \t]*[\w-]+)*)")


def ignore_comment(code: str) -> str:
    return f"# tfkeys-ignore: {code} reason"


def ignores_in(file: SourceFile, texts: Texts) -> list[Ignore]:
    """Return the `tfkeys-ignore` comments of a file, one entry for each rule that they name."""
    if "tfkeys-ignore" not in file.text or file.path.endswith(".json"):
        return []
    found = []
    attributes = sorted(file.body.all_attributes(), key=_value_start)
    for match in _COMMENT.finditer(file.text):
        before = bisect_right(attributes, match.start(), key=_value_start)
        if before and _is_in_string(attributes[before - 1], match.start()):
            continue
        comment = locate(texts, Span(file.path, *match.span()))
        # On a line of its own, it covers the next line of code.
        covered = comment.line
        if not comment.text[: comment.column - 1].strip():
            covered = texts.lines(file.path).position(skip_space(file.text, match.start()))[0] + 1
        lines = None if match[1] else lines_with_heredocs(file, texts.lines(file.path), covered)
        found += [Ignore(comment, code.strip(), lines) for code in match[2].split(",")]
    return found


def lines_with_heredocs(file: SourceFile, lines: Lines, line: int) -> range:
    """Return the range of a line, widened to the whole heredoc that it opens or lies in.

    No comment can go inside that range.
    """
    first = last = line
    for attribute in file.body.all_attributes():
        if "<<" not in attribute.text:
            continue
        for node in walk(attribute.tree):
            if attribute.text.startswith("<<", node.start):
                start, end = (lines.position(offset)[0] + 1 for offset in attribute.place_of(node).span[1:])
                first, last = (min(first, start), max(last, end)) if start <= line <= end else (first, last)
    return range(first, last + 1)


def _value_start(attribute: Attribute) -> int:
    return attribute.anchor.offset + attribute.value_start


def _is_in_string(attribute: Attribute, offset: int) -> bool:
    within = offset - _value_start(attribute)
    return within < len(attribute.text) and any(
        isinstance(node, Literal) and node.start <= within < node.end for node in walk(attribute.tree)
    )


def apply_ignores(findings: Iterable[Finding], ignores: Sequence[Ignore]) -> tuple[list[Finding], list[Finding]]:
    """Apply ignore comments.

    Return the findings that remain, and an `unused-ignore` finding for each comment that hid none.
    """
    by_place: dict[tuple[str, str, int | None], list[Ignore]] = {}
    for ignore in ignores:
        for line in ignore.lines or [None]:
            by_place.setdefault((ignore.code, ignore.comment.path, line), []).append(ignore)
    kept, used = [], set()
    for finding in findings:
        marked = filter(None, (finding.blame, finding.site, finding.call))
        places = [(finding.code, at.path, line) for at in marked for line in (at.line, None)]
        covering = [ignore for place in places for ignore in by_place.get(place, ())]
        used.update(covering)
        if not covering:
            kept.append(finding)
    # Only an editor looks for these hints, and only when it has the time.
    used.update(ignore for ignore in ignores if ignore.code == FRAGILE_INPUT.code)
    silenced = {ignore.comment.path for ignore in ignores if ignore.code == UNUSED_IGNORE.code}
    unused = [ignore for ignore in dict.fromkeys(ignores) if ignore not in used and ignore.comment.path not in silenced]
    return kept, [note(UNUSED_IGNORE, _why_unused(ignore), ignore.comment) for ignore in unused]


def _why_unused(ignore: Ignore) -> str:
    if not ignore.code:
        return f"This ignore comment names no rule. Write it as `{ignore_comment('CODE')}`."
    if ignore.code not in RULES:
        return f"This ignore comment names {ignore.code!r}, which is not a rule{nearest(ignore.code, RULES)}"
    where = "in this file" if ignore.lines is None else "on the line that it covers"
    return f"This ignore comment does nothing, because there is no {ignore.code} finding {where}. Remove it."
