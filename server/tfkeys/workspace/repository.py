"""Everything in the repository that could read a file, including what `tfkeys check` was not asked about."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from tfkeys.config.module import is_config_file
from tfkeys.paths import real_path
from tfkeys.workspace.callers import Callers
from tfkeys.workspace.discovery import VAR_FILE_SUFFIXES
from tfkeys.workspace.disk import is_within, repository_of
from tfkeys.workspace.other_tools import unanalysed_tools
from tfkeys.workspace.units import Units

if TYPE_CHECKING:
    from tfkeys.workspace.snapshot import Snapshot

TEST_SUFFIXES = (".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json")
# These hold copies and downloads, never a deployment's own files.
_SKIPPED_FOLDERS = {".git", ".terraform", ".terragrunt-cache", ".venv", "node_modules", "terraform.tfstate.d"}


class Repository:
    """Ignored, excluded and hidden folders count: leaving a root out of the checks does not undeploy it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._documents = snapshot.documents
        self.config_files: list[str] = []
        self.var_files: list[str] = []
        self.test_files: list[str] = []
        self.backend_files: list[str] = []
        terragrunt_files = []
        paths = sorted({*_files_under(_tops(snapshot)), *snapshot.documents.buffers})
        for path in paths:
            name = os.path.basename(path)
            if is_config_file(name) and not snapshot.documents.is_downloaded(path):
                self.config_files.append(path)
            elif name.endswith(VAR_FILE_SUFFIXES):
                self.var_files.append(path)
            elif name.endswith(TEST_SUFFIXES):
                self.test_files.append(path)
            elif name.endswith(".tfbackend"):
                self.backend_files.append(path)
            elif name.endswith((".hcl", ".hcl.json")) and ".lock." not in name:
                terragrunt_files.append(path)
        self.units = Units(snapshot.documents, terragrunt_files)
        # Such as Atmos. They deploy modules in ways that tfkeys cannot read.
        self.other_tools = list(unanalysed_tools(paths))
        self.module_folders = set(map(os.path.dirname, self.config_files))
        links = filter(os.path.islink, self.config_files + self.var_files)
        self._link_targets = {link: real_path(link) for link in links}

    @cached_property
    def callers(self) -> Callers:
        callers = Callers(self._documents)
        for path in self.config_files:
            callers.update(path)
        return callers

    def with_links(self, paths: Collection[str]) -> set[str]:
        """The files, and every symlink that leads to one of them."""
        targets = set(map(real_path, paths))
        return {*paths, *targets, *(link for link, target in self._link_targets.items() if target in targets)}

    def folders_calling(self, folders: Collection[str]) -> list[str]:
        """The folders themselves, and the modules that call one at any depth."""
        return sorted(it for it in self.module_folders if not self.callers.reach([it]).isdisjoint(folders))

    def module_around(self, path: str) -> str | None:
        """The nearest folder at or above a file that has Terraform files."""
        return max((folder for folder in self.module_folders if is_within(path, folder)), key=len, default=None)


def _tops(snapshot: Snapshot) -> set[str]:
    """Outside a repository, the working directory stands in for one, unless it is plainly more than a project."""
    named = {*snapshot.folders, *snapshot.roots}
    tops = {repository_of(folder) or folder for folder in named}
    if not all(map(repository_of, snapshot.folders)):
        home = real_path(os.path.expanduser("~"))
        tops |= {area for area in snapshot.documents.areas if not is_within(home, area)}
    return {top for top in tops if not any(top != other and is_within(top, other) for other in tops)}


def _files_under(tops: Collection[str]) -> Iterator[str]:
    for top in tops:
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
            yield from (os.path.join(folder, name) for name in names)
