"""Errors on top of a base revision. What spreads, and how, is from real plans on Terraform 1.15."""

import pytest

from history import commit
from support import check, findings_in, open_workspace, write

GRANT = 'resource "terraform_data" "grant" {{\n  for_each = toset([{}])\n}}\n'
READER = """
data "local_file" "names" {
  filename   = "names.json"
  depends_on = [terraform_data.a]
}
resource "terraform_data" "entry" {
  for_each = toset(jsondecode(data.local_file.names.content))
}
"""


def resource(name, *lines):
    return f'resource "terraform_data" "{name}" {{\n' + "\n".join(lines) + "\n}\n"


def lifecycle(line):
    return f"lifecycle {{\n{line}\n}}"


def outcome(folder, before, after):
    """One of "fails", "may fail" and "plans"."""
    commit(folder, before)
    write(folder, after)
    (finding,) = [it for it in findings_in(open_workspace(folder, base="HEAD")) if it.trace]
    return "fails" if finding.severity == "error" else "plans" if "plans today" in finding.message else "may fail"


@pytest.mark.parametrize(
    ("before", "after", "read", "expected"),
    [
        ('input = "a"', 'input = "a" # a comment', "output", "plans"),
        ("input = 1", "input = 2", "id", "plans"),
        ('input = "a"', 'input = "b"', "output", "fails"),
        ("triggers_replace = 1", "triggers_replace = 2", "id", "fails"),
        ("triggers_replace = 1", 'triggers_replace = "1"', "id", "fails"),
        ("triggers_replace = 1", "", "id", "fails"),
        ("triggers_replace = timestamp()", "triggers_replace = timestamp() # again", "id", "fails"),
        (
            "triggers_replace = 1",
            "triggers_replace = 2\n" + lifecycle("ignore_changes = [triggers_replace]"),
            "id",
            "plans",
        ),
        ("triggers_replace = 1", "triggers_replace = timestamp()\n" + lifecycle("ignore_changes = all"), "id", "plans"),
        (
            "triggers_replace = { x = 1, y = 1 }",
            "triggers_replace = { x = 2, y = 1 }\n" + lifecycle('ignore_changes = [triggers_replace["x"]]'),
            "id",
            "plans",
        ),
        (
            "triggers_replace = { x = 1, y = 1 }",
            "triggers_replace = { x = 2, y = 2 }\n" + lifecycle("ignore_changes = [triggers_replace.x]"),
            "id",
            "fails",
        ),
        ('triggers_replace = "${var.v}-a"', 'triggers_replace = "${var.v}-${"a"}"', "id", "plans"),
        ('triggers_replace = "${var.v}-a"', 'triggers_replace = "${var.v}-b"', "id", "fails"),
        ("triggers_replace = var.v", "triggers_replace = lower(var.v)", "id", "may fail"),
    ],
)
def test_a_change_to_the_origin(tmp_path, before, after, read, expected):
    rest = 'variable "v" { type = string }\n' + GRANT.format(f"terraform_data.a.{read}")
    assert outcome(tmp_path, resource("a", before) + rest, resource("a", after) + rest) == expected


@pytest.mark.parametrize(
    ("link", "change", "expected"),
    [
        ("triggers_replace = terraform_data.a.id", "triggers_replace = 2", "fails"),
        ("triggers_replace = terraform_data.a.id", "input = 2", "plans"),
        ("triggers_replace = terraform_data.a.output", "input = 2", "fails"),
        ("input = terraform_data.a.id", "triggers_replace = 2", "plans"),
        (lifecycle("replace_triggered_by = [terraform_data.a]"), "input = 2", "fails"),
        (lifecycle("replace_triggered_by = [terraform_data.a]"), "# nothing", "plans"),
        (lifecycle("replace_triggered_by = [terraform_data.a.id]"), "input = 2", "plans"),
        (lifecycle("replace_triggered_by = [terraform_data.a.id]"), "triggers_replace = 2", "fails"),
        (lifecycle("replace_triggered_by = [terraform_data.a.input]"), "input = 2", "fails"),
        (lifecycle("replace_triggered_by = [terraform_data.a.input]"), "triggers_replace = 2", "plans"),
    ],
)
def test_a_change_spreads_along_references(tmp_path, link, change, expected):
    rest = resource("b", link) + GRANT.format("terraform_data.b.id")
    assert outcome(tmp_path, resource("a") + rest, resource("a", change) + rest) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("input = 1", "input = 2", "fails"),
        ("count = 2", "count = 1", "fails"),
        ("count = 1", "count = 2", "fails"),
        ("", "count = 1", "plans"),
    ],
)
def test_any_pending_change_defers_a_read(tmp_path, before, after, expected):
    assert outcome(tmp_path, resource("a", before) + READER, resource("a", after) + READER) == expected


@pytest.mark.parametrize(
    ("moved", "expected"), [("", "fails"), ("moved {\nfrom = terraform_data.a\nto = terraform_data.z\n}", "plans")]
)
def test_a_moved_origin_keeps_its_id_for_what_reads_it(tmp_path, moved, expected):
    def files(name):
        return (
            resource(name)
            + resource("b", f'triggers_replace = "x-${{terraform_data.{name}.id}}"')
            + GRANT.format("terraform_data.b.id")
        )

    assert outcome(tmp_path, files("a"), files("z") + moved) == expected


def test_an_argument_that_is_not_known_to_replace_gives_a_warning(tmp_path):
    files = 'resource "acme_thing" "a" {{\n  name = "{}"\n}}\n' + GRANT.replace("{}", "acme_thing.a.id")
    assert outcome(tmp_path, files.format("old"), files.format("new")) == "may fail"


def test_a_data_source_is_the_same_only_with_the_same_arguments(tmp_path):
    def files(name, filename):
        source = f'data "local_file" "{name}" {{ filename = "{filename}" }}\n'
        return (
            source
            + resource("a", f"triggers_replace = data.local_file.{name}.content")
            + GRANT.format("terraform_data.a.id")
        )

    assert outcome(tmp_path / "renamed", files("one", "x"), files("two", "x")) == "plans"
    assert outcome(tmp_path / "changed", files("one", "x"), files("one", "y")) == "may fail"


def test_an_error_that_a_new_environment_would_hide_is_found(tmp_path):
    before = resource("a") + GRANT.format("terraform_data.a.id")
    commit(tmp_path, before)
    after = before.replace(".id])", ".id]) # warning: unknown-for-each")
    after += resource("b") + resource(
        "c", "for_each = toset([terraform_data.b.id]) # error: unknown-for-each", "depends_on = [terraform_data.grant]"
    )
    check(tmp_path, after, base="HEAD")


def test_an_error_that_the_change_did_not_bring_is_a_warning(tmp_path):
    commit(tmp_path, resource("a", 'for_each = ["x"]'))
    write(tmp_path, resource("a", 'for_each = ["x"]') + resource("b", 'for_each = ["x"]'))
    assert [it.severity for it in findings_in(open_workspace(tmp_path, base="HEAD"))] == ["warning", "error"]


def test_an_old_error_is_known_although_its_message_shows_other_values(tmp_path):
    files = resource("a") + resource("b", 'input = templatefile("missing", { id = terraform_data.a.id })')
    assert errors_after(tmp_path, files, files + resource("c")) == []


def test_a_new_root_has_nothing_deployed_and_a_renamed_one_has(tmp_path):
    files = 'terraform {\n  backend "s3" { key = "app" }\n}\n' + resource("a") + GRANT.format("terraform_data.a.id")
    commit(tmp_path, f"-- old/main.tf --\n{files}")
    (tmp_path / "old").rename(tmp_path / "renamed")
    write(tmp_path, f"-- renamed/more.tf --\n{resource('b')}-- new/main.tf --\n{files.replace('app', 'other')}")
    assert [it.severity for it in findings_in(open_workspace(tmp_path, base="HEAD"))] == ["error", "warning"]


@pytest.mark.parametrize(("collection", "expected"), [("", "plans"), ("tomap", "fails")])
def test_ignoring_a_key_of_an_object_ignores_all_of_it(tmp_path, collection, expected):
    def files(number):
        triggers = f"triggers_replace = {collection}({{ x = {number}, y = {number} }})"
        ignored = lifecycle('ignore_changes = [triggers_replace["x"]]')
        return resource("a", triggers, ignored) + GRANT.format("terraform_data.a.id")

    assert outcome(tmp_path, files(1), files(2)) == expected


def test_the_id_of_another_instance_is_another_id(tmp_path):
    def files(origin):
        reader = resource("b", f"triggers_replace = terraform_data.{origin}.id")
        return resource("a") + resource("z") + reader + GRANT.format("terraform_data.b.id")

    assert outcome(tmp_path, files("a"), files("z")) == "fails"


def test_an_argument_that_goes_back_to_its_default_replaces(tmp_path):
    files = 'resource "random_string" "a" {{\n  length = 8\n  {}\n}}\n' + GRANT.replace("{}", "random_string.a.result")
    assert outcome(tmp_path, files.format("special = false"), files.format("")) == "fails"


@pytest.mark.parametrize(
    ("count", "inside", "expected"),
    [
        (2, resource("b") + 'module "inner" { source = "./inner" }\n', "plans"),
        (1, resource("b") + 'module "inner" { source = "./inner" }\n', "fails"),
        (2, 'module "inner" { source = "./inner" }\n', "fails"),
        (2, resource("b"), "plans"),
    ],
)
def test_what_a_module_loses_defers_a_read(tmp_path, count, inside, expected):
    def files(count, inside):
        call = f'module "up" {{\n  source = "./up"\n  count = {count}\n}}\n'
        reader = READER.replace("terraform_data.a", "module.up")
        return f"{call}{reader}-- up/main.tf --\n{resource('a')}{inside}-- up/inner/main.tf --\n{resource('c')}"

    before = files(2, resource("b") + 'module "inner" { source = "./inner" }\n')
    assert outcome(tmp_path, before, "# edited\n" + files(count, inside)) == expected


def errors_after(folder, before, after):
    commit(folder, before)
    write(folder, after)
    return [(it.code, it.block) for it in findings_in(open_workspace(folder, base="HEAD")) if it.severity == "error"]


@pytest.mark.parametrize(
    ("keys", "trigger", "fails"), [("za", 1, False), ("a", 1, False), ("az", 2, True), ("azn", 1, True)]
)
def test_instances_that_are_keyed_by_ids(tmp_path, keys, trigger, fails):
    def files(keys, trigger):
        ids = ", ".join(f"terraform_data.{it}.id" for it in keys)
        keyed = resource("b", f"for_each = toset([{ids}])", f"triggers_replace = [each.key, {trigger}]")
        return "".join(map(resource, "azn")) + keyed + GRANT.format("for b in terraform_data.b : b.id")

    expected = [("unknown-for-each", "terraform_data.grant")] * fails
    assert errors_after(tmp_path, files("az", 1), files(keys, trigger)) == expected


def test_a_new_block_that_is_keyed_by_ids(tmp_path):
    keyed = resource("b", "for_each = toset([terraform_data.a.id])")
    reader = resource("c", "for_each = toset(values(terraform_data.b)[*].id)")
    found = errors_after(tmp_path, resource("a"), resource("a") + keyed + reader)
    assert found == [("unknown-for-each", "terraform_data.c")]


def test_a_value_that_only_the_deployed_instance_has_can_fail(tmp_path):
    files = resource("a", 'input = "x"') + resource("b", "input = { KEY = 1 }[terraform_data.a.output]")
    assert [block for _, block in errors_after(tmp_path, files.replace("KEY", "x"), files.replace("KEY", "y"))] == [
        "terraform_data.b"
    ]


@pytest.mark.parametrize(
    ("before", "after", "fails"),
    [
        ("triggers_replace = 1", "triggers_replace = 2", True),
        ("count = 1", "count = 0", True),
        ('for_each = toset(["a"])', 'for_each = toset(["b"])', True),
        ("input = 1", "input = 2", False),
        ("", "count = 1", False),
        ("count = var.v", "count = var.v - 1", False),
    ],
)
def test_prevent_destroy(tmp_path, before, after, fails):
    rest, guard = 'variable "v" {}\n', lifecycle("prevent_destroy = true")
    found = errors_after(tmp_path, rest + resource("a", before, guard), rest + resource("a", after, guard))
    assert found == [("prevented-destroy", "terraform_data.a")] * fails


def test_prevent_destroy_only_warns_of_a_default_that_may_be_replaced(tmp_path):
    files = 'variable "v" {}\nvariable "n" { default = N }\n' + resource(
        "a", "count = var.n", lifecycle("prevent_destroy = true")
    )
    commit(tmp_path, files.replace("N", "2"))
    check(tmp_path, files.replace("N", "1").replace("true", "true # warning: prevented-destroy"), base="HEAD")


@pytest.mark.parametrize(
    ("blocks", "errors"),
    [
        ("a>b", 1),
        ("x>b y>b", 1),
        ("x>y y>x", 2),
        ("x>y y>b x>y", 0),
        ("b>b[0] a[0]>x", 0),
    ],
)
def test_moves_that_terraform_refuses(tmp_path, blocks, errors):
    ends = (it.split(">") for it in blocks.split())
    moved = "".join(f"moved {{\nfrom = terraform_data.{old}\nto = terraform_data.{new}\n}}\n" for old, new in ends)
    files = resource("a") + resource("b", "count = 1")
    assert [code for code, _ in errors_after(tmp_path, files, files + moved)] == ["refused-move"] * errors


def test_a_removed_block_for_what_is_still_declared(tmp_path):
    removed = "removed {\n  from = terraform_data.a\n}\n"
    assert errors_after(tmp_path, resource("a"), resource("a") + removed) == [("refused-move", "terraform_data.a")]


@pytest.mark.parametrize(
    ("settings", "fails"),
    [
        ("prevent_destroy = var.on", True),
        ("prevent_destroy = !var.on", False),
        ("prevent_destroy = true\ndestroy = false", False),
    ],
)
def test_prevent_destroy_as_opentofu_takes_it(tmp_path, settings, fails):
    files = 'variable "on" { default = true }\n' + resource("a", "count = N", lifecycle(settings))
    commit(tmp_path, files.replace("N", "2"))
    marked = settings.replace("var.on", "var.on # error: prevented-destroy") if fails else settings
    check(tmp_path, files.replace("N", "1").replace(settings, marked), "tofu-1.12", base="HEAD")


PROVIDER_INSTANCES = """
provider "null" {
  alias    = "site"
  for_each = toset(PROVIDERS)
}
resource "null_resource" "agent" {
  for_each = toset(DIRECT)
  provider = null.site[each.key]
}
module "m" {
  source    = "./m"
  for_each  = toset(CALLED)
  providers = { null = null.site[each.key] }
}
-- m/main.tf --
resource "null_resource" "inner" {}
"""


@pytest.mark.parametrize(
    ("providers", "direct", "called", "expected"),
    [
        ("e", "e", "e", 'destroy null_resource.agent["w"], module.m["w"].null_resource.inner.'),
        ("ew", "e", "e", None),
    ],
)
def test_a_provider_instance_that_goes_with_its_resources(tmp_path, providers, direct, called, expected):
    def files(*keys):
        lists = (str(list(letters)).replace("'", '"') for letters in keys)
        return (
            PROVIDER_INSTANCES.replace("PROVIDERS", next(lists))
            .replace("DIRECT", next(lists))
            .replace("CALLED", next(lists))
        )

    commit(tmp_path, files("ew", "ew", "ew"))
    write(tmp_path, files(providers, direct, called))
    found = findings_in(open_workspace(tmp_path, "tofu-1.11", base="HEAD"))
    assert [(it.code, it.site.line, expected in it.message) for it in found] == [("removed-provider", 3, True)] * bool(
        expected
    )


ALIASED = 'provider "null" { alias = "b" }\n'
USES_ALIAS = 'resource "null_resource" "a" { provider = null.b }\n'
OWN_PROVIDER = '-- m/main.tf --\nprovider "null" { x = 1 }\nresource "null_resource" "a" {}\n'


@pytest.mark.parametrize(
    ("before", "after", "fails"),
    [
        (ALIASED + USES_ALIAS, "", True),
        (ALIASED + USES_ALIAS, ALIASED, False),
        (ALIASED + USES_ALIAS, 'resource "null_resource" "a" {}\n', False),
        ('provider "null" {}\nresource "null_resource" "a" {}\n', "", False),
        ('module "m" { source = "./m" }\n' + OWN_PROVIDER, "", True),
    ],
)
def test_a_provider_block_that_goes_with_its_resources(tmp_path, before, after, fails):
    found = errors_after(tmp_path, resource("stays") + before, resource("stays") + after)
    assert [code for code, _ in found] == ["removed-provider"] * fails
