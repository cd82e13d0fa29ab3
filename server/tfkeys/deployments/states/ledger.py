"""Pairs each deployment with what it has deployed: its state, nothing, or the reason why tfkeys cannot tell.

Nothing in a checkout proves that a root is not deployed. A pipeline may add the backend from outside, and a state that
git ignores may be in another worktree. So a deployment has nothing deployed only if the user says so, or if a backend
that tfkeys can see says so.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tfkeys.config.deployments import Deployment
from tfkeys.config.state import State
from tfkeys.deployments.listing import RootDeployments, deployments_of, units_that_may_run
from tfkeys.deployments.names import DEFAULT, described, folder_in, is_named_by, who_is, workspace_of
from tfkeys.deployments.options import Pulled, StateOptions, Who
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.root_folders import is_deployed_by_itself
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.states import local
from tfkeys.deployments.states.binding import Binding, accounts_for, bind
from tfkeys.evaluation.memo import memoised_lasting
from tfkeys.files.disk import InputError
from tfkeys.paths import is_within, real_path, shown

_NAMES_SHOWN = 8


class Deployed(NamedTuple):
    # Empty if it is known not to be deployed, and None if it may be.
    state: State | None
    # Why it may have instances that are not in `state`, and how to settle that.
    why_unsettled: str = ""


def deployed(snapshot: Snapshot, deployment: Deployment) -> Deployed:
    """Return a deployment's state, or the reason why tfkeys cannot see it.

    Raises InputError if a state that may be its own cannot be read, or could as well be another's.
    """
    if deployment.is_test_run:
        return Deployed({})
    ledger = ledger_of(snapshot)
    found = ledger.of_root(deployment.root).get(deployment) or ledger.without_state(deployment)
    if isinstance(found, str):
        raise InputError(found)
    return found._replace(why_unsettled=found.why_unsettled or ledger.why_workspaces_unsettled(deployment.root))


def given_states(snapshot: Snapshot, deployment: Deployment) -> list[State]:
    """Return the states from `--state` or the editor that `check` should plan this deployment against.

    Raises InputError.
    """
    if not snapshot.options.states.given:
        return []
    judged = {other.name for other in snapshot.deployments(deployment.root)}
    found = []
    for binding in ledger_of(snapshot).given:
        names = {owner.name for owner in binding.owners if owner.root == deployment.root}
        if (
            deployment.name in names
            or (names and names.isdisjoint(judged))
            or (len(judged) == 1 and _was_moved_into_a_module(snapshot, binding, deployment.root))
        ):
            found.append(binding.state)
    return found


def _was_moved_into_a_module(snapshot: Snapshot, binding: Binding, root: str) -> bool:
    """Return whether a given state is the root's, although it fits a module that the root calls.

    That happens once all of a root's resources have been moved into that module.
    """
    is_unnamed = any(binding.source == shown(path) for who, path in snapshot.options.states.given if not who.text)
    called = folders_reached_from(snapshot.files, [root]) - {root} if is_unnamed and snapshot.roots == [root] else set()
    return all(owner.root in called for owner in binding.owners)


class Ledger(NamedTuple):
    """The deployments of the repository's roots, each with its state. A root is worked out when it is asked about."""

    snapshot: Snapshot
    said: StateOptions

    def listed(self, root: str) -> RootDeployments:
        """Return all the deployments of a root, including one for each workspace that has a state.

        Raises InputError.
        """
        return _listed(*self, root)

    @property
    def given(self) -> Sequence[Binding]:
        """Return the states that the user gave, each matched to its deployment.

        Raises InputError if one cannot be read, or if its `WHO=` names no deployment.
        """
        return _given(*self)

    def of_root(self, root: str) -> Mapping[Deployment, Deployed | str]:
        """Return what each deployment of a root has deployed. Raises InputError.

        The value is an error message if the deployment's state cannot be told apart from another's.
        """
        return _of_root(*self, root)

    def has_backend(self, root: str) -> bool:
        files, data_folder = self.snapshot.files, self.snapshot.options.data_folder
        is_declared = self.snapshot.root(root).definitions.has_backend
        return is_declared or local.was_initialised_with_a_backend(files, root, data_folder)

    def keeps_its_state_elsewhere(self, deployment: Deployment) -> bool:
        """Return whether an apply would leave no state file in this checkout, as with a backend or with Terragrunt."""
        return bool(deployment.unit or self.has_backend(deployment.root) or self.snapshot.repository.other_tools)

    def is_root(self, folder: str) -> bool:
        """Return whether a folder anywhere in the repository may be deployed by itself, even if others call it too."""
        repository = self.snapshot.repository
        return (
            folder in repository.uncalled_folders
            or folder in self.snapshot.roots
            or is_deployed_by_itself(self.snapshot.files, folder)
            or bool(units_that_may_run(repository, folder))
            or self.has_backend(folder)
            or any(owner.root == folder for binding in self.given for owner in binding.owners)
        )

    def require_usable_options(self) -> None:
        """Raise InputError if `--state` or `--not-deployed` names a deployment that does not exist, or a state
        is unreadable.
        """
        for who in self.said.not_deployed:
            if who.text and not os.path.isdir(os.path.join(who.base, who.text)):
                self.named_by(who)
        _given(*self)

    def named_by(self, who: Who) -> list[Deployment]:
        """Return the deployments that a selector such as `live/app:prod` names. Raise InputError if there are none."""
        folder, repository = folder_in(who), self.snapshot.repository
        roots = [*self.snapshot.roots, *([folder] if folder and folder in repository.module_folders else [])]
        units = repository.units
        roots += [root for unit in units.all if unit.folder == folder and (root := units.root_of(unit))]
        found = [deployment for deployment in self.in_roots(roots) if is_named_by(who, deployment)]
        if not found:
            known = self.in_roots([root for root in roots if root == folder] or roots)[:_NAMES_SHOWN]
            raise InputError(f"there is no root or deployment {who.text!r}; there are {', '.join(map(who_is, known))}")
        return found

    def in_roots(self, roots: Sequence[str]) -> list[Deployment]:
        found = []
        for root in dict.fromkeys(roots):
            # A root whose settings are faulty reports that itself.
            with suppress(InputError):
                found += self.listed(root).real
        return found

    def pulled(self, root: str) -> Pulled | None:
        return next((pulled for pulled in self.said.pulled if pulled.root == root), None)

    def workspace_states(self, root: str) -> dict[str, tuple[str, State]]:
        """Return the local or pulled states of a root by workspace, each with the name to give it in messages."""
        files, found = self.snapshot.files, {}
        # Beside a backend, local states are leftovers, unless the user says that the backend holds nothing.
        if not self.has_backend(root) or self.is_said_not_deployed(Deployment(root)):
            for workspace, path in local.local_state_paths(files, root).items():
                found[workspace] = shown(path), local.read_local_state(files, path)
        if pulled := self.pulled(root):
            for workspace, state in pulled.by_workspace.items():
                if state or workspace not in found:
                    found[workspace] = f"the pulled state of workspace {workspace}", state
        return found

    def is_said_not_deployed(self, deployment: Deployment) -> bool:
        def covers(who: Who) -> bool:
            folder = real_path(os.path.join(who.base, who.text))
            is_above = is_within(deployment.unit or deployment.root, folder)
            return is_named_by(who, deployment) or (is_above and folder not in self.snapshot.repository.module_folders)

        return any(not who.text or covers(who) for who in self.said.not_deployed)

    def why_workspaces_unsettled(self, root: str) -> str:
        """Return a message if the root may be deployed in workspaces that tfkeys does not know of, or else an empty
        string.

        Code that builds names from `terraform.workspace` shows that there are several workspaces, but not which.
        """
        if not self.listed(root).has_unnamed_workspaces or self.is_said_not_deployed(Deployment(root)):
            return ""
        # A backend that may not be listed still names the workspace default, so only another name shows a whole list.
        seen = self.workspace_states(root).keys()
        if seen - {DEFAULT} if self.has_backend(root) else seen:
            return ""
        who, pull = shown(root), "pass --pull-state, or " * (self.has_backend(root) and not self.pulled(root))
        return (
            f"{described(Deployment(root), alone=True)} reads terraform.workspace, and may be deployed in other "
            f"workspaces: {pull}list them as environments in .tfkeys.toml, "
            f"or add --not-deployed {who} if there are no others"
        )

    def without_state(self, deployment: Deployment) -> Deployed:
        """For a deployment whose state was not found, return either "nothing is deployed" or the reason why
        something may be.
        """
        if self.is_said_not_deployed(deployment):
            return Deployed({})
        root, workspace = deployment.root, workspace_of(deployment)
        real, seen, pulled = self.listed(root).real, self.workspace_states(root), self.pulled(root)
        who, name = who_is(deployment, alone=len(real) == 1), described(deployment, alone=len(real) == 1)
        cure = f"You can give its state with --state {who}=FILE. If it is not deployed, pass --not-deployed {who}"
        if deployment.unit:
            return Deployed(
                None, f"Terragrunt may have deployed {name}. Save `terragrunt state pull` in a file. {cure}"
            )
        if not self.has_backend(root) and (tool := next(iter(self.snapshot.repository.other_tools), None)):
            return Deployed(None, f"{name} may be deployed through {tool}. {cure}")
        if pulled and pulled.failure:
            return Deployed(None, f"{name} may be deployed, but {pulled.failure}. {cure}")
        if self.has_backend(root) and not pulled:
            return Deployed(None, f"{name} may be deployed. --pull-state reads its state from the backend. {cure}")
        if not seen:
            return Deployed(None, f"{name} may be deployed, though this checkout has no state for it. {cure}")
        # Every backend that has a workspace called default lists it, whatever else it may not show.
        if workspace not in seen and workspace != DEFAULT:
            return Deployed(None, f"{name} may be deployed, though tfkeys sees no workspace {workspace}. {cure}")
        is_empty = workspace not in seen or not seen[workspace][1]
        if is_empty and [other for other in real if workspace_of(other) == workspace] == [deployment]:
            return Deployed({})
        return Deployed(None, f"{name} may be deployed with another state than the one that tfkeys sees. {cure}")


def ledger_of(snapshot: Snapshot) -> Ledger:
    """Return the record of which state belongs to which deployment.

    It is made from the real files even for a trial snapshot, because a trial edit has not been applied.
    """
    return Ledger(snapshot.origin, snapshot.options.states)


@memoised_lasting
def _listed(snapshot: Snapshot, said: StateOptions, root: str) -> RootDeployments:
    return deployments_of(snapshot, root, Ledger(snapshot, said).workspace_states(root))


@memoised_lasting
def _given(snapshot: Snapshot, said: StateOptions) -> list[Binding]:
    ledger, found = Ledger(snapshot, said), []
    for who, path in said.given:
        if who.text:
            candidates = {path: ledger.named_by(who)}
        elif os.path.isabs(path):
            candidates = {path: _candidates_for(ledger, local.read_state(snapshot.files, path))}
        else:
            # The editor's setting is a name to look for in each root.
            paths = {root: os.path.join(root, path) for root in snapshot.roots}
            candidates = {
                state_path: ledger.listed(root).real
                for root, state_path in paths.items()
                if snapshot.files.exists(state_path)
            }
        for file, deployments in candidates.items():
            found.append(bind(snapshot, said, shown(file), local.read_state(snapshot.files, file), deployments))
    return found


def _candidates_for(ledger: Ledger, state: State) -> list[Deployment]:
    """Return the deployments that a `--state FILE` without `WHO=` may be for: the named folder's, or those of
    roots it fits.
    """
    snapshot = ledger.snapshot
    modules = list(snapshot.asked.module_folders)
    named = ledger.in_roots([folder for folder in snapshot.folders if folder in modules and len(snapshot.folders) == 1])
    if any(accounts_for(snapshot, deployment, state) for deployment in named):
        return named
    fitting = [deployment.root for deployment in ledger.in_roots(modules) if accounts_for(snapshot, deployment, state)]
    roots = [root for root in fitting if root in snapshot.roots] or fitting
    return ledger.in_roots(roots) or named or ledger.in_roots(snapshot.roots)


@memoised_lasting
def _of_root(snapshot: Snapshot, said: StateOptions, root: str) -> dict[Deployment, Deployed | str]:
    ledger = Ledger(snapshot, said)
    real, judged_only, _ = ledger.listed(root)
    found: dict[Deployment, Deployed | str] = dict.fromkeys(judged_only, Deployed({}))
    bindings = [*ledger.given, *_found_states(ledger, root)]
    for binding in bindings:
        if not binding.problem and (owner := binding.owners[0]).root == root:
            # One set of inputs may be deployed several times over, as with a backend key for each customer.
            found[owner._replace(name=binding.source) if owner in found else owner] = Deployed(binding.state)
    found |= {owner: binding.problem for binding in bindings if binding.problem for owner in binding.owners}
    return {
        deployment: found.get(deployment) or ledger.without_state(deployment)
        for deployment in [*real, *found]
        if deployment.root == root
    }


def _found_states(ledger: Ledger, root: str) -> Iterator[Binding]:
    """Yield a root's local and pulled states, each matched to its deployment, except those that the user also gave."""
    snapshot, real = ledger.snapshot, ledger.listed(root).real
    found = [(*named, _in_workspace(real, workspace)) for workspace, named in ledger.workspace_states(root).items()]
    if not ledger.has_backend(root):
        for path in local.other_state_paths(snapshot.files, root):
            found.append((shown(path), local.read_local_state(snapshot.files, path), real))
    given = [binding.state for binding in ledger.given if not binding.problem]
    for source, state, candidates in found:
        if state and candidates and state not in given:
            yield bind(snapshot, ledger.said, source, state, candidates)


def _in_workspace(deployments: Sequence[Deployment], workspace: str) -> list[Deployment]:
    """Return the deployments that a workspace's state could belong to."""
    real = [deployment for deployment in deployments if not deployment.unit]
    inside = [deployment for deployment in real if workspace_of(deployment) == workspace]
    if namesakes := [
        deployment
        for deployment in inside
        if deployment.name == workspace and (deployment.var_files or deployment.variables)
    ]:
        return namesakes
    # Nothing says in which workspace a var file is used.
    loose = [
        deployment._replace(workspace=workspace)
        for deployment in real
        if deployment.workspace is None and deployment.var_files
    ]
    return inside + [deployment for deployment in loose if deployment._replace(workspace=None) not in inside]
