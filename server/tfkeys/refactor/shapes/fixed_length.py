"""Fixes length() of an unknown list that always has the same number of elements, by writing that number.

    count = length(aws_ses_domain_dkim.mail.dkim_tokens)        becomes     count = 3

It assumes that the service goes on giving that many. `providers/traits.py` has the lists.
"""

from collections.abc import Iterator

from tfkeys.edit.editor import Editor
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.sites import unsettled_parts
from tfkeys.semantics.facts import fixed_length
from tfkeys.semantics.forms import Constant, argument_of, shown
from tfkeys.semantics.values import is_unknown
from tfkeys.validation.sites import Site

ACTION = "Write the length as a number"


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    """Propose replacing `length()` of an unknown list with a number, if the service always gives that many elements."""
    for part in unsettled_parts(site):
        listed = argument_of(part, "length")
        if listed and is_unknown(listed) and (length := fixed_length(listed)):
            editor = Editor(project)
            editor.replace(part, Constant(length))
            details = f"The provider does not know {shown(listed)} until apply, but the service always gives {length}."
            yield Proposal(f"Write the length as {length}", editor, (), "assumes that it stays so", details)
