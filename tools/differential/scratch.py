"""A root module that holds the fixture and many independent probes."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tfkeys.functions.dispatch import exists
from tools.differential.engine import EngineError, RealEngine
from tools.differential.terms import Term, spell

FIXTURE = Path(__file__).with_name("fixture")
_PROVIDER_TYPE = re.compile(r"\b(?:random|null|time|local|tls)_")


def probe_of(path: str) -> str:
    """The probe that a file belongs to."""
    match = re.match(r"p\d+", path)
    if match is None:
        raise EngineError(f"{path} of the fixture has an error")
    return match[0]


def lay_out(root: Path, engine: RealEngine, files: Mapping[str, str]) -> None:
    unused = ["providers.tf"] * (not any(map(_PROVIDER_TYPE.search, files.values())))
    unused += ["ephemeral.tf"] * (not exists("ephemeralasnull", engine.release))
    shutil.copytree(FIXTURE, root, ignore=shutil.ignore_patterns(*unused), dirs_exist_ok=True)
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


class Scratch:
    def __init__(self, root: Path, probes: Mapping[str, Term]) -> None:
        self.root = root
        self.files = {name: spell(term, name) for name, term in probes.items()}

    def drop(self, names: Iterable[str]) -> None:
        for name in set(names) & self.files.keys():
            for path in self.files.pop(name):
                (self.root / path).unlink()


@contextmanager
def scratch_root(engine: RealEngine, probes: Mapping[str, Term]) -> Iterator[Scratch]:
    with TemporaryDirectory(prefix="tfkeys-differential-") as folder:
        scratch = Scratch(Path(folder).resolve(), probes)
        lay_out(scratch.root, engine, {path: text for files in scratch.files.values() for path, text in files.items()})
        while files := engine.init(scratch.root):
            scratch.drop(map(probe_of, files))
        yield scratch
