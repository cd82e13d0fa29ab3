"""Every deployment that an edit reaches, whichever of them the user asked about."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.deployments import Deployment
from tfkeys.paths import real_path
from tfkeys.terragrunt.sources import SourceKind
from tfkeys.workspace.disk import InputError, Unreadable, shown
from tfkeys.workspace.repository import Repository
from tfkeys.workspace.snapshot import Snapshot
from tfkeys.workspace.states import ledger_of
from tfkeys.workspace.tftest_runs import runs_in

_COMPUTED_SOURCE = re.compile(r'^\s*source\s*=\s*(var\.|local\.|"(\.\.?/[^"\n]*)?\$\{)', re.MULTILINE)
_BLOCK_THAT_USES_OTHERS = re.compile(r"^\s*(resource|module|output|moved|import|check)\b", re.MULTILINE)


class Reached(NamedTuple):
    deployments: Sequence[Deployment]
    # Why some deployment cannot be verified, and what would change that. Each withholds the fix.
    obstacles: Sequence[str] = ()
    # The test files that run an edited module, and that could break though every one of `deployments` is unharmed.
    tests: Sequence[str] = ()


def reached_by(snapshot: Snapshot, paths: Collection[str], only_root: str | None = None) -> Reached:
    """With `only_root`, just that root's deployments, which is enough to list a fix but never to make it."""
    ledger = ledger_of(snapshot)
    repository = ledger.repository
    edited = set(map(os.path.dirname, repository.with_links(paths)))
    folders = [only_root] if only_root else repository.folders_calling(edited)
    deployments: list[Deployment] = []
    obstacles: list[str] = []
    for folder in folders:
        try:
            if only_root or ledger.is_deployed_by_itself(folder):
                deployments += ledger.of_root(folder)
        except InputError as error:
            obstacles.append(str(error))
    if only_root:
        return Reached(deployments, obstacles)

    tests = []
    for path in repository.test_files:
        runs = [it for it in runs_in(path, repository, snapshot.documents) if it.deployment.root in folders]
        ledger.test_runs.update(run.deployment for run in runs)
        deployments += [run.deployment for run in runs]
        if not all(run.is_covered for run in runs):
            tests.append(path)
    obstacles += _unread(snapshot, repository, folders)
    obstacles += _hard_links(repository, paths)
    obstacles += _terragrunt_additions(repository, folders)
    obstacles += _stack_components(snapshot, repository, folders)
    obstacles += _computed_sources(snapshot, repository, edited)
    return Reached(deployments, obstacles, tests)


def _unread(snapshot: Snapshot, repository: Repository, folders: Collection[str]) -> Iterator[str]:
    """What was not read may call the module, or use its instances."""
    yield from (f"a caller may be in a folder that cannot be listed ({it})" for it in snapshot.discovery.unreadable)
    for path in repository.config_files:
        if os.path.dirname(path) in folders and (file := snapshot.documents.parsed(path)) and file.problems:
            yield f"{shown(path)} uses the edited code and cannot be read in full; mend that first"


def _hard_links(repository: Repository, paths: Collection[str]) -> Iterator[str]:
    for path in paths:
        with suppress(OSError):
            for other in repository.config_files if os.stat(path).st_nlink > 1 else ():
                if os.path.realpath(other) != os.path.realpath(path) and os.path.samefile(other, path):
                    yield f"{shown(other)} is a hard link to {shown(path)}; make it a symlink"


def _terragrunt_additions(repository: Repository, folders: Collection[str]) -> Iterator[str]:
    """Terragrunt copies a unit's own and generated files into the module, and tfkeys plans the module without them."""
    units = repository.units
    for unit in units.all:
        root = units.root_of(unit)
        has_own_files = unit.folder in repository.module_folders and unit.folder != root
        generates = any(_BLOCK_THAT_USES_OTHERS.search(it.text or "") for it in unit.generated_code.values())
        if (root in folders and (has_own_files or generates)) or (has_own_files and unit.folder in folders):
            yield f"{shown(unit.path)} adds Terraform files to its module, which tfkeys cannot verify"
    # A unit with an opaque source is among the deployments already.
    if not any(unit.source.kind is SourceKind.OPAQUE for unit in units.all):
        for folder in filter(units.may_run, folders):
            yield f"a Terragrunt file names {shown(folder)}, and tfkeys cannot tell which units run it"


def _stack_components(snapshot: Snapshot, repository: Repository, folders: Collection[str]) -> Iterator[str]:
    for path in (it for it in repository.units.paths if it.endswith((".tfcomponent.hcl", ".tfstack.hcl"))):
        file = snapshot.documents.parsed(path)
        for component in file.body.nested("component") if file else ():
            if real_path(os.path.join(os.path.dirname(path), str(component.literal("source")))) in folders:
                yield f"{shown(path)} deploys it as a component of a Terraform Stack, which tfkeys cannot verify"


def _computed_sources(snapshot: Snapshot, repository: Repository, edited: Collection[str]) -> Iterator[str]:
    """A call whose source comes from a variable may lead to any module."""
    if all(folder in repository.callers.roots for folder in edited):
        return
    for path in repository.config_files:
        with suppress(Unreadable):
            if _COMPUTED_SOURCE.search(snapshot.documents.text(path) or "") and (
                file := snapshot.documents.parsed(path)
            ):
                for call in file.body.nested("module"):
                    if (source := call.attributes.get("source")) and _COMPUTED_SOURCE.match(f"source = {source.text}"):
                        yield f"module {' '.join(call.labels)} in {shown(path)} has a computed source, so may call it"
