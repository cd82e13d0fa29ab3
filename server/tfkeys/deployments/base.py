"""Treats a git revision (`--base`) as the code that is deployed, and finds the roots that have changed since."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from tfkeys.config.deployments import Deployment
from tfkeys.config.module import attributes_of, is_config_file
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.deployments.environments import deployment_of_unit
from tfkeys.deployments.repository.calls import folders_reached_from
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.deployments.repository.units import UNIT_INDEX, dependencies_of, root_of_unit
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.undeclared import undeclared_deployments
from tfkeys.evaluation.arguments import arguments_of
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_files import digest_of_packed_files, file_read_by, is_file_reader
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.memo import CellKey, key_of, memoised, memoised_lasting
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.requests import request_for
from tfkeys.evaluation.worlds import Applied
from tfkeys.files.checkout import Differences, differences_from
from tfkeys.files.disk import InputError
from tfkeys.files.view import Files, Overlay
from tfkeys.paths import is_within, lineage, relative, repository_of
from tfkeys.providers.request import Phase
from tfkeys.values.errors import LimitError

_READS_FILES = re.compile(r"\b(?:template)?file\w*\s*\(")


def base_of(snapshot: Snapshot) -> Base | None:
    """Return the git revision that `--base` says is deployed, or None if there is no such option. Raises InputError."""
    return None if snapshot.options.base is None else _base(snapshot.origin, snapshot.options.base)


@memoised_lasting
def _base(snapshot: Snapshot, revision: str) -> Base:
    return Base(snapshot, *differences_from(revision, snapshot.folders))


class Base:
    """A git revision that is treated as the deployed code, for comparing the current files with."""

    def __init__(self, current: Snapshot, label: str, differences: Differences, is_being_edited: bool = False) -> None:
        """Load the revision from its differences with `current`.

        `is_being_edited` says that `current` has unsaved buffers and will go on changing, so the two share no results.
        """
        self.current = current
        self.label = label
        self.unread = differences.unread
        # New settings, and a var file given for this run, describe what is deployed rather than change it.
        self.texts = {
            path: text
            for path, text in differences.texts.items()
            if text is not None or not (os.path.basename(path) == SETTINGS_FILE or path in current.options.inputs)
        }
        files = current.files
        files = (
            Files(files.disk, files.bounds, Overlay(files.memo, self.texts))
            if is_being_edited
            else files.edited(self.texts)
        )
        options = current.options._replace(environments=(), base=None)
        self.snapshot = Snapshot(files, current.asked.extent, options, current.memory)
        current.memory.owners.update(self.snapshot.owners)

    def close(self) -> None:
        """Allow the cached results for this revision to be freed."""
        self.current.memory.owners -= set(self.snapshot.owners) - set(self.current.owners)

    def prior(self, deployment: Deployment) -> Prior:
        """Return what a deployment has deployed, going by the code at this revision. A new deployment has nothing.

        Raises InputError.
        """
        earlier = self.earlier(deployment)
        return _as_deployed(self.snapshot.plan(earlier)) if earlier else PriorState({})

    def earlier(self, deployment: Deployment) -> Deployment | None:
        """Return the matching deployment at the base revision, or None if this deployment has been added since."""
        units = self.snapshot.asked.units
        # A unit is the same deployment whichever module it ran then.
        if (unit := self.snapshot.unit_of(deployment)) and (root := units.root_of(unit)):
            return deployment_of_unit(root, unit)
        root = self.former_root(deployment.root)
        if root is None:
            return None
        if same := next(
            (candidate for candidate in self.snapshot.deployments(root) if candidate.name == deployment.name), None
        ):
            return same
        # Only its entry in the settings is new, if its inputs were there before.
        is_old = all(self.texts.get(path, "") is not None for path in deployment.var_files)
        is_new_entry = deployment.entry and not deployment.var_files
        return deployment._replace(root=root) if is_old and not (is_new_entry or deployment.unit) else None

    def undeclared(self, root: str) -> list[Deployment]:
        """Return the root's deployments that the change affects but `.tfkeys.toml` does not list, such as an unlisted
        var file.

        A var file that does not parse, such as a template, counts as a deployment only if that file has changed.
        Raises InputError and LimitError.
        """
        files, found = self.current.files, undeclared_deployments(self.current, root)
        var_files = {path for deployment in found for path in deployment.var_files}
        reaches_all = bool(found and self.roots_reading({*self.texts, *self.unread} - var_files, [root]))
        return [
            deployment
            for deployment in found
            if self.changes_var_file_of(deployment)
            or (reaches_all and not any(file and file.problems for file in map(files.parsed, deployment.var_files)))
        ]

    def changes_var_file_of(self, deployment: Deployment) -> bool:
        return any(self.current.files.real(path) in self.texts or path in self.texts for path in deployment.var_files)

    def lacks_module_of(self, deployment: Deployment) -> bool:
        """Return whether this is a Terragrunt unit whose module, as of the base revision, is not available to
        tfkeys.
        """
        unit, units = self.snapshot.unit_of(deployment), self.snapshot.asked.units
        if unit is None or unit.source.text == ".":
            return False
        # Where the folder only stands in for a ref, tfkeys cannot see what a change of that ref changes.
        now = self.current.unit_of(deployment)
        is_unseen = units.stands_in(unit) or (now is not None and self.current.asked.units.stands_in(now))
        return units.root_of(unit) is None or (is_unseen and now is not None and now.source.text != unit.source.text)

    def former_root(self, root: str) -> str | None:
        """Return the folder that a root module had at the base revision, or None if the root is new.

        A renamed folder is recognised by having the same backend or the same files.
        """
        if root in self.snapshot.roots or any(map(is_config_file, self.snapshot.files.names(root))):
            return root
        marks = _identifying_marks(self.current, root)
        matches = [gone for gone in self.gone_roots if marks & _identifying_marks(self.snapshot, gone)]
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def gone_roots(self) -> list[str]:
        gone = set(self.snapshot.roots) - set(self.current.roots)
        return sorted(root for root in gone if not any(map(is_config_file, self.current.files.names(root))))

    @cached_property
    def reached_roots(self) -> list[str]:
        """Return the root modules that the change affects: those that read a changed file, in either revision."""
        return self.roots_reading({*self.texts, *self.unread}, self.current.roots)

    def roots_reading(self, paths: set[str], roots: Sequence[str]) -> list[str]:
        """Return those of `roots` that read one of the files, either now or at the base revision."""
        paths = self.current.asked.with_links(paths)
        others = {path for path in paths if not is_config_file(os.path.basename(path))}
        if self.current.asked.other_tools and any(map(self._may_be_a_stack_file, others)):
            return list(roots)
        # A file that no function is seen to read may still be read, where its path is opaque.
        folders = {os.path.dirname(path) for path in paths - others} | set(map(self._module_holding, others))
        changed = {snapshot: _inputs_of(snapshot.files, others) for snapshot in (self.current, self.snapshot)}
        submodules = paths.intersection(self.unread)

        def is_reached(snapshot: Snapshot, root: str) -> bool:
            called = _folders_used_by(snapshot, root)
            if folders & called or any(is_within(folder, path) for path in submodules for folder in called):
                return True
            return _reads_any(snapshot, root, changed[snapshot])

        var_files = {path for path in others if path.endswith(VAR_FILE_SUFFIXES)}
        return [
            root
            for root in roots
            if any(is_reached(snapshot, root) for snapshot in changed) or self._may_be_deployed_with(root, var_files)
        ]

    def _may_be_deployed_with(self, root: str, var_files: set[str]) -> bool:
        """Return whether a root may be deployed with one of these var files.

        A root that cannot be loaded gives True, so that its failure is reported.
        """
        with suppress(InputError, LimitError):
            found = undeclared_deployments(self.current, root) if var_files else ()
            return any(var_files.intersection(deployment.var_files) for deployment in found)
        return True

    def _may_be_a_stack_file(self, path: str) -> bool:
        """Return whether a file could give any root its inputs through a tool that tfkeys does not analyse,
        such as Atmos.
        """
        is_hidden = any(part.startswith(".") for part in relative(path, repository_of(path) or path).split("/"))
        return path.endswith((".yaml", ".yml", ".hcl", ".tm")) and not is_hidden

    def _module_holding(self, path: str) -> str:
        if path.endswith((".md", SETTINGS_FILE)) or os.path.basename(path).startswith("."):
            return ""
        return next((folder for folder in lineage(path) if folder in self.current.asked.module_folders), "")


def _folders_used_by(snapshot: Snapshot, root: str) -> set[str]:
    """Return every folder whose files can affect a root module's plan.

    Those are the folders of the modules it calls and of the code its Terragrunt units add, and the same for each unit
    whose outputs those units read.
    """
    files, units = snapshot.files, snapshot.asked.units
    dependencies = {name for unit in units.running(root) for name in dependencies_of(files, unit.name)}
    roots = {root, *filter(None, (root_of_unit(files, name) for name in dependencies))}
    return folders_reached_from(files, roots).union(*map(units.folders_added_to, roots))


@memoised
def _as_deployed(plan: Plan) -> PriorRevision:
    return PriorRevision(plan)


def _identifying_marks(snapshot: Snapshot, root: str) -> set[object]:
    definitions = snapshot.root(root).definitions
    backends = [inner for block in definitions.settings for inner in block.blocks if inner.type in ("backend", "cloud")]
    settings = tuple(
        sorted((attribute.name, attribute.text) for block in backends for attribute in block.all_attributes())
    )
    texts = tuple(snapshot.files.lines(path).text for path in definitions.files)
    return {mark for mark in (texts, settings) if mark}


def _inputs_of(files: Files, paths: set[str]) -> set[CellKey]:
    """Return the cache keys that stand for reading these files, in this view and in the unedited view that it
    shares with.
    """
    return {(view.overlay, path) for view in (files, files.origin) for path in paths}


def _reads_any(snapshot: Snapshot, root: str, inputs: set[CellKey]) -> bool:
    """Return whether a root takes its inputs or settings from one of the files, or gives one to `file()` or the
    like.
    """
    if not inputs:
        return False
    # A root that cannot be loaded counts as reached, so that its failure is reported.
    with suppress(InputError, LimitError):
        _read_files_of(snapshot, root)
        return snapshot.memo.has_read(key_of(_read_files_of, snapshot, root), inputs, set(), except_through=UNIT_INDEX)
    return True


@memoised_lasting
def _read_files_of(snapshot: Snapshot, root: str) -> None:
    """Evaluate the parts of a root that call `file()` and the like, so that the cache records which files they read."""
    snapshot.asked.units.listed_under(root)
    for deployment in snapshot.deployments(root):
        with snapshot.memo.budget():
            # Only a plan that is to be compared reads the files which a partly missing path may name.
            _evaluate_what_reads_files(snapshot.plan(deployment).variant(Applied()))


def _evaluate_what_reads_files(plan: Plan) -> None:
    for module in plan.modules:
        for address in module.definitions.addresses:
            definition = module.definitions.get(address)
            is_reader = definition is not None and is_file_reader(definition)
            if is_reader or (
                definition and any(_READS_FILES.search(attribute.text) for attribute in attributes_of(definition))
            ):
                for scope, _ in scopes_of(module):
                    for key in expansion(scope, address).instances:
                        list(arguments_of(scope, address, key))
                        if is_reader:
                            request = request_for(scope, address, key, Phase.READ)
                            file_read_by(plan.files, request)
                            digest_of_packed_files(plan.files, request)
