"""Finds the `.tfkeys.toml` that applies to a folder."""

import os

from tfkeys.config.settings import SETTINGS_FILE, Settings, SettingsError, parse_settings
from tfkeys.files.disk import InputError, Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import canonical, lineage, shown
from tfkeys.rules import RULES_AND_FAMILIES


class FaultySettings(InputError):
    """Raised when a `.tfkeys.toml` is invalid. It carries the position, so that the editor can mark the line."""

    def __init__(self, message: str, path: str, line: int) -> None:
        super().__init__(message)
        self.path, self.line = path, line


@from_files
def settings_for(files: Files, folder: str) -> Settings:
    """Return the nearest settings file at or above a folder, or the defaults if there is none.

    Raises FaultySettings.
    """
    paths = (os.path.join(above, SETTINGS_FILE) for above in lineage(folder))
    path = next(filter(files.exists, paths), None)
    return _read(files, path) if path else Settings()


@from_files
def _read(files: Files, path: str) -> Settings:
    try:
        return parse_settings(files.text(path) or "", os.path.dirname(path), RULES_AND_FAMILIES)
    except SettingsError as error:
        raise FaultySettings(f"{shown(path)}:{error.line}: {error}", path, error.line) from None
    except Unreadable as error:
        raise FaultySettings(f"cannot read {shown(path)}: {error}", path, 1) from None


def inside_repository(settings: Settings, path: str, files: Files) -> str:
    """Resolve a path that `.tfkeys.toml` names. Raise InputError if it leads outside the repository.

    The settings file comes with the repository, so it is not trusted to name files elsewhere.
    """
    found = canonical(os.path.join(settings.folder, path))
    if not files.may_read(files.real(found)):
        raise InputError(f"{shown(settings.folder)}/.tfkeys.toml names {path}, which is outside the repository")
    return found
