"""The deployed instances that a state file lists. State holds secrets, so its values are never shown."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tfkeys.config.addresses import with_key
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.nodes import Attr, Index, Literal, Numeral, Traversal
from tfkeys.syntax.quoting import quoted

# Each resource instance's attributes, by its full address.
State = dict[str, dict[str, Any]]


def parse_state(text: str) -> State:
    """Read `terraform.tfstate`, `state pull` or `show -json`. Raises ValueError, which quotes nothing."""
    try:
        document = json.loads(text, parse_float=Decimal)
        if "format_version" in document:
            return dict(_shown(document.get("prior_state", document).get("values", {}).get("root_module", {})))
        if "encrypted_data" in document:
            raise ValueError("it is encrypted; pass the output of `tofu state pull`")
        if document["version"] != 4:
            raise ValueError("only version 4 of the state format, from Terraform 0.12 on, can be read")
        return dict(_stored(document.get("resources", [])))
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is neither a state file nor the output of `terraform show -json`") from None


def _stored(resources: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    for resource in resources:
        parts = [resource.get("module"), resource["mode"] == "data" and "data", resource["type"], resource["name"]]
        address = _normalised(".".join(filter(None, parts)))
        for instance in resource["instances"]:
            if "deposed" not in instance:
                attributes = {name: _untyped(value) for name, value in instance.get("attributes", {}).items()}
                yield with_key(address, instance.get("index_key")), attributes


def _untyped(value: Any) -> Any:
    """An attribute of no fixed type is stored beside its type."""
    return value["value"] if isinstance(value, dict) and value.keys() == {"value", "type"} else value


def _shown(module: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for resource in module.get("resources", []):
        if "deposed_key" not in resource:
            yield _normalised(resource["address"]), dict(resource.get("values", {}))
    for child in module.get("child_modules", []):
        yield from _shown(child)


def _normalised(address: str) -> str:
    """With its keys escaped the way tfkeys writes them."""
    tree = parse_expression(address) if "\\" in address else None
    if not isinstance(tree, Traversal):
        return address
    text = address[: tree.source.end]
    for step in tree.steps:
        if isinstance(step, Attr):
            text += f".{step.name}"
        elif isinstance(step, Index) and isinstance(step.key, Literal | Numeral):
            text += f"[{quoted(str(step.key.value)) if isinstance(step.key, Literal) else step.key.digits}]"
    return text
