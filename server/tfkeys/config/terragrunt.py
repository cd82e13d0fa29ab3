"""Tells which modules a Terragrunt file may run, going only by the text of its `source`."""

import os
from pathlib import PurePath

from tfkeys.syntax.nodes import Literal, Node, Template, unwrapped
from tfkeys.syntax.outline import SourceFile


def calls_folder(file: SourceFile, folder: str, if_unsure: bool = False) -> bool:
    """Return whether a Terragrunt file seems to run the module in `folder`, going by the text of its `source`.

    A source built with functions, as in `"${get_repo_root()}/modules/app"`, is matched by how it ends.

    `if_unsure` is the answer for a source whose text shows nothing of how it ends.
    """
    blocks = [block for block in file.body.nested("terraform") if "source" in block.attributes]
    here = os.path.dirname(file.path)
    if here == folder and os.path.basename(file.path) == "terragrunt.hcl":
        return True
    return any(_leads_to(unwrapped(block.attributes["source"].tree), here, folder, if_unsure) for block in blocks)


def _leads_to(source: Node, start: str, folder: str, if_unsure: bool) -> bool:
    if isinstance(source, Literal):
        return os.path.normpath(os.path.join(start, str(source.value))) == folder
    parts = source.parts if isinstance(source, Template) else ()
    path = "".join(str(part.value) if isinstance(part, Literal) else "\0" for part in parts).partition("?")[0]
    # What follows the last opaque part may start in the middle of a folder's name.
    names = path.rpartition("\0")[2].rsplit("//", 1)
    names = names[1].split("/") if len(names) > 1 else names[0].split("/")[1:]
    ending = [name for name in names if name not in ("", ".", "..")]
    return folder.split(os.sep)[-len(ending) :] == ending if ending else if_unsure


def ends_in_folder(source: str, folder: str) -> bool:
    """Return whether a remote source such as `git::https://host/infra.git//modules/role` names a folder of this
    path.
    """
    inner = source.partition("?")[0].split("://")[-1].partition("//")[2].strip("/")
    return bool(inner) and not source.startswith("tfr:") and PurePath(folder).as_posix().endswith(f"/{inner}")
