"""Holds `diff` against real plans of everyday edits.

Each folder in plans/ is a model-written stack. Terraform 1.15.5 applied its `base/` to moto, a mock of AWS, and then
planned each patch in `edits/`. The JSON file beside a patch has the actions of that plan.
"""

import json
import shutil
from pathlib import Path

import pytest

from history import commit, git
from tfkeys.cli.arguments import open_analysis
from tfkeys.deployments.options import Options
from tfkeys.features.diffing import diff_of

PATCHES = sorted(Path(__file__).with_name("plans").glob("*/edits/*.patch"))


@pytest.mark.parametrize("patch", PATCHES, ids=lambda patch: f"{patch.parts[-3]}/{patch.stem}")
def test_diff_lists_just_what_terraform_plans(patch, tmp_path):
    folder = shutil.copytree(patch.parents[1] / "base", tmp_path / "stack")
    commit(folder)
    git(folder, "apply", patch)
    diff = diff_of(open_analysis([str(folder)], Options(base="HEAD")))
    listed = {str(change.address): change.action + "?" * (not change.certain) for change in diff.changes}
    assert listed == json.loads(patch.with_suffix(".json").read_text(encoding="utf-8"))["changes"]
