from history import commit

QUEUES = """\
resource "terraform_data" "queue" {
  for_each         = toset(["orders", "refunds"])
  triggers_replace = each.key
}

resource "terraform_data" "other" {}
"""
COUNTED = """\
locals {
  hosts = ["a", "b", "c"]
}

resource "terraform_data" "host" {
  count            = length(local.hosts)
  triggers_replace = local.hosts[count.index]
}
"""


async def opened(editor, text):
    commit(editor.folder, text)
    await editor.start()
    editor.open("main.tf")


async def test_a_rename_is_flagged_until_its_moved_block_is_added(editor):
    await opened(editor, QUEUES)
    editor.replace("main.tf", '"queue"', '"work"')
    (warning,) = await editor.shows("main.tf", (1, "recreated-instance"))
    assert (
        'destroy terraform_data.queue["orders"] and create it again as terraform_data.work["orders"]' in warning.message
    )
    (action,) = await editor.actions("main.tf", '"work"')
    assert action.title == "Add moved blocks"
    editor.apply(action)
    assert editor.texts["main.tf"].endswith(
        "\n\nmoved {\n  from = terraform_data.queue\n  to   = terraform_data.work\n}\n"
    )
    # Another rename shows that the first one is no longer flagged.
    editor.replace("main.tf", '"other"', '"another"')
    await editor.shows("main.tf", (6, "recreated-instance"))


async def test_the_warning_follows_each_edit(editor):
    reader = 'resource "terraform_data" "reader" {\n  input = terraform_data.other.id\n}\n'
    await opened(editor, QUEUES + reader)
    editor.type("main.tf", (QUEUES + reader).replace("other", "another"))
    await editor.shows("main.tf", (6, "recreated-instance"))
    editor.type("main.tf", QUEUES + reader.replace("reader", "user"))
    await editor.shows("main.tf", (7, "recreated-instance"))
    editor.type("main.tf", QUEUES.replace("queue", "work") + reader.replace("reader", "user").replace(".id", ".output"))
    await editor.shows("main.tf", (1, "recreated-instance"), (7, "recreated-instance"))


async def test_a_deletion_is_not_flagged_and_a_commit_ends_a_warning(editor):
    await opened(editor, QUEUES)
    editor.type("main.tf", QUEUES.replace(', "refunds"', "").replace('"other"', '"another"'))
    await editor.shows("main.tf", (6, "recreated-instance"))
    commit(editor.folder, editor.texts["main.tf"])
    await editor.shows("main.tf")


async def test_a_shifted_list_is_flagged_with_no_quick_fix(editor):
    await opened(editor, COUNTED)
    editor.replace("main.tf", '"a", ', "")
    (warning,) = await editor.shows("main.tf", (5, "recreated-instance"))
    assert "A `moved` block cannot keep it" in warning.message
    assert not await editor.actions("main.tf", '"host"', ["quickfix"])


async def test_a_count_is_converted_with_no_guessed_moved_blocks(editor):
    await opened(editor, COUNTED)
    action, _ = await editor.actions("main.tf", "count ")
    assert action.title == "Convert count to for_each (only if nothing is deployed yet)"
    assert action.kind == "refactor.rewrite"
    editor.apply(action)
    assert "for_each         = toset(local.hosts)" in editor.texts["main.tf"]
    assert "moved" not in editor.texts["main.tf"]
    assert 'terraform_data.host["a"]\nterraform_data.host["b"]' in await editor.hover("main.tf", '"host"')


async def test_a_conversion_says_so_when_it_cannot_name_the_instances(editor):
    module = 'variable "hosts" {\n  type = list(string)\n}\nresource "terraform_data" "host" {\n'
    await opened(editor, module + "  count = length(var.hosts)\n  input = var.hosts[count.index]\n}\n")
    editor.configure({"notDeployed": ["."]})
    (action,) = await editor.actions("main.tf", "count ")
    assert action.title == "Convert count to for_each, with no moved blocks"


async def test_a_conversion_that_needs_a_state_offers_the_ways_on(editor):
    await opened(editor, COUNTED + 'terraform {\n  backend "s3" {}\n}\n')
    pull, not_deployed, conversion = await editor.actions("main.tf", "count ")
    assert "cannot see the state of the root module" in conversion.disabled.reason
    assert pull.command.command == "tfkeys.pullState"
    assert not_deployed.edit


async def test_moved_blocks_are_offered_on_the_edited_line_too(editor):
    await opened(
        editor,
        'locals {\n  queues = { orders = 1 }\n}\nresource "terraform_data" "q" {\n  for_each = local.queues\n  triggers_replace = each.value\n}\n',
    )
    editor.replace("main.tf", "orders", "sales")
    await editor.shows("main.tf", (4, "recreated-instance"))
    assert [action.title for action in await editor.actions("main.tf", "sales")] == ["Add moved blocks"]
    assert not await editor.actions("main.tf", "locals")


async def test_the_restored_tab_of_a_file_that_a_branch_switch_removed_is_not_read(editor):
    await opened(editor, QUEUES)
    editor.open("gone.tf", 'resource "terraform_data" "gone" {\n  count = -1\n}\n')
    editor.replace("main.tf", "toset(", "tolist(")
    await editor.shows("main.tf", (2, "invalid-for-each"))
    await editor.shows("gone.tf")
    editor.replace("gone.tf", "-1", "-2")
    await editor.shows("gone.tf", (2, "invalid-count"))
