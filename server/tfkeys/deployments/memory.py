"""Decides which cached results stay in memory. A large repository has no room for every result of every plan."""

import gc
from collections.abc import Collection

from tfkeys.config.deployments import Deployment
from tfkeys.deployments.modules import ModuleSources
from tfkeys.deployments.options import StateOptions
from tfkeys.evaluation.memo import CellKey, Keep, Memo, is_lasting
from tfkeys.evaluation.scopes import Scope
from tfkeys.evaluation.worlds import Validation
from tfkeys.files.view import BULKY, Files

# Of a root with an open file, this many deployments keep all their results.
MAX_WARM_PLANS = 8
# About 20 MB.
_MAX_UNTIDIED_RESULTS = 20_000
# Each takes about 60 bytes, with its trees and its validation.
_MAX_PARSED_CHARACTERS = 1_000_000


def has_parsed_too_much(files: Files) -> bool:
    """Return whether a run that follows no changes should let go of the files that it has parsed."""
    return not files.memo.follows_changes and files.disk.characters_parsed >= _MAX_PARSED_CHARACTERS


class Memory:
    def __init__(self) -> None:
        # The snapshots and views whose lasting results stay. Those of a trial go once the trial is over.
        self.owners: set[object] = set()
        # The roots that have an open file, and the deployments of those whose edits must be answered quickly.
        self.warm_roots: set[str] = set()
        self.warm_deployments: set[Deployment] = set()
        # The plans that an editor compares with `HEAD` after each edit.
        self.warm_comparisons: set[object] = set()
        # How many results the memo had left after it was last tidied.
        self._results_kept = 0

    def tidy(self, memo: Memo, also_keep: Collection[object] = ()) -> None:
        """Free the cached results that are neither lasting ones, such as reports, nor part of a plan that the
        editor is using.
        """
        owners = self.owners.union(also_keep)
        sources = {ModuleSources(owner) for owner in owners if isinstance(owner, Files)}

        def keep(key: CellKey) -> Keep:
            owner = key[1] if len(key) > 1 else None
            if is_lasting(key):
                # States hold secrets, so those that were pulled for one action go once it is done.
                if owner not in owners or any(
                    type(argument) is StateOptions and argument not in owners for argument in key[2:3]
                ):
                    return Keep.NOTHING
                is_warm = key[-1] in self.warm_deployments or key[-1] in self.warm_roots
                return Keep.EVERYTHING if is_warm else Keep.RESULT
            plan = owner.plan if isinstance(owner, Scope) else owner
            if plan in self.warm_comparisons or key[-1] in self.warm_comparisons:
                return Keep.EVERYTHING
            # A module's validation is shared by all the roots that call it.
            if isinstance(owner, Scope) and len(key) == 2 and owner.plan.is_validation:
                is_shared = owner.plan.world == Validation() and owner.plan.sources in sources
                return Keep.EVERYTHING if is_shared else Keep.NOTHING
            return Keep.NOTHING

        memo.sweep(keep)
        self._results_kept = len(memo)

    def free(self, files: Files) -> None:
        """Free memory between two roots or two edits, like `tidy`, if enough results are new to make that worthwhile.

        If many files have been parsed, drop those as well.
        """
        if not has_parsed_too_much(files):
            # Tidying looks at every result that is kept, so it waits until there are enough new ones to let go.
            if len(files.memo) - self._results_kept > min(self._results_kept / 2, _MAX_UNTIDIED_RESULTS):
                self.tidy(files.memo)
            return

        def keep(key: CellKey) -> Keep:
            return Keep.RESULT if is_lasting(key) and key[1] is files and key[0] not in BULKY else Keep.NOTHING

        files.memo.sweep(keep)
        files.disk.characters_parsed = self._results_kept = 0
        gc.collect()
        # What is left lasts for the whole run, so later collections need not walk it again.
        gc.freeze()
