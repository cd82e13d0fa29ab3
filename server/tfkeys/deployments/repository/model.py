"""Indexes the modules, Terragrunt units and other files under a set of folders.

A snapshot has two of these: the folders that the user asked about, and the whole repository, which an edit can reach.
They share all that is known of each file.
"""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.module import is_config_file
from tfkeys.deployments.repository.calls import Signs, confirmed_calls, folders_reached_from, signs_in_folder
from tfkeys.deployments.repository.other_tools import unanalysed_tools
from tfkeys.deployments.repository.search import Extent, search
from tfkeys.deployments.repository.units import Units
from tfkeys.files.view import Files, from_files

_DECLARATIONS = ("variable", "locals", "provider", "terraform")


class Repository(NamedTuple):
    """An index of the modules, Terragrunt units and related files in some folders, built on demand."""

    files: Files
    extent: Extent

    @property
    def folders(self) -> Mapping[str, Sequence[str]]:
        """Return each folder that was searched, with the names of its files that matter to Terraform."""
        return search(self.files, self.extent).folders

    @property
    def unreadable_folders(self) -> Sequence[str]:
        return search(self.files, self.extent).unreadable

    @property
    def module_folders(self) -> Collection[str]:
        """Return the folders that have Terraform files."""
        return _module_folders(self.files, self.extent)

    @property
    def uncalled_folders(self) -> Collection[str]:
        """Return the modules that no other module here calls."""
        return _uncalled_folders(self.files, self.extent)

    @property
    def units(self) -> Units:
        return Units(self.files, self.extent)

    @property
    def other_tools(self) -> Mapping[str, str]:
        """Return the tools that deploy modules in ways that tfkeys cannot read, such as Atmos, each with one of
        its files.
        """
        return _other_tools(self.files, self.extent)

    def paths(self, endings: tuple[str, ...] = ("",)) -> list[str]:
        """Return the files whose names have one of the endings, or all of them."""
        listed = self.folders.items()
        return sorted(
            os.path.join(folder, name) for folder, names in listed for name in names if name.endswith(endings)
        )

    def signs(self) -> Iterator[tuple[str, Signs]]:
        """Yield the path of each Terraform file in which a text search found module calls or a backend, with
        what it found.
        """
        for folder in self.module_folders:
            yield from signs_in_folder(self.files, folder).items()

    def with_links(self, paths: Collection[str]) -> set[str]:
        """Return the files, and every symlink that leads to one of them."""
        targets, links = set(map(self.files.real, paths)), _links(self.files, self.extent)
        return {*paths, *targets, *(link for link, target in links.items() if target in targets)}

    def folders_calling(self, folders: Collection[str]) -> list[str]:
        """Return the modules among these folders, and those that call one of them at any depth."""
        return [
            caller
            for caller in self.module_folders
            if not folders_reached_from(self.files, [caller]).isdisjoint(folders)
        ]

    def module_around(self, path: str) -> str | None:
        """Return the nearest folder at or above a file that has Terraform files."""
        modules = self.module_folders
        while path not in modules:
            if path == (path := os.path.dirname(path)):
                return None
        return path

    def owner_of(self, path: str, root: str) -> str | None:
        """Return the folder of the module that a var file or a backend file belongs to, as seen from a root, or None.

        A folder that only declares variables for the roots to link to has no claim on the files in and below it.
        """
        owner = self.module_around(path)
        while owner and owner != root and _only_declares(self.files, owner):
            owner = self.module_around(os.path.dirname(owner)) if owner != os.path.dirname(owner) else None
        return owner

    def deploys_anything(self, folder: str) -> bool:
        """Return False for a folder with only declarations, such as variables and providers, for others to link
        to or copy.
        """
        return not _only_declares(self.files, folder)


@from_files
def _only_declares(files: Files, folder: str) -> bool:
    parsed = (files.parsed(os.path.join(folder, name)) for name in files.names(folder) if is_config_file(name))
    return all(block.type in _DECLARATIONS for file in parsed if file for block in file.body.blocks)


@from_files
def _module_folders(files: Files, extent: Extent) -> dict[str, None]:
    listed = search(files, extent).folders.items()
    return dict.fromkeys(sorted(folder for folder, names in listed if any(map(is_config_file, names))))


@from_files
def _uncalled_folders(files: Files, extent: Extent) -> set[str]:
    repository = Repository(files, extent)
    called: set[str] = set()
    for path, signs in repository.signs():
        if signs.called_folders - called:
            called |= confirmed_calls(files, path) - {os.path.dirname(path)}
    uncalled = set(repository.module_folders) - called
    reached = folders_reached_from(files, uncalled)
    # Modules that only call each other have no root, and must not go unchecked.
    for folder in repository.module_folders:
        if folder not in reached:
            uncalled.add(folder)
            reached |= folders_reached_from(files, [folder])
    return uncalled


@from_files
def _other_tools(files: Files, extent: Extent) -> dict[str, str]:
    return unanalysed_tools(Repository(files, extent).paths())


@from_files
def _links(files: Files, extent: Extent) -> dict[str, str]:
    return {path: files.real(path) for path in Repository(files, extent).paths() if files.is_link(path)}
