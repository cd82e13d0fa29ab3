"""The releases of Terraform and OpenTofu, and the one table of how they differ. An "engine" is one such release."""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

Version = tuple[int, int, int]

TERRAFORM, TOFU = "terraform", "tofu"
OLDEST: dict[str, Version] = {TERRAFORM: (0, 13, 0), TOFU: (1, 6, 0)}
# The newest releases that tfkeys was held against. A project that pins none is judged as these.
NEWEST: dict[str, Version] = {TERRAFORM: (1, 15, 5), TOFU: (1, 11, 5)}
# The series that may be asked for: those that we know from their changelogs, and the next few.
_LAST_SERIES = {TERRAFORM: (1, 19), TOFU: (1, 15)}
# The newest releases whose additions to the language tfkeys knows, if only from their changelogs.
NEWEST_DESCRIBED: dict[str, Version] = {TERRAFORM: (1, 16, 0), TOFU: (1, 13, 0)}


class Behaviour(Enum):
    """Something that only some releases of Terraform or OpenTofu do. `BEHAVIOURS` lists the releases for each."""

    # Enum hashes the name, in Python, and the evaluator asks about these all the time.
    __hash__ = object.__hash__

    LOOKUP_MARKS_ONLY_ITS_RESULT = auto()
    REFINEMENTS = auto()
    PRECISE_TRY = auto()
    UNKNOWN_CONDITION_MARKS_RESULT = auto()
    CONDITION_MARKS_RESULT = auto()
    SENSITIVE_DYNAMIC_FOR_EACH = auto()
    EPHEMERAL_COUNT = auto()
    ISSENSITIVE_OF_UNKNOWN_IS_UNKNOWN = auto()
    ISSENSITIVE_OF_MARKED_UNKNOWN_IS_UNKNOWN = auto()
    SHORT_CIRCUIT = auto()
    VALIDATES_TYPE_OF_UNKNOWN_FOR_EACH = auto()
    FUNCTION_NAMESPACES = auto()
    UNKNOWN_RESULTS_KEEP_MARKS = auto()
    NEGATIVE_ELEMENT_INDEX = auto()
    NONSENSITIVE_TAKES_ANY_VALUE = auto()
    CONVERT_FUNCTION = auto()
    FORMAT_TAKES_UNTYPED_VALUES = auto()
    UNKNOWN_LOOKUPS_KEEP_MARKS = auto()
    YAML_1_2_INTEGERS = auto()
    JSON_DUPLICATES_MUST_SHARE_A_TYPE = auto()
    TEMPLATEFILE_REJECTS_NULL = auto()
    UNKNOWN_OBJECTS_INDEX_BY_TYPE = auto()
    SPLATS_KEEP_MARKS = auto()
    READS_INHERIT_DEPENDS_ON_OF_MODULES = auto()
    VALIDATES_RESOURCE_TYPES = auto()
    FILTERS_CHECKED_ON_UNKNOWN_COLLECTIONS = auto()
    CALLS_WAIT_FOR_NAMED_INSTANCES = auto()
    UNKNOWN_DYNAMIC_HIDES_ALL_BLOCKS = auto()
    IMPORTS_EXPAND_LIKE_RESOURCES = auto()
    TOFU_FILES = auto()
    EXCLUDE_OPTION = auto()
    LIFECYCLE_ENABLED = auto()
    ROOT_OUTPUTS_DECLARE_SECRETS = auto()
    MOVED_BLOCKS = auto()
    IMPLIED_MODULE_MOVES = auto()
    REMOVED_FORGETS_BY_DEFAULT = auto()
    CONTAINS_FINDS_NULL = auto()
    MERGE_TAKES_NULL_OBJECTS = auto()
    NULL_TESTS_IGNORE_INNER_MARKS = auto()
    YAML_MERGES_SEQUENCES = auto()
    IMPORTS_IN_MODULES = auto()
    STATE_REMEMBERS_DESTROY_FALSE = auto()


class Releases(NamedTuple):
    """A range of versions, from `first` up to, but not including, `removed`."""

    first: tuple[int, ...]
    removed: tuple[int, ...] = (99,)


ALL, NEVER = Releases((0,)), Releases((99,))

# Behaviour: (Terraform, OpenTofu). tests/agreement holds what the releases on either side of each boundary do.
# Terraform 1.6 and 1.12, and OpenTofu 1.10 and before 1.9, were not run: which side they fall on is inferred.
BEHAVIOURS: dict[Behaviour, tuple[Releases, Releases]] = {
    Behaviour.LOOKUP_MARKS_ONLY_ITS_RESULT: (Releases((0, 15, 4)), ALL),
    Behaviour.REFINEMENTS: (Releases((1, 6)), ALL),
    Behaviour.PRECISE_TRY: (Releases((1, 6)), ALL),
    Behaviour.UNKNOWN_CONDITION_MARKS_RESULT: (Releases((1, 6)), ALL),
    Behaviour.CONDITION_MARKS_RESULT: (Releases((1, 10)), Releases((1, 10))),
    Behaviour.SENSITIVE_DYNAMIC_FOR_EACH: (Releases((1, 10)), Releases((1, 9))),
    Behaviour.EPHEMERAL_COUNT: (NEVER, Releases((1, 11), (1, 12))),
    Behaviour.ISSENSITIVE_OF_UNKNOWN_IS_UNKNOWN: (Releases((1, 10)), Releases((1, 11))),
    Behaviour.ISSENSITIVE_OF_MARKED_UNKNOWN_IS_UNKNOWN: (NEVER, Releases((1, 11))),
    Behaviour.SHORT_CIRCUIT: (Releases((1, 12)), Releases((1, 10))),
    Behaviour.VALIDATES_TYPE_OF_UNKNOWN_FOR_EACH: (Releases((1, 7)), Releases((1, 10))),
    Behaviour.FUNCTION_NAMESPACES: (Releases((1, 8)), Releases((1, 7))),
    Behaviour.UNKNOWN_RESULTS_KEEP_MARKS: (Releases((1, 10)), Releases((1, 10))),
    Behaviour.NEGATIVE_ELEMENT_INDEX: (Releases((1, 12)), Releases((1, 10))),
    Behaviour.NONSENSITIVE_TAKES_ANY_VALUE: (Releases((1, 7)), Releases((1, 7))),
    Behaviour.CONVERT_FUNCTION: (Releases((1, 15)), Releases((1, 13))),
    Behaviour.FORMAT_TAKES_UNTYPED_VALUES: (Releases((1, 12)), Releases((1, 10))),
    Behaviour.UNKNOWN_LOOKUPS_KEEP_MARKS: (Releases((1, 10)), NEVER),
    Behaviour.YAML_1_2_INTEGERS: (Releases((1, 10)), ALL),
    Behaviour.JSON_DUPLICATES_MUST_SHARE_A_TYPE: (Releases((1, 12)), Releases((1, 10))),
    Behaviour.TEMPLATEFILE_REJECTS_NULL: (Releases((1, 11)), NEVER),
    Behaviour.UNKNOWN_OBJECTS_INDEX_BY_TYPE: (Releases((1, 13)), NEVER),
    Behaviour.SPLATS_KEEP_MARKS: (Releases((1, 10)), Releases((1, 9))),
    Behaviour.READS_INHERIT_DEPENDS_ON_OF_MODULES: (Releases((1, 8)), NEVER),
    Behaviour.VALIDATES_RESOURCE_TYPES: (Releases((1, 15)), NEVER),
    Behaviour.FILTERS_CHECKED_ON_UNKNOWN_COLLECTIONS: (Releases((1, 10)), Releases((1, 10))),
    Behaviour.CALLS_WAIT_FOR_NAMED_INSTANCES: (Releases((1, 7)), NEVER),
    Behaviour.UNKNOWN_DYNAMIC_HIDES_ALL_BLOCKS: (Releases((1, 3)), ALL),
    Behaviour.IMPORTS_EXPAND_LIKE_RESOURCES: (NEVER, ALL),
    Behaviour.TOFU_FILES: (NEVER, Releases((1, 8))),
    Behaviour.EXCLUDE_OPTION: (NEVER, Releases((1, 9))),
    Behaviour.ROOT_OUTPUTS_DECLARE_SECRETS: (Releases((0, 15)), ALL),
    Behaviour.LIFECYCLE_ENABLED: (NEVER, Releases((1, 11))),
    Behaviour.MOVED_BLOCKS: (Releases((1, 1)), ALL),
    Behaviour.IMPLIED_MODULE_MOVES: (NEVER, Releases((1, 11))),
    Behaviour.REMOVED_FORGETS_BY_DEFAULT: (NEVER, ALL),
    # Not run: these come from the changelogs, as does every boundary past NEWEST above.
    Behaviour.CONTAINS_FINDS_NULL: (Releases((1, 16)), Releases((1, 13))),
    Behaviour.MERGE_TAKES_NULL_OBJECTS: (Releases((1, 16)), Releases((1, 13))),
    Behaviour.NULL_TESTS_IGNORE_INNER_MARKS: (NEVER, Releases((1, 12))),
    Behaviour.STATE_REMEMBERS_DESTROY_FALSE: (NEVER, Releases((1, 12))),
    Behaviour.YAML_MERGES_SEQUENCES: (NEVER, Releases((1, 12))),
    Behaviour.IMPORTS_IN_MODULES: (Releases((1, 16)), NEVER),
}


class Engine(NamedTuple):
    """One release of Terraform or OpenTofu, whose behaviour tfkeys follows when it checks a configuration."""

    product: str
    version: Version
    # True if nothing pins the release, so that tfkeys took the newest one that the project allows.
    version_is_assumed: bool = False
    # True if tfkeys took Terraform only because nothing in the project points to either product.
    product_is_assumed: bool = False

    def __str__(self) -> str:
        return f"{self.product}-{'.'.join(map(str, self.version))}"

    def has(self, behaviour: Behaviour) -> bool:
        return behaviour in _behaviours_of(self)

    def within(self, terraform: Releases, tofu: Releases) -> bool:
        releases = terraform if self.product == TERRAFORM else tofu
        return releases.first <= self.version < releases.removed

    @property
    def is_newer_than_known(self) -> bool:
        """Return whether this release is newer than any that tfkeys was tested against, and so may accept new names."""
        return self.version[:2] > NEWEST[self.product][:2]


@cache
def _behaviours_of(engine: Engine) -> frozenset[Behaviour]:
    return frozenset(behaviour for behaviour, row in BEHAVIOURS.items() if engine.within(*row))


def parse_engine(name: str) -> Engine:
    """Parse a release name such as `terraform-1.15` or `tofu-1.11.5`. A missing patch number means 0."""
    match = re.fullmatch(r"(terraform|tofu|opentofu)-(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?", name, re.ASCII)
    if match:
        product = TERRAFORM if match[1] == TERRAFORM else TOFU
        version = (int(match[2]), int(match[3]), int(match[4] or 0))
        if is_release(product, version):
            return Engine(product, version)
    examples = " or ".join(f"{product}-{major}.{minor}" for product, (major, minor, _) in NEWEST.items())
    raise ValueError(
        f"unknown engine {name!r}: use terraform-X.Y (from 0.13) or tofu-X.Y (from 1.6), such as {examples}"
    )


def is_release(product: str, version: Version) -> bool:
    """Return whether the version is of a series that exists, or soon will, and that tfkeys can judge."""
    return version >= OLDEST[product] and version[:2] <= _LAST_SERIES[product] and not (0, 16) <= version < (1,)
