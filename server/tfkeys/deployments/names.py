"""Matches deployments to the names that users give in `--state WHO=FILE` and `--not-deployed WHO`."""

import os
import re

from tfkeys.config.deployments import Deployment
from tfkeys.deployments.options import Who
from tfkeys.paths import real_path, shown

DEFAULT = "default"


def workspace_of(deployment: Deployment) -> str:
    return deployment.workspace or DEFAULT


def who_is(deployment: Deployment, alone: bool = False) -> str:
    """Return the name by which a user selects this deployment in `--state WHO=FILE`, such as `live/app:prod`.

    `alone` says that its root has no other deployment, so that the folder is enough.
    """
    if deployment.unit:
        return shown(os.path.dirname(deployment.unit)) + (f":{deployment.entry}" if deployment.entry else "")
    root = shown(deployment.root)
    return root if alone else f"{root}:{deployment.name or workspace_of(deployment)}"


def described(deployment: Deployment, alone: bool = False) -> str:
    """Return a deployment's name for use in a sentence.

    It is the name that `--state WHO=FILE` takes, except that the working directory is never called ".".
    """
    who = who_is(deployment, alone)
    if who == "." or (who.startswith(".:") and not (deployment.name or deployment.workspace)):
        return "this unit" if deployment.unit else "the root module"
    return who.removeprefix(".:") if deployment.is_test_run else re.sub(r"^\.:", "the environment ", who)


def folder_in(who: Who) -> str | None:
    """Return the existing folder that a deployment selector such as `live/app` or `live/app:prod` names, or None."""
    paths = (real_path(os.path.join(who.base, text)) for text in (who.text, who.text.rpartition(":")[0]) if text)
    return next(filter(os.path.isdir, paths), None)


def is_named_by(who: Who, deployment: Deployment) -> bool:
    """Return whether a selector such as `prod`, `live/app` or `live/app:prod` names this deployment."""

    def is_its_folder(text: str) -> bool:
        path = real_path(os.path.join(who.base, text))
        return bool(text) and path in (deployment.root, os.path.dirname(deployment.unit))

    name = deployment.name or workspace_of(deployment)
    folder, _, suffix = who.text.rpartition(":")
    is_its_name = suffix == name or bool(deployment.unit and suffix and suffix == deployment.entry)
    return who.text == name or is_its_folder(who.text) or (is_its_name and is_its_folder(folder))
