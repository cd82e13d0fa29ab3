"""Reads the deployed instances from a Terraform state. A state holds secrets, so its values are never shown."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tfkeys.config.addresses import InstanceAddress, parse_address

# The attributes of each resource instance.
State = dict[InstanceAddress, dict[str, Any]]


class Recorded(dict[str, Any]):
    """The attributes that a state records for one instance, with details such as whether it is tainted."""

    def __init__(
        self,
        attributes: dict[str, Any],
        is_tainted: bool,
        provider_alias: str | None = None,
        types: dict[str, Any] | None = None,
        sensitive: frozenset[str] | None = None,
    ) -> None:
        super().__init__(attributes)
        self.is_tainted = is_tainted
        # Empty for the default configuration. None if the state does not say, as `show -json` does not.
        self.provider_alias = provider_alias
        # Of the attributes that take any type, as JSON such as ["list", "string"].
        self.types = types or {}
        # The attributes that have a sensitive part. None if the state does not say.
        self.sensitive = sensitive


def parse_state(text: str) -> State:
    """Parse `terraform.tfstate`, or the output of `state pull` or `show -json`, into each instance's attributes.

    Raises ValueError for anything else. The message quotes nothing from the text.
    """
    try:
        document = json.loads(text, parse_float=Decimal)
        if "format_version" in document:
            return dict(_shown(_root_module_shown_in(document)))
        if "encrypted_data" in document:
            raise ValueError("it is encrypted; pass the output of `tofu state pull`")
        if document["version"] != 4:
            raise ValueError("only version 4 of the state format, from Terraform 0.12 on, can be read")
        return dict(_stored(document["resources"]))
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON (line {error.lineno})" if text.strip() else "it is empty") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is neither a state file nor the output of `terraform show -json`") from None


def _root_module_shown_in(document: dict[str, Any]) -> dict[str, Any]:
    """Return the root module of the state in `terraform show -json` output.

    The JSON of other commands has a `format_version` too. It raises an error here, so as not to pass for an empty
    state.
    """
    if document.keys() == {"format_version"}:
        raise ValueError(
            "it lists no state, as `show -json` does in a folder that has none; "
            "if nothing is deployed, use --not-deployed in its place"
        )
    if "planned_values" in document and "prior_state" not in document:
        return {}
    root_module: dict[str, Any] = document.get("prior_state", document)["values"]["root_module"]
    return root_module


def _stored(resources: list[dict[str, Any]]) -> Iterator[tuple[InstanceAddress, dict[str, Any]]]:
    for resource in resources:
        parts = [resource.get("module"), resource["mode"] == "data" and "data", resource["type"], resource["name"]]
        address = _address(".".join(filter(None, parts)))
        alias = resource["provider"].partition('"]')[2].removeprefix(".") if "provider" in resource else None
        for instance in resource["instances"]:
            if "deposed" not in instance:
                stored = instance.get("attributes", {})
                types = {name: entry["type"] for name, entry in stored.items() if _is_typed(entry)}
                attributes = {name: entry["value"] if name in types else entry for name, entry in stored.items()}
                yield (
                    address._replace(key=instance.get("index_key")),
                    Recorded(attributes, instance.get("status") == "tainted", alias, types, _sensitive_in(instance)),
                )


def _sensitive_in(instance: dict[str, Any]) -> frozenset[str] | None:
    paths = instance.get("sensitive_attributes")
    return None if paths is None else frozenset(path[0]["value"] for path in paths if path)


def _is_typed(value: Any) -> bool:
    """Return whether a state's attribute is wrapped as `{"value": ..., "type": ...}`, as attributes of no fixed type
    are.

    A plain map may have the same two keys, so the type must look like one.
    """
    if not (isinstance(value, dict) and value.keys() == {"value", "type"}):
        return False
    return isinstance(value["type"], list) or value["type"] in ("string", "number", "bool", "dynamic")


def _shown(module: dict[str, Any]) -> Iterator[tuple[InstanceAddress, dict[str, Any]]]:
    for resource in module.get("resources", []):
        if "deposed_key" not in resource:
            yield _address(resource["address"]), Recorded(resource.get("values", {}), bool(resource.get("tainted")))
    for child in module.get("child_modules", []):
        yield from _shown(child)


def _address(text: str) -> InstanceAddress:
    if (address := parse_address(text)) is None:
        raise ValueError("it lists a resource whose address is not valid")
    return address
