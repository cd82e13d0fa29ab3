from lsprotocol import types

STACK = """
resource "terraform_data" "a" {}

locals {
  ids   = { a = terraform_data.a.id }
  names = ["x", "y"]
}

resource "terraform_data" "bad" {
  for_each = toset(values(local.ids))
}

resource "terraform_data" "good" {
  for_each = toset(local.names)
  input    = [for word in [each.key] : upper(word)]
}

module "one" {
  source = "./m"
  size   = "1"
}

module "two" {
  source = "./m"
  size   = 2
}
-- m/main.tf --
variable "size" {
  type = number
}

resource "terraform_data" "n" {
  count = var.size
}
"""


async def test_a_failing_site_is_explained_from_its_origin(editor):
    await editor.start(STACK)
    editor.open("main.tf")
    text = await editor.hover("main.tf", "toset(values")
    assert f"1. terraform\\_data.a.id is known only after apply · [main.tf:1]({editor.uri('main.tf')}#L1)" in text
    assert "for_each = [(known after apply)]" in text
    assert "terraform apply -target=terraform_data.a" in text


async def test_names_show_their_plan_time_values(editor):
    await editor.start(STACK)
    editor.open("main.tf")
    assert "{ a = (known after apply) }" in await editor.hover("main.tf", "ids   =")
    assert '["x", "y"]' in await editor.hover("main.tf", "local.names")
    assert '2 instances\n```hcl\n"x", "y"' in await editor.hover("main.tf", "for_each = toset(local.names")
    assert '`word`: string in `terraform_data.good["y"]`\n```hcl\n"y"' in await editor.hover("main.tf", "word)")
    assert "`size`: number\n```hcl\n1\n" in await editor.hover("main.tf", 'size   = "1"')
    assert await editor.hover("main.tf", '"./m"') is None


async def test_a_module_with_two_callers_shows_both(editor):
    await editor.start(STACK)
    editor.open("m/main.tf")
    text = await editor.hover("m/main.tf", "var.size")
    assert "in `module.one`\n```hcl\n1\n" in text
    assert "in `module.two`\n```hcl\n2\n" in text


async def test_secrets_are_hidden_and_long_values_cut(editor):
    await editor.start("""
        variable "tokens" {
          sensitive = true
          default   = { hidden_key = "hunter2" }
        }

        locals {
          each  = [for name, token in var.tokens : "${name}${token}"]
          mixed = { open = "visible", closed = var.tokens.hidden_key }
          long  = range(1000)
        }
    """)
    editor.open("main.tf")
    for needle in ('variable "tokens"', "var.tokens :", "token}", "name}", "each ", "mixed"):
        text = await editor.hover("main.tf", needle)
        assert "(sensitive value)" in text
        assert "hunter2" not in text
        assert "hidden_key" not in text
    assert "… 990 more" in await editor.hover("main.tf", "long")


async def test_users_text_stays_text(editor):
    await editor.start("""
        locals {
          sly = "```\\n[click](command:run)"
        }

        resource "terraform_data" "[a](b)<i>" {
          count = length(uuid())
        }
    """)
    editor.open("main.tf")
    assert '````hcl\n"```\\n[click](command:run)"\n````' in await editor.hover("main.tf", "sly")
    assert "terraform\\_data.\\[a\\]\\(b\\)\\<i\\>" in await editor.hover("main.tf", "length(")


async def test_inlay_hints_count_instances_when_switched_on(editor):
    await editor.start(STACK)

    async def labels(name):
        whole = types.Range(types.Position(0, 0), types.Position(99, 0))
        hints = await editor.client.text_document_inlay_hint_async(types.InlayHintParams(editor.document(name), whole))
        return [(hint.position.line + 1, hint.label) for hint in hints]

    assert await labels("main.tf") == []
    editor.client.workspace_did_change_configuration(
        types.DidChangeConfigurationParams({"tfkeys": {"inlayHints": True}})
    )
    assert await labels("main.tf") == [(13, "2 instances")]
    assert await labels("m/main.tf") == [(6, "1 to 2 instances")]


async def test_a_fragile_input_is_hinted_at_and_shown_to_its_caller(editor):
    await editor.start(STACK)
    editor.open("main.tf")
    editor.open("m/main.tf")

    def hints():
        published = editor.published.get(editor.uri("m/main.tf"))
        return published.diagnostics if published else []

    await editor.until(hints)
    (hint,) = hints()
    assert (hint.code, hint.severity, hint.range.start.line) == ("fragile-input", types.DiagnosticSeverity.Hint, 0)
    assert "must be known at plan time" in await editor.hover("main.tf", 'size   = "1"')
    editor.replace("m/main.tf", "count = var.size", "input = var.size")
    await editor.until(lambda: not hints())
