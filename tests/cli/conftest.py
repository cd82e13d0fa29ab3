import json
import os
from typing import NamedTuple

import pytest

from support import write
from tfkeys.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def found(self):
        """Each diagnostic as `file:line severity code`, by its blame."""
        return [
            f"{it['blame']['file']}:{it['blame']['line']} {it['severity']} {it['code']}"
            for it in self.json["diagnostics"]
        ]

    @property
    def messages(self):
        return [it["message"] for it in self.json["diagnostics"]]


class Project:
    """A repository in a scratch folder, which is the working directory."""

    def __init__(self, folder, capsys):
        self.folder = folder
        self._capsys = capsys

    def write(self, fixture):
        write(self.folder, fixture)
        return self

    def run(self, *arguments):
        return Result(main(arguments), *self._capsys.readouterr())

    def check(self, *arguments):
        return self.run("check", "--format", "json", *arguments)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    folder = tmp_path.resolve() / "project"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in [name for name in os.environ if name.startswith(("TF_", "GITHUB_STEP_SUMMARY"))]:
        monkeypatch.delenv(name)
    return Project(folder, capsys)
