"""A random repository: one failing site, its callers, and the several ways in which it is deployed."""

import json
import os
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from random import Random

from tools.fix_fuzzer.sites import ORIGINS, generate_site

BACKEND_FILE = "backend.tf"
_BACKEND = 'terraform {\n  backend "s3" {}\n}\n'
_NULL_BECOMES_EMPTY = '  default = ""\n  nullable = false\n'
# Each root variable's type and default, and the other values that a deployment may give it.
_VARIABLES: dict[str, tuple[str, object, tuple[object, ...]]] = {
    "enabled": ("bool", True, (False,)),
    "size": ("number", 2, (0, 1, 3)),
    "label": ("string", "dev", ("prod", "fixed", "a")),
    "team": ("string", "web", ("dev", "prod")),
    "extra": ("list(string)", [], (["id-1"], ["a", "id-1", "id-1"])),
    "zones": ("list(string)", ["a", "b"], (["b", "a", "c"], ["a", "b", "a"], ["c", "b", "a"])),
    "services": ("map(string)", {"api": "a", "cron": "b"}, ({}, {"api": "b"}, {"api": "a", "admin": "a", "cron": "b"})),
}


# Some stacks have a local with a literal in place of one of these variables. A later edit gives it this value.
LATER_VALUES: dict[str, object] = {"enabled": False, "size": 3, "label": "web", "zones": ["c", "a", "b", "a"]}
PROVISIONER = '  provisioner "local-exec" {\n    command = "true"\n  }\n'


class StateIs(Enum):
    # Beside the root, where the local backend keeps it.
    LOCAL = auto()
    # In a remote backend, and passed to tfkeys with --state.
    GIVEN = auto()
    # In a remote backend, and not passed.
    HIDDEN = auto()
    # Nothing in the repository tells of this deployment. Its addresses may change, and its arguments may not.
    UNSEEN = auto()


@dataclass(frozen=True)
class Deployment:
    root: str
    state: StateIs
    # The WHO of `--state WHO=FILE`.
    who: str = ""
    workspace: str = "default"
    # A var file or a terragrunt.hcl. It is read again after the fix, which may have edited it.
    inputs_file: str = ""
    # Inputs that are in no file, as from TF_VAR_name.
    other_inputs: str = ""


@dataclass
class Stack:
    seed: int
    files: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    deployments: list[Deployment] = field(default_factory=list)
    # What `tfkeys fix` is asked about.
    paths: tuple[str, ...] = (".",)

    def lay_out(self, top: Path) -> None:
        (top / ".git").mkdir(parents=True)
        for name in self.files | self.links:
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            if name in self.links:
                (top / name).symlink_to(os.path.relpath(top / self.links[name], (top / name).parent))
            else:
                (top / name).write_text(self.files[name], encoding="utf-8")


def generate_stack(seed: int) -> Stack:
    return _Builder(seed).build()


class _Builder:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._stack = Stack(seed)
        self._site = generate_site(self._random)
        if self._random.random() < 0.15:
            trigger = self._random.choice(("", "  triggers_replace = each.key\n", "  triggers_replace = each.key\n"))
            header = r'(resource "terraform_data" "it" \{\n  for_each = .*\n)'
            self._site = self._site._replace(blocks=re.sub(header, rf"\1{trigger}{PROVISIONER}", self._site.blocks))
        self._variables: list[str] = []

    def build(self) -> Stack:
        random, stack = self._random, self._stack
        in_module = self._site.type == "string" or random.random() < (0.1 if self._site.type == "any" else 0.45)
        stack.files["app/main.tf"] = self._root(self._calls() if in_module else self._inline())
        random.choice((self._alone, self._workspaces, self._environments, self._var_files, self._linked))()
        if in_module and random.random() < 0.5:
            random.choice((self._other_root, self._other_root, self._terragrunt_unit))()
        if self._variables:
            stack.deployments.append(Deployment("app", StateIs.UNSEEN, other_inputs=self._inputs()))
        if random.random() < 0.15:
            stack.paths = ("app", "modules") if in_module else ("app",)
        return stack

    def _inline(self) -> str:
        if self._random.random() < 0.5:
            blocks = self._site.blocks.replace("var.given", "local.given")
            return f"locals {{\n  given = {self._site.value}\n}}\n\n{blocks}"
        return self._site.blocks.replace("var.given", self._site.value)

    def _calls(self) -> str:
        random, site = self._random, self._site
        fallback = random.choice(("", "", _NULL_BECOMES_EMPTY)) if site.type == "string" else ""
        declaration = f'variable "given" {{\n  type = {site.type}\n{fallback}}}'
        self._stack.files["modules/it/main.tf"] = f"{declaration}\n\n{site.blocks}\n"
        repeats = ("count = var.enabled ? 1 : 0", 'for_each = toset(["x", "y"])')
        calls = [_call("first", "../modules/it", site.value, random.choice(("", "", "", *repeats)))]
        if random.random() < 0.4:
            switches = ("", "count = var.enabled ? 0 : 1", 'count = terraform.workspace == "prod" ? 1 : 0')
            value = random.choice((site.value, *site.literals))
            calls.append(_call("second", "../modules/it", value, random.choice(switches)))
        return "\n\n".join(calls)

    def _root(self, body: str) -> str:
        origins = [
            f'resource "terraform_data" "{name}" {{\n  {arguments}\n}}'
            for name, arguments in ORIGINS.items()
            if re.search(rf"terraform_data\.{name}\b", body)
        ]
        code = "\n\n".join([*origins, body])
        for name in LATER_VALUES:
            if f"var.{name}" in code and self._random.random() < 0.4:
                code = code.replace(f"var.{name}", f"local.{name}_here")
                code = f"locals {{\n  {name}_here = {json.dumps(_VARIABLES[name][1])}\n}}\n\n{code}"
        self._variables = [name for name in _VARIABLES if f"var.{name}" in code]
        variables = [
            f'variable "{name}" {{\n  type = {_VARIABLES[name][0]}\n  default = {json.dumps(_VARIABLES[name][1])}\n}}'
            for name in self._variables
        ]
        return "\n\n".join([*variables, code]) + "\n"

    def _inputs(self) -> str:
        chosen = [name for name in self._variables if self._random.random() < 0.8]
        return "".join(f"{name} = {json.dumps(self._random.choice(_VARIABLES[name][2]))}\n" for name in chosen)

    def _remote(self, root: str, who: str, workspace: str = "default", inputs_file: str = "") -> None:
        self._stack.files[f"{root}/{BACKEND_FILE}"] = _BACKEND
        state = StateIs.HIDDEN if self._random.random() < 0.12 else StateIs.GIVEN
        self._stack.deployments.append(Deployment(root, state, who, workspace, inputs_file))

    def _alone(self) -> None:
        if self._random.random() < 0.5:
            self._remote("app", "app")
        else:
            self._stack.deployments.append(Deployment("app", StateIs.LOCAL))

    def _workspaces(self) -> None:
        self._stack.deployments += [Deployment("app", StateIs.LOCAL, workspace=name) for name in ("default", "prod")]

    def _environments(self) -> None:
        settings = ""
        for name in ("prod", "staging"):
            self._stack.files[f"app/envs/{name}.tfvars"] = self._inputs()
            settings += f'[environments.{name}]\nvar-files = ["envs/{name}.tfvars"]\n'
            self._remote("app", self._random.choice((name, f"app:{name}")), inputs_file=f"app/envs/{name}.tfvars")
        self._stack.files[".tfkeys.toml"] = settings

    def _var_files(self) -> None:
        self._remote("app", self._random.choice(("app", "app:default", "app:default")))
        if inputs := self._inputs():
            self._stack.files["app/prod.tfvars"] = inputs
            self._remote("app", "app:prod", inputs_file="app/prod.tfvars")

    def _linked(self) -> None:
        self._stack.links["dev/main.tf"] = "app/main.tf"
        if self._random.random() < 0.85:
            self._stack.files |= {f"{root}/versions.tf": "terraform {}\n" for root in ("app", "dev")}
        self._stack.files["dev/terraform.tfvars"] = self._inputs()
        self._stack.deployments += [
            Deployment("app", StateIs.LOCAL),
            Deployment("dev", StateIs.LOCAL, inputs_file="dev/terraform.tfvars"),
        ]

    def _other_root(self) -> None:
        random, files = self._random, self._stack.files
        root = random.choice(("other", "other", "excluded", "ignored"))
        if root == "excluded":
            files[".tfkeys.toml"] = 'exclude = ["excluded/"]\n' + files.get(".tfkeys.toml", "")
        files[".gitignore"] = "ignored/\n"
        literal, inputs_file = random.choice(self._site.literals), ""
        files[f"{root}/main.tf"] = _call("it", "../modules/it", literal, "") + "\n"
        if random.random() < 0.3:
            inputs_file = f"{root}/terraform.tfvars"
            files[inputs_file] = f"given = {literal}\n"
            call = _call("it", "../modules/it", "var.given", "")
            files[f"{root}/main.tf"] = f'variable "given" {{\n  type = {self._site.type}\n}}\n\n{call}\n'
        if random.random() < 0.5:
            self._remote(root, root, inputs_file=inputs_file)
        else:
            self._stack.deployments.append(Deployment(root, StateIs.LOCAL, inputs_file=inputs_file))

    def _terragrunt_unit(self) -> None:
        inputs = f"inputs = {{\n  given = {self._random.choice(self._site.literals)}\n}}\n"
        self._stack.files["live/terragrunt.hcl"] = f'terraform {{\n  source = "../modules//it"\n}}\n\n{inputs}'
        state = self._random.choice((StateIs.HIDDEN, StateIs.GIVEN))
        self._stack.deployments.append(Deployment("modules/it", state, "live", inputs_file="live/terragrunt.hcl"))


def _call(name: str, source: str, value: str, repetition: str) -> str:
    lines = filter(None, (f'source = "{source}"', repetition, f"given = {value}"))
    return f'module "{name}" {{\n' + "".join(f"  {line}\n" for line in lines) + "}"
