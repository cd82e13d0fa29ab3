import pytest

from refactor.rewriting import holds, proposed
from tfkeys.refactor.ordering import depends_on

NETWORK = 'resource "aws_vpc" "network" {}\n'
PARTITION = 'data "aws_partition" "it" {}\nresource "terraform_data" "it" {\n  count = length(data.aws_partition.it.partition)\n'
DOWNLOADED = '-- .terraform/modules/modules.json --\n{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}\n-- .terraform/modules/m/main.tf --\n'


def call(name='"x"', awaited="aws_vpc.network", source="./m", label="m"):
    return f'module "{label}" {{\n  source = "{source}"\n  name   = {name}\n\n  depends_on = [{awaited}]\n}}\n'


def module(body):
    return f'-- m/main.tf --\nvariable "name" {{}}\n{body}'


def test_it_goes_when_every_resource_waits_through_an_argument(stack):
    _, files = stack.fix(NETWORK + call("aws_vpc.network.id") + module(PARTITION + "  input = var.name\n}\n"))
    assert list(files) == ["main.tf"]
    assert files["main.tf"].endswith("  name   = aws_vpc.network.id\n}\n")


@pytest.mark.parametrize("name", ['"x"', "aws_vpc.network.id"])
def test_it_is_narrowed_when_some_resource_would_stop_waiting(tmp_path, name):
    (files,), _ = proposed(
        tmp_path, depends_on, NETWORK + call(name) + module('data "aws_vpc" "made" {}\n' + PARTITION + "}\n")
    )
    assert "wait_for = [aws_vpc.network]" in files["main.tf"]
    assert (
        'data "aws_vpc" "made" {\n  depends_on = [var.wait_for]\n}\ndata "aws_partition" "it" {}' in files["m/main.tf"]
    )
    assert files["m/main.tf"].endswith(".partition)\n\n  depends_on = [var.wait_for]\n}\n")


def test_a_second_caller_uses_the_input_that_the_first_one_added(stack):
    body = 'variable "wait_for" {\n  default = null\n}\n' + PARTITION + "  depends_on = [var.wait_for]\n}\n"
    _, files = stack.fix(NETWORK + call() + module(body))
    assert list(files) == ["main.tf"]
    holds(files["main.tf"], "wait_for = [aws_vpc.network]")


@pytest.mark.parametrize(
    ("name", "awaited", "goes"),
    [
        ("aws_vpc.network.id", "aws_vpc.network", True),
        ('"x"', "aws_vpc.network", False),
        # An argument that is a whole module waits for all of it, as depends_on does.
        ("module.net", "module.net", True),
    ],
)
def test_for_a_downloaded_module_an_argument_must_wait_for_the_same_resources(tmp_path, name, awaited, goes):
    root = NETWORK + 'module "net" {\n  source = "./net"\n}\n' + call(name, awaited, "acme/m/aws")
    fixture = f'{root}-- net/main.tf --\n{NETWORK}{DOWNLOADED}variable "name" {{}}\n{PARTITION}}}\n'
    proposals, reasons = proposed(tmp_path, depends_on, fixture)
    assert (len(proposals), len(reasons)) == ((1, 0) if goes else (0, 1))


def reading(path):
    return f'data "local_file" "it" {{\n  filename = {path}\nMORE}}\nresource "terraform_data" "it" {{\n  count = length(data.local_file.it.content)\n}}\n'


def running(command):
    return f'resource "terraform_data" "first" {{\n  provisioner "local-exec" {{\n    command = "{command}"\n  }}\n}}\n'


WRITES = 'resource "local_file" "first" {\n  filename = "m/NAME"\n  content  = "x"\n}\n'


@pytest.mark.parametrize(
    ("awaited", "name", "reason"),
    [
        (running("sleep 1"), "there.txt", None),
        (WRITES.replace("NAME", "other.txt"), "there.txt", None),
        (running("sleep 1"), "missing.txt", "not there until"),
        (running("date > m/there.txt"), "there.txt", "would be read before terraform_data.first"),
        (WRITES.replace("NAME", "there.txt"), "there.txt", "would be read before local_file.first"),
    ],
)
def test_a_file_is_read_early_only_if_nothing_that_is_awaited_writes_it(tmp_path, awaited, name, reason):
    inner = module(reading(f'"${{path.module}}/{name}"').replace("MORE", "")) + "-- m/there.txt --\nx\n"
    proposals, reasons = proposed(
        tmp_path, depends_on, awaited + call(awaited=awaited.split('"')[1] + ".first") + inner
    )
    assert len(proposals) == (reason is None)
    assert [reason in it for it in reasons] == [True] * (reason is not None)


@pytest.mark.parametrize(
    ("awaited", "goes"), [('resource "terraform_data" "first" {}\n', True), (running("./prepare.sh"), False)]
)
def test_a_data_source_keeps_its_own_depends_on_if_that_runs_anything(tmp_path, awaited, goes):
    own = reading('"${path.module}/there.txt"').replace("MORE", "  depends_on = [terraform_data.first]\n")
    proposals, _ = proposed(tmp_path, depends_on, f"{awaited}{own}-- there.txt --\nx\n")
    assert ["depends_on" not in files["main.tf"] for files in proposals] == [True] * goes


def test_a_look_up_in_the_cloud_goes_on_waiting(tmp_path):
    body = (
        'data "aws_subnets" "it" {}\nresource "terraform_data" "it" {\n  for_each = toset(data.aws_subnets.it.ids)\n}\n'
    )
    assert proposed(tmp_path, depends_on, NETWORK + call() + module(body)) == (
        [],
        ["Without waiting, data.aws_subnets.it would be read before aws_vpc.network, and it may read what that makes."],
    )


def test_an_argument_that_refers_to_the_writer_does_not_defer_the_read(tmp_path):
    inner = module(reading("var.name").replace("MORE", ""))
    fixture = WRITES.replace("NAME", "made.txt") + call("local_file.first.filename", "local_file.first") + inner
    proposals, (reason,) = proposed(tmp_path, depends_on, fixture)
    assert proposals == []
    assert "not there until" in reason


@pytest.mark.parametrize(("count", "goes"), [(0, True), (1, False)])
def test_a_look_up_in_a_downloaded_module_goes_on_waiting_even_if_no_site_reads_it(tmp_path, count, goes):
    inner = f'variable "name" {{}}\ndata "aws_subnets" "it" {{\n  count = {count}\n}}\n{PARTITION}}}\n'
    fixture = NETWORK + call("aws_vpc.network.id", source="acme/m/aws") + DOWNLOADED + inner
    assert len(proposed(tmp_path, depends_on, fixture)[0]) == goes


@pytest.mark.parametrize(("awaited", "goes"), [("aws_vpc", True), ("aws_ami_copy", False)])
def test_a_catalogue_waits_only_for_what_can_add_to_it(tmp_path, awaited, goes):
    body = 'data "aws_ami" "it" {}\nresource "terraform_data" "it" {\n  for_each = toset([data.aws_ami.it.id])\n}\n'
    fixture = f'resource "{awaited}" "first" {{}}\n' + call(awaited=f"{awaited}.first") + module(body)
    assert len(proposed(tmp_path, depends_on, fixture)[0]) == goes
