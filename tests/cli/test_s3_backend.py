"""`tfkeys fix --pull-state` with a real engine, against an S3 backend that moto serves on loopback.

It needs moto, and `terraform` or `tofu` on the PATH. `.ci/engines` installs those and runs it with no network.
"""

import shutil
import subprocess
import threading

import pytest

moto_server = pytest.importorskip("moto.server")
ENGINE = shutil.which("terraform") or shutil.which("tofu")
pytestmark = pytest.mark.skipif(ENGINE is None, reason="needs terraform or tofu")

STACK = """\
resource "terraform_data" "net" {
  for_each = toset(["a", "b"])
}
resource "terraform_data" "route" {
  for_each = toset([for net in terraform_data.net : net.id])
  input    = each.value
}
terraform {
  backend "s3" {
    bucket                      = "states"
    key                         = "app.tfstate"
    region                      = "us-east-1"
    force_path_style            = true
    skip_credentials_validation = true
    skip_metadata_api_check     = true
  }
}
"""
DENIED = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"


class Bucket:
    """moto, behind a switch that refuses to list objects, as a policy without `s3:ListBucket` does."""

    def __init__(self):
        self.may_list = True
        self._moto = moto_server.DomainDispatcherApplication(moto_server.create_backend_app)

    def __call__(self, request, respond):
        if not self.may_list and request["PATH_INFO"].strip("/") == "states":
            respond("403 Forbidden", [("Content-Type", "application/xml")])
            return [DENIED]
        return self._moto(request, respond)

    def keys(self):
        return sorted(entry["Key"] for entry in self.client.list_objects_v2(Bucket="states").get("Contents", ()))


@pytest.fixture
def bucket(project, monkeypatch):
    import boto3
    from moto.moto_api._internal.models import moto_api_backend
    from werkzeug.serving import make_server

    bucket = Bucket()
    server = make_server("127.0.0.1", 0, bucket, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    for name in ("AWS_ENDPOINT_URL", "AWS_S3_ENDPOINT", "AWS_STS_ENDPOINT", "AWS_IAM_ENDPOINT"):
        monkeypatch.setenv(name, address)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("CHECKPOINT_DISABLE", "1")
    bucket.client = boto3.client("s3", endpoint_url=address, region_name="us-east-1")
    bucket.client.create_bucket(Bucket="states")
    project.write(STACK)
    engine("init")
    yield bucket
    server.shutdown()
    moto_api_backend.reset()


def engine(*arguments):
    done = subprocess.run([ENGINE, *arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return done.stdout


def deploy(workspace):
    engine("workspace", "select", "-or-create", workspace)
    engine("apply", "-auto-approve", "-target=terraform_data.net")
    engine("apply", "-auto-approve")


def source(project):
    return "".join(path.read_text() for path in sorted(project.folder.glob("*.tf")))


def test_no_workspace_loses_an_instance(project, bucket):
    for workspace in ("prod", "default"):
        deploy(workspace)
    stored = bucket.keys()
    result = project.run("fix", "--unsafe", "--pull-state")
    assert result.status == 0, result.err
    assert (source(project).count("\nmoved {"), bucket.keys()) == (4, stored)
    for workspace in ("prod", "default"):
        engine("workspace", "select", workspace)
        assert "Plan: 0 to add, 0 to change, 0 to destroy." in engine("plan", "-no-color")


def test_a_bucket_that_may_not_be_listed_withholds_the_fix(project, bucket):
    for workspace in ("prod", "default"):
        deploy(workspace)
    bucket.may_list = False
    result = project.run("fix", "--unsafe", "--pull-state")
    assert (result.status, source(project)) == (2, STACK)
    assert "could not list the bucket" in result.err


def test_an_empty_bucket_means_that_nothing_is_deployed_and_stays_empty(project, bucket):
    result = project.run("fix", "--unsafe", "--pull-state")
    assert result.status == 0, result.err
    assert source(project) != STACK and "\nmoved {" not in source(project)
    assert bucket.keys() == []


def test_a_workspace_that_the_bucket_lacks_is_not_created(project, bucket):
    project.write('-- .tfkeys.toml --\n[environments.prod]\nworkspace = "prod"\n')
    result = project.run("fix", "--unsafe", "--pull-state")
    assert (result.status, source(project), bucket.keys()) == (1, STACK, [])
    assert "sees no workspace prod" in result.err
