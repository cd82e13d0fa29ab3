"""Every way in which a root may be deployed, which is more than `tfkeys check` judges."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.config.deployments import Deployment
from tfkeys.config.workspace_names import puts_workspace_in_text, reads_workspace, workspaces_named_in
from tfkeys.paths import real_path
from tfkeys.syntax.outline import SourceFile
from tfkeys.terragrunt.sources import Source, SourceKind
from tfkeys.terragrunt.units import Unit
from tfkeys.workspace.deployments import DeploymentList, deployment_of_unit
from tfkeys.workspace.disk import is_within, shown
from tfkeys.workspace.repository import Repository
from tfkeys.workspace.state_options import Who

if TYPE_CHECKING:
    from tfkeys.workspace.snapshot import Snapshot

DEFAULT = "default"


class KnownDeployments(NamedTuple):
    # Each of these has a state of its own, if it is deployed.
    real: list[Deployment]
    # Those that `check` judges and nobody deploys as they stand, such as environment prod outside workspace prod.
    judged_only: list[Deployment]
    # Whether the code reads the workspace, while nothing says which workspaces there are.
    has_unnamed_workspaces: bool


def known_deployments(
    snapshot: Snapshot, repository: Repository, folder: str, workspaces: Collection[str]
) -> KnownDeployments:
    """One for each environment, unit, unselected var file and workspace. Raises InputError.

    `workspaces` are those that have a state.
    """
    real = _environments(snapshot, folder)
    units = [deployment_of_unit(folder, unit) for unit in units_that_may_run(repository, folder)]
    if repository.units.running(folder) and not (workspaces or real[0].name):
        real = []
    has_unnamed_workspaces = False
    if real:
        files = _own_files(snapshot, real[0])
        real += _for_var_files(snapshot, repository, folder, real)
        if len(real) > 1 and not real[0].name and _needs_a_var_file(snapshot, real):
            del real[0]
        if more := _for_backend_files(repository, folder, real):
            real = [it for it in real if it.name] + more
        real = _in_workspaces(real, {*workspaces, *workspaces_named_in(files)})
        if reads_workspace(files) and not any(it.entry for it in real):
            has_unnamed_workspaces = all(workspace_of(it) == DEFAULT for it in real) or puts_workspace_in_text(files)
    real += units
    judged = snapshot.deployments(folder) if folder in snapshot.roots else ()
    return KnownDeployments(real, [it for it in judged if it not in real], has_unnamed_workspaces)


def units_that_may_run(repository: Repository, folder: str) -> list[Unit]:
    return repository.units.running(folder) + [it for it in repository.units.all if _may_lead_to(it.source, folder)]


def _may_lead_to(source: Source, folder: str) -> bool:
    """A source that cannot be worked out may be any module, and a git URL may be this very repository's."""
    if source.kind not in (SourceKind.INSTALLED, SourceKind.NOT_INSTALLED) or source.text.startswith("tfr:"):
        return source.kind is SourceKind.OPAQUE
    inner = source.text.partition("?")[0].split("://")[-1].partition("//")[2].strip("/")
    return bool(inner) and PurePath(folder).as_posix().endswith(f"/{inner}")


def _own_files(snapshot: Snapshot, deployment: Deployment) -> list[SourceFile]:
    documents = snapshot.documents
    paths = {path for module in snapshot.plan(deployment).modules for path in module.definitions.files}
    return [it for path in paths if not documents.is_downloaded(path) and (it := documents.parsed(path))]


def _in_workspaces(deployments: list[Deployment], workspaces: Collection[str]) -> list[Deployment]:
    """A workspace goes with the environment or the var file of its name, or else is a deployment of its own."""
    plain = deployments[0] if len(deployments) == 1 or not deployments[0].name else Deployment(deployments[0].root)
    found = [it._replace(workspace=it.name) if it.name in workspaces else it for it in deployments]
    others = sorted(set(workspaces) - set(map(workspace_of, found)))
    return found + [plain._replace(name=workspace, workspace=workspace) for workspace in others]


def workspace_of(deployment: Deployment) -> str:
    return deployment.workspace or DEFAULT


def who_is(deployment: Deployment, alone: bool = False) -> str:
    """The WHO that names a deployment. `alone` says that its root has no other."""
    if deployment.unit:
        return shown(os.path.dirname(deployment.unit))
    root = shown(deployment.root)
    return root if alone else f"{root}:{deployment.name or workspace_of(deployment)}"


def folder_in(who: Who) -> str | None:
    """The folder that a WHO names, alone or before a colon."""
    paths = (real_path(os.path.join(who.base, it)) for it in (who.text, who.text.rpartition(":")[0]) if it)
    return next(filter(os.path.isdir, paths), None)


def is_named_by(who: Who, deployment: Deployment) -> bool:
    def is_its_folder(text: str) -> bool:
        path = real_path(os.path.join(who.base, text))
        return bool(text) and path in (deployment.root, os.path.dirname(deployment.unit))

    name = deployment.name or workspace_of(deployment)
    folder, _, suffix = who.text.rpartition(":")
    return who.text == name or is_its_folder(who.text) or (suffix == name and is_its_folder(folder))


def _environments(snapshot: Snapshot, folder: str) -> list[Deployment]:
    """All of them: an edit reaches those that `--environment` leaves out too."""
    listing = DeploymentList(folder, snapshot.settings.nearest(folder), snapshot.documents)
    listed = listing.deployments(
        [], snapshot.options._replace(environments=()), snapshot.root(folder).selected_workspace
    )
    return listed if folder in snapshot.roots else [it._replace(takes_given_var_files=False) for it in listed]


def _for_var_files(
    snapshot: Snapshot, repository: Repository, folder: str, listed: list[Deployment]
) -> Iterator[Deployment]:
    root = snapshot.root(folder)
    selected = {real_path(path) for it in listed for path in (*it.var_files, *root.var_files)}
    declared = {variable.name for variable in root.definitions.variables}
    paths, doubtful = [], []
    for path in repository.var_files if declared else ():
        if real_path(path) in selected or os.path.dirname(path) in repository.units.folders:
            continue
        owner = repository.module_around(path)
        if owner == folder or (os.path.dirname(path) != owner and (owner is None or is_within(folder, owner))):
            file = snapshot.documents.parsed(path)
            names = file.body.attributes.keys() if file else set()
            # A backend's settings are often kept in a .tfvars file too, and may share a name such as `region`.
            if "backend" in os.path.basename(path) and names - declared:
                continue
            known = len(names & declared)
            # One outside the root may be another root's. But Terraform only warns of a name that is not declared.
            if (known or (file and file.problems)) if owner == folder else known >= max(len(names - declared), 1):
                paths.append(path)
            elif known:
                doubtful.append(path)
    folders = set(map(os.path.dirname, paths))
    paths += [it for it in doubtful if os.path.dirname(it) in folders or repository.callers.roots == [folder]]
    stems = [os.path.basename(path).partition(".tfvars")[0] for path in paths]
    for path, stem in zip(paths, stems, strict=True):
        is_telling = stem != "terraform" and stems.count(stem) == 1
        name = stem if is_telling else os.path.basename(os.path.dirname(path))
        yield Deployment(folder, name, var_files=(path,), takes_given_var_files=False)


def _for_backend_files(repository: Repository, folder: str, listed: list[Deployment]) -> list[Deployment]:
    """Each `NAME.tfbackend` is a state of its own, so more of those than deployments means more deployments."""
    paths = [path for path in repository.backend_files if repository.module_around(path) == folder]
    names = {os.path.basename(path).partition(".")[0] for path in paths} - {it.name for it in listed}
    return [Deployment(folder, name) for name in sorted(names)] if len(paths) > len(listed) else []


def _needs_a_var_file(snapshot: Snapshot, deployments: list[Deployment]) -> bool:
    """Whether the first deployment lacks a required variable that each of the others sets."""
    first, *others = map(snapshot.plan, deployments)
    module = first.root.module
    required = [it.name for it in module.definitions.variables if "default" not in module.declared_block(it).attributes]
    return any(
        first.inputs.get(name) is None and all(plan.inputs.get(name) is not None for plan in others)
        for name in required
    )
