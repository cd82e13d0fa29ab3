"""Shows as diagnostics the problems that keep a check from being complete, since a pop-up message goes away."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from tfkeys.features.analysis import Analysis
from tfkeys.features.data import NOT_ANALYSED, Finding, Location, is_config_file
from tfkeys.features.obstacles import Obstacle, first_file_of

_VSCODE_SETTINGS = os.path.join(".vscode", "settings.json")


def as_findings(obstacles: Iterable[Obstacle], analysis: Analysis, open_files: Collection[str]) -> list[Finding]:
    """Return findings that show the user, in their files, what kept the check from being complete."""
    by_message: dict[str, list[Obstacle]] = {}
    for obstacle in obstacles:
        by_message.setdefault(obstacle.message, []).append(obstacle)
    return [
        Finding(NOT_ANALYSED.code, "error" if alike[0].root else "warning", message, line, line)
        for message, alike in by_message.items()
        for line in (_whole_line(analysis, place) for place in _places(alike, analysis, open_files))
    ]


def _places(alike: Sequence[Obstacle], analysis: Analysis, open_files: Collection[str]) -> list[Location]:
    """Choose where to show a problem that blocks the check: at its setting, else in the open files it affects,
    else any file.
    """
    if written := alike[0].location or next(_in_editor_settings(alike[0].setting, analysis), None):
        return [written]
    roots = [obstacle.root for obstacle in alike if obstacle.root] or analysis.roots
    code = [path for path in open_files if is_config_file(os.path.basename(path))]
    paths = [path for path in code if not set(roots).isdisjoint(analysis.roots_using(path))]
    return list(map(Location, paths or filter(None, [first_file_of(analysis, root) for root in roots[:1]])))


def _in_editor_settings(setting: str, analysis: Analysis) -> Iterator[Location]:
    for path in (os.path.join(folder, _VSCODE_SETTINGS) for folder in analysis.folders if setting):
        lines = analysis.lines(path)
        if (offset := lines.text.find(f'"tfkeys.{setting}"')) >= 0:
            yield Location(path, lines.position(offset)[0] + 1)


def _whole_line(analysis: Analysis, location: Location) -> Location:
    text = analysis.lines(location.path).line(location.line - 1)
    return location._replace(column=len(text) - len(text.lstrip()) + 1, end_column=len(text) + 1, text=text)
