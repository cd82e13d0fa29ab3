"""Replays the values that real engines gave for the expressions in recorded/."""

import shutil
from pathlib import Path

import pytest

from tfkeys.engines import parse_engine
from tools.differential import recordings
from tools.differential.prediction import predicted_inputs
from tools.differential.scratch import FIXTURE
from tools.differential.terms import spell

FILES = sorted(Path(__file__).with_name("recorded").glob("*.txt"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_engine_is_predicted(path, tmp_path):
    engines, recording = recordings.read(path)
    probes = recordings.probes_of(recording)
    root = shutil.copytree(FIXTURE, tmp_path / "root").resolve()
    text = "".join(spell(term, name)[f"{name}.tf"] for name, term in probes.items())
    (root / "probes.tf").write_text(text, encoding="utf-8")
    assert engines
    for engine in engines:
        predicted = predicted_inputs(root, parse_engine(engine), probes)
        expected = {text: results.get(engine, results[recordings.OTHERS]) for text, results in recording.items()}
        assert dict(zip(recording, predicted.values(), strict=True)) == expected, engine
