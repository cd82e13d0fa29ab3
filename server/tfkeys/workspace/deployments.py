"""The deployments of a root: one for each environment of `.tfkeys.toml` that fits it, and each Terragrunt unit."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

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
from tfkeys.paths import real_path, relative
from tfkeys.terragrunt.units import Unit
from tfkeys.workspace.discovery import pattern_rule
from tfkeys.workspace.disk import InputError, canonical, repository_of, shown
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.options import Options


class DeploymentList:
    def __init__(self, root: str, settings: Settings, documents: Documents) -> None:
        self._root = root
        self._settings = settings
        self._documents = documents
        # The files whose coming or going would change the list, and the folders that a glob listed.
        self.watched: set[str] = set()
        self.listed: set[str] = set()

    def deployments(self, units: Sequence[Unit], options: Options, selected_workspace: str | None) -> list[Deployment]:
        """Those that the options select, or else the root as it stands. Raises InputError."""
        environments, patterns = self._settings.environments, options.environments
        # One that is not asked for must not stop the run. Which names a glob gives shows only once it is expanded.
        wanted = [it for it in environments if matches_any([it.name], patterns) or any(map(is_glob, it.var_files))]
        found = [deployment for environment in wanted for deployment in self._of_environment(environment)]
        uses = Counter(deployment.name for deployment in found)
        found = [it if uses[it.name] == 1 else it._replace(name=_full_name(it)) for it in found]
        found += [deployment_of_unit(self._root, unit) for unit in units]
        found = [it for it in found if matches_any([it.name, it.entry], patterns)] or (
            [] if units else [Deployment(self._root)]
        )
        asked = options.workspace and filled(options.workspace, self._placeholders(""))
        ambient = options.process_environment.get("TF_WORKSPACE") or selected_workspace
        if asked:
            return [it._replace(workspace=asked, is_optional=False) for it in found]
        return [it._replace(workspace=it.workspace or ambient or None) for it in found]

    def _placeholders(self, environment: str) -> dict[str, str]:
        top = self._settings.folder or repository_of(self._root) or os.getcwd()
        return placeholders_of(self._root, top, environment)

    def _of_environment(self, environment: Environment) -> Iterator[Deployment]:
        if environment.roots and not pattern_rule(self._settings.folder, environment.roots)(self._root + os.sep):
            return
        placeholders = self._placeholders(environment.name)
        matches = [self._matches(filled(pattern, placeholders)) for pattern in environment.var_files]
        if environment.roots and not all(matches):
            missing = environment.var_files[matches.index({})]
            raise InputError(f"environment {environment.name}: {shown(self._root)} has no var file {missing}")
        variables = tuple(Assignment(*entry) for entry in environment.variables.items())
        for match, paths in combinations(matches).items() if matches else [((), [])]:
            name = "/".join(match) or environment.name
            workspace = environment.workspace and filled(environment.workspace, self._placeholders(name))
            if workspace or not environment.workspace:
                var_files = tuple(inside_repository(self._settings, path, self._documents) for path in paths)
                yield Deployment(
                    self._root,
                    name,
                    workspace,
                    var_files,
                    variables,
                    environment.name,
                    is_optional=environment.optional,
                )

    def _matches(self, pattern: str | None) -> dict[Match, str]:
        """In the root or, failing that, beside `.tfkeys.toml`."""
        for base in (self._root, self._settings.folder) if pattern else ():
            assert pattern is not None
            path = canonical(os.path.join(base, pattern))
            self.watched.add(path)
            if self._documents.exists(path):
                return {(): path}
            if is_glob(pattern) and (found := glob_matches(base, pattern, self._listing)):
                return {match: path for match, path in found.items() if self._makes_environment(path, pattern)}
        return {}

    def _listing(self, folder: str) -> dict[str, bool]:
        self.listed.add(folder := real_path(folder))
        return self._documents.listing(folder) if self._documents.may_read(folder) else {}

    def _makes_environment(self, path: str, pattern: str) -> bool:
        """Not if Terraform loads it anyway, or if it is for `init` and only a wildcard let it in."""
        folder, name = os.path.split(path)
        is_automatic = folder == self._root and automatic_var_files([name])
        return not (is_automatic or (configures_backend(name) and "backend" not in pattern))


def automatic_var_files(names: Sequence[str] | set[str]) -> list[str]:
    """Those of a root's files that Terraform loads unasked, weakest first."""
    first = [name for name in ("terraform.tfvars", "terraform.tfvars.json") if name in names]
    return first + sorted(name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json")))


def inside_repository(settings: Settings, path: str, documents: Documents) -> str:
    """A path from `.tfkeys.toml`, which comes with the repository and is trusted no further."""
    found = canonical(os.path.join(settings.folder, path))
    if not documents.may_read(real_path(found)):
        raise InputError(f"{shown(settings.folder)}/.tfkeys.toml names {path}, which is outside the repository")
    return found


def deployment_of_unit(root: str, unit: Unit) -> Deployment:
    top = repository_of(unit.folder) or os.path.commonpath([root, os.path.dirname(unit.folder)])
    workspace, _ = unit.extra.environment.get("TF_WORKSPACE", (None, None))
    chosen = workspace.data if workspace and isinstance(workspace.data, str) else None
    return Deployment(root, relative(unit.folder, top), chosen, unit=unit.path)


def _full_name(deployment: Deployment) -> str:
    return deployment.name if deployment.name == deployment.entry else f"{deployment.entry}/{deployment.name}"


def matches_any(names: Sequence[str], patterns: Sequence[str]) -> bool:
    """Whether the patterns of `--environment` select one of the names. With no patterns, all are selected."""
    return not patterns or any(name == it or fnmatchcase(name, it) for name in filter(None, names) for it in patterns)


def unknown_environment(pattern: str, names: Sequence[str]) -> str | None:
    """What is wrong with a pattern of `--environment` that matches none of the names."""
    if matches_any(names, [pattern]):
        return None
    return f"no environment {pattern!r} is defined in .tfkeys.toml{nearest(pattern, names)}"
