"""The names of deployments, as users give them in `--state WHO=FILE` and `--not-deployed WHO`."""

import os
import re

from tfkeys.config.deployments import Deployment
from tfkeys.deployments.options import Who
from tfkeys.paths import real_path, shown

DEFAULT = "default"


def workspace_of(deployment: Deployment) -> str:
    return deployment.workspace or DEFAULT


def who_is(deployment: Deployment, alone: bool = False) -> str:
    """The WHO that names a deployment. `alone` says that its root has no other."""
    if deployment.unit:
        return shown(os.path.dirname(deployment.unit)) + (f":{deployment.entry}" if deployment.entry else "")
    root = shown(deployment.root)
    return root if alone else f"{root}:{deployment.name or workspace_of(deployment)}"


def described(deployment: Deployment, alone: bool = False) -> str:
    """What a sentence calls a deployment. It is the same as its WHO, but the working directory is never called "."."""
    who = who_is(deployment, alone)
    if who == "." or (who.startswith(".:") and not (deployment.name or deployment.workspace)):
        return "this unit" if deployment.unit else "the root module"
    return who.removeprefix(".:") if deployment.is_test_run else re.sub(r"^\.:", "the environment ", who)


def folder_in(who: Who) -> str | None:
    """The folder that a WHO names, alone or before a colon."""
    paths = (real_path(os.path.join(who.base, text)) for text in (who.text, who.text.rpartition(":")[0]) if text)
    return next(filter(os.path.isdir, paths), None)


def is_named_by(who: Who, deployment: Deployment) -> bool:
    def is_its_folder(text: str) -> bool:
        path = real_path(os.path.join(who.base, text))
        return bool(text) and path in (deployment.root, os.path.dirname(deployment.unit))

    name = deployment.name or workspace_of(deployment)
    folder, _, suffix = who.text.rpartition(":")
    is_its_name = suffix == name or bool(deployment.unit and suffix and suffix == deployment.entry)
    return who.text == name or is_its_folder(who.text) or (is_its_name and is_its_folder(folder))
