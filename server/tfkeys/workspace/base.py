"""A git revision taken as deployed: its snapshot, the roots that differ from it, and what each has deployed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from tfkeys.config.deployments import Deployment
from tfkeys.config.module import attributes_of, is_config_file
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.evaluation.arguments import arguments_of
from tfkeys.evaluation.deployed.prior import Prior
from tfkeys.evaluation.deployed.prior_files import file_read_by, is_file_reader
from tfkeys.evaluation.deployed.prior_revision import PriorRevision
from tfkeys.evaluation.deployed.prior_state import PriorState
from tfkeys.evaluation.instances import expansion
from tfkeys.evaluation.modules import scopes_of
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.requests import request_for
from tfkeys.providers.request import Phase
from tfkeys.values.errors import LimitError
from tfkeys.workspace.disk import InputError, lineage, repository_of
from tfkeys.workspace.revisions import Differences, Revision

if TYPE_CHECKING:
    from tfkeys.workspace.snapshot import Snapshot

_READS_FILES = re.compile(r"\b(?:template)?file\w*\s*\(")
_MAX_KEPT_PRIORS = 8


def differences_from(name: str, folders: Sequence[str]) -> tuple[str, Differences]:
    """What to call a revision, and how it differs from the disk. Raises InputError."""
    found, labels = Differences({}, {}), []
    for folder in {repository_of(folder) or folder for folder in folders}:
        revision = Revision(folder, name)
        texts, unread = revision.differences()
        found.texts.update(texts)
        found.unread.update(unread)
        labels.append(revision.commit_id[:7])
    is_named = len(labels) > 1 or name.startswith(labels[0])
    return name if is_named else f"{name} ({labels[0]})", found


class Base:
    def __init__(
        self, current: Snapshot, label: str, differences: Differences, on_disk: Snapshot | None = None
    ) -> None:
        """`on_disk` is for a `current` that has unsaved buffers, and that will go on changing."""
        self.current = current
        self.label = label
        self.unread = differences.unread
        # New settings, and a var file given for this run, describe what is deployed rather than change it.
        self.texts = {
            path: text
            for path, text in differences.texts.items()
            if text is not None or not (os.path.basename(path) == SETTINGS_FILE or path in current.options.inputs)
        }
        self.snapshot = (on_disk or current).edited(self.texts)
        self.snapshot.options = current.options._replace(environments=(), base=None)
        self._priors: dict[Plan, Prior] = {}

    def prior(self, deployment: Deployment) -> Prior:
        """Raises InputError."""
        plan = self.plan(deployment)
        if plan is None:
            return PriorState({})
        # An editor asks again after each edit, and the revision stays the same.
        if plan not in self._priors:
            if len(self._priors) == _MAX_KEPT_PRIORS:
                self._priors.clear()
                self.snapshot.tidy()
            self._priors[plan] = PriorRevision(plan)
        return self._priors[plan]

    def plan(self, deployment: Deployment) -> Plan | None:
        """None for a deployment that is new."""
        root = self.former_root(deployment.root)
        if root is None:
            return None
        if same := next((it for it in self.snapshot.deployments(root) if it.name == deployment.name), None):
            return self.snapshot.plan(same)
        # Only its entry in the settings is new, if its inputs were there before.
        is_old = deployment.var_files and all(self.texts.get(it, "") is not None for it in deployment.var_files)
        return self.snapshot.plan(deployment._replace(root=root)) if is_old and not deployment.unit else None

    def former_root(self, root: str) -> str | None:
        """The root itself or, if its folder has been renamed, the one that had its backend or its files."""
        if root in self.snapshot.roots or any(map(is_config_file, self.snapshot.documents.names(root))):
            return root
        marks = _identifying_marks(self.current, root)
        matches = [gone for gone in self.gone_roots if marks & _identifying_marks(self.snapshot, gone)]
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def gone_roots(self) -> list[str]:
        gone = set(self.snapshot.roots) - set(self.current.roots)
        return sorted(it for it in gone if not any(map(is_config_file, self.current.documents.names(it))))

    @cached_property
    def reached_roots(self) -> list[str]:
        """Those that read a file that differs, in either revision."""
        documents = self.current.documents
        paths = {linked for path in (*self.texts, *self.unread) for linked in documents.with_links(path)}
        others = {path for path in paths if not is_config_file(os.path.basename(path))}
        # A file that no function is seen to read may still be read, where its path is opaque.
        folders = {os.path.dirname(path) for path in paths - others} | set(map(self._module_holding, others))
        return [
            root
            for root in self.current.roots
            if any(
                folders & it.callers.reach([root]) or _reads_any(it, root, others)
                for it in (self.current, self.snapshot)
            )
        ]

    def _module_holding(self, path: str) -> str:
        listing = self.current.discovery.folders
        if path.endswith((".md", SETTINGS_FILE)) or os.path.basename(path).startswith("."):
            return ""
        return next((it for it in lineage(path) if any(map(is_config_file, listing.get(it, ())))), "")


def _identifying_marks(snapshot: Snapshot, root: str) -> set[object]:
    definitions = snapshot.root(root).definitions
    backends = [it for block in definitions.settings for it in block.blocks if it.type in ("backend", "cloud")]
    settings = tuple(sorted((it.name, it.text) for block in backends for it in block.all_attributes()))
    texts = tuple(snapshot.documents.lines(path).text for path in definitions.files)
    return {mark for mark in (texts, settings) if mark}


def _reads_any(snapshot: Snapshot, root: str, paths: set[str]) -> bool:
    """Whether a root takes its inputs or settings from one of the files, or gives one to `file()` or the like."""
    if not paths:
        return False
    # A root that cannot be loaded counts as reached, so that its failure is reported.
    with suppress(InputError, LimitError), snapshot.modules.memo.budget():
        loaded = snapshot.root(root)
        settings_files = {os.path.join(it, SETTINGS_FILE) for it in lineage(root)}
        for deployment in loaded.deployments:
            _evaluate_what_reads_files(snapshot.plan(deployment))
        return any(path in settings_files or loaded.reads(path) for path in paths)
    return True


def _evaluate_what_reads_files(plan: Plan) -> None:
    for module in plan.modules:
        for address in module.definitions.addresses:
            definition = module.definitions.get(address)
            is_reader = definition is not None and is_file_reader(definition)
            if is_reader or (definition and any(_READS_FILES.search(it.text) for it in attributes_of(definition))):
                for scope, _ in scopes_of(module):
                    for key in expansion(scope, address).instances:
                        list(arguments_of(scope, address, key))
                        if is_reader:
                            file_read_by(plan.files, request_for(scope, address, key, Phase.READ))
