"""Two properties, on generated repositories: roots do not affect each other, and seeing less never looks better."""

import random

import pytest

from deployments.deployed import zoned_state
from support import write

# The keys of `route` are ids whenever `by_id` is true, so that plan fails.
NETWORK = """\
variable "zones" {
  default = ["a"]
}
variable "by_id" {
  default = true
}
resource "terraform_data" "net" {
  for_each = toset(var.zones)
}
resource "terraform_data" "route" {
  for_each = toset([for zone in var.zones : var.by_id ? terraform_data.net[zone].id : zone])
  input    = each.value
}
"""
ALWAYS_BY_ID = NETWORK.replace("var.by_id ? terraform_data.net[zone].id : zone", "terraform_data.net[zone].id")
MISTAKES = ["", "", 'output "typo" {\n  value = var.zoens\n}\n', 'output "index" {\n  value = var.zones[2]\n}\n']
INSTALLED = '{"Modules": [{"Key": "remote", "Source": "registry.terraform.io/example/net/null", "Version": "1.0.0", "Dir": ".terraform/modules/remote"}]}\n'


def generated_repository(chance):
    """Four roots that share two local modules and a remote one, which only some of the roots have installed."""
    texts = {"modules/net/main.tf": NETWORK + chance.choice(MISTAKES)}
    texts["modules/outer/main.tf"] = 'variable "zones" {}\nvariable "by_id" {}\n' + call(
        "inner", "../net", "var.zones", "var.by_id"
    )
    for root in ("a", "b", "c", "d"):
        zones, by_id = str(list("abc"[: chance.randint(1, 3)])).replace("'", '"'), chance.choice(["true", "false"])
        text = call("local", chance.choice(["../modules/net", "../modules/outer"]), zones, "var.by_id")
        text += f'variable "by_id" {{\n  default = {by_id}\n}}\n'
        if chance.random() < 0.5:
            text += call("remote", "example/net/null", zones, by_id, '  version = "1.0.0"\n')
            if chance.random() < 0.5:
                texts[f"{root}/.terraform/modules/modules.json"] = INSTALLED
                texts[f"{root}/.terraform/modules/remote/main.tf"] = NETWORK
        if chance.random() < 0.3:
            texts[f"{root}/terraform.tfvars"] = "by_id = true\n"
        if chance.random() < 0.3:
            texts[f"{root}/.terraform-version"] = "1.5.7\n"
        texts[f"{root}/main.tf"] = text
    return texts


def call(name, source, zones, by_id, more=""):
    return f'module "{name}" {{\n  source = "{source}"\n{more}  zones = {zones}\n  by_id = {by_id}\n}}\n'


def lay_out(project, texts):
    write(project.folder, "".join(f"-- {name} --\n{text}" for name, text in texts.items()))


def findings_of(result, root):
    fields = ("code", "severity", "address", "file", "line", "message")
    return sorted([found[field] for field in fields] for found in result.json["diagnostics"] if found["root"] == root)


@pytest.mark.parametrize("seed", range(12))
def test_a_roots_findings_are_the_same_alone_and_among_others(project, seed):
    chance = random.Random(seed)
    lay_out(project, generated_repository(chance))
    together = [project.check(*chance.sample("abcd", 4)), project.check()]
    assert any(result.json["diagnostics"] for result in together)
    for root in "abcd":
        alone = findings_of(project.check(root), root)
        assert [findings_of(result, root) for result in together] == [alone, alone]


def spoil(path, way):
    """Each way keeps the file from being read, even by a user who may read everything."""
    content = path.read_bytes()
    path.unlink()
    if way == "dangling link":
        path.symlink_to("nowhere")
    elif way == "UTF-16":
        path.write_bytes(content.decode().encode("utf-16"))
    else:
        path.write_bytes(content[: content.rindex(b"=" if b"=" in content else b":") + 1])


WAYS = ["dangling link", "UTF-16", "cut short"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", range(5))
def test_an_unreadable_file_never_makes_a_failing_check_pass(project, seed, way):
    texts = generated_repository(random.Random(seed))
    lay_out(project, texts)
    failing = [root for root in "abcd" if project.check(root).status == 1]
    assert failing
    for name in (name for name in texts if not name.endswith(".terraform-version")):
        spoil(project.folder / name, way)
        assert [root for root in failing if project.check(root).status == 0] == [], name
        (project.folder / name).unlink()
        lay_out(project, {name: texts[name]})


# In each, the fix of the shared module is withheld because of what one or two of the files say.
DEV = {"modules/net/main.tf": ALWAYS_BY_ID, "dev/main.tf": call("it", "../modules/net", '["a"]', "true")}
WITHHELD = {
    "a caller with no state": {"prod/main.tf": DEV["dev/main.tf"]},
    "a caller through another module": {
        "modules/outer/main.tf": call("it", "../net", '["a"]', "true"),
        "prod/main.tf": 'module "outer" {\n  source = "../modules/outer"\n}\n',
    },
    "a state that two var files fit": {
        "prod/main.tf": 'variable "zones" {}\n' + call("it", "../modules/net", "var.zones", "true"),
        "prod/east.tfvars": 'zones = ["a", "b"]\n',
        "prod/west.tfvars": 'zones = ["a", "c"]\n',
        "prod/terraform.tfstate": zoned_state("a", "module.it"),
    },
    "an environment with no state": {
        "prod/main.tf": 'variable "zones" {}\n' + call("it", "../modules/net", "var.zones", "true"),
        "prod/.tfkeys.toml": '[environments.east]\nvariables = { zones = ["a"] }\n[environments.west]\nvariables = { zones = ["b"] }\n',
        "prod/terraform.tfstate": zoned_state("a", "module.it"),
    },
    "a Terragrunt unit": {"live/terragrunt.hcl": 'terraform {\n  source = "../modules/net"\n}\n'},
}
FIX = ["fix", "--unsafe", "--not-deployed", "dev"]


def test_without_those_files_the_fix_is_made(project):
    lay_out(project, DEV)
    assert project.run(*FIX).status == 0


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("case", "name"), [(case, name) for case, texts in WITHHELD.items() for name in texts])
def test_an_unreadable_file_never_lets_a_withheld_fix_through(project, case, name, way):
    lay_out(project, DEV | WITHHELD[case])
    module = project.folder / "modules/net/main.tf"
    assert (project.run(*FIX).status, module.read_text()) == (1, ALWAYS_BY_ID)
    spoil(project.folder / name, way)
    assert project.run(*FIX).status != 0
    assert module.read_text() == ALWAYS_BY_ID
