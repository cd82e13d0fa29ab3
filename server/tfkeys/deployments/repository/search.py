"""Searches folders for Terraform files, and for the files of the tools around Terraform."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.deployments.repository.other_tools import tool_of
from tfkeys.deployments.settings import settings_for
from tfkeys.files.checkout import holds_tracked_module
from tfkeys.files.disk import InputError, Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import lineage, repository_of, shown

VAR_FILE_SUFFIXES = (".tfvars", ".tfvars.json")
HCL_SUFFIXES = (".hcl", ".hcl.json")
TEST_SUFFIXES = (".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json")
# These hold copies and downloads, never a deployment's own files.
_NEVER_SEARCHED = {
    ".git",
    ".terraform",
    ".terragrunt-cache",
    ".terragrunt-stack",
    ".venv",
    "node_modules",
    "terraform.tfstate.d",
}

# Says whether a path is left out (True), taken back in (False), or not mentioned (None).
PathRule = Callable[[str], bool | None]


class Extent(NamedTuple):
    """The folders to search for Terraform files. With `is_whole`, ignored and excluded files are searched too."""

    tops: tuple[str, ...]
    # The folders of files that were opened by themselves. Their subfolders are not searched.
    lone_folders: tuple[str, ...] = ()
    # True to search hidden, ignored and excluded folders too. Leaving a root out of the checks does not undeploy it.
    is_whole: bool = False


class SearchResult(NamedTuple):
    # Each folder that was searched, with the names of its files that matter to Terraform.
    folders: Mapping[str, Sequence[str]]
    # Each folder that could not be listed, with the reason.
    unreadable: Sequence[str]


def is_of_interest(name: str) -> bool:
    """Return whether Terraform, or a tool that runs it, may read a file of this name."""
    is_hcl = name.endswith(HCL_SUFFIXES) and ".lock." not in name
    return is_config_file(name) or is_hcl or name.endswith(VAR_FILE_SUFFIXES + TEST_SUFFIXES) or bool(tool_of(name))


@from_files
def search(files: Files, extent: Extent) -> SearchResult:
    """Walk the folders, and list the files in each that Terraform or a tool around it may read."""
    folders: dict[str, Sequence[str]] = {}
    unreadable = []
    for top in extent.tops:
        if not (files.exists(top) or files.entries(top).is_folder):
            unreadable.append(f"{shown(top)}: there is no such folder")
            continue
        left_out = None if extent.is_whole else _LeftOut(files, top)
        for folder in files.walk(top, left_out.allows_entering if left_out else may_hold_deployments):
            if failure := files.entries(folder).failure:
                unreadable.append(f"{shown(folder)}: {failure}")
                continue
            names: Sequence[str] | None = sorted(filter(is_of_interest, files.names(folder)))
            if left_out and names is not None:
                names = left_out.enter(folder, names)
            if names is not None:
                folders[folder] = names
    for folder in extent.lone_folders:
        folders.setdefault(folder, sorted(filter(is_of_interest, files.names(folder))))
    return SearchResult(folders, unreadable)


def may_hold_deployments(folder: str) -> bool:
    return os.path.basename(folder) not in _NEVER_SEARCHED


class _LeftOut:
    """Decides which folders and files `.gitignore` and the `exclude` setting leave out of one search."""

    def __init__(self, files: Files, top: str) -> None:
        self._files = files
        self._top = top
        above = lineage(top)[:0:-1] if repository_of(top) else []
        ignores = [rule for folder in above for rule in self._ignores_of(folder)]
        # A folder that the user names is checked even if it is ignored or excluded.
        ignores, excludes = (
            [rule for rule in rules if not rule(top + os.sep)] for rules in (ignores, self._excludes_of(top))
        )
        self._rules_in = {top: (ignores, excludes)}

    def enter(self, folder: str, names: Sequence[str]) -> Sequence[str] | None:
        """Load a folder's own ignore rules, and return its files that are not left out.

        Return None if its module is left out.
        """
        ignores, excludes = self._rules_in[folder if folder == self._top else os.path.dirname(folder)]
        present = self._files.entries(folder).is_folder
        if ".gitignore" in present:
            ignores = ignores + self._ignores_of(folder)
        if SETTINGS_FILE in present and folder != self._top:
            excludes = excludes + self._excludes_of(folder)
        self._rules_in[folder] = ignores, excludes
        # Terraform loads every file of a folder, ignored or not, so a module stays or goes as a whole.
        module = [os.path.join(folder, name) for name in names if is_config_file(name)]
        if module and self._covers(folder, module, folder):
            return None
        return [name for name in names if not (tool_of(name) and _is_left_out(os.path.join(folder, name), excludes))]

    def allows_entering(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        return name[0] != "." and name not in _NEVER_SEARCHED and not self._covers(folder, [folder + os.sep], parent)

    def _covers(self, folder: str, paths: Sequence[str], rules_from: str) -> bool:
        """Return whether the ignore rules leave out all these paths.

        Only `exclude` can leave out files that git tracks.
        """
        ignores, excludes = self._rules_in[rules_from]
        if not all(_is_left_out(path, ignores + excludes) for path in paths):
            return False
        return all(_is_left_out(path, excludes) for path in paths) or not holds_tracked_module(self._files, folder)

    def _ignores_of(self, folder: str) -> list[PathRule]:
        with suppress(Unreadable):
            if text := self._files.text(os.path.join(folder, ".gitignore")):
                return [pattern_rule(folder, text.splitlines())]
        return []

    def _excludes_of(self, folder: str) -> list[PathRule]:
        # A faulty settings file is reported by the roots that it governs.
        with suppress(InputError):
            settings = settings_for(self._files, folder)
            if settings.exclude:
                return [pattern_rule(settings.folder, settings.exclude)]
        return []


def _is_left_out(path: str, rules: Sequence[PathRule]) -> bool:
    return next((verdict for rule in reversed(rules) if (verdict := rule(path)) is not None), False)


def is_ignored_by_git(files: Files, folder: str) -> bool:
    """Return whether a `.gitignore` covers a folder, which need not exist."""
    rules = []
    for above in reversed(list(lineage(os.path.dirname(folder)))):
        with suppress(Unreadable):
            if files.may_read(above) and (text := files.text(os.path.join(above, ".gitignore"))):
                rules.append(pattern_rule(above, text.splitlines()))
    return _is_left_out(folder + os.sep, rules)


def pattern_rule(base: str, patterns: Iterable[str]) -> PathRule:
    """Compile `.gitignore` patterns into a function that says whether a path is ignored, or gives None if none matches.

    The path of a folder must end with a separator.
    """
    import pathspec

    valid = []
    for pattern in patterns:
        # git skips a malformed pattern, where pathspec would refuse them all, with its regex engine's own error.
        with suppress(Exception):
            pathspec.GitIgnoreSpec.from_lines([pattern])
            valid.append(pattern)
    spec = pathspec.GitIgnoreSpec.from_lines(valid)
    last_match = pathspec.PathSpec(spec.patterns)

    def rule(path: str) -> bool | None:
        relative = path[len(base.rstrip(os.sep)) + 1 :].replace(os.sep, "/")
        verdict = spec.check_file(relative).include
        # GitIgnoreSpec is made for files, and misses that `!*/` takes a folder back in.
        return last_match.check_file(relative).include if verdict and relative.endswith("/") else verdict

    return rule
