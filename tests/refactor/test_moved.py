import json
from pathlib import Path

import pytest

from support import state_files
from tfkeys.deployments.options import StateOptions, Who
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.quoting import quoted

ATTACH = """
resource "terraform_data" "a" {}
resource "terraform_data" "b" {}

resource "terraform_data" "it" {
  for_each = toset([terraform_data.a.id, terraform_data.b.id])
  input    = each.key
}
"""
BACKEND = 'terraform {\n  backend "s3" {}\n}\n'


def deployment(a, b, *more):
    sources = {
        ("", "terraform_data", "a", None): {"id": a, "output": "s3cret"},
        ("", "terraform_data", "b", None): {"id": b},
    }
    return sources | {("", "terraform_data", "it", key): {"id": f"it-{key}"} for key in (a, b, *more)}


def moved(old, new, block="terraform_data.it"):
    return f"moved {{\n  from = {block}[{old}]\n  to   = {block}[{new}]\n}}"


def test_a_root_that_is_not_deployed_gets_no_moved_blocks_and_the_title_says_the_risk(stack):
    fix, files = stack.fix(ATTACH)
    assert fix.title == "Use static keys (only if nothing is deployed yet)"
    assert "moved" not in files["main.tf"]


def test_a_backend_that_is_said_to_hold_nothing_gets_a_comment_to_fill_in(stack):
    nowhere = StateOptions(not_deployed=(Who("", ""),))
    _, files = stack.fix(ATTACH + BACKEND, states=nowhere)
    assert (
        '#   from = terraform_data.it["<terraform_data.a.id>"]\n#   to   = terraform_data.it["a"]' in files["main.tf"]
    )
    assert "\nmoved {" not in files["main.tf"]


def test_a_second_fix_in_a_root_gets_a_comment_of_its_own(stack):
    nowhere = StateOptions(not_deployed=(Who("", ""),))
    _, files = stack.fix(ATTACH + BACKEND, states=nowhere)
    second = ATTACH[ATTACH.index('resource "terraform_data" "it"') :].replace('"it"', '"other"')
    _, files = stack.fix(files["main.tf"] + second, states=nowhere)
    assert '#   to   = terraform_data.other["a"]' in files["main.tf"]


def test_the_comment_names_keys_that_come_from_an_input_with_no_value(stack):
    fixture = """
variable "zones" {
  type = map(string)
}
resource "terraform_data" "subnet" {
  for_each = var.zones
}
resource "terraform_data" "it" {
  for_each = toset([for subnet in terraform_data.subnet : subnet.id])
  input    = each.key
}
"""
    _, files = stack.fix(fixture + BACKEND, states=StateOptions(not_deployed=(Who("", ""),)))
    (line,) = (line for line in files["main.tf"].splitlines() if line.startswith("#   from"))
    assert line.endswith(r'it["<terraform_data.subnet[\"<a key of var.zones>\"].id>"]')


def test_a_backend_without_its_state_withholds_new_keys(stack):
    fixes = stack.fixes(ATTACH + BACKEND)
    assert [fix.texts for fix in fixes] == [{}, {}]
    assert fixes[-1].needs_state
    assert "--pull-state" in fixes[-1].reason


def test_a_local_state_gives_the_old_keys_and_nothing_else(stack):
    stack.deploy(deployment("zzz", "aaa"))
    fix, files = stack.fix(ATTACH)
    assert (fix.title, fix.moved_blocks) == ("Use static keys (moves 2 instances)", 2)
    assert files["main.tf"].endswith(f"""{moved('"zzz"', '"a"')}\n\n{moved('"aaa"', '"b"')}\n""")
    assert "s3cret" not in files["main.tf"]


def test_show_json_is_read_too(stack):
    resources = [{"address": f"terraform_data.{name}", "values": {"id": name * 3}} for name in "ab"]
    resources += [{"address": f'terraform_data.it["{name * 3}"]', "values": {}} for name in "ab"]
    shown = stack.folder / "shown.json"
    shown.write_text(json.dumps({"format_version": "1.0", "values": {"root_module": {"resources": resources}}}))
    assert moved('"bbb"', '"b"') in stack.fix(ATTACH, states=state_files(shown))[1]["main.tf"]


def test_several_states_are_chained(stack):
    states = (
        stack.deploy(deployment("dev-a", "dev-b"), "dev.json"),
        stack.deploy(deployment("prod-a", "prod-b"), "prod.json"),
    )
    text = stack.fix(ATTACH, states=state_files(*states))[1]["main.tf"]
    assert moved('"prod-a"', '"dev-a"') in text
    assert moved('"dev-a"', '"a"') in text


def test_blocks_that_inherit_the_keys_and_module_instances_move_too(stack):
    instances = {("", "terraform_data", "a", None): {"id": "x"}}
    for module in ('module.m["one"]', 'module.m["two"]'):
        instances |= {(module, "terraform_data", name, "x"): {"id": name} for name in ("it", "alarm")}
    stack.deploy(instances)
    text = stack.fix("""
        resource "terraform_data" "a" {}
        module "m" {
          source   = "./m"
          for_each = toset(["one", "two"])
          id       = terraform_data.a.id
        }
        -- m/main.tf --
        variable "id" {}
        resource "terraform_data" "it" {
          for_each = toset([var.id])
        }
        resource "terraform_data" "alarm" {
          for_each = terraform_data.it
          input    = each.value.id
        }
    """)[1]["main.tf"]
    assert text.count("moved {") == 4
    assert moved('"x"', '"id"', 'module.m["two"].terraform_data.alarm') in text


def test_a_counted_resource_keeps_its_instances(stack):
    stack.deploy({("", "terraform_data", "it", 0): {"id": "x"}})
    fixture = (
        'resource "random_pet" "p" {\n  count = 1\n}\nresource "terraform_data" "it" {\n  for_each = random_pet.p\n}\n'
    )
    assert moved(0, '"0"') in stack.fix(fixture)[1]["main.tf"]


@pytest.mark.parametrize(
    ("instances", "addition", "engine", "reason"),
    [
        pytest.param(
            deployment("x", "y", "stray"),
            "",
            "terraform-1.15",
            "that these inputs do not give",
            id="an instance that the inputs do not give",
        ),
        pytest.param(
            deployment("same", "same"),
            "",
            "terraform-1.15",
            "keeps the same instances",
            id="two values that toset() merged",
        ),
        pytest.param(
            deployment("b", "a"), "", "terraform-1.15", "The fix would change", id="old and new keys that overlap"
        ),
        pytest.param(
            deployment("x", "y"),
            moved('"a"', '"w"'),
            "terraform-1.15",
            "A moved block that is already there",
            id="a moved block from a new key",
        ),
        pytest.param(
            {("", "terraform_data", "elsewhere", None): {}}, "", "terraform-1.15", "state", id="another root's state"
        ),
        pytest.param(
            deployment("x", "y"), "", "terraform-1.0", "No moved block can keep", id="an engine without moved"
        ),
    ],
)
def test_keys_stay_when_a_deployed_instance_could_be_lost(stack, instances, addition, engine, reason):
    stack.deploy(instances)
    fixes = stack.fixes(ATTACH + addition, engine)
    assert {fix.safety for fix in fixes} == {"display-only"}
    assert reason in fixes[-1].reason


def test_a_new_block_leads_into_one_that_has_the_same_target(stack):
    stack.deploy(deployment("x", "y"))
    assert moved('"x"', '"w"') in stack.fix(ATTACH + moved('"w"', '"a"'))[1]["main.tf"]


def test_moved_blocks_go_in_no_override_file(stack):
    stack.deploy(deployment("x", "y"))
    overriding = ATTACH[ATTACH.index('resource "terraform_data" "it"') :]
    overridden = ATTACH.replace(overriding, 'resource "terraform_data" "it" {}\n')
    _, files = stack.fix(f"-- a_override.tf --\n{overriding}-- stack.tf --\n{overridden}")
    assert [name for name, text in files.items() if "moved {" in text] == ["stack.tf"]


def test_keys_stay_when_the_state_cannot_be_read(stack):
    (stack.folder / "terraform.tfstate").write_text("{ cut off")
    assert [fix.texts for fix in stack.fixes(ATTACH)] == [{}, {}]


def test_a_move_that_is_written_but_not_applied_is_followed(stack):
    instances = deployment("x", "y")
    for key in "xy":
        instances["", "terraform_data", "older", key] = instances.pop(("", "terraform_data", "it", key))
    stack.deploy(instances)
    earlier = "moved {\n  from = terraform_data.older\n  to   = terraform_data.it\n}\n"
    assert moved('"x"', '"a"') in stack.fix(ATTACH + earlier)[1]["main.tf"]


def test_old_keys_are_escaped(stack):
    stack.deploy(deployment('${a}"\\', "%{b}\n"))
    text = stack.fix(ATTACH)[1]["main.tf"]
    assert moved(r'"$${a}\"\\"', '"a"') in text
    assert moved(r'"%%{b}\n"', '"b"') in text


@pytest.mark.parametrize("text", ["${a}", "$${a}", "$$${a}", "%{a}", "%%{a}", "$", '"\\\n\t\x1b', "é😀\u2028"])
def test_quoted_text_reads_back(text):
    assert parse_expression(quoted(text)).value == text


UNLISTED = """
variable "teams" {
  type = set(string)
}
resource "terraform_data" "a" {}
module "m" {
  source   = "./m"
  for_each = var.teams
  id       = terraform_data.a.id
}
-- m/main.tf --
variable "id" {}
resource "terraform_data" "it" {
  for_each = toset([var.id])
}
"""


def test_module_instances_that_cannot_be_listed_need_their_inputs(stack):
    stack.deploy({("", "terraform_data", "a", None): {"id": "x"}, ('module.m["web"]', "terraform_data", "it", "x"): {}})
    assert {fix.safety for fix in stack.fixes(UNLISTED)} == {"display-only"}
    text = stack.fix(UNLISTED + '-- terraform.tfvars --\nteams = ["web"]\n')[1]["main.tf"]
    assert moved('"x"', '"id"', 'module.m["web"].terraform_data.it') in text


def test_a_new_key_is_not_one_that_a_written_block_moves_away_from(stack):
    assert stack.fixes(ATTACH + moved('"a"', '"w"'))[-1].reason.startswith("A moved block that is already there")


def test_a_data_source_gets_no_moved_block(stack):
    state = json.loads(Path(stack.deploy(deployment("x", "y"))).read_text())
    read = {"mode": "data", "type": "aws_vpc", "name": "read", "instances": [{"index_key": "x", "attributes": {}}]}
    (stack.folder / "terraform.tfstate").write_text(json.dumps(state | {"resources": [*state["resources"], read]}))
    reader = 'data "aws_vpc" "read" {\n  for_each = terraform_data.it\n  id = each.value.input\n}\n'
    fix, files = stack.fix(ATTACH + reader)
    assert fix.title.endswith("(moves 2 instances)") and "= data." not in files["main.tf"]


def test_moved_blocks_go_in_no_generated_file(stack):
    stack.deploy(deployment("x", "y"))
    assert list(stack.fix(f"{ATTACH}-- moved.tf --\n# Generated by a script.\n")[1]) == ["main.tf"]


def test_moved_blocks_go_in_no_file_that_another_root_links_to(stack):
    for name in ("live", "other"):
        (stack.folder / name).mkdir()
    (stack.folder / "other/moved.tf").symlink_to("../live/moved.tf")
    stack.deploy(deployment("x", "y"), "live/terraform.tfstate")
    assert list(stack.fix(f"-- live/main.tf --\n{ATTACH}-- live/moved.tf --\n\n")[1]) == ["live/main.tf"]


def test_keys_stay_while_a_test_reads_them(stack):
    run = 'run "keys" {\n  assert {\n    condition = keys(terraform_data.it) != []\n    error_message = "x"\n  }\n}\n'
    assert stack.fixes(f"{ATTACH}-- keys.tftest.hcl --\n{run}")[-1].reason.endswith("keys.tftest.hcl would still pass.")


def test_roots_that_share_the_file_with_the_call_each_keep_their_instances(stack):
    for name in ("live", "other"):
        (stack.folder / name).mkdir()
        instances = {("", "terraform_data", "a", None): {"id": name}, ("module.m", "terraform_data", "it", name): {}}
        stack.deploy(instances, f"{name}/terraform.tfstate")
    (stack.folder / "other/main.tf").symlink_to("../live/main.tf")
    _, files = stack.fix("""\
-- live/main.tf --
resource "terraform_data" "a" {}
module "m" {
  source = "../m"
  ids    = [terraform_data.a.id]
}
-- live/moved.tf --

-- other/moved.tf --

-- m/main.tf --
variable "ids" {
  type = list(string)
}
resource "terraform_data" "it" {
  for_each = toset(var.ids)
}
""")
    assert "other/main.tf" not in files
    for name in ("live", "other"):
        assert moved(f'"{name}"', '"a"', "module.m.terraform_data.it") in files[f"{name}/moved.tf"]
