"""Every block and argument of the language, with the releases of Terraform and OpenTofu that have it.

`tests/validation/cases/` holds examples that real releases have confirmed. The parts that are newer than
`engines.NEWEST`, and the boundaries in releases that were not run, come from the changelogs.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from tfkeys.engines import ALL, NEVER, Engine, Releases


class Availability(NamedTuple):
    """The releases of each product that have some part of the language."""

    terraform: Releases
    tofu: Releases

    def includes(self, engine: Engine) -> bool:
        return engine.within(self.terraform, self.tofu)


EVERYWHERE, NOWHERE = Availability(ALL, ALL), Availability(NEVER, NEVER)


def since(terraform: str | None = None, tofu: str | None = None) -> Availability:
    """Describe a language feature that exists from these releases on.

    A product that is left out does not have it at all.
    """
    terraform_releases, tofu_releases = (
        NEVER if first is None else Releases(tuple(map(int, first.split(".")))) for first in (terraform, tofu)
    )
    return Availability(terraform_releases, tofu_releases)


def before_the_fork(terraform: str) -> Availability:
    """Describe a language feature that exists from this Terraform release on, and in every release of OpenTofu."""
    return since(terraform, "1.6")


class Form(Enum):
    """How the value of an argument must be written."""

    EXPRESSION = auto()
    # An expression that refers to something. Terraform refuses a condition that is constant.
    CONDITION = auto()
    # These three cannot refer to anything or call a function: any value, a string, and true or false.
    CONSTANT = auto()
    TEXT = auto()
    FLAG = auto()
    # One of the argument's `keywords`, and a list of them.
    KEYWORD = auto()
    KEYWORDS = auto()
    # A name without quotes, and a name in quotes.
    BARE_NAME = auto()
    QUOTED_NAME = auto()
    TYPE = auto()
    MODULE_SOURCE = auto()
    VERSION_CONSTRAINT = auto()
    PROVIDER_REQUIREMENT = auto()
    # `aws.west`, and `{ aws = aws.west }`.
    PROVIDER = auto()
    PROVIDERS = auto()
    # The lists of references that `depends_on`, `ignore_changes` and `replace_triggered_by` take.
    DEPENDENCIES = auto()
    IGNORED_CHANGES = auto()
    REPLACEMENT_TRIGGERS = auto()
    # The addresses that `moved`, `removed` and `import` blocks take.
    MOVED_ADDRESS = auto()
    REMOVED_ADDRESS = auto()
    IMPORT_ADDRESS = auto()
    # Anything passes, because it is checked elsewhere or not at all.
    UNCHECKED = auto()


class LanguageArgument(NamedTuple):
    """What the language says of one argument of a block: its form, whether it is required, and which releases
    have it.
    """

    form: Form = Form.EXPRESSION
    releases: Availability = EVERYWHERE
    is_required: bool = False
    keywords: Mapping[str, Availability] = {}
    # The releases in which an argument that was once a constant may refer to variables and locals.
    evaluated_in: Availability = NOWHERE


class Shape(NamedTuple):
    """What the language allows in one type of block: its labels, its arguments and its nested blocks."""

    # What each of its labels is, such as ("type", "name").
    labels: tuple[str, ...] = ()
    arguments: Mapping[str, LanguageArgument] = {}
    blocks: Mapping[str, Shape] = {}
    releases: Availability = EVERYWHERE
    # Whether the block around it may hold only one of these.
    is_single: bool = False
    # What any other argument is, in a block whose author chooses the names. None if it takes no others.
    other_arguments: LanguageArgument | None = None
    # Whether a schema, and not the language, says which other arguments and blocks it takes.
    has_schema: bool = False
    # The names that such a block refuses all the same, because the language keeps them for itself.
    reserved_arguments: tuple[str, ...] = ()
    reserved_blocks: tuple[str, ...] = ()


_EXPRESSION, _REQUIRED = LanguageArgument(), LanguageArgument(is_required=True)
_TEXT, _FLAG, _UNCHECKED = LanguageArgument(Form.TEXT), LanguageArgument(Form.FLAG), LanguageArgument(Form.UNCHECKED)
_DEPENDS_ON, _PROVIDER = LanguageArgument(Form.DEPENDENCIES), LanguageArgument(Form.PROVIDER)
_EPHEMERAL_VALUES, _DEPRECATION = since("1.10", "1.11"), since("1.15", "1.10")
_ACTIONS = since("1.13")
# OpenTofu evaluates variables and locals before it loads modules and backends.
EARLY_EVALUATION = since(tofu="1.8")
PROVIDER_INSTANCES = since(tofu="1.9")

_REPETITION = {"count": _EXPRESSION, "for_each": _EXPRESSION}
_RESOURCE_ARGUMENTS = {**_REPETITION, "provider": _PROVIDER, "depends_on": _DEPENDS_ON}
_ENABLED = {"enabled": LanguageArgument(releases=since(tofu="1.11"))}
# What is in a `_` block is never taken as a meta-argument.
_ESCAPE = {"_": Shape(releases=before_the_fork("0.15"), is_single=True, has_schema=True)}


def _keywords(*words: str) -> dict[str, Availability]:
    return dict.fromkeys(words, EVERYWHERE)


def _assertion(releases: Availability) -> Shape:
    arguments = {"condition": LanguageArgument(Form.CONDITION, is_required=True), "error_message": _REQUIRED}
    return Shape(arguments=arguments, releases=releases)


_CONDITIONS = dict.fromkeys(("precondition", "postcondition"), _assertion(before_the_fork("1.2")))

DYNAMIC = Shape(
    labels=("type",),
    arguments={"for_each": _REQUIRED, "iterator": LanguageArgument(Form.BARE_NAME), "labels": _EXPRESSION},
    blocks={"content": Shape(is_single=True, has_schema=True)},
)

_CONNECTION = Shape(is_single=True, has_schema=True)
_PROVISIONER = Shape(
    labels=("type",),
    arguments={
        "when": LanguageArgument(Form.KEYWORD, keywords=_keywords("create", "destroy")),
        "on_failure": LanguageArgument(Form.KEYWORD, keywords=_keywords("continue", "fail")),
    },
    blocks={"connection": _CONNECTION, **_ESCAPE},
    has_schema=True,
    reserved_blocks=("lifecycle",),
)

_EVENTS = _keywords("before_create", "after_create", "before_update", "after_update")
_EVENTS |= dict.fromkeys(("before_destroy", "after_destroy"), since("1.16"))
_ACTION_TRIGGER = Shape(
    arguments={
        "events": LanguageArgument(Form.KEYWORDS, is_required=True, keywords=_EVENTS),
        "actions": _REQUIRED,
        "condition": _EXPRESSION,
        "on_failure": LanguageArgument(Form.KEYWORD, since("1.16"), keywords=_keywords("halt", "taint", "continue")),
    },
    releases=_ACTIONS,
)

_RESOURCE = Shape(
    labels=("type", "name"),
    arguments=_RESOURCE_ARGUMENTS,
    blocks={
        "lifecycle": Shape(
            arguments={
                "create_before_destroy": _FLAG,
                "prevent_destroy": LanguageArgument(Form.FLAG, evaluated_in=since(tofu="1.12")),
                "ignore_changes": LanguageArgument(Form.IGNORED_CHANGES),
                "replace_triggered_by": LanguageArgument(Form.REPLACEMENT_TRIGGERS, before_the_fork("1.2")),
                "destroy": LanguageArgument(releases=since("1.16", "1.12")),
                **_ENABLED,
            },
            blocks={**_CONDITIONS, "action_trigger": _ACTION_TRIGGER},
            is_single=True,
        ),
        "connection": _CONNECTION,
        "provisioner": _PROVISIONER,
        **_ESCAPE,
    },
    has_schema=True,
    reserved_blocks=("locals",),
)

_DATA = _RESOURCE._replace(
    blocks={
        "lifecycle": Shape(arguments=_ENABLED, blocks=_CONDITIONS, releases=before_the_fork("1.2"), is_single=True),
        **_ESCAPE,
    }
)

_VARIABLE = Shape(
    labels=("name",),
    arguments={
        "type": LanguageArgument(Form.TYPE),
        "default": LanguageArgument(Form.CONSTANT),
        "description": _TEXT,
        "sensitive": LanguageArgument(Form.FLAG, before_the_fork("0.14")),
        "nullable": LanguageArgument(Form.FLAG, before_the_fork("1.1")),
        "ephemeral": LanguageArgument(Form.FLAG, _EPHEMERAL_VALUES),
        "deprecated": LanguageArgument(Form.TEXT, _DEPRECATION),
        "const": LanguageArgument(Form.FLAG, since("1.15", "1.12")),
    },
    blocks={"validation": _assertion(EVERYWHERE)},
)

_OUTPUT = Shape(
    labels=("name",),
    arguments={
        "value": _REQUIRED,
        "description": _TEXT,
        "sensitive": _FLAG,
        "depends_on": _DEPENDS_ON,
        "ephemeral": LanguageArgument(Form.FLAG, _EPHEMERAL_VALUES),
        "deprecated": LanguageArgument(Form.TEXT, _DEPRECATION),
        "type": LanguageArgument(Form.TYPE, since("1.15")),
    },
    blocks={"precondition": _CONDITIONS["precondition"]},
)

_MODULE = Shape(
    labels=("name",),
    arguments={
        "source": LanguageArgument(Form.MODULE_SOURCE, is_required=True, evaluated_in=since("1.15", "1.8")),
        "version": LanguageArgument(Form.VERSION_CONSTRAINT, evaluated_in=since("1.15", "1.8")),
        **_REPETITION,
        "depends_on": _DEPENDS_ON,
        "providers": LanguageArgument(Form.PROVIDERS),
        "ignore_nested_deprecations": LanguageArgument(Form.FLAG, since("1.15")),
    },
    blocks={"lifecycle": Shape(arguments=_ENABLED, releases=since(tofu="1.11"), is_single=True), **_ESCAPE},
    other_arguments=_EXPRESSION,
)

_PROVIDER_BLOCK = Shape(
    labels=("name",),
    arguments={
        "alias": LanguageArgument(Form.QUOTED_NAME),
        "version": LanguageArgument(Form.VERSION_CONSTRAINT),
        "for_each": LanguageArgument(releases=PROVIDER_INSTANCES),
    },
    blocks=_ESCAPE,
    has_schema=True,
    reserved_arguments=("count", "depends_on", "source"),
    reserved_blocks=("lifecycle", "locals"),
)

_SETTINGS = Shape(
    arguments={
        "required_version": LanguageArgument(Form.VERSION_CONSTRAINT),
        "experiments": _UNCHECKED,
        "language": LanguageArgument(Form.KEYWORD, before_the_fork("0.15"), keywords=_keywords("TF2021")),
    },
    blocks={
        "required_providers": Shape(other_arguments=LanguageArgument(Form.PROVIDER_REQUIREMENT)),
        # `wiring/root_module.py` checks what is in these two, since only the root module's count.
        "backend": Shape(labels=("type",), has_schema=True),
        "cloud": Shape(releases=before_the_fork("1.1"), has_schema=True),
        "provider_meta": Shape(labels=("provider",), other_arguments=LanguageArgument(Form.CONSTANT), has_schema=True),
        "encryption": Shape(releases=since(tofu="1.7"), has_schema=True),
    },
)

_REMOVED = Shape(
    arguments={"from": LanguageArgument(Form.REMOVED_ADDRESS, is_required=True)},
    blocks={
        "lifecycle": Shape(arguments={"destroy": _FLAG}, releases=since("1.7", "1.10")),
        "provisioner": _PROVISIONER._replace(releases=since("1.9", "1.10")),
        "connection": _CONNECTION._replace(releases=since("1.9")),
    },
    releases=since("1.7", "1.7"),
)

_IMPORT = Shape(
    arguments={
        "to": LanguageArgument(Form.IMPORT_ADDRESS, is_required=True),
        "id": LanguageArgument(Form.TEXT, evaluated_in=since("1.6", "1.6")),
        "identity": LanguageArgument(releases=since("1.12", "1.12")),
        "for_each": LanguageArgument(releases=since("1.7", "1.7")),
        "provider": _PROVIDER,
    },
    releases=before_the_fork("1.5"),
)

# A file is like a block that holds the top-level blocks.
FILE = Shape(
    blocks={
        "terraform": _SETTINGS,
        "provider": _PROVIDER_BLOCK,
        "variable": _VARIABLE,
        "locals": Shape(other_arguments=_EXPRESSION),
        "output": _OUTPUT,
        "module": _MODULE,
        "resource": _RESOURCE,
        "data": _DATA,
        "ephemeral": _DATA._replace(releases=_EPHEMERAL_VALUES),
        "action": Shape(
            labels=("type", "name"),
            arguments={**_REPETITION, "provider": _PROVIDER},
            blocks={"config": Shape(is_single=True, has_schema=True)},
            releases=_ACTIONS,
        ),
        "check": Shape(
            labels=("name",),
            blocks={
                "assert": _assertion(EVERYWHERE),
                "data": _DATA._replace(
                    arguments={"provider": _PROVIDER, "depends_on": _DEPENDS_ON},
                    blocks=_ESCAPE,
                    is_single=True,
                    reserved_arguments=("count", "for_each"),
                    reserved_blocks=("lifecycle", "locals"),
                ),
            },
            releases=before_the_fork("1.5"),
        ),
        "moved": Shape(
            arguments=dict.fromkeys(("from", "to"), LanguageArgument(Form.MOVED_ADDRESS, is_required=True)),
            releases=before_the_fork("1.1"),
        ),
        "removed": _REMOVED,
        "import": _IMPORT,
        "language": Shape(
            arguments={"edition": _UNCHECKED, "experiments": _UNCHECKED},
            blocks={
                "compatible_with": Shape(
                    arguments={"opentofu": LanguageArgument(Form.VERSION_CONSTRAINT)}, has_schema=True
                )
            },
            releases=since(tofu="1.12"),
        ),
    }
)

# A module call would take each of these as its own, so no variable can have the name.
RESERVED_VARIABLE_NAMES = dict.fromkeys(
    ("source", "version", "providers", "provider", "count", "for_each", "depends_on", "lifecycle", "locals"), EVERYWHERE
) | {"_": before_the_fork("0.15")}

# The blocks that an override file cannot hold.
NOT_OVERRIDDEN = {"moved": EVERYWHERE, "import": EVERYWHERE, "check": EVERYWHERE, "removed": since(tofu="1.7")}

_UNTIL_1_3 = Availability(Releases((0,), (1, 3)), NEVER)
BACKENDS = (
    _keywords("local", "remote", "azurerm", "consul", "cos", "gcs", "http", "kubernetes", "oss", "pg", "s3", "inmem")
    | dict.fromkeys(("artifactory", "atlas", "azure", "etcd", "etcdv3", "manta", "swift"), _UNTIL_1_3)
    | {"oci": since("1.12")}
)

# What the two simplest places to keep a state take.
STATE_SETTINGS = {
    ("backend", "local"): Shape(("type",), dict.fromkeys(("path", "workspace_dir"), _UNCHECKED)),
    ("cloud", ""): Shape(
        arguments=dict.fromkeys(("organization", "hostname", "token"), _UNCHECKED),
        blocks={"workspaces": Shape(arguments=dict.fromkeys(("name", "project", "tags"), _UNCHECKED), is_single=True)},
    ),
}

# The commonest arguments of the other backends. Each has many more, so only a slip for one of these is a mistake.
COMMON_BACKEND_ARGUMENTS = {
    "s3": ("bucket", "key", "region", "encrypt", "profile", "dynamodb_table", "use_lockfile", "workspace_key_prefix"),
    "gcs": ("bucket", "prefix", "credentials", "impersonate_service_account"),
    "azurerm": ("resource_group_name", "storage_account_name", "container_name", "key", "subscription_id"),
}

# The functions that tfkeys knows only from a changelog, and cannot evaluate.
LATER_FUNCTIONS = dict.fromkeys(
    (
        "assumeequal",
        "assumenotnull",
        "assumestringprefix",
        *(f"assume{kind}length{bound}" for kind in ("list", "map", "set") for bound in ("", "min", "max")),
    ),
    since(tofu="1.13"),
)

# Single rules that changed from one release to another.
OPTIONAL_ATTRIBUTES = before_the_fork("0.14")
UNIQUE_OBJECT_ATTRIBUTES = since("1.7", "1.9")
VALIDATIONS_READ_ANYTHING = since("1.9", "1.9")
IMPORTS_IN_MODULES = since("1.15")
IMPORTS_CHECK_INSTANCES = since("1.7", "1.9")
IMPORTS_CHECK_THEIR_TARGET = since("1.9", "1.9")
MOVES_BETWEEN_TYPES = since("1.8", "1.10")
EXPERIMENTS_ARE_REFUSED = before_the_fork("1.3")
SOURCES_NEED_CONST = since("1.15")
THIRD_PARTY_PROVISIONERS = Availability(Releases((0,), (0, 15)), NEVER)
# Older releases still took many spellings of Terraform 0.11, such as quoted types.
STRICT_FORMS = before_the_fork("1.0")
