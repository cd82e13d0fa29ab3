"""The code is edited again after the fix. The same edit must then do the same to the fixed and the unfixed stack."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tools.differential.engine import RealEngine
from tools.fix_fuzzer.harness import Harness, Member, state_of
from tools.fix_fuzzer.sites import ORIGINS
from tools.fix_fuzzer.stacks import LATER_VALUES, PROVISIONER

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def edited_later(text: str) -> str:
    """Gives the locals other values, and replaces the origins `a` and `net`."""
    for name, value in LATER_VALUES.items():
        text = re.sub(rf"^(  {name}_here +)= .*$", rf"\1= {json.dumps(value)}", text, flags=re.MULTILINE)
    return re.sub(r'(resource "terraform_data" "(?:a|net)" \{\n)', r'\1  triggers_replace = "later"\n', text)


def later_harms(
    engine: RealEngine,
    scratch: Path,
    fixed: Mapping[str, Member],
    unfixed: Mapping[str, Member],
    state: Mapping[str, Any],
) -> Iterator[tuple[str, str]]:
    """Each deployment that ends up otherwise than it would have without the fix, with the difference."""
    outcomes, harnesses = [], []
    for label, members in (("later-unfixed", unfixed), ("later-fixed", fixed)):
        harness = Harness(engine, scratch / label, members)
        harness.start_from(state)
        if members is fixed:
            # The moved blocks must be applied first, since -target refuses to leave a move out.
            harness.apply()
        before = harness.state()
        harness.edit(edited_later)
        harness.deploy()
        after = harness.state()
        outcomes.append({name: _outcome(name, members[name], before, after) for name in harness.names})
        harnesses.append(harness)
    for name, expected in outcomes[0].items():
        if name in harnesses[1].errors:
            yield name, f"after a later edit, only the fixed code fails: {harnesses[1].errors[name]}"
        elif (found := outcomes[1][name]) != expected:
            yield name, f"after a later edit, it lacks {list(expected - found)} and has {list(found - expected)}"


def _outcome(name: str, member: Member, before: Mapping[str, Any], after: Mapping[str, Any]) -> Counter[str]:
    """What is deployed, whatever its keys and ids, and how often a provisioner ran."""
    instances = list(_instances(state_of(name, after)))
    # The two stacks get different random ids, so each id is replaced by the name of its origin.
    origins = {values["id"]: f"<{block}[{key}]>" for block, key, values in instances if block in ORIGINS}
    found = Counter(
        f"{block} = {_plain((values['input'] or {}).get('value'), origins)}" for block, _, values in instances
    )
    for output, value in after["outputs"].get(name, {}).get("value", {}).items():
        found[f"output {output} = {_plain(value, origins)}"] += 1
    if any(PROVISIONER in file.read_text(encoding="utf-8") for file in member.top.rglob("*.tf")):
        old_ids = {values["id"] for _, _, values in _instances(state_of(name, before))}
        found["a run of the provisioner"] = sum(
            block == "it" and values["id"] not in old_ids for block, _, values in instances
        )
    return +found


def _instances(state: Mapping[str, Any]) -> Iterator[tuple[str, object, dict[str, Any]]]:
    for resource in state["resources"]:
        for instance in resource["instances"]:
            yield resource["name"], instance.get("index_key"), instance["attributes"]


def _plain(value: object, origins: Mapping[str, str]) -> str:
    """Lists are sorted, since their order may follow from the random ids."""
    if isinstance(value, dict):
        value = [f"{key}: {_plain(part, origins)}" for key, part in value.items()]
    if isinstance(value, list):
        return f"[{', '.join(sorted(_plain(part, origins) for part in value))}]"
    return _ID.sub(lambda found: origins.get(found[0], "<gone>"), str(value))
