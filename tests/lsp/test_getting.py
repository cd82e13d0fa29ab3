"""Fetching a missing module from the editor."""

import os
import sys

import pytest
from lsprotocol import types

pytestmark = pytest.mark.skipif(os.name == "nt", reason="runs a script as a program")

CALLER = (
    'resource "terraform_data" "a" {}\nmodule "net" {\n  source = "acme/net/aws"\n  ids = [terraform_data.a.id]\n}\n'
)
FRAGILE = 'variable "ids" {}\nresource "terraform_data" "each" {\n  for_each = toset(var.ids)\n}\n'
MANIFEST = (
    '{"Modules": [{"Key": "net", "Source": "acme/net/aws", "Version": "1.0.0", "Dir": ".terraform/modules/net"}]}'
)
TERRAFORM = f"""#!{sys.executable}
import pathlib, sys
folder = pathlib.Path(sys.argv[1].removeprefix("-chdir="), ".terraform/modules/net")
folder.mkdir(parents=True)
(folder / "main.tf").write_text({FRAGILE!r})
(folder.parent / "modules.json").write_text({MANIFEST!r})
print("- net in .terraform/modules/net")
"""


@pytest.fixture(autouse=True)
def terraform(tmp_path_factory, monkeypatch):
    program = tmp_path_factory.mktemp("bin") / "terraform"
    program.write_text(TERRAFORM)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))


async def offered(editor, trusted):
    await editor.start(CALLER, settings={"trusted": trusted})
    editor.open("main.tf")
    await editor.shows("main.tf", (2, "module-not-installed"))
    return [it for it in await editor.actions("main.tf", 'module "net"') if "tfkeys get" in it.title]


async def test_the_quick_fix_fetches_and_the_module_is_judged(editor):
    (action,) = await offered(editor, trusted=True)
    await editor.execute(action.command)
    await editor.shows("main.tf", (4, "unknown-for-each"))


async def test_nothing_runs_in_an_untrusted_workspace(editor, user_cache):
    assert not [it for it in await offered(editor, trusted=False) if it.command]
    await editor.execute(types.Command("", "tfkeys.get", arguments=[]))
    await editor.until(lambda: any("trusted" in it.message for it in editor.client.messages))
    assert not (user_cache / "modules").exists()
