"""An ARN, email or id is spelled from what its resource is configured with, so that it is known at plan time."""

from collections.abc import Iterator, Mapping, Sequence

from tfkeys.config.addresses import AddressKind
from tfkeys.evaluation.computed import ComputedAttribute, computed_attribute
from tfkeys.evaluation.provider_blocks import provider_name
from tfkeys.evaluation.scopes import called_module
from tfkeys.providers.identifiers import Argument, Context, Part
from tfkeys.refactor.calls.additions import Additions
from tfkeys.refactor.calls.contexts import Contexts, name_in_caller
from tfkeys.refactor.calls.respelling import respell
from tfkeys.refactor.calls.sources import Read, origins_of, own_sources, reads_in, same_origin
from tfkeys.refactor.calls.trials import early_lookup, edited_plan
from tfkeys.refactor.draft import Declined
from tfkeys.refactor.model import Proposal, Withheld
from tfkeys.refactor.project import Project
from tfkeys.validation.sites import Site
from tfkeys.values.provenance import Cause
from tfkeys.values.value import HAS_MARKS, HAS_UNKNOWN

_WHY = "The same as {}, but known at plan time."
_RISK = "hides a replacement from dependents"
# A longer string is written with format(), which can take a line for each part.
_MAX_TEMPLATE = 90


def propose(site: Site, project: Project) -> Iterator[Proposal | Withheld]:
    spellable = _spellable(site)
    # Attributes that only repeat an argument have a rewrite of their own.
    if all(len(attribute.parts) == 1 for _, attribute in spellable):
        return
    additions = Additions(project)
    built: dict[str, ComputedAttribute] = {}
    for read in (read for source in own_sources(site, project) for read in reads_in(source)):
        attribute = next((it for origin, it in spellable if same_origin(origin, read.origin)), None)
        if attribute and (members := _members(read, attribute, project)):
            try:
                _rewrite(read, attribute, members, project, additions)
            except Declined as declined:
                if declined.reason:
                    yield Withheld(f"build {read.origin.name} from what is configured", declined.reason)
                return
            is_output = read.cursor.scope.module is not attribute.scope.module
            built[f"{read.holder.target_address}.{read.step.name}" if is_output else read.origin.name] = attribute
    after = edited_plan(site.scope.plan, additions.edits, project)
    if after is None:
        return
    first, *others = built
    action = f"build {first}{f' and {len(others)} more' if others else ''} from what is configured"
    if lookup := early_lookup(site.scope.plan, after, [it.scope.address_of(it.address) for it in built.values()]):
        yield Withheld(action, f"{lookup} would then be read during plan, before what it looks for exists")
    else:
        yield Proposal(action, additions.edits, _RISK)


def _spellable(site: Site) -> list[tuple[Cause, ComputedAttribute]]:
    """Empty unless everything that keeps the site from planning has a format."""

    def with_format(origin: Cause) -> ComputedAttribute | None:
        attribute = computed_attribute(site.scope.plan, origin)
        return attribute if attribute and attribute.parts else None

    cause = site.verdict.fault and site.verdict.fault.cause
    origins = origins_of(site) if cause and with_format(cause.origin) else []
    found = [(origin, attribute) for origin in origins if (attribute := with_format(origin))]
    return found if len(found) == len(origins) else []


def _members(read: Read, attribute: ComputedAttribute, project: Project) -> dict[str, str] | None:
    """The names under which the read's holder has the resource's arguments. None unless a plan knows them all."""
    module, address, owner = read.cursor.scope.module, read.holder.target_address, attribute.scope.module
    is_output = address and address.kind is AddressKind.MODULE and called_module(module, address) is owner
    if is_output and project.why_read_only(attribute.block.anchor.path):
        members = {name: _output_for(attribute, read.step.name, name) for name in attribute.arguments}
    elif module is owner and read.step.name == attribute.name:
        members = {name: name for name in attribute.arguments}
    else:
        return None
    for member in members.values():
        if not member or any(value.flags & (HAS_UNKNOWN | HAS_MARKS) for value in read.member_values(member)):
            return None
    return members


def _output_for(attribute: ComputedAttribute, output: str, argument: str) -> str:
    """The output that returns a resource's argument just as another returns its identifier."""
    module = attribute.scope.module
    values = {
        it.name: module.declared_block(it).attributes.get("value")
        for it in module.definitions.of_kind(AddressKind.OUTPUT)
    }
    texts = {name: value.text for name, value in values.items() if value}
    wanted = texts.get(output, "").replace(f".{attribute.name}", f".{argument}")
    return next((name for name, text in texts.items() if text == wanted and name != output), "")


def _rewrite(
    read: Read, attribute: ComputedAttribute, members: Mapping[str, str], project: Project, additions: Additions
) -> None:
    parts, module, owner = attribute.parts, read.cursor.scope.module, attribute.scope.module
    if len(parts) == 1:
        additions.replace(read.cursor.at(read.step), f".{next(iter(members.values()))}")
        return
    provider, near = provider_name(attribute.block), attribute.block
    if module is not owner:
        provider, near = name_in_caller(owner, provider), module.declared_block(owner.call)
    contexts = Contexts(project, additions)
    known: dict[Part, str] = {
        it: contexts.expression(it, module, provider, near) for it in parts if isinstance(it, Context)
    }

    def spelling(holder: str) -> str:
        return _joined(parts, known | {Argument(name): f"{holder}.{member}" for name, member in members.items()})

    respell(read, spelling, _WHY, additions)


def _joined(parts: Sequence[Part], expressions: Mapping[Part, str]) -> str:
    template = pattern = ""
    arguments = []
    for part in parts:
        text = f'"{part}"' if isinstance(part, str) else expressions[part]
        if text.startswith('"'):
            template, pattern = template + text[1:-1], pattern + text[1:-1]
        else:
            template, pattern = f"{template}${{{text}}}", f"{pattern}%s"
            arguments.append(text)
    return f'"{template}"' if len(template) <= _MAX_TEMPLATE else f'format("{pattern}", {", ".join(arguments)})'
