"""What the command line or the editor says, and the `.tfkeys.toml` that it overrides."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from tfkeys.config.deployments import Assignment
from tfkeys.config.settings import SETTINGS_FILE, Settings, SettingsError, parse_settings
from tfkeys.engines import Engine
from tfkeys.rules import RULES_AND_FAMILIES
from tfkeys.workspace.disk import InputError, Unreadable, lineage, shown
from tfkeys.workspace.documents import Documents
from tfkeys.workspace.state_options import StateOptions


class Options(NamedTuple):
    """A relative path is looked for in each root, and applies to those that have it."""

    engine: Engine | None = None
    # Var files and single variables. As in Terraform, the later wins.
    inputs: tuple[str | Assignment, ...] = ()
    states: tuple[str, ...] = ()
    provider_schemas: tuple[str, ...] = ()
    rules: Mapping[str, str] = {}
    # Globs of the environments to judge. With none, all are judged.
    environments: tuple[str, ...] = ()
    process_environment: Mapping[str, str] = {}
    # It may hold placeholders, and replaces the workspace of every deployment.
    workspace: str | None = None
    # The git revision that is taken to be deployed.
    base: str | None = None
    state_options: StateOptions = StateOptions()

    @property
    def data_folder(self) -> str:
        """Where `terraform init` puts what it downloads, from the root."""
        return self.process_environment.get("TF_DATA_DIR") or ".terraform"


class FaultySettings(InputError):
    def __init__(self, message: str, path: str, line: int) -> None:
        super().__init__(message)
        self.path, self.line = path, line


class SettingsFiles:
    """Finds the nearest `.tfkeys.toml` at or above a folder."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._by_folder: dict[str, Settings | FaultySettings] = {}

    def clear(self) -> None:
        self._by_folder.clear()

    def nearest(self, folder: str) -> Settings:
        """Raises InputError."""
        if folder not in self._by_folder:
            paths = (os.path.join(above, SETTINGS_FILE) for above in lineage(folder))
            path = next((path for path in paths if self._documents.exists(path)), None)
            if path is None:
                self._by_folder[folder] = Settings()
            elif os.path.dirname(path) == folder:
                self._by_folder[folder] = self._read(path)
            else:
                self._by_folder[folder] = self.nearest(os.path.dirname(path))
        found = self._by_folder[folder]
        if isinstance(found, FaultySettings):
            raise found.with_traceback(None)
        return found

    def _read(self, path: str) -> Settings | FaultySettings:
        try:
            return parse_settings(self._documents.text(path) or "", os.path.dirname(path), RULES_AND_FAMILIES)
        except SettingsError as error:
            return FaultySettings(f"{shown(path)}:{error.line}: {error}", path, error.line)
        except Unreadable as error:
            return FaultySettings(f"cannot read {shown(path)}: {error}", path, 1)


def terraform_environment() -> dict[str, str]:
    found = {name: value for name, value in os.environ.items() if name.startswith("TF_")}
    if sys.platform == "win32":
        import nt

        # `os.environ` puts names in upper case there, but Terraform tells TF_VAR_name from TF_VAR_NAME.
        found = {name: value for name, value in found.items() if not name.startswith("TF_VAR_")}
        found |= {name: value for name, value in nt.environ.items() if name.startswith("TF_VAR_")}
    return found
