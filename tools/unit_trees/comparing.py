"""What tfkeys says that Terragrunt hands to Terraform, and where the real one differs."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tfkeys.deployments.options import Options
from tfkeys.deployments.unit_modules import unit_module
from tfkeys.deployments.workspace import Workspace
from tfkeys.terragrunt.delivery import received
from tfkeys.terragrunt.environment import revealed
from tfkeys.terragrunt.generated.blocks import SIGNATURE, Generated
from tfkeys.values.value import Value
from tools.unit_trees.real import Handed
from tools.unit_trees.trees import Tree

_ANYTHING = "(?s:.*)"
# Terragrunt's words when a deep include merges a list with something else. tfkeys does not look for that.
_UNREPORTED = "cannot append two slices with different type"


class Prediction(NamedTuple):
    # The text of each input. None where it is opaque.
    inputs: dict[str, str | None]
    # For each Terraform file, a pattern for its text without white space. An opaque piece matches anything.
    files: dict[str, str]
    # Why Terragrunt would refuse the unit.
    faults: list[str]


def predicted(tree: Tree, top: Path) -> Prediction:
    snapshot = Workspace([str(top)], Options(process_environment=tree.process)).snapshot
    deployments = (deployment for root in snapshot.roots for deployment in snapshot.deployments(root))
    [deployment] = (each for each in deployments if Path(each.unit).parent == top / tree.unit)
    unit = snapshot.unit_of(deployment)
    assert unit is not None
    module = unit_module(snapshot.files, unit, deployment.root)
    inputs = {name: _text(given.value) for name, given in unit.inputs.named.items() if not given.value.is_null}
    files = {name: re.escape(_squeezed(Path(path).read_text())) for name, path in module.written.items()}
    files |= {name: _pattern(file) for name, file in module.generated.items()}
    return Prediction(inputs, files, [fault.message for fault in (*unit.faults, *module.conflicts)])


def _text(value: Value) -> str | None:
    text = received(revealed(value), parses_text=False)
    return text.data if isinstance(text, Value) and isinstance(text.data, str) else None


def _pattern(file: Generated) -> str:
    text = "".join(
        _ANYTHING if piece.lacks and not piece.text else re.escape(_squeezed(piece.text)) for piece in file.pieces
    )
    if any(piece.is_json_value for piece in file.pieces):
        text = text.replace(f'"{_ANYTHING}"', _ANYTHING)
    # Of a backend, tfkeys writes only the type.
    text = text.replace(r"\{\}", rf"\{{{_ANYTHING}\}}") if file.label == "remote_state" else text
    return f"(?:#{re.escape(_squeezed(SIGNATURE))})?{text}"


def _squeezed(text: str) -> str:
    """Terragrunt formats what it generates, so white space is not compared."""
    return "".join(text.split())


def differences(prediction: Prediction, real: Handed | str, totals: Counter[str]) -> list[str]:
    """Also counts, in `totals`, what was compared."""
    if isinstance(real, str):
        totals["trees that Terragrunt refuses"] += 1
        if _UNREPORTED in real and not prediction.faults:
            totals["trees that Terragrunt refuses for a deep merge of a list, which tfkeys does not report"] += 1
            return []
        return [] if prediction.faults else [f"only Terragrunt refuses it: {' '.join(real.split())[-400:]}"]
    found = [f"only tfkeys refuses it: {fault}" for fault in prediction.faults]
    for kind, ours, theirs in (("input", prediction.inputs, real.inputs), ("file", prediction.files, real.files)):
        found += [f"only one of the two has the {kind} {name}" for name in sorted(ours.keys() ^ theirs.keys())]
    for name in sorted(prediction.inputs.keys() & real.inputs.keys()):
        text = prediction.inputs[name]
        totals["inputs that are opaque" if text is None else "inputs compared"] += 1
        if text not in (None, real.inputs[name]):
            found.append(f"the input {name} is {real.inputs[name]!r}, and not {text!r}")
    for name in sorted(prediction.files.keys() & real.files.keys()):
        pattern = prediction.files[name]
        kind = "generated files" if pattern.startswith("(?:#") else "copied files"
        totals[f"{kind} compared {'around opaque parts' if _ANYTHING in pattern else 'in full'}"] += 1
        if not re.fullmatch(pattern, _squeezed(real.files[name])):
            found.append(f"{name} is {real.files[name]!r}, which does not match {pattern!r}")
    return found
