"""The refactoring "Convert count to for_each"."""

import os

from tfkeys.config.module import address_of
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.features.analysis import Analysis
from tfkeys.refactor.cursor import attribute_cursor
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.model import DISPLAY_ONLY, Fix, withheld
from tfkeys.refactor.project import Project
from tfkeys.refactor.proof.verification import proved
from tfkeys.refactor.rewrites.count_to_for_each import ACTION, counted_list, propose


def count_to_for_each(analysis: Analysis, path: str, lines: range) -> Fix | None:
    """For the block whose header or `count` is on one of the lines, counted from 0, if it counts over a list."""
    snapshot = analysis._snapshot
    file = snapshot.files.parsed(path)
    for block in file.body.blocks if file and not analysis.is_downloaded(path) else ():
        address, count = address_of(block), block.attributes.get("count")
        if address is None or count is None or not any(it in count.text for it in ("length", "local.")):
            continue
        if not any(analysis.lines(path).position(it.place.span.start)[0] in lines for it in (block, count)):
            continue
        modules = snapshot.modules_in(os.path.dirname(path), snapshot.roots_using(path))
        cursors = (attribute_cursor(some_scopes_of(module)[0], address, "count") for _, module in modules)
        found = [counted for cursor in cursors if cursor and (counted := counted_list(cursor))]
        # A count that is unknown has an error of its own, and its own fixes.
        if not found or any(it.expression.holds_unknown for it in found):
            return None
        project, refused = Project(snapshot), None
        try:
            # The call with the most elements says most about them.
            for proposal in propose(max(found, key=lambda it: it.listed.value.size), project):
                fix = proved(proposal, project)
                if fix and (fix.safety != DISPLAY_ONLY or fix.needs_state):
                    return fix
                refused = fix or refused
        except Declined as declined:
            return withheld(ACTION, declined.reason)
        return refused
    return None
