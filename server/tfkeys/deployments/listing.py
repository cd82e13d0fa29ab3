"""Lists the deployments of a root module, from all the places that can declare one.

It starts with those that the repository declares, which are the ones that `check`, `list` and `diff` judge. It adds
those of which the repository only has a trace: a var file that no environment uses, a backend's settings, or the
name of a workspace. An edit reaches those too.
"""

import os
from collections.abc import Collection, Iterator
from pathlib import PurePath
from typing import NamedTuple

from tfkeys.config.deployments import Deployment
from tfkeys.config.terragrunt import ends_in_folder
from tfkeys.config.workspace_names import puts_workspace_in_text, reads_workspace, workspaces_named_in
from tfkeys.deployments.backend_files import backend_files_of, has_a_state_without
from tfkeys.deployments.environments import Environments, deployment_of_unit
from tfkeys.deployments.names import DEFAULT, workspace_of
from tfkeys.deployments.repository.model import Repository
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.paths import is_within
from tfkeys.syntax.outline import SourceFile
from tfkeys.terragrunt.sources import Source, SourceKind
from tfkeys.terragrunt.units import Unit


class RootDeployments(NamedTuple):
    # Each of these has a state of its own, if it is deployed.
    real: list[Deployment]
    # Those that `check` judges and nobody deploys as they stand, such as environment prod outside workspace prod.
    judged_only: list[Deployment]
    # Whether the code reads the workspace, while nothing says which workspaces there are.
    has_unnamed_workspaces: bool


def deployments_of(snapshot: Snapshot, folder: str, workspaces: Collection[str]) -> RootDeployments:
    """List a root's deployments: one for each environment, Terragrunt unit, var file, backend file and workspace.

    `workspaces` are the workspaces that are known to have a state. Raises InputError.
    """
    repository = snapshot.repository
    real = _environments(snapshot, folder)
    if repository.units.running(folder) and not (workspaces or real[0].name):
        real = []
    has_unnamed_workspaces = False
    if real:
        code = _own_files(snapshot, real[0])
        real += _for_var_files(snapshot, folder, real)
        if len(real) > 1 and not real[0].name and _needs_a_var_file(snapshot, real):
            del real[0]
        if more := _for_backend_files(snapshot, folder, real):
            real = [deployment for deployment in real if deployment.name] + more
        real = _in_workspaces(real, {*workspaces, *workspaces_named_in(code)})
        if reads_workspace(code) and not any(deployment.entry for deployment in real):
            has_unnamed_workspaces = set(map(workspace_of, real)) == {DEFAULT} or puts_workspace_in_text(code)
    real += [deployment_of_unit(folder, unit) for unit in units_that_may_run(repository, folder)]
    judged = snapshot.deployments(folder) if folder in snapshot.roots else ()
    return RootDeployments(
        real, [deployment for deployment in judged if deployment not in real], has_unnamed_workspaces
    )


def units_that_may_run(repository: Repository, folder: str) -> list[Unit]:
    """Return the Terragrunt units that run the module in a folder, and those whose source may turn out to be
    that module.
    """
    units = repository.units
    others = [unit for unit in units.all if units.root_of(unit) != folder and _may_lead_to(unit.source, folder)]
    return units.running(folder) + others


def _may_lead_to(source: Source, folder: str) -> bool:
    """Return whether a Terragrunt unit's source may be the module in this folder.

    A source that cannot be worked out may be any module, and a git URL may be this very repository's.
    """
    if source.kind in (SourceKind.INSTALLED, SourceKind.NOT_INSTALLED):
        return ends_in_folder(source.text, folder)
    return source.kind is SourceKind.OPAQUE


def _environments(snapshot: Snapshot, folder: str) -> list[Deployment]:
    """Return all of a root's environments, ignoring `--environment`, since an edit also affects those that it
    leaves out.
    """
    environments = Environments(folder, snapshot.root(folder).settings, snapshot.files)
    listed = environments.deployments(
        snapshot.repository.units.running(folder), snapshot.options._replace(environments=())
    )
    listed = [deployment for deployment in listed if not deployment.unit] or [
        environments.as_it_stands(snapshot.options)
    ]
    return (
        listed
        if folder in snapshot.roots
        else [deployment._replace(takes_given_var_files=False) for deployment in listed]
    )


def _own_files(snapshot: Snapshot, deployment: Deployment) -> list[SourceFile]:
    files = snapshot.files
    paths = {path for module in snapshot.plan(deployment).modules for path in module.definitions.files}
    return [file for path in sorted(paths) if not files.is_downloaded(path) and (file := files.parsed(path))]


def _in_workspaces(deployments: list[Deployment], workspaces: Collection[str]) -> list[Deployment]:
    """Give each workspace to the environment or var file of the same name, and add a deployment for each of the
    others.
    """
    plain = deployments[0] if len(deployments) == 1 or not deployments[0].name else Deployment(deployments[0].root)
    found = [
        deployment._replace(workspace=deployment.name) if deployment.name in workspaces else deployment
        for deployment in deployments
    ]
    others = sorted(set(workspaces) - set(map(workspace_of, found)))
    return found + [plain._replace(name=workspace, workspace=workspace) for workspace in others]


def _for_var_files(snapshot: Snapshot, folder: str, listed: list[Deployment]) -> Iterator[Deployment]:
    """Yield a deployment for each var file that seems to be for this root, and that no listed deployment uses."""
    files, repository = snapshot.files, snapshot.repository
    used = {files.real(path) for deployment in listed for path in snapshot.inputs(deployment).var_files}
    declared = {variable.name for variable in snapshot.root(folder).definitions.variables}
    unit_folders = repository.units.folders
    paths, doubtful = [], []
    if declared:
        for path in repository.paths(VAR_FILE_SUFFIXES):
            owner = repository.owner_of(path, folder)
            is_near = owner == folder or (
                os.path.dirname(path) != owner and (owner is None or is_within(folder, owner))
            )
            if not is_near or files.real(path) in used or os.path.dirname(path) in unit_folders:
                continue
            file = files.parsed(path)
            names = file.body.attributes.keys() if file else set()
            # A backend's settings are often kept in a .tfvars file too, and may share a name such as `region`.
            if "backend" in os.path.basename(path) and names - declared:
                continue
            known = len(names & declared)
            # One outside the root may be another root's. But Terraform only warns of a name that is not declared.
            needed = 1 if owner == folder else max(len(names - declared), 1)
            if known >= needed or (file and file.problems):
                paths.append(path)
            elif known:
                doubtful.append(path)
    folders, is_only_root = set(map(os.path.dirname, paths)), set(repository.uncalled_folders) == {folder}
    paths += [path for path in doubtful if is_only_root or os.path.dirname(path) in folders]
    for path, name in zip(paths, _names_for(paths), strict=True):
        yield Deployment(folder, name, var_files=(path,), takes_given_var_files=False)


def _names_for(paths: list[str]) -> list[str]:
    """Name a deployment after each var file: `prod` for `prod.tfvars` or `prod/terraform.tfvars`.

    If the folder `prod` has several such files, the names are like `prod/vpc`.
    """
    stems = [os.path.splitext(os.path.basename(path).removesuffix(".json"))[0] for path in paths]
    names = [
        stem if stem != "terraform" and stems.count(stem) == 1 else os.path.basename(os.path.dirname(path))
        for path, stem in zip(paths, stems, strict=True)
    ]
    return [name if names.count(name) == 1 else f"{name}/{stem}" for name, stem in zip(names, stems, strict=True)]


def _for_backend_files(snapshot: Snapshot, folder: str, listed: list[Deployment]) -> list[Deployment]:
    """Return extra deployments if a root has more `-backend-config` files than listed deployments, since each
    is a state.
    """
    paths = backend_files_of(snapshot, folder)
    as_it_stands = [Deployment(folder)] if has_a_state_without(snapshot, folder, paths) else []
    if len(paths) + len(as_it_stands) <= len(listed):
        return []
    names = {name.partition(".")[0] or name for name in _names_for(paths)}
    if len(names) < len(paths):
        names = {PurePath(os.path.relpath(path, folder)).as_posix() for path in paths}
    unlisted = sorted(names - {deployment.name for deployment in listed})
    return as_it_stands + [Deployment(folder, name) for name in unlisted]


def _needs_a_var_file(snapshot: Snapshot, deployments: list[Deployment]) -> bool:
    """Return whether the first deployment lacks a required variable that each of the others sets."""
    first, *others = map(snapshot.plan, deployments)
    module = first.root.module
    required = [
        variable.name
        for variable in module.definitions.variables
        if "default" not in module.declared_block(variable).attributes
    ]
    return any(
        first.inputs.get(name) is None and all(plan.inputs.get(name) is not None for plan in others)
        for name in required
    )
