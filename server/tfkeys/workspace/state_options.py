"""What the user says about deployments: whose a state is, and which have none."""

from collections.abc import Mapping
from typing import NamedTuple

from tfkeys.config.state import State


class Who(NamedTuple):
    """A root's folder, a deployment's name, or `ROOT:NAME`. Empty for every deployment."""

    text: str = ""
    # Where a relative folder starts.
    base: str = ""


class Pulled(NamedTuple):
    """What a root's backend holds."""

    by_workspace: Mapping[str, State] = {}
    # Why it could not be read.
    failure: str = ""


class StateOptions(NamedTuple):
    named: tuple[tuple[Who, str], ...] = ()
    not_deployed: tuple[Who, ...] = ()
    # By root.
    pulled: Mapping[str, Pulled] = {}
