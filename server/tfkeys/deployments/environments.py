"""Reads the deployments that a repository declares: the environments of `.tfkeys.toml`, and Terragrunt units."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tfkeys.config.deployments import Assignment, Deployment
from tfkeys.config.patterns import (
    Match,
    combinations,
    configures_backend,
    filled,
    glob_matches,
    is_glob,
    placeholders_of,
)
from tfkeys.config.settings import Environment, Settings, nearest
from tfkeys.deployments.options import Options
from tfkeys.deployments.repository.search import pattern_rule
from tfkeys.deployments.settings import inside_repository
from tfkeys.files.disk import InputError
from tfkeys.files.view import Files
from tfkeys.paths import canonical, relative, repository_of, shown
from tfkeys.terragrunt.environment import secret_in
from tfkeys.terragrunt.units import Unit


class Environments(NamedTuple):
    """The environments of a settings file, as they apply to one root."""

    root: str
    settings: Settings
    files: Files

    def deployments(self, units: Sequence[Unit], options: Options) -> list[Deployment]:
        """Return the root's environments and Terragrunt units that the options select. Raises InputError.

        A root with neither has one deployment, with no extra inputs.
        """
        patterns = options.environments
        found: list[Deployment] = []
        for environment in self.settings.environments:
            # One with an `env` table is for units. It is for other roots too only if it gives them something.
            gives_inputs = environment.var_files or environment.variables or environment.workspace
            if environment.env is not None and (units or not gives_inputs):
                continue
            # One that is not asked for must not stop the run. Which names a glob gives shows only once it is expanded.
            if matches_any([environment.name], patterns) or any(map(is_glob, environment.var_files)):
                found += self.of_environment(environment)
        uses = Counter(deployment.name for deployment in found)
        found = [
            deployment if uses[deployment.name] == 1 else deployment._replace(name=_full_name(deployment))
            for deployment in found
        ]
        found += [deployment_of_unit(self.root, unit) for unit in units]
        found = [deployment for deployment in found if matches_any(names_of(deployment), patterns)]
        return self._in_workspace(found if found or units else [Deployment(self.root)], options)

    def as_it_stands(self, options: Options) -> Deployment:
        return self._in_workspace([Deployment(self.root)], options)[0]

    def _in_workspace(self, found: list[Deployment], options: Options) -> list[Deployment]:
        if asked := options.workspace and filled(options.workspace, self._placeholders("")):
            return [deployment._replace(workspace=asked, is_optional=False) for deployment in found]
        ambient = options.process_environment.get("TF_WORKSPACE") or self._selected_workspace(options)
        return [deployment._replace(workspace=deployment.workspace or ambient or None) for deployment in found]

    def _selected_workspace(self, options: Options) -> str:
        """Return the workspace that `terraform workspace select` last chose in this root, or an empty string."""
        folder = os.path.join(self.root, options.data_folder)
        # `.terraform` may be a link that came with the repository.
        file = self.files.may_read(self.files.real(folder)) and self.files.parsed(os.path.join(folder, "environment"))
        return file.text.strip() if file else ""

    def _placeholders(self, environment: str) -> dict[str, str]:
        top = self.settings.folder or repository_of(self.root) or os.getcwd()
        return placeholders_of(self.root, top, environment)

    def of_environment(self, environment: Environment) -> Iterator[Deployment]:
        if environment.roots and not pattern_rule(self.settings.folder, environment.roots)(self.root + os.sep):
            return
        placeholders = self._placeholders(environment.name)
        matches = [self._matches(filled(pattern, placeholders)) for pattern in environment.var_files]
        if environment.roots and not all(matches):
            missing = environment.var_files[matches.index({})]
            raise InputError(f"environment {environment.name}: {shown(self.root)} has no var file {missing}")
        variables = tuple(Assignment(*entry) for entry in environment.variables.items())
        for match, paths in combinations(matches).items() if matches else [((), [])]:
            name = "/".join(match) or environment.name
            workspace = environment.workspace and filled(environment.workspace, self._placeholders(name))
            if workspace or not environment.workspace:
                var_files = tuple(inside_repository(self.settings, path, self.files) for path in paths)
                yield Deployment(
                    self.root,
                    name,
                    workspace,
                    var_files,
                    variables,
                    environment.name,
                    is_optional=environment.optional,
                    outside_variables=environment.outside_variables,
                )

    def _matches(self, pattern: str | None) -> dict[Match, str]:
        """Return the var files that a pattern matches in the root's folder or, if there are none, beside
        `.tfkeys.toml`.
        """
        if not pattern:
            return {}
        for base in (self.root, self.settings.folder):
            path = canonical(os.path.join(base, pattern))
            if self.files.exists(path):
                return {(): path}
            if is_glob(pattern) and (found := glob_matches(base, pattern, self._entries)):
                return {match: path for match, path in found.items() if self._makes_environment(path, pattern)}
        return {}

    def _entries(self, folder: str) -> dict[str, bool]:
        folder = self.files.real(folder)
        return dict(self.files.entries(folder).is_folder) if self.files.may_read(folder) else {}

    def _makes_environment(self, path: str, pattern: str) -> bool:
        """Return whether a var file that a glob matched is an environment of its own.

        It is not if Terraform loads it automatically, or if it holds backend settings and only a wildcard matched it.
        """
        folder, name = os.path.split(path)
        is_automatic = folder == self.root and automatic_var_files([name])
        return not (is_automatic or (configures_backend(name) and "backend" not in pattern))


def automatic_var_files(names: Collection[str]) -> list[str]:
    """Pick the var files that Terraform loads automatically, such as `terraform.tfvars`, in the order that it
    loads them.
    """
    first = [name for name in ("terraform.tfvars", "terraform.tfvars.json") if name in names]
    return first + sorted(name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json")))


def deployment_of_unit(root: str, unit: Unit) -> Deployment:
    """Return the deployment that a Terragrunt unit makes of the module in `root`."""
    top = repository_of(unit.folder) or os.path.commonpath([root, os.path.dirname(unit.folder)])
    workspace, _ = unit.extra.environment.get("TF_WORKSPACE", (None, None))
    chosen = workspace.data if workspace and isinstance(workspace.data, str) and not secret_in(workspace) else None
    environment, name = unit.environment, relative(unit.folder, top)
    if environment.workspace and not chosen:
        chosen = filled(environment.workspace, placeholders_of(unit.folder, top, environment.name))
    variables = tuple(Assignment(*entry) for entry in environment.variables.items())
    name = f"{environment.name}/{name}" if environment.name else name
    deployment = Deployment(root, name, chosen, variables=variables, entry=environment.name, unit=unit.path)
    return deployment._replace(outside_variables=environment.outside_variables)


def names_of(deployment: Deployment) -> list[str]:
    """Return the names by which `--environment` selects a deployment.

    A unit's folder selects it in every environment.
    """
    folder = deployment.name.removeprefix(f"{deployment.entry}/") if deployment.unit else ""
    return [name for name in (deployment.name, deployment.entry, folder) if name]


def _full_name(deployment: Deployment) -> str:
    return deployment.name if deployment.name == deployment.entry else f"{deployment.entry}/{deployment.name}"


def matches_any(names: Sequence[str], patterns: Sequence[str]) -> bool:
    """Return whether the patterns of `--environment` select one of the names. With no patterns, all are selected."""
    return not patterns or any(
        name == pattern or fnmatchcase(name, pattern) for name in filter(None, names) for pattern in patterns
    )


def unknown_environment(pattern: str, names: Sequence[str]) -> str | None:
    """Return an error message if an `--environment` pattern matches none of the names, and otherwise None."""
    if matches_any(names, [pattern]):
        return None
    return f"no environment {pattern!r} is defined in .tfkeys.toml{nearest(pattern, names)}"
