"""A mistake that shows in the text of a configuration, whatever values it is planned with."""

from collections.abc import Iterable
from typing import NamedTuple

from tfkeys.evaluation.scopes import Module
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Place
from tfkeys.values.errors import ErrorKind, closest_name


class Violation(NamedTuple):
    """One mistake, such as a duplicate resource. A mistake that depends on a value is a `PlanError` instead."""

    place: Place
    # Whole sentences that say what is wrong, and what to do about it.
    message: str
    # The summary of the error that Terraform reports, such as "Unsupported argument".
    error_name: str
    kind: ErrorKind = ErrorKind.INVALID_STRUCTURE
    # The text that was most likely meant at `place`. An editor offers it as a quick fix.
    replacement: str = ""
    # A second place that belongs to the mistake, such as the first of two declarations, and what to say there.
    related: tuple[Place, str] | None = None
    # Why Terraform may accept the code all the same, as a sentence. A violation that has a doubt is only a warning.
    doubt: str = ""
    # For a name that the language does not have: the whole argument, block or call. What is in it is not judged.
    unknown_part: Place | None = None
    # True if one more file in the module, such as one that Terragrunt generates, could supply what is missing.
    is_about_absence: bool = False
    # The `for_each` of the dynamic block whose content has the mistake. If that is empty, Terraform never looks.
    inside_dynamic: Attribute | None = None
    # The called module whose contents make it a mistake. Another version of that module may not.
    called: Module | None = None

    def suggesting(self, written: str, names: Iterable[str], spelling: str = "{}") -> "Violation":
        """Add "Did you mean" to this mistake's message, with the valid name closest to `written`, if there is one.

        `spelling` says how a name is written at the violation's place, as in `.{}` for an attribute.
        """
        name = closest_name(written, names)
        if name is None or name == written:
            return self
        return self._replace(message=f"{self.message} Did you mean `{name}`?", replacement=spelling.replace("{}", name))


def type_place(block: Block) -> Place:
    """Return the place of a block's type keyword, such as `resource`.

    In a JSON file, that is the key above the block.
    """
    if is_json(block):
        return block.header_place
    return Place(block.anchor, block.start, block.start + len(block.type))


def is_json(part: Block | Attribute) -> bool:
    """Return whether a block or attribute is from a JSON file, where blocks look like objects and keywords like
    strings.
    """
    return part.anchor.path.endswith(".json")
