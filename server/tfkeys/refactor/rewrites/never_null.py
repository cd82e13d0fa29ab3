"""An unknown string that is only tested for null is passed through format(), whose result is never null."""

from collections.abc import Iterator
from functools import partial

from tfkeys.engines import Behaviour
from tfkeys.refactor.calls.additions import Additions
from tfkeys.refactor.calls.respelling import respell
from tfkeys.refactor.calls.sources import Read, origins_of, reads_in, same_origin, sources_of
from tfkeys.refactor.model import Proposal
from tfkeys.refactor.project import Project
from tfkeys.syntax import nodes
from tfkeys.validation.sites import Site

_WHY = "format() lets a plan know that {} is not null."
# Providers whose resources give every computed string a value.
_ALWAYS_SET = ("random_", "time_")


def propose(site: Site, project: Project) -> Iterator[Proposal]:
    if not site.scope.plan.engine.has(Behaviour.REFINEMENTS):
        return
    sources = sources_of(site)
    if not any(_tests_for_null(source.node) for source in sources):
        return
    origins = origins_of(site)
    reads = [
        read
        for source in sources
        if not project.why_read_only(source.span.path)
        for read in reads_in(source)
        if any(same_origin(read.origin, it) for it in origins) and _is_never_null(read)
    ]
    additions = Additions(project)
    for read in reads:
        respell(read, partial(_formatted, read.step.name), _WHY, additions)
    if reads:
        action = f"pass {reads[0].origin.name} through format(), so that a plan knows it too"
        yield Proposal(action, additions.edits, "assumes that it is never null")


def _formatted(attribute: str, holder: str) -> str:
    return f'format("%s", {holder}.{attribute})'


def _tests_for_null(tree: nodes.Node) -> bool:
    sides = (side for node in nodes.walk(tree) if isinstance(node, nodes.Binary) for side in node.children())
    return any(isinstance(side, nodes.Literal) and side.value is None for side in sides)


def _is_never_null(read: Read) -> bool:
    """Of the resource's own attribute: a name that it has passed through may be null."""
    address, name = read.holder.target_address, read.step.name
    is_set = name in ("id", "arn") or bool(address and address.type.startswith(_ALWAYS_SET))
    return is_set and read.origin.name == f"{address}.{name}" and read.member_values(name)[0].kind == "string"
