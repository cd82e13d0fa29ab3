"""The expressions that a site gets its value from, and the places where they read what is unknown."""

from collections.abc import Iterator
from typing import NamedTuple

from tfkeys.config.addresses import AddressKind, InstanceAddress
from tfkeys.evaluation.probing import bindings_at, values_at
from tfkeys.evaluation.worlds import NewEnvironment
from tfkeys.refactor.cursor import Cursor
from tfkeys.refactor.project import Project
from tfkeys.syntax import nodes
from tfkeys.syntax.references import dotted_names, traversal_of
from tfkeys.validation.sites import Site, judged_again
from tfkeys.values.provenance import Cause, CauseKind
from tfkeys.values.value import Value

_MAX_ORIGINS = 20
_MAX_SOURCES = 500


class Read(NamedTuple):
    """A place that reads an unknown attribute: `aws_iam_policy.x.arn`, `policy.arn` or `module.policy[*].arn`."""

    # The whole traversal, and the step in it that names the attribute.
    cursor: Cursor
    step: nodes.Attr
    # The splat that the step is the first of, if there is one.
    splat: nodes.Splat | None
    origin: Cause

    @property
    def holder(self) -> Cursor:
        """What comes before the step, or before its splat."""
        node = self.cursor.node
        assert isinstance(node, nodes.Traversal)
        steps = node.steps[: list(node.steps).index(self.splat or self.step)]
        return self.cursor.at(traversal_of(node.source, steps))

    @property
    def written(self) -> Cursor:
        """From the start of the holder to the end of the step."""
        return self.cursor.at(nodes.Node().at(self.cursor.node.start, self.step.end))

    def member_values(self, name: str) -> list[Value]:
        """What the holder has under a name, in every instance and in every turn of the loops around it."""
        holder = self.holder.node
        assert isinstance(holder, nodes.Traversal)
        step = nodes.Attr(name).at(self.step.start, self.step.end)
        last = nodes.Splat([step]).at(self.splat.start, step.end) if self.splat else step
        values = all_values(self.cursor, traversal_of(holder.source, [*holder.steps, last]))
        return [part for value in values for part in value.parts or [value]] if self.splat else values


def all_values(cursor: Cursor, instead: nodes.Node | None = None) -> list[Value]:
    return [
        value
        for _, bindings in bindings_at(cursor.scope, cursor.address, cursor.attribute)
        for value in values_at(cursor.scope, cursor.attribute, bindings, cursor.node, instead)
    ]


def origins_of(site: Site) -> list[Cause]:
    """Every computed attribute that keeps a site from planning. Empty if anything else does too."""
    # A value records one cause, so take each resource as applied in turn until the site plans.
    plan, fault = site.scope.plan, site.verdict.fault
    found: dict[InstanceAddress, Cause] = {}
    while fault:
        origin = fault.cause.origin if fault.cause else None
        if not (origin and origin.subject and origin.kind is CauseKind.COMPUTED):
            return []
        if origin.subject in found or len(found) == _MAX_ORIGINS:
            return []
        found[origin.subject] = origin
        applied = plan.variant(NewEnvironment(targeted=frozenset(found)))
        fault = next((again.verdict.fault for again in judged_again(site, applied) if again.verdict.fault), None)
    return list(found.values())


def same_origin(first: Cause, second: Cause) -> bool:
    """Whether both are about one attribute of one block, in whichever instances."""
    blocks = [it.subject and it.subject.without_keys for it in (first, second)]
    return first.name == second.name and blocks[0] == blocks[1]


def sources_of(site: Site) -> list[Cursor]:
    """The site's own expression, and each that it reads, in whichever instance or branch. Nearest first."""
    found, seen = [Cursor.of(site)], {site.attribute}
    for cursor in found:
        for reference in cursor.references() if len(found) < _MAX_SOURCES else ():
            for source in _defined_by(reference):
                if source.attribute not in seen:
                    seen.add(source.attribute)
                    found.append(source)
    return found


def _defined_by(reference: Cursor) -> Iterator[Cursor]:
    scope, address = reference.scope, reference.target_address
    if address is None:
        # `each`, or a dynamic block's iterator.
        block = scope.module.block(reference.address)
        if block and dotted_names(reference.node)[0] not in ("count", "path", "terraform"):
            loops = [it for it in block.all_attributes() if it.name == "for_each"]
            yield from (Cursor(scope, reference.address, it, it.tree) for it in loops)
    elif address.kind is AddressKind.RESOURCE:
        read = {node.name for step in reference.rest for node in nodes.walk(step) if isinstance(node, nodes.Attr)}
        # terraform_data's output repeats its input.
        read = read | {"input"} if "output" in read else read
        yield from (it for it in reference.definitions() if it.attribute.name in read or not read)
    else:
        yield from reference.definitions()


def own_sources(site: Site, project: Project) -> list[Cursor]:
    """Those of `sources_of` that may be edited."""
    return [source for source in sources_of(site) if not project.why_read_only(source.span.path)]


def reads_in(source: Cursor) -> Iterator[Read]:
    """Those whose value is a computed attribute as it stands, however many names it has passed through."""
    for cursor in source.walk():
        for step in cursor.node.steps if isinstance(cursor.node, nodes.Traversal) else ():
            splat = step if isinstance(step, nodes.Splat) else None
            named = next(iter(splat.steps), None) if splat else step
            if not isinstance(named, nodes.Attr) or _is_part_of_address(cursor, step):
                continue
            read = Read(cursor, named, splat, Cause(CauseKind.ASSUMED, ""))
            unknown = next((it for it in read.member_values(named.name) if it.is_unknown), None)
            if unknown and unknown.data.cause.origin.kind is CauseKind.COMPUTED:
                yield read._replace(origin=unknown.data.cause.origin)


def _is_part_of_address(cursor: Cursor, step: nodes.Node) -> bool:
    return cursor.target is not None and step.end <= cursor.head.end
