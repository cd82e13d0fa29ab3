"""`.terraform/modules/modules.json`: where `terraform init` put each module."""

import json

MANIFEST = ".terraform/modules/modules.json"


def parse_manifest(text: str) -> dict[str, str]:
    """Each call path, such as `eks.kms`, with its folder relative to the root. Raises ValueError."""
    try:
        return {record["Key"]: record["Dir"].replace("\\", "/") for record in json.loads(text)["Modules"] or ()}
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a list of modules with a Key and a Dir") from None
