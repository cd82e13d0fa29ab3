"""Which modules a Terragrunt file calls."""

import os

from tfkeys.syntax.nodes import Literal, Template
from tfkeys.syntax.outline import SourceFile


def calls_folder(file: SourceFile, folder: str) -> bool:
    """A source built with functions, as in `"${get_repo_root()}/modules/app"`, is matched by how it ends."""
    sources = [
        block.attributes["source"].tree for block in file.body.nested("terraform") if "source" in block.attributes
    ]
    here = os.path.dirname(file.path)
    if here == folder and os.path.basename(file.path) == "terragrunt.hcl":
        return True
    for source in sources:
        if isinstance(source, Literal) and os.path.normpath(os.path.join(here, str(source.value))) == folder:
            return True
        if isinstance(source, Template) and isinstance(last := source.parts[-1], Literal):
            ending = [part for part in str(last.value).split("/") if part not in ("", ".", "..")]
            if ending and folder.split(os.sep)[-len(ending) :] == ending:
                return True
    return False
