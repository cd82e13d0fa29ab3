"""`tfkeys inputs`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from tfkeys.api.data import counted, shown
from tfkeys.api.inputs import (
    DEPENDS_ON,
    FragileInput,
    Fragility,
    ModuleReport,
    Need,
    Requirement,
    module_report,
    strongest,
)
from tfkeys.cli.arguments import add_input_flags, open_analysis, options_from
from tfkeys.cli.formats.json import dumps, position
from tfkeys.cli.formats.text import place
from tfkeys.cli.terminal import Line, inert, show

_SITES_IN_A_CELL = 3
_SITES_IN_A_LIST = 6


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("module", metavar="MODULE", help="the module's folder")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    add_input_flags(parser, of_a_root=False)


def run(arguments: Namespace) -> int:
    analysis = open_analysis([arguments.module], options_from(arguments))
    report = module_report(analysis, analysis.folders[0])
    if arguments.format == "json":
        print(dumps(_document(report)))
    elif arguments.format == "markdown":
        print(*map(inert, _markdown(report.fragility)), sep="\n")
    else:
        show(_text(report.fragility, report.engine))
    return 0


def _text(found: Fragility, engine: str) -> Iterator[Line]:
    for fragile in found.inputs:
        yield [(fragile.variable, "bold"), (f"  {place(fragile.declared)}" if fragile.declared else "", "dim")]
        for position_, need in enumerate(fragile.needs):
            yield [(f"  {need.sentence}", "cyan" if need.requirement.is_about_secrecy else "yellow")]
            if position_ and need.places == fragile.needs[position_ - 1].places and len(need.places) > 1:
                yield [("    at the same sites", "")]
                continue
            for site in need.places[:_SITES_IN_A_LIST]:
                when = f", when {site.when}" if site.when else ""
                yield [(f"    {site.argument} of {site.address}{when}", ""), (f"  {place(site.location)}", "dim")]
            if need.places[_SITES_IN_A_LIST:]:
                yield [(f"    and {len(need.places) - _SITES_IN_A_LIST} more, which --format json lists", "")]
        yield ()
    yield from ([(note, "blue")] for note in found.not_analysed)
    variables = [fragile for fragile in found.inputs if fragile.variable != DEPENDS_ON]
    verdict = "breaks it" if len(variables) < len(found.inputs) else "broke no site"
    yield [
        (f"{len(variables)} of {counted(found.variables, 'input')} fragile; a caller's depends_on {verdict}", "bold")
    ]
    yield [(f"{counted(found.sites, 'site')} tried as {engine}", "")]


def _document(report: ModuleReport) -> dict[str, Any]:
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
    return {"path": need.path, "need": need.requirement.value, "message": need.sentence, "sites": sites}


def _markdown(found: Fragility) -> Iterator[str]:
    """No paths or line numbers, so that a README changes only when the facts do."""
    variables = [fragile for fragile in found.inputs if fragile.variable != DEPENDS_ON]
    if variables:
        yield "| Input | Must be known at plan time | Must not be sensitive | Used by |"
        yield "|---|---|---|---|"
    else:
        yield "No input was found that must be known at plan time."
    for fragile in variables:
        needs = strongest(fragile.needs)
        known, secret = ([it for it in needs if it.requirement.is_about_secrecy == wanted] for wanted in (False, True))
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
