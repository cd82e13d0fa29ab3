"""A scratch repository, and the command line as a script sees it."""

import json
import os
from typing import NamedTuple

import pytest

from lsp.conftest import editor  # noqa: F401
from support import write
from tfkeys.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Program:
    def __init__(self, folder, capsys):
        self.folder = folder
        self._capsys = capsys

    def __call__(self, *arguments):
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        return Result(status, *self._capsys.readouterr())

    def json(self, *arguments):
        return json.loads(self(*arguments).out)

    def write(self, fixture):
        write(self.folder, fixture)

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def tfkeys(tmp_path, monkeypatch, capsys):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("TF_")]:
        monkeypatch.delenv(name)
    return Program(tmp_path, capsys)
