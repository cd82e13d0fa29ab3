"""Expands the placeholders and globs with which one environment in `.tfkeys.toml` stands for many."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_BACKEND_FILE = re.compile(r"(?:^|[-_.])backend(?:[-_.]config)?\.tfvars|^backend[-_.]")
_NAMED = ("root", "parent", "environment")

# What the wildcards of a glob matched, one entry for each part of the path that has any.
Match = tuple[str, ...]


def placeholder_fault(pattern: str) -> str | None:
    """Return an error message if the pattern uses a `{placeholder}` that does not exist, and otherwise None."""
    for name in _PLACEHOLDER.findall(pattern):
        if name not in _NAMED and not re.fullmatch("[1-9]", name):
            return f"unknown placeholder {{{name}}}: use {{root}}, {{parent}}, {{environment}} or {{1}} to {{9}}"
    return None


def placeholders_of(root: str, top: str, environment: str) -> dict[str, str]:
    """Return the value of each placeholder, such as `{root}` and `{environment}`, for one root module.

    `{1}` is the first folder on the way from `top` to the root, `{2}` the second, and so on.
    """
    folders = [name for name in os.path.relpath(root, top).split(os.sep) if name not in (".", "..")]
    named = os.path.basename(root), os.path.basename(os.path.dirname(root)), environment
    return dict(zip(_NAMED, named, strict=True)) | {str(at): name for at, name in enumerate(folders, 1)}


def filled(pattern: str, values: Mapping[str, str]) -> str | None:
    """Replace the placeholders in a pattern with their values.

    Return None if one has no value, as `{3}` has none for a root that is only two folders deep.
    """
    if any(name not in values for name in _PLACEHOLDER.findall(pattern)):
        return None
    return _PLACEHOLDER.sub(lambda match: values[match[1]], pattern)


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def configures_backend(path: str) -> bool:
    """Return whether a file's name suggests that it is for `init -backend-config`, though it looks like a var file."""
    return bool(_BACKEND_FILE.search(os.path.basename(path)))


def glob_matches(base: str, pattern: str, listing: Callable[[str], Mapping[str, bool]]) -> dict[Match, str]:
    """Return the paths that a glob matches, keyed by the text that its wildcards matched.

    `listing` gives the names in a folder, each with whether it is a folder itself.
    """

    def search(path: str, parts: Sequence[str], match: Match) -> Iterator[tuple[Match, str]]:
        part, rest = parts[0], parts[1:]
        if rest and not is_glob(part):
            yield from search(os.path.join(path, part), rest, match)
            return
        visible = {name: is_folder for name, is_folder in listing(path).items() if name[0] != "." or name == part}
        if part == "**":
            yield from search(path, rest or ["*"], match)
        shape = re.compile(re.escape(part).replace(r"\*\*", r"\*").replace(r"\*", ".*").replace(r"\?", "."))
        fixed_start, *_, fixed_end = re.split(r"[*?]", part) if is_glob(part) else ("", "")
        for name in sorted(filter(shape.fullmatch, visible)):
            longer = (*match, name[len(fixed_start) : len(name) - len(fixed_end)]) if is_glob(part) else match
            if visible[name] and (rest or part == "**"):
                yield from search(os.path.join(path, name), parts if part == "**" else rest, longer)
            elif not visible[name] and not rest and part != "**":
                yield longer, os.path.normpath(os.path.join(path, name))

    start = os.sep if pattern.startswith("/") else base
    return dict(search(start, [part for part in pattern.split("/") if part], ()))


def combinations(globs: Sequence[Mapping[Match, str]]) -> dict[Match, list[str]]:
    """Group the files of several globs whose wildcards matched the same text, such as `dev/common.tfvars` and
    `dev/app.tfvars`.

    A glob with fewer wildcards need only agree on the first ones. So a plain path, with none, goes with every match.
    """
    found = {}
    matches = {match for glob in globs for match in glob}
    starts_of_longer = {match[:length] for match in matches for length in range(len(match))}
    for match in sorted(matches - starts_of_longer):
        starts = [match[:length] for length in range(len(match), -1, -1)]
        paths = [next((glob[start] for start in starts if start in glob), None) for glob in globs]
        # In `common.tfvars` with `*.tfvars`, the shared file is no environment of its own.
        if None not in paths and not (match and len(set(paths)) < len(paths)):
            found[match] = [path for path in paths if path]
    return found
