"""Judging a change: `diff`, `check --base`, and edits in an editor that has a `HEAD` to compare with."""

import argparse
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.benchmark import generated
from tools.benchmark.client import Client
from tools.benchmark.editing import Row
from tools.benchmark.processes import CHECK, TFKEYS, measure

DIFF = [*TFKEYS, "diff", "--engine", "terraform-1.15"]
# The server starts to compare after a quarter of a second of rest. These land before, in and after that.
_PAUSES = (0.05, 0.26, 0.28, 0.3, 0.35, 0.45, 0.6, 0.8)
_SAMPLES = 64


def commit(folder: Path) -> None:
    (folder / ".gitignore").write_text(".terraform\n")
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    # git trusts no file that was written in the same instant as its index, and a checkout is seldom that fresh.
    time.sleep(0.1)
    for command in (["init"], ["add", "--all"], ["commit", "--message=Deployed"]):
        subprocess.run([*git, *command], cwd=folder, check=True, capture_output=True)


def _cost(command: Sequence[str], folder: Path, runs: int, status: int) -> str:
    cost = measure(command, folder, runs, [status])
    return f"{cost} ({cost.cpu:.2f} s of CPU)"


def _on_stack(stack: Path, runs: int) -> Iterator[Row]:
    """The stack calls terraform-aws-modules/eks as `module "eks"`, and has a `resource "aws_kms_key" "assets"`."""
    commit(stack)
    path = next(it for it in sorted(stack.glob("*.tf")) if 'module "eks"' in it.read_text())
    text = path.read_text()
    renamed = text.replace('"aws_kms_key" "assets"', '"aws_kms_key" "files"').replace("kms_key.assets", "kms_key.files")
    path.write_text(text.replace("cluster_version", "# Upgraded\n  cluster_version", 1))
    yield f"`tfkeys diff` on {stack.name}, with nothing to move", _cost(DIFF, stack, runs, 0)
    path.write_text(renamed)
    yield "the same, with a key renamed that others read", _cost(DIFF, stack, runs, 1)
    path.write_text(text.replace('module "eks"', 'module "k8s"').replace("module.eks.", "module.k8s."))
    yield "the same, with the whole cluster's call renamed", _cost(DIFF, stack, runs, 1)
    path.write_text(text)
    yield from _edits(stack, path, renamed)


def _edits(stack: Path, path: Path, renamed: str) -> Iterator[Row]:
    client, seconds, cpu = Client(stack), [], []
    client.type(path, renamed)
    client.wait_for(lambda message: "recreated-instance" in str(message))
    for number in range(_SAMPLES):
        time.sleep(_PAUSES[number % len(_PAUSES)])
        started, used = time.perf_counter(), client.cpu_seconds()
        client.type(path, renamed.replace("files", f"files{number}"))
        client.diagnostics(path)
        seconds.append(time.perf_counter() - started)
        cpu.append(client.cpu_seconds() - used)
    used = client.cpu_seconds()
    client.wait_for(lambda message: "recreated-instance" in str(message))
    comparing = client.cpu_seconds() - used
    client.close()
    p95, p95_of_cpu = (1000 * statistics.quantiles(it, n=20)[-1] for it in (seconds, cpu))
    yield (
        "an edit that renames it, while the last is compared with `HEAD`",
        f"p95 {p95:.0f} ms ({p95_of_cpu:.0f} ms of CPU)",
    )
    yield "from there to the warning", f"{comparing:.2f} s of CPU"


def changes(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    if options.stack:
        stack = Path(
            shutil.copytree(options.stack, scratch / "changed" / options.stack.name, copy_function=shutil.copyfile)
        )
        for folder, _, _ in os.walk(stack):
            os.chmod(folder, 0o755)
        yield from _on_stack(stack, options.runs)
    generated.monorepo(monorepo := scratch / "changed" / "monorepo", 500)
    commit(monorepo)
    root = monorepo / "stacks/s250/main.tf"
    root.write_text(root.read_text().replace('"x250"', '"z250"'))
    yield (
        "`tfkeys check --base HEAD` after a change to one of 500 roots",
        _cost([*CHECK, "--base=HEAD"], monorepo, options.runs, 0),
    )
