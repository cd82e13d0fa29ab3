"""The length of a list that always has the same number of elements is written as that number."""

from collections.abc import Iterator

from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.refactor.shapes import fixed_length
from tfkeys.validation.sites import Site


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    for cursor in Cursor.of(site).upstream():
        listed = cursor.argument_of("length")
        if listed and listed.value.is_unknown and (length := fixed_length(listed)):
            risk = f"assumes that the service goes on giving {length}"
            yield Proposal(f"write the length of {listed.text} as {length}", [cursor.becomes(str(length))], risk)
