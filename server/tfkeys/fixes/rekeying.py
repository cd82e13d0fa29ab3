"""When a block's keys change, whatever used the old keys must still get them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tfkeys.config.addresses import local_address
from tfkeys.fixes.cursor import Cursor, member_uses, uses_of
from tfkeys.fixes.editing import new_block_before
from tfkeys.fixes.model import Edit
from tfkeys.fixes.project import Project
from tfkeys.planning.graph import imports_of
from tfkeys.planning.sites import Site
from tfkeys.syntax import nodes
from tfkeys.syntax.expressions import parse_expression
from tfkeys.syntax.quoting import quoted
from tfkeys.syntax.references import dotted_names


class Rekeying(NamedTuple):
    # The site's new expression, and the edits elsewhere that it needs.
    expression: str
    edits: Sequence[Edit]
    # A map from each new key to its old one, as an expression. None if it cannot be written at the site.
    former: str | None
    # The old key in terms of `each`, where that is shorter than a look-up in `former`.
    former_key: str | None = None
    # The new key of each old key that was written out, by the old key's text.
    renamed: Mapping[str, str] = {}


def rekeyed(site: Site, rekeying: Rekeying, project: Project) -> list[Edit] | None:
    """All the edits, or None if some use of the old keys cannot be rewritten."""
    module, block = site.scope.module, site.scope.module.block(site.address)
    assert block is not None
    if module.address_of(site.address) in imports_of(module.plan.root.module):
        return None
    local = f"local.{block.labels[-1]}_keys"
    is_named = (
        len(dotted_names(parse_expression(rekeying.former or ""))) == 2 == len((rekeying.former or "").split("."))
    )
    former = rekeying.former if is_named and rekeying.former else local
    edits = _uses(site, rekeying, former)
    if edits is None:
        return None
    expression = rekeying.expression
    if not is_named and any(local in edit.text for edit in edits):
        if rekeying.former is None or module.definitions.get(local_address(local[6:])):
            return None
        edits.append(new_block_before(block, f"locals {{\n  {local[6:]} = {rekeying.former}\n}}", project))
        expression = local if rekeying.former == expression else expression
    return [Cursor.of(site).becomes(expression), *rekeying.edits, *edits]


def _uses(site: Site, rekeying: Rekeying, former: str) -> list[Edit] | None:
    # Blocks with `for_each = <a block of the family>` take the new keys too.
    family, uses = [site.address], []
    for address in family:
        for use in uses_of(site.scope, address):
            user = site.scope.module.block(use.address)
            is_site = user is not None and user.attributes.get("for_each") is use.attribute
            if is_site and use.node is nodes.unwrapped(use.attribute.tree) and not use.rest:
                family += [use.address] if use.address not in family else []
            elif use.attribute.name != "depends_on" and not (is_site and not use.rest):
                uses.append(use)
    edits, untouched = [], set()
    for use in uses:
        assert isinstance(use.node, nodes.Traversal)
        step = use.rest[0] if use.rest else None
        index = use.at(step.key) if isinstance(step, nodes.Index) else None
        if index and index.text == "each.key" and use.address in family:
            untouched.add(index.span)
        elif index and index.text in rekeying.renamed:
            edits.append(index.becomes(quoted(rekeying.renamed[index.text])))
        elif use.attribute.name == "replace_triggered_by":
            if index:
                return None
        elif not use.attribute.text[: use.node.start].endswith("length(") or step:
            view = f"{{ for key, former in {former} : former => {use.target_address}[key] }}"
            edits.append(use.at(use.head).becomes(view))
    for address in family:
        keys = member_uses(site.scope, address, "each", "key")
        if keys is None:
            return None
        text = rekeying.former_key if address == site.address and rekeying.former_key else f"{former}[each.key]"
        edits += [key.becomes(text) for key in keys if key.span not in untouched]
    return edits
