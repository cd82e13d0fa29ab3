"""Which inputs of a module must be known at plan time: each part is tried unknown, then sensitive."""

from collections.abc import Sequence
from typing import NamedTuple

from tfkeys.checks.fragility_needs import DEPENDS_ON, Need, Place, What, condition, summary
from tfkeys.checks.fragility_parts import Choices, Part, Setting, Size
from tfkeys.checks.fragility_search import Search, Stepwise, Trials
from tfkeys.checks.fragility_uses import Use, Uses
from tfkeys.checks.model import Location, Texts, locate
from tfkeys.config.module import ADDRESSES, CALLS, WITH_SITES
from tfkeys.engines import Behaviour
from tfkeys.planning.modules import all_modules
from tfkeys.planning.scopes import Plan, Unavailable, called_module
from tfkeys.planning.verdicts import Kind
from tfkeys.values.errors import LimitError
from tfkeys.values.types import MAPPINGS, PRIMITIVES

MAX_TRIALS = 100_000


class FragileInput(NamedTuple):
    # A variable's name, or "depends_on".
    variable: str
    summary: str
    sites: tuple[Location, ...]
    needs: tuple[Need, ...]
    # The variable's block. None for `depends_on`.
    declared: Location | None


class Fragility(NamedTuple):
    inputs: list[FragileInput]
    variables: int
    sites: int
    not_analysed: list[str]


class _Found(NamedTuple):
    part: Part | None
    what: What
    witness: Choices


def fragility_of(plan: Plan, texts: Texts) -> Stepwise[Fragility]:
    """`plan` has the module as its root, and its inputs stand in for the defaults. Raises LimitError."""
    top = plan.root.module
    modules, reader = all_modules(top), Uses()
    # An unknown `dynamic` block is legal, and newer engines take a sensitive one too.
    with_dynamic = not plan.engine.has(Behaviour.SENSITIVE_DYNAMIC_FOR_EACH)
    uses: list[Use] = []
    for module in modules:
        for address in module.definitions.get(WITH_SITES):
            yield
            try:
                uses += reader.sites_of(module, address, with_dynamic)
            except RecursionError:
                raise LimitError("its references are nested too deeply") from None
    names = [address[4:] for address in top.definitions.get(ADDRESSES) if address.startswith("var.")]
    given = {name: value for name in names if (value := plan.inputs.get(name)) is not None}
    variables = list(dict.fromkeys(part.lineage[0] for use in uses for part in use.guards | use.reads if part))
    trials, waiting = Trials(plan, given, variables), Trials(plan, given, variables, waits=True)
    secret = {name for name in names if (block := top.block(f"var.{name}")) and "sensitive" in block.attributes}
    places: dict[tuple[Part | None, What], list[Place]] = {}
    for use in uses:
        location = locate(texts, use.attribute.value_place.span)
        for part, what, witness in (yield from _at_site(use, trials, waiting)):
            argument = "dynamic block" if use.kind is Kind.DYNAMIC else use.attribute.name
            place = Place(location, use.module.prefix + use.address, argument, condition(witness, secret))
            places.setdefault((part, what), []).append(place)
        if trials.count > MAX_TRIALS:
            raise LimitError(f"its inputs need more than {MAX_TRIALS:,} trials")
    inputs = []
    for name in [*names, DEPENDS_ON]:
        needs = [
            Need(part.path if part else DEPENDS_ON, what, tuple(found))
            for (part, what), found in places.items()
            if (part.lineage[0].name if part else DEPENDS_ON) == name
        ]
        if needs:
            needs.sort(key=lambda need: (need.what.is_about_secrecy, need.path, list(What).index(need.what)))
            block = top.block(f"var.{name}")
            sites = tuple(dict.fromkeys(place.location for need in needs for place in need.places))
            declared = locate(texts, block.header_place.span) if block else None
            inputs.append(FragileInput(name, summary(needs), sites, tuple(needs), declared))
    not_analysed = [
        f"{module.prefix}{call} was not analysed: {why}"
        for module in modules
        for call in module.definitions.get(CALLS)
        if isinstance(why := called_module(module, call), Unavailable)
    ]
    return Fragility(inputs, len(names), len(uses), not_analysed)


def _at_site(use: Use, trials: Trials, waiting: Trials) -> Stepwise[list[_Found]]:
    found: list[_Found] = []
    search = Search(trials, use)
    read = dict.fromkeys(above for part in use.reads if part for above in part.lineage)
    settings = [Setting.UNKNOWN] * (use.kind is not Kind.DYNAMIC) + [Setting.SENSITIVE] * (use.kind is not Kind.COUNT)
    for setting in settings:
        for part in read:
            if part.parent is None:
                found += yield from _probed(search, part, setting, list(read))
    if None in use.reads and use.kind is not Kind.DYNAMIC:
        witness = yield from Search(waiting, use).witness({})
        found += [] if witness is None else [_Found(None, What.NO_DEPENDS_ON, witness)]
    return found


def _probed(search: Search, part: Part, setting: Setting, read: Sequence[Part]) -> Stepwise[list[_Found]]:
    """What one site needs of a part and of all that is inside it."""
    secrecy = setting is Setting.SENSITIVE
    witness = yield from search.witness({part: setting})
    # Even if the whole does not fail here: it may fail a module call on the way, which hides this site.
    inside = [] if part.kind in PRIMITIVES else (yield from _inside(search, part, setting, read))
    if witness is None or any(found.part is part for found in inside) or (inside and part.is_record):
        return inside
    if secrecy:
        return [_Found(part, What.NOT_SENSITIVE, witness), *inside]
    beyond_null = yield from search.witness({part: Setting.UNKNOWN_NOT_NULL})
    if beyond_null is None:
        return [_Found(part, What.NULLNESS, witness), *inside]
    what = What.VALUE if part.kind in PRIMITIVES else What.KEYS if part.kind in MAPPINGS else What.LENGTH
    return [_Found(part, what, beyond_null), *inside]


def _inside(search: Search, part: Part, setting: Setting, read: Sequence[Part]) -> Stepwise[list[_Found]]:
    """If every part inside it matters, that is one need, of the part itself."""
    secrecy = setting is Setting.SENSITIVE
    whole = What.NOTHING_SENSITIVE if secrecy else What.VALUE if part.is_record else What.ELEMENTS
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
    if found.what is What.NOT_SENSITIVE:
        return found.part is not None and found.part.kind in PRIMITIVES
    return found.what in (What.VALUE, What.ELEMENTS, What.NOTHING_SENSITIVE)


def _with_least_size(search: Search, part: Part, setting: Setting, witness: Choices) -> Stepwise[Choices]:
    """Adds to the witness that it takes two elements, if one would plan."""
    leaf = part
    while leaf.kind not in PRIMITIVES and (inner := leaf.child(None) or next(iter(leaf.fields), None)):
        leaf = inner
    if part.is_record or part in witness or (yield from search.witness({leaf: setting}, {part: Size(1)})) is not None:
        return witness
    return {**witness, part: Size(2)}
