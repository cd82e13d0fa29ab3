"""A `depends_on` that defers a data source is removed, or narrowed to the resources that need it."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address, variable_address
from tfkeys.config.module import CALL_ARGUMENTS
from tfkeys.fixes.editing import new_argument, new_block_before, removal
from tfkeys.fixes.model import Edit, Proposal
from tfkeys.fixes.project import Project
from tfkeys.planning.graph import ancestors, attribute_targets
from tfkeys.planning.instances import repetition
from tfkeys.planning.modules import all_modules
from tfkeys.planning.scopes import Module, called_module
from tfkeys.planning.sites import Site
from tfkeys.syntax.nodes import Tuple
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.syntax.places import Span
from tfkeys.values.provenance import CauseKind

_INPUT = "wait_for"
_DECLARATION = f"""variable "{_INPUT}" {{
  description = "What this module's resources must wait for. Unlike depends_on, it does not defer data sources."
  type        = any
  default     = null
}}"""


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    fault = site.verdict.fault
    origin = fault.cause.origin if fault and fault.cause else None
    if origin is None or origin.kind is not CauseKind.DEPENDS_ON or origin.place is None:
        return
    for module in all_modules(site.scope.plan.root.module):
        for address in module.definitions.addresses:
            block = module.block(address)
            if block and (attribute := block.attributes.get("depends_on")) and attribute.name_place == origin.place:
                yield from _proposals(module, address, block, attribute, project)
                return


def _proposals(
    module: Module, address: Address, block: Block, depends_on: Attribute, project: Project
) -> Iterator[Proposal]:
    def proposal(action: str, edits: list[Edit], risk: str) -> Proposal:
        return Proposal(action, edits, risk, touches_values=False)

    removed = [removal(depends_on, project)]
    if block.type != "module":
        yield proposal(f"remove depends_on from {address}", removed, "loosens ordering: it is read before apply")
        return
    named = attribute_targets(module, depends_on)
    arguments = [it for it in block.attributes.values() if it.name not in CALL_ARGUMENTS]
    referring = [next((it for it in arguments if vertex in attribute_targets(module, it)), None) for vertex in named]
    if referring and referring[0] and all(referring):
        reason = f"{referring[0].name} already refers to {named[0][1]}"
        yield proposal(f"remove depends_on; {reason}", removed, "loosens ordering")
        return
    child = called_module(module, address)
    narrowed = _narrowed(child, project, set()) if isinstance(child, Module) else None
    if narrowed is not None and _INPUT not in block.attributes:
        edits = [Edit(depends_on.name_place.span, _INPUT), *narrowed]
        action = f"narrow depends_on to the module's resources, through a new input, {_INPUT}"
        yield proposal(action, edits, "loosens ordering: the data sources behind its keys no longer wait")
    yield proposal("remove depends_on", removed, f"loses ordering: nothing else makes {address} wait")


def _narrowed(module: Module, project: Project, done: set[str]) -> list[Edit] | None:
    """Edits that make all of a module wait for its new input, but for the data sources that its sites read."""
    blocks = {address: block for address in module.definitions.addresses if (block := module.block(address))}
    if module.folder in done:
        return []
    if (
        not blocks
        or variable_address(_INPUT) in blocks
        or any(project.why_read_only(it.anchor.path) for it in blocks.values())
    ):
        return None
    done.add(module.folder)
    deciding = set(ancestors(_read_by_sites(module)))
    first = min(blocks.values(), key=lambda block: block.type != "variable")
    edits = [new_block_before(first, _DECLARATION, project)]
    for address, block in blocks.items():
        child = called_module(module, address) if block.type == "module" else None
        if isinstance(child, Module) and (inner := _narrowed(child, project, done)) is not None:
            edits += [*inner, new_argument(block, f"{_INPUT} = var.{_INPUT}", project)]
        elif block.type in ("resource", "module") or (block.type == "data" and (module, address) not in deciding):
            edits.append(_waiting(block, project))
    return edits


def _read_by_sites(module: Module) -> Iterator[tuple[Module, Address]]:
    for inner in all_modules(module.plan.root.module):
        for address in inner.definitions.with_sites:
            block = inner.block(address)
            repeats = repetition(block, inner.plan.engine) if block else None
            yield from attribute_targets(inner, repeats[1] if repeats else None)


def _waiting(block: Block, project: Project) -> Edit:
    written = block.attributes.get("depends_on")
    if written is None or not isinstance(written.tree, Tuple):
        return new_argument(block, f"depends_on = [var.{_INPUT}]", project)
    if not written.tree.items:
        return Edit(written.value_place.span, f"[var.{_INPUT}]")
    path, start, _ = written.place_of(written.tree.items[0]).span
    gap = written.text[1 : written.tree.items[0].start]
    separator = gap[gap.rindex("\n") :] if "\n" in gap else " "
    return Edit(Span(path, start, start), f"var.{_INPUT},{separator}")
