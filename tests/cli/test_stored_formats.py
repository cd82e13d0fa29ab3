"""Users commit settings, ignore comments and baselines. Never edit `stored/`: add a folder for a new version."""

import shutil
from pathlib import Path


def test_version_1_is_still_read(project):
    shutil.copytree(Path(__file__).parent / "stored/v1", project.folder, dirs_exist_ok=True)
    result = project.check("--baseline", "baseline.json")
    assert result.err == ""
    assert result.found == ["app/main.tf:10 error unknown-for-each", "legacy/main.tf:6 warning invalid-count"]
    assert result.json["diagnostics"][0]["environments"] == ["prod"]
    assert {root["path"]: root["engine"] for root in result.json["roots"]} == dict.fromkeys(
        ["app", "legacy"], "terraform-1.9.0"
    )
    assert result.json["summary"]["in_baseline"] == 1
