"""The refactoring "Convert count to for_each"."""

import os

from tfkeys.config.module import address_of
from tfkeys.edit.printer import CannotWrite
from tfkeys.evaluation.modules import some_scopes_of
from tfkeys.features.analysis import Analysis
from tfkeys.refactor.keys.count_to_for_each import ACTION, Counted, counted_list, propose
from tfkeys.refactor.model import UNSAFE, Fix, Unsafe, withheld
from tfkeys.refactor.project import Project
from tfkeys.refactor.verify.verification import verify
from tfkeys.semantics.references import attribute_at
from tfkeys.semantics.values import holds_unknown, value_of


def count_to_for_each(analysis: Analysis, path: str, lines: range, verifies: bool = True) -> Fix | None:
    """Return the fix that converts a block from `count` over a list to `for_each`, or None if there is no such block.

    The block's header or `count` must be on one of `lines`, counted from 0. Without `verifies`, the fix has no texts,
    and has a reason only if the code alone rules the conversion out.
    """
    snapshot = analysis._snapshot
    file = snapshot.files.parsed(path)
    if file and not analysis.is_downloaded(path):
        for block in file.body.blocks:
            address, count = address_of(block), block.attributes.get("count")
            if address is None or count is None or not any(word in count.text for word in ("length", "local.")):
                continue
            if not any(analysis.lines(path).position(part.place.span.start)[0] in lines for part in (block, count)):
                continue
            modules = snapshot.modules_in(os.path.dirname(path), snapshot.roots_using(path))
            counts = (attribute_at(some_scopes_of(module)[0], address, "count") for _, module in modules)
            found = [counted for written in counts if written and (counted := counted_list(written))]
            # A count that is unknown has an error of its own, and its own fixes.
            if not found or any(holds_unknown(counted.count_value) for counted in found):
                return None
            # The call with the most elements says most about them.
            return _converted(
                max(found, key=lambda counted: value_of(counted.listed).size), Project(snapshot), verifies
            )
    return None


def _converted(counted: Counted, project: Project, verifies: bool) -> Fix | None:
    """Return the first conversion to `for_each` that passes verification or needs only a state, or else a
    withheld one.
    """
    fix = None
    try:
        for proposal in propose(counted, project):
            if not verifies:
                doubt = next(filter(None, (claim.doubt(project) for claim in proposal.relies_on)), None)
                fix = withheld(ACTION, Unsafe(doubt)) if doubt else Fix(ACTION, UNSAFE, action=ACTION)
            else:
                fix = verify(proposal, project)
            if fix.needs_state or not fix.reason:
                break
    except (Unsafe, CannotWrite) as obstacle:
        return withheld(ACTION, Unsafe(str(obstacle)))
    return fix
