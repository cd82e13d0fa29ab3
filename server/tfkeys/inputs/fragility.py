"""Finds the module inputs that must be known at plan time, by trying each part as unknown and as sensitive."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfkeys.checks.model import Location, Texts, locate
from tfkeys.config.addresses import variable_address
from tfkeys.engines import Behaviour
from tfkeys.evaluation.modules import all_modules
from tfkeys.evaluation.plan import Plan
from tfkeys.evaluation.scopes import Module, Unavailable, called_module
from tfkeys.evaluation.verdicts import SiteKind
from tfkeys.inputs.likelihood import likelihood
from tfkeys.inputs.needs import DEPENDS_ON, InputUse, Need, Requirement, condition, strongest, summary
from tfkeys.inputs.parts import Choices, Part, Setting, Size
from tfkeys.inputs.search import Search, Stepwise, Trials
from tfkeys.inputs.uses import Use, Uses
from tfkeys.values.errors import LimitError
from tfkeys.values.types import MAPPINGS, PRIMITIVES


class FragileInput(NamedTuple):
    # A variable's name, or "depends_on".
    variable: str
    summary: str
    sites: tuple[Location, ...]
    needs: tuple[Need, ...]
    # The variable's block. None for `depends_on`.
    declared: Location | None

    @property
    def likely_needs(self) -> list[Need]:
        """Return this input's requirements that a caller could plausibly fail to meet, the likeliest first."""
        return sorted((need for need in strongest(self.needs) if need.likelihood), key=lambda need: need.rank)


class Fragility(NamedTuple):
    inputs: list[FragileInput]
    variables: int
    sites: int
    not_analysed: list[str]

    @property
    def likely(self) -> list[FragileInput]:
        """Return the inputs that plausibly take another resource's attribute, the likeliest first."""
        return sorted(
            (fragile for fragile in self.inputs if fragile.likely_needs),
            key=lambda fragile: fragile.likely_needs[0].rank,
        )


class _Found(NamedTuple):
    part: Part | None
    requirement: Requirement
    witness: Choices


def fragility_of(plan: Plan, texts: Texts) -> Stepwise[Fragility]:
    """Find which inputs of a module must be known at plan time or must not be sensitive, by trying each one out.

    `plan` has the module as its root, and its inputs stand in for the defaults. Raises LimitError.
    """
    top = plan.root.module
    modules = all_modules(top)
    uses = yield from _uses_in(modules)
    names = [address.name for address in top.definitions.variables]
    given = {name: value for name in names if (value := plan.inputs.get(name)) is not None}
    trials, waiting = Trials(plan, given, uses), Trials(plan, given, uses, waits=True)
    results: dict[int, list[_Found]] = {}
    limit = ""
    # The simplest first, so that a limit leaves out as few as it can.
    for position, use in sorted(enumerate(uses), key=lambda entry: len(entry[1].parts)):
        try:
            results[position] = yield from _at_site(use, trials, waiting)
        except LimitError as error:
            limit = limit or str(error)
    not_analysed = [
        f"{module.address_of(call)} was not analysed: {why}"
        for module in modules
        for call in module.definitions.calls
        if isinstance(why := called_module(module, call), Unavailable)
    ]
    if limit:
        left = f"{len(uses) - len(results):,} of {len(uses):,}"
        not_analysed.append(f"{left} for_each and count arguments were not analysed: {limit}")
    found = [(uses[position], result) for position in sorted(results) for result in results[position]]
    return Fragility(list(_by_input(top, names, found, texts)), len(names), len(results), not_analysed)


def _uses_in(modules: Sequence[Module]) -> Stepwise[list[Use]]:
    # An unknown `dynamic` block is legal, and newer engines take a sensitive one too.
    with_dynamic = not modules[0].plan.engine.has(Behaviour.SENSITIVE_DYNAMIC_FOR_EACH)
    reader, uses = Uses(modules[0]), []
    for module in modules:
        for address in module.definitions.with_sites:
            yield
            try:
                uses += reader.sites_of(module, address, with_dynamic)
            except RecursionError:
                raise LimitError("its references are nested too deeply") from None
    return uses


def _by_input(top: Module, names: list[str], found: list[tuple[Use, _Found]], texts: Texts) -> Iterator[FragileInput]:
    secret = {
        name for name in names if (block := top.block(variable_address(name))) and "sensitive" in block.attributes
    }
    places: dict[str | None, dict[tuple[str, Requirement], list[InputUse]]] = {}
    likelihoods: dict[tuple[str, Requirement], int] = {}
    for use, (part, requirement, witness) in found:
        location = locate(texts, use.attribute.value_place.span)
        argument = "dynamic block" if use.kind is SiteKind.DYNAMIC else use.attribute.name
        place = InputUse(location, str(use.module.address_of(use.address)), argument, condition(witness, secret))
        name, path = (part.lineage[0].name, part.path) if part else (DEPENDS_ON, DEPENDS_ON)
        places.setdefault(name, {}).setdefault((path, requirement), []).append(place)
        likelihoods[path, requirement] = likelihood(part, requirement) if part else 0
    for name in filter(places.__contains__, [*names, DEPENDS_ON]):
        needs = [Need(*key, tuple(listed), likelihoods[key]) for key, listed in places[name].items()]
        needs.sort(
            key=lambda need: (need.requirement.is_about_secrecy, need.path, list(Requirement).index(need.requirement))
        )
        sites = tuple(dict.fromkeys(place.location for need in needs for place in need.places))
        block = top.block(variable_address(name))
        declared = locate(texts, block.header_place.span) if block else None
        yield FragileInput(name, summary(needs), sites, tuple(needs), declared)


def _at_site(use: Use, trials: Trials, waiting: Trials) -> Stepwise[list[_Found]]:
    found: list[_Found] = []
    search = Search(trials, use)
    read = dict.fromkeys(above for part in use.reads if part for above in part.lineage)
    settings = [Setting.UNKNOWN] * (use.kind is not SiteKind.DYNAMIC) + [Setting.SENSITIVE] * (
        use.kind is not SiteKind.COUNT
    )
    for setting in settings:
        for part in read:
            if part.parent is None:
                found += yield from _probed(search, part, setting, list(read))
    if None in use.reads and use.kind is not SiteKind.DYNAMIC:
        witness = yield from Search(waiting, use).witness({})
        found += [] if witness is None else [_Found(None, Requirement.NO_DEPENDS_ON, witness)]
    return found


def _probed(search: Search, part: Part, setting: Setting, read: Sequence[Part]) -> Stepwise[list[_Found]]:
    """Set one part of an input to unknown or sensitive, and return what a `for_each` or `count` needs of it and
    its contents.
    """
    secrecy = setting is Setting.SENSITIVE
    witness = yield from search.witness({part: setting})
    # Even if the whole does not fail here: it may fail a module call on the way, which hides this site.
    inside = [] if part.kind in PRIMITIVES else (yield from _inside(search, part, setting, read))
    if witness is None or any(found.part is part for found in inside) or (inside and part.is_record):
        return inside
    if secrecy:
        return [_Found(part, Requirement.NOT_SENSITIVE, witness), *inside]
    beyond_null = yield from search.witness({part: Setting.UNKNOWN_NOT_NULL})
    if beyond_null is None:
        return [_Found(part, Requirement.NULLNESS, witness), *inside]
    requirement = (
        Requirement.VALUE
        if part.kind in PRIMITIVES
        else Requirement.KEYS
        if part.kind in MAPPINGS
        else Requirement.LENGTH
    )
    return [_Found(part, requirement, beyond_null), *inside]


def _inside(search: Search, part: Part, setting: Setting, read: Sequence[Part]) -> Stepwise[list[_Found]]:
    """Return what a `for_each` or `count` needs of the contents of an input.

    If it needs them all, that is one requirement.
    """
    secrecy = setting is Setting.SENSITIVE
    whole = Requirement.NOTHING_SENSITIVE if secrecy else Requirement.VALUE if part.is_record else Requirement.ELEMENTS
    found: list[_Found] = []
    if element := part.child(None):
        found = yield from _probed(search, element, setting, read)
        if found and found[0].part is element and _is_total(found[0]):
            return [_Found(part, whole, (yield from _with_least_size(search, part, setting, found[0].witness)))]
    fields = part.fields
    unread = [field for field in fields if field not in read]
    if part.kind == "object" and unread:
        # A field that the site never names matters only to a function that takes the whole object.
        witness = yield from search.witness({unread[0]: setting})
        if witness is not None and (yield from search.witness({unread[-1]: setting})) is not None:
            return [_Found(part, whole, witness)]
        if witness is not None or (yield from search.witness(dict.fromkeys(unread, setting))) is not None:
            unread = []
    for field in fields:
        if field not in unread:
            found += yield from _probed(search, field, setting, read)
    return found


def _is_total(found: _Found) -> bool:
    if found.requirement is Requirement.NOT_SENSITIVE:
        return found.part is not None and found.part.kind in PRIMITIVES
    return found.requirement in (Requirement.VALUE, Requirement.ELEMENTS, Requirement.NOTHING_SENSITIVE)


def _with_least_size(search: Search, part: Part, setting: Setting, witness: Choices) -> Stepwise[Choices]:
    """Add "has two elements" to the conditions for a failure, if a collection with just one unknown element
    would still plan.
    """
    leaf = part
    while leaf.kind not in PRIMITIVES and (inner := leaf.child(None) or next(iter(leaf.fields), None)):
        leaf = inner
    if part.is_record or part in witness or (yield from search.witness({leaf: setting}, {part: Size(1)})) is not None:
        return witness
    return {**witness, part: Size(2)}
