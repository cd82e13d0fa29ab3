"""Having the engine and tfkeys judge mutants: a root by itself, or many modules under one root."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tfkeys.rules.rule import ERROR
from tools.differential.engine import EngineError, RealEngine
from tools.differential.mutants.mutations import Mutant
from tools.differential.mutants.verdicts import Complaint, Trial
from tools.differential.prediction import findings_in

_INIT_ERROR = re.compile(r"^Error: (.*?)(?=^Error: |^Warning: |\Z)", re.MULTILINE | re.DOTALL)
_INIT_PLACE = re.compile(r"^  on (\S+) line (\d+)", re.MULTILINE)
_MODULE_NAME = re.compile(r"\bmutant\d+")


def try_root(engine: RealEngine, mutant: Mutant) -> Trial:
    with TemporaryDirectory(prefix="tfkeys-mutant-") as folder:
        root = Path(folder).resolve()
        _write(root, mutant.files)
        in_validation = _init(engine, root) or _validate(engine, root)
        reported = _reported(engine, root)
        return Trial(mutant, in_validation, _plan(engine, root) if reported and not in_validation else [], reported)


def try_modules(engine: RealEngine, provider_block: str, mutants: Sequence[Mutant]) -> Iterator[Trial]:
    """Each mutant is a module of one file, so that a large provider starts only a few times for them all."""
    by_name = {f"mutant{number}": mutant for number, mutant in enumerate(mutants)}
    with TemporaryDirectory(prefix="tfkeys-mutants-") as folder:
        root = Path(folder).resolve()
        calls = "".join(f'module "{name}" {{ source = "./{name}" }}\n' for name in by_name)
        _write(root, {"provider.tf": provider_block, "main.tf": calls, **{f"{name}/main.tf": "" for name in by_name}})
        if complaints := _init(engine, root):
            raise EngineError(complaints[0].message)
        reported = {name: _reported_alone(engine, root, name, mutant) for name, mutant in by_name.items()}
        in_validation = _until_none_fails(engine, root, by_name, is_planned=False)
        suspects = {name: mutant for name, mutant in by_name.items() if reported[name] and name not in in_validation}
        in_plan = _until_none_fails(engine, root, suspects, is_planned=True)
    for name, mutant in by_name.items():
        yield Trial(mutant, in_validation.get(name, []), in_plan.get(name, []), reported[name])


def _until_none_fails(
    engine: RealEngine, root: Path, mutants: Mapping[str, Mutant], is_planned: bool
) -> dict[str, list[Complaint]]:
    """An error of an early phase hides the other modules' later ones, so each run empties the modules that failed."""
    found: dict[str, list[Complaint]] = {}
    while waiting := mutants.keys() - found.keys():
        for file in root.glob("mutant*/main.tf"):
            name = file.parent.name
            file.write_text(mutants[name].files["main.tf"] if name in waiting else "", encoding="utf-8")
        complaints = _plan(engine, root) if is_planned else _validate(engine, root)
        if not complaints:
            break
        for complaint in complaints:
            # The root's `main.tf` has one call on each line.
            place = f"mutant{complaint.line - 1}" if complaint.file == "main.tf" else complaint.file
            named = _MODULE_NAME.search(f"{place} {complaint.message}")
            if named is None or named[0] not in waiting:
                raise EngineError(f"this error belongs to no mutant: {complaint}")
            found.setdefault(named[0], []).append(_inside(named[0], complaint))
    return found


def _reported_alone(engine: RealEngine, batch: Path, name: str, mutant: Mutant) -> list[Complaint]:
    """What tfkeys says of a root that calls only this mutant."""
    files = {shared: (batch / shared).read_text("utf-8") for shared in ("provider.tf", ".terraform.lock.hcl")}
    files |= {"main.tf": f'module "{name}" {{ source = "./{name}" }}\n', f"{name}/main.tf": mutant.files["main.tf"]}
    with TemporaryDirectory(prefix="tfkeys-mutant-") as folder:
        root = Path(folder).resolve()
        _write(root, files)
        return [_inside(name, complaint) for complaint in _reported(engine, root)]


def _inside(module: str, complaint: Complaint) -> Complaint:
    """With its path from the module's folder. The place of an error in the call is left out."""
    is_inside = complaint.file.startswith(f"{module}/")
    return complaint._replace(file=complaint.file.removeprefix(f"{module}/") if is_inside else "")


def _write(root: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def _reported(engine: RealEngine, root: Path) -> list[Complaint]:
    return [
        Complaint(os.path.relpath(location.path, root), location.line, f"{finding.code}: {finding.message}")
        for finding in findings_in(root, engine.release)
        if finding.severity == ERROR
        for location in dict.fromkeys((finding.site, finding.blame, *(step.location for step in finding.trace[-2:])))
    ]


def _init(engine: RealEngine, root: Path) -> list[Complaint]:
    done = engine.run(root, "init", "-input=false", "-no-color", f"-plugin-dir={engine.plugins}")
    complaints = []
    for text in _INIT_ERROR.findall(done.stderr):
        place = _INIT_PLACE.search(text)
        complaints.append(Complaint(place[1] if place else "", int(place[2]) if place else 0, " ".join(text.split())))
    if done.returncode and not complaints:
        return [Complaint("", 0, done.stderr[:500])]
    # `init` may open with a general remark that has no place.
    return [complaint for complaint in complaints if complaint.file] or complaints


def _validate(engine: RealEngine, root: Path) -> list[Complaint]:
    done = engine.run(root, "validate", "-json")
    if not done.stdout.startswith("{"):
        raise EngineError(done.stderr[:2000])
    return _errors(json.loads(done.stdout)["diagnostics"])


def _plan(engine: RealEngine, root: Path) -> list[Complaint]:
    done = engine.run(root, "plan", "-json", "-input=false", "-lock=false")
    messages = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    return _errors([message["diagnostic"] for message in messages if "diagnostic" in message])


def _errors(diagnostics: Sequence[Mapping[str, Any]]) -> list[Complaint]:
    # Terraform gives the address of a block only with what that block's provider has said.
    return [
        Complaint(
            found["range"]["filename"] if "range" in found else "",
            found["range"]["start"]["line"] if "range" in found else 0,
            f"{found['summary']}: {found['detail']}",
            is_from_a_provider="address" in found,
        )
        for found in diagnostics
        if found["severity"] == "error"
    ]
