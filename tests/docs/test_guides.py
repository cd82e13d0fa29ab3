"""Each guide is followed from top to bottom: its files are written, its commands run, and its output must be theirs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.snapshots import assert_as_kept
from history import git

GUIDES = sorted((Path(__file__).parents[2] / "docs/guides").glob("*.md"))
BLOCK = re.compile(r'^```(?:console|\w+ title="(?P<file>.+?)")\n(?P<text>.*?)^```$', re.MULTILINE | re.DOTALL)
# With one author and one date, each commit has the id that the guide shows.
SAME_COMMITS = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in {"NAME": "test", "EMAIL": "test@example.com", "DATE": "2025-01-01T00:00:00Z"}.items()
}


def transcript(commands, folder):
    environment = SAME_COMMITS | {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "TFKEYS_CACHE_DIR": os.environ["TFKEYS_CACHE_DIR"],
        "GIT_CONFIG_GLOBAL": os.devnull,
        "PYTHONUNBUFFERED": "1",
    }
    text, status = "", 0
    for command in commands:
        script = command.replace("$?", str(status))
        done = subprocess.run(
            script, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        text, status = f"{text}$ {command}\n{done.stdout}", done.returncode
    return text


@pytest.mark.skipif(sys.platform == "win32", reason="the guides use a POSIX shell")
@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_shows_what_really_happens(guide, tmp_path):
    git(tmp_path, "init")

    def followed(block):
        if block["file"] is None:
            return f"```console\n{transcript(re.findall(r'(?m)^[$] (.*)', block['text']), tmp_path)}```"
        (tmp_path / block["file"]).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / block["file"]).write_text(block["text"])
        return block[0]

    assert_as_kept(guide, BLOCK.sub(followed, guide.read_text(encoding="utf-8")))
