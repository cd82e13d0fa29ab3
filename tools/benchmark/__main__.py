"""Prints a Markdown table of the figures. It needs Linux, for network namespaces and /proc."""

import argparse
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from tools.benchmark import changes, cliffs, editing, generated, growth, shared_module
from tools.benchmark.editing import Row
from tools.benchmark.processes import CHECK, measure, offline


def _copy(source: Path, scratch: Path) -> Path:
    copy = Path(shutil.copytree(source, scratch / source.name, copy_function=shutil.copyfile, dirs_exist_ok=True))
    for folder in (copy, *(path for path in copy.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    return copy


def _beside_peers(folder: Path, peers: dict[str, list[str]], options: argparse.Namespace) -> Iterator[Row]:
    ours = measure(CHECK, folder, options.runs + 2)
    yield f"cold `tfkeys check` on {folder.name}", f"{ours} ({ours.cpu:.2f} s of CPU)"
    if options.terraform:
        plugins = [f"-plugin-dir={options.plugins}"] if options.plugins else []
        measure(
            offline(options.terraform, "init", "-get=false" if "validate" in peers else "-get=true", *plugins),
            folder,
            1,
            [0],
        )
    for name, command in peers.items():
        if command[0]:
            # tflint exits with 2 when it has findings; a plan or a test that fails, with 1.
            theirs = measure(offline(*command), folder, options.runs, [0] if name == "validate" else [0, 1, 2])
            label = name if name == "tflint" else f"terraform {name}"
            ratios = f"{theirs.seconds / ours.seconds:.1f} times as long, {theirs.cpu / ours.cpu:.1f} in CPU time"
            yield f"`{label}` on it", f"{theirs}: {ratios}"


def cold(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    if options.stack:
        yield from _beside_peers(_copy(options.stack, scratch), {"validate": [options.terraform, "validate"]}, options)
    if options.sites:
        folder = _copy(options.sites, scratch)
        (folder / "plan.tftest.hcl").write_text('run "plan" {\n  command = plan\n}\n')
        peers = {"plan": [options.terraform, "plan"], "test": [options.terraform, "test"], "tflint": [options.tflint]}
        yield from _beside_peers(folder, peers, options)


def edits(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    yield from editing.keystrokes(options.stack) if options.stack else ()


def callers(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    return shared_module.requests(scratch / "callers")


def endurance(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    yield from editing.endurance(options.stack, options.edits) if options.stack else ()


def monorepo(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    folder = scratch / "monorepo"
    generated.monorepo(folder, 500)
    files = len(list(folder.rglob("*.tf")))
    yield (
        f"`tfkeys check` on 500 roots and {files:,} files",
        f"{measure(CHECK, folder, 1, [0])} in each process",
    )
    yield from editing.in_monorepo(folder)


def scaling(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    shapes = {
        "sites": (generated.many_sites, 900),
        "instances": (generated.many_instances, 500),
        "module depth": (generated.deep_modules, 15),
    }
    for name, (generate, size) in shapes.items():
        costs = []
        for factor in (1, 10):
            generate(folder := scratch / f"{name}-{factor}", size * factor)
            # Failing on information makes sure that no limit cut the work short.
            costs.append(measure([*CHECK, "--fail-on", "information"], folder, options.runs, [0]))
        small, large = costs
        slower, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
        ratios = f"{slower:.1f} times the time, {larger:.1f} times the memory"
        yield f"{name}, from {size:,} to {10 * size:,}", f"{small.seconds:.2f} s to {large.seconds:.2f} s: {ratios}"


_PARTS: dict[str, Callable[[argparse.Namespace, Path], Iterator[Row]]] = {
    part.__name__: part
    for part in (
        edits,
        callers,
        cold,
        monorepo,
        changes.changes,
        *cliffs.PARTS,
        scaling,
        *growth.PARTS,
        endurance,
    )
}


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument(
        "--stack", type=path, help='a root that calls the EKS module as "eks", with its modules installed'
    )
    parser.add_argument("--sites", type=path, help="a root with many sites that plans without a cloud")
    parser.add_argument("--fabric", type=path, help="a checkout of GoogleCloudPlatform/cloud-foundation-fabric")
    parser.add_argument("--repository", type=path, action="append", help="a checkout to run `check` and `fix` on")
    parser.add_argument("--terraform", default=shutil.which("terraform"))
    parser.add_argument("--tflint", default=shutil.which("tflint"))
    parser.add_argument("--plugins", type=path, help="a provider mirror for `terraform init`")
    parser.add_argument("--runs", type=int, default=3, help="how many runs a whole process's median is taken over")
    parser.add_argument("--edits", type=int, default=5000, help="how many edits the endurance part makes")
    parser.add_argument("--only", action="append", choices=list(_PARTS))
    options = parser.parse_args()
    print("| Work | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or _PARTS:
            for work, result in _PARTS[name](options, Path(scratch).resolve()):
                print(f"| {work} | {result} |", flush=True)


if __name__ == "__main__":
    main()
