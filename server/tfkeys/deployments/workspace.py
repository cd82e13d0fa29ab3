"""Defines `Workspace`, the only mutable part of the model, which takes in edits and changes on the disk."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from tfkeys.call_stack import allow_deep_recursion
from tfkeys.config.plan_arguments import VarFileOption, options_from_environment
from tfkeys.deployments.memory import Memory
from tfkeys.deployments.options import Options
from tfkeys.deployments.repository.search import Extent
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.evaluation.memo import Memo
from tfkeys.files.disk import Disk, without_byte_order_mark
from tfkeys.files.view import DOWNLOAD_FOLDERS, Bounds, Files, Overlay
from tfkeys.paths import real_path, repository_of


class Workspace:
    """The open project, which takes in the user's edits and changes on the disk. It is no Terraform workspace.

    Only what the user really did comes through here. To ask "what if", use `snapshot.edited`.
    """

    def __init__(
        self,
        folders: Sequence[str],
        options: Options,
        also_readable: Sequence[str] = (),
        lone_folders: Sequence[str] = (),
    ) -> None:
        allow_deep_recursion()
        self.memo = Memo()
        self._disk = Disk(self.memo)
        self._buffers = Overlay(self.memo)
        extent = Extent(tuple(map(real_path, folders)), tuple(lone_folders))
        files = Files(self._disk, _bounds(extent, options, also_readable), self._buffers)
        self.snapshot = Snapshot(files, extent, options, Memory())
        self.snapshot.memory.owners.update(self.snapshot.owners)

    @property
    def buffers(self) -> dict[str, str]:
        """Return the text of each file that is open in the editor."""
        return {path: text for path, text in self._buffers.texts.items() if text is not None}

    def set_buffer(self, path: str, text: str | None) -> None:
        """Use the editor's unsaved text for a file. With None, go back to the text on the disk."""
        self._buffers.set(path, text and without_byte_order_mark(text))

    def look_at_disk(self, paths: Iterable[str] | None = None) -> list[str]:
        """Check the disk for changes to these files, or to any that were read. Return the paths that have changed."""
        return self._disk.look_again(paths)


def _bounds(extent: Extent, options: Options, also_readable: Sequence[str]) -> Bounds:
    named = [*extent.tops, *extent.lone_folders]
    folders = [*named, *filter(None, map(repository_of, named)), *map(real_path, also_readable)]
    downloads: tuple[str, ...] = DOWNLOAD_FOLDERS
    data_folder = os.path.normpath(options.data_folder)
    if os.path.isabs(data_folder):
        folders.append(data_folder := real_path(data_folder))
    if ".." not in data_folder.split(os.sep) and data_folder != ".":
        downloads += (os.path.join(os.sep, data_folder, "modules", ""),)
    var_files = [given for given in options.inputs if isinstance(given, str)]
    # Each root reports the arguments that do not parse.
    with suppress(ValueError):
        arguments = options_from_environment(options.process_environment)
        var_files += [argument.path for argument in arguments if isinstance(argument, VarFileOption)]
    endings = tuple(os.path.join(os.sep, os.path.normpath(path).removeprefix(f"..{os.sep}")) for path in var_files)
    return Bounds(tuple(dict.fromkeys(folders)), endings, downloads, options.process_environment)
