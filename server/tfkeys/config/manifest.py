"""Reads `.terraform/modules/modules.json`, which records where `terraform init` put each module."""

import json
from typing import NamedTuple

from tfkeys.config.module_sources import ModuleRequest, allows, canonical_source, parse_module_version

MANIFEST = ".terraform/modules/modules.json"


class InstalledModule(NamedTuple):
    folder: str  # relative to the root
    # Either is empty where the manifest does not give it. Only a registry module has a version.
    source: str
    version: str

    def answers(self, request: ModuleRequest) -> bool:
        """Return whether this download still matches the call's `source` and `version`.

        If not, Terraform would ask for `init`.
        """
        if self.source and canonical_source(self.source) != canonical_source(request.source):
            return False
        version = parse_module_version(self.version)
        return version is None or allows(request.constraint, version)


def parse_manifest(text: str) -> dict[str, InstalledModule]:
    """Parse `modules.json` into the installed modules, keyed by the path of call names, as in `eks.kms`.

    Raises ValueError if the text is not such a file.
    """
    try:
        return {
            record["Key"].strip(): InstalledModule(
                record["Dir"].replace("\\", "/"), record.get("Source", "").strip(), record.get("Version", "").strip()
            )
            for record in json.loads(text)["Modules"] or ()
        }
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a list of modules with a Key and a Dir") from None
