"""Applies resources.tf against moto, and compares each recorded identifier with its format.

    python -m tools.identifier_check --terraform PATH --plugins DIR --moto PATH [--provider VERSION] [--region NAME]

It runs itself in a network namespace that has only loopback, so nothing else can be contacted.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tfkeys.config.versions import parse_version
from tfkeys.providers.identifiers import aws, spelled
from tfkeys.values.plain import from_plain
from tfkeys.values.value import Value

_LOOPBACK_ONLY = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
_PORT = 5000
_SERVICES = (
    "cloudwatch cloudwatchevents cloudwatchlogs dynamodb ec2 ecr ecs eks glue iam kinesis kms lambda rds "
    "route53 s3 s3control ses sns sqs ssm sts"
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--terraform", required=True)
    parser.add_argument("--plugins", required=True, help="a provider mirror that has hashicorp/aws")
    parser.add_argument("--moto", required=True, help="the moto_server program")
    parser.add_argument("--provider", default="5.100.0", help="the release of hashicorp/aws")
    parser.add_argument("--region", default="eu-west-1")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.isolated:
        return subprocess.call([*_LOOPBACK_ONLY, sys.executable, "-m", __package__, *sys.argv[1:], "--isolated"])
    with tempfile.TemporaryDirectory() as folder, _moto(options.moto):
        state = _applied(Path(folder), options)
    problems = list(_problems(state, options.provider))
    print(*problems, f"{len(problems)} problems in {len(aws.FORMATS)} types", sep="\n")
    return 1 if problems else 0


@contextmanager
def _moto(program: str) -> Iterator[None]:
    command = [program, "-H", "127.0.0.1", "-p", str(_PORT)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _is_listening():
                time.sleep(0.2)
            yield
        finally:
            server.terminate()


def _is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", _PORT)) == 0


def _applied(folder: Path, options: argparse.Namespace) -> Any:
    """The state. A resource that fails to apply is missing from it, and is reported as such."""
    shutil.copy(Path(__file__).with_name("resources.tf"), folder)
    shutil.make_archive(str(folder / "function"), "zip", folder, "resources.tf")
    provider = {
        "region": options.region,
        "access_key": "mock",
        "secret_key": "mock",
        "max_retries": 1,
        "skip_metadata_api_check": True,
        "s3_force_path_style" if options.provider.startswith("3.") else "s3_use_path_style": True,
        "endpoints": dict.fromkeys(_SERVICES.split(), f"http://127.0.0.1:{_PORT}"),
    }
    required = {"aws": {"source": "hashicorp/aws", "version": options.provider}}
    settings = {"terraform": {"required_providers": required}, "provider": {"aws": provider}}
    (folder / "provider.tf.json").write_text(json.dumps(settings))
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "CHECKPOINT_DISABLE": "1"}
    environment["AWS_EC2_METADATA_DISABLED"] = "true"
    for command in (["init", f"-plugin-dir={options.plugins}"], ["apply", "-auto-approve", "-parallelism=30"]):
        run = [options.terraform, *command, "-input=false", "-no-color"]
        subprocess.run(run, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=command[0] == "init")
    state = folder / "terraform.tfstate"
    return json.loads(state.read_text()) if state.exists() else {"resources": []}


def _problems(state: Any, release: str) -> Iterator[str]:
    instances = [(it["mode"], it["type"], one["attributes"]) for it in state["resources"] for one in it["instances"]]
    sources = {type_name: recorded for mode, type_name, recorded in instances if mode == "data"}
    checked = set()
    for mode, type_name, recorded in instances:
        for attribute in aws.FORMATS.get(type_name, {}) if mode == "managed" else ():
            expected = _spelled(type_name, attribute, recorded, sources, release)
            if expected is not None and attribute in recorded:
                checked.add((type_name, attribute))
                if expected.data != recorded[attribute]:
                    yield f"{type_name}.{attribute} is {recorded[attribute]}, and its format gives {expected.data}"
    for type_name, formats in aws.FORMATS.items():
        for attribute in formats:
            # Few types have a `region` of their own. It is checked as a part of their ARNs.
            if attribute != "region" and (type_name, attribute) not in checked:
                yield f"{type_name}.{attribute} was not checked"
    print(f"{len(checked)} attributes compared")


def _spelled(
    type_name: str, attribute: str, recorded: Mapping[str, Any], sources: Mapping[str, Any], release: str
) -> Value | None:
    def argument(name: str) -> Value:
        return from_plain(recorded[name] if name != "region" else sources["aws_region"]["name"])

    def context(source: str, name: str) -> Value:
        return from_plain(sources[source][name])

    return spelled(type_name, attribute, argument, context, parse_version(release))


if __name__ == "__main__":
    sys.exit(main())
