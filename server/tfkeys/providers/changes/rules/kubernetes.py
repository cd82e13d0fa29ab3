"""The arguments of the kubernetes provider that replace a resource for some values only."""

from decimal import Decimal

from tfkeys.providers.changes.rules.edit import ArgumentEdit, ChangeRule, always
from tfkeys.providers.changes.spellings import SPELLINGS


def _while_immutable(edit: ArgumentEdit) -> bool:
    return bool(edit.before("immutable"))


def _when_storage_shrinks(edit: ArgumentEdit) -> bool:
    old, new = (Decimal(SPELLINGS["quantity"](requests["storage"])) for requests in (edit.old, edit.new))
    return new < old


def _when_it_names_another_object(edit: ArgumentEdit) -> bool | None:
    """Return True if a manifest gets another API version, kind, name or namespace, which replaces it. Otherwise None.

    The cluster's own schemas decide whether any other change of a manifest can be made in place.
    """
    old, new = (
        (manifest["apiVersion"], manifest["kind"], manifest["metadata"]["name"], manifest["metadata"].get("namespace"))
        for manifest in (edit.old, edit.new)
    )
    return True if old != new else None


_BY_KIND: dict[str, dict[str, ChangeRule]] = {
    "config_map": dict.fromkeys(("data", "binary_data", "immutable"), _while_immutable),
    "secret": dict.fromkeys(("data", "binary_data", "immutable"), _while_immutable),
    "persistent_volume": {"spec.persistent_volume_source": always},
    "persistent_volume_claim": {"spec.resources.limits": always, "spec.resources.requests": _when_storage_shrinks},
}
RULES: dict[str, dict[str, ChangeRule]] = {
    "kubernetes_manifest": {"manifest": _when_it_names_another_object},
    **{f"kubernetes_{kind}{suffix}": rules for kind, rules in _BY_KIND.items() for suffix in ("", "_v1")},
}
