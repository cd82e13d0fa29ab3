"""Finding the Terraform files under some folders."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.workspace.disk import InputError, Unreadable, lineage, read_text, repository_of, shown
from tfkeys.workspace.options import SettingsFiles
from tfkeys.workspace.other_tools import ATMOS_FILES
from tfkeys.workspace.tracked import holds_tracked_module

VAR_FILE_SUFFIXES = (".tfvars", ".tfvars.json")
# Those of Terragrunt, tests, Stacks and Atmos.
TOOL_FILE_SUFFIXES = (".hcl", ".hcl.json", *ATMOS_FILES)
_SKIPPED_FOLDERS = {"node_modules", "terraform.tfstate.d"}

# Says whether a path is left out (True), taken back in (False), or not mentioned (None).
Rule = Callable[[str], bool | None]


def pattern_rule(base: str, patterns: Iterable[str]) -> Rule:
    """Patterns as in `.gitignore`. A folder's path must end with a separator."""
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


class Discovery:
    def __init__(self, tops: Sequence[str], settings: SettingsFiles) -> None:
        self._settings = settings
        # Each folder that was entered, with its files of interest.
        self.folders: dict[str, list[str]] = {}
        self.unreadable: list[str] = []
        for top in tops:
            above = lineage(top)[:0:-1] if repository_of(top) else []
            inherited = [rule for folder in above if (rule := self._gitignore(folder))]
            self._walk(top, _not_covering(top, inherited), _not_covering(top, self._excludes(top)))

    def _walk(self, top: str, ignores: list[Rule], excludes: list[Rule]) -> None:
        pending = [(top, ignores, excludes)]
        while pending:
            folder, ignores, excludes = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
            except OSError as error:
                self.unreadable.append(f"{shown(folder)}: {error.strerror}")
                continue
            if ".gitignore" in entries and (rule := self._gitignore(folder)):
                ignores = [*ignores, rule]
            if SETTINGS_FILE in entries and folder != top:
                excludes = excludes + self._excludes(folder)
            files = self.folders[folder] = []
            for name, is_folder in entries.items():
                if is_folder:
                    path = os.path.join(folder, name)
                    if (
                        name[0] != "."
                        and name not in _SKIPPED_FOLDERS
                        and not _is_skipped(path, [path + os.sep], ignores, excludes)
                    ):
                        pending.append((path, ignores, excludes))
                elif is_config_file(name) or name.endswith((*VAR_FILE_SUFFIXES, *TOOL_FILE_SUFFIXES)):
                    files.append(name)
            # Terraform loads every file of a folder, ignored or not, so a folder stays or goes as a whole.
            own = [os.path.join(folder, name) for name in files if is_config_file(name)]
            if own and _is_skipped(folder, own, ignores, excludes):
                del self.folders[folder]

    def _gitignore(self, folder: str) -> Rule | None:
        with suppress(Unreadable):
            if text := read_text(os.path.join(folder, ".gitignore")):
                return pattern_rule(folder, text.splitlines())
        return None

    def _excludes(self, folder: str) -> list[Rule]:
        # A faulty settings file is reported by the roots that it governs.
        with suppress(InputError):
            settings = self._settings.nearest(folder)
            if settings.exclude:
                return [pattern_rule(settings.folder, settings.exclude)]
        return []


def _not_covering(top: str, rules: list[Rule]) -> list[Rule]:
    """A folder that the user names is checked even if it is ignored."""
    return [rule for rule in rules if not rule(top + os.sep)]


def _is_skipped(folder: str, paths: Sequence[str], ignores: list[Rule], excludes: list[Rule]) -> bool:
    """Whether the rules leave out all of some paths in a folder. What git tracks, only `exclude` can."""
    if not all(_left_out(path, ignores + excludes) for path in paths):
        return False
    return all(_left_out(path, excludes) for path in paths) or not holds_tracked_module(folder)


def _left_out(path: str, rules: Sequence[Rule]) -> bool:
    return next((verdict for rule in reversed(rules) if (verdict := rule(path)) is not None), False)
