"""Provides the parts of the standard library that Python 3.10 lacks.

Python 3.10 is Ubuntu 22.04's only Python, and pre-commit builds a hook with the default one.
"""

import sys

if sys.version_info >= (3, 11):
    import re
    from enum import StrEnum
else:
    from enum import Enum

    # Its own `re` has no possessive quantifiers, such as `*+`.
    import regex as re

    class StrEnum(str, Enum):
        __str__ = str.__str__


__all__ = ["StrEnum", "re"]
