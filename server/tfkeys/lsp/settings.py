"""The editor's `tfkeys` settings."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tfkeys.features.data import (
    RULES_AND_FAMILIES,
    Assignment,
    Options,
    StateOptions,
    Who,
    nearest,
    parse_engine,
    rule_level_fault,
    terraform_environment,
)
from tfkeys.features.obstacles import Obstacle

_KINDS = {str: "a string", list: "a list of strings", dict: "an object", bool: "true or false"}
_WORKSPACE_FOLDER = re.compile(r"\$\{workspaceFolder(?::([^}]+))?\}[/\\]*")


class EditorSettings(NamedTuple):
    options: Options = Options()
    inlay_hints: bool = False
    # A faulty setting is left out and named here, so that the others still apply.
    problems: Sequence[Obstacle] = ()
    # By setting, the paths that are looked for in each root.
    files: Mapping[str, Sequence[str]] = {}
    # None in an editor that has no workspace trust.
    trusted: bool | None = None
    # Whether the editor shows a diagnostic, with its related places, above our hover.
    diagnostics_in_hover: bool = False


def parse_editor_settings(given: Any, folders: Sequence[str]) -> EditorSettings:
    section = _Section(given if isinstance(given, dict) else {})
    var_files = [_expanded(path, folders) for path in section.get("varFiles", list) if path]
    states = [_expanded(path, folders) for path in [section.get("stateFile", str)] if path]
    named_schemas = filter(None, section.get("providerSchemas", list))
    schemas = [os.path.join(*folders[:1], _expanded(path, folders)) for path in named_schemas]
    options = Options(
        engine=_engine(section),
        inputs=(*var_files, *(Assignment(*entry) for entry in section.get("variables", dict).items())),
        provider_schemas=tuple(map(os.path.abspath, schemas)),
        rules=_rules(section),
        environments=tuple(section.get("environments", list)),
        process_environment=terraform_environment(),
        states=_state_options(section, folders, states),
    )
    settings = EditorSettings(
        options,
        inlay_hints=section.get("inlayHints", bool),
        files={"varFiles": var_files, "stateFile": states},
        trusted=section.get("trusted", bool) if "trusted" in section.values else None,
        diagnostics_in_hover=section.get("diagnosticsInHover", bool),
    )
    return settings._replace(problems=[*section.problems, *section.misspelt()])


class _Section:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self.problems: list[Obstacle] = []
        self._known: set[str] = set()

    def get(self, name: str, kind: type) -> Any:
        self._known.add(name)
        value = self.values.get(name)
        # Lua has one empty table, which may arrive as a list or as an object.
        items = value if isinstance(value, list) else ()
        if value and not (isinstance(value, kind) and all(isinstance(item, str) for item in items)):
            self.refuse(name, f"it must be {_KINDS[kind]}")
            return kind()
        return value or kind()

    def refuse(self, name: str, reason: str) -> None:
        self.problems.append(Obstacle(f"the setting tfkeys.{name}: {reason}", name))

    def misspelt(self) -> list[Obstacle]:
        """Return a problem for each unknown setting whose name is close to a real one.

        Others may belong to a later release.
        """
        guesses = {name: nearest(name, self._known) for name in sorted(self.values.keys() - self._known)}
        return [Obstacle(f"there is no setting tfkeys.{name}{guess}", name) for name, guess in guesses.items() if guess]


def _engine(section: _Section) -> Any:
    try:
        return parse_engine(name) if (name := section.get("engine", str)) else None
    except ValueError as error:
        section.refuse("engine", str(error))
        return None


def _state_options(section: _Section, folders: Sequence[str], unnamed: Sequence[str]) -> StateOptions:
    base = folders[0] if folders else ""
    named = [(Who(), path) for path in unnamed]
    for who, path in section.get("states", dict).items():
        if who and path and isinstance(path, str):
            named.append((Who(who, base), os.path.abspath(os.path.join(base, _expanded(path, folders)))))
        else:
            section.refuse("states", f"{who!r} must be a root or an environment, with the path of its state")
    return StateOptions(tuple(named), tuple(Who(who, base) for who in section.get("notDeployed", list) if who))


def _rules(section: _Section) -> dict[str, str]:
    rules = {}
    for code, level in section.get("rules", dict).items():
        if fault := rule_level_fault(code, level, RULES_AND_FAMILIES):
            section.refuse("rules", fault)
        else:
            rules[code] = level
    return rules


def _expanded(path: str, folders: Sequence[str]) -> str:
    """Expand `~` and `${workspaceFolder}` in a path from the settings.

    `${workspaceFolder}` is the first folder that has the file, and `${workspaceFolder:NAME}` that of the name.
    """
    match = _WORKSPACE_FOLDER.match(path)
    if not match:
        return os.path.expanduser(path)
    named = [folder for folder in folders if match[1] in (None, os.path.basename(folder))]
    found = [os.path.normpath(os.path.join(folder, path[match.end() :])) for folder in named]
    return next(filter(os.path.lexists, found), found[0]) if found else path
