"""Lists every rewrite that fixes an error, by the kind of error. Those that change least come first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tfkeys.evaluation.verdicts import UNKNOWN_UNTIL_APPLY
from tfkeys.refactor.calls import other_input, required_version
from tfkeys.refactor.identifiers import built_identifier, echoed_attribute, never_null
from tfkeys.refactor.keys import collections, static_keys, unknown_keys
from tfkeys.refactor.keys.proposals import ACTION as STATIC_KEYS
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.ordering import depends_on
from tfkeys.refactor.presence import compared_ids, known_presence
from tfkeys.refactor.project import Project
from tfkeys.refactor.secrecy import lasting_input, secret_keys, unmarked_collection
from tfkeys.refactor.shapes import fixed_length, hidden_keys, known_shape, lost_length, needless_distinct, template_keys
from tfkeys.validation.sites import Site
from tfkeys.values.errors import ErrorKind


class Rewrite(NamedTuple):
    # It identifies the rewrite in a request to verify its fix.
    name: str
    # What it does, for the title of a fix that is withheld before anything is proposed.
    action: str
    # Yields proposals, the best first. It may raise DoesNotApply or Unsafe at any point.
    propose: Callable[[Site, Project], Iterable[Proposal]]
    # Whether it needs trial plans even to propose, which is too slow for a report.
    searches: bool = False


_KNOWN_PRESENCE = Rewrite("known-presence", known_presence.ACTION, known_presence.propose)
_STATIC_KEYS = Rewrite("static-keys", STATIC_KEYS, static_keys.propose)
_UNKNOWN_KEYS = Rewrite("unknown-keys", STATIC_KEYS, unknown_keys.propose)
_REQUIRED_VERSION = Rewrite("required-version", required_version.ACTION, required_version.propose)
# A block that fails hides the errors of the blocks that read it. These rewrites fix those in the same edit.
FOLLOWERS = (_STATIC_KEYS, _UNKNOWN_KEYS, _KNOWN_PRESENCE)

_FOR_UNKNOWNS = (
    Rewrite("lost-length", lost_length.ACTION, lost_length.propose),
    Rewrite("depends-on", depends_on.ACTION, depends_on.propose),
    Rewrite("hidden-keys", hidden_keys.ACTION, hidden_keys.propose),
    Rewrite("echoed-attribute", echoed_attribute.ACTION, echoed_attribute.propose),
    Rewrite("built-identifier", built_identifier.ACTION, built_identifier.propose),
    Rewrite("other-input", other_input.ACTION, other_input.propose, searches=True),
    Rewrite("known-shape", known_shape.ACTION, known_shape.propose),
    Rewrite("needless-distinct", needless_distinct.ACTION, needless_distinct.propose),
    Rewrite("fixed-length", fixed_length.ACTION, fixed_length.propose),
    Rewrite("template-keys", template_keys.ACTION, template_keys.propose),
    Rewrite("compared-ids", compared_ids.ACTION, compared_ids.propose),
    _KNOWN_PRESENCE,
    _STATIC_KEYS,
    _UNKNOWN_KEYS,
    # People read terraform_data's output in order to wait for it, so undoing that comes late.
    Rewrite("stored-value", echoed_attribute.ACTION, partial(echoed_attribute.propose, of_stored_values=True)),
    Rewrite("never-null", never_null.ACTION, never_null.propose),
    _REQUIRED_VERSION,
)
_COLLECTIONS = (Rewrite("collections", "Give it a value that it takes", collections.propose),)

REWRITES: Mapping[ErrorKind, Sequence[Rewrite]] = {
    **dict.fromkeys(UNKNOWN_UNTIL_APPLY, _FOR_UNKNOWNS),
    ErrorKind.SENSITIVE_KEYS: (
        _REQUIRED_VERSION,
        Rewrite("secret-keys", secret_keys.ACTION, secret_keys.propose),
        Rewrite("unmarked-collection", unmarked_collection.ACTION, unmarked_collection.propose),
        _KNOWN_PRESENCE,
    ),
    ErrorKind.EPHEMERAL_KEYS: (Rewrite("lasting-input", lasting_input.ACTION, lasting_input.propose),),
    ErrorKind.INVALID_FOR_EACH: _COLLECTIONS,
    ErrorKind.INVALID_COUNT: _COLLECTIONS,
}
