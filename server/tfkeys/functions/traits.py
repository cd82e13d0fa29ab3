"""What a built-in function does with its arguments, whatever their values.

Each function declares its traits where it is defined, as in `@builtin("toset", ..., traits=Trait.DROPS_REPEATS)`.
Code that reasons about an expression without evaluating it asks `dispatch.traits_of`. A function that lacks a trait
is never relied on to have it.
"""

from enum import Flag, auto


class Trait(Flag):
    NONE = 0

    # The kind of the result, where the declared result type does not say it. A tuple counts as a list here, and an
    # object as a map.
    GIVES_LIST = auto()
    GIVES_SET = auto()
    GIVES_MAP = auto()
    # The kind of collection that it must be given, where the declared parameter types do not say it.
    TAKES_LISTS = auto()
    TAKES_MAPS = auto()

    # The result is its argument, apart from its type or its sensitivity: tostring(), nonsensitive().
    KEEPS_VALUE = auto()
    # The result is one of its arguments: coalesce(), try().
    CHOOSES = auto()
    # The result is one element of a collection: element(), one().
    PICKS_ELEMENT = auto()
    # Each element of the result is an element of an argument: concat(), merge(), values().
    KEEPS_ELEMENTS = auto()
    # The result has the keys of the maps that it is given: merge(), tomap().
    KEEPS_KEYS = auto()
    # No two elements of the result are equal: toset(), distinct().
    DROPS_REPEATS = auto()

    # The result is the same in whichever order the elements of its first argument come: length(), sort().
    IGNORES_ORDER = auto()
    # Another order of an argument's elements changes only the order of the result: concat(), flatten().
    PASSES_ORDER_ON = auto()

    # The result is never null or "".
    NEVER_EMPTY = auto()
    # The result is "" exactly when its argument is: lower(), base64encode().
    KEEPS_EMPTY = auto()
    # Different arguments give different results: format(), sha256().
    KEEPS_DIFFERENCES = auto()

    # The result depends on the characters of a string, and not only on which string it is: substr(), lower().
    READS_TEXT = auto()
    # It takes a text apart into a collection: split(), jsondecode().
    PARSES = auto()
    # It reads the disk. Its string arguments give the path.
    READS_FILES = auto()
    # Two calls with the same arguments give different results: uuid().
    UNSTEADY = auto()
