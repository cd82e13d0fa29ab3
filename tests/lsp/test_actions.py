import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

EMOJI = """resource "terraform_data" "a" {}
locals { note = "\u2028\x0c" }
resource "terraform_data" "b" {
  /* 😀é */ for_each = toset([terraform_data.a.id])
  input = "😀 ${each.key}"
}
"""

ACROSS = """
resource "random_pet" "zone" {}

module "m" {
  source = "./m"
  zone   = random_pet.zone.id
}
-- m/main.tf --
variable "zone" {
  type    = string
  default = ""
}

variable "readers" {
  type    = map(string)
  default = null
}

resource "terraform_data" "record" {
  count = var.zone != "" ? 1 : 0
}

resource "terraform_data" "reader" {
  for_each = var.readers
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_the_quick_fix_clears_the_squiggle(editor, encoding, newline):
    await editor.start(encoding=encoding)
    assert editor.result.capabilities.position_encoding == encoding
    editor.open("main.tf", EMOJI.replace("\n", newline))
    (found,) = await editor.shows("main.tf", (4, "unknown-for-each"))
    assert found.range.start == editor.position("main.tf", "toset(")
    assert "cannot be planned" in await editor.hover("main.tf", "toset(")

    best = (await editor.actions("main.tf", "toset("))[0]
    assert not best.is_preferred, "it changes keys, so it is not safe"
    editor.apply(best)
    await editor.shows("main.tf")
    fixed = EMOJI.replace("toset([terraform_data.a.id])", "{ a = terraform_data.a.id }").replace(
        "each.key", "each.value"
    )
    assert editor.texts["main.tf"].startswith(fixed.replace("\n", newline))
    assert editor.texts["main.tf"].count("\n") == editor.texts["main.tf"].count(newline)


async def test_one_edit_reaches_the_caller_and_asking_changes_nothing(editor):
    await editor.start(ACROSS)
    editor.open("m/main.tf")
    assert await editor.actions("m/main.tf", "var.zone !=")
    editor.replace("m/main.tf", "", "")
    await editor.shows("m/main.tf", (12, "unknown-count"), (16, "invalid-for-each"))
    best = (await editor.actions("m/main.tf", "var.zone !="))[0]
    editor.apply(best)
    await editor.shows("m/main.tf", (22, "invalid-for-each"))
    assert "has_zone = true" in editor.texts["main.tf"]


async def test_fix_all_makes_only_the_safe_fixes(editor):
    pairs = '{ for it in tolist(toset([["a", var.zone], ["b", var.zone]])) : it[0] => it }'
    await editor.start(ACROSS.replace("for_each = var.readers", f"for_each = {pairs}"))
    editor.open("m/main.tf")
    (action,) = await editor.actions("m/main.tf", "variable", only=["source.fixAll"])
    assert action.kind == "source.fixAll.tfkeys"
    editor.apply(action)
    await editor.shows("m/main.tf", (12, "unknown-count"))


async def test_a_finding_can_be_ignored(editor):
    await editor.start(ACROSS)
    editor.open("m/main.tf")
    editor.apply((await editor.actions("m/main.tf", "var.zone !="))[-1])
    await editor.shows("m/main.tf", (17, "invalid-for-each"))
    assert "  # tfkeys-ignore: unknown-count reason\n  count = " in editor.texts["m/main.tf"]


async def test_advice_is_shown_and_cannot_be_applied(editor):
    await editor.start('resource "terraform_data" "a" {\n  count = length(uuid())\n}\n')
    editor.open("main.tf")
    advice = (await editor.actions("main.tf", "length"))[0]
    assert (advice.edit, advice.disabled is not None) == (None, True)
    assert "uuid()" in advice.title


async def test_a_cancelled_request_is_dropped_and_the_next_answered(editor):
    sites = "".join(f'resource "terraform_data" "r{n}" {{\n  count = range(1000)[1]\n}}\n' for n in range(300))
    await editor.start(ACROSS.replace("-- m/main.tf --\n", f"{sites}-- m/main.tf --\n"))
    editor.open("m/main.tf")
    at = editor.position("m/main.tf", "var.zone !=")
    asked = types.CodeActionParams(editor.document("m/main.tf"), types.Range(at, at), types.CodeActionContext([]))
    answer = editor.client.protocol.send_request(types.TEXT_DOCUMENT_CODE_ACTION, asked, msg_id="slow")
    editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams("slow"))
    with pytest.raises(JsonRpcRequestCancelled):
        await asyncio.wrap_future(answer)
    await editor.shows("m/main.tf", (12, "unknown-count"), (16, "invalid-for-each"))


async def test_the_ignore_comment_goes_above_a_heredoc_and_covers_it(editor):
    script = "  input = <<-END\n    echo one\n    echo ${[1][5]}\n  END\n"
    await editor.start(f'resource "terraform_data" "a" {{\n{script}  triggers_replace = [1][6]\n}}\n')
    editor.open("main.tf")
    editor.apply((await editor.actions("main.tf", "[5]"))[-1])
    assert f"  # tfkeys-ignore: invalid-index reason\n{script}" in editor.texts["main.tf"]
    await editor.shows("main.tf", (7, "invalid-index"))
