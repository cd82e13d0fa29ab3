"""Many deployments in one run of the engine, since starting it costs more than a small stack does.

Each deployment becomes a module call with a copy of the files to itself. Its state is the part of the
harness's state under that call.
"""

import json
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tools.differential.engine import EngineCrash, RealEngine
from tools.fix_fuzzer.sites import ORIGINS
from tools.fix_fuzzer.stacks import BACKEND_FILE, Deployment

_MEMBER = re.compile(r"\bd\d+x\d+\b")


class Member(NamedTuple):
    top: Path
    deployment: Deployment


def member_name(seed: int, position: int) -> str:
    return f"d{seed}x{position}"


class Harness:
    """A member that fails is dropped, with its error in `errors`, and the command is run again without it."""

    def __init__(self, engine: RealEngine, folder: Path, members: Mapping[str, Member]) -> None:
        self._engine = engine
        self._folder = folder
        self.names = list(members)
        self.errors: dict[str, str] = {}
        folder.mkdir()
        for name, member in members.items():
            self._add(name, member)
        if members and (failed := engine.init(folder)):
            raise EngineCrash(f"init fails on {', '.join(failed)}")

    def _add(self, name: str, member: Member) -> None:
        top, deployment = member
        ignored = shutil.ignore_patterns(BACKEND_FILE, ".git", "*.tfstate*")
        for file in Path(shutil.copytree(top, self._folder / name, ignore=ignored)).rglob("*.tf"):
            text = file.read_text(encoding="utf-8")
            file.write_text(text.replace("terraform.workspace", f'"{deployment.workspace}"'), encoding="utf-8")
        inputs = (top / deployment.inputs_file).read_text(encoding="utf-8") if deployment.inputs_file else ""
        if deployment.inputs_file.endswith(".hcl"):
            inputs = inputs.partition("inputs = {")[2].rpartition("}")[0]
        call = f'module "{name}" {{\nsource = "./{name}/{deployment.root}"\n{inputs}{deployment.other_inputs}}}\n'
        output = f'output "{name}" {{\nvalue = module.{name}\n}}\n'
        (self._folder / f"{name}.tf").write_text(call + output, encoding="utf-8")

    def edit(self, change: Callable[[str], str]) -> None:
        """Changes the text of every member's files."""
        for file in self._folder.glob("d*/**/*.tf"):
            file.write_text(change(file.read_text(encoding="utf-8")), encoding="utf-8")

    def deploy(self) -> None:
        """Apply the origins first, which gets past the error, and then the rest."""
        self.apply(*(f"-target=module.{name}.terraform_data.{origin}" for name in self.names for origin in ORIGINS))
        self.apply()

    def apply(self, *options: str) -> None:
        self._run("apply", "-auto-approve", "-refresh=false", *options)

    def plan(self) -> None:
        self._run("plan", "-refresh=false", "-out=saved.plan")

    def planned_changes(self) -> dict[str, list[dict[str, Any]]]:
        """Of the last plan, for each member: what is not a no-op, as `show -json` has it."""
        found: dict[str, list[dict[str, Any]]] = {name: [] for name in self.names}
        plan = json.loads(self._engine.run(self._folder, "show", "-json", "saved.plan").stdout) if found else {}
        outputs = [{"address": f"output.{name}", "change": it} for name, it in plan.get("output_changes", {}).items()]
        for change in plan.get("resource_changes", []) + outputs:
            name = change["address"].split(".")[1]
            if name in found and change["change"]["actions"] != ["no-op"]:
                found[name].append(change)
        return found

    def state(self) -> dict[str, Any]:
        return dict(json.loads((self._folder / "terraform.tfstate").read_text(encoding="utf-8")))

    def start_from(self, state: Mapping[str, Any]) -> None:
        resources = [it for it in state["resources"] if it["module"].split(".")[1] in self.names]
        (self._folder / "terraform.tfstate").write_text(json.dumps({**state, "resources": resources}))

    def _run(self, verb: str, *options: str) -> None:
        while self.names:
            done = self._engine.run(self._folder, verb, "-json", "-input=false", *options)
            if not done.returncode:
                return
            events = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
            errors = [it["diagnostic"] for it in events if it.get("diagnostic", {}).get("severity") == "error"]
            failed = {
                match[0]: f"{error['summary']}: {error['detail']}"
                for error in errors
                if (match := _MEMBER.search(json.dumps(error))) and match[0] in self.names
            }
            if not failed:
                raise EngineCrash(done.stderr[:2000] or str(errors)[:2000])
            self.errors |= failed
            for name in failed:
                self.names.remove(name)
                (self._folder / f"{name}.tf").unlink()


def state_of(name: str, state: Mapping[str, Any]) -> dict[str, Any]:
    """One member's state, as it would be had it been deployed as a root."""
    resources = []
    for resource in state["resources"]:
        _, member, *inner = resource["module"].split(".", 2)
        if member == name:
            own = {key: value for key, value in resource.items() if key != "module"}
            resources.append(own | {"module": inner[0]} if inner else own)
    text = json.dumps({**state, "lineage": name, "outputs": {}, "resources": resources, "check_results": None})
    return dict(json.loads(text.replace(f"module.{name}.", "")))
