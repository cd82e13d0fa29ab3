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
    assert "terraform apply -target terraform_data.a" in text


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


TAKES_A_ROLE = STACK.replace("number", "string").replace("var.size", 'var.size == "" ? 0 : 1').replace("size", "role")


async def test_a_fragile_input_is_hinted_at_and_shown_to_its_caller(editor):
    await editor.start(TAKES_A_ROLE)
    editor.open("main.tf")
    editor.open("m/main.tf")

    def hints():
        published = editor.published.get(editor.uri("m/main.tf"))
        return published.diagnostics if published else []

    await editor.until(hints)
    (hint,) = hints()
    assert (hint.code, hint.severity, hint.range.start.line) == ("fragile-input", types.DiagnosticSeverity.Hint, 0)
    assert "must be known at plan time" in await editor.hover("main.tf", 'role   = "1"')
    fix = (await editor.actions("m/main.tf", 'variable "role"'))[0]
    editor.apply(fix)
    assert 'variable "has_role"' in editor.texts["m/main.tf"]
    editor.replace("m/main.tf", "count = ", "input = ")
    await editor.until(lambda: not hints())


async def test_any_expression_shows_its_value(editor):
    await editor.start("""
        variable "n" {
          default = 2
          validation {
            condition     = var.n < 5
            error_message = "Too many."
          }
        }

        locals {
          names = concat(["a"], [upper("b")])
          sum   = var.n * 10 + 1
          pick  = var.n > 1 ? "many" : "one"
          text  = "n is ${var.n}"
          loop  = { for name in local.names : name => length(name) }
          first = split(",", "x,y")[0]
        }

        resource "terraform_data" "a" {
          input = "${local.pick}!"
        }
    """)
    editor.open("main.tf")
    for needle, value in [
        ("concat", '["a", "B"]'),
        ('"b"', '"B"'),
        ("* 10", "20"),
        ("+ 1", "21"),
        ("?", '"many"'),
        ("n is", '"n is 2"'),
        ("for name", "{ B = 1, a = 1 }"),
        ("length", "1"),
        ("[0]", '"x"'),
        ("input", '"many!"'),
        ("< 5", "true"),
    ]:
        assert f"```hcl\n{value}\n```" in await editor.hover("main.tf", needle), needle


async def test_self_and_an_imports_each_have_values_and_keywords_have_none(editor):
    await editor.start("""
        terraform {
          required_providers {
            aws = { configuration_aliases = [aws.west] }
          }
        }

        resource "terraform_data" "a" {
          input = try(["x"][3], "one")
          provisioner "local-exec" {
            when    = destroy
            command = "echo ${self.input}"
          }
        }

        resource "terraform_data" "b" {}

        import {
          for_each = toset(["old"])
          to       = terraform_data.b
          id       = upper(each.key)
        }

        moved {
          from = terraform_data.before
          to   = terraform_data.a
        }
    """)
    editor.open("main.tf")
    assert '```hcl\n"echo one"\n```' in await editor.hover("main.tf", "echo")
    assert '```hcl\n"OLD"\n```' in await editor.hover("main.tf", "upper")
    assert "(no value: there is no such " in await editor.hover("main.tf", "[3]")
    for needle in ("aws.west", "destroy", "terraform_data.before"):
        assert await editor.hover("main.tf", needle) is None, needle


TWO_ROOTS = "".join(
    f'-- {root}/main.tf --\nresource "terraform_data" "a" {{}}\nmodule "m" {{\n  source = "../m"\n  id = terraform_data.a.id\n}}\n'
    for root in ("dev", "prod")
)


async def test_a_module_that_two_roots_call_is_explained_once_and_names_both(editor):
    await editor.start(
        TWO_ROOTS + '-- m/main.tf --\nvariable "id" {}\nresource "terraform_data" "b" {\n  count = length(var.id)\n}\n'
    )
    editor.open("m/main.tf")
    await editor.shows("prod/main.tf", (4, "unknown-count"))
    await editor.shows("dev/main.tf", (4, "unknown-count"))
    (found,) = await editor.shows("m/main.tf", (3, "unknown-count"))
    assert found.message.startswith("In 2 roots (dev, prod): ")
    text = await editor.hover("m/main.tf", "length")
    parts = [
        "cannot be planned",
        "Workaround",
        "Why in dev",
        "[dev/main.tf:1]",
        "in prod ([prod/main.tf:4]",
        "Terraform sees",
    ]
    assert [text.count(part) for part in parts] == [1] * len(parts)
    assert sorted(parts, key=text.index) == parts


async def test_where_the_diagnostic_shows_above_the_hover_neither_repeats_the_other(editor):
    await editor.start(STACK, settings={"diagnosticsInHover": True})
    editor.open("main.tf")
    (found,) = await editor.shows("main.tf", (9, "unknown-for-each"))
    text = await editor.hover("main.tf", "toset(values")
    assert (found.related_information, "cannot be planned" in text, "local.ids uses it" in text) == (None, False, True)


async def test_the_turns_of_a_loop_share_a_heading(editor):
    await editor.start('locals {\n  names = [for it in ["a", "b"] : upper(it)]\n}\n')
    editor.open("main.tf")
    assert await editor.hover("main.tf", "upper") == '`upper(it)`: string\n```hcl\n"A"\n"B"\n```'
