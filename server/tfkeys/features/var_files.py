"""Finds names in a var file that no variable declares. Terraform only warns, and uses the variable's default."""

from collections.abc import Iterator
from contextlib import suppress

from tfkeys.checks.model import Finding, locate, note
from tfkeys.config.settings import nearest
from tfkeys.deployments.repository.search import VAR_FILE_SUFFIXES
from tfkeys.features.analysis import Analysis
from tfkeys.files.disk import InputError
from tfkeys.rules.notes import UNDECLARED_INPUT


def undeclared_inputs(analysis: Analysis, path: str) -> Iterator[Finding]:
    """Yield a warning for each name in a var file that none of the roots which use the file declares as a variable."""
    snapshot = analysis._snapshot
    roots = snapshot.roots_using(path) if path.endswith(VAR_FILE_SUFFIXES) else ()
    file = snapshot.files.parsed(path) if roots else None
    with suppress(InputError):
        deployments = [deployment for root in roots for deployment in snapshot.deployments(root)]
        users = [deployment for deployment in deployments if path in snapshot.inputs(deployment).var_files]
        modules = [snapshot.root(deployment.root).definitions for deployment in users]
        # Terragrunt may generate a declaration, and one may be in the part of a file that does not parse.
        if not (file and users) or any(user.unit for user in users) or not all(root.is_complete for root in modules):
            return
        declared = {variable.name for root in modules for variable in root.variables}
        for name, attribute in file.body.attributes.items():
            if name not in declared and name != "$schema":
                guess = nearest(name, declared - file.body.attributes.keys())
                message = f"no variable named {name!r} is declared, so Terraform ignores this value{guess}"
                where = locate(snapshot.files, attribute.name_place.span)
                yield note(UNDECLARED_INPUT, message, where)._replace(root=users[0].root)
