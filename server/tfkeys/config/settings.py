"""Reads and validates the settings file, `.tfkeys.toml`."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from tfkeys.config.patterns import placeholder_fault
from tfkeys.engines import Engine, parse_engine

SETTINGS_FILE = ".tfkeys.toml"
FORMAT_VERSION = 1
SEVERITIES = ("error", "warning", "information", "hint")
LEVELS = (*SEVERITIES, "off")
# What a warning may depend on, as `warnings-as-errors` names it.
WARNING_CONDITIONS = ("data-source", "variable", "provider", "terragrunt", "other")

_KEYS = (
    *("version", "engine", "exclude", "provider-schemas", "rules", "environments", "warnings-as-errors"),
    "allow-incomplete",
)


class Environment(NamedTuple):
    name: str = ""
    var_files: tuple[str, ...] = ()
    variables: Mapping[str, Any] = {}
    # Patterns of the roots that it is for. With none, it is for each root that has its var files.
    roots: tuple[str, ...] = ()
    # This and the var files may hold placeholders.
    workspace: str | None = None
    # True if only some of its roots have the workspace.
    optional: bool = False
    # The variables that the pipeline supplies, as by `TF_VAR_`.
    outside_variables: tuple[str, ...] = ()
    # The environment variables with which Terragrunt units run in it. None if it is not for units.
    env: Mapping[str, str] | None = None


class Settings(NamedTuple):
    folder: str = ""
    engine: Engine | None = None
    exclude: tuple[str, ...] = ()
    provider_schemas: tuple[str, ...] = ()
    rules: Mapping[str, str] = {}
    environments: tuple[Environment, ...] = ()
    warnings_as_errors: tuple[str, ...] = ()
    allows_incomplete: bool = False


class SettingsError(ValueError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def parse_settings(text: str, folder: str, codes: Collection[str]) -> Settings:
    """Parse the text of `.tfkeys.toml`. Raise SettingsError, with a line number, for anything invalid."""
    import tomli

    try:
        document = tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise SettingsError(
            f"this is not valid TOML: {error}", int(line[1]) if line else text.count("\n") + 1
        ) from None
    top = _Section(text, (), document)
    top.allow(_KEYS)
    if top.get("version", int, FORMAT_VERSION) != FORMAT_VERSION:
        raise top.error("version", f"this tfkeys reads version {FORMAT_VERSION} of the file; upgrade tfkeys")
    name = top.get("engine", str, None)
    try:
        engine = parse_engine(name) if name is not None else None
    except ValueError as error:
        raise top.error("engine", str(error)) from None
    rules = top.section("rules")
    for code, level in rules.entries.items():
        if fault := rule_level_fault(code, level, codes):
            raise rules.error(code, fault)
    for condition in (raised := top.strings("warnings-as-errors")):
        if condition not in WARNING_CONDITIONS:
            raise top.error(
                "warnings-as-errors", f"no warning depends on {condition!r}{nearest(condition, WARNING_CONDITIONS)}"
            )
    environments = top.section("environments")
    return Settings(
        folder,
        engine,
        top.strings("exclude"),
        top.strings("provider-schemas"),
        rules.entries,
        tuple(_environment(name, environments.section(name)) for name in environments.entries),
        raised,
        top.get("allow-incomplete", bool, False),
    )


def rule_level_fault(code: str, level: object, codes: Collection[str]) -> str | None:
    """Return what is wrong with one entry of `rules`, in this file or in an editor's settings."""
    if code not in codes:
        return f"unknown key {code!r}{nearest(code, codes)}"
    if not isinstance(level, str):
        return f"{code} must be a string"
    return None if level in LEVELS else f"unknown level {level!r}{nearest(level, LEVELS)}"


def nearest(word: str, valid: Collection[str]) -> str:
    """Return "; did you mean 'x'?" with the valid word closest to `word`, to end an error message with."""
    import difflib

    return f"; did you mean {difflib.get_close_matches(word, list(valid), 1, 0)[0]!r}?" if valid else ""


class _Section:
    def __init__(self, text: str, path: tuple[str, ...], entries: dict[str, Any]) -> None:
        self._text = text
        self._path = path
        self.entries = entries

    def allow(self, keys: Collection[str]) -> None:
        for key in self.entries:
            if key not in keys:
                raise self.error(key, f"unknown key {key!r}{nearest(key, keys)}")

    def get(self, key: str, kind: type, default: Any) -> Any:
        if key in self.entries and not isinstance(self.entries[key], kind):
            wanted = {
                str: "a string",
                bool: "true or false",
                int: "a number",
                dict: "a table",
                list: "a list of strings",
            }[kind]
            raise self.error(key, f"{key} must be {wanted}")
        return self.entries.get(key, default)

    def strings(self, key: str) -> tuple[str, ...]:
        items = self.get(key, list, [])
        if not all(isinstance(item, str) for item in items):
            raise self.error(key, f"{key} must be a list of strings")
        return tuple(items)

    def section(self, key: str) -> "_Section":
        return _Section(self._text, (*self._path, key), self.get(key, dict, {}))

    def error(self, key: str, message: str) -> SettingsError:
        return SettingsError(message, line_of_key(self._text, (*self._path, key)))


def line_of_key(text: str, path: tuple[str, ...]) -> int:
    """Return the line on which a nested key stands in TOML text."""
    return text.count("\n", 0, offset_of_key(text, path)) + 1


def offset_of_key(text: str, path: tuple[str, ...]) -> int:
    """Return where the last part of a nested key starts. The text is searched, since tomli keeps no positions."""
    offset = 0
    for part in path:
        pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])["']?({re.escape(part)})["']?\s*[=.\]]""", re.MULTILINE)
        if match := pattern.search(text, text.rfind("\n", 0, offset) + 1):
            offset = match.start(1)
    return offset


def _environment(name: str, section: _Section) -> Environment:
    section.allow(("var-files", "variables", "roots", "workspace", "optional", "outside-variables", "env"))
    variables = section.section("variables")
    for key, value in variables.entries.items():
        if not _is_terraform_value(value):
            raise variables.error(key, f"{key} holds a date, a time, inf or nan, which Terraform has no type for")
    var_files, workspace = section.strings("var-files"), section.get("workspace", str, None)
    if workspace == "":
        raise section.error("workspace", "workspace must not be empty")
    for key, patterns in (("var-files", var_files), ("workspace", [workspace or ""])):
        if fault := next(filter(None, map(placeholder_fault, patterns)), None):
            raise section.error(key, fault)
    optional = section.get("optional", bool, False)
    if optional and not workspace:
        raise section.error("optional", "optional needs a workspace")
    table = section.section("env")
    env = {key: table.get(key, str, "") for key in table.entries} if "env" in section.entries else None
    return Environment(
        name,
        var_files,
        variables.entries,
        section.strings("roots"),
        workspace,
        optional,
        section.strings("outside-variables"),
        env,
    )


def _is_terraform_value(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_terraform_value, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int) or (isinstance(value, float) and abs(value) < float("inf"))
