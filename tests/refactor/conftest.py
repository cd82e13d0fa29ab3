import json

import pytest

from second_reader import assert_still_read
from support import findings_in, not_deployed_without_a_backend, open_workspace, write
from tfkeys.refactor.engine import fixes_for
from tfkeys.refactor.project import Project


class Stack:
    def __init__(self, folder):
        self.folder = folder

    def deploy(self, instances, name="terraform.tfstate"):
        """Write a state from {(module, type, name, key): attributes}."""
        resources = [
            {"mode": "managed", "type": type_, "name": label, "instances": [{"index_key": key, "attributes": values}]}
            | ({"module": module} if module else {})
            for (module, type_, label, key), values in instances.items()
        ]
        (self.folder / name).write_text(json.dumps({"version": 4, "resources": resources}))
        return str(self.folder / name)

    def fixes(self, fixture, engine="terraform-1.15", **options):
        """Unless a test says otherwise, a root with no backend has nothing deployed besides its local states."""
        write(self.folder, fixture)
        options.setdefault("states", not_deployed_without_a_backend(self.folder))
        self.workspace = open_workspace(self.folder, engine, **options)
        finding = next(it for it in findings_in(self.workspace) if it.trace and not it.behind)
        project = Project(self.workspace)
        fixes = list(fixes_for(finding, project))
        for path, text in (entry for fix in fixes for entry in fix.texts.items()):
            assert_still_read(path, project.text(path), text)
        return fixes

    def fix(self, fixture, **options):
        """Apply the best fix, which must leave nothing to find. Returns it, and the edited files' texts by name."""
        best, *others = self.fixes(fixture, **options)
        assert best.texts, [fix.title for fix in others] or best.title
        self.workspace = self.workspace.edited(best.texts)
        assert findings_in(self.workspace) == []
        return best, {path.removeprefix(f"{self.folder.resolve()}/"): text for path, text in best.texts.items()}


@pytest.fixture
def stack(tmp_path):
    return Stack(tmp_path)
