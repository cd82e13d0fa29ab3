"""Decides which folders are root modules.

A folder is a root if no module calls it. One that is called is a root too if it shows signs of being deployed by
itself, as when `examples/basic` calls a folder that has an S3 backend, or if the user names it and gives its inputs.
"""

import os

from tfkeys.config.deployments import Assignment
from tfkeys.config.module import is_config_file
from tfkeys.deployments.environments import automatic_var_files
from tfkeys.deployments.options import Options
from tfkeys.deployments.repository.calls import declares_backend, signs_in_folder
from tfkeys.deployments.repository.model import Repository
from tfkeys.deployments.repository.other_tools import setup_modules
from tfkeys.deployments.repository.search import TEST_SUFFIXES
from tfkeys.deployments.states.local import has_local_state
from tfkeys.files.view import Files
from tfkeys.paths import is_within


def root_folders(asked: Repository, options: Options) -> list[str]:
    """Return the folders to check as root modules: those that no module calls, and those also deployed on their own."""
    files, uncalled = asked.files, asked.uncalled_folders
    called = [folder for folder in asked.module_folders if folder not in uncalled]
    roots = {*uncalled, *(folder for folder in called if is_deployed_by_itself(files, folder))}
    if options.names_roots:
        for folder in asked.extent.tops:
            if folder in called and _is_given_inputs(files, folder, options):
                # The inputs are for this module, and not for the examples in it that call it.
                roots -= {caller for caller in asked.folders_calling([folder]) if _is_example_in(files, caller, folder)}
                roots.add(folder)
    roots -= asked.units.parts_of_modules | setup_modules(files, asked.paths(TEST_SUFFIXES))
    return sorted(roots | asked.units.by_root.keys())


def is_deployed_by_itself(files: Files, folder: str) -> bool:
    """Return whether a folder shows signs of being a root module: a backend, a local state, or an automatic var
    file.
    """
    if automatic_var_files(files.names(folder)) or has_local_state(files, folder):
        return True
    return any(
        signs.has_backend and declares_backend(files, path) for path, signs in signs_in_folder(files, folder).items()
    )


def _is_example_in(files: Files, caller: str, folder: str) -> bool:
    return is_within(caller, folder) and not is_deployed_by_itself(files, caller)


def _is_given_inputs(files: Files, folder: str, options: Options) -> bool:
    """Return whether `--var` or `--var-file` sets a variable that the folder declares."""
    given: set[str] = set()
    for source in options.inputs:
        if isinstance(source, Assignment):
            given.add(source.name)
        elif file := files.parsed(os.path.join(folder, source)):
            given.update(file.body.attributes)
    if not given:
        return False
    parsed = [files.parsed(os.path.join(folder, name)) for name in files.names(folder) if is_config_file(name)]
    return any(given.intersection(block.labels) for file in parsed if file for block in file.body.nested("variable"))
