"""The editor's `tfkeys` settings."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from tfkeys.api.data import LEVELS, RULES, Assignment, Options, nearest, parse_engine, terraform_environment


class EditorSettings(NamedTuple):
    options: Options = Options()
    inlay_hints: bool = False
    # A faulty setting is left out and named here, so that the others still apply.
    problems: Sequence[str] = ()
    # None in an editor that has no workspace trust.
    trusted: bool | None = None
    # Whether the editor shows a diagnostic, with its related places, above our hover.
    diagnostics_in_hover: bool = False


def parse_editor_settings(section: Any, folders: Sequence[str]) -> EditorSettings:
    problems = []

    def setting(name: str, kind: type) -> Any:
        value: Any = section.get(name) if isinstance(section, dict) else None
        # Lua has one empty table, which may arrive as a list or as an object.
        items = value if isinstance(value, list) else ()
        if value and not (isinstance(value, kind) and all(isinstance(it, str) for it in items)):
            wanted = {str: "a string", list: "a list of strings", dict: "an object", bool: "true or false"}[kind]
            problems.append(f"the setting tfkeys.{name} must be {wanted}")
            return kind()
        return value or kind()

    engine = None
    try:
        engine = parse_engine(name) if (name := setting("engine", str)) else None
    except ValueError as error:
        problems.append(f"the setting tfkeys.engine: {error}")
    rules = {}
    for code, level in setting("rules", dict).items():
        if code not in RULES:
            problems.append(f"the setting tfkeys.rules: there is no rule {code!r}{nearest(code, RULES)}")
        elif level not in LEVELS:
            problems.append(f"the setting tfkeys.rules: there is no level {level!r}{nearest(str(level), LEVELS)}")
        else:
            rules[code] = level
    variables = [Assignment(*entry) for entry in setting("variables", dict).items()]
    base = folders[0] if folders else ""
    options = Options(
        engine=engine,
        inputs=(*setting("varFiles", list), *variables),
        states=tuple(filter(None, [setting("stateFile", str)])),
        provider_schemas=tuple(os.path.abspath(os.path.join(base, path)) for path in setting("providerSchemas", list)),
        rules=rules,
        environments=tuple(setting("environments", list)),
        process_environment=terraform_environment(),
    )
    trusted = setting("trusted", bool) if isinstance(section, dict) and "trusted" in section else None
    return EditorSettings(options, setting("inlayHints", bool), problems, trusted, setting("diagnosticsInHover", bool))
