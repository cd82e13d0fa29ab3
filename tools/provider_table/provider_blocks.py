"""Record the schema of the `provider` block of every release in the given mirrors.

See docs/contributing/provider-table.md.
"""

import argparse
import json
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tfkeys.providers import provider_blocks
from tools.provider_table.release import Release, find_releases


def _provider_block(release: Release, terraform: str) -> Any:
    requirement = {release.name: {"source": f"hashicorp/{release.name}", "version": release.number}}
    with TemporaryDirectory() as folder:
        Path(folder, "main.tf.json").write_text(json.dumps({"terraform": {"required_providers": requirement}}))
        run = partial(subprocess.run, cwd=folder, check=True, stdout=subprocess.PIPE)
        run(["unshare", "--net", terraform, "init", "-input=false", f"-plugin-dir={release.mirror}"])
        printed = run(["unshare", "--net", terraform, "providers", "schema", "-json"]).stdout
    (schema,) = json.loads(printed, object_hook=_without_descriptions)["provider_schemas"].values()
    return schema["provider"]["block"]


def _without_descriptions(part: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in part.items() if not (key.startswith("description") and type(value) is str)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.provider_table.provider_blocks", description=__doc__)
    parser.add_argument("mirrors", nargs="+", type=Path, help="folders as `terraform init -plugin-dir` takes them")
    parser.add_argument("--terraform", default="terraform", help="the program that prints the schemas")
    options = parser.parse_args()
    path = Path(provider_blocks.PATH)
    recorded = json.loads(path.read_text("utf-8"))
    for release in (release for mirror in options.mirrors for release in find_releases(mirror)):
        recorded[provider_blocks.key_of(release.name, release.version)] = _provider_block(release, options.terraform)
    lines = [f"{json.dumps(key)}:{json.dumps(recorded[key], separators=(',', ':'))}" for key in sorted(recorded)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
