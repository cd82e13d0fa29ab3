"""With `codeAction/resolve`, the menu lists what looks possible, and only the chosen fix is verified."""

import asyncio

import pytest
from lsprotocol import types

from deployments.deployed import BACKEND, ZONED

ACROSS = """
resource "terraform_data" "a" {}
module "m" {
  source = "./m"
  id     = terraform_data.a.id
}
-- m/main.tf --
variable "id" {
  type = string
}
resource "terraform_data" "b" {
  count = var.id != "" ? 1 : 0
}
"""
COUNTED = 'locals {\n  hosts = ["a", "b"]\n}\nresource "terraform_data" "host" {\n  count = length(local.hosts)\n  input = %s\n}\n'


@pytest.fixture
def editor(editor):
    editor.capabilities.text_document.code_action.resolve_support = types.ClientCodeActionResolveOptions(
        ["edit", "command"]
    )
    return editor


async def resolve(editor, action):
    return await editor.client.code_action_resolve_async(action)


async def test_the_menu_has_no_edit_until_one_is_chosen_and_names_its_own_ways_on(editor):
    await editor.start(ZONED + BACKEND, settings={"trusted": True})
    editor.open("main.tf")
    pull, undeployed, withheld, _ = await editor.actions("main.tf", "toset([for")
    assert withheld.disabled.reason == (
        "This changes instance keys, and tfkeys cannot see the state of the root module. "
        f'Choose "{pull.title}" or "{undeployed.title}".'
    )
    assert (undeployed.title, undeployed.edit) == ("Use static keys (only if nothing is deployed yet)", None)
    editor.apply(await resolve(editor, undeployed))
    await editor.shows("main.tf")
    begun = [report for reports in editor.client.progress_reports.values() for report in reports[:1]]
    assert [report.cancellable for report in begun if report.title.startswith("Verifying")] == [True]


async def test_the_edit_is_made_from_the_disks_text_at_the_time_of_choosing_and_is_then_saved(editor):
    editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda asked: asked.actions[0])
    await editor.start(ACROSS)
    editor.open("m/main.tf")
    best, *_ = await editor.actions("m/main.tf", "var.id")
    caller = editor.folder / "main.tf"
    caller.write_text("# Pulled since.\n" + caller.read_text())
    editor.apply(chosen := await resolve(editor, best))
    await editor.shows("m/main.tf")
    assert editor.texts["main.tf"].startswith('# Pulled since.\nresource "terraform_data" "a" {}\nmodule "m" {\n')
    assert chosen.command.command == "tfkeys.saveEdited"


async def test_a_fix_that_verification_withholds_changes_nothing_and_says_why(editor):
    await editor.start(f"{ZONED}-- broken.tf --\nlocals {{\n  a = (\n")
    editor.open("main.tf")
    best, *_ = await editor.actions("main.tf", "toset([for")
    assert (await resolve(editor, best)).edit is None
    assert "was not applied" in (said := editor.client.messages[-1].message) and "broken.tf" in said


async def test_a_menu_from_before_an_edit_is_refused(editor):
    await editor.start(ZONED)
    editor.open("main.tf")
    best, *_ = await editor.actions("main.tf", "toset([for")
    editor.type("main.tf", editor.texts["main.tf"] + "# More.\n")
    assert (await resolve(editor, best)).edit is None
    assert "Open it again" in editor.client.messages[-1].message


async def test_cancelling_the_progress_ends_the_verification(editor):
    call = 'resource "terraform_data" "a" {}\nmodule "m" {\n  source = "../m"\n  id = terraform_data.a.id\n}\n'
    callers = "".join(f"-- r{number}/main.tf --\n{call}" for number in range(60))
    await editor.start(callers + ACROSS[ACROSS.index("-- m/") :])
    editor.open("m/main.tf")
    best, *_ = await editor.actions("m/main.tf", "var.id")
    answer = asyncio.ensure_future(resolve(editor, best))
    reports = editor.client.progress_reports
    await editor.until(lambda: any(token != "tfkeys/indexing" and reports[token] for token in reports))
    editor.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(list(reports)[-1]))
    assert (await answer).edit is None and not editor.client.messages


async def test_a_conversion_is_verified_when_chosen_and_disabled_if_the_code_rules_it_out(editor):
    await editor.start(COUNTED % "local.hosts[count.index]")
    editor.open("main.tf")
    undeployed, withheld = await editor.actions("main.tf", "count ")
    assert undeployed.edit is None and withheld.disabled
    editor.apply(await resolve(editor, undeployed))
    assert "for_each = toset(local.hosts)" in editor.texts["main.tf"]

    editor.type("main.tf", COUNTED % "1\n  lifecycle {\n    replace_triggered_by = [a.b[count.index]]\n  }")
    (ruled_out,) = await editor.actions("main.tf", "count ")
    assert ruled_out.disabled
