"""What is worth saying about a fix, though it is no reason to withhold it."""

import os

from tfkeys.refactor.model import Fix
from tfkeys.refactor.project import Project
from tfkeys.syntax.second_opinion import breaks_syntax


def with_notes(fix: Fix, project: Project) -> Fix:
    names = [os.path.basename(path) for path, text in fix.texts.items() if breaks_syntax(project.text(path), text)]
    note = f"; Terraform will read {' and '.join(names)}, but tools that use python-hcl2 no longer will"
    return fix._replace(title=fix.title + note) if names else fix
