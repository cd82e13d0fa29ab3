"""The valid configurations that mutants are made from."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent


class Seed(NamedTuple):
    name: str
    files: Mapping[str, str]
    # For a seed that is a module: the `provider` block of the root that calls its mutants. Empty for a root.
    provider_block: str = ""


def load_seeds(names: Collection[str] | None = None) -> list[Seed]:
    """Each folder of `roots/`, and each of `modules/`, whose `provider.tf` goes into the calling root."""
    seeds = [Seed(folder.name, _files(folder)) for folder in sorted((_FOLDER / "roots").iterdir())]
    for folder in sorted((_FOLDER / "modules").iterdir()):
        files = _files(folder)
        seeds.append(Seed(folder.name, {"main.tf": files["main.tf"]}, files["provider.tf"]))
    return [seed for seed in seeds if not names or seed.name in names]


def _files(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in sorted(folder.rglob("*.tf"))}
