"""A `depends_on` that defers a data source is removed, or narrowed to the resources that need it."""

from collections.abc import Iterator

from tfkeys.config.addresses import Address, AddressKind, variable_address
from tfkeys.config.module import CALL_ARGUMENTS
from tfkeys.evaluation.graph import Vertex, ancestors, attribute_targets, is_resource, upstream
from tfkeys.evaluation.instances import expansion, repetition
from tfkeys.evaluation.modules import all_modules, scopes_of, some_scopes_of
from tfkeys.evaluation.scopes import Module, called_module
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.early_reads import why_it_must_wait
from tfkeys.refactor.editing import added_dependencies, new_argument, new_block_before, removal
from tfkeys.refactor.model import Edit, Proposal, Withheld
from tfkeys.refactor.project import Project
from tfkeys.syntax import nodes
from tfkeys.syntax.outline import Attribute, Block
from tfkeys.validation.sites import Site
from tfkeys.values.provenance import CauseKind

_CAN_WAIT = ("resource", "data", "ephemeral", "module")
_INPUT = "wait_for"
_DECLARATION = f"""variable "{_INPUT}" {{
  description = "What this module's resources must wait for. Unlike depends_on, it does not defer data sources."
  type        = any
  default     = null
}}"""


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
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
) -> Iterator[Proposal | Withheld]:
    removed, named = [removal(depends_on, project)], attribute_targets(module, depends_on)
    awaited = [vertex for vertex in ancestors(named) if is_resource(vertex)]
    let_go = [inner.address_of(resource) for inner, resource in awaited]
    action = f"remove depends_on from {address}"
    if address.kind is not AddressKind.MODULE:
        if reason := why_it_must_wait(module, address, named, was_told_to=True):
            yield Withheld(action, reason)
        else:
            yield Proposal(action, removed, "loosens ordering: it is read before apply", stops_waiting_for=let_go)
        return
    child = called_module(module, address)
    if not isinstance(child, Module):
        return
    inside = [(inner, it) for inner in all_modules(child) for it in inner.definitions.addresses]
    # A resource that reads an argument which refers to the awaited resources goes on waiting for them.
    stop_waiting = any(is_resource(it) and not set(awaited) <= _waits_for(it, (module, address)) for it in inside)
    reasons = {it: why_it_must_wait(*it, named) for it in inside if _would_be_read_early(it, project)}
    deciding = set(ancestors(_read_by_sites(module.plan.root.module)))
    if reason := next((reason for it, reason in reasons.items() if reason and it in deciding), None):
        yield Withheld(action, reason)
        return
    if not stop_waiting and not any(reasons.values()):
        yield Proposal(
            f"{action}, whose resources wait anyway",
            removed,
            "loosens ordering: its data sources are read before apply",
        )
    elif (narrowed := _narrowed(child, deciding, project, set())) is not None and _INPUT not in block.attributes:
        action = f"narrow depends_on to the module's resources, through the input {_INPUT}"
        listed = Cursor(some_scopes_of(module)[0], address, depends_on, depends_on.tree)
        edits = [Edit(depends_on.name_place.span, _INPUT), *_never_failing(listed), *narrowed]
        yield Proposal(action, edits, "loosens ordering: the data sources behind its keys no longer wait")
    elif reason := next(filter(None, reasons.values()), None):
        yield Withheld(action, reason)
    elif argument := _argument_that_refers(module, block, named):
        risk = f"loosens ordering: only what reads {argument} still waits for {named[0][1]}"
        yield Proposal(f"{action}, since {argument} refers to {named[0][1]}", removed, risk, stops_waiting_for=let_go)
    else:
        yield Withheld(action, f"nothing else would make the resources of {address} wait, and tfkeys may not edit them")


def _never_failing(listed: Cursor) -> Iterator[Edit]:
    """`depends_on` may name an instance that does not exist. An argument is evaluated, and would fail on it."""
    for reference in listed.references():
        if any(isinstance(step, nodes.Index) for step in reference.rest):
            yield reference.becomes(f"try({reference.text}, null)")


def _would_be_read_early(vertex: Vertex, project: Project) -> bool:
    """A data source is deferred only by a resource that it refers to itself. One behind a variable does not count."""
    module, address = vertex
    if address.kind is not AddressKind.DATA or any(map(is_resource, upstream(*vertex))):
        return False
    # A published module has many that are switched off, and the fix changes this call of it alone.
    is_published = project.why_read_only(module.declared_block(address).anchor.path)
    return not is_published or any(expansion(scope, address).instances for scope, _ in scopes_of(module))


def _waits_for(start: Vertex, call: Vertex) -> set[Vertex]:
    """What is upstream of something inside a call, other than through the call's own `depends_on`."""
    found = [start]
    seen = {start, call}
    for vertex in found:
        above = [it for it in upstream(*vertex) if it not in seen]
        seen.update(above)
        found += above
    return seen


def _argument_that_refers(module: Module, call: Block, named: list[Vertex]) -> str | None:
    """If arguments refer to each of the resources that `depends_on` names, and those are not whole modules."""
    arguments = [it for it in call.attributes.values() if it.name not in CALL_ARGUMENTS]
    referring = [next((it for it in arguments if vertex in attribute_targets(module, it)), None) for vertex in named]
    return referring[0].name if referring and referring[0] and all(referring) and all(map(is_resource, named)) else None


def _narrowed(module: Module, deciding: set[Vertex], project: Project, done: set[str]) -> list[Edit] | None:
    """Edits that make all of a module wait for its input, but for the data sources that its sites read."""
    blocks = {address: block for address in module.definitions.addresses if (block := module.block(address))}
    if module.folder in done:
        return []
    if not blocks or any(project.why_read_only(it.anchor.path) for it in blocks.values()):
        return None
    done.add(module.folder)
    declared, edits = blocks.get(variable_address(_INPUT)), []
    if declared is None:
        edits.append(
            new_block_before(min(blocks.values(), key=lambda it: it.type != "variable"), _DECLARATION, project)
        )
    elif "type" in declared.attributes and declared.attributes["type"].text != "any":
        return None
    for address, block in blocks.items():
        # A fix for another caller of the module may have been here already.
        if any(f"var.{_INPUT}" in it.text for name, it in block.attributes.items() if name in (_INPUT, "depends_on")):
            continue
        child = called_module(module, address) if block.type == "module" else None
        holds_a_site = isinstance(child, Module) and any(
            inner.path[: len(child.path)] == child.path and it.kind is AddressKind.DATA for inner, it in deciding
        )
        if isinstance(child, Module) and holds_a_site:
            if _INPUT in block.attributes or (inner := _narrowed(child, deciding, project, done)) is None:
                return None
            edits += [*inner, new_argument(block, f"{_INPUT} = var.{_INPUT}", project)]
        elif block.type in _CAN_WAIT and not (block.type == "data" and (module, address) in deciding):
            edits.append(added_dependencies(block, [f"var.{_INPUT}"], project))
    return edits


def _read_by_sites(module: Module) -> Iterator[tuple[Module, Address]]:
    for inner in all_modules(module):
        for address in inner.definitions.with_sites:
            block = inner.block(address)
            repeats = repetition(block, inner.plan.engine) if block else None
            yield from attribute_targets(inner, repeats[1] if repeats else None)
