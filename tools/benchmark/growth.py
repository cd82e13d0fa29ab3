"""Shapes of configuration whose cost once grew out of proportion."""

import argparse
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from tools.benchmark import editing, generated
from tools.benchmark.client import Client
from tools.benchmark.editing import Row
from tools.benchmark.processes import CHECK, measure

# Failing on information makes sure that no limit cut the work short.
_WHOLE_CHECK = [*CHECK, "--fail-on", "information"]
_FABRIC_EDITS = {
    "a message that no site reads": ("main.tf", r"No (billing) account set", "typed{}"),
    "the VPC factory's context": ("factory.tf", r"(project_ids) = local.of_ctx", "project_ids{}"),
    "a key in the context of every module": ("main.tf", r"iam_principals = merge\(\n()", '{{ key{} = "a" }},'),
}


def shared_map(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    for size in (1000, 4000):
        generated.shared_map(folder := scratch / f"users-{size}", size)
        cost = measure(_WHOLE_CHECK, folder, options.runs, [0])
        yield f"a typed map of {size:,} users, passed whole to each of {size:,} module instances", str(cost)


def indexing(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    seconds = []
    for roots in (200, 2000):
        generated.roots_of_a_failing_module(folder := scratch / f"failing-{roots}", roots)
        client = Client(folder)
        client.settle()
        seconds.append(time.perf_counter() - client.started)
        client.close()
    result = f"{seconds[0]:.1f} s and {seconds[1]:.1f} s: {seconds[1] / seconds[0]:.1f} times"
    yield "server indexing of 200 and 2,000 roots that share a failing module", result


def large_yaml(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    for megabytes in (1.2, 5.5):
        for failing in (False, True):
            generated.large_yaml(folder := scratch / f"yaml-{megabytes}-{failing}", megabytes, failing)
            cost = measure(CHECK if failing else _WHOLE_CHECK, folder, options.runs, [int(failing)])
            yield f"a {megabytes} MB YAML file, {'with two findings' if failing else 'clean'}", str(cost)


def fabric(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    if options.fabric is None:
        return
    top, tests = scratch / "fabric", options.fabric / "tests/fast/stages/s0_org_setup"
    stage = top / "fast/stages/0-org-setup"
    for folder in ("modules", "fast/stages/0-org-setup"):
        shutil.copytree(options.fabric / folder, top / folder)
    shutil.copytree(tests / "data-hardened", stage / "data-hardened")
    shutil.copyfile(tests / "hardened.tfvars", stage / "terraform.tfvars")
    (top / ".git").mkdir()
    yield "`0-org-setup` with its `hardened` inputs, cold", str(measure(_WHOLE_CHECK, stage, options.runs + 2, [0]))
    for name, (file, *change) in _FABRIC_EDITS.items():
        yield f"the same, an edit to {name}", editing.typing_in(stage, stage / file, *change)


PARTS = (shared_map, indexing, large_yaml, fabric)
