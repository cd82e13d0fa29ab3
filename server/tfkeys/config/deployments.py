"""One way in which a root is deployed."""

from typing import Any, NamedTuple


class Assignment:
    """One variable's value from outside the configuration: text, as `-var` takes it, or plain data."""

    __slots__ = ("name", "value")

    def __init__(self, name: str, value: Any) -> None:
        self.name = name
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Assignment) and (self.name, self.value) == (other.name, other.value)

    def __hash__(self) -> int:
        # The value may be a list or a dict, which have no hash.
        return hash(self.name)


class Deployment(NamedTuple):
    """A root with one set of inputs. Each has a state of its own, once it is deployed."""

    root: str
    # The environment's name in `.tfkeys.toml`, if it has one.
    name: str = ""
    # None where nobody chose one, so that `default` is only assumed.
    workspace: str | None = None
    var_files: tuple[str, ...] = ()
    variables: tuple[Assignment, ...] = ()
