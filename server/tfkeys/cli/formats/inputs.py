"""The report of `tfkeys inputs`, as text, Markdown and JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from tfkeys.cli.formats.json import position
from tfkeys.cli.formats.text import place
from tfkeys.cli.terminal import Line
from tfkeys.features.data import counted, shown
from tfkeys.features.inputs import DEPENDS_ON, FragileInput, Fragility, ModuleReport, Need, Requirement, strongest

_SITES_IN_A_CELL = 3
_SITES_IN_A_LIST = 6
# Two lines for each, and the totals, fill a terminal of 24 lines.
_INPUTS_ON_A_SCREEN = 9


def likeliest(found: Fragility, engine: str) -> Iterator[Line]:
    """Yield the default text report: the module inputs that callers are most likely to set to an unknown value."""
    listed = found.likely[:_INPUTS_ON_A_SCREEN]
    for fragile in listed:
        need, *others = fragile.likely_needs
        site = min(need.places, key=lambda site: len(site.when))
        more = f" (and so must {counted(len(others), 'other part')} of this input)" if others else ""
        yield [(need.sentence, "yellow"), (more, "")]
        yield [(f"    used by the {site.argument} of {site.address}", ""), (f"  {place(site.location)}", "dim")]
    if listed:
        yield ()
    unlisted = len([entry for entry in found.inputs if entry.variable != DEPENDS_ON]) - len(listed)
    share = f"{len(found.likely)} of {counted(found.variables, 'input')}"
    yield from _totals(found, engine, f"{share} would fail the plan if given something like a new resource's id.")
    if unlisted or listed:
        more = f", and {counted(unlisted, 'more input')} that must be known or not sensitive" if unlisted else ""
        yield [(f"--all lists every use{more}.", "dim")]
    if listed:
        yield [("--fix INPUT adds a second variable, which accepts values that are unknown until apply.", "dim")]


def _totals(found: Fragility, engine: str, count: str) -> Iterator[Line]:
    yield from ([(note, "blue")] for note in found.not_analysed)
    yield [(count, "bold")]
    depends_on_fails = any(fragile.variable == DEPENDS_ON for fragile in found.inputs)
    verdict = "can make the plan fail" if depends_on_fails else "caused no error"
    tried = counted(found.sites, "for_each or count argument")
    yield [(f"Tried {tried} for {engine}. A depends_on on the module call {verdict}.", "")]


def every_need(found: Fragility, engine: str) -> Iterator[Line]:
    """Yield the text report for `--all`: every input, with each part of it that must be known or must not be
    sensitive.
    """
    for fragile in found.inputs:
        yield [(fragile.variable, "bold"), (f"  {place(fragile.declared)}" if fragile.declared else "", "dim")]
        for position_, need in enumerate(fragile.needs):
            yield [(f"  {need.sentence}", "cyan" if need.requirement.is_about_secrecy else "yellow")]
            if position_ and need.places == fragile.needs[position_ - 1].places and len(need.places) > 1:
                yield [("    used in the same places", "")]
                continue
            for site in need.places[:_SITES_IN_A_LIST]:
                when = f", when {site.when}" if site.when else ""
                yield [
                    (f"    used by the {site.argument} of {site.address}{when}", ""),
                    (f"  {place(site.location)}", "dim"),
                ]
            if need.places[_SITES_IN_A_LIST:]:
                yield [(f"    and {len(need.places) - _SITES_IN_A_LIST} more, which --format json lists", "")]
        yield ()
    variables = [fragile for fragile in found.inputs if fragile.variable != DEPENDS_ON]
    share = f"{len(variables)} of {counted(found.variables, 'input')}"
    yield from _totals(found, engine, f"{share} must be known at plan time, or must not be sensitive.")


def document(report: ModuleReport) -> dict[str, Any]:
    """Return the JSON form of a module's input report."""
    found = report.fragility
    return {
        "module": shown(report.folder),
        "engine": report.engine,
        "inputs": [
            {
                "variable": fragile.variable,
                "summary": fragile.summary,
                "declared": fragile.declared and position(fragile.declared),
                "needs": [_need(need) for need in fragile.needs],
            }
            for fragile in found.inputs
        ],
        "not_analysed": found.not_analysed,
        "summary": {"variables": found.variables, "sites": found.sites},
    }


def _need(need: Need) -> dict[str, Any]:
    sites = [
        {"address": site.address, "argument": site.argument, **position(site.location), "when": site.when or None}
        for site in need.places
    ]
    described = {"path": need.path, "need": need.requirement.value, "message": need.sentence}
    return {**described, "likelihood": need.likelihood, "sites": sites}


def markdown(found: Fragility, with_all: bool) -> Iterator[str]:
    """Yield a Markdown table of the inputs that must be known at plan time.

    It has no paths or line numbers, so that a README that includes it changes only when the facts do.
    """
    variables = [entry for entry in found.inputs if entry.variable != DEPENDS_ON] if with_all else found.likely
    if variables:
        yield "| Input | Must be known at plan time | Must not be sensitive | Used by |"
        yield "|---|---|---|---|"
    else:
        yield f"tfkeys found no input {'' if with_all else 'for ids or the like '}that must be known at plan time."
    for fragile in variables:
        needs = strongest(fragile.needs)
        if not with_all:
            paths = {need.path for need in fragile.likely_needs}
            needs = [need for need in needs if need.path in paths]
        known, secret = (
            [candidate for candidate in needs if candidate.requirement.is_about_secrecy == wanted]
            for wanted in (False, True)
        )
        yield f"| `{_cell(fragile.variable)}` | {_subjects(known)} | {_subjects(secret)} | {_users(fragile)} |"
    for fragile in found.inputs:
        if fragile.needs[0].requirement is Requirement.NO_DEPENDS_ON:
            yield ""
            yield f"Do not call this module with `depends_on`: it defers a data source needed by {_users(fragile)}."
    for note in found.not_analysed:
        yield from ("", f"`{_cell(note)}`")


def _subjects(needs: Sequence[Need]) -> str:
    return "<br>".join(need._replace(path=_cell(need.path.removeprefix("var."))).subject("`") for need in needs)


def _users(fragile: FragileInput) -> str:
    addresses = list(dict.fromkeys(site.address for need in fragile.needs for site in need.places))
    listed = ", ".join(f"`{_cell(address)}`" for address in addresses[:_SITES_IN_A_CELL])
    return listed + (f" and {len(addresses) - _SITES_IN_A_CELL} more" if len(addresses) > _SITES_IN_A_CELL else "")


def _cell(text: str) -> str:
    return text.replace("`", "'").replace("|", "\\|")
