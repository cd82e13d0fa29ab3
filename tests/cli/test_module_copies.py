"""Which downloaded copy of a module a call is judged by."""

import json

import pytest

FRAGILE = 'variable "ids" {}\nresource "terraform_data" "each" {\n  for_each = toset(var.ids)\n}\n'
STURDY = 'variable "ids" {}\n'
ERROR, MISSING = "b/main.tf:5 error", "b/main.tf:2 information"


def root(name, source="acme/net/aws", version="1.2.0"):
    constraint = f'version = "{version}"' if version else ""
    return (
        f'-- {name}/main.tf --\nresource "terraform_data" "origin" {{}}\n'
        f'module "in_{name}" {{\n  source = "{source}"\n  {constraint}\n  ids = [terraform_data.origin.id]\n}}\n'
    )


def installed(name, text=FRAGILE, source="registry.terraform.io/acme/net/aws", version="1.2.0", folder=None):
    folder = folder or f".terraform/modules/in_{name}"
    record = {"Key": f"in_{name}", "Source": source, "Version": version, "Dir": folder}
    manifest = f"-- {name}/.terraform/modules/modules.json --\n{json.dumps({'Modules': [record]})}\n"
    return f"{manifest}-- {name}/{folder}/main.tf --\n{text}"


def found(project, *parts):
    return [it.rpartition(" ")[0] for it in project.write("".join(parts)).check("b").found]


@pytest.mark.parametrize("version", ["1.2.0", "~> 1.0", ">= 1.1, < 2"])
def test_another_roots_copy_is_used(project, version):
    assert found(project, root("a"), installed("a"), root("b", version=version)) == [ERROR]


@pytest.mark.parametrize("call", [{"version": "1.3.0"}, {"source": "acme/dns/aws"}, {"source": "acme/net/aws//sub"}])
def test_a_copy_of_something_else_is_not(project, call):
    assert found(project, root("a"), installed("a"), root("b", **call)) == [MISSING]


@pytest.mark.parametrize("version", ["", ">= 1.0"])
def test_an_open_ended_call_borrows_only_from_another(project, version):
    assert found(project, root("a"), installed("a"), root("b", version=version)) == [MISSING]
    assert found(project, root("a", version=">= 0.5")) == [ERROR]


def test_the_newest_copy_is_used(project):
    newer = root("c", version="1.10.0"), installed("c", version="1.10.0")
    assert found(project, *newer, root("a"), installed("a", STURDY), root("b", version="~> 1.0")) == [ERROR]


def test_a_roots_own_copy_comes_first(project):
    newer = root("c", version="1.10.0"), installed("c", version="1.10.0")
    assert found(project, *newer, root("b", version="~> 1.0"), installed("b", STURDY)) == []


@pytest.mark.parametrize(
    ("call", "record"),
    [
        ({"version": "2.0.0"}, {}),
        (
            {"source": "github.com/acme/net?ref=v2", "version": ""},
            {"source": "git::https://github.com/acme/net.git?ref=v1"},
        ),
    ],
)
def test_a_copy_from_before_the_call_changed_is_not_installed(project, call, record):
    assert found(project, root("b", **call), installed("b", **record)) == [MISSING]
    assert project.check("b").messages[0].endswith("has changed since it was installed. Run `tfkeys get`.")


def test_an_outdated_copy_gives_way_to_another_roots(project):
    outdated = installed("b", STURDY, version="1.0.0")
    assert found(project, root("a"), installed("a"), root("b"), outdated) == [ERROR]


def test_only_downloads_are_borrowed(project):
    """A fix may edit a folder that is not one."""
    assert found(project, root("a"), installed("a", folder="vendored"), root("b")) == [MISSING]


def test_a_linked_data_folder_lends_nothing(project, tmp_path):
    project.write(root("a") + installed("a"))
    (project.folder / "a/.terraform").rename(tmp_path / ".terraform")
    (project.folder / "a/.terraform").symlink_to(tmp_path / ".terraform")
    assert found(project, root("b")) == [MISSING]


def test_a_borrowed_copy_is_never_edited(project):
    project.write(root("a") + installed("a") + root("b")).run("fix", "--unsafe", "b")
    assert (project.folder / "a/.terraform/modules/in_a/main.tf").read_text() == FRAGILE


GIT = "git::https://host.example/net.git"
READS_OUTPUT = '-- b/more.tf --\noutput "o" {\n  value = module.in_b.added\n}\n'


@pytest.mark.parametrize(
    ("source", "version", "level"),
    [
        ("acme/net/aws", "~> 1.0", "warning"),
        ("acme/net/aws", "= 1.2.0", "error"),
        (GIT, "", "warning"),
        (f"{GIT}?ref=main", "", "warning"),
        (f"{GIT}?ref=v1.2.0", "", "error"),
        (f"{GIT}?ref=0a1b2c3d&depth=1", "", "error"),
    ],
)
def test_a_borrowed_copy_may_lack_what_a_newer_release_declares(project, source, version, level):
    copy = {"text": 'output "old" {\n  value = 1\n}\n', "source": source, "version": version and "1.2.0"}
    calls = root("a", source, version), root("b", source, version), READS_OUTPUT
    assert found(project, *calls, installed("a", **copy)) == [f"b/main.tf:5 {level}", f"b/more.tf:2 {level}"]
    assert found(project, installed("b", **copy)) == ["b/main.tf:5 error", "b/more.tf:2 error"]


def test_a_trace_names_a_borrowed_file_by_its_module(project, monkeypatch):
    project.write(root("a") + installed("a") + root("b"))
    monkeypatch.chdir("b")
    assert "  in_a/main.tf:3\n" in project.run("check").out


def test_a_call_into_another_calls_download_follows_that_calls_version(project):
    def library(version):
        fetching = f'module "in_b" {{\n  source  = "acme/net/aws"\n  version = "{version}"\n}}\n'
        return root("b", "./.terraform/modules/in_b/net", "").replace('"in_b"', '"net"') + fetching

    only_subfolders = installed("b").replace("in_b/main.tf", "in_b/net/main.tf")
    assert found(project, library("1.2.0"), only_subfolders) == [ERROR]
    assert found(project, library("2.0.0")) == [MISSING, "b/main.tf:7 information"]
