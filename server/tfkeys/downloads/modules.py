"""Installs one remote module into the cache, by running `terraform get` on a temporary root that calls only
that module.
"""

import hashlib
import json
import os
import re
from contextlib import suppress

from tfkeys.config.manifest import MANIFEST
from tfkeys.config.module import is_a_whole_download
from tfkeys.config.module_sources import ModuleRequest
from tfkeys.config.user_cache import cache_folder
from tfkeys.downloads.program import DownloadError, Program, scratch_root

_MAX_NAME = 40


def install_module(request: ModuleRequest, program: Program) -> str:
    """Download a module into the cache, and return its version, or an empty string if it has none.

    A copy that was there already is replaced only once the new download is complete.
    """
    name = _call_name(request)
    call = {"source": request.source} | ({"version": request.constraint} if request.constraint else {})
    target = cache_folder("modules", f"{name}-{hashlib.sha256(repr(request.identity).encode()).hexdigest()[:12]}")
    with scratch_root(os.path.dirname(target), {"module": {name: call}}) as root:
        # It often fails after the download, since our call passes no inputs and no providers.
        output = program.run(root, "get")
        folder = re.search(rf"^- {name} in (.+)$", output.text, re.MULTILINE)
        if not folder or not _has_arrived(os.path.join(root, folder[1])):
            raise DownloadError("it holds no Terraform files" if output.succeeded else output.complaint)
        downloaded = re.search(rf"^Downloading \S+ (\S+) for {name}\.\.\.$", output.text, re.MULTILINE)
        version = downloaded[1] if downloaded else ""
        if not output.succeeded:
            # Most engines then leave it out of the manifest. What it calls is fetched by itself.
            record = {"Key": name, "Source": request.source, "Version": version, "Dir": folder[1]}
            with open(os.path.join(root, MANIFEST), "w", encoding="utf-8") as file:
                json.dump({"Modules": [record]}, file)
        with suppress(FileNotFoundError):
            os.rename(target, f"{root}-replaced")
        os.rename(root, target)
    return version


def _call_name(request: ModuleRequest) -> str:
    """Choose the short name that a cached module's folder gets in findings, such as `vpc` for
    `terraform-aws-modules/vpc/aws`.
    """
    package = request.identity[0].partition("//")[0]
    name = package.split("/")[-2 if package.startswith("registry::") else -1]
    name = re.sub(r"[^a-z0-9_-]", "", name.lower())
    # It is in the path twice, and Windows limits a path's length. The last words tell the most.
    if len(name) > _MAX_NAME:
        name = name[-_MAX_NAME - 1 :].split("-", 1)[-1]
    return name.lstrip("0123456789_-") or "module"


def _has_arrived(folder: str) -> bool:
    _, subfolders, file_names = next(os.walk(folder), (folder, [], []))
    return is_a_whole_download(file_names, subfolders)
