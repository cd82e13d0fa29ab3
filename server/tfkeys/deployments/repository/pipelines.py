"""Finds the variables that a repository's pipelines, scripts and notes seem to give Terraform from outside."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES, may_hold_deployments
from tfkeys.files.disk import Unreadable
from tfkeys.files.view import Files, from_files
from tfkeys.paths import outermost, repository_of

_ENDINGS = (".yml", ".yaml", ".sh", ".ps1", ".md", ".toml", ".mk", ".groovy", ".env", ".envrc", ".example")
_NAMES = ("makefile", "jenkinsfile", "justfile", "dockerfile", ".env")
_NAMED = re.compile(r"""(?:TF_VAR_|-var[ =]["']?)([A-Za-z_][\w-]*)?|-var-file|\.auto\.tfvars""")
_ASSIGNED = re.compile(r'^\s*"?([\w-]+)"?\s*[=:]', re.MULTILINE)


class OutsideVariables(NamedTuple):
    names: frozenset[str]
    # Whether the repository gives variables from outside at all, so that it may give others that it does not name.
    has_unnamed: bool


def variables_set_outside(files: Files, folder: str) -> OutsideVariables:
    """Return the variables that pipelines and scripts set, in the repository that holds `folder`.

    It reads many files, so call it only when a variable has no value.
    """
    top = repository_of(folder)
    return _in_folders(files, (top,) if top and files.may_read(top) else outermost(files.bounds.folders))


@from_files
def _in_folders(files: Files, tops: tuple[str, ...]) -> OutsideVariables:
    names, has_unnamed = set(), False
    for folder in (folder for top in tops for folder in files.walk(top, may_hold_deployments)):
        for name in files.names(folder):
            is_var_file = name.endswith(VAR_FILE_SUFFIXES)
            if is_var_file or name.endswith(_ENDINGS) or name.lower().startswith(_NAMES):
                with suppress(Unreadable):
                    found = (_ASSIGNED if is_var_file else _NAMED).findall(files.text(os.path.join(folder, name)) or "")
                    names.update(found)
                    has_unnamed |= bool(found) and not is_var_file
    return OutsideVariables(frozenset(names), has_unnamed)
