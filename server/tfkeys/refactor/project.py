"""Defines `Project`, which tells a rewrite which code it may read and which it may edit."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from tfkeys.config.deployments import Deployment
from tfkeys.config.module import is_config_file
from tfkeys.config.settings import SETTINGS_FILE
from tfkeys.config.versions import oldest_allowed
from tfkeys.deployments.input_places import places_that_set
from tfkeys.deployments.published import why_published
from tfkeys.deployments.reach import reached_by
from tfkeys.deployments.repository.search import TEST_SUFFIXES
from tfkeys.deployments.snapshot import Snapshot
from tfkeys.deployments.test_runs import ModuleTests, runs_in
from tfkeys.edit.generated import is_generated
from tfkeys.engines import OLDEST, Engine
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, PlanContext
from tfkeys.files.disk import InputError
from tfkeys.semantics.forms import Expr
from tfkeys.syntax.outline import SourceFile
from tfkeys.syntax.places import Span
from tfkeys.terragrunt.generated.blocks import GENERATED_FOLDER
from tfkeys.values.errors import LimitError

_OLDEST_ASSUMED = (1, 5, 0)


def is_data_file(path: str) -> bool:
    """Return whether a file gives variables their values in JSON or TOML, rather than in HCL."""
    return path.endswith((".tfvars.json", SETTINGS_FILE))


class Project:
    """The code that a rewrite may read and edit.

    It wraps a snapshot, and implements `edit.rendering.EditableCodebase`.
    """

    def __init__(self, snapshot: Snapshot, only_in: Plan | None = None) -> None:
        """Wrap a snapshot. With `only_in`, the callers of a module are looked for in that plan alone.

        That is enough to name a possible fix, and never enough to make one.
        """
        self.snapshot = snapshot
        self.only_in = only_in
        self._modules: dict[str, list[Module]] = {}
        self._reached: dict[str, Sequence[Deployment]] = {}
        self._why_published: dict[str, str | None] = {}
        self._last_edited: tuple[Mapping[str, str], Project] | None = None

    def edited(self, texts: Mapping[str, str]) -> Project:
        """Return the project as it would be after an edit.

        The last result is cached, since an edit is often tried twice.
        """
        if self._last_edited is None or self._last_edited[0] != texts:
            self._last_edited = dict(texts), Project(self.snapshot.edited(texts))
        return self._last_edited[1]

    def plan_after(self, plan: PlanContext, texts: Mapping[str, str]) -> Plan:
        """Return a plan with the same inputs, made from the code as it would be after an edit."""
        setup = plan.setup._replace(sources=self.edited(texts).snapshot.sources)
        return Plan(setup, plan.inputs, plan.world, plan.workspace)

    def parsed(self, path: str) -> SourceFile | None:
        return self.snapshot.files.parsed(path)

    def text(self, path: str) -> str:
        return self.snapshot.files.lines(path).text

    def why_read_only(self, path: str, for_a_rename: bool = False) -> str | None:
        """Return why tfkeys may not edit a file, as a phrase such as "in a generated file", or None if it may.

        A rename may also edit a JSON var file, since it only replaces a word there.
        """
        files = self.snapshot.files
        if files.is_downloaded(path) or files.is_downloaded(os.path.realpath(path)):
            return "in a downloaded module"
        if GENERATED_FOLDER in path or path in self.snapshot.origin.repository.units.giving_generated_code:
            return "in a file from which Terragrunt generates code"
        if path.endswith(".json") and not (for_a_rename and is_data_file(path)):
            return "in a JSON file"
        if is_generated(self.text(path)):
            return "in a generated file"
        if os.path.dirname(path) not in self.snapshot.asked.folders:
            return "in a module outside the folders being checked"
        return "in a file that is linked from elsewhere" if os.path.islink(path) else None

    def can_edit(self, expr: Expr) -> bool:
        return self.why_read_only(expr.where.attribute.anchor.path) is None

    def modules_in(self, folder: str) -> Sequence[Module]:
        if folder not in self._modules:
            self._modules[folder] = [
                module for plan in self._plans(folder) for module in plan.modules if module.folder == folder
            ]
        return self._modules[folder]

    def _plans(self, folder: str) -> Iterator[Plan]:
        if self.only_in:
            yield self.only_in
            return
        for deployment in self.deployments_using(folder):
            # The verification withholds a fix that reaches a deployment which cannot be planned.
            with suppress(InputError, LimitError):
                plan = self.snapshot.plan(deployment)
                if plan.modules:
                    yield plan

    def deployments_using(self, folder: str) -> Sequence[Deployment]:
        if folder not in self._reached:
            self._reached[folder] = reached_by(self.snapshot, [os.path.join(folder, "main.tf")]).deployments
        return self._reached[folder]

    def input_files(self, folder: str) -> Sequence[SourceFile]:
        files = self.snapshot.files
        paths = [os.path.join(folder, name) for name in sorted(files.names(folder)) if name.endswith(".tfvars")]
        if self.only_in is None:
            repository = self.snapshot.repository
            paths += [
                path
                for path in repository.paths(TEST_SUFFIXES)
                if folder in (os.path.dirname(path), repository.module_around(os.path.dirname(os.path.dirname(path))))
            ]
            for deployment in self.deployments_using(folder):
                if deployment.root == folder:
                    unit = self.snapshot.unit_of(deployment)
                    paths += [*deployment.var_files, *([unit.file] if unit else [])]
        return [file for path in dict.fromkeys(paths) if (file := files.parsed(path))]

    def deployments_rooted_at(self, folder: str) -> list[Deployment]:
        """Return the deployments and test runs that have the module in a folder as their root."""
        return [deployment for deployment in self.deployments_using(folder) if deployment.root == folder]

    def places_that_set(self, folder: str, variable: str) -> Sequence[Span]:
        if self.only_in:
            return []
        found: list[Span] = []
        for deployment in self.deployments_rooted_at(folder):
            with suppress(InputError):
                found += places_that_set(self.snapshot, deployment, variable)
        return found

    def module_files(self, folder: str) -> Sequence[SourceFile]:
        names = sorted(filter(is_config_file, self.snapshot.files.names(folder)))
        return [file for name in names if (file := self.parsed(os.path.join(folder, name)))]

    def tests_of(self, folder: str) -> Sequence[ModuleTests]:
        return self._tests.get(folder, ())

    @cached_property
    def _tests(self) -> Mapping[str, Sequence[ModuleTests]]:
        if self.only_in:
            return {}
        found: dict[str, list[ModuleTests]] = {}
        for path in self.snapshot.repository.paths(TEST_SUFFIXES):
            runs, file = list(runs_in(path, self.snapshot.repository)), self.parsed(path)
            for folder in dict.fromkeys(run.deployment.root for run in runs):
                blocks = [run.block for run in runs if run.block and run.deployment.root == folder]
                found.setdefault(folder, []).extend([ModuleTests(file, blocks)] if file else [])
        return found

    def why_published(self, folder: str) -> str | None:
        if folder not in self._why_published:
            self._why_published[folder] = None if self.only_in else why_published(self.snapshot.origin, folder)
        return self._why_published[folder]

    def oldest_engine(self, plan: PlanContext) -> Engine:
        """Return the oldest release that new code must work on: the first that `required_version` allows, from 1.5 on.

        A project that pins an older release gets that one.
        """
        product, selected = plan.engine.product, plan.engine.version
        settings = plan.root.module.definitions.settings
        allowed = oldest_allowed(str(block.literal("required_version") or "") for block in settings)
        return Engine(product, min(max(allowed or _OLDEST_ASSUMED, _OLDEST_ASSUMED, OLDEST[product]), selected))
