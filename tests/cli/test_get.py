"""`tfkeys get`, with local git sources and a registry on loopback."""

import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from history import commit, git
from support import write

needs_an_engine = pytest.mark.skipif(
    not (shutil.which("git") and (shutil.which("terraform") or shutil.which("tofu"))), reason="needs git and Terraform"
)
needs_scripts = pytest.mark.skipif(os.name == "nt", reason="runs a script as a program")

FRAGILE = 'variable "ids" {}\nresource "terraform_data" "each" {\n  for_each = toset(var.ids)\n}\n'
STURDY = 'variable "ids" {}\n'


def root(name, source, version=""):
    constraint = f'version = "{version}"' if version else ""
    return (
        f'-- {name}/main.tf --\nresource "terraform_data" "origin" {{}}\n'
        f'module "m" {{\n  source = "{source}"\n  {constraint}\n  ids = [terraform_data.origin.id]\n}}\n'
    )


def levels(project):
    return [it.rpartition(" ")[0] for it in project.check().found]


@pytest.fixture
def publish(tmp_path):
    """Commits files to a repository, tags them, and gives its address."""

    def published(name, fixture, tag="v1"):
        write(folder := tmp_path / "upstream" / name, fixture)
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for command in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", tag], ["tag", "-f", tag]):
            subprocess.run([*git, *command], check=True, capture_output=True)
        return f"git::{folder.as_uri()}"

    return published


@pytest.fixture
def registry(tmp_path, monkeypatch, publish):
    """Serves `registry.example.test/acme/net/aws`, and lists the versions that were downloaded."""
    downloads = []
    for version, text in {"1.0.0": STURDY, "1.1.0": FRAGILE, "2.0.0": STURDY}.items():
        repository = publish("net", text, version)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            *_, version, action = self.path.split("/")
            self.send_response(200 if action == "versions" else 204)
            if action == "download":
                downloads.append(version)
                self.send_header("X-Terraform-Get", f"{repository}?ref={version}")
            self.end_headers()
            listed = {"modules": [{"versions": [{"version": it} for it in ("1.0.0", "1.1.0", "2.0.0")]}]}
            self.wfile.write(json.dumps(listed).encode() if action == "versions" else b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        services = f'{{ "modules.v1" = "http://127.0.0.1:{server.server_port}/modules/" }}'
        (tmp_path / "cli.tfrc").write_text(f'host "registry.example.test" {{\n  services = {services}\n}}\n')
        monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "cli.tfrc"))
        yield downloads
        server.shutdown()


@needs_an_engine
def test_each_distinct_version_is_fetched_once(project, registry):
    versions = {"a": "~> 1.0", "b": "~>1.0", "c": "1.0.0", "d": "1.0.0", "e": ""}
    project.write("".join(root(name, "registry.example.test/acme/net/aws", it) for name, it in versions.items()))
    before = sorted(project.folder.rglob("*"))
    result = project.run("get")
    assert (result.status, sorted(registry)) == (0, ["1.0.0", "1.1.0", "2.0.0"])
    assert "fetched registry.example.test/acme/net/aws ~>" in result.out and "(1.1.0)" in result.out
    assert levels(project) == ["a/main.tf:5 error", "b/main.tf:5 error"]
    assert project.run("get").out == "Nothing is missing.\n"
    assert (len(registry), sorted(project.folder.rglob("*"))) == (3, before)


@needs_an_engine
def test_a_module_that_needs_providers_and_calls_another(project, publish, monkeypatch):
    monkeypatch.setenv("TF_DATA_DIR", str(project.folder / "data"))
    inner = publish("inner", f"-- part/main.tf --\n{FRAGILE}")
    outer = f"""
        terraform {{
          required_providers {{
            aws = {{ source = "hashicorp/aws", configuration_aliases = [aws.other] }}
          }}
        }}
        variable "ids" {{}}
        module "inner" {{
          source = "{inner}//part?ref=v1"
          ids    = var.ids
        }}
    """
    assert project.write(root("a", publish("outer", outer))).run("get").status == 0
    # The warning is that the call does not pass `aws.other`.
    assert levels(project) == ["a/main.tf:2 warning", "a/main.tf:5 error"]
    assert not (project.folder / "data").exists()


@needs_an_engine
def test_a_failure_keeps_the_rest(project, publish, user_cache):
    source = publish("net", FRAGILE)
    result = project.write(root("a", f"{source}?ref=v1") + root("b", f"{source}?ref=gone")).run("get")
    assert result.status == 1 and f"cannot fetch {source}?ref=gone: Error: Failed to download module" in result.err
    assert "main.tf.json" not in result.err
    assert levels(project) == ["a/main.tf:5 error", "b/main.tf:2 information"]
    assert len(os.listdir(user_cache / "modules")) == 1


@needs_an_engine
def test_a_branch_is_fetched_again_and_its_copy_stays_when_that_fails(project, publish, tmp_path):
    project.write(root("a", publish("net", STURDY))).run("get")
    publish("net", FRAGILE, "v2")
    assert levels(project) == []
    assert (project.run("get").status, levels(project)) == (0, ["a/main.tf:5 error"])
    (tmp_path / "upstream").rename(tmp_path / "gone")
    assert (project.run("get", "--update").status, levels(project)) == (1, ["a/main.tf:5 error"])


@needs_an_engine
@pytest.mark.parametrize("folder_at_base", ["a", "renamed"])
def test_with_a_base_the_release_before_an_upgrade_is_fetched_too(project, publish, folder_at_base):
    publish("net", STURDY + 'resource "terraform_data" "database" {}\n')
    source = publish("net", STURDY, "v2")
    backend = 'terraform {\n  backend "s3" { key = "a" }\n}\n'
    git(project.folder, "init")
    commit(project.folder, root(folder_at_base, f"{source}?ref=v1") + backend)
    shutil.rmtree(project.folder / folder_at_base)
    project.write(root("a", f"{source}?ref=v2") + backend).run("get")
    incomplete = project.run("diff")
    assert (incomplete.status, "Run `tfkeys get --base HEAD`." in incomplete.out) == (3, True)
    assert f"fetched {source}?ref=v1\n" in project.run("get", "--base", "HEAD").out
    complete = project.run("diff")
    assert (complete.status, "destroy module.m.terraform_data.database" in complete.out) == (0, True)


@needs_an_engine
def test_a_cached_module_is_never_edited(project, publish, user_cache):
    project.write(root("a", publish("net", FRAGILE))).run("get")
    project.run("fix", "--unsafe")
    assert [path.read_text() for path in user_cache.rglob("main.tf")] == [FRAGILE]


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """Makes a Python script the only program on the PATH."""
    monkeypatch.setenv("PATH", str(folder := tmp_path / "bin"))
    folder.mkdir()

    def install(script, name="terraform"):
        (folder / name).write_text(f"#!{sys.executable}\nimport sys\n{script}")
        (folder / name).chmod(0o755)

    return install


def test_without_an_engine(project, engine):
    result = project.write(root("a", "acme/net/aws")).run("get")
    assert (result.status, result.err) == (2, "tfkeys: neither terraform nor tofu is on the PATH\n")


@needs_scripts
def test_the_roots_own_engine_is_preferred_and_credentials_are_not_shown(project, engine):
    source = "git::https://me:hunter2@host.example/net.git?sshkey=hunter3"
    for name in ("terraform", "tofu"):
        engine(f"sys.exit('{name} cannot reach {source}')", name)
    result = project.write(root("a", source) + "-- a/.opentofu-version --\n1.11.0\n").run("get")
    assert ": tofu cannot reach git::https://host.example/net.git" in result.err and "hunter" not in result.err


@needs_scripts
def test_the_schema_of_an_installed_provider_is_cached(project, engine):
    block = {"attributes": {"url": {"type": "string", "computed": True}}}
    schemas = {"provider_schemas": {"x": {"resource_schemas": {"acme_site": {"block": block}}}}}
    engine(f"print({json.dumps(schemas)!r})")
    project.write("""
        terraform {
          required_providers {
            acme = { source = "acme/acme" }
          }
        }
        resource "acme_site" "main" {}
        resource "terraform_data" "each" {
          for_each = toset([acme_site.main.url])
        }
        -- .terraform/providers/registry.terraform.io/acme/acme/1.2.0/linux_amd64/program --
        -- .terraform/providers/registry.terraform.io/hashicorp/aws/5.100.0/linux_amd64/program --
        -- .terraform/providers/registry.terraform.io/hashicorp/aws/5.1.0/linux_amd64/program --
    """)
    assert levels(project) == ["main.tf:8 warning"]
    # The table has aws 5.100.0, but not 5.1.0.
    fetched = "fetched the schema of acme/acme 1.2.0\nfetched the schema of hashicorp/aws 5.1.0\n"
    assert project.run("get").out == f"{fetched}2 fetched, 0 failed\n"
    assert levels(project) == ["main.tf:8 error"]
    assert project.run("get").out == "Nothing is missing.\n"


@needs_an_engine
def test_a_repository_of_modules_that_is_fetched_once_and_called_by_path(project, publish):
    library = publish("library", f"-- net/main.tf --\n{FRAGILE}")
    fetching = f'module "library" {{\n  source = "{library}?ref=v1"\n}}\n'
    project.write(root("a", "./.terraform/modules/library/net") + fetching)
    assert {found.split()[-1] for found in project.check().found} == {"module-not-installed"}
    assert project.run("get").status == 0
    assert levels(project) == ["a/main.tf:5 error"]
