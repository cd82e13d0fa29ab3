"""Fixes a `count` or `for_each` on an ephemeral flag or number by removing `ephemeral`. The state shows it anyway.

    variable "enabled" {                becomes     variable "enabled" {
      type      = bool                                type = bool
      ephemeral = true                              }
    }

It relies on the variable being declared a bool or a number. Any other could hold a secret.
"""

from collections.abc import Iterator

from tfkeys.config.addresses import AddressKind
from tfkeys.edit.editor import Editor
from tfkeys.evaluation.variables import declaration
from tfkeys.refactor.model import Proposal, Unsafe
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import unsettled_parts
from tfkeys.semantics.forms import is_constant
from tfkeys.semantics.references import attribute_at, refers_to
from tfkeys.validation.sites import Site

ACTION = "Remove ephemeral from the variable"


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose removing `ephemeral = true` from the flags and numbers that decide which instances exist."""
    editor, names = Editor(project), dict[str, None]()
    for part in unsettled_parts(site):
        variable = refers_to(part, AddressKind.VARIABLE)
        marking = attribute_at(variable.scope, variable.address, "ephemeral") if variable else None
        if not (variable and marking and is_constant(marking, True)):
            continue
        declared = declaration(variable.scope.module, variable.address)
        if not declared or declared.type.kind not in ("bool", "number"):
            raise Unsafe(f"{variable.address} may hold a secret, and saved plans would then hold it too.")
        editor.remove(marking.where.attribute)
        names[str(variable.address)] = None
    if names:
        details = f"The instances in the state show the value of {' and '.join(names)} anyway."
        yield Proposal(ACTION, editor, (), "saved plans hold its value", details)
