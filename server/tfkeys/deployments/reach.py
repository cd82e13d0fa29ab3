"""Finds every deployment that an edit affects, even those that the user did not ask about, and what may hide one."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.deployments import Deployment
from tfkeys.config.module import is_config_file
from tfkeys.config.module_sources import request_of
from tfkeys.deployments.listing import deployments_of
from tfkeys.deployments.repository.model import Repository
from tfkeys.deployments.repository.search import TEST_SUFFIXES, is_of_interest
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states.ledger import ledger_of
from tfkeys.deployments.test_runs import runs_in
from tfkeys.deployments.unit_modules import unit_module
from tfkeys.files.checkout import absent_submodules, outside_sparse_checkout
from tfkeys.files.disk import InputError
from tfkeys.paths import is_within, real_path, repository_of, shown
from tfkeys.terragrunt.sources import SourceKind


class Reached(NamedTuple):
    deployments: Sequence[Deployment]
    # Why some deployment cannot be verified, and what would change that. Each withholds the fix.
    obstacles: Sequence[str] = ()
    # The test files that run an edited module, and that could break though every one of `deployments` is unharmed.
    tests: Sequence[str] = ()


def reached_by(snapshot: Snapshot, paths: Collection[str]) -> Reached:
    """Return the deployments and tests that an edit of `paths` can affect, and what keeps any from being checked."""
    ledger = ledger_of(snapshot)
    repository = ledger.snapshot.repository
    edited = set(map(os.path.dirname, repository.with_links(paths)))
    adding = [root for root in repository.units.by_root if edited & repository.units.folders_added_to(root)]
    folders = list(dict.fromkeys([*repository.folders_calling(edited), *adding]))
    deployments: list[Deployment] = []
    obstacles: list[str] = []
    for folder in folders:
        try:
            if ledger.is_root(folder):
                deployments += ledger.of_root(folder)
        except InputError as error:
            obstacles.append(str(error))
    tests = []
    for path in repository.paths(TEST_SUFFIXES):
        runs = [run for run in runs_in(path, repository) if run.deployment.root in folders]
        deployments += [run.deployment for run in runs]
        if not all(run.is_covered for run in runs):
            tests.append(path)
    obstacles += _unread(repository, folders)
    obstacles += _outside_the_checkout(ledger.snapshot, edited)
    obstacles += _in_absent_submodules(repository, edited)
    obstacles += _hard_links(repository, paths)
    obstacles += _unseen_by_units(repository, folders, paths)
    obstacles += _stack_components(repository, folders)
    obstacles += _computed_sources(repository, edited)
    return Reached(deployments, obstacles, tests)


def _unread(repository: Repository, folders: Collection[str]) -> Iterator[str]:
    """Yield a message for each unreadable file or folder that could call the edited module or use its instances."""
    for folder in repository.unreadable_folders:
        yield f"a caller may be in a folder that cannot be listed ({folder})"
    for path, signs in repository.signs():
        if signs.failure:
            yield f"{shown(path)} may call the edited code, and cannot be read: {signs.failure}"
    for folder in folders:
        for path in (os.path.join(folder, name) for name in repository.folders.get(folder, ()) if is_config_file(name)):
            if (file := repository.files.parsed(path)) and file.problems:
                yield f"{shown(path)} uses the edited code and cannot be read in full; mend that first"


def _outside_the_checkout(snapshot: Snapshot, edited: Collection[str]) -> Iterator[str]:
    """Yield a message for each deployment of the edited code that a sparse checkout leaves out.

    The missing files are read from git, to see whether they hold a caller, a Terragrunt unit or a var file.
    """
    cure = "run `git sparse-checkout disable`, or add that folder to the checkout"
    try:
        for top in filter(repository_of, snapshot.repository.extent.tops):
            absent = outside_sparse_checkout(snapshot.files, top, _may_make_a_deployment)
            if not (texts := {path: text for path, text in absent.items() if text is not None}):
                continue
            whole = snapshot.edited(texts)
            for folder in whole.repository.folders_calling(edited):
                is_absent = folder not in snapshot.repository.module_folders
                if is_absent or deployments_of(whole, folder, ()).real != deployments_of(snapshot, folder, ()).real:
                    yield f"this sparse checkout leaves out a deployment of {shown(folder)}; {cure}"
    except InputError as error:
        yield f"a caller may be outside this sparse checkout ({error}); {cure}"


def _may_make_a_deployment(name: str) -> bool:
    return is_of_interest(name) or name.endswith((".tfkeys.toml", ".conf", ".config", ".cfg")) or "backend" in name


def _in_absent_submodules(repository: Repository, edited: Collection[str]) -> Iterator[str]:
    """Yield a message for each git submodule that is not checked out and could call the edited module.

    A submodule that this repository calls is taken to be a library of modules, and no caller.
    """
    if all(folder in repository.uncalled_folders for folder in edited):
        return
    called = {folder for _, signs in repository.signs() for folder in signs.called_folders}
    for top in repository.extent.tops:
        for submodule in absent_submodules(repository.files, top):
            if not any(is_within(folder, submodule) for folder in called):
                cure = "run `git submodule update --init`"
                yield f"a caller may be in the git submodule {shown(submodule)}, which is not checked out; {cure}"


def _hard_links(repository: Repository, paths: Collection[str]) -> Iterator[str]:
    for path in paths:
        with suppress(OSError):
            if os.stat(path).st_nlink > 1:
                for other in repository.paths():
                    if os.path.realpath(other) != os.path.realpath(path) and os.path.samefile(other, path):
                        yield f"{shown(other)} is a hard link to {shown(path)}; make it a symlink"


def _unseen_by_units(repository: Repository, folders: Collection[str], paths: Collection[str]) -> Iterator[str]:
    """Yield a sentence for each way in which Terragrunt may run the edited files without tfkeys seeing all of it.

    Each unit's plan already has the code that the unit adds, so this is only about code that no plan shows in full.
    """
    units = repository.units
    for unit in units.all:
        if (root := units.root_of(unit)) and root in folders:
            module = unit_module(repository.files, unit, root)
            has_unread_code = module.may_lack_declarations or module.in_subfolders
            if has_unread_code or unit.has_unread_include or unit.is_source_guessed:
                yield f"{shown(unit.file)} may run other code than tfkeys can work out without running Terragrunt"
            for path in set(module.copied).intersection(paths):
                yield f"{shown(path)} is only a part of the module that its unit runs, so edit it by hand"
    # A unit with an opaque source is among the deployments already.
    if not any(unit.source.kind is SourceKind.OPAQUE for unit in units.all):
        for folder in filter(units.may_run, folders):
            yield f"a Terragrunt file names {shown(folder)}, and tfkeys cannot tell which units run it"


def _stack_components(repository: Repository, folders: Collection[str]) -> Iterator[str]:
    for path in repository.paths((".tfcomponent.hcl", ".tfstack.hcl")):
        file = repository.files.parsed(path)
        if file:
            for component in file.body.nested("component"):
                if real_path(os.path.join(os.path.dirname(path), str(component.literal("source")))) in folders:
                    yield f"{shown(path)} deploys it as a component of a Terraform Stack, which tfkeys cannot verify"


def _computed_sources(repository: Repository, edited: Collection[str]) -> Iterator[str]:
    """Yield a message for each module call whose `source` is computed, and so could be the edited module."""
    if all(folder in repository.uncalled_folders for folder in edited):
        return
    for path, signs in repository.signs():
        file = repository.files.parsed(path) if signs.has_computed_source else None
        if not file:
            continue
        for call in file.body.nested("module"):
            if (source := call.attributes.get("source")) and request_of(call) is None and _may_be_local(source.text):
                yield f"module {' '.join(call.labels)} in {shown(path)} has a computed source, so may call it"


def _may_be_local(written: str) -> bool:
    """Return whether a computed `source` could be a local path. `"git::https://host/repo?ref=${var.ref}"` cannot."""
    return not written.startswith('"') or written.startswith(('".', '"${'))
