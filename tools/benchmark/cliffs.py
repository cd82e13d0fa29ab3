"""Work that once took many times as long as its size explains. Each figure is CPU time, of all processes together."""

import argparse
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from tools.benchmark.changes import DIFF, commit
from tools.benchmark.editing import Row
from tools.benchmark.processes import CHECK, TFKEYS, measure

_MODULE = """\
variable "name" {}
resource "random_id" "suffix" {
  byte_length = 4
}
resource "aws_s3_bucket" "this" {
  bucket = "${var.name}-${random_id.suffix.hex}"
}
"""


def _write(folder: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _changed(folder: Path, deployed: Mapping[str, str], edited: str) -> Path:
    """A repository whose last commit has the deployed files, and whose `main.tf` has been edited since."""
    _write(folder, deployed)
    commit(folder)
    _write(folder, {"main.tf": edited})
    return folder


def _names(amount: int, prefix: str = "name") -> str:
    return json.dumps([f"{prefix}{number}" for number in range(amount)])


def _pairing(folder: Path, amount: int) -> Path:
    call = f'locals {{\n  names = {_names(amount)}\n}}\nmodule "bucket" {{\n  source = "./bucket"\n  %s\n}}\n'
    counted = call % "count = length(local.names)\n  name = local.names[count.index]"
    keyed = call % "for_each = toset(local.names)\n  name = each.key"
    return _changed(folder, {"bucket/main.tf": _MODULE, "main.tf": counted}, keyed)


def _environments(folder: Path, amount: int) -> Path:
    text = 'variable "names" {}\nresource "terraform_data" "old" {\n  for_each = toset(var.names)\n}\n'
    texts = {f"envs/e{number}.tfvars": f'names = ["a{number}"]\n' for number in range(amount)}
    texts |= {".tfkeys.toml": '[environments.all]\nvar-files = ["envs/*.tfvars"]\n', "main.tf": text}
    return _changed(folder, texts, text.replace('"old"', '"new"'))


def _new_keys(folder: Path, amount: int) -> Path:
    text = 'resource "terraform_data" "each" {\n  for_each = toset(%s)\n  input = each.key\n}\n'
    return _changed(folder, {"main.tf": text % _names(amount, "old")}, text % _names(amount, "new"))


def cliffs(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    errors = "".join(f'output "o{number}" {{\n  value = local.sizes["k{number}"]\n}}\n' for number in range(300))
    errors += "locals {\n  sizes = {}\n}\n"
    folder = _changed(scratch / "old-errors", {"main.tf": errors}, errors + 'resource "terraform_data" "new" {}\n')
    plain, on_base = (measure(command, folder, options.runs).cpu for command in (CHECK, [*CHECK, "--base=HEAD"]))
    yield "`check --base` with 300 existing errors, and plain `check`", f"{on_base:.2f} s and {plain:.2f} s of CPU"
    shapes = [(_pairing, 300, "module instances to pair"), (_environments, 500, "environments")]
    for make, amount, what in [*shapes, (_new_keys, 1500, "new keys")]:
        sizes = amount // 5, amount
        small, large = (measure(DIFF, make(scratch / f"{what} {size}", size), options.runs).cpu for size in sizes)
        yield f"`diff` with {sizes[0]:,} {what}, and with {amount:,}", f"{small:.2f} s and {large:.2f} s of CPU"


def repositories(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    for repository in options.repository or ():
        copy = Path(shutil.copytree(repository, scratch / "repositories" / repository.name, symlinks=True))
        for command in (["check"], ["fix", "--unsafe", "--not-deployed", "--diff"]):
            cost = measure([*TFKEYS, *command], copy, options.runs, [0, 1, 3])
            yield f"`{command[0]}` on {repository.name}", f"{cost.cpu:.2f} s of CPU, {cost.megabytes:.0f} MB"


PARTS = (cliffs, repositories)
