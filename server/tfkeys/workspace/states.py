"""What each deployment has deployed: its state, nothing, or why tfkeys cannot tell."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from tfkeys.config.deployments import Deployment
from tfkeys.config.state import State
from tfkeys.paths import real_path
from tfkeys.workspace.binding import Binding, accounts_for, bind, by_elimination
from tfkeys.workspace.disk import InputError, is_within, shown
from tfkeys.workspace.known_deployments import (
    KnownDeployments,
    folder_in,
    is_named_by,
    known_deployments,
    units_that_may_run,
    who_is,
    workspace_of,
)
from tfkeys.workspace.repository import Repository
from tfkeys.workspace.state_files import StateFiles
from tfkeys.workspace.state_options import Pulled, Who

if TYPE_CHECKING:
    from tfkeys.workspace.snapshot import Snapshot


class Deployed(NamedTuple):
    # Empty if it is known not to be deployed, and None if it may be.
    state: State | None
    # Why it may have instances that are not in `state`, and how to settle that.
    why_unsettled: str = ""


def deployed(snapshot: Snapshot, deployment: Deployment) -> Deployed:
    """Raises InputError if a state that may be its own cannot be read, or could as well be another's."""
    ledger = ledger_of(snapshot)
    if deployment in ledger.test_runs:
        return Deployed({})
    found = ledger.of_root(deployment.root).get(deployment) or ledger.without_state(deployment)
    if isinstance(found, str):
        raise InputError(found)
    return found._replace(why_unsettled=found.why_unsettled or ledger.why_workspaces_unsettled(deployment.root))


def given_states(snapshot: Snapshot, deployment: Deployment) -> list[State]:
    """The states from `--state` or the editor that a deployment of `check` is held against. Raises InputError."""
    paths = [*snapshot.options.states, *(path for _, path in snapshot.options.state_options.named)]
    if not paths:
        return []
    # So that the editor checks the root again when one changes.
    snapshot.root(deployment.root).watched.update(os.path.join(deployment.root, path) for path in paths)
    judged = {it.name for it in snapshot.deployments(deployment.root)}
    found = []
    for binding in ledger_of(snapshot).given:
        names = {it.name for it in binding.owners if it.root == deployment.root}
        if (
            deployment.name in names
            or (names and names.isdisjoint(judged))
            or (len(judged) == 1 and _was_moved_into_a_module(snapshot, binding, deployment.root))
        ):
            found.append(binding.state)
    return found


def _was_moved_into_a_module(snapshot: Snapshot, binding: Binding, root: str) -> bool:
    """Once a root's resources have all moved into a module, its state fits that module better than the root."""
    is_unnamed = binding.source in map(shown, snapshot.options.states)
    called = snapshot.callers.reach([root]) - {root} if is_unnamed and snapshot.roots == [root] else set()
    return all(it.root in called for it in binding.owners)


def ledger_of(snapshot: Snapshot) -> Ledger:
    """States are bound to the files as they are, since a trial edit has not been applied."""
    origin = snapshot.origin
    key = origin, getattr(origin, "revision", 0), origin.discovery
    if not _ledger_at(*key).files.are_unchanged:
        _ledger_at.cache_clear()
    return _ledger_at(*key)


@lru_cache(maxsize=1)
def _ledger_at(snapshot: Snapshot, *_version: object) -> Ledger:
    return Ledger(snapshot)


class Ledger:
    """The deployments of the repository's roots, each with its state. Worked out for a root when it is asked about."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._options = snapshot.options.state_options
        self.repository = Repository(snapshot)
        self.files = StateFiles(snapshot.documents)
        # Those that `reach` has made of test runs, which start from nothing.
        self.test_runs: set[Deployment] = set()
        self._known: dict[str, KnownDeployments] = {}
        self._by_root: dict[str, dict[Deployment, Deployed | str]] = {}

    def known(self, root: str) -> KnownDeployments:
        """Raises InputError."""
        if root not in self._known:
            workspaces = [*self.files.local_paths(root)] if self._trusts_local_states(root) else []
            workspaces += self._options.pulled.get(root, Pulled()).by_workspace
            self._known[root] = known_deployments(self._snapshot, self.repository, root, workspaces)
        return self._known[root]

    def has_backend(self, root: str) -> bool:
        return self._snapshot.root(root).definitions.has_backend or self.files.was_initialised_with_a_backend(root)

    def is_deployed_by_itself(self, folder: str) -> bool:
        """A folder that others call may be a root as well, as when `examples/basic` calls the deployed folder."""
        return (
            folder in self.repository.callers.roots
            or folder in self._snapshot.roots
            or bool(self.files.local_paths(folder) or units_that_may_run(self.repository, folder))
            or self.has_backend(folder)
            or any(it.root == folder for binding in self.given for it in binding.owners)
        )

    def named_by(self, who: Who) -> list[Deployment]:
        """Raises InputError if there is none."""
        folder = folder_in(who)
        roots = [*self._snapshot.roots, *([folder] if folder in self.repository.module_folders else [])]
        units = self.repository.units
        roots += [root for unit in units.all if unit.folder == folder and (root := units.root_of(unit))]
        found = [it for it in self._deployments_of(roots) if is_named_by(who, it)]
        if not found:
            known = ", ".join(map(who_is, self._deployments_of([it for it in roots if it == folder] or roots)[:8]))
            raise InputError(f"there is no root or deployment {who.text!r}; there are {known}")
        return found

    def require_usable_options(self) -> None:
        """Raises InputError."""
        for who in self._options.not_deployed:
            if who.text and not os.path.isdir(os.path.join(who.base, who.text)):
                self.named_by(who)
        _ = self.given

    @cached_property
    def given(self) -> list[Binding]:
        """Raises InputError for a state that cannot be read, or a WHO that names nothing."""
        named = [self._bind_file(path, self.named_by(who)) for who, path in self._options.named]
        unnamed = [binding for path in self._snapshot.options.states for binding in self._bind_unnamed(path)]
        return by_elimination(self._snapshot, named + unnamed)

    def of_root(self, root: str) -> dict[Deployment, Deployed | str]:
        """A string is why a state cannot be bound. Raises InputError."""
        if root not in self._by_root:
            real, judged_only, _ = self.known(root)
            found: dict[Deployment, Deployed | str] = dict.fromkeys(judged_only, Deployed({}))
            bindings = [*self.given, *self._found_states(root)]
            for binding in (it for it in bindings if not it.problem and it.owners[0].root == root):
                # One set of inputs may be deployed several times over, as with a backend key for each customer.
                owner = binding.owners[0]
                found[owner._replace(name=binding.source) if owner in found else owner] = Deployed(binding.state)
            found |= {it: binding.problem for binding in bindings if binding.problem for it in binding.owners}
            self._by_root[root] = {
                it: found.get(it) or self.without_state(it) for it in [*real, *found] if it.root == root
            }
        return self._by_root[root]

    def _deployments_of(self, roots: Sequence[str]) -> list[Deployment]:
        found = []
        for root in dict.fromkeys(roots):
            # A root whose settings are faulty reports that itself.
            with suppress(InputError):
                found += self.known(root).real
        return found

    def _bind_file(self, path: str, candidates: Sequence[Deployment]) -> Binding:
        return bind(self._snapshot, shown(path), self.files.read(path), self._still_possible(candidates))

    def _bind_unnamed(self, path: str) -> Iterator[Binding]:
        snapshot = self._snapshot
        if not os.path.isabs(path):
            # The editor's setting: a name to look for in each root.
            paths = {root: os.path.join(root, path) for root in snapshot.roots}
            yield from (self._bind_file(it, self.known(root).real) for root, it in paths.items() if os.path.lexists(it))
            return
        state, modules = (
            self.files.read(path),
            sorted(self.repository.module_folders & snapshot.discovery.folders.keys()),
        )
        named = self._deployments_of([it for it in snapshot.folders if it in modules and len(snapshot.folders) == 1])
        if any(accounts_for(snapshot, it, state) for it in named):
            yield self._bind_file(path, named)
            return
        fitting = [it for it in self._deployments_of(modules) if accounts_for(snapshot, it, state)]
        of_roots = [it for it in fitting if it.root in snapshot.roots]
        yield self._bind_file(path, of_roots or fitting or named or self._deployments_of(snapshot.roots))

    def _found_states(self, root: str) -> Iterator[Binding]:
        """The local states and the pulled ones, less any that was given as well."""
        found: list[tuple[str, State, Sequence[Deployment]]] = []
        if self._trusts_local_states(root):
            for workspace, path in self.files.local_paths(root).items():
                found.append((shown(path), self.files.read_local(path), self._in_workspace(root, workspace)))
        if not self.has_backend(root):
            found += [
                (shown(it), self.files.read_local(it), self.known(root).real)
                for it in self.files.other_local_paths(root)
            ]
        for workspace, state in self._options.pulled.get(root, Pulled()).by_workspace.items():
            found.append((f"the pulled state of workspace {workspace}", state, self._in_workspace(root, workspace)))
        given = [it.state for it in self.given if not it.problem]
        for source, state, candidates in found:
            if state and candidates and state not in given:
                yield bind(self._snapshot, source, state, self._still_possible(candidates))

    def _in_workspace(self, root: str, workspace: str) -> list[Deployment]:
        real = [it for it in self.known(root).real if not it.unit]
        inside = [it for it in real if workspace_of(it) == workspace]
        if namesakes := [it for it in inside if it.name == workspace and (it.var_files or it.variables)]:
            return namesakes
        # Nothing says in which workspace a var file is used.
        loose = [it._replace(workspace=workspace) for it in real if it.workspace is None and it.var_files]
        return inside + [it for it in loose if it._replace(workspace=None) not in inside]

    def _still_possible(self, candidates: Sequence[Deployment]) -> Sequence[Deployment]:
        ruled_out = [who for who in self._options.not_deployed if who.text]
        return [it for it in candidates if not any(is_named_by(who, it) for who in ruled_out)] or candidates

    def _trusts_local_states(self, root: str) -> bool:
        """Beside a backend they are leftovers, unless the user says that the backend holds nothing."""
        return not self.has_backend(root) or self._is_said_not_deployed(Deployment(root))

    def _is_said_not_deployed(self, deployment: Deployment) -> bool:
        def covers(who: Who) -> bool:
            folder = real_path(os.path.join(who.base, who.text))
            holds_roots = folder not in self.repository.module_folders and is_within(
                deployment.unit or deployment.root, folder
            )
            return not who.text or holds_roots or is_named_by(who, deployment)

        return any(map(covers, self._options.not_deployed))

    def why_workspaces_unsettled(self, root: str) -> str:
        """Code that only puts the workspace into names shows that there are several, but not which."""
        if not self.has_backend(root) or self._options.pulled.get(root, Pulled()).by_workspace:
            return ""
        if not self.known(root).has_unnamed_workspaces or self._is_said_not_deployed(Deployment(root)):
            return ""
        who = shown(root)
        return (
            f"{who} reads terraform.workspace, and its backend may hold other workspaces: pass --pull-state, or list "
            f"them as environments in .tfkeys.toml, or add --not-deployed {who} if there are no others"
        )

    def without_state(self, deployment: Deployment) -> Deployed:
        root, workspace = deployment.root, workspace_of(deployment)
        # Such a tool supplies the backend itself.
        tool = next(iter(self.repository.other_tools), None)
        is_remote = deployment.unit or self.has_backend(root)
        if not (is_remote or tool) or self._is_said_not_deployed(deployment):
            return Deployed({})
        real, pulled = self.known(root).real, self._options.pulled.get(root)
        who = who_is(deployment, alone=len(real) == 1)
        ways_on = f"--state {who}=FILE, or --not-deployed {who} if it is not"
        if deployment.unit:
            return Deployed(
                None, f"Terragrunt may have deployed {who}: save `terragrunt state pull` and pass {ways_on}"
            )
        if not is_remote:
            return Deployed(None, f"{who} may be deployed through {tool}: pass {ways_on}")
        if pulled is None:
            return Deployed(
                None, f"{who} may be deployed, and its state is in a backend: pass --pull-state or {ways_on}"
            )
        if workspace not in pulled.by_workspace:
            return Deployed(None, f"{who} may be deployed, and {pulled.failure}; or pass {ways_on}")
        if [it for it in real if workspace_of(it) == workspace] == [deployment] and not pulled.by_workspace[workspace]:
            return Deployed({})
        return Deployed(
            None, f"{who} may be deployed with other backend settings than `init` was given: pass {ways_on}"
        )
