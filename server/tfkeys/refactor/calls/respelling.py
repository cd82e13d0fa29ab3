"""Reading another expression in place of an unknown attribute, through a local that says why."""

from collections.abc import Callable

from tfkeys.config.addresses import Address, AddressKind, local_address
from tfkeys.refactor.calls.additions import Additions
from tfkeys.refactor.calls.sources import Read
from tfkeys.refactor.snippets import singular, unused_name

# Gives the new expression, from the text of the object that has the attribute.
Spelling = Callable[[str], str]


def respell(read: Read, spelling: Spelling, why: str, additions: Additions) -> None:
    """`why` is the local's comment, with `{}` for the attribute."""
    holder, attribute = read.holder, read.step.name
    address, block = holder.target_address, holder.target_block
    repeats = [name for name in ("count", "for_each") if block and name in block.attributes]
    if (
        not (address and block and address.kind in (AddressKind.RESOURCE, AddressKind.MODULE))
        or len(holder.rest) + bool(read.splat) != len(repeats)
        or any("enabled" in it.attributes for it in block.nested("lifecycle"))
    ):
        additions.replace(read.written, _inline(read, spelling))
        return
    # The local has the block's own shape, so that it is there whichever instances are.
    item = singular(address.type or "instance")
    if not repeats:
        value = spelling(str(address))
    elif repeats == ["count"]:
        value = f"[for {item} in {address} : {spelling(item)}]"
    else:
        key = unused_name("key", item)
        value = f"{{ for {key}, {item} in {address} : {key} => {spelling(item)} }}"
    wanted = local_address(_local_name(address, attribute) + "s" * len(repeats))
    local = additions.unused(holder.scope.module, wanted, f"{address}.{attribute}")
    comment = why.format(f"each {attribute} of {address}" if repeats else f"{address}.{attribute}")
    text = f"locals {{\n  # {comment}\n  {local.name} = {value}\n}}"
    additions.declare(holder.scope.module, local, block, text)
    additions.replace(read.written, f"{local}{holder.text[holder.head.end - holder.node.start :]}")


def _inline(read: Read, spelling: Spelling) -> str:
    if read.splat:
        item = unused_name("item", read.cursor.attribute.text)
        return f"[for {item} in {read.holder.text} : {spelling(item)}]"
    return spelling(read.holder.text)


def _local_name(address: Address, attribute: str) -> str:
    """`ingress_policy_arn` for `aws_iam_policy.ingress.arn`."""
    label = "" if address.type and address.name in ("this", "default", "main") else address.name
    words = f"{label}_{address.type.rpartition('_')[2]}_{attribute}".replace("-", "_").split("_")
    return "_".join(dict.fromkeys(filter(None, words)))
