"""The simple ways in which providers rewrite a configured string when they plan it."""

from collections.abc import Callable

REWRITES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "squeezed": lambda text: text.lower().replace(" ", ""),  # Azure's locations
    "undotted": lambda text: text if text == "." else text.removesuffix("."),  # DNS names
    "lower-undotted": lambda text: text.lower().removesuffix("."),
}
